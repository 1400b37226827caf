---- MODULE BagsTheorems ----
\* The prover's own Bags extends the last three, so specs that use these theorems count on them.
EXTENDS Bags, TLAPS, FiniteSetTheorems, SequenceTheorems

Scaling(factor, bag) == IF factor <= 0 THEN EmptyBag ELSE [element \in DOMAIN bag |-> bag[element] * factor]

SeqToBag(seq) == BagOfAll(LAMBDA index : seq[index], SetToBag(DOMAIN seq))
====
