---- MODULE Bags ----
\* Native: EmptyBag IsABag BagToSet SetToBag BagIn CopiesIn (+) (-) \sqsubseteq BagUnion BagCardinality BagOfAll
EXTENDS TLC
LOCAL INSTANCE Naturals

SubBag(bag) ==
    LET RECURSIVE Over(_)
        Over(elements) ==
            IF elements = {} THEN {EmptyBag}
            ELSE LET first == CHOOSE element \in elements : TRUE
                     without == Over(elements \ {first})
                 IN  without \cup {(first :> count) @@ rest : count \in 1..bag[first], rest \in without}
    IN  Over(DOMAIN bag)
====
