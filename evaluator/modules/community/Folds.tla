---- MODULE Folds ----
\* Native: MapThenFoldSet
====
