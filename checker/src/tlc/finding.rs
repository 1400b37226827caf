//! What a run can find wrong, and the exit status of each.

use tlatrace_evaluator::error::{Error, ErrorKind};
use tlatrace_evaluator::limits::Limit;
use tlatrace_evaluator::monitor::Violation;
use tlatrace_evaluator::spec::Part;

use super::behaviour::Behaviour;

/// How a run ended. The numbers are TLC's exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Nothing is wrong.
    Success = 0,
    /// An assumption or a postcondition is false or cannot be evaluated.
    Assumption = 10,
    /// A state has no successor.
    Deadlock = 11,
    /// A finite run of states breaks an invariant or a property.
    Safety = 12,
    /// Another property is violated.
    Property = 13,
    /// An `Assert` failed.
    Assertion = 14,
    /// An expression cannot be evaluated, or a limit was reached.
    Evaluation = 75,
    /// An invariant cannot be evaluated.
    InvariantEvaluation = 76,
    /// A module is wrong.
    Spec = 150,
    /// The cfg is wrong, or names what cannot be checked.
    Config = 151,
}

/// Something wrong.
pub struct Finding {
    pub status: Status,
    /// A sentence for the line that starts with `Error:`.
    pub headline: String,
    /// The error, unless a formula is simply false.
    pub error: Option<Error>,
    pub behaviour: Behaviour,
}

/// The result of any part of a run.
pub type Checked<T = ()> = Result<T, Box<Finding>>;

impl Finding {
    pub fn new(status: Status, headline: impl Into<String>) -> Box<Self> {
        Box::new(Finding { status, headline: headline.into(), error: None, behaviour: Behaviour::default() })
    }

    /// A failure to evaluate `what`. A limit is not the fault of that formula.
    pub fn failure(status: Status, what: &str, error: Error) -> Box<Self> {
        let mut finding = match error.kind() {
            ErrorKind::Limit(Limit::Memory) => {
                return Finding::new(
                    Status::Evaluation,
                    "Out of memory: make the model smaller, or raise --max-memory.",
                );
            }
            ErrorKind::Limit(_) => Finding::new(Status::Evaluation, "The search is too large."),
            ErrorKind::Assertion if status == Status::Evaluation => {
                Finding::new(Status::Assertion, "The first argument of Assert evaluated to FALSE.")
            }
            _ => Finding::new(status, format!("Evaluating {what} failed.")),
        };
        finding.error = Some(error);
        finding
    }

    pub fn violation(Violation { name, part, failure, .. }: Violation, initial: bool) -> Box<Self> {
        let (status, failed, kind) = match part {
            None | Some(Part::Always) => (Status::Safety, Status::InvariantEvaluation, "Invariant"),
            Some(Part::Step) => (Status::Property, Status::Evaluation, "Action property"),
            Some(_) => (Status::Property, Status::Evaluation, "Property"),
        };
        match failure {
            Some(error) => Finding::failure(failed, &format!("{} {name}", kind.to_lowercase()), error),
            None if initial => Finding::new(status, format!("{kind} {name} is violated by the initial state.")),
            None => Finding::new(status, format!("{kind} {name} is violated.")),
        }
    }

    /// Whether the model has been shown to be wrong, rather than impossible to run.
    pub fn is_violation(&self) -> bool {
        self.error.is_none() && matches!(self.status, Status::Deadlock | Status::Safety | Status::Property)
    }

    pub fn after(mut self: Box<Self>, behaviour: impl Into<Behaviour>) -> Box<Self> {
        self.behaviour = behaviour.into();
        self
    }
}

impl From<Error> for Box<Finding> {
    fn from(error: Error) -> Self {
        Finding::failure(Status::Evaluation, "the model", error)
    }
}
