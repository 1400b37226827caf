//! Compiling a formula to jumps.

use super::coder::{Coder, Label};
use super::give_up;
use super::op::Op;
use super::registers::Register;
use crate::error::Result;
use crate::eval::Env;
use crate::ir::{Binder, Expr, Kind};
use crate::library::{Builtin, Role};
use crate::limits::with_stack;

/// What it means that a value is of another kind than the members of a set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Absence {
    MustBeComparable,
    OfAnyKind,
}

impl<Q> Coder<'_, Q> {
    /// Whether `branch` takes this apart, where for anything else it asks for a value.
    pub(super) fn is_formula(kind: &Kind) -> bool {
        use Kind::*;
        matches!(
            kind,
            Not(_) | And(_) | Or(_) | Implies(..) | Equal(..) | In(..) | SubsetEq(..) | Forall(..) | Exists(..)
        )
    }

    /// Adds code that goes on at `to` if the formula's truth is `when`, and otherwise after itself.
    pub fn branch(&mut self, formula: Expr, env: &Env, when: bool, to: Label) -> Result<()> {
        self.visit()?;
        with_stack(|| {
            let (test, when) = match &formula.kind {
                Kind::Not(inner) => return self.branch(inner, env, !when, to),
                Kind::And(parts) | Kind::Or(parts) => {
                    let decisive = matches!(formula.kind, Kind::Or(_));
                    return self.junction(parts.len(), decisive, when, to, |coder, index, when, to| {
                        coder.branch(parts[index], env, when, to)
                    });
                }
                Kind::Implies(condition, consequence) => {
                    return self.junction(2, true, when, to, |coder, index, when, to| match index {
                        0 => coder.branch(condition, env, !when, to),
                        _ => coder.branch(consequence, env, when, to),
                    });
                }
                Kind::Forall(binder, body) => return self.quantifier(binder, body, env, false, when, to),
                Kind::Exists(binder, body) => return self.quantifier(binder, body, env, true, when, to),
                Kind::If(..) | Kind::Case(..) => {
                    return self.arms(formula, env, |coder, arm| coder.branch(arm, env, when, to));
                }
                Kind::Local(_) | Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..)
                    if self.can_inline(formula, env) && self.kept_value(formula, env).is_none() =>
                {
                    return self.inline(formula, env, |coder, body, env| coder.branch(body, env, when, to));
                }
                Kind::Prime(inner) if self.can_prime() => {
                    return self.under_prime(|coder| coder.branch(inner, env, when, to));
                }
                Kind::StepOrStutter(action, unchanged) if self.next_is_known => {
                    let parts =
                        if std::mem::take(&mut self.stutter_first) { [unchanged, action] } else { [action, unchanged] };
                    return self.junction(2, true, when, to, |coder, index, when, to| {
                        coder.branch(parts[index], env, when, to)
                    });
                }
                Kind::Keep(variables) if self.next_is_known && self.can_prime() && !variables.is_empty() => {
                    return self.junction(variables.len(), false, when, to, |coder, index, when, to| {
                        let new = coder.next[variables[index].0 as usize].ok_or_else(give_up)?;
                        coder.test(Op::Equal(Register::of_variable(variables[index]), new), when, to);
                        Ok(())
                    });
                }
                Kind::Unchanged(inner) if self.can_prime() => (self.is_unchanged(inner, env)?, when),
                Kind::In(member, set) => {
                    let member = self.value(member, env)?;
                    return self.membership(member, set, env, Absence::MustBeComparable, when, to);
                }
                Kind::Equal(left, right) => (Op::Equal(self.value(left, env)?, self.value(right, env)?), when),
                Kind::SubsetEq(part, whole) => (Op::Subset(self.value(part, env)?, self.value(whole, env)?), when),
                Kind::Builtin(builtin, args) if let Some((swapped, negated)) = as_less(builtin) => {
                    let (left, right) = (self.value(args[0], env)?, self.value(args[1], env)?);
                    (if swapped { Op::Less(right, left) } else { Op::Less(left, right) }, when != negated)
                }
                _ => (Op::IsTrue(self.value(formula, env)?), when),
            };
            self.test(test, when, to);
            Ok(())
        })
    }

    /// The test of `UNCHANGED expr`.
    pub fn is_unchanged(&mut self, expr: Expr, env: &Env) -> Result<Op<Q>> {
        Ok(Op::Equal(self.value(expr, env)?, self.under_prime(|coder| coder.value(expr, env))?))
    }

    /// Branches on `member \in set`, building as little of the set as the interpreter does.
    pub fn membership(
        &mut self,
        member: Register,
        set: Expr,
        env: &Env,
        absence: Absence,
        when: bool,
        to: Label,
    ) -> Result<()> {
        self.visit()?;
        with_stack(|| {
            let test = match &set.kind {
                Kind::Filter(binder, keep) if let Some(base) = binder.set => {
                    return self.junction(2, false, when, to, |coder, index, when, to| match index {
                        0 => coder.membership(member, base, env, absence, when, to),
                        _ => {
                            let env = coder.bind(binder, member, env);
                            coder.branch(keep, &env, when, to)
                        }
                    });
                }
                Kind::Builtin(Builtin { role: Role::Difference, .. }, args) => {
                    return self.junction(2, false, when, to, |coder, index, when, to| match index {
                        0 => coder.membership(member, args[0], env, absence, when, to),
                        _ => coder.membership(member, args[1], env, Absence::OfAnyKind, !when, to),
                    });
                }
                Kind::Call(..) if self.can_inline(set, env) => {
                    return self
                        .inline(set, env, |coder, body, env| coder.membership(member, body, env, absence, when, to));
                }
                Kind::If(..) => {
                    return self.arms(set, env, |coder, arm| coder.membership(member, arm, env, absence, when, to));
                }
                Kind::Builtin(Builtin { role: Role::Range, .. }, args) => {
                    Op::InRange(member, self.value(args[0], env)?, self.value(args[1], env)?)
                }
                _ if absence == Absence::OfAnyKind => Op::Has(member, self.value(set, env)?),
                _ => Op::Contains(member, self.value(set, env)?),
            };
            self.test(test, when, to);
            Ok(())
        })
    }

    /// Compiles each arm of an `IF` or a `CASE` behind its test.
    pub(super) fn arms(
        &mut self,
        expr: Expr,
        env: &Env,
        mut compile: impl FnMut(&mut Self, Expr) -> Result<()>,
    ) -> Result<()> {
        let (guarded, other) = expr.kind.arms().ok_or_else(give_up)?;
        let done = self.label();
        for (test, arm) in guarded {
            let otherwise = self.label();
            self.branch(test, env, false, otherwise)?;
            compile(self, arm)?;
            self.jump(done);
            self.place(otherwise);
        }
        match other {
            Some(arm) => compile(self, arm)?,
            None => self.effect(Op::GiveUp),
        }
        self.place(done);
        Ok(())
    }

    /// A conjunction or a disjunction of `count` parts: `decisive` is the value of a part that ends it.
    fn junction(
        &mut self,
        count: usize,
        decisive: bool,
        when: bool,
        to: Label,
        mut part: impl FnMut(&mut Self, usize, bool, Label) -> Result<()>,
    ) -> Result<()> {
        let after = self.label();
        let decided = if decisive == when { to } else { after };
        let last = count.checked_sub(1).ok_or_else(give_up)?;
        (0..last).try_for_each(|index| part(self, index, decisive, decided))?;
        part(self, last, when, to)?;
        self.place(after);
        Ok(())
    }

    /// `\A` or `\E`: `decisive` is the value of an instance that ends it.
    fn quantifier(
        &mut self,
        binder: &Binder,
        body: Expr,
        env: &Env,
        decisive: bool,
        when: bool,
        to: Label,
    ) -> Result<()> {
        let (set, after) = (self.searched_range(binder, env)?, self.label());
        let set = match (&body.kind, decisive) {
            (_, true) => self.sieved(binder, set, body, env)?,
            (Kind::Implies(test, _) | Kind::Not(test), false) => self.sieved(binder, set, test, env)?,
            _ => set,
        };
        let (decided, exhausted) = if decisive == when { (to, after) } else { (after, to) };
        let (member, again) = self.each(set, exhausted);
        let env = self.bind(binder, member, env);
        self.branch(body, &env, !decisive, again)?;
        if decided != after {
            self.jump(decided);
        }
        self.place(after);
        Ok(())
    }
}

/// A comparison in terms of `<`: whether its operands are swapped, and whether it is negated.
fn as_less(builtin: &Builtin) -> Option<(bool, bool)> {
    match builtin.role {
        Role::Less => Some((false, false)),
        Role::Greater => Some((true, false)),
        Role::GreaterOrEqual => Some((false, true)),
        Role::LessOrEqual => Some((true, true)),
        _ => None,
    }
}
