---- MODULE Bitwise ----
\* Native: & | ^^ Not shiftR
====
