//! An event that no step matches.

use tlatrace_evaluator::demand::{Demand, Route};
use tlatrace_evaluator::explain::{Finding, Flaw};
use tlatrace_evaluator::ir::{DefId, Expr, Kind};
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::Attempt;

use super::wording::{mark, mismatches};
use super::{Explainer, within};
use crate::log::Field;
use crate::outcome::Failure;
use crate::search::{DeadEnd, Standing};

/// The work that the dead ends share in each round of the search for the nearest attempt, and how many of them do.
pub(super) const WORK: u64 = 200_000;
const DEAD_ENDS: usize = 16;

impl Standing {
    /// The state and the behaviour's first, as a step needs them.
    pub(super) fn states(&self) -> (&State, &State) {
        (&self.state, self.first.as_ref().unwrap_or(&self.state))
    }
}

impl Explainer<'_> {
    pub(super) fn rejection(&self, dead_ends: &[DeadEnd]) -> Failure {
        let starts = dead_ends.first().is_none_or(|end| end.standing.is_none());
        let (event, name) = (self.event, &self.spec.name);
        let mut failure = self.failure(match self.next.map(|next| next.event().demand.route) {
            Some(Route::Initial) => format!("event {event} is not an initial state of {name}"),
            _ if starts => format!("{name} has no initial state, so event {event} is not a step of it"),
            _ => format!("event {event} is not a step of {name}"),
        });
        let Some(next) = self.next else { return failure };
        let (any, logged) = (Demand::default(), &next.event().demand);
        let demand = if starts && logged.route != Route::Initial { &any } else { logged };
        if let Some(why) = demand.rare.as_ref().and_then(|rare| rare.impossible.as_ref()) {
            mark(&mut failure, &[Field::Action], "no step matches this");
            failure.hints.push(why.clone());
            return failure;
        } else if let Route::Through(action) = demand.route
            && !self.steps.routes.next_reaches(action)
        {
            return self.unreachable(failure, action, demand, dead_ends);
        }

        let facing = dead_ends.iter().filter(|end| end.events.iter().any(|event| event.index == next.index));
        let ends: Vec<_> = facing.take(DEAD_ENDS).collect();
        let work = WORK / ends.len().clamp(1, 8) as u64;
        let attempts = ends.iter().filter_map(|end| {
            Some((self.steps.nearest(end.standing.as_ref().map(Standing::states), demand, work)?, *end))
        });
        let nearest = attempts.min_by_key(|(attempt, _)| attempt.rank);
        let end = nearest.as_ref().map(|(_, end)| *end).or(ends.first().copied());
        let standing = end.and_then(|end| end.standing.as_ref());
        let attempt = nearest.as_ref().map(|(attempt, _)| attempt);
        let finding = attempt.and_then(|attempt| attempt.finding.as_ref());
        if let Some(finding @ Finding { flaw: Flaw::Unlisted(name), span: Some(span), .. }) = finding {
            mark(&mut failure, &[Field::Action], "no step matches this");
            failure = failure.blaming(self.excerpt(*span, super::wording::label(finding)));
            failure.hints.push(format!("With {name} in `args`, the report could say which condition fails."));
        } else if let Some((attempt, finding)) = attempt.zip(finding) {
            let action = attempt.route.last().or(failure.action.as_ref()).cloned().unwrap_or("the step".to_owned());
            self.mark_event(&mut failure, demand, &finding.flaw, &format!("{action} is not possible here"));
            failure = self.with_finding(failure, finding, standing.map(|standing| &standing.state));
            failure.hints.extend(remainder(attempt, &finding.flaw, demand));
        } else if let Some(standing) = standing {
            failure = self.without_attempt(failure, demand, standing);
        }
        if let Some(standing) = standing {
            failure.hints.extend(self.hints(standing, next, finding));
            failure.graph = Some(self.graph(&standing.state, &failure, true));
        }
        if next.event().repeat {
            failure.hints.push("The event repeats, and no number of its steps ends in the state that it gives.".into());
        }
        if dead_ends.len() > 1 {
            failure
                .hints
                .push("The log leaves several states possible here. This is the one that comes nearest.".into());
        }
        if end.is_some_and(|end| end.events.len() > 1) {
            failure.hints.push("Other events could come next in this order, and none of them matches either.".into());
        }
        failure
    }

    fn without_attempt(&self, mut failure: Failure, demand: &Demand, standing: &Standing) -> Failure {
        let (from, first) = standing.states();
        if let Ok(None) = self.steps.after_edits(demand, from, first) {
            failure.hints.push("An update in this event cannot be applied to the value that its variable has.".into());
        } else if let Route::Through(action) = demand.route {
            mark(&mut failure, &[Field::Action], "no step of this action matches");
            failure = failure.blaming(self.excerpt(self.spec.definition(action).span, "the action"));
        }
        failure
    }

    fn unreachable(&self, mut failure: Failure, action: DefId, demand: &Demand, dead_ends: &[DeadEnd]) -> Failure {
        let Some(next) = self.spec.next else { return failure };
        let (name, (next_name, next_span)) = (&self.spec.definition(action).name, self.named(next));
        failure.message += &format!(": {next_name} cannot reach {name}");
        mark(&mut failure, &[Field::Action], &format!("{next_name} never takes this action"));
        failure = failure.blaming(self.excerpt(self.spec.definition(action).span, "it is defined here"));
        failure = failure.blaming(self.excerpt(next_span, format!("but nothing in {next_name} leads to it")));
        let matches = |end: &DeadEnd| {
            let from = end.standing.as_ref()?.states();
            within(WORK / DEAD_ENDS as u64, || self.steps.matches_directly(action, from, demand))
        };
        let tries: Vec<_> = dead_ends.iter().take(DEAD_ENDS).map(matches).collect();
        let advice = format!("If the program may take this step, add {name} to {next_name}, or extend it with --next.");
        failure.hints.push(if tries.contains(&Some(true)) {
            format!("{name} would match the event. {advice}")
        } else if tries.len() == dead_ends.len() && tries.iter().all(|tried| *tried == Some(false)) {
            format!("Adding {name} to {next_name} would not be enough: it does not match the event either.")
        } else {
            advice
        });
        if let Some(standing) = dead_ends.first().and_then(|end| end.standing.as_ref()) {
            failure.hints.extend(self.other_action(standing, demand));
            failure.graph = Some(self.graph(&standing.state, &failure, true));
        }
        failure
    }

    /// The name of a formula and the place that defines it.
    fn named(&self, formula: Expr) -> (&str, tlatrace_parser::Span) {
        match formula.kind {
            Kind::Call(definition, _) => {
                (&self.spec.definition(definition).name, self.spec.definition(definition).span)
            }
            _ => ("the next-state action", formula.span),
        }
    }
}

/// What is known of the rest of an attempt.
fn remainder(attempt: &Attempt, flaw: &Flaw, demand: &Demand) -> Option<String> {
    let action = attempt.route.last()?;
    let alone = attempt.complete && attempt.faults == 1 && mismatches(flaw).len() <= 1;
    Some(match flaw {
        _ if demand.route == Route::Any => format!("The event names no action. {action} comes nearest."),
        Flaw::Computed(..) | Flaw::Kept(..) if alone => {
            format!("{action} is enabled, and everything else in the event matches.")
        }
        Flaw::Passed(..) => format!("No call passes these arguments. {action} comes nearest."),
        Flaw::False | Flaw::True | Flaw::NoMember(_) if alone => {
            format!("But for this condition, {action} would match the event.")
        }
        _ => return None,
    })
}
