//! The search while each event leaves one state possible, as most do: it needs no tasks, and nothing to merge.

use std::ops::ControlFlow;

use smallvec::SmallVec;
use tlatrace_evaluator::error::Result;
use tlatrace_evaluator::step::Trouble;

use super::layer::{Arrival, Node, Position};
use super::order::Cut;
use super::{Search, Stop};

/// The most events that go by before a stride is tried again, since a failed one does its last step for nothing.
const MAX_PAUSE: usize = 256;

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
        let start = self.frontier;
        loop {
            match self.take_only_step() {
                Ok(true) if let Some(stop) = self.advance() => return Some(stop),
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => return Some(Stop::Error(error)),
            }
        }
        let length =
            if self.frontier - start > self.pause.length { 1 } else { (2 * self.pause.length + 1).min(MAX_PAUSE) };
        self.pause = Pause { until: self.frontier + length, length };
        None
    }

    fn may_stride(&self) -> bool {
        let (layer, spec) = (&self.window[self.frontier], self.steps.model.spec);
        let properties = spec.invariants.iter().map(|invariant| invariant.expr);
        let mut formulas = properties.chain(spec.properties.iter().map(|property| property.expr)).chain(spec.next);
        !self.steps.plain
            && self.frontier > self.first_event
            && self.options.hidden.is_empty()
            && self.open.iter().all(|open| open.is_empty())
            && matches!(&layer.nodes[..], [only] if only.breach.is_none() && only.position.repeating.is_none())
            && layer.tasks[0].len() == 1
            && self.window[self.frontier + 1].nodes.is_empty()
            // The last step is taken again, and an effect must not be.
            && formulas.all(|formula| !formula.impure)
    }

    /// False if the event needs the whole search, for which nothing has changed.
    #[inline]
    fn take_only_step(&mut self) -> Result<bool> {
        let layer = &self.window[self.frontier];
        let (Some(next), from) = (&layer.event, &layer.nodes[0].position) else { return Ok(false) };
        if next.batch.order.is_some() || next.event().repeat {
            return Ok(false);
        }
        let (mut only, mut has_rival) = (None, false);
        let first = from.first.as_ref().unwrap_or(&from.state);
        let trouble = self.stepper.successors(&from.state, first, &next.event().demand, &mut |state, calls| {
            match &only {
                None => only = Some((state, SmallVec::from_slice(calls))),
                Some((known, _)) => has_rival = *known != state,
            }
            if has_rival { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        let (Some((state, calls)), false, Trouble { failure: None, unlisted: None }) = (only, has_rival, trouble)
        else {
            return Ok(false);
        };
        if self.monitor.check_arrival(Some(&from.state), &state)?.is_some()
            || self.monitor.check_state(&state)?.is_some()
        {
            return Ok(false);
        }
        let (position, arrival) = (
            Position { state, first: from.first.clone(), cut: Cut::default(), repeating: None },
            Arrival::Event(next.index as u32),
        );
        self.window[self.frontier].tasks[0].clear();
        self.window[self.frontier + 1].add(Node { position, parent: 0, arrival, calls, breach: None });
        self.window.nodes += 1;
        self.visited += 1;
        Ok(true)
    }
}
