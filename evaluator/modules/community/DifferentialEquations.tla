---- MODULE DifferentialEquations ----
\* Native, and an error when evaluated: Integrate
====
