---- MODULE Functions ----
\* Native: Range IsInjective AntiFunction FoldFunction FoldFunctionOnSet
EXTENDS Integers, Folds

Restrict(fn, keys) == [key \in keys |-> fn[key]]

RestrictDomain(fn, Keep(_)) == [key \in {key \in DOMAIN fn : Keep(key)} |-> fn[key]]

RestrictValues(fn, Keep(_)) == RestrictDomain(fn, LAMBDA key : Keep(fn[key]))

IsRestriction(part, whole) == \A key \in DOMAIN part : key \in DOMAIN whole /\ whole[key] = part[key]

Pointwise(left, right, Combine(_, _)) == [key \in DOMAIN left |-> Combine(left[key], right[key])]

\* A target that `fn` never reaches goes to the first source.
Inverse(fn, sources, targets) ==
    LET reached == Range(fn)
    IN  [target \in targets |-> IF target \in reached THEN CHOOSE source \in sources : fn[source] = target
                                ELSE CHOOSE source \in sources : TRUE]

Injection(sources, targets) == {fn \in [sources -> targets] : IsInjective(fn)}

Surjection(sources, targets) == {fn \in [sources -> targets] : targets \subseteq Range(fn)}

Bijection(sources, targets) == {fn \in Surjection(sources, targets) : IsInjective(fn)}

LOCAL INSTANCE FiniteSets

ExistsInjection(sources, targets) == Cardinality(sources) <= Cardinality(targets)

ExistsSurjection(sources, targets) == IF targets = {} THEN sources = {} ELSE ExistsInjection(targets, sources)

ExistsBijection(sources, targets) == Cardinality(sources) = Cardinality(targets)

SumFunctionOnSet(fn, keys) == FoldFunctionOnSet(LAMBDA term, sum : term + sum, 0, fn, keys)

SumFunction(fn) == FoldFunction(LAMBDA term, sum : term + sum, 0, fn)
====
