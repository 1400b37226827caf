//! The events that a survey has read and not yet taken, and the states that they rule out in advance.
//!
//! An item of a sequence that is only ever appended to stays as it is. So a state in which it differs from what a later
//! event shows cannot get past that event, however many behaviours would branch from it on the way.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use tlatrace_evaluator::demand::{Demand, Observation};
use tlatrace_evaluator::ir::VarId;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::Steps;
use tlatrace_evaluator::value::Value;

use super::conclusion::EventRef;

/// How many events are read ahead.
const AHEAD: u64 = 4096;

/// A variable, and a position in it, from 1.
pub(super) type Item = (VarId, usize);

pub(super) struct Foresight<'a> {
    steps: Steps<'a>,
    unread: Box<dyn Iterator<Item = EventRef> + 'a>,
    growing: Vec<VarId>,
    events: VecDeque<EventRef>,
    /// One thing that those events show of each item.
    shown: FxHashMap<Item, Observation>,
}

impl<'a> Foresight<'a> {
    pub fn new(steps: Steps<'a>, unread: Box<dyn Iterator<Item = EventRef> + 'a>) -> Self {
        let growing = steps.routes.only_appended_to();
        Foresight { steps, unread, growing, events: VecDeque::new(), shown: FxHashMap::default() }
    }

    /// The next event. It looks at no more than `limit` events, and gives `revealed` each item that it learns of.
    pub fn peek(&mut self, limit: u64, mut revealed: impl FnMut(&Self, Item)) -> Option<EventRef> {
        while (self.events.len() as u64) < limit.min(if self.growing.is_empty() { 1 } else { AHEAD }) {
            let event = self.unread.next()?;
            for observation in &event.event().demand.state {
                // Where the order is open, the event need not be within the limit.
                if let Some(item) = self.item(observation).filter(|_| event.batch.order.is_none()) {
                    self.shown.insert(item, observation.clone());
                    revealed(self, item);
                }
            }
            self.events.push_back(event);
        }
        self.events.front().cloned()
    }

    pub fn pop(&mut self) {
        let Some(event) = self.events.pop_front() else { return };
        for observation in &event.event().demand.state {
            if let Some(item) = self.item(observation) {
                self.shown.remove(&item);
            }
        }
    }

    /// Whether a state has this item, and an event will show another.
    pub fn contradicts(&self, state: &State, item @ (variable, position): Item) -> bool {
        matches!(&state[variable.0 as usize], Value::Seq(items) if items.len() >= position)
            && self.shown.get(&item).is_some_and(|observation| {
                matches!(self.steps.shows(state, std::slice::from_ref(observation), &Demand::default()), Ok(false))
            })
    }

    /// Likewise for the last items, which are those that a step has just added.
    #[inline]
    pub fn dooms(&self, state: &State) -> bool {
        self.growing.iter().any(|&variable| {
            matches!(&state[variable.0 as usize], Value::Seq(items) if self.contradicts(state, (variable, items.len())))
        })
    }

    fn item(&self, observation: &Observation) -> Option<Item> {
        let key = observation.path.first().filter(|_| self.growing.contains(&observation.variable))?;
        let position = key.readings().first()?.as_int().ok()?;
        Some((observation.variable, usize::try_from(position).ok()?))
    }
}
