//! The recorded runs of one program, and whether more are worth recording. Costs are counted in the machine's instructions.

use super::tree::{Forest, NONE, Node};
use crate::value::Value;

/// What may be spent on recording before anything has been saved.
const ADVANCE: u64 = 2000;
/// Recording a run takes about this many times as long as the run, and then this much more.
const RECORDING_FACTOR: u64 = 2;
const RECORDING_COST: u64 = 60;
/// What a look that finds nothing costs.
const LOOK_COST: u64 = 4;
/// After this many misses, a tree that has saved less than they cost is tried only once in `SPARSE` times.
const TRIAL: u64 = 512;
const SPARSE: u64 = 16;

pub(super) struct Page {
    pub key: u64,
    pub root: u32,
    saved: u64,
    spent: u64,
    misses: u64,
}

impl Page {
    pub fn new(key: u64) -> Page {
        Page { key, root: NONE, saved: 0, spent: 0, misses: 0 }
    }

    #[inline]
    fn is_worth_a_look(&self) -> bool {
        self.misses < TRIAL || self.saved >= self.misses * LOOK_COST || self.misses.is_multiple_of(SPARSE)
    }

    /// The number of the result for a state.
    #[inline(always)]
    pub fn find(&mut self, forest: &mut Forest, state: &[Value]) -> Option<usize> {
        let root = Some(self.root).filter(|_| self.is_worth_a_look())?;
        let Node::End { result, cost } = *forest.descend(root, state, |_| true)? else { return None };
        self.saved += u64::from(cost);
        Some(result as usize)
    }

    /// Counts a miss, and says whether to record the run. Each earns a little, so that a slow start is not final.
    #[inline]
    pub fn miss(&mut self) -> bool {
        let has_looked = self.is_worth_a_look();
        self.misses += 1;
        has_looked && self.spent <= ADVANCE + self.saved / 2 + self.misses
    }

    pub fn spend(&mut self, cost: u32) {
        self.spent += RECORDING_FACTOR * u64::from(cost) + RECORDING_COST;
    }
}
