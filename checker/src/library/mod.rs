//! What other crates use: a thin layer over what the program itself runs.

mod builder;
mod input;

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::{fmt, panic, thread};

pub use self::builder::Builder;
pub use self::input::Log;
use crate::check::{Checker, STACK_SIZE};
use crate::outcome::{LogOutcome, Problem, Verdict};
use crate::report::{Colour, Format};

impl Checker {
    /// Starts on a checker for the module at this path.
    pub fn builder(spec: impl Into<PathBuf>) -> Builder {
        Builder::new(spec.into())
    }

    /// Checks a log. One that cannot be read gets the verdict [`Verdict::Error`].
    pub fn report(&self, log: Log) -> Report {
        let check =
            || log.trace().map_or_else(|outcome| *outcome, |trace| self.check(trace, false, &AtomicU64::new(0)));
        Report(on_large_stack(check))
    }

    /// Checks a log that must conform.
    ///
    /// # Panics
    ///
    /// With the report, unless the log is accepted.
    #[track_caller]
    pub fn assert_conforms(&self, log: Log) {
        let report = self.report(log);
        assert!(report.verdict() == Verdict::Accepted, "\n{report}");
    }
}

/// What a check found. It prints as the human report of `tlatrace check`.
#[derive(Clone)]
#[must_use]
pub struct Report(LogOutcome);

impl Report {
    /// Whether the log conforms.
    pub fn verdict(&self) -> Verdict {
        self.0.verdict
    }

    /// How many events were matched.
    pub fn events(&self) -> u64 {
        self.0.events
    }

    /// The first event that no behaviour reaches, from 1.
    pub fn failing_event(&self) -> Option<u64> {
        self.0.failure.as_ref()?.event
    }

    /// The invariant or property that is broken.
    pub fn invariant(&self) -> Option<&str> {
        self.0.failure.as_ref()?.invariant.as_deref()
    }

    /// The file and the line of the spec that the report blames.
    pub fn cause(&self) -> Option<(&str, u64)> {
        self.0.failure.as_ref()?.cause.as_ref().map(|place| (place.path.as_str(), place.line))
    }

    /// Each action of `Next`, with its steps on the behaviour that was found.
    pub fn actions(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.actions.iter().map(|(action, &steps)| (action.as_str(), steps))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\n{self}")
    }
}

/// What is wrong with a spec, its cfg or an option. It prints as `tlatrace` shows it, also from `unwrap`.
#[derive(Clone)]
pub struct Error(Box<Problem>);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&Format::Human.problem(&self.0, Colour::Off))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\n{self}")
    }
}

impl std::error::Error for Error {}

/// A test's thread has a small stack, and a spec must behave there as it does in the program.
fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
        worker.expect("a thread can be started").join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}
