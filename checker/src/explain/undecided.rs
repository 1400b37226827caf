//! A search that a limit ended: where the choices multiplied, and what would settle them.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tlatrace_evaluator::demand::{Demand, Route};
use tlatrace_evaluator::error::{Error, ErrorKind};
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::limits::{self, Limit, Limits};
use tlatrace_evaluator::state::State;

use super::{Explainer, line_of, problem, within};
use crate::outcome::{Choice, Failure};
use crate::search::{Fork, Standing};

/// How many of a fork's states are compared, and the work that this may take.
const COMPARED: usize = 256;
const WORK: u64 = 50_000;
/// The limit that ended the search would stop the explanation at once, so that gets this long.
const GRACE: Duration = Duration::from_millis(250);

impl Explainer<'_> {
    pub(super) fn undecided(&self, reason: &Error, forks: &[Fork]) -> Failure {
        let _limits = limits::enforce(Limits { deadline: Some(Instant::now() + GRACE), max_memory: None });
        let mut failure = self.failure(format!("event {} is undecided: {}", self.event, reason.message()));
        // With no fork, the work went into the candidates for the event itself.
        let own = self.next.zip(self.history.last()).filter(|_| forks.is_empty()).map(|(event, last)| Fork {
            from: Some(Standing { state: last.state.clone(), first: None, breach: None }),
            event: event.clone(),
            successors: 0,
        });
        failure.choices = forks.iter().chain(&own).map(|fork| self.choice(fork)).collect();
        // A log that settles everything can still run out of time.
        failure.choices.retain(|choice| choice.alternatives.is_some() || !choice.settled_by.is_empty());
        let mut shown = Vec::new();
        for choice in &mut failure.choices {
            choice.excerpt.take_if(|excerpt| shown.contains(excerpt));
            shown.extend(choice.excerpt.clone());
        }
        if !failure.choices.is_empty() {
            failure.hints.push("Log more of each step, so that fewer states stay possible.".to_owned());
        }
        let flag = match reason.kind() {
            ErrorKind::Limit(Limit::Time) => "--timeout",
            ErrorKind::Limit(Limit::Memory) => "--max-memory",
            ErrorKind::Limit(Limit::States) => "--max-states",
            ErrorKind::TooLarge => {
                return problem(self.spec, reason).excerpts.into_iter().fold(failure, Failure::blaming);
            }
            _ => {
                failure.hints = vec!["Log the value that is chosen here, or make the set smaller.".to_owned()];
                failure.choices.iter_mut().for_each(|choice| choice.excerpt = None);
                return problem(self.spec, reason).excerpts.into_iter().fold(failure, Failure::blaming);
            }
        };
        if !self.options.hidden.is_empty() {
            failure.hints.push("Each --hidden action multiplies the states. Log those that you can.".to_owned());
        }
        failure.hints.push(format!("To search further, raise {flag}."));
        failure
    }

    fn choice(&self, Fork { from, event, successors }: &Fork) -> Choice {
        let (any, logged) = (Demand::default(), &event.event().demand);
        let demand = if from.is_none() && logged.route != Route::Initial { &any } else { logged };
        let from = from.as_ref().map(Standing::states);
        let mut found: Vec<State> = Vec::new();
        let mut emit = |state, _: &[DefId]| {
            found.push(state);
            if found.len() < COMPARED { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let _ = within(WORK, || match from {
            Some((from, first)) => self.steps.successors(from, first, demand, &mut emit),
            None => self.steps.initial(demand, &mut emit),
        });
        let open = self.steps.nearest(from, demand, WORK).map(|attempt| attempt.choices).unwrap_or_default();
        let mut settled_by = Vec::new();
        if demand.route == Route::Any && from.is_some() {
            settled_by.push("the action and its args".to_owned());
        } else if !open.is_empty() {
            settled_by
                .push(format!("{} in args", open.iter().map(|choice| choice.name).collect::<Vec<_>>().join(", ")));
        }
        let variables = self.spec.variables.iter().enumerate();
        let varying = variables.filter(|&(at, _)| found.iter().any(|state| state[at] != found[0][at]));
        let varying: Vec<_> = varying.map(|(_, variable)| variable.name.text()).collect();
        if !varying.is_empty() {
            settled_by.push(format!("{} in state", varying.join(", ")));
        }
        let widest = open.iter().max_by_key(|choice| choice.members.unwrap_or(u64::MAX));
        let message = match (from, self.logged_call(demand)) {
            (None, _) => "the initial state is left open".to_owned(),
            _ if found.len() <= 1 && open.is_empty() && *successors > 1 => {
                format!("unlogged steps may come before event {}", event.number)
            }
            (_, Some(call)) => format!("event {}, {call}, leaves a choice", event.number),
            (_, None) => format!("event {} leaves a choice", event.number),
        };
        Choice {
            message,
            alternatives: Some((*successors).max(found.len() as u64)).filter(|&ways| ways > 1),
            at: Some(line_of(event)),
            excerpt: widest
                .map(|choice| self.excerpt(choice.span, format!("the log does not say which {}", choice.name))),
            settled_by,
        }
    }
}
