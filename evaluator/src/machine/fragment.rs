//! The way from a program back into the interpreter.

use super::registers::{Register, Registers};
use crate::error::Result;
use crate::eval::{Env, Eval, Frames, Supply, Variables};
use crate::ir::{Expr, VarId};
use crate::state::{Draft, Slot};
use crate::value::Value;

/// A place in a program, as the interpreter would see it.
pub(crate) struct Scope {
    pub(super) frames: Frames,
    /// Where the next state's variables are, if it can be read there.
    pub(super) next: Option<Box<[Option<Register>]>>,
    pub(super) primed: bool,
}

/// An expression that a program leaves to the interpreter.
pub(crate) struct Fragment {
    pub(super) expr: Expr,
    pub(super) scope: Scope,
}

impl Scope {
    /// Runs `work` with the locals and the assignments that the registers hold.
    pub fn enter<R>(&self, eval: &Eval, registers: &Registers, work: &dyn Fn(&Eval, &Env) -> R) -> R {
        let run = |eval: &Eval| {
            self.frames.restore(eval, Supply { tagged: registers.own, kept: registers.kept }, &|env| work(eval, env))
        };
        let Some(next) = &self.next else { return run(eval) };
        let draft = Draft::new(next.len(), registers.state);
        for (variable, register) in (0..).map(VarId).zip(next) {
            draft.put(variable, register.map_or(Slot::Open, |register| Slot::Set(registers[register].clone())));
        }
        let eval = eval.over(eval.now, Variables::Open(&draft));
        run(&if self.primed { eval.primed() } else { eval })
    }
}

impl Fragment {
    #[inline(never)]
    pub(super) fn value(&self, eval: &Eval, registers: &Registers) -> Result<Value> {
        self.scope.enter(eval, registers, &|eval, env| eval.lazy_value(self.expr, env))
    }
}
