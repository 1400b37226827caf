//! What a cfg and the flags make of a spec.

use tlatrace_evaluator::ir::Expr;
use tlatrace_evaluator::spec::Spec;

use super::{check, show, show_body};

fn show_all(spec: &Spec, all: impl IntoIterator<Item = Expr>) -> String {
    all.into_iter().map(|expr| show(spec, expr)).collect::<Vec<_>>().join("; ")
}

#[test]
fn constants() {
    check(
        |spec| show_all(spec, spec.constants.iter().filter_map(|constant| constant.value)),
        &[
            ("CONSTANTS A, B, C ## cfg: CONSTANTS A = {b, a} B = -1 Absent = 2", "{b, a}; -1"),
            ("CONSTANT A; Op == 1 ## cfg: CONSTANT A <- Op", "Once(Op)"),
            ("CONSTANT A ## cfg: CONSTANT A = 1 ## --const A={t1, 1..2}", "Once(Set(t1, ..(1, 2)))"),
            ("CONSTANT A ## --const A=A", "A"),
        ],
    );
}

#[test]
fn overrides() {
    check(
        show_body,
        &[
            ("op == CHOOSE a : TRUE; T == op ## cfg: CONSTANT op = none", "Once(op{none})"),
            ("op == 1; T == op ## --const op=2", "Once(op{2})"),
            ("EXTENDS Naturals; My(a, b) == a; T(c) == c + 1 ## cfg: CONSTANT + <- My", "+{My(_1, _2)}(c, 1)"),
            (
                "CONSTANT f(_); T(a) == f(a) ## cfg: CONSTANT f(1) = 2",
                "f{Case(Equal(Tuple(_1), <<1>>), 2, Unsupported)}(a)",
            ),
            (
                "VARIABLE x; INSTANCE A; My(a) == a; T == user ## A: EXTENDS B; VARIABLE x; user == op(x) ## B: op(a) == a ## cfg: CONSTANT op <- My",
                "user{op{My(a)}(x)}",
            ),
            // A replacement, and what it calls, still mean the original.
            ("VARIABLE x; op == x; my == ~op; T == op ## cfg: CONSTANT op <- my", "op{my{Not(op{x})}}"),
            (
                "VARIABLE x; op == x; via == op; my == ~via; T == op ## cfg: CONSTANT op <- my",
                "op{my{Not(via{op{x}})}}",
            ),
            // As in TLC, `I!op` is still the original, while the instance's own calls are overridden.
            (
                "EXTENDS A; I == INSTANCE A; My == x'; T == <<op, I!op, I!user>> ## A: VARIABLE x; op == x; user == op ## cfg: CONSTANT op <- My",
                "Tuple(op{My}, I!op{x}, I!user{I!op{My}})",
            ),
            (
                "VARIABLE x; I == INSTANCE A; My == x'; T == I!op ## A: VARIABLE x; op == x ## cfg: CONSTANT op <- [A] My",
                "I!op{My}",
            ),
        ],
    );
}

#[test]
fn behaviours() {
    let view = |spec: &Spec| {
        [show_all(spec, spec.init), show_all(spec, spec.next), show_all(spec, spec.fairness.clone())].join(" / ")
    };
    let with = |rest| format!("VARIABLE x; Init == x = 0; Next == x' = 1; {rest} ## cfg: SPECIFICATION S");
    check(
        view,
        &[
            ("VARIABLE x; Init == x = 0; Next == x' = 1", "Init / Next / "),
            ("VARIABLE x", " /  / "),
            (&with(r"Safe == Init /\ [][Next]_x; S == Safe /\ <>x /\ Init"), "And(Init, Init) / Next / Eventually(x)"),
            (
                &with(r"S == Init /\ [][Next]_x /\ []x"),
                "cfg: []x | a SPECIFICATION cannot have a conjunct of the form []P",
            ),
            (&with(r"Same(F) == F; Via(G(_)) == G(Init /\ [][Next]_x); S == Via(Same)"), "Init / Next / "),
            (&with(r"Of(I, N) == I /\ [][N]_x; S == Of(Init, Next)"), "Init / Next / "),
            (&with(r"From(a) == x = a /\ [][Next]_x; S == From(2)"), "Let[a](2, Equal(x, a)) / Next / "),
            (&with(r"S == LET a == 1 IN Init /\ [][x' = a]_x"), "Init / Let[a](1, Equal(Prime(x), a)) / "),
            (
                &(with("I == INSTANCE A; S == I!Spec") + r" ## A: VARIABLE x; P == x; A == x'; Spec == P /\ [][A]_x"),
                "I!P / I!A / ",
            ),
            (&(with(r"S == Init /\ [][Next]_x") + " ## --next x' = 2"), "Init / Equal(Prime(x), 2) / "),
        ],
    );
}

#[test]
fn properties() {
    let view = |spec: &Spec| {
        spec.properties
            .iter()
            .map(|one| format!("{:?} {}", one.part, show(spec, one.expr)))
            .collect::<Vec<_>>()
            .join("; ")
    };
    let with = |formula| format!("CONSTANT S; VARIABLE x; Ever(F) == []F; P == {formula} ## cfg: PROPERTY P");
    check(
        view,
        &[
            (
                &with(r"x /\ []x /\ [][x']_x /\ <>x"),
                "Initial x; Always x; Step StepOrStutter(Prime(x), Keep[x]); Temporal Eventually(x)",
            ),
            (&with(r"\A a \in S : []x[a] /\ <>a"), "Always Forall(S, Apply(x, a)); Temporal Forall(S, Eventually(a))"),
            (&with(r"\A a \in x : []a"), "Temporal Forall(x, Always(a))"),
            (&with("Ever(x)"), "Always x"),
            (&with("Ever(<>x)"), "Temporal Let[F](Eventually(x), Always(F))"),
        ],
    );
}

#[test]
fn assumptions_are_those_that_tlc_checks() {
    check(
        |spec| show_all(spec, spec.assumptions.iter().map(|one| one.expr)),
        &[
            ("EXTENDS A, B; ASSUME 3; AXIOM 4 ## A: EXTENDS B; ASSUME 2 ## B: ASSUME Named == 1", "1; 2; 3"),
            ("INSTANCE A ## A: ASSUME FALSE", ""),
        ],
    );
}

#[test]
fn nulls() {
    check(
        |spec| show_all(spec, spec.nulls.clone()),
        &[
            ("CONSTANTS None, S ## cfg: CONSTANTS None = None S = {a}", "None"),
            ("CONSTANTS None, Nil ## cfg: CONSTANTS None = None Nil = Nil", ""),
            ("CONSTANTS None, S ## cfg: CONSTANTS None = None S = {a} ## --null a ## --null 0", "a; 0"),
        ],
    );
}

#[test]
fn strings_rank_as_in_tlc() {
    let view = |spec: &Spec| {
        let mut names: Vec<_> = ["a", "b", "p", "q", "r"].into_iter().filter_map(|text| spec.names.get(text)).collect();
        names.sort();
        names.iter().map(|name| name.text()).collect::<String>()
    };
    check(
        view,
        &[
            (r#"T == {"q", "p"}"#, "qp"),
            (r#"T == "q"; U(p) == 1"#, "pq"),
            (r#"CONSTANT C; T == [p |-> 1] ## cfg: CONSTANT C = {r, "q"}"#, "rqp"),
            (r#"EXTENDS A; T == "p" ## A: U == "q""#, "qp"),
            ("EXTENDS A; T(p) == 1 ## A: U(q) == 1", "pq"),
            ("EXTENDS A; I == INSTANCE B ## A: EXTENDS C ## B: T(p) == 1 ## C: T(q) == 1", "qp"),
            (r#"EXTENDS Naturals; T == {"p", "b", "a"}"#, "abp"),
        ],
    );
}
