//! Calls, with their lazy arguments, and the other nodes that stand for an expression inside them.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::env::ANY_CONTEXT;
use super::{Env, Eval, Source, Spare, deeper};
use crate::error::{Error, Result};
use crate::ir::{DefId, Definition, Expr, Kind, Level, LocalId, Locals};
use crate::library::{Builtin, Call, Effect, Host, Role, Run};
use crate::limits::with_stack;
use crate::value::{Names, Value};

const NO_LOCALS: Locals = Locals { first: LocalId(0), count: 0 };

impl Eval<'_> {
    /// Whether `unfold` can look into this expression.
    #[inline]
    pub fn can_unfold(expr: Expr, env: &Env) -> bool {
        match expr.kind {
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => true,
            Kind::Local(local) => env.alias(local).is_some(),
            _ => false,
        }
    }

    /// Runs `visit` on what a call, a `LET`, a parameter or a `LET` name stands for, in its scope. The frames that
    /// it makes stay right while variables are assigned and unassigned.
    #[inline]
    pub fn unfold<R>(&self, expr: Expr, env: &Env, visit: impl FnOnce(Expr, &Env) -> R) -> Result<R> {
        with_stack(|| self.enter(expr, env, true, visit)).map_err(|error| error.at(expr.span))
    }

    /// Evaluates the expression inside a call or a `LET`, or the arm that an `IF` or a `CASE` takes.
    #[inline]
    pub(super) fn inside<R>(&self, expr: Expr, env: &Env, visit: impl FnOnce(Expr, &Env) -> Result<R>) -> Result<R> {
        match expr.kind {
            Kind::If(..) | Kind::Case(..) => visit(self.arm(expr, env)?, env),
            _ => self.enter(expr, env, false, visit)?,
        }
    }

    /// The arm that an `IF` or a `CASE` takes.
    #[inline]
    pub fn arm(&self, expr: Expr, env: &Env) -> Result<Expr> {
        match &expr.kind {
            Kind::If(test, then, otherwise) => Ok(if self.truth(test, env)? { then } else { otherwise }),
            Kind::Case(arms, other) => {
                for (test, arm) in arms {
                    if self.truth(test, env)? {
                        return Ok(arm);
                    }
                }
                other.ok_or_else(|| Error::new("no arm of this CASE applies, and it has no OTHER").at(expr.span))
            }
            _ => Ok(expr),
        }
    }

    /// The definition that a call runs, and the scope in which it was named.
    #[inline]
    pub fn callee<'e>(expr: Expr, env: &'e Env<'e>) -> Option<(DefId, &'e Env<'e>)> {
        match expr.kind {
            Kind::Call(definition, _) | Kind::Operator(definition) => Some((definition, env)),
            Kind::CallLocal(local, _) | Kind::Local(local) => {
                let (operator, scope) = env.alias(local)?;
                let (operator, scope) = scope.resolve(operator);
                let Kind::Operator(definition) = operator.kind else { return None };
                Some((definition, scope))
            }
            _ => None,
        }
    }

    #[inline]
    fn enter<R>(&self, expr: Expr, env: &Env, lasting: bool, visit: impl FnOnce(Expr, &Env) -> R) -> Result<R> {
        let (body, locals, exprs, scope, parent) = match &expr.kind {
            Kind::Call(_, args) | Kind::CallLocal(_, args) => {
                let (definition, home) = Self::callee(expr, env).ok_or_else(no_operator)?;
                let definition = self.model.spec.definition(definition);
                (definition.body, definition.parameters, &args[..], Some(env), enclosing(definition, home))
            }
            Kind::Let(locals, values, body) => (*body, *locals, &values[..], None, env),
            Kind::Local(local) => {
                let (body, scope) = env.alias(*local).ok_or_else(|| self.unknown(*local))?;
                (body, NO_LOCALS, &[][..], None, scope)
            }
            _ => (expr, NO_LOCALS, &[][..], None, env),
        };
        let (two, five, more);
        let slots: &[OnceCell<Value>] = match exprs.len() {
            0 => &[],
            count @ 1..=2 => {
                two = [const { OnceCell::new() }; 2];
                &two[..count]
            }
            count @ 3..=5 => {
                five = [const { OnceCell::new() }; 5];
                &five[..count]
            }
            count => {
                more = vec![OnceCell::new(); count];
                &more
            }
        };
        let level = self.fill(slots, exprs, scope, parent);
        let frame = Env {
            values: slots,
            context: if level == Level::Constant { ANY_CONTEXT } else { self.context },
            level: level.max(parent.level),
            lasting,
            ..parent.with_source(locals, Source::Lazy { exprs, scope })
        };
        deeper(|| visit(body, if slots.is_empty() { parent } else { &frame }))
    }

    /// Puts in the arguments that are at hand. The rest are evaluated on first use: this returns their highest level.
    #[inline(always)]
    fn fill(&self, slots: &[OnceCell<Value>], exprs: &[Expr], scope: Option<&Env>, parent: &Env) -> Level {
        let mut level = Level::Constant;
        for (slot, expr) in slots.iter().zip(exprs) {
            if let (Kind::Local(local), Some(scope)) = (&expr.kind, scope)
                && let Some((frame, index)) = scope.find(*local)
                && frame.context == ANY_CONTEXT
                && let Some(value) = self.held(frame, index)
            {
                let _ = slot.set(value.clone());
            } else {
                level = level.max(expr.level).max(scope.unwrap_or(parent).level);
            }
        }
        level
    }

    /// Runs `visit` on the body of a definition named in `home`, with parameters that have no value.
    pub(crate) fn unfold_blind<R>(&self, definition: DefId, home: &Env, visit: impl FnOnce(Expr, &Env) -> R) -> R {
        let definition = self.model.spec.definition(definition);
        visit(definition.body, &enclosing(definition, home).with_source(definition.parameters, Source::Unknown(0)))
    }

    /// Tells apart the instances of a definition that stands inside another: the address of the frame around it.
    pub(crate) fn home_address(&self, definition: DefId, home: &Env) -> usize {
        let frame = self.model.spec.definition(definition).outer.and_then(|outer| home.find(outer));
        frame.map_or(0, |(frame, _)| std::ptr::from_ref(frame).addr())
    }

    /// Calls a definition named in `home` with these values.
    pub fn call(&self, definition: DefId, home: &Env, arguments: &[Value]) -> Result<Value> {
        let definition = self.model.spec.definition(definition);
        let slots: SmallVec<[_; 4]> = arguments.iter().cloned().map(OnceCell::from).collect();
        let frame = enclosing(definition, home).with_values(definition.parameters.first, &slots);
        deeper(|| self.value(definition.body, &frame))?
    }

    #[inline(always)]
    fn operand<'v>(&'v self, builtin: &Builtin, expr: Expr, env: &'v Env, spare: &'v Spare) -> Result<&'v Value> {
        match self.lazy_view(expr, env, spare)? {
            lazy @ Value::Lazy(_) if !builtin.lazy => lazy.settled_view().map_err(|error| error.at(expr.span)),
            value => Ok(value),
        }
    }

    #[inline(never)]
    pub(super) fn builtin(&self, builtin: &Builtin, args: &'static [Expr], env: &Env) -> Result<Value> {
        if self.speculative && !matches!(builtin.effect, Effect::Pure) {
            return Err(Error::new("an operator with an effect cannot be evaluated ahead of time"));
        }
        let (left_spare, right_spare) = (Spare::default(), Spare::default());

        match builtin.run {
            Run::Unary(run) => run(self.operand(builtin, args[0], env, &left_spare)?),
            Run::Binary(run) => {
                let left = self.operand(builtin, args[0], env, &left_spare)?;
                let right = self.operand(builtin, args[1], env, &right_spare)?;
                let small = match (&builtin.role, left, right) {
                    (Role::Plus, Value::Int(left), Value::Int(right)) => left.checked_add(*right),
                    (Role::Minus, Value::Int(left), Value::Int(right)) => left.checked_sub(*right),
                    _ => None,
                };
                small.map_or_else(|| run(left, right), |result| Ok(Value::Int(result)))
            }
            Run::General(run) => run(&BuiltinCall { eval: self, lazy: builtin.lazy, args, env }),
        }
    }
}

/// The frames that a definition's body sees, besides its parameters.
#[inline]
fn enclosing<'e>(definition: &Definition, home: &'e Env<'e>) -> &'e Env<'e> {
    definition.outer.and_then(|outer| home.find(outer)).map_or(&Env::ROOT, |(frame, _)| frame)
}

#[cold]
fn no_operator() -> Error {
    Error::new("this parameter does not stand for an operator")
}

struct BuiltinCall<'a> {
    eval: &'a Eval<'a>,
    lazy: bool,
    args: &'static [Expr],
    env: &'a Env<'a>,
}

impl Call for BuiltinCall<'_> {
    fn value(&self, index: usize) -> Result<Value> {
        match self.lazy {
            true => self.eval.lazy_value(self.args[index], self.env),
            false => self.eval.value(self.args[index], self.env),
        }
    }

    fn apply(&self, index: usize, arguments: &[Value]) -> Result<Value> {
        let (definition, home) = Eval::callee(self.args[index], self.env).ok_or_else(no_operator)?;
        self.eval.call(definition, home, arguments)
    }

    fn names(&self) -> &'static Names {
        self.eval.model.spec.names
    }

    fn host(&self) -> &dyn Host {
        &*self.eval.model.host
    }

    fn is_primed(&self) -> bool {
        self.eval.under_prime
    }
}
