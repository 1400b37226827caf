---- MODULE Sequences ----
\* Native: Seq Len \o Append Head Tail SubSeq SelectSeq
====
