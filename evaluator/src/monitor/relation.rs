//! A property's `[A]_v`, checked on every step in the quicker of two ways.
//!
//! Compiled code tries every member of a quantifier, and the interpreter narrows them first. Either may be several
//! times quicker, so now and then both are timed. The code can only say that a step is allowed.

use std::time::{Duration, Instant};

use crate::error::Result;
use crate::ir::Expr;
use crate::limits;
use crate::machine::Predicate;
use crate::state::State;
use crate::step::Steps;

/// Timing begins once the code is compiled. The first steps of a log are seldom typical, so it goes on ever more sparsely.
const FIRST_TIMED: u64 = 40;
const DENSITY: u64 = 16;
const MAX_GAP: u64 = 127;
/// The code is given up on after this many members.
const MAX_WORK: u64 = 1000;

pub(super) struct Relation {
    action: Expr,
    predicate: Predicate,
    steps: u64,
    next_timed: u64,
    compiled_time: Duration,
    narrowed_time: Duration,
}

impl Relation {
    pub fn new(action: Expr) -> Self {
        let (compiled_time, narrowed_time) = Default::default();
        Relation {
            action,
            predicate: Predicate::for_property(action),
            steps: 0,
            next_timed: FIRST_TIMED,
            compiled_time,
            narrowed_time,
        }
    }

    pub fn holds(&mut self, steps: &Steps, from: &State, to: &State) -> Result<bool> {
        if steps.plain {
            return steps.holds(self.action, from, to);
        }
        self.predicate.warm_up(steps.model, true);
        self.steps += 1;
        let mut is_plainly_allowed = || {
            let run = || Ok(self.predicate.run(steps.model, from, Some(to)));
            matches!(limits::within_work(MAX_WORK, run), Some(Ok(Some(true))))
        };
        if self.steps < self.next_timed {
            let is_allowed = self.compiled_time < self.narrowed_time && is_plainly_allowed();
            return if is_allowed { Ok(true) } else { steps.holds(self.action, from, to) };
        }
        self.next_timed += (self.steps / DENSITY).min(MAX_GAP);
        let start = Instant::now();
        let holds = steps.holds(self.action, from, to);
        let narrowed = start.elapsed();
        let compiled = if is_plainly_allowed() { start.elapsed() - narrowed } else { start.elapsed() };
        // Older timings count for less, since states grow.
        self.compiled_time = self.compiled_time * 31 / 32 + compiled;
        self.narrowed_time = self.narrowed_time * 31 / 32 + narrowed;
        holds
    }
}
