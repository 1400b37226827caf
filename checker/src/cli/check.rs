//! `tlatrace check`.

use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

use clap::Args;
use rayon::prelude::*;
use tlatrace::check::{CheckOptions, Checker};
use tlatrace::log::{self, LogError, LogOptions, Trace};
use tlatrace::outcome::{Excerpt, LogOutcome, Outcome, Problem, Verdict};
use tlatrace::report::Format;

use super::model::ModelOptions;
use super::output::{self, Output};
use super::progress::Progress;
use super::shard::Part;
use super::watchdog::Watchdog;
use super::{STACK_SIZE, internal_error};

#[derive(Args)]
#[command(after_help = "Exit status: 0 accepted, 1 rejected or violated, 2 error, 3 inconclusive.")]
pub struct Check {
    /// The spec
    #[arg(value_name = "SPEC.tla")]
    spec: PathBuf,
    /// A file, a folder, or - for standard input
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Check only every Nth trace, starting with the Kth; `merge` joins the JSON reports
    #[arg(long, value_name = "K/N", conflicts_with_all = ["resume", "save_state"])]
    shard: Option<Part>,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten, next_help_heading = "Logs")]
    reading: LogOptions,
    #[command(flatten, next_help_heading = "Search")]
    search: CheckOptions,
    #[command(flatten)]
    output: Output,
}

impl Check {
    pub fn run(self, mut inputs: Vec<PathBuf>) -> u8 {
        inputs.extend(self.logs.iter().chain([&self.spec]).cloned());
        inputs.extend(self.model.scope.config.iter().chain(&self.reading.map_file).cloned());
        // The assumptions are evaluated before any log is opened.
        inputs.iter().chain(&self.search.resume).for_each(|input| tlatrace_evaluator::inputs::protect(input));
        let prepare = || {
            let search = CheckOptions { timeline: self.output.has(Format::Html), ..self.search.clone() };
            // Listing the logs protects each, wherever a link in their folder leads.
            let traces = log::traces(&self.logs, &self.reading).map_err(problem);
            let checker =
                self.refuse_misplaced().and_then(|()| Checker::new(&self.model.options(self.spec.clone()), search));
            (checker, traces)
        };
        let start = Instant::now();
        // Splitting reads every log, which the timeout of one does not cover.
        let taken = || if self.reading.split_by.is_some() { Duration::ZERO } else { start.elapsed() };
        let (checker, traces) = self.watchdog(&taken).guard(prepare, |problem| self.finish(&inputs, || Err(problem)));
        inputs.extend(traces.iter().flatten().map(|trace| trace.name().into()));
        if let Ok(checker) = &checker {
            let sources = &checker.spec().sources;
            inputs.extend(sources.files().map(|file| sources.path(file).into()));
        }
        self.finish(&inputs, || checker.and_then(|checker| self.outcome(&checker, traces?)))
    }

    fn watchdog<'a>(&self, longest: &'a (dyn Fn() -> Duration + Sync)) -> Watchdog<'a> {
        Watchdog { max_memory: self.search.max_memory, timeout: self.search.timeout, longest }
    }

    /// Does the work and reports it, unless an output would replace an input. Gives the exit status.
    fn finish(&self, inputs: &[PathBuf], work: impl FnOnce() -> Result<Outcome, Problem>) -> u8 {
        // The saved state may replace the one that the run resumes from, and nothing else may.
        let outputs = self.output.files().chain(self.search.save_state.as_deref());
        let writable = output::ensure_writable(outputs, inputs)
            .and_then(|()| output::ensure_writable(self.output.files(), self.search.resume.as_slice()));
        match writable {
            Ok(()) => self.output.deliver(work()),
            Err(problem) => output::fail(self.output.format, &problem),
        }
    }

    /// A spec or a cfg among the logs is a slip, which an error about its contents would not explain.
    fn refuse_misplaced(&self) -> Result<(), Problem> {
        self.logs.iter().try_for_each(|log| {
            let help = match log.extension().and_then(|extension| extension.to_str()) {
                Some("tla") => "the one spec comes first: tlatrace check SPEC.tla LOG...",
                Some("cfg") => "name a cfg with --config",
                _ => return Ok(()),
            };
            Err(Problem::new(format!("{} is given as a log", log.display())).with_help(help))
        })
    }

    fn outcome(&self, checker: &Checker, mut traces: Vec<Trace>) -> Result<Outcome, Problem> {
        if traces.is_empty() {
            return Err(Problem::new("there is no log to check"));
        }
        if traces.len() > 1 && (self.search.resume.is_some() || self.search.save_state.is_some()) {
            let message = format!("--save-state and --resume are for one trace, and there are {}", traces.len());
            return Err(Problem::new(message).with_help("if the files follow each other, add --join"));
        }
        let shard = self.shard.map(|part| part.select(&mut traces, checker.spec(), &self.settings()));
        let outcome = |logs| Outcome { shard: shard.clone(), ..Outcome::new(&checker.spec().name, logs) };
        let names: Vec<_> = traces.iter().map(|trace| trace.name().to_owned()).collect();
        let progress = Progress::new(traces.len());
        let give_up = |problem: Problem| {
            let unfinished = |name| LogOutcome::failed(name, Verdict::Inconclusive, 0, problem.clone().into());
            let log = |(index, name)| progress.outcome(index).cloned().unwrap_or_else(|| unfinished(name));
            self.output.deliver(Ok(outcome(names.into_iter().enumerate().map(log).collect())))
        };
        self.watchdog(&|| progress.longest()).guard(|| self.check_all(checker, traces, &progress), give_up)?;
        Ok(outcome(progress.into_outcomes().collect()))
    }

    /// The options that say what is checked, apart from those that are part of the spec. No path is among them.
    fn settings(&self) -> String {
        let filter = self.reading.map_file.as_ref().filter(|path| path.is_file()).map(fs::read_to_string);
        let reading = LogOptions { map_file: None, ..self.reading.clone() };
        let CheckOptions { hidden, from_snapshot, .. } = &self.search;
        format!("{reading:?} {hidden:?} {from_snapshot} {}", filter.and_then(Result::ok).unwrap_or_default())
    }

    fn check_all(&self, checker: &Checker, traces: Vec<Trace>, progress: &Progress) -> Result<(), Problem> {
        let threads = self.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let workers = threads.min(traces.len());
        let read_ahead = 2 * workers <= threads;
        let check = |(index, trace): (usize, Trace)| {
            let name = trace.name().to_owned();
            progress.track(index, |events| {
                // Every log gets a verdict, whatever happens to another.
                panic::catch_unwind(AssertUnwindSafe(|| checker.check(trace, read_ahead, events)))
                    .unwrap_or_else(|_| LogOutcome::failed(name, Verdict::Error, 0, internal_error().into()))
            })
        };
        progress.show_during(|| {
            if workers <= 1 {
                traces.into_iter().enumerate().for_each(check);
                return Ok(());
            }
            let pool = rayon::ThreadPoolBuilder::new().num_threads(workers).stack_size(STACK_SIZE).build();
            let pool = pool.map_err(|error| Problem::new(format!("cannot start {workers} threads: {error}")))?;
            // Logs differ in length, so they are handed out one at a time.
            pool.install(|| traces.into_par_iter().enumerate().with_max_len(1).for_each(check));
            Ok(())
        })
    }
}

/// An error that stops the logs from being listed at all.
fn problem(LogError { message, help, origin, mark, .. }: LogError) -> Problem {
    let record = origin.map(|origin| Excerpt::new(origin.path, origin.line, origin.text));
    let excerpts = record.map(|record| mark.into_iter().fold(record, |record, mark| record.marked(mark, "")));
    Problem { message, help, excerpts: excerpts.into_iter().collect() }
}
