---- MODULE FiniteSets ----
\* Native: IsFiniteSet Cardinality
====
