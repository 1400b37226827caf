//! What a step did to a variable.
#![expect(unpredictable_function_pointer_comparisons, reason = "an operator with two addresses is only numbered twice")]

use super::{Look, Probe};
use crate::error::Result;
use crate::ir::VarId;
use crate::value::Value;

/// How a variable's next value comes from its present one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Write {
    /// It does not depend on more of it than was read.
    Set(Value),
    /// By these edits, in order. With none it is unchanged.
    Edited(Box<[Edit]>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Edit {
    /// `[old EXCEPT ![key] = value]`.
    Put(Value, Value),
    /// A built-in operator and its second operand, as in `old \cup {m}`.
    Apply(fn(&Value, &Value) -> Result<Value>, Value),
}

impl Write {
    /// None where a program would have failed, or met a lazy value.
    #[inline]
    pub fn after(&self, old: &Value) -> Option<Value> {
        let edits = match self {
            Write::Set(value) => return Some(value.clone()),
            Write::Edited(edits) => edits,
        };
        let [first, rest @ ..] = &edits[..] else { return Some(old.clone()) };
        let mut new = first.after(old)?;
        rest.iter().try_for_each(|edit| edit.apply(&mut new))?;
        Some(new)
    }

    /// The same in place, as far as nothing else holds the value.
    #[inline]
    pub fn apply(&self, value: &mut Value) -> Option<()> {
        match self {
            Write::Set(_) => self.after(value).map(|new| *value = new),
            Write::Edited(edits) => edits.iter().try_for_each(|edit| edit.apply(value)),
        }
    }

    /// Whether it only replaces items of a variable, whose old values are among these reads.
    pub fn is_fixed_by(&self, variable: VarId, reads: &[Probe]) -> bool {
        let is_read =
            |key: &Value| reads.iter().any(|read| read.covers(&Probe { variable, look: Look::At(key.clone()) }));
        matches!(self, Write::Edited(edits) if edits.iter().all(|edit| matches!(edit, Edit::Put(key, _) if is_read(key))))
    }

    pub fn values_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Write::Set(value) => vec![value],
            Write::Edited(edits) => edits.iter_mut().flat_map(Edit::values_mut).flatten().collect(),
        }
    }
}

impl Edit {
    #[inline]
    fn after(&self, old: &Value) -> Option<Value> {
        match self {
            Edit::Put(key, value) => Some(old.with_value_at(old.position(key)?, value.clone())),
            Edit::Apply(..) if old.shape().is_some() => None,
            Edit::Apply(run, operand) => run(old, operand).ok().filter(|new| new.shape().is_none()),
        }
    }

    #[inline]
    fn apply(&self, old: &mut Value) -> Option<()> {
        if !matches!(self, Edit::Put(key, value) if old.edit_value_at(old.position(key)?, |item| item.clone_from(value)))
        {
            *old = self.after(old)?;
        }
        Some(())
    }

    fn values_mut(&mut self) -> [Option<&mut Value>; 2] {
        match self {
            Edit::Put(key, value) => [Some(key), Some(value)],
            Edit::Apply(_, operand) => [Some(operand), None],
        }
    }
}
