//! What a run found, as plain data. Every report format renders this, and its JSON form is the `json` format.
//!
//! Every type is `Default` and every key may be missing, so a producer fills in only what it knows. Values of the spec
//! are held as TLA+ text, already abridged: a report is read back and rendered with no spec or log at hand.

mod excerpt;
mod failure;
mod problem;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use excerpt::{Excerpt, Label, Place};
pub use failure::{Binding, Candidate, Change, Choice, Failure, Fate, Graph, Step, Transition};
pub use problem::Problem;

/// The version of the JSON form. It goes up when a key changes its meaning, not when one is added.
pub const FORMAT_VERSION: u32 = 1;

/// The outcome of one run over any number of logs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Always [`FORMAT_VERSION`].
    pub version: u32,
    /// The name of the spec's root module.
    pub spec: String,
    /// One entry for each trace, in order of first appearance.
    pub logs: Vec<LogOutcome>,
    /// Whether an action that no log takes fails the run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub require_coverage: bool,
    /// Which part of a larger run this is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

/// One part of a run. Part `index` has every `count`th trace, starting with the `index`th.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Which part, from 1.
    pub index: usize,
    /// How many parts there are.
    pub count: usize,
    /// How many traces the whole run has.
    pub traces: usize,
    /// A digest of the spec, the options and the list of traces. The parts of one run share it.
    pub run: String,
}

/// The outcome of one trace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LogOutcome {
    /// The trace's name: its file, for most.
    pub path: String,
    /// Whether it conforms.
    pub verdict: Verdict,
    /// How many events were matched.
    pub events: u64,
    /// Why it was not accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// The steps of each action of `Next` on the behaviour found. An action never taken has 0.
    #[serde(default)]
    pub actions: BTreeMap<String, u64>,
    /// What the verdict does not cover.
    #[serde(default, skip_serializing_if = "is_default")]
    pub summary: Summary,
    /// The last events matched, oldest first, and at most [`Step::WINDOW`]. The failing event is not one of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recent: Vec<Step>,
    /// The value of each variable before the first of `recent`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub state_before: Vec<Binding>,
}

/// Whether a log conforms. The default is `Error`, so that nothing passes by being left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Some behaviour matches every event and keeps every invariant and safety property.
    Accepted,
    /// No behaviour matches, even with the invariants set aside.
    Rejected,
    /// Behaviours match, but each breaks an invariant or a safety property.
    Violated,
    /// The log is malformed, or an expression cannot be evaluated.
    #[default]
    Error,
    /// A limit ended the search.
    Inconclusive,
}

/// What a verdict does not cover.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// The variables of which no event says anything.
    pub never_observed: Vec<String>,
    /// What was asked for and not checked, each a phrase such as `Termination (liveness)`.
    pub not_checked: Vec<String>,
    /// The keys of events that mean nothing to the checker.
    pub ignored_keys: Vec<String>,
    /// The lines of plain text passed over.
    pub skipped_lines: u64,
    /// The records for which the filter gave no event.
    pub records_without_event: u64,
    /// The last lines that were cut short and left out, one at most for each file.
    pub cut_ends: Vec<Place>,
}

impl Outcome {
    /// The outcome of a whole run.
    pub fn new(spec: impl Into<String>, logs: Vec<LogOutcome>) -> Self {
        Self { version: FORMAT_VERSION, spec: spec.into(), logs, require_coverage: false, shard: None }
    }

    /// The steps of each action, over all logs.
    pub fn coverage(&self) -> BTreeMap<&str, u64> {
        let mut total = BTreeMap::<&str, u64>::new();
        for (action, &steps) in self.logs.iter().flat_map(|log| &log.actions) {
            let sum = total.entry(action).or_default();
            *sum = sum.saturating_add(steps);
        }
        total
    }

    /// The actions that no log takes.
    pub fn never_taken(&self) -> Vec<&str> {
        self.coverage().into_iter().filter(|&(_, steps)| steps == 0).map(|(action, _)| action).collect()
    }

    /// Whether coverage is required and missing. One shard cannot tell.
    pub fn lacks_coverage(&self) -> bool {
        let whole = self.shard.as_ref().is_none_or(|shard| shard.count == 1);
        self.require_coverage && whole && !self.never_taken().is_empty()
    }

    /// The first of 2, 1, 3 and 0 that occurs.
    pub fn exit_status(&self) -> u8 {
        let occurs = |status| self.logs.iter().any(|log| log.verdict.exit_status() == status);
        [2, 1, 3].into_iter().find(|&status| occurs(status) || status == 1 && self.lacks_coverage()).unwrap_or(0)
    }
}

impl LogOutcome {
    /// A log that ended in `failure` after `events` events were matched.
    pub fn failed(path: impl Into<String>, verdict: Verdict, events: u64, failure: Failure) -> Self {
        Self { path: path.into(), verdict, events, failure: Some(failure), ..Self::default() }
    }
}

impl Verdict {
    /// Every verdict.
    pub const ALL: [Self; 5] = [Self::Accepted, Self::Rejected, Self::Violated, Self::Error, Self::Inconclusive];

    /// The word for it in every report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Violated => "violated",
            Self::Error => "error",
            Self::Inconclusive => "inconclusive",
        }
    }

    /// The exit status of a run with this verdict alone.
    pub fn exit_status(self) -> u8 {
        match self {
            Self::Accepted => 0,
            Self::Rejected | Self::Violated => 1,
            Self::Error => 2,
            Self::Inconclusive => 3,
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
