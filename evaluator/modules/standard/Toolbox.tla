---- MODULE Toolbox ----
\* Native, and errors when evaluated: _TETrace _TEPosition
====
