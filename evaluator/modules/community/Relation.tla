---- MODULE Relation ----
\* A relation is an operator of two arguments, or a table: a function from pairs to Booleans.
\* Native: TransitiveClosure
EXTENDS Naturals, FiniteSets

LOCAL RanksAll(Rel(_, _), set) == \A a \in set : \A b \in set \ {a} : Rel(a, b) \/ Rel(b, a)

IsReflexiveUnder(Rel(_, _), set) == \A a \in set : Rel(a, a)
IsReflexive(table, set) == IsReflexiveUnder(LAMBDA a, b : table[a, b], set)

IsIrreflexiveUnder(Rel(_, _), set) == ~\E a \in set : Rel(a, a)
IsIrreflexive(table, set) == IsIrreflexiveUnder(LAMBDA a, b : table[a, b], set)

IsSymmetricUnder(Rel(_, _), set) == \A a, b \in set : Rel(a, b) => Rel(b, a)
IsSymmetric(table, set) == IsSymmetricUnder(LAMBDA a, b : table[a, b], set)

IsAntiSymmetricUnder(Rel(_, _), set) == ~\E a, b \in set : Rel(a, b) /\ Rel(b, a) /\ a # b
IsAntiSymmetric(table, set) == IsAntiSymmetricUnder(LAMBDA a, b : table[a, b], set)

IsAsymmetricUnder(Rel(_, _), set) == ~\E a, b \in set : Rel(a, b) /\ Rel(b, a)
IsAsymmetric(table, set) == IsAsymmetricUnder(LAMBDA a, b : table[a, b], set)

IsTransitiveUnder(Rel(_, _), set) == \A a, b \in set : Rel(a, b) => \A c \in set : Rel(b, c) => Rel(a, c)
IsTransitive(table, set) == IsTransitiveUnder(LAMBDA a, b : table[a, b], set)

IsStrictlyPartiallyOrderedUnder(Rel(_, _), set) == IsAsymmetricUnder(Rel, set) /\ IsTransitiveUnder(Rel, set)
IsStrictlyPartiallyOrdered(table, set) == IsStrictlyPartiallyOrderedUnder(LAMBDA a, b : table[a, b], set)

IsPartiallyOrderedUnder(Rel(_, _), set) ==
    IsReflexiveUnder(Rel, set) /\ IsAntiSymmetricUnder(Rel, set) /\ IsTransitiveUnder(Rel, set)
IsPartiallyOrdered(table, set) == IsPartiallyOrderedUnder(LAMBDA a, b : table[a, b], set)

IsStrictlyTotallyOrderedUnder(Rel(_, _), set) == IsStrictlyPartiallyOrderedUnder(Rel, set) /\ RanksAll(Rel, set)
IsStrictlyTotallyOrdered(table, set) == IsStrictlyTotallyOrderedUnder(LAMBDA a, b : table[a, b], set)

IsTotallyOrderedUnder(Rel(_, _), set) == IsPartiallyOrderedUnder(Rel, set) /\ RanksAll(Rel, set)
IsTotallyOrdered(table, set) == IsTotallyOrderedUnder(LAMBDA a, b : table[a, b], set)

ReflexiveTransitiveClosure(table, set) == TransitiveClosure([a, b \in set |-> a = b \/ table[a, b]], set)

IsConnected(table, set) ==
    LET reaches == ReflexiveTransitiveClosure(table, set) IN \A pair \in DOMAIN reaches : reaches[pair]
====
