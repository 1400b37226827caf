---- MODULE Statistics ----
\* Native: ChiSquare
EXTENDS Naturals
====
