---- MODULE Till ----
EXTENDS Naturals
VARIABLE total
Add(n) == total < 100 /\ total' = total + n
Void == total > 0 /\ total' = 0
Spec == total = 0 /\ [][Void \/ \E n \in {1} : Add(n)]_total
====
