//! Why a log was not accepted.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Excerpt, Place, Problem};

/// The first problem in a log, and its explanation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    /// The event that no behaviour reaches, from 1. An `Init` event counts and a header does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<u64>,
    /// The file that holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Its line in that file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The invariant or property that is broken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invariant: Option<String>,
    /// One line, without the log's name: `event 42 is not a step of UpgradeToV9`.
    pub message: String,
    /// The place in the spec that is blamed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Place>,
    /// The action that the event names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    /// The process that logged the event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<String>,
    /// The raw record, with the offending field marked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<Excerpt>,
    /// The event that a filter made of the record, with the offending field marked. Its path and line are not shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mapped: Option<Excerpt>,
    /// The cause, and then any other place in the spec or the cfg that bears on it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excerpts: Vec<Excerpt>,
    /// The calls that lead to the cause: `Next`, `RetryTask(proc1)`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub route: Vec<String>,
    /// The values in the cause.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Binding>,
    /// The quantified variables for which the invariant is false, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub witness: Vec<Binding>,
    /// Where a large value differs: `before` is the spec's part and `after` the log's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Change>,
    /// What the failing step changed, if it is a step: for a broken invariant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// Where the possible states multiplied, worst first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Choice>,
    /// What to try, a sentence each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<String>,
    /// The states and steps that were considered around the failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graph: Option<Graph>,
}

/// An expression and its value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Binding {
    /// The expression: `locks[p3]`, `k`, `MaxTaskID`.
    pub name: String,
    /// Its value.
    pub value: String,
    /// The line of the log that last changed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Place>,
    /// The place that set it, for a constant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set_at: Option<Place>,
}

/// A part in which two values differ.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    /// The part: `partitions[p1].load`. For a member of a set, the set.
    pub path: String,
    /// What was there; nothing if it was added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// What is there now; nothing if it was removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

/// An event that was matched.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    /// Its number, from 1.
    pub event: u64,
    /// The file that holds it.
    pub path: String,
    /// Its line in that file.
    pub line: u64,
    /// The process that logged it, which is its lane in a timeline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<String>,
    /// The action that it took: `Lock(t1, p1)`.
    pub action: String,
    /// The raw record.
    pub text: String,
    /// What it changed.
    pub changes: Vec<Change>,
}

/// A place where the log leaves the spec a choice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choice {
    /// What is open: `event 7 does not give splitKey`.
    pub message: String,
    /// How many ways it can go, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alternatives: Option<u64>,
    /// The line of the log.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Place>,
    /// The quantifier or the disjunction in the spec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Excerpt>,
    /// The arguments or variables that would settle it, if they were logged.
    pub settled_by: Vec<String>,
}

/// A few states around a failure, and the steps between them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Graph {
    /// The states, and the attempts that gave none.
    pub nodes: Vec<Candidate>,
    /// The steps.
    pub edges: Vec<Transition>,
}

/// A node of a [`Graph`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Candidate {
    /// What sets it apart, or why it fails. May have several lines.
    pub label: String,
    /// What became of it.
    pub fate: Fate,
}

/// What became of a [`Candidate`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    /// A state that matches the log so far.
    #[default]
    Matched,
    /// A step that the spec allows and the event does not describe.
    Possible,
    /// An attempt that fails, or a state that breaks an invariant.
    Failed,
}

/// An edge of a [`Graph`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Transition {
    /// The index of the node before.
    pub from: usize,
    /// The index of the node after.
    pub to: usize,
    /// The action.
    pub label: String,
}

impl fmt::Display for Change {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.path)?;
        match (&self.before, &self.after) {
            (Some(before), Some(after)) => write!(formatter, ": {before} → {after}"),
            (None, Some(after)) => write!(formatter, ": + {after}"),
            (Some(before), None) => write!(formatter, ": − {before}"),
            (None, None) => Ok(()),
        }
    }
}

impl Step {
    /// How many steps an outcome keeps, so that a report stays small however long the log is.
    pub const WINDOW: usize = 200;
}

impl Failure {
    /// A failure with nothing but a message.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// The same failure, placed at `record`.
    pub fn in_record(self, record: Excerpt) -> Self {
        Self { path: Some(record.path.clone()), line: Some(record.line), record: Some(record), ..self }
    }

    /// The same failure with one more place in the spec. The first is the cause.
    pub fn blaming(mut self, excerpt: Excerpt) -> Self {
        self.cause.get_or_insert_with(|| excerpt.place());
        if !self.excerpts.contains(&excerpt) {
            self.excerpts.push(excerpt);
        }
        self
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        let failure = Self { hints: problem.help.into_iter().collect(), ..Self::new(problem.message) };
        problem.excerpts.into_iter().fold(failure, Self::blaming)
    }
}
