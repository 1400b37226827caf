//! Whether the runs of one program are worth recording. Costs are counted in instructions of the machine.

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
    /// Zero until a run has been recorded.
    pub root: u32,
    saved: u64,
    spent: u64,
    misses: u64,
}

impl Page {
    pub fn new(key: u64) -> Page {
        Page { key, root: 0, saved: 0, spent: 0, misses: 0 }
    }

    #[inline]
    pub fn is_worth_a_look(&self) -> bool {
        self.misses < TRIAL || self.saved >= self.misses * LOOK_COST || self.misses.is_multiple_of(SPARSE)
    }

    #[inline]
    pub fn hit(&mut self, cost: u32) {
        self.saved += u64::from(cost);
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
