---- MODULE VectorClocks ----
\* Native: CausalOrder IsCausalOrder
EXTENDS Naturals, Sequences, Functions
====
