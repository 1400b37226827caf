//! Compiling an expression for its value.

use std::cell::Cell;

use super::coder::{Coder, Label};
use super::fragment::Fragment;
use super::give_up;
use super::op::Op;
use super::registers::Register;
use crate::error::Result;
use crate::eval::{EAGER_FILTER, EAGER_FUNCTION, Env, Source};
use crate::ir::{Binder, Expr, Kind, Locals, Update};
use crate::library::{Builtin, Effect, Role, Run};
use crate::limits::with_stack;
use crate::value::Value;

impl<Q> Coder<'_, Q> {
    /// Adds the code that computes an expression, and says where its value then is. That may be lazy.
    pub fn value(&mut self, expr: Expr, env: &Env) -> Result<Register> {
        self.visit()?;

        with_stack(|| match &expr.kind {
            Kind::Literal(value) => Ok(self.constant(value.clone())),
            // Any effect of a constant happens once, whoever evaluates it.
            Kind::Constant(_) | Kind::Once(..) => Ok(match self.eval.peek(expr, &Env::ROOT).cloned() {
                Some(value) => self.constant(value),
                None => self.compute(Op::Constant(expr, Cell::new(false))),
            }),
            Kind::Variable(variable) if !self.primed => Ok(Register::of_variable(*variable)),
            Kind::Variable(variable) if let Some(Some(register)) = self.next.get(variable.0 as usize) => Ok(*register),
            Kind::Local(local) if let Some(tag) = env.tag_of(*local) => Ok(Register(tag)),
            Kind::Local(_) | Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) if self.can_inline(expr, env) => {
                match self.kept_value(expr, env) {
                    Some((inner, scope)) => self.force(inner, scope),
                    None => self.inline(expr, env, Self::value),
                }
            }
            Kind::Substitute(_, inner) => self.value(inner, env),
            Kind::Prime(inner) if self.can_prime() => self.under_prime(|coder| coder.value(inner, env)),
            Kind::Apply(function, key) => self.apply(function, key, env),
            Kind::Builtin(builtin, _) if builtin.effect != Effect::Pure => Ok(self.compute(Op::GiveUp)),
            Kind::Builtin(builtin, args) if builtin.parameters.iter().all(|&arity| arity == 0) => {
                let args = self.values(args, env)?;
                Ok(self.compute(operation(builtin, args)))
            }
            Kind::Tuple(items) => self.values(items, env).map(|items| self.compute(Op::Tuple(items))),
            Kind::Set(members) if let [only] = members[..] => {
                self.value(only, env).map(|only| self.compute(Op::Singleton(only)))
            }
            Kind::Set(members) => self.values(members, env).map(|members| self.compute(Op::Set(members))),
            Kind::Record(fields, values) => {
                let record = Op::Record(fields.as_set()?.clone(), self.values(values, env)?);
                Ok(self.compute(record))
            }
            Kind::Except(base, updates) => {
                let base = self.value(base, env)?;
                updates.iter().try_fold(base, |old, update| self.update(old, old != base, update, env))
            }
            Kind::If(..) | Kind::Case(..) => self.chosen_arm(expr, env),
            Kind::Choose(binder, test) => self.choose(binder, test, env),
            Kind::Filter(binder, test) => self.filter(binder, test, env),
            Kind::Image(binders, member) => {
                let (mark, _) = self.gather(binders, member, env)?;
                Ok(self.compute(Op::GatheredSet(mark)))
            }
            Kind::Function { binders, body, defined: false, .. } if binders.len() == 1 => {
                let (mark, domain) = self.gather(binders, body, env)?;
                Ok(self.compute(Op::GatheredFunction(mark, domain)))
            }
            kind if Self::is_formula(kind) => self.truth_value(expr, env),
            _ => {
                let fragment = self.scope(expr, env).map(|scope| Box::new(Fragment { expr, scope }));
                Ok(self.compute(fragment.map_or(Op::GiveUp, Op::Interpret)))
            }
        })
    }

    /// The set that a binder ranges over.
    pub fn range_of(&mut self, binder: &Binder, env: &Env) -> Result<Register> {
        match binder.set {
            Some(set) => self.value(set, env),
            None => Ok(self.compute(Op::GiveUp)),
        }
    }

    /// Like `range_of`, for a loop that may end early. A constant set is listed only once.
    pub(super) fn searched_range(&mut self, binder: &Binder, env: &Env) -> Result<Register> {
        let set = self.range_of(binder, env)?;
        if self.constant_in(set).is_none() && !set.is_variable() {
            self.effect(Op::Search(set));
        }
        Ok(set)
    }

    pub(super) fn can_prime(&self) -> bool {
        !self.primed && !self.next.is_empty()
    }

    pub(super) fn under_prime<R>(&mut self, compile: impl FnOnce(&mut Self) -> R) -> R {
        self.primed = true;
        let compiled = compile(self);
        self.primed = false;
        compiled
    }

    fn values(&mut self, exprs: &[Expr], env: &Env) -> Result<Box<[Register]>> {
        exprs.iter().map(|expr| self.value(expr, env)).collect()
    }

    fn apply(&mut self, function: Expr, key: Expr, env: &Env) -> Result<Register> {
        let (function, first) = match function.kind {
            Kind::Apply(outer, first) => (self.value(outer, env)?, Some(self.value(first, env)?)),
            _ => (self.value(function, env)?, None),
        };
        let key = self.value(key, env)?;
        Ok(self.look_up(function, first, key))
    }

    /// `function[key]`, or `function[first][key]`.
    fn look_up(&mut self, function: Register, first: Option<Register>, key: Register) -> Register {
        self.compute(match (first, self.constant_in(key)) {
            (None, Some(Value::Name(name))) => Op::Field(function, *name, Cell::new(0)),
            (None, _) => Op::Apply(function, key),
            (Some(first), Some(Value::Name(name))) => Op::FieldAt(function, first, *name, Cell::new(0)),
            (Some(first), _) => Op::ApplyTwice(function, first, key),
        })
    }

    /// `is_fresh` says that the function is the result of the update before, which nothing else uses.
    fn update(&mut self, function: Register, is_fresh: bool, update: &Update, env: &Env) -> Result<Register> {
        let path = self.values(&update.path, env)?;
        let new = match update.old {
            None => self.value(update.value, env)?,
            Some(first) => {
                let old = path.chunks(2).fold(function, |function, keys| match *keys {
                    [first, second] => self.look_up(function, Some(first), second),
                    _ => self.look_up(function, None, keys[0]),
                });
                self.value(update.value, &env.with_source(Locals { first, count: 1 }, Source::Unknown(old.0)))?
            }
        };
        if !is_fresh {
            return Ok(self.compute(Op::Except(function, new, path)));
        }
        self.put(function, Op::Edit(new, path));
        Ok(function)
    }

    fn chosen_arm(&mut self, expr: Expr, env: &Env) -> Result<Register> {
        let result = self.register();
        self.arms(expr, env, |coder, arm| coder.value(arm, env).map(|value| coder.put(result, Op::Copy(value))))?;
        Ok(result)
    }

    fn truth_value(&mut self, formula: Expr, env: &Env) -> Result<Register> {
        let (yes, no, done) = (self.constant(Value::True), self.constant(Value::False), self.label());
        let result = self.compute(Op::Copy(no));
        self.branch(formula, env, false, done)?;
        self.put(result, Op::Copy(yes));
        self.place(done);
        Ok(result)
    }

    /// A loop that goes on past this code with each member that passes the test.
    fn each_such(
        &mut self,
        binder: &Binder,
        set: Register,
        test: Expr,
        env: &Env,
        done: Label,
    ) -> Result<(Register, Label)> {
        let set = self.sieved(binder, set, test, env)?;
        let (member, again) = self.each(set, done);
        let env = self.bind(binder, member, env);
        self.branch(test, &env, false, again)?;
        Ok((member, again))
    }

    fn choose(&mut self, binder: &Binder, test: Expr, env: &Env) -> Result<Register> {
        let (set, none, found) = (self.searched_range(binder, env)?, self.label(), self.label());
        let (member, _) = self.each_such(binder, set, test, env, none)?;
        self.jump(found);
        self.place(none);
        self.effect(Op::GiveUp);
        self.place(found);
        Ok(member)
    }

    fn filter(&mut self, binder: &Binder, test: Expr, env: &Env) -> Result<Register> {
        let (set, done) = (self.range_of(binder, env)?, self.label());
        let mark = self.compute(Op::Mark(set, EAGER_FILTER));
        let (member, again) = self.each_such(binder, set, test, env, done)?;
        self.effect(Op::Gather(member));
        self.jump(again);
        self.place(done);
        Ok(self.compute(Op::GatheredSet(mark)))
    }

    /// Gathers a value for each combination of members. It gives the mark and the first binder's set.
    fn gather(&mut self, binders: &[Binder], value: Expr, env: &Env) -> Result<(Register, Register)> {
        let sets = binders.iter().map(|binder| self.range_of(binder, env)).collect::<Result<Vec<_>>>()?;
        // Each is looked at, since the interpreter refuses what is no set even beside an empty one.
        let marks: Vec<_> = sets.iter().map(|&set| self.compute(Op::Mark(set, EAGER_FUNCTION))).collect();
        let done = self.label();
        self.gather_within(binders, &sets, value, env, done)?;
        self.place(done);
        marks.first().copied().zip(sets.first().copied()).ok_or_else(give_up)
    }

    fn gather_within(
        &mut self,
        binders: &[Binder],
        sets: &[Register],
        value: Expr,
        env: &Env,
        done: Label,
    ) -> Result<()> {
        let ([binder, binders @ ..], [set, sets @ ..]) = (binders, sets) else {
            let value = self.value(value, env)?;
            self.effect(Op::Gather(value));
            self.jump(done);
            return Ok(());
        };
        let (member, again) = self.each(*set, done);
        let env = self.bind(binder, member, env);
        self.gather_within(binders, sets, value, &env, again)
    }
}

fn operation<Q>(builtin: &'static Builtin, args: Box<[Register]>) -> Op<Q> {
    match (builtin.role, builtin.run, &*args) {
        (Role::Plus, _, &[left, right]) => Op::Add(left, right),
        (Role::Minus, _, &[left, right]) => Op::Subtract(left, right),
        (_, Run::Unary(run), &[only]) => Op::Unary(builtin.lazy, only, run),
        (_, Run::Binary(run), &[left, right]) => Op::Binary(builtin.lazy, left, right, run),
        _ => Op::General(builtin, args),
    }
}
