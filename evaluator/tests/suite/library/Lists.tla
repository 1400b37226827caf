---- MODULE Lists ----
EXTENDS SequencesExt

Pair(a, b) == <<a, b>>

ASSUME Len("abc") = 3 /\ Tail("abc") = "bc" /\ SubSeq("abcd", 2, 3) = "bc" /\ "ab" \o "c" = "abc" /\ SubSeq("a", 5, 4) = ""
ASSUME Head(<<1, 2>>) = 1 /\ Tail(<<1, 2>>) = <<2>> /\ Append(<<1>>, 2) = <<1, 2>> /\ SubSeq(<<1>>, 9, 0) = <<>>
ASSUME SelectSeq(<<1, 2, 3>>, LAMBDA x : x # 2) = <<1, 3>> /\ <<1, 1>> \in Seq({1}) /\ <<2>> \notin Seq({1})
ASSUME Head(<<>>) \* fails: not empty
ASSUME Tail("") \* fails: not empty
ASSUME SubSeq(<<1, 2>>, 1, 3) \* fails: 1..3 to be within the sequence's 1..2
ASSUME SubSeq(<<1, 2>>, 0, 1) \* fails: within
ASSUME "a" \o <<1>> \* fails: a string after a string
ASSUME Append(0 :> 1, 2) \* fails: `Append` needs a sequence
ASSUME ToSet(<<2, 1, 2>>) = {1, 2} /\ ToBag(<<5, 6, 5>>) = (5 :> 2 @@ 6 :> 1) /\ SetToSeq({3, 1, 2}) = <<1, 2, 3>>
ASSUME SetToSeqs({}) = {<<>>} /\ SetToSeqs(1..4) = {s \in [1..4 -> 1..4] : IsInjective(s)}
ASSUME SetToAllKPermutations({1, 2}) = {<<>>, <<1>>, <<2>>, <<1, 2>>, <<2, 1>>} /\ SetToSortSeq(1..3, >) = <<3, 2, 1>>
ASSUME SeqOf({0}, 2) = {<<>>, <<0>>, <<0, 0>>} /\ TupleOf({0}, 2) = {<<0, 0>>}
ASSUME Contains(<<1, 2>>, 2) /\ ~Contains(<<1, 2>>, 3) /\ IsSorted(<<1, 2, 3>>, <) /\ ~IsSorted(<<1, 3, 2>>, <)
ASSUME Reverse(<<1, 2, 3>>) = <<3, 2, 1>> /\ Remove(<<1, 2, 1>>, 1) = <<2>> /\ ReplaceAll(<<1, 2, 1>>, 1, 0) = <<0, 2, 0>>
ASSUME LET s == <<0, 1, 0, 1, 0>> IN <<SelectInSeq(s, LAMBDA x : x = 1), SelectLastInSeq(s, LAMBDA x : x = 1)>> = <<2, 4>>
ASSUME SelectInSubSeq(<<1, 0, 1, 1>>, 2, 4, LAMBDA x : x = 1) = 3 /\ SelectInSubSeq(<<1>>, 2, 1, LAMBDA x : TRUE) = 0
ASSUME SelectLastInSubSeq(<<"never compared", 1, 0, 1>>, 1, 3, LAMBDA x : x = 1) = 2
ASSUME SelectLastInSubSeq(<<1>>, 1, 2, LAMBDA x : TRUE) \* fails: within
ASSUME InsertAt(<<1, 3>>, 2, 2) = <<1, 2, 3>> /\ RemoveAt(<<1, 2, 3>>, 2) = <<1, 3>> /\ ReplaceAt(<<1>>, 1, 2) = <<2>>
ASSUME RemoveFirst(<<1, 2, 1>>, 1) = <<2, 1>> /\ RemoveFirstMatch(<<1, 2, 3>>, LAMBDA x : x > 1) = <<1, 3>>
ASSUME Cons(0, <<1>>) = <<0, 1>> /\ Snoc(0, <<1>>) = <<1, 0>> /\ Front(<<1, 2>>) = <<1>> /\ Last(<<1, 2>>) = 2
ASSUME IsPrefix(<<1>>, <<1, 2>>) /\ ~IsPrefix(<<2>>, <<1, 2>>) /\ IsPrefix("ab", "abc") /\ ~IsStrictPrefix(<<1>>, <<1>>)
ASSUME IsStrictSuffix(<<2>>, <<1, 2>>) /\ ~IsSuffix(<<1>>, <<1, 2>>) /\ ~IsSuffix(<<1, 2>>, <<2>>)
ASSUME Prefixes(<<1, 2>>) = {<<>>, <<1>>, <<1, 2>>} /\ Suffixes(<<1, 2>>) = {<<>>, <<2>>, <<1, 2>>}
ASSUME LongestCommonPrefix({"abc", "abd"}) = "ab" /\ CommonPrefixes({<<1, 2>>, <<1, 3, 4>>}) = {<<>>, <<1>>}
ASSUME LongestCommonPrefix({}) \* fails: not empty
ASSUME AllSubSeqs(<<1, 2, 3>>) \ SubSeqs(<<1, 2, 3>>) = {<<1, 3>>} /\ [i \in 1..4 |-> SeqMod(i, 3)] = <<1, 2, 3, 1>>
ASSUME FoldLeft(Pair, 0, <<1, 2>>) = <<<<0, 1>>, 2>> /\ FoldRight(Pair, <<1, 2>>, 0) = <<1, <<2, 0>>>>
ASSUME FoldLeftDomain(Pair, 0, <<7, 8>>) = <<<<0, 1>>, 2>> /\ FoldRightDomain(Pair, <<7, 8>>, 0) = <<1, <<2, 0>>>>
ASSUME FoldSeq(Pair, 0, <<1, 2>>) = <<2, <<1, 0>>>>
ASSUME FlattenSeq(<<<<1>>, <<>>, <<2, 3>>>>) = <<1, 2, 3>> /\ FlattenSeq(<<"a", "b">>) = "ab" /\ FlattenSeq(<<>>) = <<>>
ASSUME Zip(<<1, 2>>, <<3>>) = <<<<1, 3>>>> /\ Interleave(<<1, 2>>, <<3, 4>>) = <<<<1>>, <<3>>, <<2>>, <<4>>>>
ASSUME IndexFirstSubSeq(<<2, 3>>, <<2, 2, 3>>) = 2 /\ ReplaceFirstSubSeq(<<0>>, <<1>>, <<2, 1, 1>>) = <<2, 0, 1>>
ASSUME ReplaceAllSubSeqs("x", "aa", "aaaaa") = "xxa" /\ ReplaceAllSubSeqs("-", "", "ab") = "-a-b"
ASSUME ReplaceFirstSubSeq("x", "", "") = "x" /\ ReplaceAllSubSeqs(<<>>, <<1>>, <<1, 2, 1>>) = <<2>>

\* Beyond TLC.
ASSUME SetToSeqs(1..30) \* fails: too large to list
ASSUME FoldLeft(LAMBDA s, i : s \o s, <<1>>, [i \in 1..70 |-> i]) \* fails: too long
====
