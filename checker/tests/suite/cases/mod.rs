//! Specs, logs and their verdicts, from the `.cases` files beside this one.
//!
//! A case begins with `# its title`. The lines that follow are the body of a module, except for these:
//!
//! | Line | Meaning |
//! | --- | --- |
//! | `cfg: TEXT` | A line of the cfg. |
//! | `--flag VALUE --flag VALUE` | Arguments of `check`, for the logs that follow. A value needs no quotes. |
//! | `shortcuts only` | The plain mode cannot decide these logs, so it is not run. |
//! | `accepted: LOG`, `rejected at 2: LOG`, ... | A log, its verdict, and the event at which it fails, if not the first. |
//! | `says: TEXT` | The outcome of the log above, as compact JSON, has this text. |
//!
//! A log is its events on one line, with `;` between them and `'` for `"`. `300 * EVENT` repeats one,
//! and `300 * EVENT + EVENT` several in turn.

use tlatrace::outcome::{LogOutcome, Outcome};

use crate::program::Folder;

#[derive(Default)]
struct Case<'a> {
    title: &'a str,
    module: String,
    config: String,
    shortcuts_only: bool,
    logs: Vec<Log<'a>>,
}

struct Log<'a> {
    flags: &'a str,
    /// The verdict, as [`verdict`] words it.
    expected: &'a str,
    events: &'a str,
    mentions: Vec<&'a str>,
}

fn parse(text: &str) -> Case<'_> {
    let (title, body) = text.split_once('\n').unwrap();
    let (mut case, mut flags) = (Case { title, ..Case::default() }, "");
    let is_verdict = |head: &str| {
        ["accepted", "rejected", "violated", "error", "inconclusive"].contains(&head.split(" at ").next().unwrap())
    };
    for line in body.lines() {
        match line.split_once(": ") {
            _ if line.starts_with("--") => flags = line,
            _ if line == "shortcuts only" => case.shortcuts_only = true,
            Some(("cfg", text)) => case.config += &format!("{text}\n"),
            Some(("says", text)) => case.logs.last_mut().unwrap().mentions.push(text),
            Some((expected, events)) if is_verdict(expected) => {
                case.logs.push(Log { flags, expected, events, mentions: Vec::new() });
            }
            _ => case.module += &format!("{line}\n"),
        }
    }
    case
}

fn lines(events: &str) -> String {
    let line = |event: &str| {
        let (count, event) = event.split_once(" * ").unwrap_or(("1", event));
        format!("{}\n", event.replace('\'', "\"").replace("} + {", "}\n{")).repeat(count.parse().unwrap())
    };
    events.split("; ").map(line).collect()
}

fn verdict(outcome: &LogOutcome) -> String {
    match outcome.failure {
        Some(_) if outcome.events > 0 => format!("{} at {}", outcome.verdict.name(), outcome.events + 1),
        _ => outcome.verdict.name().into(),
    }
}

/// Checks logs that have the same flags, in a folder that holds the spec.
fn outcomes(folder: &Folder, logs: &[Log], mode: &str) -> Vec<LogOutcome> {
    let mut command = folder.command(&format!("check Case.tla --format json --threads 1 {mode}"));
    command.args(logs[0].flags.split("--").skip(1).map(|flag| format!("--{}", flag.trim().replacen(' ', "=", 1))));
    for (number, log) in logs.iter().enumerate() {
        folder.write(&number.to_string(), &lines(log.events));
        command.arg(number.to_string());
    }
    let printed = String::from_utf8(command.output().unwrap().stdout).unwrap();
    let outcome: Outcome = serde_json::from_str(&printed).unwrap_or_else(|_| panic!("{command:?}\n{printed}"));
    assert_eq!(outcome.logs.len(), logs.len(), "{command:?}");
    outcome.logs
}

fn check_case(case: &Case) {
    let imports = "EXTENDS Integers, Sequences, FiniteSets, Bags, TLC";
    let module = format!("---- MODULE Case ----\n{imports}\n{}====", case.module);
    let folder = Folder::with(&[("Case.tla", &module), ("Case.cfg", &case.config)]);
    assert!(!case.logs.is_empty(), "{} has no log", case.title);
    for mode in if case.shortcuts_only { &[""][..] } else { &["", "--plain"] } {
        // One run checks several logs, unless it would make one trace of them.
        for logs in case.logs.chunk_by(|one, other| one.flags == other.flags && !one.flags.contains("--concurrent")) {
            for (Log { flags, expected, events, mentions }, outcome) in logs.iter().zip(outcomes(&folder, logs, mode)) {
                let report = serde_json::to_string(&outcome).unwrap();
                let is_said = |text: &&str| report.contains(&text.replace('\'', "\""));
                let is_right = verdict(&outcome) == *expected && mentions.iter().all(is_said);
                assert!(is_right, "{}\n{flags} {mode}\n{expected}: {events}\n{mentions:?}\n{report}", case.title);
            }
        }
    }
}

fn check(name: &str) {
    let path = format!("{}/tests/suite/cases/{name}.cases", env!("CARGO_MANIFEST_DIR"));
    let text = format!("\n{}", std::fs::read_to_string(path).unwrap());
    let cases: Vec<_> = text.split("\n# ").skip(1).map(parse).collect();
    assert!(!cases.is_empty());
    cases.iter().for_each(check_case);
}

#[test]
fn matching() {
    check("matching");
}

#[test]
fn updates() {
    check("updates");
}

#[test]
fn narrowing() {
    check("narrowing");
}

#[test]
fn routes() {
    check("routes");
}

#[test]
fn invariants() {
    check("invariants");
}

#[test]
fn refinement() {
    check("refinement");
}

#[test]
fn search() {
    check("search");
}

#[test]
fn long() {
    check("long");
}
