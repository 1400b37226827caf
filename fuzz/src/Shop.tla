---- MODULE Shop ----
(* Has a variable of each shape, so that any path or value of a log can mean something. *)
EXTENDS Integers, Sequences, FiniteSets, TLC
CONSTANTS Clerks, Nobody
VARIABLES count, queue, seen, desk, grid

Init == /\ count = 0 /\ queue = <<>> /\ seen = {}
        /\ desk = [c \in Clerks |-> [guest |-> Nobody, busy |-> FALSE]]
        /\ grid = [p \in (0..1) \X {"a", "b"} |-> {}]
Add(n) == count' = count + n /\ UNCHANGED <<queue, seen, desk, grid>>
Join(guest) == queue' = Append(queue, guest) /\ seen' = seen \cup {guest.id} /\ UNCHANGED <<count, desk, grid>>
Serve(c) == /\ queue # <<>> /\ queue' = Tail(queue)
            /\ desk' = [desk EXCEPT ![c] = [guest |-> Head(queue), busy |-> TRUE]]
            /\ UNCHANGED <<count, seen, grid>>
Mark == grid' \in [DOMAIN grid -> SUBSET Nat] /\ UNCHANGED <<count, queue, seen, desk>>
Next == \/ \E n \in Int : Add(n)
        \/ \E guest \in [id : 1..3, name : STRING] : Join(guest)
        \/ \E c \in Clerks : Serve(c)
        \/ Mark
Spec == Init /\ [][Next]_<<count, queue, seen, desk, grid>>

Busy(c) == desk[c].busy
Waiting == Len(queue)
Pair == {"c1", "c2"}
TypeOK == count \in Int /\ seen \subseteq 1..3 /\ Len(queue) < 4
====
