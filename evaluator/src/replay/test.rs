//! A probe as the nodes of a tree use it.

use std::cell::Cell;

use hashbrown::HashTable;

use super::Probe;
use crate::value::{Value, scan};

/// The first outcomes are the booleans.
const BOOLEANS: u32 = 2;

/// A probe, with a number for each value that it has read. All the trees share it, so a state is probed once.
pub(super) struct Test {
    probe: Probe,
    hints: [Cell<u8>; 2],
    /// The values in the order of their numbers, and where each is.
    values: Vec<Value>,
    places: HashTable<u32>,
    turn: u64,
    outcome: Option<u32>,
}

impl Test {
    pub fn new(probe: Probe) -> Test {
        Test { probe, hints: Default::default(), values: Vec::new(), places: HashTable::new(), turn: 0, outcome: None }
    }

    /// The number of a value, and whether it is new.
    pub fn learn(&mut self, value: Value) -> (u32, bool) {
        self.turn = 0;
        if let Some(known) = self.number_of(&value) {
            return (known, false);
        }
        let place = self.values.len() as u32;
        self.places.insert_unique(value.digest(), place, |&place| self.values[place as usize].digest());
        self.values.push(value);
        (BOOLEANS + place, true)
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
        self.turn = turn;
        self.outcome = match self.probe.read_hinted(state, &self.hints) {
            Some(value) => self.number_of(value),
            None => None,
        };
    }

    #[inline(always)]
    fn number_of(&self, value: &Value) -> Option<u32> {
        let place = match value {
            Value::False => return Some(0),
            Value::True => return Some(1),
            Value::Lazy(_) => None,
            _ if let Some(place) = scan(&self.values, value) => place.map(|place| place as u32),
            _ => self.look_up(value),
        };
        Some(BOOLEANS + place?)
    }

    #[inline(never)]
    fn look_up(&self, value: &Value) -> Option<u32> {
        self.places.find(value.digest(), |&place| self.values[place as usize] == *value).copied()
    }
}
