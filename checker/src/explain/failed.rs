//! A step or an invariant that cannot be evaluated.

use std::ops::ControlFlow;

use tlatrace_evaluator::demand::Route;
use tlatrace_evaluator::error::Error;
use tlatrace_evaluator::explain::Finding;
use tlatrace_evaluator::state::State;

use super::rejection::WORK;
use super::{Explainer, own_place, problem, within};
use crate::outcome::Failure;

impl Explainer<'_> {
    pub(super) fn failed_step(&self, error: &Error) -> Failure {
        let message = format!("event {} cannot be checked: {}", self.event, error.message());
        // The search does not say in which of its states it met the error.
        let fails_alike = |state: &&State| {
            let demand = self.next.map(|next| &*next.event().demand).filter(|demand| demand.route != Route::Initial);
            let step = |demand| self.steps.successors(state, state, demand, &mut |_, _| ControlFlow::Continue(())).ok();
            let failure = within(WORK, || demand.and_then(step)?.failure);
            failure.is_some_and(|failure| (failure.span(), failure.message()) == (error.span(), error.message()))
        };
        self.error(message, error, self.history.last().map(|moment| &moment.state).filter(fails_alike))
    }

    /// A failure at the place of an error, with the values that are read there if its state is known.
    pub(super) fn error(&self, message: String, error: &Error, state: Option<&State>) -> Failure {
        let failure = problem(self.spec, error).excerpts.into_iter().fold(self.failure(message), Failure::blaming);
        let Some((span, state)) = own_place(self.spec, error).zip(state) else { return failure };
        let finding = within(WORK, || Finding::of_error(self.steps.model, span, state));
        self.with_finding(failure, &finding, Some(state))
    }
}
