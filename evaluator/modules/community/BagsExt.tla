---- MODULE BagsExt ----
\* Native: BagAdd BagRemove BagRemoveAll FoldBag
LOCAL INSTANCE Integers
LOCAL INSTANCE TLC
LOCAL INSTANCE Folds

\* The copies of each element are folded first, from `start`. As in TLC, `Pick` is not used.
MapThenFoldBag(Combine(_, _), start, Image(_), Pick(_), bag) ==
    MapThenFoldSet(Combine, start,
                   LAMBDA element : FoldBag(Combine, start, Image(element) :> bag[element]),
                   LAMBDA rest : CHOOSE element \in rest : TRUE,
                   DOMAIN bag)

SumBag(bag) == FoldBag(+, 0, bag)

ProductBag(bag) == FoldBag(LAMBDA product, factor : product * factor, 1, bag)
====
