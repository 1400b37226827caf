---- MODULE Reals ----
\* Native, and errors when evaluated: Real / Infinity
EXTENDS Integers
====
