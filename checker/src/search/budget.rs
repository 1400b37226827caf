//! How much the search may do for one event, and the survey that can spare it the rest.

use std::collections::BTreeSet;

use tlatrace_evaluator::error::ErrorKind;
use tlatrace_evaluator::limits::{self, Limit};

use super::survey::{Finding, Survey};
use super::{STATES_PER_EVENT, Search, Stop, WORK_PER_STATE};

/// This many open events add to the limit on states at once. Any more do so only as the oldest are closed.
const CREDITED: usize = 4096;
/// The states that a hasty search visits for one event before it gives way to a thorough one.
const HASTY_STATES: u64 = 1 << 15;
/// The survey is first asked once one event has taken this share of the states allowed, and then whenever they double.
const STUCK: u64 = 256;
/// It may always visit this many, since each asking compiles `Next` again.
const LEAST_SURVEYED: u64 = 1024;

impl Search<'_> {
    #[inline]
    pub(super) fn renew_limits(&mut self) {
        let earned = |layers| if self.open.iter().all(BTreeSet::is_empty) { 0 } else { self.earned_by(layers) };
        let (states, credit, worked) = match (self.options.max_states, self.haste.is_some()) {
            (states, true) => (states.min(HASTY_STATES), 0, 4 * HASTY_STATES),
            (states, false) => (states, earned(CREDITED), states.saturating_add(earned(usize::MAX)).max(1_000_000)),
        };
        (self.returns, self.pool) = (0, None);
        (self.arrived, self.stuck_after) = (self.visited, self.visited + self.options.max_states.min(1 << 20) / STUCK);
        self.sweep_after = self.visited.saturating_add(states);
        self.visit_limit = self.sweep_after.saturating_add(credit);
        self.work_limit = limits::polls().saturating_add(worked.saturating_mul(WORK_PER_STATE));
        limits::limit_work(self.work_limit);
    }

    /// What the oldest layers that are held add to the limit on states.
    #[inline]
    fn earned_by(&self, layers: usize) -> u64 {
        layers.min(self.frontier - self.window.oldest) as u64 * STATES_PER_EVENT
    }

    /// Raises the limit on states for a sweep that has closed the layers before this one.
    pub(super) fn credit_sweep(&mut self, layer: usize) {
        let credit = self.earned_by(layer - self.window.oldest + CREDITED);
        self.visit_limit = self.visit_limit.max(self.sweep_after.saturating_add(credit));
    }

    #[inline]
    pub(super) fn is_sweeping(&self) -> bool {
        self.visited > self.sweep_after
    }

    /// Asks the survey, if that is due. It gets as long as the search has had, so a good log loses little to it.
    #[inline]
    pub(super) fn is_stuck_for_good(&mut self) -> bool {
        self.visited >= self.stuck_after && {
            let spent = self.visited - self.arrived;
            self.stuck_after = self.visited + spent;
            self.is_refuted(spent.max(LEAST_SURVEYED))
        }
    }

    /// Whether the search has ended without having tried everything.
    pub(super) fn is_in_doubt(&self, stop: &Stop) -> bool {
        match stop {
            Stop::Exhausted => self.haste.is_some() || self.lost.is_some(),
            Stop::Error(error) => error.kind() == ErrorKind::Limit(Limit::States),
            Stop::EndOfLog | Stop::Refuted | Stop::Unreadable(_) => false,
        }
    }

    /// Whether the survey shows, within `allowance` more states, that the frontier can move no further.
    #[cold]
    pub(super) fn is_refuted(&mut self, allowance: u64) -> bool {
        let events = (self.frontier + 1 - self.first_event) as u64;
        if self.frontier == 0 || events <= self.surveyed || self.is_hasty_by_trial() {
            return false;
        }
        let polls = limits::polls();
        let finding = match &mut self.survey {
            Some(survey) => survey.through(events, allowance),
            None => self.survey_of_window().and_then(|mut survey| survey.through(events, allowance)),
        };
        self.work_limit = self.work_limit.saturating_add(limits::polls() - polls);
        limits::limit_work(self.work_limit);
        match finding {
            Some(Finding::Unmatched) => return true,
            // The states in a survey need not be possible, so it takes a behaviour to tell this from a rejection.
            Some(Finding::Unsound) => return !self.window[self.frontier + 1].nodes.is_empty(),
            Some(Finding::Nothing) => self.surveyed = events,
            None => {}
        }
        false
    }

    /// A survey from the oldest layer that is held, which has every state unless some were given up.
    fn survey_of_window(&self) -> Option<Survey<'_>> {
        let (slices, oldest) = (self.slices.filter(|_| self.lost.is_none())?, self.window.oldest);
        let events = (oldest.max(self.first_event)..=self.frontier).map_while(|layer| self.window[layer].event.clone());
        let start = (oldest > 0).then(|| {
            let positions = self.window[oldest].nodes.iter().map(|node| node.position.clone());
            (positions.collect(), (oldest - self.first_event) as u64)
        });
        Some(Survey::new(self.steps, slices, self.options, events, start))
    }
}
