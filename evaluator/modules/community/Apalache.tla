---- MODULE Apalache ----
\* Apalache's operators, by their meaning. Its hints change nothing.
\* Native, and an error when evaluated: Gen
LOCAL INSTANCE Naturals
LOCAL INSTANCE SequencesExt

target := value == target = value

Skolem(formula) == formula

Expand(members) == members

ConstCardinality(formula) == formula

Guess(members) == CHOOSE member \in members : TRUE

MkSeq(length, Element(_)) == [index \in 1..length |-> Element(index)]

FunAsSeq(fn, length, capacity) == MkSeq(Min({length, capacity}), LAMBDA index : fn[index])

SetAsFun(pairs) == [key \in {pair[1] : pair \in pairs} |-> (CHOOSE pair \in pairs : pair[1] = key)[2]]

ApaFoldSeqLeft(Combine(_, _), start, seq) == FoldLeft(Combine, start, seq)

ApaFoldSet(Combine(_, _), start, members) == FoldLeft(Combine, start, SetToSeq(members))

Repeat(Combine(_, _), times, start) == ApaFoldSet(Combine, start, 1..times)
====
