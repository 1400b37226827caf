//! The trees of modules.

use tlatrace_parser::parse_module;

use crate::sexpr::Show;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let cases: Vec<_> = cases.iter().map(|&(body, units)| (crate::module(body), units)).collect();
    crate::check(parse_module, |parsed| parsed.tree.units.show(), &cases);
}

#[test]
fn text_around_a_module_is_passed_over() {
    let cases = [
        (
            "\u{feff}“notes” (* -----\r\n------MODULE M------\r\nEXTENDS A, B\r\n----\r\n=====\r\n\" ;",
            "(module M (A B))",
        ),
        (
            "---- MODULE M ---- ---- MODULE N ---- a == 1 ==== b == 2 ====",
            "(module M () (module N () (define a 1)) (define b 2))",
        ),
    ];
    crate::check(parse_module, |parsed| parsed.tree.show(), &cases);
}

#[test]
fn declarations_and_definitions() {
    check(&[
        ("CONSTANTS a, F(_, _), _ + _, -. _, _ ^+ VARIABLE x", "(constants a F/2 +/2 -./1 ^+/1) (variables x)"),
        ("LOCAL Op(a, G(_)) == a", "(local define Op a G/1 a)"),
        ("a (+) b == a  -. a == a  a^# == a", r"(define \oplus a b a) (define -. a a) (define ^# a a)"),
        (r"f[n \in Nat] == f[n]", "(define f (recursive-function (n Nat) (index f n)))"),
        ("I(x) == INSTANCE N WITH a <- x, + <- -\nb == 1", "(define I x (instance N (a x) (+ -))) (define b 1)"),
        ("LOCAL INSTANCE N", "(local (instance N))"),
        ("ASSUME a ASSUMPTION A == b AXIOM c", "(assume a) (assume A b) (axiom c)"),
    ]);
}

#[test]
fn proofs_leave_only_their_theorem() {
    let proof = r"
THEOREM T == p
<1>1. ASSUME NEW x \in S, NEW F(_), VARIABLE v, ASSUME q PROVE r PROVE s
  <2> DEFINE d == 1  e(x) == 2
  <2> f[x \in S] == 3
  <2>a. PICK y \in S : y OBVIOUS
  <2> TAKE a, b
  <2> WITNESS 1, 2
  <2> SUFFICES q PROOF OMITTED
  <2>. QED BY ONLY <2>a, <1>1!1, MODULE N DEFS d, \prec
<1>2. CASE q
  <+> HAVE q
  <*> QED
<1> HIDE DEF T
<1> QED BY <1>2
after == 1";
    check(&[
        (proof, "(theorem T p) (define after 1)"),
        ("LEMMA L == ASSUME NEW x PROVE x BY DEF a USE L a == 1", "(theorem L) (define a 1)"),
    ]);
}
