//! `parse`, `eval` and `check`, through the binary.

use std::io::Write;
use std::process::Stdio;

use serde_json::Value;

use crate::program::{Folder, expect};

const COUNTER: &str = "---- MODULE Counter ----
EXTENDS Naturals, Bounds
CONSTANT Step
VARIABLE x
Init == x = 0
Up == x < Limit /\\ x' = x + Step
Reset == x' = 0
Next == Up \\/ Reset
Small == x < 2
====";
const UP: &str = "{\"action\": \"Up\"}\n";

fn folder() -> Folder {
    Folder::with(&[
        ("Counter.tla", COUNTER),
        ("Counter.cfg", "CONSTANT Step = 1"),
        ("Bounds.tla", "---- MODULE Bounds ----\nLimit == 3\n===="),
        ("Unknown.tla", "---- MODULE Unknown ----\nA == Missing\n===="),
        ("Bad.cfg", "CONSTANT = 1"),
        ("logs/1.ndjson", &UP.repeat(2)),
        ("logs/2.ndjson", &UP.repeat(4)),
        ("logs/10.ndjson", "{\"action\": \"Reset\"}"),
        ("same.jq", "."),
    ])
}

fn check_all(cases: &[(&str, i32, &str)]) {
    let folder = folder();
    for &(arguments, status, mention) in cases {
        folder.check(arguments, status, mention);
    }
}

#[test]
fn parse() {
    check_all(&[
        ("parse Counter.tla Counter.cfg", 0, ""),
        ("parse --syntax-only Unknown.tla", 0, ""),
        ("parse Counter.tla Unknown.tla", 2, "Unknown.tla:2:6"),
        ("parse Unknown.tla Bad.cfg", 2, "Bad.cfg:1:"),
        ("parse Unknown.tla --format github", 2, "::error file=Unknown.tla,line=2,"),
        ("parse Absent.tla", 2, "Absent.tla"),
    ]);
}

#[test]
fn eval() {
    check_all(&[
        ("eval -1+Len(<<7,8,9>>)", 0, "2\n"),
        ("eval Limit*Step --spec Counter.tla --const Step=5", 0, "15\n"),
        ("eval 1+Head(<<>>)", 2, "Head"),
        ("eval <<{<<1>>,<<TRUE>>}>>", 2, "cannot compare a boolean"),
    ]);
}

#[test]
fn check() {
    check_all(&[
        ("check Counter.tla logs/1.ndjson", 0, "accepted, 2 events"),
        ("check Counter.tla logs", 1, "3 logs: 2 accepted, 1 rejected"),
        ("check Counter.tla logs/1.ndjson --invariant Small", 1, "violated"),
        ("check Counter.tla logs/1.ndjson --require-coverage", 1, "no log takes Reset"),
        ("check Counter.tla logs/1.ndjson logs/10.ndjson --require-coverage", 0, "2 accepted"),
        ("check Counter.tla logs absent.ndjson", 2, "absent.ndjson"),
        ("check Unknown.tla logs --format json", 2, "\"error\": {"),
        ("check Counter.tla logs/1.ndjson", 0, "invariants (none is named"),
        ("check logs/1.ndjson Counter.tla", 2, "spec comes first"),
        ("check Counter.tla Counter.cfg logs", 2, "--config"),
        ("check Counter.tla logs --const Step=a,b", 2, "the value is TLA+"),
        ("check Counter.tla logs --shard 0/2", 2, "K from 1 to N"),
        ("check Counter.tla logs --shard 4/4", 0, "0 logs in shard 4/4"),
    ]);
}

#[test]
fn no_output_replaces_an_input() {
    let folder = folder();
    for input in ["Counter.tla", "Counter.cfg", "Bounds.tla", "logs/2.ndjson", "same.jq"] {
        let before = folder.read(input);
        folder.check(&format!("check Counter.tla logs --map-file same.jq --report json={input}"), 2, "it is an input");
        assert_eq!(folder.read(input), before);
    }
    let log = std::fs::File::open(folder.path("logs/1.ndjson")).unwrap();
    expect(folder.command("check Counter.tla - --report json=logs/1.ndjson").stdin(log), 2, "it is an input");
}

#[test]
fn threads_and_shards_do_not_change_the_report() {
    let folder = folder();
    let run = |arguments: &str| folder.command(arguments).output().unwrap().stdout;
    let whole = folder.check("check Counter.tla logs --format json --threads 1", 1, "");
    assert_eq!(serde_json::from_str::<Value>(&whole).unwrap()["logs"][2]["path"], "logs/10.ndjson");
    assert_eq!(folder.check("check Counter.tla logs --format json --threads 8", 1, ""), whole);
    for index in 1..=4 {
        run(&format!("check Counter.tla logs --shard {index}/4 --report json={index}.json"));
    }
    assert_eq!(folder.check("merge 4.json 3.json 2.json 1.json --format json", 1, ""), whole);
    for other in ["--const Step=2", "--invariant Small", "--skip-text", "--hidden Reset", "--map-file same.jq"] {
        run(&format!("check Counter.tla logs --shard 1/4 --report json=1.json {other}"));
        folder.check("merge 4.json 3.json 2.json 1.json", 2, "different runs");
    }
}

#[test]
fn a_failure_on_standard_input_does_not_wait_for_its_end() {
    let folder = folder();
    let mut child = folder.command("check Counter.tla -").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let mut open = child.stdin.take().unwrap();
    open.write_all(UP.repeat(4).as_bytes()).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
}
