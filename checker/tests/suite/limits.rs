//! Past each limit that the manual states, the program ends by itself and names the limit.

use crate::program::{Folder, expect};

const MODULE: &str = r#"---- MODULE Big ----
EXTENDS Integers, Sequences, SequencesExt, FiniteSets, TLC, Json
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
Signed == -1 \notin x[1]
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
    std::fs::File::create(folder.path("long")).unwrap().set_len(8 << 30).unwrap();
    let deep = format!("LET RECURSIVE F(_) F(n) == {}F(n + 1){} IN F(0)", "1 + (".repeat(400), ")".repeat(400));
    for (expression, mention) in [
        ("Endless(0)", "more than 100000 deep"),
        (r"LET f[n \in Nat] == f[n + 1] IN f[0]", "more than 100000 deep"),
        (&deep, "1024 MiB of stack"),
        ("2^(2^40)", "at most 1048576 bits"),
        (&"9".repeat(400_000), "at most 1048576 bits"),
        (r"Cardinality({s \in SUBSET (1..40) : 1 \in s})", "10000000 members"),
        (r"{<<a, b>> : a, b \in 1..100000}", "the limit is 10000000"),
        (r#"JsonDeserialize("long")"#, "the limit of 1 GiB"),
        (r#"ndJsonDeserialize("long")"#, "the limit of 1 GiB"),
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
fn towers_of_shared_values_are_compared() {
    for (start, next) in [
        ("1", "<<$, $>>"),
        ("<<0, 0>>", "[a |-> $, b |-> {<<$, $>>}, c |-> ($ :> 1)]"),
        ("<<Nat>>", r"<<$[1] \X $[1]>>"),
        ("<<Nat>>", "<<[$[1] -> Seq($[1])]>>"),
    ] {
        let folder = folder(start, next);
        folder.check("check Big.tla hundred --invariant Same", 0, "accepted");
        folder.check("check Big.tla hundred --invariant Same --plain", 0, "accepted");
    }
    let folder = folder("0", "$");
    for (expression, value) in [
        ("Tree(1, 60) = Tree(1, 60)", "TRUE"),
        ("<<Tree(1, 60), 1>> = <<Tree(1, 60), 2>>", "FALSE"),
        (r"Nat \cup {0} \notin {1..2, Nat}", "FALSE"),
        ("Cardinality({Tree(1, 60), Tree(2, 60), Tree(1, 60), Tree(2, 60)})", "2"),
        (r"\E a \in {Tree(1, 60)}, b \in {Tree(1, 60)} : a = b /\ [a EXCEPT ![1] = Tree(2, 59)] # b", "TRUE"),
    ] {
        expect(folder.command("eval --spec Big.tla").arg(expression), 0, value);
    }
}

#[test]
fn a_set_with_no_listing_is_one_value_under_any_description() {
    let folder = folder("0", "$");
    for (expression, status, mention) in [
        (r"<<N>> \notin {<<Nat>>}", 0, "FALSE"),
        (r"[a |-> N] \in {[a |-> Nat], [a |-> Int], [a |-> STRING]}", 0, "TRUE"),
        (r"<<Nat>> \in {<<Int>>}", 0, "FALSE"),
        (r"IsPrefix(<<N>>, <<Nat, 1>>) /\ IsSuffix(<<N>>, <<1, Nat>>)", 0, "TRUE"),
        (r"{{N}} \subseteq {{Nat}}", 0, "TRUE"),
        (r"{<<N>>} \ {<<Nat>>} = {}", 0, "TRUE"),
        (r"{N, {1}} \cap {Nat, {2}} = {Nat}", 0, "TRUE"),
        (r"{N, Nat} = {Nat} /\ {N, {1}} = {Nat, {1}}", 0, "TRUE"),
        (r"(N :> 1) \in [{Nat} -> Nat]", 0, "TRUE"),
        (r"-1 \in UNION {Nat \ {0}, Int, N}", 0, "TRUE"),
        ("Cardinality({<<Nat>>, <<Int>>}) = 2", 0, "TRUE"),
        ("Cardinality({N, Nat})", 2, "have no listing"),
        ("Cardinality(SUBSET {<<N>>, <<Nat>>})", 2, "have no listing"),
        (r"[s \in {N, Nat} |-> 1]", 2, "have no listing"),
        ("[(Nat :> 1) EXCEPT ![N] = 2]", 2, "have no listing"),
        ("(Nat :> 1) @@ (N :> 2)", 2, "have no listing"),
        (r"<<{n \in Nat : n >= 0}>> \in {<<Nat>>}", 2, "cannot list"),
        (r"[n \in Nat |-> n] \in {[n \in Nat |-> n + 0]}", 2, "cannot list"),
    ] {
        expect(
            folder.command("eval --spec Big.tla").arg(format!(r"LET N == Nat \cup {{0}} IN {expression}")),
            status,
            mention,
        );
    }
}

#[test]
fn a_constant_that_is_a_tower_is_saved() {
    let folder = folder("0", "$");
    folder.write("Big.tla", &folder.read("Big.tla").replace("VARIABLES", "CONSTANT C VARIABLES"));
    folder.check("check Big.tla one --const C=Tree(1,60) --save-state saved", 0, "accepted");
    folder.check("check Big.tla one --const C=Tree(2,60) --resume saved", 2, "C");
}

#[test]
fn a_key_may_be_wider_than_it_may_be_deep() {
    let folder = folder(r"[i \in 1..2000 |-> 7] :> 1", "$");
    folder.write("wide", &format!(r#"{{"state": {{"x": {{"<<{}>>": 1}}}}}}"#, ["7"; 2000].join(", ")));
    folder.check("check Big.tla wide", 0, "accepted");
}

#[test]
fn a_large_record_does_not_lift_the_limits_on_a_filter() {
    let folder = folder("0", "$");
    folder.write("wide", &format!(r#"{{"a": "{}"}}"#, "a".repeat(5_000_000)));
    let endless = ".a as $a | last(repeat($a + $a | length))";
    expect(folder.command("check Big.tla wide --map").arg(endless), 2, "the limit of 250000000 steps");
}

#[test]
fn a_filter_may_add_only_so_much_memory() {
    let folder = folder("0", "$");
    // The record is wide so that the steps outlast the memory.
    folder.write("wide", &format!(r#"{{"a": "{}"}}"#, "a".repeat(2_000_000)));
    let hoard = r#".a as $a | [repeat($a + "b")]"#;
    expect(
        folder.command("check Big.tla wide --max-memory 4000 --map").arg(hoard),
        2,
        "more memory than the limit of 2078 MiB",
    );
}

#[test]
fn a_long_log_may_nest_an_infinite_set() {
    let folder = folder("<<{1}>>", "<<Seq($[1])>>");
    folder.write("long", &STEP.repeat(100_000));
    folder.write("wrong", &(STEP.repeat(100_000) + NEVER));
    folder.check("check Big.tla long --invariant Same --save-state saved", 0, "accepted");
    folder.check("check Big.tla wrong", 1, "rejected");
    folder.write("far", r#"{"state": {"x": [[2]]}}"#);
    folder.check("check Big.tla far --hidden Step --max-states 100000", 3, "inconclusive");
}

#[test]
fn membership_of_a_tower_minds_the_limits() {
    let folder = folder("<<Nat>>", r"<<$[1] \cup ($[1] \cap Int)>>");
    folder.check("check Big.tla hundred --invariant Signed --timeout 1", 3, "raise --timeout");
}

#[test]
#[cfg(unix)]
fn work_that_cannot_be_interrupted_is_ended() {
    let folder = folder("0", "$ + 1");
    let arguments = "check Big.tla never hundred one --timeout 2 --threads 1 --report json=report --invariant";
    let (silent, _open) = std::io::pipe().unwrap();
    let waits = r#"x = 0 \/ JsonDeserialize("/dev/stdin")"#;
    expect(folder.command(arguments).arg(waits).stdin(silent), 1, "the time limit was reached");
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
        ("reduce range(100000000) as $i (0; [.])", 2, "the limit of 10000 levels"),
        ("reduce range(100000000) as $i ({}; .a = .)", 2, "the limit of 10000 levels"),
        ("reduce range(100000000) as $i ([0]; .[0] = .)", 2, "the limit of 10000 levels"),
        ("reduce range(100000000) as $i (0; {a: .} * {b: 1})", 2, "the limit of 10000 levels"),
        ("def f: 1 + f; f", 2, "the limit of 32 MiB of stack"),
        ("def f(g): f(g | .); f(.)", 2, "the limit of 32 MiB of stack"),
        ("def f: f; try f catch empty", 2, "steps"),
        ("last(range(1e18))", 2, "steps"),
        ("null | path(last(recurse(.a.a.a.a)))", 2, "the limit of 500000 nulls and slices"),
        ("[0] | path(last(recurse(.[0:][0:][0:][0:])))", 2, "the limit of 500000 nulls and slices"),
        ("[0] | path(last(recurse(.[[0]][[0]][[0]])))", 2, "the limit of 500000 nulls and slices"),
        ("def tower: reduce range(60) as $i (0; [., .]); tower == tower", 2, "steps"),
        ("reduce range(60) as $i (0; [., .]) | tojson", 2, "the limit of 64 MiB"),
        (r#""a" * 1000000000000"#, 2, "the limit of 64 MiB"),
        (r#""a" | last(recurse(. + .))"#, 2, "the limit of 64 MiB"),
        ("[1] | last(recurse(. + .))", 2, "steps"),
        ("2 | last(recurse(. * .))", 2, "the limit of 100000 digits"),
        (r#""a" * 100000 | test("(a{1000}){100}b")"#, 2, "states times a string's bytes"),
        (r#""a" * 100000 | gsub(".*b|a"; "")"#, 2, "steps"),
        (r#""a" | test("(a?)" * 10000)"#, 2, "262144 states"),
        (r#""a" | test("((a{1000}){1000}){1000}")"#, 2, "262144 states"),
        (r#""a" | test("a" * 1000000)"#, 2, "64 KiB"),
    ] {
        let limit = if status == 3 { 100 } else { 2000 };
        expect(folder.command(&format!("check Big.tla one --max-memory {limit} --map")).arg(filter), status, mention);
    }
}

#[test]
fn a_long_log_may_nest_a_value_to_any_depth() {
    for next in ["<<$>>", "{$}", "[a |-> $]", "($ :> 1)"] {
        let folder = folder("<<>>", next);
        folder.write("long", &STEP.repeat(30_000));
        folder.check("check Big.tla long --save-state saved", 0, "accepted");
        folder.check("check Big.tla long never --join", 1, "rejected");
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

#[test]
fn a_filter_on_several_threads_keeps_the_order_of_the_log() {
    let folder = folder("0", "$ + 1");
    let lines: String = (1..=60_000).map(|n| format!("{{\"n\": {n}}}\n{{}}\n")).collect();
    folder.write("long", &lines);
    folder.write("torn", &format!("{lines}{{\"n\"\n{lines}"));
    let event = r#"select(.n) | {action: "Step", state: {x: .n}}"#;
    for threads in [1, 4] {
        for (log, filter, status, mention) in [
            ("long", event.to_owned(), 0, "60000 records that gave no event"),
            ("long", format!("(input | empty), ({event})"), 0, "accepted, 60000 events"),
            ("long", format!("if .n > 40000 then error end | {event}"), 2, "after 40000 matched events"),
            ("torn", event.to_owned(), 2, "after 60000 matched events"),
        ] {
            expect(
                folder.command(&format!("check Big.tla {log} --threads {threads} --map")).arg(filter),
                status,
                mention,
            );
        }
    }
}
