---- MODULE VectorClocks ----
\* Native: CausalOrder
EXTENDS Naturals, Sequences, Functions

\* No entry is followed by one whose clock is nowhere ahead of its own. A node that a clock lacks is at 0.
IsCausalOrder(entries, Clock(_)) ==
    \A late \in 2..Len(entries) : \A early \in 1..(late - 1) :
        LET ahead == Clock(entries[late])
            behind == Clock(entries[early])
        IN  \E node \in DOMAIN ahead : ahead[node] > (IF node \in DOMAIN behind THEN behind[node] ELSE 0)
====
