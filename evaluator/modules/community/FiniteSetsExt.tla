---- MODULE FiniteSetsExt ----
\* Native: FoldSet SumSet ProductSet Quantify kSubset Min Max
EXTENDS Integers, FiniteSets, Folds, Functions

ReduceSet(Combine(_, _), members, start) == FoldSet(Combine, start, members)

MapThenSumSet(Term(_), members) == FoldSet(LAMBDA member, sum : Term(member) + sum, 0, members)

FlattenSet(sets) == UNION sets

SymDiff(left, right) == (left \cup right) \ (left \cap right)

\* The sets that come of picking one member from each of `sets`.
Choices(sets) == FoldSet(LAMBDA set, picks : {pick \cup {member} : pick \in picks, member \in set}, {{}}, sets)

ChooseUnique(members, Holds(_)) ==
    LET found == {member \in members : Holds(member)} IN CHOOSE only \in found : found = {only}
====
