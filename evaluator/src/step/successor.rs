//! A recorded step, which can be taken from any state that agrees with what was read to find it.

use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Emit;
use crate::ir::DefId;
use crate::replay::Write;
use crate::state::State;
use crate::value::Value;

/// What a step does to each variable.
pub struct Successor {
    pub(super) writes: Box<[Write]>,
    pub(super) calls: Box<[DefId]>,
    /// No other step matches the event that it was recorded for.
    pub(super) is_alone: bool,
    pub(super) change: Option<Change>,
    pub(super) numbers: Box<[Option<u64>]>,
}

/// Steps with the same number replace the same items of the same variables, from the same values to the same values,
/// and leave all else as it is.
#[derive(Clone, Copy)]
pub struct Change(pub(crate) u64);

impl Change {
    pub(super) fn fresh() -> Change {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Change(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Successor {
    /// The operators that it goes through.
    #[inline]
    pub fn calls(&self) -> &[DefId] {
        &self.calls
    }

    /// None unless it only replaces items whose old values were read.
    #[inline]
    pub fn change(&self) -> Option<Change> {
        self.change
    }

    /// Takes a step that has a [`change`](Self::change), and copies only the parts of the state that are shared.
    #[inline]
    pub fn take(&self, state: &mut State) {
        for (write, value) in self.writes.iter().zip(state.values_mut()) {
            write.apply(value).expect("the items that were read are there");
        }
    }

    /// In a listing, a number for each variable, or None if it is unchanged. Among the steps that one stepper gives,
    /// the same number makes the same of the same value.
    #[inline]
    pub fn numbers(&self) -> &[Option<u64>] {
        &self.numbers
    }

    /// The next value of the variable at an index. None if the step has to be found afresh.
    pub fn value_after(&self, variable: usize, from: &State) -> Option<Value> {
        self.writes[variable].after(&from[variable])
    }

    /// The next state, likewise.
    #[inline]
    pub fn after(&self, from: &State) -> Option<State> {
        let mut fits = true;
        let next = |(write, old): (&Write, &Value)| {
            write.after(old).unwrap_or_else(|| {
                fits = false;
                Value::False
            })
        };
        let state: State = self.writes.iter().zip(from.iter()).map(next).collect();
        fits.then_some(state)
    }
}

/// Emits recorded successors. False if one cannot be made from this state, so that the program has to run after all.
#[inline]
pub(super) fn replay(successors: &[Rc<Successor>], from: &State, emit: &mut Emit) -> bool {
    for successor in successors {
        let Some(state) = successor.after(from) else { return false };
        if emit(state, &successor.calls).is_break() {
            break;
        }
    }
    true
}
