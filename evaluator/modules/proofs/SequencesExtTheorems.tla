---- MODULE SequencesExtTheorems ----
EXTENDS Sequences, SequencesExt, Functions, Integers, WellFoundedInduction

StrictPrefixesDetermineDef(set, Step(_, _)) == WFDefOn(OpToRel(IsStrictPrefix, Seq(set)), Seq(set), Step)

StrictSuffixesDetermineDef(set, Step(_, _)) == WFDefOn(OpToRel(IsStrictSuffix, Seq(set)), Seq(set), Step)

\* `fn` recurs on the shorter sequence that `Rest` gives.
LOCAL Recurs(fn, set, start, Step(_, _), Rest(_)) ==
    WFInductiveDefines(fn, Seq(set), LAMBDA self, seq : IF Len(seq) = 0 THEN start ELSE Step(self[Rest(seq)], seq))

TailInductiveDefConclusion(fn, set, start, Step(_, _)) == Recurs(fn, set, start, Step, Tail)

TailInductiveDefHypothesis(fn, set, start, Step(_, _)) == fn = CHOOSE fixed : Recurs(fixed, set, start, Step, Tail)

FrontInductiveDefConclusion(fn, set, start, Step(_, _)) == Recurs(fn, set, start, Step, Front)

FrontInductiveDefHypothesis(fn, set, start, Step(_, _)) == fn = CHOOSE fixed : Recurs(fixed, set, start, Step, Front)
====
