//! Where the reports of a run go.

use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use same_file::Handle;
use tlatrace::files::{resolved, write_atomically};
use tlatrace::outcome::{Outcome, Problem};
use tlatrace::report::{Colour, Format};
use tlatrace_evaluator::inputs::{handle, is_among};

use super::{ERROR, terminal};

/// The options that `check` and `merge` share.
#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct Output {
    /// What to print
    #[arg(long, value_enum, default_value_t, overrides_with = "format")]
    pub format: Format,
    /// Write a report to a file as well (repeatable)
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = parse_report)]
    reports: Vec<(Format, PathBuf)>,
    /// Exit with status 1 if some action of Next is in no log
    #[arg(long)]
    require_coverage: bool,
}

fn parse_report(text: &str) -> Result<(Format, PathBuf), String> {
    let parts = text.split_once('=').filter(|(_, path)| !path.is_empty());
    let (name, path) = parts.ok_or("expected FORMAT=FILE, such as junit=report.xml")?;
    let format = Format::from_str(name, true).map_err(|_| {
        let values = Format::value_variants().iter().filter_map(Format::to_possible_value);
        format!("the formats are {}", values.map(|value| value.get_name().to_owned()).collect::<Vec<_>>().join(", "))
    })?;
    Ok((format, path.into()))
}

impl Output {
    /// The report files.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.reports.iter().map(|(_, path)| path.as_path())
    }

    /// Whether this format is printed or written.
    pub fn has(&self, format: Format) -> bool {
        self.format == format || self.reports.iter().any(|(written, _)| *written == format)
    }

    /// Writes every report and gives the exit status. An error is written too, so that no earlier report outlives it.
    pub fn deliver(&self, mut result: Result<Outcome, Problem>) -> u8 {
        if let Ok(outcome) = &mut result {
            outcome.require_coverage |= self.require_coverage;
        }
        let mut status = match &result {
            Ok(outcome) => {
                let printed = terminal::print(self.format.outcome(outcome, terminal::colour(&io::stdout())));
                printed.map_or_else(|problem| fail(Format::Human, &problem), |()| outcome.exit_status())
            }
            Err(problem) => fail(self.format, problem),
        };
        for (format, path) in &self.reports {
            let text = match &result {
                Ok(outcome) => format.outcome(outcome, Colour::Off),
                Err(problem) => format.problem(problem, Colour::Off),
            };
            if let Err(problem) = write(path, &text) {
                status = fail(Format::Human, &problem);
            }
        }
        status
    }
}

/// Prints `problem` and gives the exit status. Only what is meant for a program goes to standard output.
pub fn fail(format: Format, problem: &Problem) -> u8 {
    if format == Format::Human || terminal::print(format.problem(problem, Colour::Off)).is_err() {
        terminal::complain(&Format::Human.problem(problem, terminal::colour(&io::stderr())));
    }
    ERROR
}

/// Fails if writing `outputs` would fail for want of a folder, or would replace an input or another output.
pub fn ensure_writable<'a>(outputs: impl Iterator<Item = &'a Path>, inputs: &[PathBuf]) -> Result<(), Problem> {
    let mut targets = Vec::new();
    for path in outputs {
        let target = resolved(path).map_err(|error| unwritable(path, error))?;
        if target.is_dir() {
            return Err(unwritable(path, "it is a folder"));
        }
        if path.exists() && !path.is_file() {
            continue;
        }
        if targets.contains(&target) {
            return Err(unwritable(path, "it is named as an output twice"));
        }
        // A spec that fails to load does not say which modules it reads, so every module counts as an input.
        let is_source = target.extension().is_some_and(|extension| extension == "tla" || extension == "cfg");
        if is_source && path.is_file() || is_among(path, inputs) {
            return Err(unwritable(path, "it is an input").with_help("choose another name, outside any folder of logs"));
        }
        targets.push(target);
    }
    Ok(())
}

fn write(path: &Path, text: &str) -> Result<(), Problem> {
    // Replacing the file behind `/dev/stdout` would lose what has been printed to it.
    if handle(path).is_some_and(|file| Handle::stdout().is_ok_and(|stdout| stdout == file)) {
        return terminal::print(text);
    }
    write_atomically(path, text.as_bytes()).map_err(|error| unwritable(path, error))
}

fn unwritable(path: &Path, reason: impl std::fmt::Display) -> Problem {
    Problem::new(format!("cannot write {}: {reason}", path.display()))
}
