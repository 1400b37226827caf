//! The values of costly state functions, carried from one run to the next while the variables that they mention stay.

use super::registers::{Register, Registers};
use crate::value::Value;

/// The thunk of a state function.
pub(super) struct Carried {
    thunk: usize,
    /// Where its variables are, and what they were in the last run.
    inputs: Box<[(Register, Value)]>,
}

impl Carried {
    pub fn new(thunk: u32, inputs: impl Iterator<Item = Register>) -> Carried {
        Carried { thunk: thunk as usize, inputs: inputs.map(|input| (input, Value::False)).collect() }
    }

    pub fn thunk(&self) -> usize {
        self.thunk
    }

    /// Notes this run's inputs, and says whether they are the last run's.
    fn still_holds(&mut self, at: &Registers) -> bool {
        let mut holds = true;
        for (input, last) in &mut self.inputs {
            if !last.is(&at[*input]) {
                last.clone_from(&at[*input]);
                holds = false;
            }
        }
        holds
    }
}

/// Forgets every thunk but those that still hold. `carried` is in the order of its thunks.
#[inline(never)]
pub(super) fn forget_others(carried: &mut [Carried], at: &mut Registers) {
    let mut from = 0;
    for function in carried {
        if function.still_holds(at) {
            at.forget(from..function.thunk);
            from = function.thunk + 1;
        }
    }
    at.forget(from..at.thunks.len());
}
