---- MODULE ShiViz ----
\* Native, and errors when evaluated: Host Clock
EXTENDS Toolbox
====
