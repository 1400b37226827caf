//! The search while each event leaves one state possible, as most do: it needs no layers, and makes them only
//! for the last few events, once it ends.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::rc::Rc;

use tlatrace_evaluator::error::Result;
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::limits;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::{Found, Successor, Trouble};

use super::conclusion::EventRef;
use super::layer::{Arrival, Node, Position};
use super::order::Cut;
use super::window::Tally;
use super::{STATES_PER_EVENT, Search, Stop, is_pure};
use crate::outcome::Step;

/// The most events that go by before a stride is tried again, since a failed one does its last step for nothing.
const MAX_PAUSE: usize = 256;

/// The limit on work for one event is renewed only after this much, which is next to none of it.
const UNCOUNTED_WORK: u64 = 1 << 16;

/// At most this many steps in a row are taken in place, so that the states before them can be dropped.
const MAX_IN_PLACE: usize = 64;

/// The step that an event stood for.
enum Taken {
    /// Its state, and the operators that it went through.
    Kept(State, Vec<DefId>),
    /// It was taken in place. If its state is needed, it is taken again.
    InPlace(Rc<Successor>),
}

/// The last steps of a stride, the first of which is kept.
#[derive(Default)]
struct Trail {
    steps: VecDeque<(EventRef, Taken)>,
    /// Counts the steps before them, unless they go back to the start.
    passed: Option<Tally>,
    /// How many of the last were taken in place.
    in_place: usize,
    /// Storage for a step's operators.
    spare: Vec<DefId>,
}

/// When the next stride may begin.
#[derive(Default)]
pub(super) struct Pause {
    until: usize,
    length: usize,
}

impl Search<'_> {
    /// Moves the frontier on for as long as exactly one state matches each event, and it keeps the invariants.
    #[inline]
    pub(super) fn stride(&mut self) -> Option<Stop> {
        if self.frontier < self.pause.until || !self.may_stride() {
            return None;
        }
        let (start, origin) = (self.frontier, self.window[self.frontier].nodes[0].position.clone());
        let (mut state, mut trail) = (origin.state, Trail::default());
        let (mut next, mut renewed) = (self.window[start].event.clone(), limits::polls());
        let stop = loop {
            let Some(event) = next.take() else { break Some(Stop::EndOfLog) };
            match self.only_step(&mut state, origin.first.as_ref(), &event, &mut trail) {
                Ok(Some(taken @ Taken::InPlace(_))) => {
                    trail.steps.push_back((event, taken));
                    trail.in_place += 1;
                }
                Ok(Some(taken)) => {
                    trail.steps.push_back((event, taken));
                    trail.in_place = 0;
                    self.trim(&mut trail, start);
                }
                outcome => {
                    next = Some(event);
                    break outcome.err().map(Stop::Error);
                }
            }
            self.frontier += 1;
            if limits::polls() - renewed > UNCOUNTED_WORK {
                self.renew_limits();
                renewed = limits::polls();
            }
            match self.feed.next() {
                Ok(event) => next = event,
                Err(error) => break Some(Stop::Unreadable(error)),
            }
        };
        self.lay_out(start, trail, state, origin.first);
        self.window[self.frontier].event = next;
        let length =
            if self.frontier - start > self.pause.length { 1 } else { (2 * self.pause.length + 1).min(MAX_PAUSE) };
        self.pause = Pause { until: self.frontier + length, length };
        stop
    }

    /// Drops the steps that a report cannot need.
    #[inline]
    fn trim(&self, trail: &mut Trail, start: usize) {
        let surplus = trail.steps.len().saturating_sub(Step::WINDOW + 1);
        let first = (0..=surplus).rfind(|&index| matches!(trail.steps[index].1, Taken::Kept(..))).unwrap_or(0);
        for _ in 0..first {
            let tally = trail.passed.get_or_insert_with(|| self.window.behaviour(start, 0).1);
            match trail.steps.pop_front() {
                Some((_, Taken::Kept(_, calls))) => {
                    self.window.count(&calls, tally);
                    trail.spare = calls;
                }
                Some((_, Taken::InPlace(successor))) => self.window.count(successor.calls(), tally),
                None => {}
            }
        }
    }

    /// Makes the layers that the whole search would hold by now.
    fn lay_out(&mut self, start: usize, trail: Trail, mut state: State, first: Option<State>) {
        let Trail { steps, mut passed, .. } = trail;
        for (layer, (event, taken)) in (self.frontier - steps.len()..).zip(steps) {
            let calls = match &taken {
                Taken::Kept(kept, calls) => {
                    state.clone_from(kept);
                    calls
                }
                Taken::InPlace(successor) => {
                    successor.take(&mut state);
                    successor.calls()
                }
            };
            let state = state.clone();
            let position = Position { state, first: first.clone(), cut: Cut::default(), repeating: None };
            let node = Node {
                position,
                parent: 0,
                arrival: Arrival::Event(event.index as u32),
                calls: calls.into(),
                breach: None,
            };
            match passed.take() {
                Some(tally) => self.window.restart(layer + 1, node, tally),
                None => {
                    self.window[layer].event = Some(event);
                    self.window[layer].tasks[0].clear();
                    self.window[layer + 1].add(node);
                    self.window.nodes += 1;
                }
            }
            self.window.grow();
        }
        while self.frontier - self.window.oldest > Step::WINDOW {
            self.window.drop_oldest();
        }
        let events = (self.frontier - start) as u64;
        self.visited += events;
        self.closing_allowance = self.closing_allowance.saturating_add(events * STATES_PER_EVENT);
        self.renew_limits();
    }

    fn may_stride(&self) -> bool {
        let layer = &self.window[self.frontier];
        !self.steps.plain
            && self.frontier > self.first_event
            && self.options.hidden.is_empty()
            && self.open.iter().all(|open| open.is_empty())
            && matches!(&layer.nodes[..], [only] if only.breach.is_none() && only.position.repeating.is_none())
            && layer.tasks[0].len() == 1
            && self.window[self.frontier + 1].nodes.is_empty()
            // The last step is taken again, and an effect must not be.
            && is_pure(self.steps.model.spec)
    }

    /// Moves `state` on, unless the event needs the whole search.
    #[inline]
    fn only_step(
        &mut self,
        state: &mut State,
        first: Option<&State>,
        next: &EventRef,
        trail: &mut Trail,
    ) -> Result<Option<Taken>> {
        let event = next.event();
        if next.batch.order.is_some() || event.repeat {
            return Ok(None);
        }
        let (mut only, mut has_rival) = (None, false);
        let mut emit = |state, through: &[DefId]| {
            match &only {
                None => {
                    only = Some(state);
                    through.clone_into(&mut trail.spare);
                }
                Some(known) => has_rival = *known != state,
            }
            if has_rival { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let first = first.unwrap_or(state);
        let found = match event.number {
            Some(number) => self.stepper.numbered_successors(state, first, (number, &event.demand), &mut emit)?,
            None => Found::Emitted(self.stepper.successors(state, first, &event.demand, &mut emit)?),
        };
        let (after, change) = match found {
            Found::Recorded(successor)
                if successor.change().is_some_and(|change| self.monitor.is_harmless(change))
                    && trail.in_place < MAX_IN_PLACE
                    && !trail.steps.is_empty() =>
            {
                successor.take(state);
                return Ok(Some(Taken::InPlace(successor)));
            }
            Found::Recorded(successor) => {
                successor.calls().clone_into(&mut trail.spare);
                (successor.after(state), successor.change())
            }
            Found::Emitted(Trouble { failure: None, unlisted: None }) if !has_rival => (only, None),
            Found::Emitted(_) => (None, None),
        };
        let Some(after) = after else { return Ok(None) };
        if trail.in_place > 0 {
            self.monitor.pass(state);
        }
        let is_sound = self.monitor.check_arrival(Some(state), &after)?.is_none()
            && self.monitor.check_changed(&after, Some(&*state).zip(change))?.is_none();
        Ok(is_sound.then(|| {
            state.clone_from(&after);
            Taken::Kept(after, std::mem::take(&mut trail.spare))
        }))
    }
}
