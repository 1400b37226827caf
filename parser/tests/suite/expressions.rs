//! The trees of expressions.

use tlatrace_parser::ast::ExprKind;
use tlatrace_parser::{Sources, parse_expression};

use crate::sexpr::Show;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    crate::check(parse_expression, |parsed| parsed.tree.show(), cases);
}

#[test]
fn literals() {
    check(&[
        (r"<<\b101, \O17, \hFf, 3.14, 1..2>>", "(tuple 2#101 8#17 16#Ff 3.14 (.. 1 2))"),
        ("123456789012345678901234567890", "123456789012345678901234567890"),
        (r#""a\"\\\n (* é""#, r#""a\"\\\n (* é""#),
        ("<<1st, _x, IFFY, WF, ℕ>>", "(tuple 1st _x IFFY WF Nat)"),
        ("1 (* a (* b *) \" *) + \\* c (*\n 2", "(+ 1 2)"),
    ]);
}

#[test]
fn precedence() {
    check(&[
        ("a + b * c - d", "(+ a (- (* b c) d))"),
        ("a - b - c", "(- (- a b) c)"),
        ("-a ^ b + c", "(+ (-. (^ a b)) c)"),
        (r"-a \div b", r"(-. (\div a b))"),
        (r"a \div -b + c", r"(+ (\div a (-. b)) c)"),
        ("a * -b * c", "(* (* a (-. b)) c)"),
        (r"~a = b /\ c => d", "(=> (and (~ (= a b)) c) d)"),
        (r"SUBSET a \cup DOMAIN f[1]", r"(\cup (SUBSET a) (DOMAIN (index f 1)))"),
        ("x'[1].f' = y^+", "(= (' (field (index (' x) 1) f)) (^+ y))"),
        ("a :> 1 @@ b :> 2 @@ c", "(@@ (@@ (:> a 1) (:> b 2)) c)"),
        (r"a /\ b \land c", "(and a b c)"),
        (r"A \X B \X C", "(product A B C)"),
        (r"(A \X B) \X C", "(product (product A B) C)"),
        ("1 + IF a THEN b ELSE c + 2", "(+ 1 (if a b (+ c 2)))"),
        ("[]<>a ~> b", "(~> ([] (<> a)) b)"),
        ("<<a<1>>", "(tuple (< a 1))"),
    ]);
}

#[test]
fn synonyms() {
    check(&[
        (r"<<a # b, a =< b, a \geq b, \neg a>>", "(tuple (/= a b) (<= a b) (>= a b) (~ a))"),
        (r"<<a \union b, a (+) b, a \circ b>>", r"(tuple (\cup a b) (\oplus a b) (\o a b))"),
        ("∀ x ∈ S : ¬x ∧ ⟨x⟩ ≠ [y ↦ 1]", "(forall (x S) (and (~ x) (/= (tuple x) (record (y 1)))))"),
    ]);
}

#[test]
fn bulleted_lists() {
    check(&[
        ("/\\ a\n/\\ \\/ b\n   \\/ c\n/\\ d", "(and a (or b c) d)"),
        ("/\\ a\n/\\ b\n=> c", "(=> (and a b) c)"),
        ("/\\ a\n/\\ b\n => c", "(and a (=> b c))"),
        ("/\\ a\n\\/ b", "(or (and a) b)"),
        ("/\\ \\E x : p\n/\\ q", "(and (exists x p) q)"),
        ("/\\ \\E x : p\n /\\ q", "(and (exists x (and p q)))"),
        ("(\\/ a\n \\/ b\n)", "(or a b)"),
        ("CASE a -> /\\ b\n[] c -> d", "(case (a (and b)) (c d))"),
        // Columns count characters, and a tab reaches the next multiple of 8.
        ("¬ ∧ a ⇒ b\n  ∧ c", "(~ (and (=> a b) c))"),
        ("  \t/\\ a => b\r\n        /\\ c", "(and (=> a b) c)"),
        ("\u{feff}/\\ a => b\n/\\ c", "(and (=> a b) c)"),
    ]);
}

#[test]
fn brackets() {
    check(&[
        (r"{x \in S : p}", "(filter x S p)"),
        (r"{<<x, y>> \in S : p}", "(filter (x y) S p)"),
        (r"{x \in S : x \in T}", r"(filter x S (\in x T))"),
        (r"{(x \in S) : x \in T}", r"(map (\in x S) (x T))"),
        (r"{x \in S /\ p, {}}", r"(set (and (\in x S) p) (set))"),
        (r"{x : x, y \in S, <<a, b>> \in T}", "(map x (x y S) ((a b) T))"),
        (r"[x \in S, y \in T |-> x]", "(function (x S) (y T) x)"),
        (r"[x, y \in S |-> x]", "(function (x y S) x)"),
        ("[S -> [a : T, b : U]]", "(functions S (records (a T) (b U)))"),
        ("[NEW |-> r.STATE]", "(record (NEW (field r STATE)))"),
        ("[f EXCEPT ![1, 2].a = @ + 1, !.b = 0]", "(except f ([1 2] .a (+ @ 1)) (.b 0))"),
    ]);
}

#[test]
fn keyword_forms() {
    check(&[
        ("CASE a -> 1 [] b -> 2 [] OTHER -> 3", "(case (a 1) (b 2) 3)"),
        ("LET RECURSIVE F(_) F(x) == x y == 1 IN y", "(let (recursive F/1) (define F x x) (define y 1) y)"),
        (r"CHOOSE <<x, y>> \in S : CHOOSE z : p", "(choose (x y) S (choose z p))"),
        (r"\EE x, y : \A z : p", "(temporal exists x y (forall z p))"),
    ]);
}

#[test]
fn actions() {
    check(&[
        (r"[][x \in S]_<<x, y>> /\ p", r"(and ([] (box (\in x S) (tuple x y))) p)"),
        ("<<A>>_I!vars", "(angle A (path I vars))"),
        (r"WF_vars(A(1)) /\ SF_<<x>>(B)", "(and (wf vars (A 1)) (sf (tuple x) B))"),
        ("WF_I(1)!v(2)(A)", "(wf (path (I 1) (v 2)) A)"),
    ]);
}

#[test]
fn arguments_and_selectors() {
    check(&[
        (r"F(+, -, -., -1, \/, SUBSET, LAMBDA x, y : x)", r"(F + - -. (-. 1) \/ SUBSET (lambda x y x))"),
        ("+(1, 2)", "(+ 1 2)"),
        ("I(x)!J!Op(y)", "(path (I x) J (Op y))"),
        (r"F(I!+, I!\union(a, b))", r"(F (path I +) (path I (\cup a b)))"),
        ("Op!1!<<!>>!:!@!(a, b)!lbl", "(path Op 1 left right colon at (args a b) lbl)"),
        ("a => lbl(x) :: b + c", "(=> a (label lbl x (+ b c)))"),
    ]);
}

#[test]
fn spans_cover_what_is_written() {
    let mut sources = Sources::default();
    let file = sources.add("test", "(a ∪ b) \\ f[1]  \\* note");
    let tree = parse_expression(file, sources.text(file)).unwrap().tree;
    let ExprKind::Apply { name, args } = &tree.kind else { panic!("not an application") };
    let snippets = [tree.span, name.span, args[0].span, args[1].span].map(|span| sources.snippet(span));
    assert_eq!(snippets, ["(a ∪ b) \\ f[1]", "\\", "(a ∪ b)", "f[1]"]);
    assert_eq!(sources.line_column(args[1].span), (1, 11));
}

#[test]
fn words_come_once_and_in_order() {
    let cases = [(r#"[b |-> "c", a |-> 1 (* d *)] = r.NEW \o "\\""#, r"b a 1 r NEW; c \")];
    crate::check(
        parse_expression,
        |parsed| format!("{}; {}", parsed.words.join(" "), parsed.strings.join(" ")),
        &cases,
    );
}
