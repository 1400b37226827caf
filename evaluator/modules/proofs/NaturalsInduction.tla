---- MODULE NaturalsInduction ----
EXTENDS Integers

\* One unfolding of a recursion on `indices` that starts at `first`.
LOCAL Unfolded(fn, start, Step(_, _), indices, first) ==
    [index \in indices |-> IF index # first THEN Step(fn[index - 1], index) ELSE start]

NatInductiveDefConclusion(fn, start, Step(_, _)) == fn = Unfolded(fn, start, Step, Nat, 0)

NatInductiveDefHypothesis(fn, start, Step(_, _)) == fn = CHOOSE fixed : NatInductiveDefConclusion(fixed, start, Step)

FiniteNatInductiveDefConclusion(fn, start, Step(_, _), first, last) ==
    fn = Unfolded(fn, start, Step, first..last, first)

FiniteNatInductiveDefHypothesis(fn, start, Step(_, _), first, last) ==
    fn = CHOOSE fixed : FiniteNatInductiveDefConclusion(fixed, start, Step, first, last)
====
