---- MODULE Printing ----
EXTENDS Naturals, TLC

Wide == "a string that takes up nearly half a line"

ASSUME Print("short", <<1, {2}>>) = <<1, {2}>>
ASSUME PrintT([near |-> 1, far |-> <<Wide, {<<1, Wide>>, <<2, Wide>>}>>, last |-> [near |-> Wide]])
ASSUME PrintT(0 :> <<Wide, Wide>> @@ 2 :> Wide)
ASSUME PrintT(<<Wide, Wide>> :> 1)
====
