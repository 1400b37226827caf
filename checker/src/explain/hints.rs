//! Small changes that would make a rejected event match. Each is tried before it is offered.

use std::ops::ControlFlow;

use tlatrace_evaluator::demand::{Demand, Observation, Route};
use tlatrace_evaluator::explain::{Basis, Field, Finding, Flaw};
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::pattern::Pattern;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::Steps;
use tlatrace_evaluator::suggest::nearest;
use tlatrace_evaluator::value::Value;

use super::{Explainer, line_of, within};
use crate::search::{EventRef, Standing};

/// The work that one try may take, and that all the tries of unlogged steps share.
const WORK: u64 = 50_000;
const UNLOGGED_WORK: u64 = 400_000;
/// How many states are tried between two events.
const BETWEEN: usize = 16;
/// How many members of a set a misspelt name is compared with.
const NAMES: usize = 2000;

/// Whether some step that meets a demand leads to a state that passes a test.
pub(super) fn any_step(
    steps: Steps,
    (from, first): (&State, &State),
    demand: &Demand,
    mut test: impl FnMut(&State, &[DefId]) -> bool,
) -> bool {
    let mut found = false;
    let _ = steps.successors(from, first, demand, &mut |state, calls| {
        found = test(&state, calls);
        if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    found
}

/// A demand for any step of an action.
pub(super) fn through(action: DefId) -> Demand {
    Demand { route: Route::Through(action), ..Demand::default() }
}

/// The member that an argument outside its set is most like.
fn spelling(demand: &Demand, finding: &Finding) -> Option<String> {
    let Flaw::Outside(Field::Argument(index), _) = finding.flaw else { return None };
    let Pattern::Text(logged) = &demand.args[index].pattern else { return None };
    let sets = finding.facts.iter().filter_map(|fact| if let Value::Set(set) = &fact.value { Some(set) } else { None });
    let name = |member: &Value| member.abridged(80).trim_matches('"').to_owned();
    let names: Vec<_> = sets.take(1).flat_map(|set| set.iter().take(NAMES)).map(name).collect();
    let logged = logged.as_text()?;
    // Among `p1`, `p2` and so on, every name is near every other.
    let stem = |name: &str| name.trim_end_matches(|last: char| last.is_ascii_digit()).to_owned();
    let meant = nearest(&logged, names.iter().map(String::as_str)).filter(|meant| stem(meant) != stem(&logged))?;
    Some(format!("Did you mean {meant}?"))
}

impl Explainer<'_> {
    pub(super) fn hints(&self, standing: &Standing, event: &EventRef, finding: Option<&Finding>) -> Vec<String> {
        let demand = &event.event().demand;
        if event.event().repeat {
            return Vec::new();
        }
        let instead = self.other_arguments(standing, demand).or_else(|| self.other_action(standing, demand));
        let bound = finding.and_then(|finding| self.larger_bound(standing, demand, finding));
        let order = self.swap(standing, event);
        // An extra step can cover up almost any fault, so it is the last resort.
        let unlogged = (instead.is_none() && order.is_none()).then(|| self.unlogged_step(standing, demand)).flatten();
        let spelling = finding.and_then(|finding| spelling(demand, finding));
        [spelling, bound, order, instead, unlogged].into_iter().flatten().collect()
    }

    /// The action, with its arguments, of a step that meets a demand.
    pub(super) fn matching_call(&self, from: (&State, &State), demand: &Demand) -> Option<String> {
        within(WORK, || any_step(self.steps, from, demand, |_, calls| !calls.is_empty())).then_some(())?;
        self.steps.nearest(Some(from), demand, WORK).filter(|attempt| attempt.finding.is_none())?.route.pop()
    }

    /// What an event says of the state alone, if that shows a change: otherwise too much would match it.
    fn change_shown(&self, standing: &Standing, demand: &Demand) -> Option<Demand> {
        let state_only = demand.state_only();
        (!within(WORK, || any_step(self.steps, standing.states(), &state_only, |_, _| true))).then_some(state_only)
    }

    fn other_arguments(&self, standing: &Standing, demand: &Demand) -> Option<String> {
        let unnamed =
            Demand { route: demand.route, ..self.change_shown(standing, demand).filter(|_| !demand.args.is_empty())? };
        let call = self.matching_call(standing.states(), &unnamed)?;
        Some(match self.logged_call(demand) {
            Some(logged) if logged.replace('"', "") == call.replace('"', "") => {
                format!("{call} would give the logged state, with other values for the rest of `args`.")
            }
            _ => format!("With other arguments it would match: {call} gives the logged state."),
        })
    }

    pub(super) fn other_action(&self, standing: &Standing, demand: &Demand) -> Option<String> {
        let unnamed = Demand { route: Route::Any, ..self.change_shown(standing, demand)? };
        let call = self.matching_call(standing.states(), &unnamed)?;
        Some(format!("Another action would match: {call} gives the logged state."))
    }

    fn larger_bound(&self, standing: &Standing, demand: &Demand, finding: &Finding) -> Option<String> {
        let is_guard = matches!(finding.flaw, Flaw::False | Flaw::True | Flaw::Outside(..) | Flaw::Empty(_));
        finding.facts.iter().filter(|_| is_guard).find_map(|fact| {
            let (&Basis::Constant(constant), &Value::Int(bound)) = (&fact.basis, &fact.value) else { return None };
            let name = &fact.name;
            // A threshold inside a definition is part of the design, where a bound stands in the guard itself.
            (fact.direct || matches!(finding.flaw, Flaw::Outside(..))).then_some(())?;
            let mut larger = [1, 10, 1000, 1_000_000].into_iter().filter_map(|more| bound.checked_add(more));
            let enough = larger.find(|&larger| {
                let model = self.steps.model.with_constant(constant, Value::Int(larger));
                let steps = Steps { model: &model, ..self.steps };
                within(WORK, || any_step(steps, standing.states(), demand, |_, _| true))
            })?;
            Some(format!(
                "With {name} = {enough} the event would match. If {name} only bounds the model checker, raise it: --const {name}=N."
            ))
        })
    }

    fn swap(&self, standing: &Standing, event: &EventRef) -> Option<String> {
        let first = standing.states().1;
        let both_match = |from: &State, one: &Demand, other: &Demand| {
            let (mut tried, mut matched) = (0, false);
            within(WORK, || {
                any_step(self.steps, (from, first), one, |between, _| {
                    tried += 1;
                    matched = any_step(self.steps, (between, first), other, |_, _| true);
                    matched || tried == BETWEEN
                })
            });
            matched
        };
        let demand = &event.event().demand;
        let advice = "Two threads may have logged in another order than they acted.";
        if let [.., before, last] = self.history
            && let Some(previous) = &last.event
            && both_match(&before.state, demand, &previous.event().demand)
        {
            return Some(format!("It would match if it came before line {}. {advice}", line_of(previous).line));
        }
        let later = event.batch.events.get(event.index + 1)?;
        let line = event.batch.origin(event.index + 1).line;
        both_match(&standing.state, &later.demand, demand)
            .then(|| format!("It would match if it came after line {line}. {advice}"))
    }

    fn unlogged_step(&self, standing: &Standing, demand: &Demand) -> Option<String> {
        let (from, first) = standing.states();
        let actions = self.steps.routes.actions();
        let between = |action: DefId| {
            let mut found = None;
            any_step(self.steps, (from, first), &through(action), |between, calls| {
                found = any_step(self.steps, (between, first), demand, |_, _| true)
                    .then(|| (self.innermost_action(calls).unwrap_or(action), between.clone()));
                found.is_some()
            });
            found
        };
        let share = UNLOGGED_WORK / actions.len().max(1) as u64;
        let (action, between) = actions.iter().find_map(|&action| within(share, || between(action)))?;
        let name = &self.spec.definition(action).name;
        let step = Demand { state: Observation::of_changes(from, &between).into(), ..through(action) };
        let call = self.matching_call((from, first), &step).unwrap_or_else(|| name.clone());
        Some(format!(
            "It would match after a step of {call}. If the program takes that step without logging it, pass --hidden {name}."
        ))
    }
}
