//! The command line: the only code that prints or decides an exit status.

mod arguments;
mod check;
mod eval;
mod manual;
mod merge;
mod model;
mod output;
mod parse;
mod progress;
mod shard;
mod simulate;
mod terminal;
mod tlc;
mod watchdog;

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;

use clap::{Parser, Subcommand};
use tlatrace::check::{CheckOptions, STACK_SIZE};
use tlatrace::outcome::Problem;
use tlatrace::report::Format;

use self::watchdog::Watchdog;

/// The exit status of any error.
const ERROR: u8 = 2;

/// Checks that the logs of a program are behaviours of its TLA+ spec.
#[derive(Parser)]
#[command(name = "tlatrace", version, after_help = "@FILE stands for the arguments in that file, one to a line.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check that each log is a behaviour of the spec
    Check(Box<check::Check>),
    /// Run a model as TLC would, with TLC's flags and exit statuses
    Tlc(Box<tlc::Tlc>),
    /// Check the syntax, names and levels of modules
    Parse(parse::Parse),
    /// Print the value of a constant expression
    Eval(eval::Eval),
    /// Print a legal log, which shows what to emit
    Simulate(Box<simulate::Simulate>),
    /// Make one report from the JSON reports of `check --shard` runs
    Merge(merge::Merge),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print the man page
    Man(manual::Man),
}

/// Runs the command that the program's arguments name.
pub fn main() -> ExitCode {
    let status = match arguments::parse() {
        Ok((cli, argument_files)) => on_large_stack(|| cli.command.run(argument_files)),
        Err(status) => Ok(status),
    };
    ExitCode::from(status.unwrap_or_else(|problem| output::fail(Format::Human, &problem)))
}

impl Command {
    /// The exit status, or a problem that has not been reported.
    fn run(self, argument_files: Vec<PathBuf>) -> Result<u8, Problem> {
        match self {
            Self::Check(check) => Ok(check.run(argument_files)),
            Self::Tlc(tlc) => tlc.run(argument_files),
            Self::Parse(parse) => Ok(parse.run()),
            Self::Eval(eval) => with_default_limit(|| eval.run()),
            Self::Simulate(simulate) => with_default_limit(|| simulate.run()),
            Self::Merge(merge) => Ok(merge.run(argument_files)),
            Self::Completions(completions) => completions.run(),
            Self::Man(man) => man.run(),
        }
    }
}

/// Runs a command that has no `--max-memory` under the default of `check`.
fn with_default_limit<T>(work: impl FnOnce() -> T) -> T {
    Watchdog::of_memory(CheckOptions::default().max_memory).guard(work, |problem| output::fail(Format::Human, &problem))
}

fn on_large_stack(work: impl FnOnce() -> Result<u8, Problem> + Send) -> Result<u8, Problem> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        let worker = worker.map_err(|error| Problem::new(format!("cannot start a thread: {error}")))?;
        worker.join().unwrap_or_else(|_| Err(internal_error()))
    })
}

/// What a panic is reported as. Its own message has already been printed.
fn internal_error() -> Problem {
    Problem::new("internal error").with_help("this is a bug in tlatrace; please report it with the spec and the log")
}

fn unreadable(path: &std::path::Path, error: std::io::Error) -> Problem {
    Problem::new(format!("cannot read {}: {error}", path.display()))
}
