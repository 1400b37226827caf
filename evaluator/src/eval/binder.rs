//! Bound variables: running an expression for each member of a set.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::{Env, Eval, Spare};
use crate::error::{Error, ErrorKind, Result};
use crate::ir::{Binder, Expr};
use crate::limits;
use crate::value::{Kind, Shape, Value};

impl Eval<'_> {
    /// The value of an expression that must be a set.
    #[inline]
    pub(crate) fn set_view<'v>(&'v self, expr: Expr, env: &'v Env, spare: &'v Spare) -> Result<&'v Value> {
        let set = self.lazy_view(expr, env, spare)?;
        if set.kind() == Kind::Set { Ok(set) } else { Err(set.expected("a set").at(expr.span)) }
    }

    /// The set that a binder ranges over.
    #[inline]
    pub fn range_of<'v>(&'v self, binder: &Binder, env: &'v Env, spare: &'v Spare) -> Result<&'v Value> {
        match binder.set {
            Some(set) => self.set_view(set, env, spare),
            None => {
                let local = &self.model.spec.locals[binder.locals.first.0 as usize];
                let name = local.name.text();
                let message = format!("{name} ranges over every value, which cannot be listed: write {name} \\in S");
                Err(Error::of(ErrorKind::Unlistable, message).at(local.span))
            }
        }
    }

    /// Runs `visit` with the binder's variables bound to one member.
    #[inline]
    pub fn bind<R>(binder: &Binder, member: Value, env: &Env, visit: impl FnOnce(&Env) -> R) -> Result<R> {
        let (one, many);
        let values: &[OnceCell<Value>] = if binder.tuple {
            many = components(&member, binder.locals.count as usize)?;
            &many
        } else {
            one = [OnceCell::from(member)];
            &one
        };
        Ok(visit(&env.with_values(binder.locals.first, values)))
    }

    /// The first member, in order, for which `test` is true.
    #[inline]
    pub fn find(
        &self,
        binder: &Binder,
        env: &Env,
        mut test: impl FnMut(&Env) -> Result<bool>,
    ) -> Result<Option<Value>> {
        let spare = Spare::default();
        let set = self.range_of(binder, env, &spare)?;
        find_member(set, |member| Self::bind(binder, member.clone(), env, &mut test)?)
    }

    /// Runs `visit` for each combination of the binders' members, in order.
    pub(super) fn each_combination(
        binders: &[Binder],
        sets: &[Value],
        env: &Env,
        visit: &mut dyn FnMut(&Env) -> Result<()>,
    ) -> Result<()> {
        let ([binder, binders @ ..], [set, sets @ ..]) = (binders, sets) else { return visit(env) };
        find_member(set, |member| {
            Self::bind(binder, member.clone(), env, |env| Self::each_combination(binders, sets, env, visit))??;
            Ok(false)
        })
        .map(drop)
    }

    /// The sets of binders that stand side by side, so that none mentions another's variable.
    pub(super) fn ranges_of(&self, binders: &[Binder], env: &Env) -> Result<SmallVec<[Value; 2]>> {
        binders.iter().map(|binder| self.range_of(binder, env, &Spare::default()).cloned()).collect()
    }

    pub(super) fn choose(&self, binder: &Binder, test: Expr, env: &Env) -> Result<Value> {
        self.find(binder, env, |env| self.truth(test, env))?
            .ok_or_else(|| Error::new("no member of the set satisfies this CHOOSE"))
    }
}

/// The first member of a set, in order, for which `test` is true.
#[inline]
pub(crate) fn find_member(set: &Value, mut test: impl FnMut(&Value) -> Result<bool>) -> Result<Option<Value>> {
    // A lazy filter is listed, and so remembered, where other lazy sets are streamed.
    let listed = match set.shape() {
        None => Some(set.as_set_with_aliases()?),
        Some(Shape::Filter(..)) => set.as_set().ok(),
        Some(_) => None,
    };
    if let Some(listed) = listed {
        for member in listed.iter() {
            limits::poll()?;
            if test(member)? {
                return Ok(Some(member.clone()));
            }
        }
    } else {
        for member in set.members()? {
            let member = member?;
            limits::poll()?;
            if test(&member)? {
                return Ok(Some(member));
            }
        }
    }
    Ok(None)
}

fn components(member: &Value, count: usize) -> Result<SmallVec<[OnceCell<Value>; 3]>> {
    match member {
        Value::Seq(items) if items.len() == count => Ok(items.iter().cloned().map(OnceCell::from).collect()),
        _ => Err(Error::new(format!("{} is not a tuple of {count} values", member.abridged(80)))),
    }
}
