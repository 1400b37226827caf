//! The verdict on a log as the manual defines it: every state, layer by layer, with no shortcut.

use std::collections::HashSet;
use std::hash::Hash;

use tlatrace::log::Event;
use tlatrace::outcome::{LogOutcome, Verdict};
use tlatrace_evaluator::demand::{Demand, Route};
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::spec::Part;
use tlatrace_evaluator::state::State;

use super::Subject;
use super::events::arrivals;

/// A state, and what is remembered of the way to it.
type Layer<T> = HashSet<(State, T)>;

/// What is remembered after a step through some operators, or None to drop the behaviour.
type Remember<'a, T> = &'a dyn Fn(&T, Option<&State>, &State, &[DefId]) -> Option<T>;

pub struct Reference<'a> {
    pub subject: &'a Subject,
    pub hidden: &'a [String],
}

impl Reference<'_> {
    /// The verdict, and the number of events matched.
    pub fn verdict(&self, events: &[Event]) -> (Verdict, u64) {
        let layers = self.layers(events, true, &|sound, from, to, _| Some(*sound && self.is_safe(from, to)));
        match layers.iter().position(|layer| !layer.iter().any(|(_, sound)| *sound)) {
            None => (Verdict::Accepted, events.len() as u64),
            Some(matched) if layers[matched].is_empty() => (Verdict::Rejected, matched as u64),
            Some(matched) => (Verdict::Violated, matched as u64),
        }
    }

    /// Whether some behaviour matches the events, with the invariants set aside.
    pub fn matches(&self, events: &[Event]) -> bool {
        self.layers(events, (), &|(), _, _, _| Some(())).iter().all(|layer| !layer.is_empty())
    }

    /// Whether some safe behaviour matches the events with just the counts of actions that an outcome gives.
    pub fn has_counts(&self, events: &[Event], outcome: &LogOutcome) -> bool {
        let spec = self.subject.model.spec;
        let counts = outcome.actions.iter().map(|(name, &count)| (spec.operator(name).unwrap(), count));
        let spend = |left: &Vec<(DefId, u64)>, from: Option<&State>, to: &State, calls: &[DefId]| {
            let less =
                |&(action, count): &(DefId, u64)| Some((action, count.checked_sub(calls.contains(&action).into())?));
            left.iter().map(less).collect::<Option<_>>().filter(|_| self.is_safe(from, to))
        };
        let last = self.layers(events, counts.collect(), &spend).pop().unwrap();
        last.iter().any(|(_, left)| left.iter().all(|(_, count)| *count == 0))
    }

    fn is_safe(&self, from: Option<&State>, to: &State) -> bool {
        let model = &self.subject.model;
        let holds = |expr| model.holds_in(expr, to, None).unwrap();
        model.spec.invariants.iter().all(|invariant| holds(invariant.expr))
            && model.spec.properties.iter().all(|property| match (property.part, from) {
                (Part::Always, _) | (Part::Initial, None) => holds(property.expr),
                (Part::Step, Some(from)) => model.holds_in(property.expr, from, Some(to)).unwrap(),
                _ => true,
            })
    }

    /// The layer after each event.
    fn layers<T: Clone + Eq + Hash>(&self, events: &[Event], start: T, remember: Remember<T>) -> Vec<Layer<T>> {
        let steps = self.subject.steps(true);
        let after = |from: Option<&State>, past: &T, demand: &Demand| -> Vec<_> {
            let found = arrivals(steps, from, demand).into_iter();
            found.filter_map(|(to, calls)| Some((to.clone(), remember(past, from, &to, &calls)?))).collect()
        };
        let step = |layer: &Layer<T>, demand: &Demand| -> Layer<T> {
            layer.iter().flat_map(|(state, past)| after(Some(state), past, demand)).collect()
        };
        let closed = |mut layer: Layer<T>, demands: &[Demand]| {
            let mut new = layer.clone();
            while !new.is_empty() {
                new = demands
                    .iter()
                    .flat_map(|demand| step(&new, demand))
                    .filter(|to| layer.insert(to.clone()))
                    .collect();
            }
            layer
        };
        let through = |name: &String| Route::Through(steps.model.spec.operator(name).unwrap());
        let hidden: Vec<_> =
            self.hidden.iter().map(|name| Demand { route: through(name), ..Demand::default() }).collect();
        let mut layer = Layer::from_iter(after(None, &start, &Demand::default()));
        let take = |Event { demand, repeat, .. }: &Event| {
            let before = std::mem::take(&mut layer);
            layer = match (demand.route, repeat) {
                (Route::Initial, _) => after(None, &start, demand).into_iter().collect(),
                (_, false) => step(&closed(before, &hidden), demand),
                (_, true) => step(&closed(closed(before, &hidden), &[demand.action_only()]), &demand.state_only()),
            };
            layer.clone()
        };
        events.iter().map(take).collect()
    }
}
