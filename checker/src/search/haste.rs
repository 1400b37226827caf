//! When the search turns hasty: it follows one behaviour, and forgets old choices.
//!
//! Only a rejection needs every state. So haste pays on a long log that can be read again, if it keeps several states
//! possible, or if it takes most of the work to show that it does not.

use tlatrace_evaluator::demand::Route;

use super::Search;
use super::past::{HELD_LAYERS, PERIOD};
use crate::outcome::Step;

/// The search turns hasty after `HELD_LAYERS` events that took at least this many states each, unless only one is left.
const COSTLY: u64 = 2;
/// Or after a trial in which it took this many times as much work to rule out a second step as to find the first,
const IN_VAIN: u64 = 2;
/// and at least this much for each event, since a hasty search cannot stride.
const LEAST_IN_VAIN: u64 = 32;
/// How far back that haste can go. There has hardly been a choice to return to, and the events may be large.
const RECALLED: usize = Step::WINDOW;

/// The work that has gone into steps, up to the first successor of each state and after it.
#[derive(Default)]
pub(super) struct Trial {
    pub finding: u64,
    pub ruling_out: u64,
}

impl Search<'_> {
    /// A stride is thorough, and measures no work. Only an event that names no action leaves much to rule out, so only
    /// that is kept from a stride during the trial.
    #[inline]
    pub(super) fn is_free_to_stride(&self) -> bool {
        let next = self.window[self.frontier].event.as_ref();
        let is_on_trial = self.frontier < PERIOD
            && self.may_try_haste()
            && next.is_some_and(|next| next.event().demand.route == Route::Any);
        !is_on_trial && !self.is_hasty_by_trial()
    }

    /// Such a search asks no survey. A thorough one costs no more, and its report knows every state.
    #[inline]
    pub(super) fn is_hasty_by_trial(&self) -> bool {
        self.haste == Some(RECALLED)
    }

    fn may_try_haste(&self) -> bool {
        self.options.may_hasten && self.survey.is_some()
    }

    /// Called once in `PERIOD` events.
    #[cold]
    pub(super) fn consider_haste(&mut self) {
        let is_settled = self.open[0].is_empty() && self.window[self.frontier].nodes.len() == 1;
        if self.frontier == PERIOD && self.may_try_haste() {
            let Trial { finding, ruling_out } = self.trial;
            let is_vain = is_settled && self.visited < COSTLY * PERIOD as u64;
            let is_costly = ruling_out >= (IN_VAIN * finding).max(LEAST_IN_VAIN * PERIOD as u64);
            self.haste = (is_vain && is_costly).then_some(RECALLED);
        } else if self.options.may_hasten && self.frontier.is_multiple_of(HELD_LAYERS) {
            let (frontier, visited) = std::mem::replace(&mut self.considered, (self.frontier, self.visited));
            let is_costly = self.visited - visited >= COSTLY * (self.frontier - frontier) as u64;
            self.haste = (!is_settled && is_costly).then_some(HELD_LAYERS);
        }
    }
}
