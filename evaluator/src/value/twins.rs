//! Remembering that two values are equal, where that took long to find out.
//!
//! A value whose parts are shared may have exponentially many paths, and a value that grows is compared again and
//! again. Once their parts are known to be twins, comparing two such values costs what is new in them.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A comparison that takes less work than this is quick enough to do again.
const WORTH_REMEMBERING: usize = 64;
const ITEMS_FOR_EACH_UNIT: usize = 8;

thread_local! {
    static WORK: Cell<usize> = const { Cell::new(0) };
}

/// Zero, or a number that only values which have been compared and found equal share. It is no hash.
#[derive(Default)]
pub(super) struct Mark(AtomicU32);

impl Mark {
    #[inline(always)]
    pub fn matches(&self, other: &Mark) -> bool {
        let mine = self.0.load(Relaxed);
        mine != 0 && mine == other.0.load(Relaxed)
    }

    /// Makes twins of two equal values. The older number wins, so that many equal values come to share one.
    #[cold]
    pub fn join(&self, other: &Mark) {
        static LAST: AtomicU32 = AtomicU32::new(0);
        let known = [self, other].map(|mark| mark.0.load(Relaxed)).into_iter().filter(|&mark| mark != 0).min();
        // A number is never used twice. If they run out, comparisons are only slower.
        let fresh = || LAST.fetch_update(Relaxed, Relaxed, |last| last.checked_add(1)).ok().map(|last| last + 1);
        if let Some(mark) = known.or_else(fresh) {
            self.0.store(mark, Relaxed);
            other.0.store(mark, Relaxed);
        }
    }
}

/// Runs a comparison of this many items, and says whether it took long, with all those that it led to.
#[inline(always)]
pub(super) fn measured<T>(items: usize, compare: impl FnOnce() -> T) -> (T, bool) {
    let before = WORK.get();
    WORK.set(before.wrapping_add(1 + items / ITEMS_FOR_EACH_UNIT));
    let answer = crate::limits::with_stack(compare);
    (answer, WORK.get().wrapping_sub(before) >= WORTH_REMEMBERING)
}
