//! Flat code for the formulas that run on every event, with calls inlined and locals in registers.
//!
//! It is a shortcut past the interpreter, and knows only the way on which nothing fails. A program that meets an error,
//! or a value that it was not made for, gives up. Its caller then asks the interpreter, which alone words an error. A
//! construct with no instruction of its own is handed to the interpreter in place, and at one with an effect the
//! program gives up, unless that is a constant, which is evaluated once in any case.

mod carry;
mod coder;
mod formulas;
mod fragment;
mod index;
mod lazy;
mod op;
mod predicate;
mod registers;
mod run;
mod sieve;
mod tape;
mod terms;

use std::cell::OnceCell;
use std::convert::Infallible;

use carry::Carried;
pub(crate) use coder::{Coder, Label};
pub(crate) use formulas::Absence;
pub(crate) use fragment::Scope;
use op::Instruction;
pub(crate) use op::Op;
pub use predicate::Predicate;
pub(crate) use registers::{Register, Registers};
pub(crate) use tape::Tape;

use crate::error::{Error, Result};
use crate::eval::{Env, Eval};
use crate::ir::Expr;
use crate::value::Value;

/// A program is no longer run once it has given up this often, and on more than one run in `GIVING_UP_SHARE`.
const GIVING_UP_ALLOWED: u64 = 8;
const GIVING_UP_SHARE: u64 = 2;

/// How many nodes of a formula that is only tested are compiled, at most.
const PREDICATE_BUDGET: u32 = 20_000;

/// Compiled code with its own registers. `Q` is what it may ask of its caller.
pub(crate) struct Program<Q = Infallible> {
    code: Box<[Instruction<Q>]>,
    registers: Box<[Value]>,
    /// By thunk: where its first use resumes, or 0 until then.
    thunks: Box<[u32]>,
    /// By thunk: the value that the interpreter has found for it. Empty if it never does.
    kept: Box<[OnceCell<Value>]>,
    carried: Box<[Carried]>,
    /// The members of the sets and functions that are being built.
    gathered: Vec<Value>,
    runs: u64,
    given_up: u64,
}

/// Whoever runs a program.
pub(crate) trait Caller<Q> {
    fn answer(&mut self, question: &Q, registers: &mut Registers) -> Result<bool>;

    /// Where the next instruction is to be noted.
    #[inline(always)]
    fn tape(&mut self) -> Option<&mut Tape> {
        None
    }
}

impl Caller<Infallible> for () {
    fn answer(&mut self, question: &Infallible, _: &mut Registers) -> Result<bool> {
        match *question {}
    }
}

impl Caller<Infallible> for Tape {
    fn answer(&mut self, question: &Infallible, _: &mut Registers) -> Result<bool> {
        match *question {}
    }

    fn tape(&mut self) -> Option<&mut Tape> {
        Some(self)
    }
}

impl<Q> Program<Q> {
    /// Runs in the evaluator's current state. None if the program gave up.
    #[inline]
    pub fn run(&mut self, eval: &Eval, caller: &mut impl Caller<Q>) -> Option<bool> {
        if self.given_up > GIVING_UP_ALLOWED && self.given_up * GIVING_UP_SHARE > self.runs {
            return None;
        }
        self.runs += 1;
        let outcome = self.execute(eval, caller).ok();
        if outcome.is_none() {
            self.given_up += 1;
            self.gathered = Vec::new();
            // Some may have been cut short.
            self.thunks.fill(0);
        }
        outcome
    }
}

impl Program {
    /// The program for a state formula. `env` has `inputs` variables without a value, tagged from 1.
    pub fn predicate(eval: &Eval, formula: Expr, env: &Env, inputs: usize) -> Option<Program> {
        Program::deciding(Coder::new(*eval, inputs + 1, PREDICATE_BUDGET), formula, env)
    }

    /// The program for an action whose next state is known. Its inputs are the values in that state.
    fn relation(eval: &Eval, action: Expr, is_property: bool) -> Option<Program> {
        let mut coder = Coder::for_known_step(*eval, PREDICATE_BUDGET);
        coder.stutter_first = is_property;
        Program::deciding(coder, action, &Env::ROOT)
    }

    fn deciding(mut coder: Coder<Infallible>, formula: Expr, env: &Env) -> Option<Program> {
        let is_false = coder.label();
        coder.branch(formula, env, false, is_false).ok()?;
        coder.effect(Op::End(true));
        coder.place(is_false);
        coder.effect(Op::End(false));
        Some(coder.finish())
    }

    /// The truth of its formula, or None if it gave up.
    #[inline]
    pub fn holds(&mut self, eval: &Eval, inputs: &[Value]) -> Option<bool> {
        self.registers[1..=inputs.len()].clone_from_slice(inputs);
        self.run(eval, &mut ())
    }
}

/// Ends a compilation or a run. No user sees it.
#[cold]
pub(crate) fn give_up() -> Error {
    Error::new(String::new())
}
