//! The search while each event leaves one state possible, as most do: it needs no layers, and makes them only
//! for the last few events, once it ends.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use tlatrace_evaluator::error::Result;
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::limits;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::Trouble;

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

/// The step that an event stood for.
struct Taken {
    event: EventRef,
    state: State,
    calls: Vec<DefId>,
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
        let (mut trail, mut passed, mut calls) = (VecDeque::<Taken>::new(), None, Vec::new());
        let (mut next, mut renewed) = (self.window[start].event.clone(), limits::polls());
        let stop = loop {
            let Some(event) = next.take() else { break Some(Stop::EndOfLog) };
            let from = trail.back().map_or(&origin.state, |taken| &taken.state);
            match self.only_step(from, origin.first.as_ref(), &event, &mut calls) {
                Ok(Some(state)) => trail.push_back(Taken { event, state, calls: std::mem::take(&mut calls) }),
                outcome => {
                    next = Some(event);
                    break outcome.err().map(Stop::Error);
                }
            }
            self.frontier += 1;
            if trail.len() > Step::WINDOW + 1
                && let Some(oldest) = trail.pop_front()
            {
                let tally = passed.get_or_insert_with(|| self.window.behaviour(start, 0).1);
                self.window.count(&oldest.calls, tally);
                calls = oldest.calls;
            }
            if limits::polls() - renewed > UNCOUNTED_WORK {
                self.renew_limits();
                renewed = limits::polls();
            }
            match self.feed.next() {
                Ok(event) => next = event,
                Err(error) => break Some(Stop::Unreadable(error)),
            }
        };
        self.lay_out(start, trail, passed, origin.first);
        self.window[self.frontier].event = next;
        let length =
            if self.frontier - start > self.pause.length { 1 } else { (2 * self.pause.length + 1).min(MAX_PAUSE) };
        self.pause = Pause { until: self.frontier + length, length };
        stop
    }

    /// Makes the layers that the whole search would hold by now. `passed` counts the steps before the trail, if it
    /// does not go back to `start`.
    fn lay_out(&mut self, start: usize, trail: VecDeque<Taken>, mut passed: Option<Tally>, first: Option<State>) {
        for (layer, Taken { event, state, calls }) in (self.frontier - trail.len()..).zip(trail) {
            let position = Position { state, first: first.clone(), cut: Cut::default(), repeating: None };
            let node = Node {
                position,
                parent: 0,
                arrival: Arrival::Event(event.index as u32),
                calls: calls[..].into(),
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

    /// None if the event needs the whole search. The operators that the step went through are put in `calls`.
    #[inline]
    fn only_step(
        &mut self,
        from: &State,
        first: Option<&State>,
        next: &EventRef,
        calls: &mut Vec<DefId>,
    ) -> Result<Option<State>> {
        if next.batch.order.is_some() || next.event().repeat {
            return Ok(None);
        }
        let (mut only, mut has_rival) = (None, false);

        let (trouble, change) = self.stepper.numbered_successors(
            from,
            first.unwrap_or(from),
            &next.event().demand,
            next.event().number,
            &mut |state, through| {
                match &only {
                    None => {
                        only = Some(state);
                        through.clone_into(calls);
                    }
                    Some(known) => has_rival = *known != state,
                }
                if has_rival { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            },
        )?;
        let (Some(state), false, Trouble { failure: None, unlisted: None }) = (only, has_rival, trouble) else {
            return Ok(None);
        };
        let is_sound = self.monitor.check_arrival(Some(from), &state)?.is_none()
            && self.monitor.check_changed(&state, Some(from).zip(change))?.is_none();
        Ok(is_sound.then_some(state))
    }
}
