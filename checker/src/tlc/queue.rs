//! The states whose successors have yet to be found.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

use super::table::{Id, lock};

/// The most states that a worker takes at once.
const BATCH: usize = 64;

/// A state, and how many states the behaviour that reached it has.
#[derive(Clone, Copy)]
pub struct Pending {
    pub state: Id,
    pub level: u32,
}

/// Breadth first, workers finish one level before any starts the next, so that a state's level and the depth of the
/// search do not depend on their timing.
pub struct Queue {
    inner: Mutex<Inner>,
    changed: Condvar,
    workers: usize,
    depth_first: bool,
}

struct Inner {
    pending: VecDeque<Pending>,
    /// The level of the last batch.
    level: u32,
    busy: usize,
    waiting: usize,
    closed: bool,
}

impl Queue {
    pub fn new(initial: Vec<Pending>, workers: usize, depth_first: bool) -> Self {
        let inner = Inner { pending: initial.into(), level: 1, busy: 0, waiting: 0, closed: false };
        Queue { inner: Mutex::new(inner), changed: Condvar::new(), workers, depth_first }
    }

    /// Hands in a finished batch with what it led to, and takes the next. False when the search is over.
    pub fn exchange(&self, batch: &mut Vec<Pending>, found: &mut Vec<Pending>) -> bool {
        let mut inner = lock(&self.inner);
        inner.pending.extend(found.drain(..));
        inner.busy -= usize::from(!batch.is_empty());
        batch.clear();
        while !inner.closed {
            if self.depth_first {
                batch.extend(inner.pending.pop_back());
            } else {
                if let (0, Some(first)) = (inner.busy, inner.pending.front()) {
                    inner.level = first.level;
                }
                let share = inner.pending.len().div_ceil(self.workers).min(BATCH);
                let count = inner.pending.iter().take(share).take_while(|next| next.level == inner.level).count();
                batch.extend(inner.pending.drain(..count));
            }
            if !batch.is_empty() {
                inner.busy += 1;
                let more = inner.pending.front().is_some_and(|next| self.depth_first || next.level == inner.level);
                if more && inner.waiting > 0 {
                    self.changed.notify_one();
                }
                return true;
            } else if inner.busy == 0 {
                break;
            }
            inner.waiting += 1;
            inner = self.changed.wait(inner).unwrap_or_else(PoisonError::into_inner);
            inner.waiting -= 1;
        }
        false
    }

    /// A guard that ends the search for every worker when it drops, even in a panic.
    pub fn closer(&self) -> Closer<'_> {
        Closer(self)
    }
}

/// See [`Queue::closer`].
pub struct Closer<'a>(&'a Queue);

impl Drop for Closer<'_> {
    fn drop(&mut self) {
        lock(&self.0.inner).closed = true;
        self.0.changed.notify_all();
    }
}
