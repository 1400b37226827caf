//! Writing a program: its registers, labels and instructions.

use std::cell::OnceCell;

use super::carry::Carried;
use super::lazy::Thunks;
use super::op::{Instruction, Op};
use super::registers::Register;
use super::{Program, give_up};
use crate::error::Result;
use crate::eval::{Env, Eval, Source};
use crate::ir::{Binder, VarId};
use crate::value::Value;

/// A place in the code, which may not have been reached yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Label(u32);

pub(crate) struct Coder<'a, Q> {
    pub(super) eval: Eval<'a>,
    code: Vec<Instruction<Q>>,
    /// What each register holds from the start, if it is a constant.
    registers: Vec<Option<Value>>,
    labels: Vec<u32>,
    pub(super) thunks: Thunks,
    /// By variable: where its next value is, once it has been assigned. Empty in a state formula.
    pub(super) next: Vec<Option<Register>>,
    pub(super) primed: bool,
    /// Nothing is assigned: the next state is given whole.
    pub(super) next_is_known: bool,
    /// The next `[A]_v` is a property's, whose `A` need not be evaluated on a stuttering step.
    pub(super) stutter_first: bool,
    /// How many more nodes may be compiled.
    budget: u32,
}

impl<'a, Q> Coder<'a, Q> {
    /// The first `reserved` registers are the caller's to fill.
    pub fn new(eval: Eval<'a>, reserved: usize, budget: u32) -> Self {
        Coder {
            eval,
            code: Vec::new(),
            registers: vec![None; reserved],
            labels: Vec::new(),
            thunks: Thunks::default(),
            next: Vec::new(),
            primed: false,
            next_is_known: false,
            stutter_first: false,
            budget,
        }
    }

    /// A coder for an action, in which no variable has been assigned yet.
    pub fn for_action(eval: Eval<'a>, budget: u32) -> Self {
        Coder { next: vec![None; eval.model.spec.variables.len()], ..Coder::new(eval, 1, budget) }
    }

    /// A coder for an action whose next state the caller puts in the registers from 1.
    pub(super) fn for_known_step(eval: Eval<'a>, budget: u32) -> Self {
        let next: Vec<_> = (1..=eval.model.spec.variables.len() as u32).map(Register).map(Some).collect();
        let coder = Coder::new(eval, next.len() + 1, budget);
        Coder { next, next_is_known: true, ..coder }
    }

    /// By variable: where its next value is, once it has been assigned.
    pub fn next(&self) -> &[Option<Register>] {
        &self.next
    }

    /// Notes the next values of some variables. It gives what `unassign` needs.
    pub fn assign(&mut self, values: &[(VarId, Register)]) -> usize {
        values.iter().for_each(|&(variable, value)| self.next[variable.0 as usize] = Some(value));
        self.renew_provisional()
    }

    pub fn unassign(&mut self, values: &[(VarId, Register)], outer: usize) {
        values.iter().for_each(|&(variable, _)| self.next[variable.0 as usize] = None);
        self.leave(outer);
    }

    pub fn finish(mut self) -> Program<Q> {
        for instruction in &mut self.code {
            instruction.jump = self.labels.get(instruction.jump as usize).copied().unwrap_or_default();
        }
        // A jump to a jump goes straight on. Every loop has a `Next`, so this ends.
        for index in (0..self.code.len()).rev() {
            while let Some(Instruction { op: Op::Jump, jump, .. }) = self.code.get(self.code[index].jump as usize) {
                self.code[index].jump = *jump;
            }
        }
        self.thunks.carried.sort_by_key(Carried::thunk);
        Program {
            code: self.code.into(),
            registers: self.registers.into_iter().map(|constant| constant.unwrap_or(Value::False)).collect(),
            thunks: vec![0; self.thunks.count as usize].into(),
            kept: vec![OnceCell::new(); if self.thunks.are_shared { self.thunks.count as usize } else { 0 }].into(),
            carried: self.thunks.carried.into(),
            gathered: Vec::new(),
            runs: 0,
            given_up: 0,
        }
    }

    /// Counts a node against the budget.
    pub fn visit(&mut self) -> Result<()> {
        self.budget = self.budget.checked_sub(1).ok_or_else(give_up)?;
        Ok(())
    }

    pub fn register(&mut self) -> Register {
        self.registers.push(None);
        Register(self.registers.len() as u32 - 1)
    }

    pub(super) fn constant(&mut self, value: Value) -> Register {
        let register = self.register();
        self.registers[register.0 as usize] = Some(value);
        register
    }

    /// The value of a register that holds a constant.
    pub fn constant_in(&self, register: Register) -> Option<&Value> {
        self.registers.get(register.0 as usize)?.as_ref()
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(u32::MAX);
        Label(self.labels.len() as u32 - 1)
    }

    /// Makes a label mean the next instruction.
    pub fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.code.len() as u32;
    }

    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    /// Whether the code from a label on has a loop, or calls the interpreter.
    pub(super) fn is_costly_from(&self, label: Label) -> bool {
        let code = &self.code[self.labels[label.0 as usize] as usize..];
        code.iter().any(|instruction| matches!(instruction.op, Op::Next(..) | Op::Interpret(_)))
    }

    pub(super) fn put(&mut self, into: Register, op: Op<Q>) {
        self.code.push(Instruction { op, into, when: false, jump: u32::MAX });
    }

    /// Adds an operation that gives a value, in a register of its own.
    pub(super) fn compute(&mut self, op: Op<Q>) -> Register {
        let into = self.register();
        self.put(into, op);
        into
    }

    /// Adds a test that gives a value, or else goes on at `otherwise`.
    pub(super) fn try_compute(&mut self, op: Op<Q>, otherwise: Label) -> Register {
        let into = self.register();
        self.code.push(Instruction { op, into, when: false, jump: otherwise.0 });
        into
    }

    /// Adds an operation that neither gives a value nor branches.
    pub fn effect(&mut self, op: Op<Q>) {
        self.put(Register(0), op);
    }

    /// Adds a test, which goes on at `to` if its outcome is `when`.
    pub fn test(&mut self, op: Op<Q>, when: bool, to: Label) {
        self.code.push(Instruction { op, into: Register(0), when, jump: to.0 });
    }

    pub fn jump(&mut self, to: Label) {
        self.test(Op::Jump, true, to);
    }

    /// Begins a loop over a set, which ends at `done`. It gives the member, and where to go for the next one.
    pub fn each(&mut self, set: Register, done: Label) -> (Register, Label) {
        let zero = self.constant(Value::Int(0));
        let (cursor, again) = (self.compute(Op::Copy(zero)), self.here());
        (self.try_compute(Op::Next(set, cursor, Default::default()), done), again)
    }

    /// The frame in which a binder's variables stand for a member. Its tag is the first of their registers.
    pub fn bind<'e>(&mut self, binder: &Binder, member: Register, env: &'e Env<'e>) -> Env<'e> {
        let (count, mut first) = (binder.locals.count, Register(self.registers.len() as u32));
        if binder.tuple {
            (0..count).for_each(|index| _ = self.compute(Op::Component(member, index, count)));
        } else if member.is_variable() {
            self.compute(Op::Copy(member));
        } else {
            first = member;
        }
        env.with_source(binder.locals, Source::Unknown(first.0))
    }
}
