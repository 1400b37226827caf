---- MODULE WellFoundedInduction ----
\* An order is a set of pairs, the lesser first.
EXTENDS NaturalsInduction

OpToRel(Less(_, _), set) == {<<a, b>> \in set \X set : Less(a, b)}

SetLessThan(bound, order, set) == {member \in set : <<member, bound>> \in order}

IsTransitivelyClosedOn(order, set) ==
    \A top \in set : \A middle \in SetLessThan(top, order, set) :
        SetLessThan(middle, order, set) \subseteq SetLessThan(top, order, set)

IsWellFoundedOn(order, set) ==
    \A part \in SUBSET set : part = {} \/ \E least \in part : SetLessThan(least, order, part) = {}

TransitiveClosureOn(order, set) ==
    LET RECURSIVE Grown(_)
        Grown(pairs) ==
            IF IsTransitivelyClosedOn(pairs, set) THEN pairs
            ELSE Grown(pairs \cup OpToRel(LAMBDA a, c : \E b \in set : {<<a, b>>, <<b, c>>} \subseteq pairs, set))
    IN  Grown(OpToRel(LAMBDA a, b : <<a, b>> \in order, set))

PreImage(Image(_), set, order) == OpToRel(LAMBDA a, b : <<Image(a), Image(b)>> \in order, set)

LexPairOrdering(major, minor, firsts, seconds) ==
    OpToRel(LAMBDA a, b : <<a[1], b[1]>> \in major \/ (a[1] = b[1] /\ <<a[2], b[2]>> \in minor), firsts \X seconds)

LexProductOrdering(order, set, length) ==
    OpToRel(LAMBDA a, b : \E at \in 1..length :
                <<a[at], b[at]>> \in order /\ \A early \in 1..(at - 1) : a[early] = b[early],
            [1..length -> set])

WFInductiveDefines(fn, set, Step(_, _)) == fn = [member \in set |-> Step(fn, member)]

OpDefinesFcn(fn, set, Step(_, _)) == fn = CHOOSE fixed : WFInductiveDefines(fixed, set, Step)

WFInductiveUnique(set, Step(_, _)) ==
    ~\E one, other : one # other /\ WFInductiveDefines(one, set, Step) /\ WFInductiveDefines(other, set, Step)

WFDefOn(order, set, Step(_, _)) ==
    \A one, other : \A member \in set :
        \/ Step(one, member) = Step(other, member)
        \/ \E lesser \in SetLessThan(member, order, set) : one[lesser] # other[lesser]
====
