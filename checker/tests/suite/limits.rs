//! Past each limit that the manual states, the program ends by itself and names the limit.

use crate::program::{Folder, expect};

const MODULE: &str = r#"---- MODULE Big ----
EXTENDS Integers, Sequences, FiniteSets, TLC, Json
VARIABLES x, y
RECURSIVE Doubled(_, _), Tree(_, _), Endless(_)
Doubled(s, n) == IF n = 0 THEN s ELSE Doubled(s \o s, n - 1)
Tree(s, n) == IF n = 0 THEN s ELSE Tree(<<s, s>>, n - 1)
Endless(n) == Endless(n + 1)
Word == Doubled("abcdefgh", 13)
Init == x = START /\ y = START
Step == STEP
Never == FALSE /\ UNCHANGED <<x, y>>
Next == Step \/ Never
Same == x = y
===="#;
const STEP: &str = "{\"action\": \"Step\"}\n";
const NEVER: &str = "{\"action\": \"Never\"}\n";

/// A spec in which both variables start as `start`, and each step puts them in place of `$` in `next`.
fn folder(start: &str, next: &str) -> Folder {
    let step = ["x", "y"].map(|name| format!("{name}' = {}", next.replace('$', name))).join(r" /\ ");
    let module = MODULE.replace("START", start).replace("STEP", &step);
    Folder::with(&[("Big.tla", &module), ("one", STEP), ("hundred", &STEP.repeat(100)), ("never", NEVER)])
}

#[test]
fn expressions() {
    let folder = folder("0", "$");
    let deep = format!("LET RECURSIVE F(_) F(n) == {}F(n + 1){} IN F(0)", "1 + (".repeat(400), ")".repeat(400));
    for (expression, mention) in [
        ("Endless(0)", "more than 100000 deep"),
        (r"LET f[n \in Nat] == f[n + 1] IN f[0]", "more than 100000 deep"),
        (&deep, "1024 MiB of stack"),
        ("2^(2^40)", "at most 1048576 bits"),
        (&"9".repeat(400_000), "at most 1048576 bits"),
        (r"Cardinality({s \in SUBSET (1..40) : 1 \in s})", "10000000 members"),
        (r"{<<a, b>> : a, b \in 1..100000}", "the limit is 10000000"),
        ("Permutations(1..20)", "the limit is 10000000"),
        ("Doubled(Word, 60)", "the limit is 64 MiB"),
        ("Doubled(<<1>>, 60)", "the limit is 16777216 elements"),
        ("Tree(Word, 60)", "the limit is 64 MiB"),
        ("Len(ToString(Tree(Word, 60)))", "the limit is 64 MiB"),
    ] {
        folder.write("arguments", expression);
        folder.check("eval --spec Big.tla @arguments", 2, mention);
    }
    folder.write("Big.cfg", &" ".repeat(17 << 20));
    folder.check("eval --spec Big.tla 1", 2, "the limit of 16 MiB");
}

#[test]
fn a_value_that_doubles_is_inconclusive() {
    for (start, next, mention) in
        [("Word", r"$ \o $", "64 MiB"), ("<<1>>", r"$ \o $", "16777216 elements"), ("2", "$ * $", "1048576 bits")]
    {
        let folder = folder(start, next);
        folder.check("check Big.tla hundred", 3, mention);
        folder.check("check Big.tla never --hidden Step", 3, mention);
    }
}

#[test]
fn a_search_notices_the_memory_limit() {
    for (start, next) in [("Word", r#"$ \o "a""#), ("<<0>>", r"[i \in 1..1000 |-> $[1] + 1]")] {
        let arguments = "check Big.tla never one --hidden Step --max-memory 60 --threads 1";
        let report = folder(start, next).check(arguments, 3, "raise --max-memory");
        assert!(report.contains("one: accepted"), "{report}");
    }
}

#[test]
fn work_that_cannot_be_interrupted_is_ended() {
    let folder = folder("1", "<<$, $>>");
    let arguments = "check Big.tla never hundred one --invariant Same --timeout 2 --threads 1 --report json=report";
    folder.check(arguments, 1, "the time limit was reached");
    let report: serde_json::Value = serde_json::from_str(&folder.read("report")).unwrap();
    assert_eq!([0, 1].map(|log| &report["logs"][log]["verdict"]), ["rejected", "inconclusive"]);
}

#[test]
fn filters() {
    let folder = folder("0", "$");
    for (filter, status, mention) in [
        (r#"[repeat("a" * 100)]"#, 3, "the memory limit was reached in the filter"),
        ("[range(10000000000)]", 3, "the memory limit was reached"),
        (r#"reduce range(60) as $i ("a" * 100000; [., .])"#, 2, "the limit of 64 MiB"),
    ] {
        let limit = if status == 3 { 100 } else { 1000 };
        expect(folder.command(&format!("check Big.tla one --max-memory {limit} --map")).arg(filter), status, mention);
    }
}

#[test]
fn a_long_log_may_nest_a_value_to_any_depth() {
    for next in ["<<$>>", "{$}", "[a |-> $]", "($ :> 1)"] {
        let folder = folder("<<>>", next);
        folder.write("long", &STEP.repeat(30_000));
        folder.check("check Big.tla long --save-state saved", 0, "accepted");
        folder.check("check Big.tla one --resume saved --invariant Same", 0, "accepted");
        folder.check("check Big.tla never --resume saved --report html=page --report dot=graph", 1, "rejected");
    }
}

#[test]
fn a_key_that_nests_without_end_is_only_a_string() {
    let folder = folder("0", "$");
    folder.write("key", &format!(r#"{{"state": {{"x": {{"{}": 1}}}}}}"#, "<<".repeat(400_000)));
    folder.check("check Big.tla key --max-memory 100", 1, "rejected");
}
