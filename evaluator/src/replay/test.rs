//! A probe as the nodes of a tree use it.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::Probe;
use crate::value::Value;

/// The first outcomes are the booleans.
const BOOLEANS: u32 = 2;

/// A probe, with a number for each value that it has read. All the trees share it, so a state is probed once.
pub(super) struct Test {
    probe: Probe,
    hints: [Cell<u8>; 2],
    outcomes: FxHashMap<Value, u32>,
    turn: u64,
    outcome: Option<u32>,
}

impl Test {
    pub fn new(probe: Probe) -> Test {
        Test { probe, hints: Default::default(), outcomes: FxHashMap::default(), turn: 0, outcome: None }
    }

    /// The number of a value, and whether it is new.
    pub fn learn(&mut self, value: Value) -> (u32, bool) {
        let next = BOOLEANS + self.outcomes.len() as u32;
        let outcome = boolean_outcome(&value).unwrap_or_else(|| *self.outcomes.entry(value).or_insert(next));
        self.turn = 0;
        (outcome, outcome == next)
    }

    /// None if it has not read this before. `turn` is the state's number.
    #[inline]
    pub fn outcome(&mut self, turn: u64, state: &[Value]) -> Option<u32> {
        if self.turn != turn {
            self.take(turn, state);
        }
        self.outcome
    }

    #[inline(never)]
    fn take(&mut self, turn: u64, state: &[Value]) {
        let outcome = match self.probe.read_hinted(state, &self.hints) {
            None | Some(Value::Lazy(_)) => None,
            Some(value) => boolean_outcome(value).or_else(|| self.outcomes.get(value).copied()),
        };
        (self.turn, self.outcome) = (turn, outcome);
    }
}

#[inline(always)]
fn boolean_outcome(value: &Value) -> Option<u32> {
    match value {
        Value::False => Some(0),
        Value::True => Some(1),
        _ => None,
    }
}
