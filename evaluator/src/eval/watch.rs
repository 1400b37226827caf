//! Watching how a bound variable is used, so that one evaluation can stand for many values of it.

use std::cell::Cell;

use super::note_provisional_read;
use crate::value::Value;

/// A bound variable whose uses are noted.
pub(crate) struct Watch<'a> {
    value: Value,
    /// Counts the reads of the value itself, as opposed to comparisons with it.
    reads: &'a Cell<u64>,
    /// For an integer that runs upwards: the least greater value for which the evaluation might go another way.
    horizon: Option<&'a Cell<i64>>,
}

impl<'a> Watch<'a> {
    pub fn new(value: Value, reads: &'a Cell<u64>, horizon: Option<&'a Cell<i64>>) -> Self {
        Watch { value, reads, horizon }
    }

    #[inline]
    pub(super) fn read(&self) -> &Value {
        note_provisional_read();
        self.reads.set(self.reads.get() + 1);
        if let (Some(horizon), Value::Int(value)) = (self.horizon, &self.value) {
            horizon.set(horizon.get().min(value.saturating_add(1)));
        }
        &self.value
    }

    #[inline]
    pub(super) fn may_jump(&self) -> bool {
        self.horizon.is_some()
    }

    /// The value, if it is an integer that may jump, for a test whose outcome can change only on reaching `edges`.
    #[inline]
    pub(super) fn compared(&self, edges: [i64; 2]) -> Option<i64> {
        let (Some(horizon), &Value::Int(value)) = (self.horizon, &self.value) else { return None };
        note_provisional_read();
        horizon.set(edges.into_iter().filter(|&edge| edge > value).fold(horizon.get(), i64::min));
        Some(value)
    }
}
