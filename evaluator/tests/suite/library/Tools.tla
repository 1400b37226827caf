---- MODULE Tools ----
EXTENDS Integers, Sequences, FiniteSets, TLC, TLCExt, Randomization, Toolbox

ByTens(a, b) == a \div 10 < b \div 10

ASSUME (1 :> "a" @@ 2 :> "b" @@ 1 :> "c") = <<"a", "b">> /\ ([a |-> 1] @@ [a |-> 2, b |-> 3]) = [a |-> 1, b |-> 3]
ASSUME \A low, high \in {1, 3, 40, 90} :
    ([n \in 1..low |-> 0] @@ [n \in 2..high |-> 1]) = [n \in 1..low \cup 2..high |-> IF n <= low THEN 0 ELSE 1]
ASSUME 1 @@ <<>> \* fails: `@@` needs a function
ASSUME Permutations({5, 6}) = {5 :> 5 @@ 6 :> 6, 5 :> 6 @@ 6 :> 5}
ASSUME SortSeq(<<21, 12, 11>>, ByTens) = <<12, 11, 21>> /\ SortSeq(<<11, 12>>, LAMBDA a, b : ~ByTens(b, a)) = <<12, 11>>
ASSUME SortSeq([n \in 1..200 |-> 200 - n], ByTens) = [n \in 1..200 |-> ((n - 1) \div 10) * 10 + 9 - ((n - 1) % 10)]
ASSUME ToString(<<1, "a", {TRUE}>>) = "<<1, \"a\", {TRUE}>>" /\ ToString(1..3) = "1..3" /\ 1 \in Any
ASSUME Print("shown", 3) = 3 /\ PrintT(1) /\ Assert(TRUE, "unused") /\ TLCEval(1..2) = {1, 2} /\ JavaTime > 0
ASSUME Assert(FALSE, "the reason") \* fails: the reason
ASSUME TLCSet(1, "one") /\ TLCGet(1) = "one" /\ TLCSet("s:name", 2) /\ TLCGet("s:name") = 2
ASSUME TLCGetOrDefault(8, 0) = 0 /\ TLCGetAndSet(8, +, 2, 40) = 40 /\ TLCGetOrDefault(8, 0) = 42
ASSUME TLCGet(99) \* fails: before any `TLCSet`
ASSUME TLCSet(-1, 0) \* fails: no key -1
ASSUME AssertEq(1, 1) /\ ~AssertEq(1, 2) /\ ~AssertError("none", 1) /\ TLCCache(1 + 1, {}) = TLCNoOp(2) /\ TLCFP({1}) = TLCFP(1..1)
ASSUME RandomElement(1..3) \in 1..3 /\ RandomElement([1..50 -> [a : 1..9]]) \in [1..50 -> [a : 1..9]]
ASSUME RandomElement({}) \* fails: not empty
ASSUME \A k \in 0..10 : \E s \in {RandomSubset(k, 1..10)} : Cardinality(s) = k /\ s \subseteq 1..10
ASSUME Cardinality(RandomSubset(5, [1..40 -> 1..9])) = 5
ASSUME RandomSetOfSubsets(4, 2, 1..5) \subseteq SUBSET (1..5) /\ RandomSetOfSubsets(4, 5, 1..5) = {1..5}
ASSUME RandomSetOfSubsets(9, 1, 1..3) \* fails: number of subsets

\* Beyond TLC.
ASSUME AssertError("any wording", Head(<<>>)) \* fails: cannot tell
ASSUME AssertError("assertion failed: 7", Assert(FALSE, 7)) /\ TLCGet("all")[1] = <<"one">> /\ ToTrace(CounterExample) = <<>>
ASSUME ToTrace([state |-> {<<2, "b">>, <<1, "a">>}, action |-> {}]) = <<"a", "b">>
ASSUME _TETrace \* fails: `_TETrace` is not supported
====
