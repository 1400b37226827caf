//! Looks into the body of an `\E` before running it, for the few members of its set that can match the event.

use std::cell::Cell;

use super::assign::assigned_variable;
use super::goal::Goal;
use super::hints::Hints;
use super::picks::{Candidates, OTHER, Picks, SOUGHT, Tag, all_of, any_of, one_of};
use super::seen::Seen;
use crate::eval::{Env, Eval, Source};
use crate::ir::{Binder, Expr, Kind, Level};
use crate::limits::{self, with_stack};
use crate::value::Value;

/// A set this small is quicker to try than to narrow.
const FEW: u64 = 2;
/// Likewise, where only the formula's own guards can narrow it.
const FEW_UNOBSERVED: u64 = 12;
/// Likewise, where a quick look has not narrowed it.
const FEW_UNPINNED: u64 = 64;
/// How many nodes one look may visit, since calls can multiply them without end.
const BUDGET: u32 = 2000;

/// How hard a look tries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// Its cost follows the event.
    Quick,
    /// It also solves guards, which may mean reading a whole function.
    Thorough,
}

pub(super) struct Lookahead<'a> {
    pub(super) eval: Eval<'a>,
    pub(super) hints: &'a Hints<'a>,
    pub(super) set: &'a Value,
    size: Option<u64>,
    pub(super) assigning: Level,
    from_before: bool,
    pub(super) effort: Cell<Effort>,
    budget: Cell<u32>,
    last_tag: Cell<Tag>,
}

impl<'a> Lookahead<'a> {
    pub fn new(eval: &Eval<'a>, hints: &'a Hints<'a>, set: &'a Value, assigning: Level, from_before: bool) -> Self {
        Lookahead {
            eval: eval.speculating(),
            hints,
            set,
            size: set.size(),
            assigning,
            from_before,
            effort: Cell::new(Effort::Quick),
            budget: Cell::new(BUDGET),
            last_tag: Cell::new(SOUGHT),
        }
    }

    /// The members worth trying, in order, or None if any may match. `goal` is given if the body must hold the call
    /// that the event names.
    pub fn candidates(&self, binder: &Binder, body: Expr, env: &Env, goal: Option<&Goal>) -> Option<Vec<Value>> {
        let uninformed = self.hints.observed.is_empty() && goal.is_none_or(|goal| goal.args.is_empty());
        if binder.tuple || self.is_within(if uninformed { FEW_UNOBSERVED } else { FEW }) {
            return None;
        }
        let env = env.with_source(binder.locals, Source::Unknown(SOUGHT));
        let picks = match uninformed && self.size.is_some() {
            true => self.leading_guards(body, &env).break_value().flatten()?,
            false => self.formula(body, &env, goal).or_else(|| {
                self.effort.set(Effort::Thorough);
                self.budget.set(BUDGET);
                (!self.is_within(FEW_UNPINNED)).then(|| self.formula(body, &env, goal))?
            })?,
        };
        debug_assert!(picks.iter().all(|pick| pick.variable == SOUGHT), "each inner quantifier settles its own picks");
        let mut members: Vec<_> = picks.into_iter().map(|pick| pick.value).collect();
        members.sort();
        members.dedup();
        Some(members)
    }

    /// Whether the set being narrowed has at most this many members.
    pub(super) fn is_within(&self, count: u64) -> bool {
        self.size.is_some_and(|size| size <= count)
    }

    pub(super) fn fresh_tag(&self) -> Tag {
        self.last_tag.set(self.last_tag.get() + 1);
        self.last_tag.get()
    }

    pub(super) fn spend(&self) -> Option<()> {
        self.budget.set(self.budget.get().checked_sub(1)?);
        limits::spend(1);
        Some(())
    }

    pub(super) fn is_sought(expr: Expr, env: &Env) -> bool {
        Self::tag_of(expr, env) == Some(SOUGHT)
    }

    /// The variable that an expression comes down to, if it has no value and one is wanted.
    pub(super) fn tag_of(expr: Expr, env: &Env) -> Option<Tag> {
        match env.source_of(expr)? {
            Source::Unknown(tag) if tag != OTHER => Some(tag),
            _ => None,
        }
    }

    /// The values of a variable that fit what is seen of it.
    pub(super) fn picks(&self, variable: Tag, seen: &Seen) -> Candidates {
        let reading = self.eval.model.reading();
        match variable {
            SOUGHT => Some(one_of(variable, seen.members_of(self.set, reading)?)),
            _ => Some(one_of(variable, seen.values(reading)?)),
        }
    }

    /// The value of an expression that depends on no variable without one.
    pub(super) fn known(&self, expr: Expr, env: &Env) -> Option<Value> {
        if let Some(Source::Unknown(_)) = env.source_of(expr) {
            return None;
        }
        self.eval.value(expr, env).ok().filter(|value| value.shape().is_none())
    }

    pub(super) fn formula(&self, expr: Expr, env: &Env, goal: Option<&Goal>) -> Candidates {
        self.spend()?;
        if goal.is_some_and(|goal| !goal.may_claim_in(expr))
            || (self.from_before && self.hints.rules_out(expr, self.eval.model))
        {
            return Some(Picks::new());
        }
        // Trying a small set's members costs no more than evaluating its guards twice.
        if !self.is_within(FEW_UNOBSERVED) && !matches!(expr.kind, Kind::And(_)) && self.guard(expr, env) == Some(false)
        {
            return Some(Picks::new());
        }
        with_stack(|| match &expr.kind {
            Kind::And(parts) => {
                let claimants = parts.iter().filter(|part| goal.is_some_and(|goal| goal.may_claim_in(part))).count();
                let goal_of = |part| goal.filter(|goal| claimants == 1 && goal.may_claim_in(part));
                all_of(parts.iter().map(|part| self.formula(part, env, goal_of(part))))
            }
            Kind::Or(parts) => any_of(parts.iter().map(|part| self.formula(part, env, goal))),
            Kind::If(..) | Kind::Case(..) => match self.eval.arm(expr, env) {
                Ok(arm) => self.formula(arm, env, goal),
                Err(_) => any_of(super::routes::branches(expr).into_iter().map(|arm| self.formula(arm, env, goal))),
            },
            Kind::Exists(binder, body) => self.nested(binder, body, env, goal),
            Kind::RealStep(action, _) => self.formula(action, env, goal),
            Kind::Call(called, args) => self
                .eval
                .unfold(expr, env, |body, inner| {
                    let named = goal.filter(|goal| goal.target.definition == *called).map(|goal| (goal, goal.target));
                    match named {
                        None => self.formula(body, inner, goal),
                        Some((goal, _)) if goal.may_claim_in(body) => self.formula(body, inner, None),
                        Some((goal, target)) => {
                            let passed = args.iter().zip(&target.parameters);
                            let by_args = passed.map(|(arg, &name)| self.unify(arg, env, &Seen::new(goal.clues(name))));
                            all_of(by_args.chain(std::iter::once_with(|| self.formula(body, inner, None))))
                        }
                    }
                })
                .ok()?,
            Kind::Let(..) | Kind::Local(_) if Eval::can_unfold(expr, env) => {
                self.eval.unfold(expr, env, |body, env| self.formula(body, env, goal)).ok()?
            }
            Kind::Equal(left, right) => self.equation(left, right, env).or_else(|| self.equation(right, left, env)),
            Kind::In(member, set) if self.effort.get() == Effort::Thorough => match Self::is_sought(member, env) {
                true if self.size.is_none() => self.among(&self.known(set, env)?),
                true => self.among(&self.stored(set, env)?),
                false => self.membership(member, set, env),
            },
            _ => None,
        })
    }

    /// What `left = right` says, where `left` is observed or can be evaluated.
    fn equation(&self, left: Expr, right: Expr, env: &Env) -> Candidates {
        match assigned_variable(&self.eval, left, env, self.assigning) {
            Some(variable) => self.unify(right, env, &self.hints.seen(variable)),
            None if self.effort.get() == Effort::Quick => self.pinned(left, right, env),
            None => self
                .unify(right, env, &Seen::Exactly(&self.known(left, env)?))
                .or_else(|| self.scanned(left, right, env)),
        }
    }

    /// What `member \in set` says, where `member` is observed or can be evaluated.
    fn membership(&self, member: Expr, set: Expr, env: &Env) -> Candidates {
        let values = match assigned_variable(&self.eval, member, env, self.assigning) {
            Some(variable) => self.hints.seen(variable).values(self.eval.model.reading())?,
            None => vec![self.known(member, env)?],
        };
        any_of(values.iter().map(|value| self.containing(set, value, env)))
    }
}
