//! Arguments, report files and `merge`, through the binary.

use serde_json::{Value, json};

use crate::program::{Folder, expect};

const GOOD: &str = include_str!("outcomes/accepted.json");
const BAD: &str = include_str!("outcomes/rejected.json");

fn folder() -> Folder {
    Folder::with(&[("good.json", GOOD), ("bad.json", BAD), ("Spec.tla", "---- MODULE Spec ----\n====")])
}

fn shard(index: usize, count: usize, run: &str, paths: &[&str]) -> String {
    let logs: Vec<_> = paths.iter().map(|path| json!({"path": path, "verdict": "accepted", "events": 1})).collect();
    let shard = json!({"index": index, "count": count, "traces": 3, "run": run});
    json!({"version": 1, "spec": "Spec", "logs": logs, "shard": shard}).to_string()
}

#[test]
fn usage() {
    let folder = folder();
    folder.write("list", "merge\r\n\r\ngood.json\r\n");
    folder.write("typed", "\u{feff}merge \n \t\n  good.json\n--report=json=a b\n");
    folder.write("paired", "merge\n\n--format json\n");
    folder.write("nested", "merge\n@nested\n");
    for (arguments, status, mention) in [
        ("", 2, "Usage"),
        ("--help", 0, "@FILE"),
        ("--version", 0, env!("CARGO_PKG_VERSION")),
        ("@list", 0, "accepted, 120 events"),
        ("@list --require-coverage", 1, "no log takes Steal"),
        ("@typed", 0, "accepted, 120 events"),
        ("@paired", 2, "paired:3: a line is one argument"),
        ("@absent", 2, "cannot read absent"),
        ("@nested", 2, "cannot read @nested"),
        ("merge good.json --report pdf=a", 2, "human, json"),
        ("merge good.json --report json", 2, "FORMAT=FILE"),
        ("completions bash", 0, "--require-coverage"),
        ("man", 0, ".TH tlatrace"),
        ("man merge", 0, "REPORT.json"),
        ("man nothing", 2, "no command"),
    ] {
        folder.check(arguments, status, mention);
    }
}

#[test]
fn errors_are_json_when_json_is_asked_for() {
    for arguments in ["merge --format json", "merge absent --format=json", "merge @absent --format json"] {
        let document: Value = serde_json::from_str(&folder().check(arguments, 2, "")).unwrap();
        assert!(document["error"]["message"].is_string(), "{arguments}");
    }
}

#[test]
fn merge_needs_every_shard_of_one_run_once() {
    let folder = Folder::with(&[
        ("one", &shard(1, 2, "x", &["a", "c"])),
        ("two", &shard(2, 2, "x", &["b"])),
        ("foreign", &shard(2, 2, "y", &["b"])),
        ("third", &shard(2, 3, "x", &["b"])),
        ("short", &shard(1, 2, "x", &["a"])),
        ("zero", &shard(0, 0, "x", &[])),
        ("vast", &shard(1, usize::MAX, "x", &["a"])),
        ("whole", GOOD),
        ("empty", r#"{"version": 1, "spec": "Spec", "logs": []}"#),
        ("newer", r#"{"version": 2}"#),
        ("failed", r#"{"version": 1, "error": {"message": "no spec"}}"#),
        ("cut", &GOOD[..50]),
    ]);
    for (parts, status, mention) in [
        ("two one", 0, "a: accepted, 1 event\n  ✓ b: accepted, 1 event\n  ✓ c: "),
        ("one", 2, "shard 2/2 is missing"),
        ("vast", 2, "is missing"),
        ("one two one", 2, "shard 1/2 is repeated"),
        ("one foreign", 2, "different runs"),
        ("one third", 2, "different runs"),
        ("one two whole", 2, "different runs"),
        ("short two", 2, "does not hold"),
        ("zero", 2, "does not hold"),
        ("empty", 2, "no log"),
        ("newer", 2, "version 2"),
        ("one failed", 2, "failed reports an error: no spec"),
        ("cut", 2, "cut is not a report"),
    ] {
        folder.check(&format!("merge {parts}"), status, mention);
    }
}

#[test]
fn report_files_are_replaced_even_by_an_error() {
    let folder = folder();
    folder.check("merge good.json bad.json --report junit=a.xml --report human=a.txt", 1, "1 accepted, 1 rejected");
    assert!(folder.read("a.xml").contains("<failure") && folder.read("a.txt").contains("event 42"));
    folder.check("merge absent --report junit=a.xml", 2, "cannot read absent");
    assert!(folder.read("a.xml").contains("cannot read absent"));
}

#[test]
fn a_report_never_replaces_an_input() {
    let folder = folder();
    folder.write("list", "good.json");
    std::fs::hard_link(folder.path("good.json"), folder.path("link")).unwrap();
    for (reports, mention) in [
        ("html=good.json", "it is an input"),
        ("html=./link", "it is an input"),
        ("html=list", "it is an input"),
        ("html=Spec.tla", "it is an input"),
        ("html=a --report json=./a", "twice"),
        ("html=.", "it is a folder"),
        ("html=absent/a", "cannot write absent/a"),
    ] {
        folder.check(&format!("merge @list --report {reports}"), 2, mention);
    }
    assert_eq!(folder.read("good.json"), GOOD);
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    for (report, status) in [("good.json", 0), ("bad.json", 1)] {
        let (folder, (_, writer)) = (folder(), std::io::pipe().unwrap());
        expect(folder.command(&format!("merge {report} --report json=out")).stdout(writer), status, "");
        assert!(folder.read("out").contains("verdict"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let (folder, full) = (folder(), std::fs::File::options().write(true).open("/dev/full").unwrap());
    expect(folder.command("merge good.json").stdout(full), 2, "cannot write to standard output");
}
