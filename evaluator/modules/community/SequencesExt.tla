---- MODULE SequencesExt ----
\* Native: ToSet ToBag SetToSeq SetToSeqs Contains SelectInSeq SelectLastInSeq SelectInSubSeq SelectLastInSubSeq
\* RemoveFirst RemoveFirstMatch IsPrefix IsSuffix LongestCommonPrefix Suffixes AllSubSeqs FoldSeq FoldLeft
\* FoldLeftDomain FoldRight FoldRightDomain FlattenSeq IndexFirstSubSeq ReplaceFirstSubSeq ReplaceAllSubSeqs
EXTENDS Sequences, Naturals, FiniteSets, FiniteSetsExt, Folds, Functions, Bags, TLC

LOCAL Before(seq, index) == SubSeq(seq, 1, index - 1)
LOCAL From(seq, index) == SubSeq(seq, index, Len(seq))

SetToSortSeq(members, Precedes(_, _)) == SortSeq(SetToSeq(members), Precedes)

SetToAllKPermutations(members) == UNION {SetToSeqs(some) : some \in SUBSET members}

TupleOf(members, length) == [1..length -> members]

BoundedSeq(members, longest) == UNION {TupleOf(members, length) : length \in 0..longest}

SeqOf(members, longest) == BoundedSeq(members, longest)

IsSorted(seq, Precedes(_, _)) ==
    \A early \in 1..Len(seq) : \A late \in (early + 1)..Len(seq) : Precedes(seq[early], seq[late])

Reverse(seq) == LET past == Len(seq) + 1 IN [index \in 1..(past - 1) |-> seq[past - index]]

Remove(seq, unwanted) == SelectSeq(seq, LAMBDA element : ~(element = unwanted))

ReplaceAll(seq, unwanted, wanted) == [index \in 1..Len(seq) |-> IF seq[index] # unwanted THEN seq[index] ELSE wanted]

InsertAt(seq, index, element) == Append(Before(seq, index), element) \o From(seq, index)

ReplaceAt(seq, index, element) == [seq EXCEPT ![index] = element]

RemoveAt(seq, index) == Before(seq, index) \o From(seq, index + 1)

ReplaceSubSeqAt(index, wanted, unwanted, seq) == Before(seq, index) \o wanted \o From(seq, index + Len(unwanted))

Cons(element, rest) == <<element>> \o rest

Snoc(element, front) == Append(front, element)

Front(seq) == Before(seq, Len(seq))

Last(seq) == seq[Len(seq)]

IsStrictPrefix(part, whole) == IsPrefix(part, whole) /\ Len(part) < Len(whole)

IsStrictSuffix(part, whole) == IsSuffix(part, whole) /\ Len(part) < Len(whole)

Prefixes(seq) == {Before(seq, index) : index \in 1..(Len(seq) + 1)}

CommonPrefixes(seqs) == IF seqs = {} THEN {} ELSE Prefixes(LongestCommonPrefix(seqs))

SubSeqs(seq) == UNION {Prefixes(From(seq, index)) : index \in 1..(Len(seq) + 1)}

\* The remainder, counted from 1 as indices are.
SeqMod(index, length) == ((index - 1) % length) + 1

Zip(left, right) == [index \in 1..Min({Len(left), Len(right)}) |-> <<left[index], right[index]>>]

\* Each element comes wrapped in a sequence of its own, and two empty sequences give two empty wrappers.
Interleave(left, right) ==
    CASE Len(left) = Len(right) ->
        IF Len(left) = 0 THEN << <<>>, <<>> >>
        ELSE [index \in 1..(2 * Len(left)) |-> <<(IF index % 2 = 1 THEN left ELSE right)[(index + 1) \div 2]>>]
====
