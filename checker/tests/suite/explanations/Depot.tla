---- MODULE Depot ----
(* Clerks book parcels into a queue, and load them onto vans whose keys they hold. *)
EXTENDS Naturals, Sequences, FiniteSets
CONSTANTS Clerks, Vans, Nobody, MaxParcel, Capacity
VARIABLES queue, keys, vans, count, gone
vars == <<queue, keys, vans, count, gone>>

Init == /\ queue = <<>>
        /\ keys = [v \in Vans |-> Nobody]
        /\ vans = [v \in Vans |-> [weight |-> 0, open |-> TRUE]]
        /\ count \in {0, 100}
        /\ gone = {}

Book(c) ==
  /\ count < MaxParcel
  /\ \E weight \in 1..1000000 :
       LET heavy == weight > 10 IN
       queue' = Append(queue, [id |-> count + 1,
                               weight |-> weight,
                               heavy |-> heavy])
  /\ count' = count + 1
  /\ UNCHANGED <<keys, vans, gone>>

Holds(c, v) == keys[v] = c
Take(c, v) == Holds(Nobody, v) /\ keys' = [keys EXCEPT ![v] = c] /\ UNCHANGED <<queue, vans, count, gone>>
Return(c, v) == Holds(c, v) /\ keys' = [keys EXCEPT ![v] = Nobody] /\ UNCHANGED <<queue, vans, count, gone>>

Load(c, v) ==
  /\ Holds(c, v)
  /\ queue # <<>>
  /\ vans' = [vans EXCEPT ![v].weight = @ + Head(queue).weight]
  /\ gone' = gone \cup {Head(queue).id}
  /\ queue' = Tail(queue)
  /\ UNCHANGED <<keys, count>>

SetDoor(v, open) == vans' = [vans EXCEPT ![v].open = open] /\ UNCHANGED <<queue, keys, count, gone>>
Close ==
  /\ \A i \in DOMAIN queue : ~queue[i].heavy
  /\ \E v \in Vans : SetDoor(v, FALSE)

Unload(v) == vans' = [vans EXCEPT ![v].weight = 0] /\ UNCHANGED <<queue, keys, count, gone>>
Guess == count' \in Nat /\ UNCHANGED <<queue, keys, vans, gone>>
Peek == Head(queue).id > 0 /\ UNCHANGED vars

Next == \/ \E c \in Clerks : Book(c)
        \/ \E c \in Clerks, v \in Vans : Take(c, v) \/ Return(c, v) \/ Load(c, v)
        \/ Close

TypeOK == vans \in [Vans -> [weight : 0..Capacity, open : BOOLEAN]]
KeysApart == \A a, b \in Vans : a # b /\ keys[a] # Nobody => keys[a] # keys[b]
RoomForFreight == \A gram \in 0..1000000000 : gram > 900000000 => \E v \in Vans : vans[v].weight = 0
FirstIsLight == ~queue[1].heavy

Till == INSTANCE Till WITH total <- Cardinality(gone) + 2 * Len(queue)
CountsOneAtATime == Till!Spec
====
