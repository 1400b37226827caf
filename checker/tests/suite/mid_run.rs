//! `--from-snapshot`: how a logged state is read.

use tlatrace::{Checker, Log, Verdict};

/// Checks a snapshot of `x`, and then that `x` is `meant`. The constants are the model values `a` and `b`.
#[track_caller]
fn check(init: &str, invariant: &str, logged: &str, meant: &str, verdict: Verdict, mention: &str) {
    let spec = format!(
        "---- MODULE M ----
EXTENDS Integers, Sequences, TLC
CONSTANTS a, b
VARIABLES x, y
In(member, set) == member \\in set
Init == y = {{}} /\\ {init}
Next == x \\in {{{meant}}} /\\ UNCHANGED <<x, y>>
Types == y \\subseteq Nat /\\ {invariant}
===="
    );
    let builder = Checker::builder("M.tla").source("M.tla", spec).constant("a", "a").constant("b", "b");
    let checker = builder.invariant("Types").snapshot(true).build().unwrap();
    let log = format!("{{\"state\": {{\"y\": [1, 2], {logged}}}}}\n{{\"action\": \"Next\"}}");
    let report = checker.report(Log::lines(log));
    assert!(report.verdict() == verdict && report.to_string().contains(mention), "{init}, {invariant}:\n{report}");
}

#[test]
fn shapes() {
    for (init, invariant, logged, meant) in [
        ("x = 0", "x \\subseteq Nat", "[2, 1]", "{1, 2}"),
        ("x = 0", "In(x, Seq(SUBSET Nat))", "[[2], []]", "<<{2}, {}>>"),
        ("x = 0", "x \\in [0..1 -> {a, b}]", r#"["b", "a"]"#, "(0 :> b @@ 1 :> a)"),
        ("x = 0", "\\A k \\in {a} : x[k] \\subseteq Nat", r#"{"a": [1]}"#, "(a :> {1})"),
        ("x = 0", "x \\subseteq y", "[1]", "{1}"),
        ("x = {}", "TRUE", r#"["a", "c"]"#, r#"{a, "c"}"#),
        ("x = [k \\in 3..4 |-> {}]", "TRUE", "[[1], []]", "(3 :> {1} @@ 4 :> {})"),
        ("x = [s |-> {}, q |-> <<>>]", "TRUE", r#"{"s": [1], "q": [1]}"#, "[s |-> {1}, q |-> <<1>>]"),
        ("x \\in [{a} -> Seq(Nat)]", "TRUE", r#"{"a": [7]}"#, "(a :> <<7>>)"),
        ("x = \"a\"", "TRUE", r#""a""#, r#""a""#),
        ("x = <<>>", "TRUE", r#"{"5": 1}"#, "(5 :> 1)"),
        ("x = {}", "TRUE", r##"[{"#tup": [{"#set": [1]}]}]"##, "{<<{1}>>}"),
        ("FALSE", "TRUE", r##"{"#map": [[{"#set": []}, 1]]}"##, "({} :> 1)"),
    ] {
        check(init, invariant, &format!("\"x\": {logged}"), meant, Verdict::Accepted, "");
    }
}

#[test]
fn refusals() {
    for (init, invariant, logged, verdict, mention) in [
        ("x = {}", "TRUE", r#""x": [[1]]"#, Verdict::Error, "snapshot of x is ambiguous"),
        ("x = 0", "TRUE", r#""x": {"f": [1]}"#, Verdict::Error, "snapshot of x.f is ambiguous"),
        ("x = {}", "x \\in {{1}} \\cup {<<1>>}", r#""x": [1]"#, Verdict::Error, "#set"),
        ("x = {}", "x # {\"a\"}", r#""x": ["a"]"#, Verdict::Error, "--invariant"),
        ("x = {}", "TRUE", r#""x[1]": 1"#, Verdict::Error, "lacks x"),
        ("x = {}", "TRUE", r#""x": [1, 1]"#, Verdict::Error, "contradicts itself"),
        ("x = <<>>", "TRUE", r#""x": [1], "Len(x)": 2"#, Verdict::Error, "contradicts itself"),
        ("x = {}", "x \\subseteq 1..3", r#""x": [4]"#, Verdict::Violated, "Types"),
        ("x = 0", "x \\in Nat", r#""x": -1"#, Verdict::Violated, "Types"),
        ("x = 0", "x \\in [1..2 -> Nat]", r#""x": [1]"#, Verdict::Violated, "Types"),
        ("x = 0", "x < 5", r#""x": 5"#, Verdict::Violated, "Types"),
        ("x = 0", "TRUE", r#""x": 5"#, Verdict::Rejected, "event 2"),
    ] {
        check(init, invariant, logged, "0", verdict, mention);
    }
}
