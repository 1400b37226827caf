//! `tlatrace simulate`: `check` accepts whatever it prints.

use crate::program::Folder;

fn folder(body: &str) -> Folder {
    let spec = format!("---- MODULE M ----\nEXTENDS Integers, Sequences, TLC\nVARIABLE x\n{body}\n====");
    Folder::with(&[("M.tla", &spec)])
}

/// Simulates 200 steps, which must take every action and have `mention` in them.
#[track_caller]
fn check(body: &str, flags: &str, mention: &str) {
    let folder = folder(body);
    let log = folder.check(&format!("simulate M.tla --steps 200 {flags}"), 0, mention);
    assert_eq!(log.lines().count(), 201, "{body}");
    folder.write("log", &log);
    folder.check(&format!("check M.tla log --require-coverage {flags}"), 0, "accepted");
}

#[test]
fn logs_are_accepted() {
    for (body, mention) in [
        (
            "Init == x = 0 A(n) == x' = n Next == \\E n \\in {7} : A(n)",
            r#"{"action": "A", "args": [7], "state": {"x": 7}}"#,
        ),
        ("Init == x \\in Nat A == \\E n \\in Int : x' = x + n Next == A", r#""args": {"n": -"#),
        ("Init == x = <<>> A == x' = Append(x, [f |-> 1]) Next == A", r#"{"Len(x)": 2, "x[2]": {"f": 1}}"#),
        ("Init == x = (\"a b\" :> [f |-> 0]) Next == x' = [x EXCEPT ![\"a b\"].f = @ + 1]", r#"{"x[\"a b\"].f": 1}"#),
        ("Init == x = (<<1, 2>> :> 0) Next == x' = [x EXCEPT ![1, 2] = 1]", r#""x[<<1, 2>>]": 1"#),
        ("Init == x = {} Next == x' \\in {{1}, {<<1>>}, {{1}}}", "#set"),
        ("Init == x = (\"#set\" :> 1) Next == x' = x", "#map"),
        ("Init == x = <<>> Next == x' = <<x>>", "Next"),
        ("Init == x \\in [1..40 -> 0..1] Next == x' \\in [1..40 -> 0..1]", "Next"),
        ("Init == x = 0 A == \\E n \\in 1..10^12 : n > 10^11 /\\ x' = n B == x' = 0 Next == A \\/ B", "\"B\""),
        ("Init == x = 5000 Next == \\E n \\in Nat : n = x + 1 /\\ x' = n", "5200"),
        ("Init == x = {} Next == \\E s \\in SUBSET [a : STRING, b : Seq(Nat)] : x' = s", "\"b\": ["),
    ] {
        check(body, "", mention);
    }
    check("Init == x = 0 Up == x' = x + 1 Down == x' = x - 1 Next == Up \\/ Down", "--invariant x\\in0..1", "Down");
}

#[test]
fn stops() {
    for (body, flags, status, mention) in [
        (
            "Init == x = 0 Next == x < 2 /\\ x' = x + 1",
            "",
            0,
            "after 2 of 20 steps: the behaviour has reached a deadlock",
        ),
        ("Init == x = 0 Next == x' = x + 1", "--invariant x<4", 0, "after 3 of 20 steps: every step breaks"),
        ("Init == x = 0 Next == \\E n \\in Nat : n < 0 /\\ x' = n", "", 0, "too many to try"),
        ("Init == x = 0 Next == x' = 1 \\div x", "", 2, "M.tla:4"),
        ("Init == x \\in {} Next == x' = x", "", 2, "Init is false"),
    ] {
        folder(body).check(&format!("simulate M.tla {flags}"), status, mention);
    }
}

#[test]
fn the_seed_decides_the_log() {
    let folder = folder("Init == x = 0 Next == x' \\in Nat");
    let [first, again, other] = [1, 1, 2].map(|seed| folder.check(&format!("simulate M.tla --seed {seed}"), 0, ""));
    assert!(first == again && first != other);
}
