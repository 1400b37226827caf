---- MODULE Combinatorics ----
\* Native: factorial choose
EXTENDS Naturals
====
