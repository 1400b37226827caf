//! One read of a state.

use std::cell::Cell;

use crate::ir::VarId;
use crate::value::Value;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Probe {
    pub variable: VarId,
    pub look: Look,
}

/// Which part of a variable is read.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Look {
    Whole,
    /// `f[a]`.
    At(Value),
    /// `f[a][b]`.
    Within(Value, Value),
    /// `a \in S`.
    Has(Value),
}

impl Probe {
    /// None unless the variable is listed and has that part.
    pub fn read<'s>(&self, state: &'s [Value]) -> Option<&'s Value> {
        self.read_hinted(state, &Default::default())
    }

    /// `hints` remember where the keys were.
    #[inline(always)]
    pub(super) fn read_hinted<'s>(&self, state: &'s [Value], hints: &[Cell<u8>; 2]) -> Option<&'s Value> {
        let value = &state[self.variable.0 as usize];
        match &self.look {
            Look::Whole => Some(value),
            Look::At(key) => value.get_hinted(key, &hints[0]),
            Look::Within(first, second) => value.get_hinted(first, &hints[0])?.get_hinted(second, &hints[1]),
            Look::Has(_) if !matches!(value, Value::Set(_)) => None,
            Look::Has(member) => Some(if value.contains(member).ok()? { &Value::True } else { &Value::False }),
        }
    }

    /// Whether what this reads decides what the other does.
    pub fn covers(&self, other: &Probe) -> bool {
        self.variable == other.variable
            && match (&self.look, &other.look) {
                (Look::Whole, _) => true,
                (Look::At(key), Look::Within(first, _)) => key == first,
                (look, other) => look == other,
            }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &Value> {
        let keys = match &self.look {
            Look::Whole => [None, None],
            Look::At(key) | Look::Has(key) => [Some(key), None],
            Look::Within(first, second) => [Some(first), Some(second)],
        };
        keys.into_iter().flatten()
    }
}
