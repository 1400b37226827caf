//! States, whole and in the making.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::ir::{Instance, Parameter, VarId};
use crate::value::Value;

/// A value for every variable, in the order of `Spec::variables`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State(Arc<[Value]>);

impl State {
    /// A hash of the state. Equal digests do not prove equal states.
    pub fn digest(&self) -> u64 {
        self.iter().fold(0, |hash, value| (hash.rotate_left(26) ^ value.digest()).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    #[inline]
    pub(crate) fn values_mut(&mut self) -> &mut [Value] {
        Arc::make_mut(&mut self.0)
    }
}

impl Deref for State {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl FromIterator<Value> for State {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        State(values.into_iter().collect())
    }
}

impl Hash for State {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.digest());
    }
}

/// What a formula has said of one variable so far.
pub(crate) enum Slot {
    Open,
    /// Unchanged. It saves counting a reference to the old value.
    Same,
    Set(Value),
}

/// The state that a formula is assigning. A slot is opened again when the search backs out of its assignment.
pub(crate) struct Draft<'a> {
    pub before: &'a [Value],
    slots: SmallVec<[RefCell<Slot>; 8]>,
    /// The instance whose parameters have the last slots.
    instance: Instance,
}

impl<'a> Draft<'a> {
    #[inline]
    pub fn new(variables: usize, before: &'a [Value]) -> Self {
        let slots = match variables {
            ..=8 => SmallVec::from_buf_and_len([const { RefCell::new(Slot::Open) }; 8], variables),
            _ => SmallVec::from_vec((0..variables).map(|_| RefCell::new(Slot::Open)).collect()),
        };
        Draft { before, slots, instance: Instance::default() }
    }

    /// A draft in which an instance's variables can be assigned, whatever is substituted for them.
    pub fn within(instance: Instance, variables: usize, before: &'a [Value]) -> Self {
        Draft { instance, ..Draft::new(variables + instance.parameters as usize, before) }
    }

    #[inline]
    pub fn slot_of(&self, Parameter { instance, index }: Parameter) -> Option<VarId> {
        let own = self.instance;
        (instance == own.id && index < own.parameters).then(|| VarId(self.slots.len() as u32 - own.parameters + index))
    }

    #[inline]
    pub fn is_open(&self, variable: VarId) -> bool {
        matches!(*self.slots[variable.0 as usize].borrow(), Slot::Open)
    }

    #[inline]
    pub fn put(&self, variable: VarId, slot: Slot) {
        self.slots[variable.0 as usize].replace(slot);
    }

    #[inline]
    pub fn get(&self, variable: VarId) -> Option<Value> {
        match &*self.slots[variable.0 as usize].borrow() {
            Slot::Open => None,
            Slot::Same => Some(self.before[variable.0 as usize].clone()),
            Slot::Set(value) => Some(value.clone()),
        }
    }

    /// The state, or the first variable that has no value.
    #[inline]
    pub fn finish(&self) -> Result<State, VarId> {
        let variables = (0..self.slots.len() as u32).map(VarId);
        match variables.clone().find(|&variable| self.is_open(variable)) {
            Some(open) => Err(open),
            None => Ok(variables.map(|variable| self.get(variable).unwrap_or(Value::False)).collect()),
        }
    }

    /// A copy of the assignments so far.
    pub fn snapshot(&self) -> Vec<Option<Value>> {
        (0..self.slots.len() as u32).map(|variable| self.get(VarId(variable))).collect()
    }
}
