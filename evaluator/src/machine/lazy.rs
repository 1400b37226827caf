//! Calls and `LET`s: their bodies are inlined, and their lazy values become thunks.
//!
//! A thunk is a subroutine with a flag. The flag is cleared where its frame begins, and each use runs the subroutine
//! unless the flag is set, so a value is computed only if it is needed, and then once.

use super::carry::Carried;
use super::coder::{Coder, Label};
use super::fragment::Scope;
use super::give_up;
use super::op::Op;
use super::registers::Register;
use crate::error::Result;
use crate::eval::{Env, Eval, Frames};
use crate::ir::{DefId, Expr, Kind, Level, LocalId, Locals, VarId};

/// An expression in a scope, known by the node's id and the frame's address, and whether it stands under a prime.
type Key = (u32, usize, bool);

#[derive(Clone, Copy)]
struct Thunk {
    key: Key,
    number: u32,
    /// It may read the next state, so an assignment puts a new thunk in its place.
    provisional: bool,
    /// Its code and the register of its value, once it has been used.
    compiled: Option<(Label, Register)>,
}

#[derive(Default)]
pub(super) struct Thunks {
    /// Those of the frames that have been entered, innermost last.
    scoped: Vec<Thunk>,
    /// Those that last for a whole run: state functions, and the values of frames around the program.
    lasting: Vec<Thunk>,
    pub carried: Vec<Carried>,
    pub count: u32,
    /// The interpreter may need their values too.
    pub are_shared: bool,
    /// The bodies and the lazy values that are being compiled, to notice a recursion.
    open: Vec<u32>,
}

impl Thunks {
    fn fresh(&mut self, key: Key, provisional: bool) -> Thunk {
        self.count += 1;
        Thunk { key, number: self.count - 1, provisional, compiled: None }
    }

    fn find(&mut self, key: Key) -> Option<&mut Thunk> {
        self.scoped.iter_mut().rev().chain(&mut self.lasting).find(|thunk| thunk.key == key)
    }
}

impl<Q> Coder<'_, Q> {
    /// Begins the frame of a call or a `LET`, whose inside is `env`. It gives what `leave` needs.
    pub fn enter(&mut self, expr: Expr, outside: &Env, env: &Env) -> usize {
        let locals: Option<Locals> = match expr.kind {
            Kind::Let(locals, ..) => Some(locals),
            Kind::Local(_) => None,
            _ => Eval::callee(expr, outside).map(|(called, _)| self.eval.model.spec.definition(called).parameters),
        };
        let mut keys = Vec::new();
        for (value, scope) in locals.into_iter().flat_map(Locals::iter).filter_map(|local| env.alias(local)) {
            if takes_work(value) {
                keys.push((self.key_of(value, scope), self.reads_next(value, scope)));
            }
        }
        self.begin(keys)
    }

    pub fn leave(&mut self, outer: usize) {
        self.thunks.scoped.truncate(outer);
    }

    /// Puts new thunks in the place of those that an assignment may affect. It gives what `leave` needs.
    pub(super) fn renew_provisional(&mut self) -> usize {
        let provisional = self.thunks.scoped.iter().filter(|thunk| thunk.provisional);
        let mut keys: Vec<_> = provisional.map(|thunk| (thunk.key, true)).collect();
        keys.sort_unstable();
        keys.dedup();
        self.begin(keys)
    }

    fn begin(&mut self, keys: Vec<(Key, bool)>) -> usize {
        let (outer, first) = (self.thunks.scoped.len(), self.thunks.count);
        for (key, provisional) in keys {
            let thunk = self.thunks.fresh(key, provisional);
            self.thunks.scoped.push(thunk);
        }
        if self.thunks.count > first {
            self.effect(Op::Forget(first..self.thunks.count));
        }
        outer
    }

    fn key_of(&self, expr: Expr, env: &Env) -> Key {
        (expr.id, env.address(), self.primed)
    }

    fn reads_next(&self, expr: Expr, env: &Env) -> bool {
        self.primed || expr.level.max(env.level) >= Level::Action
    }

    fn body_of(&self, definition: DefId) -> Expr {
        self.eval.model.spec.definition(definition).body
    }

    /// Whether what a call, a `LET` or a name stands for can be compiled in its place.
    pub(super) fn can_inline(&self, expr: Expr, env: &Env) -> bool {
        let inside = match expr.kind {
            Kind::Let(..) => return true,
            Kind::Local(local) => env.alias(local).map(|(value, _)| value),
            _ => Eval::callee(expr, env).map(|(called, _)| self.body_of(called)),
        };
        // `F(F(x))` is no recursion, so a body may be open twice. A thunk cannot be.
        let allowed = if self.kept_value(expr, env).is_some() { 1 } else { 2 };
        let times_open = |inside: Expr| self.thunks.open.iter().filter(|&&open| open == inside.id).count();
        inside.is_some_and(|inside| times_open(inside) < allowed)
    }

    /// Compiles what a call, a `LET` or a name stands for.
    pub(super) fn inline<R>(
        &mut self,
        expr: Expr,
        env: &Env,
        compile: impl FnOnce(&mut Self, Expr, &Env) -> Result<R>,
    ) -> Result<R> {
        let eval = self.eval;
        eval.unfold(expr, env, |body, inner| {
            let outer = self.enter(expr, env, inner);
            let compiled = self.opened(body, |coder| compile(coder, body, inner));
            self.leave(outer);
            compiled
        })?
    }

    fn opened<R>(&mut self, expr: Expr, compile: impl FnOnce(&mut Self) -> R) -> R {
        self.thunks.open.push(expr.id);
        let compiled = compile(self);
        self.thunks.open.pop();
        compiled
    }

    /// What a name stands for, if its value is to be kept for its other uses.
    pub(super) fn kept_value<'e>(&self, name: Expr, env: &'e Env<'e>) -> Option<(Expr, &'e Env<'e>)> {
        let (inner, scope) = match &name.kind {
            Kind::Local(local) => env.alias(*local)?,
            Kind::Call(called, args) if args.is_empty() && name.level == Level::State => {
                self.eval.model.spec.definition(*called).outer.is_none().then(|| (self.body_of(*called), &Env::ROOT))?
            }
            _ => return None,
        };
        takes_work(inner).then_some((inner, scope))
    }

    /// The value of a parameter.
    pub fn local(&mut self, local: LocalId, env: &Env) -> Result<Register> {
        let (argument, scope) = env.alias(local).ok_or_else(give_up)?;
        if takes_work(argument) { self.force(argument, scope) } else { self.value(argument, scope) }
    }

    /// The thunk of a lazy value. One that was made outside the prime that it is used under has none.
    fn thunk(&mut self, expr: Expr, env: &Env) -> Option<Thunk> {
        let key = self.key_of(expr, env);
        // A step's program enters every frame itself, and made no thunks there for use under a prime.
        let lasts = !self.reads_next(expr, env) || (self.next_is_known && env.address() == 0);
        if lasts && self.thunks.find(key).is_none() {
            let thunk = self.thunks.fresh(key, false);
            self.thunks.lasting.push(thunk);
        }
        self.thunks.find(key).copied()
    }

    /// The value of a lazy argument, a `LET` name or a state function.
    pub(super) fn force(&mut self, expr: Expr, env: &Env) -> Result<Register> {
        let compile = |coder: &mut Self| coder.opened(expr, |coder| coder.value(expr, env));
        let Some(Thunk { key, number, compiled, .. }) = self.thunk(expr, env) else { return compile(self) };
        let (entry, value) = match compiled {
            Some(compiled) => compiled,
            None => {
                let after = self.label();
                self.jump(after);
                let (entry, value) = (self.here(), compile(self)?);
                self.effect(Op::Return(number));
                self.place(after);
                if env.address() == 0 && expr.level == Level::State && self.is_costly_from(entry) {
                    self.carry(number, expr);
                }
                *self.thunks.find(key).ok_or_else(give_up)?.compiled.insert((entry, value))
            }
        };
        self.test(Op::Force(number), true, entry);
        Ok(value)
    }

    /// Lets a state function's value outlast a run, unless its thunk is a frame's.
    fn carry(&mut self, number: u32, function: Expr) {
        if self.thunks.lasting.iter().any(|thunk| thunk.number == number) {
            let input = |variable: VarId| match self.primed {
                true => self.next[variable.0 as usize].expect("a primed thunk lasts only if the next state is known"),
                false => Register::of_variable(variable),
            };
            let inputs = self.eval.model.spec.variables_in(function).into_iter().map(input);
            self.thunks.carried.push(Carried::new(number, inputs));
        }
    }

    /// This place, for the interpreter to take up an expression at. None if that might have an effect.
    pub fn scope(&mut self, expr: Expr, env: &Env) -> Option<Scope> {
        let next = (self.reads_next(expr, env) && !self.next.is_empty()).then(|| self.next.as_slice().into());
        let (eval, mut is_impure) = (self.eval, expr.impure);
        let frames = Frames::capture(&eval, env, &mut |value, scope| {
            is_impure |= value.impure;
            let thunk = takes_work(value).then(|| self.thunk(value, scope))??;
            self.thunks.are_shared = true;
            Some(thunk.number)
        });
        (!is_impure).then_some(Scope { frames, next, primed: self.primed })
    }
}

fn takes_work(expr: Expr) -> bool {
    use Kind::*;
    !matches!(expr.kind, Literal(_) | Constant(_) | Once(..) | Variable(_) | Local(_) | Operator(_))
}
