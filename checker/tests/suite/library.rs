//! The API for other crates.

use std::collections::BTreeMap;

use serde::Serialize;
use tlatrace::{Checker, Log, Verdict};

use crate::program::Folder;

const SPEC: &str = "---- MODULE M ----
EXTENDS Naturals
VARIABLE x
Init == x = 0
Add(n) == x + n < 5 /\\ x' = x + n
Next == \\E n \\in Nat : Add(n)
====";

#[derive(Serialize)]
#[serde(tag = "action", content = "args")]
enum Event {
    Add { n: u32 },
}

fn checker() -> Checker {
    Checker::builder("M.tla").source("M.tla", SPEC).build().unwrap()
}

#[test]
fn verdicts() {
    let checker = checker();
    for (log, verdict, events) in [
        (Log::events([Event::Add { n: 1 }, Event::Add { n: 3 }]), Verdict::Accepted, 2),
        (Log::lines("starting\n{\"by\": 5}").map("{action: \"Add\", args: [.by]}").skip_text(), Verdict::Rejected, 0),
        (Log::events(Vec::<Event>::new()), Verdict::Error, 0),
        (Log::events([BTreeMap::from([((1, 2), 3)])]), Verdict::Error, 0),
        (Log::lines("{}").map("{"), Verdict::Error, 0),
        (Log::lines("{}").map("reduce range(100000000) as $i (0; [.])"), Verdict::Error, 0),
        (Log::lines("{}").map("def f: f; f"), Verdict::Error, 0),
        (Log::file("no such file"), Verdict::Error, 0),
    ] {
        let report = checker.report(log);
        assert_eq!((report.verdict(), report.events()), (verdict, events), "{report}");
    }
}

#[test]
fn the_report_is_the_program_s() {
    let log = "{\"action\": \"Add\", \"args\": [3]}\n".repeat(2);
    let printed = Folder::with(&[("M.tla", SPEC), ("log", &log)]).check("check M.tla log", 1, "event 2");
    assert_eq!(checker().report(Log::lines(log)).to_string(), printed);
}

#[test]
#[should_panic(expected = "event 1 is not a step of M")]
fn an_assertion_fails_with_the_report() {
    checker().assert_conforms(Log::events([Event::Add { n: 5 }]));
}

#[test]
fn a_bad_spec_is_shown_at_its_place() {
    let error = Checker::builder("M.tla").source("M.tla", SPEC.replace("x = 0", "y = 0")).build().err().unwrap();
    assert!(format!("{error:?}").contains("M.tla:4:9"), "{error}");
}
