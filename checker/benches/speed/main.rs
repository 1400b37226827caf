//! Times every way of checking a log, side by side: `cargo bench -p tlatrace [-- WORD]`. See docs/performance.md.

mod inputs;
mod ledger;

use std::env;
use std::error::Error;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use tlatrace::{Checker, Log};

/// The program's own allocator, so that parsing and the library are timed as it is.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PROGRAM: &str = env!("CARGO_BIN_EXE_tlatrace");
const SPECS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed");
const EVENTS: usize = 1_000_000;
const EVENTS_FOR_TLC: usize = 50_000;
/// The machine may be noisy, so each time is the least of this many.
const RUNS: usize = 2;

/// What is timed, the arguments after the spec, and the exit status without which the time does not count.
const CHECKS: &[(&str, &[&str], i32)] = &[
    ("one thread", &["plain", "--threads", "1"], 0),
    ("a tenth of the events", &["tenth"], 0),
    ("ten events", &["ten"], 0),
    ("standard input", &["-"], 0),
    (".gz", &["plain.gz"], 0),
    (".zst", &["plain.zst"], 0),
    ("one JSON array", &["array"], 0),
    ("pretty-printed", &["pretty"], 0),
    ("prefixes and --skip-text", &["text", "--skip-text"], 0),
    ("--allow-cut-end", &["cut", "--allow-cut-end"], 0),
    ("--join", &["rotated", "--join"], 0),
    ("--merge-by", &["stamped", "--merge-by", "/ts"], 0),
    ("--split-by", &["runs", "--split-by", "/run"], 0),
    ("--concurrent", &["overlapping", "--concurrent"], 0),
    ("--map", &["raw", "--map", ledger::FILTER], 0),
    ("--hidden", &["undelivered", "--hidden", "Deliver"], 0),
    ("--hidden, failing last event", &["undelivered-wrong-end", "--hidden", "Deliver"], 1),
    ("--from-snapshot", &["snapshot", "--from-snapshot"], 0),
    ("--save-state", &["plain", "--save-state", "end.json"], 0),
    ("--resume", &["plain", "--resume", "start.json"], 0),
    ("--input updates", &["updates", "--input", "updates"], 0),
    ("whole states, as events", &["whole", "--const", "Size=4"], 0),
    ("whole states, as ITF", &["whole.itf.json", "--const", "Size=4"], 0),
    ("10,000 small logs", &["small"], 0),
    ("failing last event, human", &["wrong-end"], 1),
    ("failing last event, json", &["wrong-end", "--format", "json"], 1),
    ("failing last event, junit", &["wrong-end", "--format", "junit"], 1),
    ("failing last event, github", &["wrong-end", "--format", "github"], 1),
    ("failing last event, html", &["wrong-end", "--format", "html"], 1),
    ("failing last event, dot", &["wrong-end", "--format", "dot"], 1),
];

fn main() -> Result<()> {
    let word = env::args().skip(1).find(|argument| !argument.starts_with("--bench")).unwrap_or_default();
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    inputs::write_all(folder, EVENTS, EVENTS_FOR_TLC)?;
    for name in ["Ledger.tla", "Ledger.cfg", "TraceLedger.tla", "TraceLedger.cfg"] {
        fs::copy(Path::new(SPECS).join(name), folder.join(name))?;
    }
    let check = |arguments: &[&str], status| {
        best(|| run(folder, PROGRAM, &[&["check", "Ledger.tla"], arguments].concat(), status))
    };
    check(&["nothing-happens", "--save-state", "start.json"], 0)?;

    let plain = check(&["plain"], 0)?;
    let show = |name: &str, seconds: f64| println!("| {name} | {seconds:.3} | {:.2} |", seconds / plain);
    println!("| {EVENTS} events | Seconds | Against a plain file |\n| --- | ---: | ---: |");
    show("a plain file", plain);
    show("only parsing it into `serde_json::Value`", best(|| parse(&folder.join("plain")))?);
    show("the library", best(|| through_library(folder))?);
    for (name, arguments, status) in CHECKS.iter().filter(|(name, ..)| name.contains(&word)) {
        show(name, check(arguments, *status)?);
    }

    if let Ok(jar) = env::var("TLA2TOOLS_JAR") {
        let java = ["-XX:+UseParallelGC", "-cp", &jar, "tlc2.TLC", "-noTE", "TraceLedger.tla"];
        let tlc = best(|| run(folder, "java", &java, 0))?;
        let show = |name: &str, seconds: f64| println!("| {name} | {seconds:.3} | {:.0} |", tlc / seconds);
        println!("\n| {EVENTS_FOR_TLC} events | Seconds | Times TLC's speed |\n| --- | ---: | ---: |");
        show("TLC, with a wrapper", tlc);
        show("`tlatrace tlc`, with the same", best(|| run(folder, PROGRAM, &["tlc", "TraceLedger.tla"], 0))?);
        show("`tlatrace check`", check(&["plain-for-tlc"], 0)?);
    }
    Ok(())
}

fn best(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    (0..RUNS).try_fold(f64::INFINITY, |least, _| {
        let started = Instant::now();
        work()?;
        Ok(least.min(started.elapsed().as_secs_f64()))
    })
}

fn run(folder: &Path, program: &str, arguments: &[&str], expected: i32) -> Result<()> {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).env("LOG", "raw-for-tlc");
    let status = command.stdin(File::open(folder.join("plain"))?).stdout(Stdio::null()).status()?;
    if status.code() == Some(expected) { Ok(()) } else { Err(format!("{command:?} ended with {status}").into()) }
}

fn parse(path: &Path) -> Result<()> {
    let (mut file, mut line) = (BufReader::new(File::open(path)?), String::new());
    while file.read_line(&mut line)? > 0 {
        std::hint::black_box(serde_json::from_str::<serde_json::Value>(&line)?);
        line.clear();
    }
    Ok(())
}

fn through_library(folder: &Path) -> Result<()> {
    Checker::builder(folder.join("Ledger.tla")).build()?.assert_conforms(Log::file(folder.join("plain")));
    Ok(())
}
