//! Expressions that build sets and functions.

use std::cell::OnceCell;
use std::sync::Arc;

use smallvec::SmallVec;

use super::closure::Closure;
use super::{DEPTH, Env, Eval, Spare, find_member};
use crate::error::{Error, ErrorKind, Result};
use crate::ir::{Binder, Expr, LocalId, Update};
use crate::value::{MAX_LISTED, Set, Value};

/// A filter of a larger set that has not been listed stays lazy, since it is most likely used for membership.
pub(crate) const EAGER_FILTER: u64 = 4096;
/// A function on a larger domain is computed only where it is applied.
pub(crate) const EAGER_FUNCTION: u64 = 1 << 20;

/// Below more calls than this, a failure is most likely a recursion that does not end, and is not put off.
const MAX_DEFERRED: u32 = 100;

type Values = SmallVec<[Value; 8]>;

impl Eval<'_> {
    #[inline]
    fn values(&self, exprs: &[Expr], env: &Env) -> Result<Values> {
        let mut values = Values::new();
        for expr in exprs {
            values.push(self.value(expr, env)?);
        }
        Ok(values)
    }

    fn sets(&self, exprs: &[Expr], env: &Env) -> Result<Vec<Value>> {
        exprs.iter().map(|expr| self.set_view(expr, env, &Spare::default()).cloned()).collect()
    }

    #[inline(never)]
    pub(super) fn set(&self, members: &[Expr], env: &Env) -> Result<Value> {
        Ok(Set::from_iter(self.values(members, env)?).into())
    }

    #[inline(never)]
    pub(super) fn tuple(&self, items: &[Expr], env: &Env) -> Result<Value> {
        Ok(Value::tuple(self.values(items, env)?))
    }

    #[inline(never)]
    pub(super) fn record(&self, fields: &Value, values: &[Expr], env: &Env) -> Result<Value> {
        Ok(Value::function(fields.as_set()?, self.values(values, env)?))
    }

    #[inline(never)]
    pub(super) fn product(&self, sets: &[Expr], env: &Env) -> Result<Value> {
        Ok(Value::product(self.sets(sets, env)?))
    }

    #[inline(never)]
    pub(super) fn record_set(&self, fields: &Value, sets: &[Expr], env: &Env) -> Result<Value> {
        Ok(Value::record_set(fields.as_set()?, self.sets(sets, env)?))
    }

    #[inline(never)]
    pub(super) fn filter(&self, binder: &'static Binder, test: Expr, env: &Env) -> Result<Value> {
        let spare = Spare::default();
        let base = self.range_of(binder, env, &spare)?;
        if base.shape().is_some() && base.size().is_none_or(|size| size > EAGER_FILTER) {
            let closure = Closure::capture(self, env);
            let keep = move |member: &Value| {
                closure.run(&|eval, env| Self::bind(binder, member.clone(), env, |env| eval.truth(test, env))?)
            };
            return Ok(Value::lazy_filter(base.clone(), Arc::new(keep)));
        }
        let mut kept = Vec::new();
        find_member(base, |member| {
            if Self::bind(binder, member.clone(), env, |env| self.truth(test, env))?? {
                kept.push(member.clone());
            }
            Ok(false)
        })?;
        Ok(Set::from_sorted(kept).into())
    }

    #[inline(never)]
    pub(super) fn image(&self, binders: &[Binder], member: Expr, env: &Env) -> Result<Value> {
        let sets = self.ranges_of(binders, env)?;
        let size = sets.iter().filter_map(Value::size).fold(1, u64::saturating_mul);
        if size > MAX_LISTED {
            let message = format!("this set is built from {size} values, and the limit is {MAX_LISTED}");
            return Err(Error::of(ErrorKind::Unlistable, message));
        }
        let mut members = Values::new();
        self.each_value(binders, &sets, member, env, &mut members)?;
        Ok(Set::from_iter(members).into())
    }

    fn each_value(&self, binders: &[Binder], sets: &[Value], body: Expr, env: &Env, values: &mut Values) -> Result<()> {
        Self::each_combination(binders, sets, env, &mut |env| {
            values.push(self.value(body, env)?);
            Ok(())
        })
    }

    /// A function that is defined with `f[x \in S] ==` stays lazy, as in TLC: it may be recursive or partial.
    /// So does any other that fails at some key, since it may never be applied there.
    #[inline(never)]
    pub(super) fn function(
        &self,
        binders: &'static [Binder],
        body: Expr,
        defined: bool,
        this: Option<LocalId>,
        env: &Env,
    ) -> Result<Value> {
        let sets = self.ranges_of(binders, env)?;
        let domain = match &sets[..] {
            [only] => only.clone(),
            _ => Value::product(sets.to_vec()),
        };
        let mut failure = None;
        if !defined && domain.size().is_some_and(|size| size <= EAGER_FUNCTION) {
            let mut values = Values::new();
            match self.each_value(binders, &sets, body, env, &mut values) {
                Ok(()) => return tabulate(&domain, values),
                Err(error)
                    if error.kind() != ErrorKind::Evaluation || self.speculative || DEPTH.get() > MAX_DEFERRED =>
                {
                    return Err(error);
                }
                // It is remembered, or nested functions would each meet it twice as often as the last.
                Err(error) => failure = domain.as_set()?.get(values.len()).map(|key| (key.clone(), error)),
            }
        }
        let closure = Closure::capture(self, env);
        let rule = move |itself: &Value, key: &Value| {
            if let Some((_, error)) = failure.as_ref().filter(|(failing, _)| failing == key) {
                return Err(error.clone());
            }
            let parts = match binders {
                [_] => Values::from_iter([key.clone()]),
                _ => key.as_seq()?.iter().cloned().collect(),
            };
            closure.run(&|eval, env| {
                let itself = [OnceCell::from(itself.clone())];
                let env = this.map_or(*env, |this| env.with_values(this, &itself));
                eval.value_at(binders, &parts, body, &env)
            })
        };
        Ok(Value::lazy_function(domain, Arc::new(rule)))
    }

    fn value_at(&self, binders: &[Binder], parts: &[Value], body: Expr, env: &Env) -> Result<Value> {
        let ([binder, binders @ ..], [part, parts @ ..]) = (binders, parts) else { return self.value(body, env) };
        Self::bind(binder, part.clone(), env, |env| self.value_at(binders, parts, body, env))?
    }

    #[inline(never)]
    pub(super) fn except(&self, base: Expr, updates: &[Update], env: &Env) -> Result<Value> {
        let spare = Spare::default();
        let base = self.lazy_view(base, env, &spare)?;
        let mut result = None;
        for update in updates {
            result = Some(self.updated(result.as_ref().unwrap_or(base), &update.path, update, env)?);
        }
        Ok(result.unwrap_or_else(|| base.clone()))
    }

    fn updated(&self, old: &Value, path: &[Expr], update: &Update, env: &Env) -> Result<Value> {
        let [key, path @ ..] = path else {
            let Some(at) = update.old else { return self.value(update.value, env) };
            return self.value(update.value, &env.with_values(at, &[OnceCell::from(old.clone())]));
        };
        let spare = Spare::default();
        let key = self.view(key, env, &spare)?;
        match old {
            Value::Seq(_) | Value::Map(_) => match old.position(key).zip(old.values()) {
                Some((index, values)) if let Some(inner) = values.get(index) => {
                    Ok(old.with_value_at(index, self.updated(inner, path, update, env)?))
                }
                // TLC only warns of a record's field that is not a string.
                _ if matches!(old, Value::Map(map) if map.is_record()) => Ok(old.clone()),
                _ => old.expect_no_alias(key).and(old.domain()?.contains(key)).map(|_| old.clone()),
            },
            _ if old.domain()?.contains(key)? => old.except(key, self.updated(&old.apply(key)?, path, update, env)?),
            _ => Ok(old.clone()),
        }
    }
}

/// The function with these values, one for each member of a set that may be lazy.
pub(crate) fn tabulate(domain: &Value, values: impl IntoIterator<Item = Value>) -> Result<Value> {
    Ok(match domain.as_range() {
        Some((1, _)) => Value::tuple(values),
        _ => Value::function(domain.as_set()?, values),
    })
}
