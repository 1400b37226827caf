---- MODULE Proofs ----
EXTENDS TLAPS, BagsTheorems, SequencesExtTheorems, Apalache

Less == OpToRel(<, 1..3)

ASSUME Z3T(30) /\ PTL /\ Scaling(2, SeqToBag(<<5, 5>>)) = (5 :> 4)
ASSUME SetLessThan(3, Less, 1..3) = {1, 2} /\ TransitiveClosureOn({<<1, 2>>, <<2, 3>>}, 1..3) = Less
ASSUME IsWellFoundedOn(Less, 1..3) /\ ~IsWellFoundedOn(Less \cup {<<3, 1>>}, 1..3)
ASSUME LexProductOrdering(Less, 1..3, 2) = LexPairOrdering(Less, Less, 1..3, 1..3)
ASSUME Cardinality(StrictSubsetOrdering({1, 2})) = 5
ASSUME FiniteNatInductiveDefConclusion(<<1, 2, 6>>, 1, LAMBDA before, n : before * n, 1, 3)
ASSUME FunAsSeq([n \in 0..9 |-> n], 3, 2) = <<1, 2>> /\ SetAsFun({<<5, 6>>}) = (5 :> 6) /\ Repeat(Append, 2, <<>>) = <<1, 2>>
ASSUME Gen(1) \* fails: `Gen` is not supported
====
