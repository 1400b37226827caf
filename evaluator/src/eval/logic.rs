//! Formulas.

use super::{Env, Eval, Source, Spare};
use crate::error::{Error, Result};
use crate::ir::{Expr, Kind};
use crate::library::{Builtin, Role, Run};
use crate::limits::{stack_is_low, with_more_stack};
use crate::step;
use crate::value::Value;

impl Eval<'_> {
    /// Whether a formula is true.
    pub fn truth(&self, expr: Expr, env: &Env) -> Result<bool> {
        match &expr.kind {
            Kind::Equal(left, right) => self.equal(left, right, env),
            Kind::Builtin(builtin, args) if is_order(builtin) => self.ordered(builtin, args[0], args[1], env),
            Kind::In(member, set) => self.is_in(member, set, env),
            Kind::And(parts) => self.junction(parts, false, env),
            Kind::Or(parts) => self.junction(parts, true, env),
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) | Kind::If(..) | Kind::Case(..) => {
                self.truth_inside(expr, env)
            }
            _ => match self.peek(expr, env) {
                Some(value) => value.as_bool(),
                None => self.compound(expr, env),
            },
        }
        .map_err(|error| error.at(expr.span))
    }

    /// A conjunction or a disjunction: `decisive` is the value of a part that ends it.
    #[inline(never)]
    fn junction(&self, parts: &[Expr], decisive: bool, env: &Env) -> Result<bool> {
        if stack_is_low() {
            return with_more_stack(|| self.junction(parts, decisive, env));
        }
        for part in parts {
            if self.truth(part, env)? == decisive {
                return Ok(decisive);
            }
        }
        Ok(!decisive)
    }

    #[inline(never)]
    fn truth_inside(&self, expr: Expr, env: &Env) -> Result<bool> {
        if stack_is_low() {
            return with_more_stack(|| self.truth_inside(expr, env));
        }
        match self.recalled(expr) {
            Some(value) => value?.as_bool(),
            None => self.inside(expr, env, |body, env| self.truth(body, env)),
        }
    }

    #[inline(never)]
    fn compound(&self, expr: Expr, env: &Env) -> Result<bool> {
        if stack_is_low() {
            return with_more_stack(|| self.compound(expr, env));
        }
        Ok(match &expr.kind {
            Kind::Not(inner) => !self.truth(inner, env)?,
            Kind::Implies(condition, consequence) => !self.truth(condition, env)? || self.truth(consequence, env)?,
            Kind::SubsetEq(part, whole) => self.lazy_view(part, env, &Spare::default())?.is_subset(self.lazy_view(
                whole,
                env,
                &Spare::default(),
            )?)?,
            Kind::Forall(binder, body) => self.find(binder, env, |env| Ok(!self.truth(body, env)?))?.is_none(),
            Kind::Exists(binder, body) => self.find(binder, env, |env| self.truth(body, env))?.is_some(),
            Kind::Prime(inner) => self.primed().truth(inner, env)?,
            Kind::Unchanged(inner) => self.value(inner, env)?.equals(&self.primed().value(inner, env)?)?,
            Kind::Keep(variables) => {
                for &variable in variables {
                    if !self.variable(variable)?.equals(&self.primed().variable(variable)?)? {
                        return Ok(false);
                    }
                }
                true
            }
            Kind::StepOrStutter(action, unchanged) => self.truth(action, env)? || self.truth(unchanged, env)?,
            Kind::RealStep(action, unchanged) => self.truth(action, env)? && !self.truth(unchanged, env)?,
            Kind::Enabled(action, instance) => step::is_enabled(self, action, *instance, env)?,
            Kind::Compose(first, second) => step::is_composed(self, first, second, env)?,
            _ => self.compute_view(expr, env, &Spare::default())?.as_bool()?,
        })
    }

    #[inline(never)]
    fn equal(&self, left: Expr, right: Expr, env: &Env) -> Result<bool> {
        if let Some((left, right)) = self.watched_pair(left, right, env, |other, _| [other, other.saturating_add(1)])? {
            return Ok(left == right);
        }
        self.view(left, env, &Spare::default())?.equals(self.view(right, env, &Spare::default())?)
    }

    #[inline(never)]
    fn ordered(&self, builtin: &Builtin, left: Expr, right: Expr, env: &Env) -> Result<bool> {
        let holds = |left: i64, right: i64| match builtin.role {
            Role::Less => left < right,
            Role::LessOrEqual => left <= right,
            Role::Greater => left > right,
            _ => left >= right,
        };
        // `k < n` and `k >= n` change as k reaches n, and the other two as it passes n.
        let reaching = matches!(builtin.role, Role::Less | Role::GreaterOrEqual);
        let edge = |other: i64, on_left: bool| [other.saturating_add(i64::from(reaching != on_left)); 2];
        if let Some((left, right)) = self.watched_pair(left, right, env, edge)? {
            return Ok(holds(left, right));
        }
        match (self.view(left, env, &Spare::default())?, self.view(right, env, &Spare::default())?, &builtin.run) {
            (Value::Int(left), Value::Int(right), _) => Ok(holds(*left, *right)),
            (left, right, Run::Binary(run)) => run(left, right)?.as_bool(),
            _ => Err(Error::new("a comparison takes two values")),
        }
    }

    /// The operands of a comparison between a watched integer and another integer, after telling the watch where
    /// the outcome can change.
    #[inline(always)]
    fn watched_pair(
        &self,
        left: Expr,
        right: Expr,
        env: &Env,
        edges: impl Fn(i64, bool) -> [i64; 2],
    ) -> Result<Option<(i64, i64)>> {
        if !self.watching {
            return Ok(None);
        }
        for (watched, other, on_left) in [(left, right, true), (right, left, false)] {
            if matches!(watched.kind, Kind::Local(_))
                && let Some(Source::Watched(watch)) = env.source_of(watched)
                && watch.may_jump()
                && let &Value::Int(other) = self.lazy_view(other, env, &Spare::default())?
                && let Some(value) = watch.compared(edges(other, on_left))
            {
                return Ok(Some(if on_left { (value, other) } else { (other, value) }));
            }
        }
        Ok(None)
    }

    #[inline(never)]
    fn is_in(&self, member: Expr, set: Expr, env: &Env) -> Result<bool> {
        if self.watching
            && let Some(Source::Watched(watch)) = env.source_of(member)
            && watch.may_jump()
            && let Ok(set) = self.lazy_view(set, env, &Spare::default())
            && let Some((low, high)) = set.as_range()
            && let Some(value) = watch.compared([low, high.saturating_add(1)])
        {
            return Ok((low..=high).contains(&value));
        }
        self.contains(set, self.view(member, env, &Spare::default())?, env)
    }

    /// `member \in set`, building as little of the set as it can.
    #[inline]
    pub(crate) fn contains(&self, set: Expr, member: &Value, env: &Env) -> Result<bool> {
        match self.peek(set, env) {
            Some(set) => set.contains(member),
            None => self.membership(set, member, env, Value::contains),
        }
    }

    /// Like `contains`, but a value of another kind than the members is simply not one of them.
    #[inline]
    pub(crate) fn has(&self, set: Expr, member: &Value, env: &Env) -> Result<bool> {
        match self.peek(set, env) {
            Some(set) => set.has(member),
            None => self.membership(set, member, env, Value::has),
        }
    }

    fn membership(
        &self,
        set: Expr,
        member: &Value,
        env: &Env,
        test: fn(&Value, &Value) -> Result<bool>,
    ) -> Result<bool> {
        if stack_is_low() {
            return with_more_stack(|| self.membership(set, member, env, test));
        }
        match &set.kind {
            Kind::Filter(binder, keep) if let Some(base) = binder.set => Ok(self
                .membership(base, member, env, test)?
                && Self::bind(binder, member.clone(), env, |env| self.truth(keep, env))??),
            Kind::Call(..) | Kind::If(..) => {
                self.inside(set, env, |body, env| self.membership(body, member, env, test))
            }
            Kind::Builtin(Builtin { role: Role::Difference, .. }, args) => {
                Ok(self.membership(args[0], member, env, test)? && !self.has(args[1], member, env)?)
            }
            Kind::Builtin(Builtin { role: Role::Range, .. }, args)
                if let (Value::Int(member), Some(Value::Int(low)), Some(Value::Int(high))) =
                    (member, self.peek(args[0], env), self.peek(args[1], env)) =>
            {
                Ok(low <= member && member <= high)
            }
            _ => test(self.lazy_view(set, env, &Spare::default())?, member),
        }
    }
}

#[inline]
fn is_order(builtin: &Builtin) -> bool {
    matches!(builtin.role, Role::Less | Role::LessOrEqual | Role::Greater | Role::GreaterOrEqual)
}
