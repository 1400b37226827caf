---- MODULE Tally ----
EXTENDS Integers, Sequences, TLC
CONSTANTS Users, Nobody
VARIABLES total, odd

Limit == 4
Odd == <<Nobody, "Nobody", 2^70, (0 :> {}), [f |-> <<>>], TRUE, Seq(Nat \ {1}), [Nat -> 1..(2^40)]>>

Init == total = 0 /\ odd = Odd
Add(u) == /\ odd = Odd
          /\ \E n \in 1..2 : total' = total + n
          /\ UNCHANGED odd
Reset == total >= 3 /\ total' = 0 /\ UNCHANGED odd
Next == Reset \/ \E u \in Users : Add(u)

Small == total <= Limit
====
