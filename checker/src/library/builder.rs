//! Says which model a checker is for.

use std::path::PathBuf;
use std::time::Duration;

use tlatrace_evaluator::spec::{ConfigChoice, SpecOptions};

use super::{Error, on_large_stack};
use crate::check::{CheckOptions, Checker};

/// The options of a [`Checker`]. Each means what its flag does for `tlatrace check`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    spec: SpecOptions,
    search: CheckOptions,
}

impl Builder {
    pub(super) fn new(spec: PathBuf) -> Self {
        Builder { spec: SpecOptions { path: Some(spec), ..SpecOptions::default() }, search: CheckOptions::default() }
    }

    /// Gives the text of a module or a cfg, which is used instead of any file at that path.
    pub fn source(mut self, path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        self.spec.files.push((path.into(), text.into()));
        self
    }

    /// Names the TLC `.cfg`. The default is the one beside the spec, if there is one.
    pub fn config(mut self, path: impl Into<PathBuf>) -> Self {
        self.spec.config = ConfigChoice::File(path.into());
        self
    }

    /// Sets a constant, or a definition without parameters, to a TLA+ expression.
    pub fn constant(mut self, name: &str, expression: impl std::fmt::Display) -> Self {
        self.spec.constants.push(format!("{name}={expression}"));
        self
    }

    /// Sets the initial predicate.
    pub fn init(mut self, expression: impl Into<String>) -> Self {
        self.spec.init = Some(expression.into());
        self
    }

    /// Sets the next-state action.
    pub fn next(mut self, expression: impl Into<String>) -> Self {
        self.spec.next = Some(expression.into());
        self
    }

    /// Adds an invariant.
    pub fn invariant(mut self, expression: impl Into<String>) -> Self {
        self.spec.invariants.push(expression.into());
        self
    }

    /// Adds a folder of modules.
    pub fn lib(mut self, folder: impl Into<PathBuf>) -> Self {
        self.spec.libs.push(folder.into());
        self
    }

    /// Adds a value that `null` may stand for.
    pub fn null(mut self, expression: impl Into<String>) -> Self {
        self.spec.nulls.push(expression.into());
        self
    }

    /// Adds an action that the program does not log.
    pub fn hidden(mut self, action: impl Into<String>) -> Self {
        self.search.hidden.push(action.into());
        self
    }

    /// Says whether logs start mid-run, with an event that gives every variable.
    pub fn snapshot(mut self, from_snapshot: bool) -> Self {
        self.search.from_snapshot = from_snapshot;
        self
    }

    /// Gives up on a log after this long.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.search.timeout = Some(timeout);
        self
    }

    /// Gives up after visiting this many states for one event.
    pub fn max_states(mut self, states: u64) -> Self {
        self.search.max_states = states;
        self
    }

    /// Gives up when the whole process holds this many bytes.
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.search.max_memory = bytes;
        self
    }

    /// Compiles the spec. What it compiles is kept until the process ends, so build once and check many logs.
    pub fn build(self) -> Result<Checker, Error> {
        on_large_stack(|| Checker::new(&self.spec, self.search)).map_err(|problem| Error(Box::new(problem)))
    }
}
