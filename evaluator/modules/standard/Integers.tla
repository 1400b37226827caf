---- MODULE Integers ----
\* Native: Int, and prefix -
EXTENDS Naturals
====
