---- MODULE GraphViz ----
\* Native: DotDiGraph
====
