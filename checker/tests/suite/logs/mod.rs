//! From bytes to events.

mod events;
mod files;
mod filters;
mod framing;
mod kinds;
mod orders;

use std::io::{self, Read};
use std::sync::LazyLock;

use clap::Parser;
use tlatrace::log::{Event, LogError, LogOptions, Stream, Trace};
use tlatrace_evaluator::demand::Route;
use tlatrace_evaluator::spec::{ConfigChoice, Spec, SpecOptions, compile};

const TILL: &str = r"---- MODULE Till ----
EXTENDS Integers, Sequences, TLC
CONSTANTS Clerks, Prices
VARIABLES total, queue
Start == total = 0 /\ queue = <<>>
Ring(n) == total' = total + n /\ UNCHANGED queue
Join(who, item) == queue' = Append(queue, item) /\ UNCHANGED total
Clear == total' = 0 /\ UNCHANGED queue
Next == Clear \/ \E clerk \in Clerks : Ring(1) \/ Join(clerk, 2)
Idle == queue = <<>>
Serves(c) == c \in Clerks /\ ~Idle
Noisy == PrintT(total)
====";

static SPEC: LazyLock<&Spec> = LazyLock::new(|| {
    let (path, files) = (Some("Till.tla".into()), vec![("Till.tla".into(), TILL.to_owned())]);
    compile(&SpecOptions { path, files, config: ConfigChoice::None, init: Some("Start".into()), ..Default::default() })
        .unwrap()
});

fn options(flags: &[&str]) -> LogOptions {
    #[derive(Parser)]
    #[command(no_binary_name = true)]
    struct Flags {
        #[command(flatten)]
        log: LogOptions,
    }
    Flags::parse_from(flags).log
}

fn open(flags: &[&str], reader: impl Read + Send + 'static) -> Stream {
    Trace::from_reader("log", Box::new(reader), &options(flags)).open(&SPEC, true)
}

/// An event in brief: `Ring(n=1) total=1`, with a `.` for each step of a path.
fn show(event: &Event) -> String {
    let (demand, rare) = (&event.demand, event.demand.rare.clone().unwrap_or_default());
    let mut text = match demand.route {
        Route::Through(id) => SPEC.definition(id).name.clone(),
        route => format!("{route:?}"),
    };
    let args = demand.args.iter().map(|arg| format!("{}{}={}", arg.name, ".".repeat(arg.path.len()), arg.pattern));
    let args: Vec<_> = args.chain(rare.derived_args.iter().map(|d| format!("{}={}", d.key, d.pattern))).collect();
    if !args.is_empty() {
        text += &format!("({})", args.join(" "));
    }
    text += if event.repeat { "*" } else { "" };
    text += if rare.impossible.is_some() { "!" } else { "" };
    for seen in &demand.state {
        let name = SPEC.variables[seen.variable.0 as usize].name;
        text += &format!(" {name}{}={}", ".".repeat(seen.path.len()), seen.pattern);
    }
    text.extend(rare.derived_state.iter().map(|derived| format!(" {}={}", derived.key, derived.pattern)));
    text.extend(
        rare.edits.iter().map(|(id, edits)| format!(" {}+{}", SPEC.variables[id.0 as usize].name, edits.len())),
    );
    text
}

/// All that a stream gives: the header, each event with its line, the notes, and the error.
fn summary(mut stream: Stream) -> String {
    let mut parts = Vec::new();
    let mut read = || -> Result<(), LogError> {
        for (id, value) in stream.header()?.into_iter().flat_map(|header| header.constants) {
            parts.push(format!("{}=={value}", SPEC.constants[id.0 as usize].name));
        }
        while let Some(batch) = stream.next_batch()? {
            let event = |index: usize| format!("{}:{}", batch.origin(index).line, show(&batch.events[index]));
            match &batch.order {
                None => parts.extend((0..batch.events.len()).map(event)),
                Some(order) => {
                    let chain =
                        |chain: &Vec<u32>| chain.iter().map(|&i| event(i as usize)).collect::<Vec<_>>().join(" ");
                    parts.push(format!("<{}>", order.chains.iter().map(chain).collect::<Vec<_>>().join(" | ")));
                }
            }
        }
        Ok(())
    };
    let error = read().err();
    let notes = stream.notes();
    parts.extend(notes.ignored_keys.iter().map(|key| format!("ignored {key}")));
    parts.extend((notes.text_lines > 0).then(|| format!("text {}", notes.text_lines)));
    parts.extend((notes.records_without_event > 0).then(|| format!("silent {}", notes.records_without_event)));
    parts.extend(notes.cut_ends.iter().map(|(_, line)| format!("cut {line}")));
    parts.extend(notes.not_checked.iter().map(|what| format!("unchecked {what}")));
    parts.extend(error.map(|error| {
        let line = error.origin.map_or(0, |origin| origin.line);
        format!("error {line}: {} {}", error.message, error.help.unwrap_or_default())
    }));
    parts.join("; ")
}

/// `~` in `expected` stands for any text.
#[track_caller]
fn assert_like(actual: &str, expected: &str, case: &str) {
    let mut pieces = expected.split('~');
    let rest = pieces.next().and_then(|start| actual.strip_prefix(start));
    let rest = pieces.fold(rest, |rest, piece| Some(rest?.split_once(piece)?.1));
    let matches = rest.is_some_and(|rest| rest.is_empty() || expected.contains("error "));
    assert!(matches, "\n    case: {case:.300}\n  actual: {actual:.600}\nexpected: {expected}");
}

/// Gives one byte at a time, as the slowest of pipes would.
struct Trickle(io::Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

/// Reads each log at once and byte by byte. A `'` in a log stands for `"`.
#[track_caller]
fn check(flags: &[&str], cases: &[(&str, &str)]) {
    for (log, expected) in cases {
        let bytes = io::Cursor::new(log.replace('\'', "\"").into_bytes());
        assert_like(&summary(open(flags, bytes.clone())), expected, log);
        assert_like(&summary(open(flags, Trickle(bytes))), expected, log);
    }
}

/// Writes files into a folder, and reads `logs` there. Each trace is given as `name => summary`.
fn read_files(flags: &[&str], files: &[(&str, Vec<u8>)], logs: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let paths: Vec<_> = logs.iter().map(|log| folder.path().join(log)).collect();
    let read = |trace: Trace| format!("{} => {}", trace.name().to_owned(), summary(trace.open(&SPEC, true)));
    let lines = match tlatrace::log::traces(&paths, &options(flags)) {
        Ok(traces) => traces.into_iter().map(read).collect(),
        Err(error) => vec![format!("error {error}")],
    };
    lines.iter().map(|line| line.replace(&format!("{}/", folder.path().display()), "")).collect()
}

/// Reads logs named `a`, `b`, ... as one trace.
#[track_caller]
fn check_together(flags: &[&str], cases: &[(&[&str], &str)]) {
    for (logs, expected) in cases {
        let names = &["a", "b", "c"][..logs.len()];
        let files: Vec<_> =
            names.iter().zip(*logs).map(|(name, log)| (*name, log.replace('\'', "\"").into())).collect();
        let traces = read_files(flags, &files, names).join(" && ");
        assert_like(traces.split_once(" => ").map_or(&traces, |(_, rest)| rest), expected, &logs.join(" + "));
    }
}
