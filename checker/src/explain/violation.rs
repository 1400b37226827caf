//! A step that breaks an invariant or a safety property.

use tlatrace_evaluator::explain::Finding;
use tlatrace_evaluator::spec::Part;

use super::rejection::WORK;
use super::wording::mark;
use super::{Explainer, line_of, within};
use crate::log::Field;
use crate::outcome::Failure;
use crate::search::Breach;

/// The work that finding a witness may take.
const WITNESS_WORK: u64 = 8_000_000;

impl Explainer<'_> {
    pub(super) fn violation(&self, breach: &Breach) -> Failure {
        let Breach { violation, from, state, event: at } = breach;
        let (event, name) = (self.event, violation.name);
        let is_own = at.as_ref().is_some_and(|at| at.number == event);
        let mut failure = match (&violation.failure, at) {
            (Some(error), _) => {
                let message = format!("{name} cannot be evaluated at event {event}: {}", error.message());
                self.error(message, error, if violation.part == Some(Part::Step) { from.as_ref() } else { Some(state) })
            }
            _ if is_own => self.failure(format!("event {event} breaks {name}")),
            (_, Some(at)) => self.failure(format!(
                "event {event} matches only behaviours that break {name}, this one at event {} (line {})",
                at.number,
                line_of(at).line
            )),
            (_, None) => self.failure(format!("event {event} matches only behaviours that begin by breaking {name}")),
        };
        failure.invariant = Some(name.to_owned());
        failure.changes = from.iter().flat_map(|from| self.changes(from, state)).collect();
        if violation.failure.is_some() {
            return failure;
        }
        let (finding, read_in, label) = match (violation.part, from) {
            (Some(Part::Step), Some(from)) => {
                let attempt = self.steps.nearest_between(violation.expr, from, state, WORK);
                (attempt.and_then(|attempt| attempt.finding), from, format!("{name} does not allow this step"))
            }
            _ => {
                let finding = within(WITNESS_WORK, || Finding::of_false(self.steps.model, violation.expr, state));
                (Some(finding), state, format!("{name} is false after this"))
            }
        };
        let finding = finding.filter(|finding| finding.span.is_some());
        let finding = finding.unwrap_or_else(|| Finding { span: Some(violation.expr.span), ..Finding::default() });
        if is_own {
            mark(&mut failure, &[Field::Action], &label);
        }
        failure = self.with_finding(failure, &finding, Some(read_in));
        failure.graph = from.as_ref().filter(|_| is_own).map(|from| self.graph(from, &failure, false));
        failure
    }
}
