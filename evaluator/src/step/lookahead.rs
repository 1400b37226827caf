//! Looks into the body of an `\E` before running it, for the few members of its set that can match the event.

use std::cell::Cell;
use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::assign::assigned_variable;
use super::goal::Goal;
use super::routes::Routes;
use super::seen::Seen;
use super::{clue, variable_bit};
use crate::demand::Observation;
use crate::eval::{Env, Eval, Source, Spare};
use crate::ir::{Binder, Expr, Kind, Level, VarId};
use crate::limits::with_stack;
use crate::model::Model;
use crate::pattern::Clue;
use crate::value::Value;

/// A set this small is quicker to try than to narrow.
const FEW: u64 = 2;
/// Likewise, where only the formula's own guards can narrow it.
const FEW_UNOBSERVED: u64 = 12;
/// How many nodes one look may visit, since calls can multiply them without end.
const BUDGET: u32 = 2000;

/// The tags of variables that have no value yet: the one being narrowed, and any other.
const SOUGHT: u32 = 1;
pub(super) const OTHER: u32 = 0;

/// The members that may match, or None if any may.
pub(super) type Candidates = Option<Vec<Value>>;

/// What is known of a step's next state before it is taken.
pub(super) struct Hints<'a> {
    pub routes: &'a Routes,
    pub observed: &'a [Observation],
    /// Empty for an initial state.
    pub before: &'a [Value],
    /// The variables that are observed with another value than they had, once that has been worked out.
    pub must_change: Cell<Option<u64>>,
}

impl<'a> Hints<'a> {
    pub fn unobserved(&self) -> Hints<'a> {
        Hints { routes: self.routes, observed: &[], before: self.before, must_change: Cell::new(Some(0)) }
    }

    pub fn clues(&self, variable: VarId) -> SmallVec<[Clue<'a>; 2]> {
        self.observed.iter().filter(|observation| observation.variable == variable).map(clue).collect()
    }

    /// Whether a formula leaves unchanged a variable that has to change.
    #[inline]
    pub fn rules_out(&self, expr: Expr, model: &Model) -> bool {
        let must_change = self.must_change.get().unwrap_or_else(|| {
            let changed = self.observed.iter().filter(|observation| {
                let old = self.before.get(observation.variable.0 as usize);
                old.is_some_and(|old| matches!(clue(observation).holds(old, model.reading()), Ok(false)))
            });
            changed.fold(0, |mask, observation| mask | variable_bit(observation.variable))
        });
        self.must_change.set(Some(must_change));
        self.routes.keeps(expr) & must_change != 0
    }
}

pub(super) struct Lookahead<'a> {
    pub(super) eval: Eval<'a>,
    hints: &'a Hints<'a>,
    pub(super) set: &'a Value,
    assigning: Level,
    from_before: bool,
    budget: Cell<u32>,
}

impl<'a> Lookahead<'a> {
    pub fn new(eval: &Eval<'a>, hints: &'a Hints<'a>, set: &'a Value, assigning: Level, from_before: bool) -> Self {
        Lookahead { eval: eval.speculating(), hints, set, assigning, from_before, budget: Cell::new(BUDGET) }
    }

    /// The members worth trying, in order. `goal` is given if the body must hold the call that the event names.
    pub fn candidates(&self, binder: &Binder, body: Expr, env: &Env, goal: Option<&Goal>) -> Candidates {
        let size = self.set.size();
        let uninformed = self.hints.observed.is_empty() && goal.is_none_or(|goal| goal.args.is_empty());
        if binder.tuple || size.is_some_and(|size| size <= if uninformed { FEW_UNOBSERVED } else { FEW }) {
            return None;
        }
        let env = env.with_source(binder.locals, Source::Unknown(SOUGHT));
        let mut members = match uninformed && size.is_some() {
            true => self.leading_guards(body, &env).break_value().flatten()?,
            false => self.formula(body, &env, goal)?,
        };
        members.sort();
        members.dedup();
        Some(members)
    }

    pub(super) fn spend(&self) -> Option<()> {
        self.budget.set(self.budget.get().checked_sub(1)?);
        Some(())
    }

    pub(super) fn is_sought(expr: Expr, env: &Env) -> bool {
        matches!(env.source_of(expr), Some(Source::Unknown(SOUGHT)))
    }

    /// The value of an expression that depends on no variable without one.
    pub(super) fn known(&self, expr: Expr, env: &Env) -> Option<Value> {
        if let Some(Source::Unknown(_)) = env.source_of(expr) {
            return None;
        }
        self.eval.value(expr, env).ok().filter(|value| value.shape().is_none())
    }

    /// What the guards that come first say. It stops at anything else, so it skips no effect and no failure, as a model
    /// checker must not. It goes on if the formula is true whatever the variable is.
    fn leading_guards(&self, expr: Expr, env: &Env) -> ControlFlow<Candidates> {
        if self.spend().is_none() {
            return ControlFlow::Break(None);
        }
        with_stack(|| match &expr.kind {
            Kind::And(parts) => parts.iter().try_for_each(|part| self.leading_guards(part, env)),
            Kind::Exists(binder, body)
                if self.eval.range_of(binder, env, &Spare::default()).is_ok_and(|set| set.size().is_some()) =>
            {
                let inner = self.leading_guards(body, &env.with_source(binder.locals, Source::Unknown(OTHER)));
                ControlFlow::Break(inner.break_value().flatten())
            }
            _ if Eval::can_unfold(expr, env) => self
                .eval
                .unfold(expr, env, |body, env| self.leading_guards(body, env))
                .unwrap_or(ControlFlow::Break(None)),
            kind => match (self.guard(expr, env), kind) {
                (Some(true), _) => ControlFlow::Continue(()),
                (Some(false), _) => ControlFlow::Break(Some(Vec::new())),
                (None, Kind::Equal(left, right)) => {
                    ControlFlow::Break(self.pinned(left, right, env).or_else(|| self.pinned(right, left, env)))
                }
                (None, _) => ControlFlow::Break(None),
            },
        })
    }

    /// The truth of a formula that assigns nothing, if it depends on no variable without a value.
    fn guard(&self, expr: Expr, env: &Env) -> Option<bool> {
        (expr.level.max(env.level) < self.assigning).then(|| self.eval.truth(expr, env).ok())?
    }

    /// What `left = right` says, where `left` can be evaluated and `right` is the variable.
    fn pinned(&self, left: Expr, right: Expr, env: &Env) -> Candidates {
        let (right, scope) = env.project(right);
        Self::is_sought(right, scope).then(|| self.unify(right, scope, &Seen::Exactly(&self.known(left, env)?)))?
    }

    fn formula(&self, expr: Expr, env: &Env, goal: Option<&Goal>) -> Candidates {
        self.spend()?;
        if goal.is_some_and(|goal| !goal.may_claim_in(expr))
            || (self.from_before && self.hints.rules_out(expr, self.eval.model))
        {
            return Some(Vec::new());
        }
        // Trying a small set's members costs no more than evaluating its guards twice.
        let many = self.set.size().is_none_or(|size| size > FEW_UNOBSERVED);
        if many && !matches!(expr.kind, Kind::And(_)) && self.guard(expr, env) == Some(false) {
            return Some(Vec::new());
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
            Kind::Exists(binder, body) => {
                self.formula(body, &env.with_source(binder.locals, Source::Unknown(OTHER)), goal)
            }
            Kind::RealStep(action, _) => self.formula(action, env, goal),
            Kind::Call(called, args) => self
                .eval
                .unfold(expr, env, |body, inner| {
                    let named =
                        goal.and_then(|goal| Some((goal, goal.target.filter(|target| target.definition == *called)?)));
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
            Kind::In(member, set) if Self::is_sought(member, env) && self.set.size().is_none() => {
                let Value::Set(members) = self.known(set, env)? else { return None };
                any_of(
                    members.iter().map(|member| Seen::Exactly(member).members_of(self.set, self.eval.model.reading())),
                )
            }
            _ => None,
        })
    }

    /// What `left = right` says, where `left` is observed or can be evaluated.
    fn equation(&self, left: Expr, right: Expr, env: &Env) -> Candidates {
        match assigned_variable(&self.eval, left, env, self.assigning) {
            Some(variable) => self.unify(right, env, &Seen::new(self.hints.clues(variable))),
            None => self.pinned(left, right, env),
        }
    }
}

/// The members that every limit allows. It stops asking once at most one is left.
pub(super) fn all_of(limits: impl Iterator<Item = Candidates>) -> Candidates {
    let mut allowed: Candidates = None;
    for mut members in limits.flatten() {
        if let Some(allowed) = &mut allowed {
            allowed.sort();
            members.retain(|member| allowed.binary_search(member).is_ok());
        }
        if allowed.insert(members).len() <= 1 {
            break;
        }
    }
    allowed
}

/// The members that some alternative allows.
pub(super) fn any_of(mut alternatives: impl Iterator<Item = Candidates>) -> Candidates {
    alternatives.try_fold(Vec::new(), |mut allowed, members| {
        allowed.extend(members?);
        Some(allowed)
    })
}
