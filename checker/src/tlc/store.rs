//! The states found so far.
//!
//! Variables take far fewer values than there are states, so each value is kept once and a state is a row of their
//! numbers. Comparing rows is exact, and a variable that a step leaves alone costs nothing.

use std::slice;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tlatrace_evaluator::error::Result;
use tlatrace_evaluator::spec::Spec;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::Successor;
use tlatrace_evaluator::value::Value;

use super::table::{Id, NONE, Table};

/// How many values a worker finds without taking a lock.
const CACHED: usize = 1 << 14;

/// How many results of recorded writes a worker remembers.
const MAX_WRITTEN: usize = 1 << 20;

/// The numbers of a state's values.
pub type Row = SmallVec<[Id; 16]>;

/// Every distinct state, with the state that it was first reached from.
pub struct Store {
    values: Table<Value>,
    /// What tells a state from the others, then its values unless they are that, then its parent.
    states: Table<Id>,
    /// Where in a row the values start.
    offset: usize,
}

impl Store {
    pub fn new(spec: &Spec, symmetric: bool) -> Self {
        let variables = spec.variables.len();
        let offset = match spec.view {
            Some(_) => 1,
            None if symmetric => variables,
            None => 0,
        };
        Store { values: Table::new(1), states: Table::new(offset + variables + 1), offset }
    }

    /// The number of the state that `key` identifies, and whether it is new, in which case it has these values.
    #[inline]
    pub fn add(&self, key: &[Id], row: &[Id], parent: Id) -> Result<(Id, bool)> {
        let mix = |hash: u64, &id: &Id| (hash ^ hash >> 29 ^ u64::from(id)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = mix(key.iter().fold(1, mix), &0);
        self.states.insert(hash, key, |cells| {
            if self.offset > 0 {
                cells.extend_from_slice(row);
            }
            cells.push(parent);
        })
    }

    /// A state's values, and its parent.
    pub fn row(&self, state: Id) -> (Row, Id) {
        self.states.read(state, |cells| (Row::from_slice(&cells[self.offset..cells.len() - 1]), cells[cells.len() - 1]))
    }

    pub fn state(&self, state: Id) -> State {
        self.row(state).0.iter().map(|&id| self.value(id)).collect()
    }

    /// The states from an initial one to `last`, which may be `NONE`.
    pub fn path(&self, mut last: Id) -> Vec<State> {
        let mut states = Vec::new();
        while last != NONE {
            states.push(self.state(last));
            last = self.row(last).1;
        }
        states.reverse();
        states
    }

    fn value(&self, id: Id) -> Value {
        self.values.read(id, |cells| cells[0].clone())
    }
}

/// One worker's way to the store's values. It keeps the copies that the worker made, so that workers seldom count
/// references to the same one.
pub struct Values<'a> {
    store: &'a Store,
    by_digest: Box<[(Id, Value)]>,
    by_id: Box<[(Id, Value)]>,
    /// What a recorded write makes of a value.
    written: FxHashMap<(u64, Id), Id>,
}

impl<'a> Values<'a> {
    pub fn new(store: &'a Store) -> Self {
        let empty = || vec![(NONE, Value::False); CACHED].into_boxed_slice();
        Values { store, by_digest: empty(), by_id: empty(), written: FxHashMap::default() }
    }

    /// The number of a value.
    #[inline(always)]
    pub fn id(&mut self, value: &Value) -> Result<Id> {
        let digest = value.digest();
        let cached = &self.by_digest[digest as usize % CACHED];
        if cached.0 == NONE || cached.1 != *value {
            return self.fetch(digest, value);
        }
        Ok(cached.0)
    }

    #[inline(never)]
    fn fetch(&mut self, digest: u64, value: &Value) -> Result<Id> {
        let (id, _) = self.store.values.insert(digest, slice::from_ref(value), |_| ())?;
        self.by_digest[digest as usize % CACHED] = (id, value.clone());
        self.by_id[id as usize % CACHED] = (id, value.clone());
        Ok(id)
    }

    /// Makes `row` that of a state, given that of the state before it.
    #[inline]
    pub fn row(&mut self, state: &State, before: Option<(&State, &Row)>, row: &mut Row) -> Result<()> {
        row.clear();
        for (variable, value) in state.iter().enumerate() {
            row.push(match before {
                Some((before, ids)) if before[variable].is(value) => ids[variable],
                _ => self.id(value)?,
            });
        }
        Ok(())
    }

    /// Adds to `rows` that of a recorded successor, mostly without building it. False if it has to be found afresh.
    #[inline]
    pub fn row_after(
        &mut self,
        successor: &Successor,
        (from, ids): (&State, &Row),
        rows: &mut Vec<Id>,
    ) -> Result<bool> {
        for (variable, (write, &old)) in successor.numbers().iter().zip(ids).enumerate() {
            let Some(write) = *write else {
                rows.push(old);
                continue;
            };
            if let Some(&new) = self.written.get(&(write, old)) {
                rows.push(new);
                continue;
            }
            let Some(value) = successor.value_after(variable, from) else { return Ok(false) };
            if self.written.len() == MAX_WRITTEN {
                self.written.clear();
            }
            let new = self.id(&value)?;
            self.written.insert((write, old), new);
            rows.push(new);
        }
        Ok(true)
    }

    pub fn state(&mut self, row: &[Id]) -> State {
        let value = |&id: &Id| {
            let cached = &mut self.by_id[id as usize % CACHED];
            if cached.0 != id {
                *cached = (id, self.store.value(id));
            }
            cached.1.clone()
        };
        row.iter().map(value).collect()
    }
}
