---- MODULE Pool ----
\* Workers queue for a few connections, and get them in the order in which they asked.
EXTENDS Naturals, FiniteSets, Sequences
CONSTANTS Workers, Size
VARIABLES held, waiting

Init == held = {} /\ waiting = <<>>

Ask(w) ==
    /\ w \notin held
    /\ \A i \in DOMAIN waiting : waiting[i] # w
    /\ waiting' = Append(waiting, w)
    /\ UNCHANGED held

Grant ==
    /\ waiting # <<>>
    /\ Cardinality(held) < Size
    /\ held' = held \cup {Head(waiting)}
    /\ waiting' = Tail(waiting)

Release(w) ==
    /\ w \in held
    /\ held' = held \ {w}
    /\ UNCHANGED waiting

Next == Grant \/ \E w \in Workers : Ask(w) \/ Release(w)

Bounded == Cardinality(held) <= Size
====
