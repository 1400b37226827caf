---- MODULE FiniteSetTheorems ----
EXTENDS FiniteSets, Integers, Functions, WellFoundedInduction

FiniteSubsetsOf(set) == {part \in SUBSET set : IsFiniteSet(part)}

StrictSubsetOrdering(set) == OpToRel(LAMBDA part, whole : part # whole /\ part \subseteq whole, SUBSET set)
====
