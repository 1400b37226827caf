//! What names resolve to, and what is worked out about each node.

use tlatrace_evaluator::library::module_names;

use super::{body, check, show_body};

#[test]
fn definitions_and_bindings() {
    check(
        show_body,
        &[
            ("VARIABLE x; T == x # 1", "Not(Equal(x, 1))"),
            (r"VARIABLE x; T == \E a, b \in x : a = b", "Exists(x, Exists(x, Equal(a, b)))"),
            (
                "VARIABLE x; T == LET a == x f(b) == <<a, b>> g(b) == b IN f(g(1))",
                "Let[a](x, f^a{Tuple(a, b)}(Once(g{b}(1))))",
            ),
            (r"VARIABLE x; T[n \in x] == T[n]", "Function[T](x, Apply(T, n))"),
            (r"VARIABLE x; T[n \in x] == n", "Function(x, n)"),
            ("VARIABLE x; T == [x EXCEPT !.a = @]", "Except[@](x, \"a\", @)"),
            ("VARIABLE x; T == [x EXCEPT ![x, 2] = 1]", "Except(x, Tuple(x, 2), 1)"),
            ("VARIABLE x; T == [x EXCEPT ![1] = LET f(a) == @ IN f(2)]", "Except[@](x, 1, f^@{@}(2))"),
            ("VARIABLE x; U == [b |-> 1]; T == [a |-> x, b |-> 2]", "Record{\"b\", \"a\"}(2, x)"),
            (r"VARIABLE x; Do(F(_, _)) == F(x, x); T == Do(\cup)", r"Do(\cup{\cup(_1, _2)})"),
            ("Do(F(_)) == F(1); T(a) == Do(LAMBDA b : a)", "Do(LAMBDA^a{a})"),
            ("VARIABLES x, y; v == <<x, <<y, x>>>>; T == UNCHANGED v", "Keep[x y]"),
            ("VARIABLE x; T == UNCHANGED x[1]", "Unchanged(Apply(x, 1))"),
            ("THEOREM Thm == TRUE; ASSUME Asm == FALSE; T(a) == <<a, Thm!:, Asm>>", "Tuple(a, TRUE, Once(Asm))"),
        ],
    );
}

#[test]
fn modules_and_instances() {
    check(
        show_body,
        &[
            ("EXTENDS A, B; T == Op ## A: EXTENDS C ## B: EXTENDS C ## C: VARIABLE x; Op == x", "Op"),
            ("EXTENDS A, B; T == op ## A: op == 1 ## B: op == 2", "Once(op{1})"),
            ("EXTENDS A; op == 2; T == op ## A: LOCAL op == 1", "Once(op{2})"),
            ("VARIABLE x; INSTANCE A; T == op ## A: VARIABLE x; op == x'", "op{Prime(x)}"),
            (
                "VARIABLE y; I == INSTANCE A WITH x <- y[1]; T == I!op ## A: VARIABLE x; op == x",
                "I!op{I!x{Apply(y, 1)}}",
            ),
            (
                "I(a) == INSTANCE A WITH c <- a; T(b) == I(b)!op(2) ## A: CONSTANT c; op(d) == c = d",
                "Let[a](b, I!op^a{Equal(a, d)}(2))",
            ),
            (
                "I(a) == INSTANCE A WITH c <- a; T(z) == I(z)!J(2)!op ## A: CONSTANT c; J(b) == INSTANCE B WITH d <- b ## B: CONSTANTS c, d; op == c = d",
                "Let[a](z, Let[b](2, I!J!op^b{Equal(a, b)}))",
            ),
            ("T(c) == LET I == INSTANCE A IN I!op ## A: CONSTANT c; op == c", "I!op^c{c}"),
            (
                "I == INSTANCE A WITH F <- LAMBDA a : a; T(b) == I!op(b) ## A: CONSTANT F(_); op(c) == F(c)",
                "I!op{LAMBDA{a}(c)}(b)",
            ),
            (
                "VARIABLE x; ---- MODULE N ----; CONSTANT c; op == x = c; ====; I == INSTANCE N WITH c <- 1; T == I!op",
                "I!op{Equal(x, Once(I!c{1}))}",
            ),
            ("EXTENDS A; T == op; ====; ---- MODULE A ----; VARIABLE x; op == x", "op{x}"),
            // The user's text wins, except where there is a native.
            ("EXTENDS Sequences; T(s) == mine(Len(s)) ## Sequences: Len(s) == 0; mine(s) == s", "mine{s}(Len(s))"),
        ],
    );
}

#[test]
fn subexpression_names() {
    check(
        show_body,
        &[
            (r"VARIABLES x, y, z; P == /\ x /\ y;      /\ z; T == P!2", "z"),
            (r"VARIABLES x, y, z; P == x /\ y /\ z; T == P!1", "And(x, y)"),
            ("VARIABLES x, y; P == x = <<1, y>>; T == P!>>!2", "y"),
            (
                r"VARIABLE x; P(a) == \E b \in {} : here(b) :: a = b; T == P(x)!here(2)",
                "Let[a](x, Let[b](2, Equal(a, b)))",
            ),
            (r"VARIABLE x; P == \A b \in {} : b; T == P!(x)", "Let[b](x, b)"),
            ("VARIABLE x; P == LET f(a) == a IN 1; T == P!f(x)", "f{a}(x)"),
            ("P == <<1>>; T == P!2", "P!2 | there is no such subexpression"),
            ("RECURSIVE T; T == <<T!1>>", "T!1 | this subexpression is defined in terms of itself"),
        ],
    );
}

#[test]
fn constants_are_folded() {
    check(
        show_body,
        &[
            (r"EXTENDS Naturals; CONSTANT N; VARIABLE x; T == x \in 1..(N + 1)", "In(x, Once(..(1, +(N, 1))))"),
            ("CONSTANT N; T(a) == <<a, N, 1>>", "Tuple(a, N, 1)"),
            ("EXTENDS TLC; T(a) == <<a, PrintT(1)>>", "Tuple(a, PrintT(1))"),
            ("EXTENDS TLC; log == PrintT(1); T(a) == <<a, log>>", "Tuple(a, Once(log{Once(PrintT(1))}))"),
            ("EXTENDS TLC; count == TLCGet(1); T(a) == <<a, count>>", "Tuple(a, count{TLCGet(1)})"),
            ("VARIABLE x; Ignore(a) == 1; T == Ignore(x)", "Ignore(x)"),
        ],
    );
}

#[test]
fn levels_and_purity() {
    let view = |spec: &_| format!("{:?}{}", body(spec).level, if body(spec).impure { " impure" } else { "" });
    check(
        view,
        &[
            ("VARIABLE x; T == LET a == x' IN a", "Action"),
            ("VARIABLE x; Can(A) == ENABLED A; T == Can(x' = 1)", "State"),
            ("VARIABLE x; Do(F(_)) == F(1); T == Do(LAMBDA a : x')", "Action"),
            ("VARIABLE x; RECURSIVE T(_), U(_); T(a) == U(a); U(a) == IF a THEN T(a) ELSE x'", "Action"),
            ("VARIABLE x; RECURSIVE T(_), U(_); U(a) == IF a THEN T(a) ELSE x; T(a) == U(a)", "State"),
            ("VARIABLE x; I(a) == INSTANCE A WITH c <- a; T == I(x)!Op ## A: CONSTANT c; Op == c", "State"),
            ("CONSTANT Send(_); VARIABLE x; Put(a) == x' = a; T == Send(1) ## cfg: CONSTANT Send <- Put", "Action"),
            ("EXTENDS TLC; ASSUME TLCSet(1, 0); T == TLCGet(1)", "State impure"),
            ("EXTENDS TLC, Sequences; T(s) == SelectSeq(s, PrintT)", "Constant impure"),
            ("VARIABLE x; T == WF_x(x' = 1)", "Temporal"),
        ],
    );
}

#[test]
fn operators_as_a_log_names_them() {
    let spec = "EXTENDS Sequences; VARIABLE x; Step == x; I == INSTANCE A; J == INSTANCE B ## A: VARIABLE x; Only == x; Both == x; Step == x ## B: VARIABLE x; Both == x";
    for (name, expected) in [
        ("Step", "Step"),
        ("I!Step", "I!Step"),
        ("Only", "I!Only"),
        ("Len", "Len"),
        ("Both", "`Both` is ambiguous: it may be `I!Both` or `J!Both`"),
        ("Setp", "M defines no operator `Setp`; did you mean `Step`?"),
    ] {
        check(
            |spec| spec.operator(name).map_or_else(|error| error, |id| spec.definition(id).name.clone()),
            &[(spec, expected)],
        );
    }
}

#[test]
fn every_builtin_module_resolves() {
    for name in module_names() {
        check(show_body, &[(&format!("EXTENDS {name}; I == INSTANCE Naturals; T == 1"), "1")]);
    }
}

#[test]
fn long_chains_are_no_trouble() {
    let definitions: String = (1..20_000).map(|n| format!("D{n} == D{}; ", n - 1)).collect();
    let doubling: String = (1..40)
        .map(|n| {
            format!(
                " ## A{n}: VARIABLE x; I == INSTANCE A{0}; J == INSTANCE A{0} WITH x <- <<x, x>>; Op == I!Op",
                n + 1
            )
        })
        .collect();
    check(
        |spec| format!("{:?}", body(spec).level),
        &[
            (&format!("VARIABLE x; RECURSIVE Last; T == Last; D0 == x; {definitions}Last == D19999"), "State"),
            (&format!("VARIABLE x; I == INSTANCE A1; T == I!Op{doubling} ## A40: VARIABLE x; Op == x'"), "Action"),
        ],
    );
}
