//! Letting go of the past: closing old choices, so that their layers can be dropped.

use tlatrace_evaluator::error::{Error, ErrorKind, Result};
use tlatrace_evaluator::limits::{self, Limit};

use super::{IN_STEP, STATES_PER_EVENT, Search};
use crate::outcome::Step;

/// Old choices are seen to once in this many events. Going back and forth more often would cost more than the work
/// itself, since invariants are checked by difference from the last state.
pub(super) const PERIOD: usize = 256;
/// Catching up stops after this many new states, so that it adds little to the cost of a log that is accepted, or
/// at a task that is more work than this.
const CATCH_UP_STATES: u64 = 2 * PERIOD as u64;
const CATCH_UP_WORK: u64 = 1_000_000;
/// Past both of these, the oldest open choices are closed: tried to their end, or else given up.
pub(super) const HELD_LAYERS: usize = 4096;
const HELD_NODES: usize = 200_000;

impl Search<'_> {
    /// Called after each event.
    #[inline]
    pub(super) fn drop_past(&mut self) -> Result<()> {
        self.closing_allowance = self.closing_allowance.saturating_add(STATES_PER_EVENT);
        let is_due = self.frontier.is_multiple_of(PERIOD);
        if is_due && self.lost.is_none() && self.haste.is_none() {
            self.catch_up()?;
            self.consider_haste();
        }
        loop {
            let (oldest, crowded) = (self.window.oldest, self.window.nodes > HELD_NODES);
            let held = self.frontier - oldest;
            if !self.window[oldest].has_tasks() {
                if held <= if crowded { 2 } else { Step::WINDOW } {
                    return Ok(());
                }
            } else if self.haste.is_some_and(|recalled| held > recalled) {
                self.forget_tasks(oldest);
            } else if is_due && crowded && held > HELD_LAYERS {
                self.close_oldest()?;
            } else {
                return Ok(());
            }
            self.window.drop_oldest();
        }
    }

    #[inline]
    fn forget_tasks(&mut self, layer: usize) {
        for open in &mut self.open {
            open.remove(&layer);
        }
    }

    /// Finishes the oldest layer's tasks if the allowance covers it, and otherwise gives them up.
    #[cold]
    fn close_oldest(&mut self) -> Result<()> {
        let (oldest, before) = (self.window.oldest, self.visited);
        if self.lost.is_none() {
            self.renew_limits();
            self.visit_limit =
                self.visit_limit.min(before.saturating_add(self.closing_allowance.min(HELD_NODES as u64)));
            match self.finish(oldest) {
                Err(error) if matches!(error.kind(), ErrorKind::Limit(Limit::States)) => {
                    let message = "the log left too many states possible to keep them all, and none of those kept fits";
                    self.lost = Some((Error::of(ErrorKind::Limit(Limit::States), message), oldest));
                }
                finished => finished?,
            }
            self.closing_allowance = self.closing_allowance.saturating_sub(self.visited - before);
            self.note_tasks(oldest + 1);
            self.renew_limits();
        }
        self.forget_tasks(oldest);
        Ok(())
    }

    /// Runs every task of a layer.
    pub(super) fn finish(&mut self, layer: usize) -> Result<()> {
        while let Some(task) = self.window[layer].tasks.iter_mut().find_map(|tasks| tasks.pop_front()) {
            self.expand(layer, task, HELD_NODES)?;
        }
        Ok(())
    }

    /// Runs some of the tasks that were left behind, oldest first. After a burst of choices
    /// that soon merge, this puts the search back in step with the log.
    #[cold]
    fn catch_up(&mut self) -> Result<()> {
        let until = self.visited + CATCH_UP_STATES;
        let oldest_open = self.open.iter().filter_map(|open| open.first()).min().copied();
        for layer in oldest_open.unwrap_or(self.frontier)..self.frontier {
            while self.may_catch_up
                && self.visited < until
                && let Some(queue) = self.window[layer].tasks.iter().position(|tasks| !tasks.is_empty())
                && let Some(task) = self.window[layer].tasks[queue].pop_front()
            {
                self.renew_limits();
                match limits::within_work(CATCH_UP_WORK, || self.expand(layer, task, IN_STEP)) {
                    Some(expanded) => expanded?,
                    None => {
                        self.window[layer].tasks[queue].push_back(task);
                        self.may_catch_up = false;
                    }
                }
            }
            self.note_tasks(layer);
            if self.window[layer].has_tasks() {
                self.note_tasks(layer + 1);
                break;
            }
        }
        self.renew_limits();
        Ok(())
    }
}
