//! Where a program's operands are.

use std::cell::OnceCell;
use std::ops::{Index, Range};

use crate::error::Result;
use crate::ir::VarId;
use crate::value::Value;

/// A constant, a local, an intermediate value, or a variable of the current state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register(pub u32);

impl Register {
    const FIRST_VARIABLE: u32 = 1 << 31;

    /// A variable is read where it is, and cannot be written.
    pub fn of_variable(variable: VarId) -> Register {
        Register(Self::FIRST_VARIABLE + variable.0)
    }

    pub fn is_variable(self) -> bool {
        self.variable().is_some()
    }

    pub fn variable(self) -> Option<VarId> {
        self.0.checked_sub(Self::FIRST_VARIABLE).map(VarId)
    }
}

/// The values of a running program.
pub(crate) struct Registers<'a> {
    pub(super) own: &'a mut [Value],
    pub(super) state: &'a [Value],
    pub(super) thunks: &'a mut [u32],
    pub(super) kept: &'a mut [OnceCell<Value>],
}

impl Index<Register> for Registers<'_> {
    type Output = Value;

    #[inline(always)]
    fn index(&self, Register(number): Register) -> &Value {
        match self.own.get(number as usize) {
            Some(value) => value,
            None => &self.state[number.wrapping_sub(Register::FIRST_VARIABLE) as usize],
        }
    }
}

impl Registers<'_> {
    #[inline(always)]
    pub fn put(&mut self, register: Register, value: Value) {
        std::mem::replace(&mut self.own[register.0 as usize], value).discard();
    }

    /// Makes these thunks run again when they are next used.
    #[inline(always)]
    pub(super) fn forget(&mut self, range: Range<usize>) {
        self.thunks[range.clone()].fill(0);
        self.kept.get_mut(range).into_iter().flatten().for_each(|value| drop(value.take()));
    }

    /// None of them may be running.
    #[inline(always)]
    pub fn forget_all(&mut self) {
        if !self.thunks.is_empty() {
            self.forget(0..self.thunks.len());
        }
    }

    /// The value, listed if it can be.
    #[inline(always)]
    pub fn settled(&self, register: Register) -> Result<&Value> {
        self.operand(register, false)
    }

    /// The value as a built-in operator takes it.
    #[inline(always)]
    pub(super) fn operand(&self, register: Register, lazy: bool) -> Result<&Value> {
        match &self[register] {
            value @ Value::Lazy(_) if !lazy => value.settled_view(),
            value => Ok(value),
        }
    }
}
