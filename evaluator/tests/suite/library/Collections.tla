---- MODULE Collections ----
EXTENDS FiniteSetsExt, Bags, BagsExt, Quorum, Sequences

Pair(a, b) == <<a, b>>
Many == [n \in 2..200 |-> n]

ASSUME Cardinality(SUBSET (1..20)) = 2 ^ 20 /\ IsFiniteSet(1..3) /\ ~IsFiniteSet(Nat)
ASSUME FoldSet(Pair, 0, {2, 1}) = <<2, <<1, 0>>>> /\ ReduceSet(Pair, {1}, 0) = <<1, 0>>
ASSUME MapThenFoldSet(Pair, 0, LAMBDA x : -x, Min, {1, 2}) = <<-1, <<-2, 0>>>>
ASSUME <<SumSet(1..4), ProductSet(1..4), MapThenSumSet(LAMBDA x : x * x, {-1, 1}), Quantify(1..9, LAMBDA x : x > 6)>> = <<10, 24, 2, 3>>
ASSUME <<Min({3, -1, 2}), Max({3, -1, 2}), Max(1..9)>> = <<-1, 3, 9>>
ASSUME Max({}) \* fails: not empty
ASSUME Min({"a"}) \* fails: integers
ASSUME \A k \in -1..6 : {s : s \in kSubset(k, 1..5)} = {s \in SUBSET (1..5) : Cardinality(s) = k}
ASSUME SymDiff({1, 2}, {2, 3}) = {1, 3} /\ Choices({{1, 2}, {2, 3}}) = {{1, 2}, {1, 3}, {2}, {2, 3}}
ASSUME ChooseUnique(1..3, LAMBDA x : x > 2) = 3
ASSUME ChooseUnique(1..3, LAMBDA x : x > 1) \* fails: CHOOSE
ASSUME Range(<<2, 2>>) = {2} /\ AntiFunction(<<5, 6>>) = (5 :> 1 @@ 6 :> 2) /\ Inverse(<<5>>, {1}, {5, 6}) = (5 :> 1 @@ 6 :> 1)
ASSUME RestrictValues(<<5, 6>>, LAMBDA x : x > 5) = (2 :> 6) /\ IsRestriction(2 :> 6, <<5, 6>>) /\ ~IsRestriction(3 :> 6, <<5>>)
ASSUME FoldFunctionOnSet(Pair, 0, [n \in Nat |-> -n], {1, 2}) = <<-2, <<-1, 0>>>> /\ SumFunction(Pointwise(<<1>>, <<2>>, +)) = 3
ASSUME \A s, t \in {1..n : n \in 0..3} :
    /\ ExistsInjection(s, t) = (Injection(s, t) # {})
    /\ ExistsSurjection(s, t) = (Surjection(s, t) # {})
    /\ ExistsBijection(s, t) = (Bijection(s, t) # {})
ASSUME FoldFunctionOnSet(+, 0, TRUE, {}) \* fails: a function
ASSUME QuorumSystem({1, 2}) = {{{1, 2}}, {{1}, {1, 2}}, {{2}, {1, 2}}}
ASSUME IsABag(EmptyBag) /\ IsABag(<<2>>) /\ ~IsABag(<<0>>) /\ BagToSet(SetToBag({3})) = {3}
ASSUME \A a, b \in SubBag(<<2, 1, 1>>) :
    /\ \A e \in 1..3 : CopiesIn(e, a (+) b) = CopiesIn(e, a) + CopiesIn(e, b)
    /\ \A e \in 1..3 : CopiesIn(e, a (-) b) = Max({0, CopiesIn(e, a) - CopiesIn(e, b)})
    /\ IsABag(a (-) b)
    /\ (a \sqsubseteq b) = (a (-) b = EmptyBag)
ASSUME Cardinality(SubBag(<<2, 1, 1>>)) = 12 /\ BagUnion({<<1>>, <<2, 1>>}) = <<3, 1>> /\ BagCardinality(<<2, 1>>) = 3
ASSUME (Many (+) <<1, 1>>) (-) (2 :> 1) = [n \in 1..200 |-> n] /\ BagIn(2, Many) /\ ~BagIn(1, Many)
ASSUME BagOfAll(LAMBDA e : e % 2, <<1, 2, 3>>) = (0 :> 2 @@ 1 :> 4)
ASSUME <<1>> (+) <<0>> \* fails: a bag
ASSUME BagCardinality({1}) \* fails: a function
ASSUME BagAdd(BagAdd(EmptyBag, 7), 7) = (7 :> 2) /\ BagRemove(<<1, 2>>, 1) = (2 :> 2) /\ BagRemoveAll(<<1, 2>>, 2) = <<1>>
ASSUME FoldBag(Append, <<>>, <<2, 1>>) = <<1, 1, 2>> /\ SumBag(<<2, 3>>) = 8 /\ ProductBag(<<2, 3>>) = 8
ASSUME MapThenFoldBag(+, 1, LAMBDA e : 10 * e, Min, <<2, 1>>) = 43
ASSUME Cardinality({1, "a"}) \* fails: cannot compare an integer, 1, with a string
ASSUME [<<1>> EXCEPT !.a = 2] \* fails: cannot compare a string
ASSUME [<<1>> EXCEPT ![2] = 2] = <<1>> /\ [[a |-> 1] EXCEPT ![2] = 2] = [a |-> 1]

\* Beyond TLC.
ASSUME 1..50 \in kSubset(50, 1..100) /\ 1..49 \notin kSubset(50, 1..100) /\ Max(1..2 ^ 60) = 2 ^ 60
ASSUME MapThenFoldSet(+, 0, LAMBDA x : x, LAMBDA s : 9, {1}) \* fails: to choose a member
ASSUME AntiFunction(<<1, 1>>) \* fails: injective
====
