//! Runs a formula left to right as TLC does, assigning variables and branching at each choice.
//!
//! Each part is handed what follows it, and calls that once for each way in which it can be true.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::goal::{Goal, Phase};
use super::hints::Hints;
use super::sample::Sampler;
use super::{Trouble, unassigned};
use crate::error::{Error, Result};
use crate::eval::{Env, Eval, Spare, Variables};
use crate::ir::{Binder, DefId, Expr, Kind, Level, VarId};
use crate::limits::{self, stack_is_low, with_more_stack};
use crate::state::Draft;

/// Why a walk ends before it has tried everything.
pub(super) enum Halt {
    Enough,
    Error(Error),
}

pub(super) type Flow = std::result::Result<(), Halt>;

/// The rest of the formula.
#[derive(Clone, Copy)]
pub(super) struct Then<'a> {
    pub run: &'a dyn Fn() -> Flow,
    /// It may hold the call that the event names.
    pub may_claim: bool,
    /// The names that it may bind before that call ends.
    pub binds: u64,
}

impl<'a> Then<'a> {
    #[inline]
    pub fn finally(run: &'a dyn Fn() -> Flow) -> Self {
        Then { run, may_claim: false, binds: 0 }
    }
}

/// What a search for steps has met so far.
#[derive(Default)]
pub(super) struct Progress {
    /// The operators that the current route has gone through.
    pub calls: RefCell<SmallVec<[DefId; 8]>>,
    pub trouble: RefCell<Trouble>,
    /// A candidate that cannot be evaluated ends the search.
    pub strict: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Walk<'a> {
    pub eval: Eval<'a>,
    pub draft: &'a Draft<'a>,
    /// The level of the variables being assigned: `State` in an initial predicate, else `Action`.
    pub assigning: Level,
    /// The step starts from the draft's own `before`, as all do but the second half of a `\cdot`.
    pub from_before: bool,
    pub goal: Option<&'a Goal<'a>>,
    /// None where no shortcut is taken.
    pub hints: Option<&'a Hints<'a>>,
    /// None inside an expression, where any failure is the expression's.
    pub progress: Option<&'a Progress>,
    /// Takes over the choices when one random step is wanted.
    pub sampler: Option<&'a Sampler<'a>>,
}

/// Unwraps a result, or gives up the current candidate.
macro_rules! attempt {
    ($walk:expr, $result:expr) => {
        match $result {
            Ok(value) => value,
            Err(error) => return $walk.fail(error),
        }
    };
}

pub(super) use attempt;

impl<'a> Walk<'a> {
    /// A walk that knows of no event, and that any failure ends.
    pub fn unguided(eval: Eval<'a>, draft: &'a Draft<'a>, assigning: Level) -> Self {
        Walk {
            eval,
            draft,
            assigning,
            from_before: !draft.before.is_empty(),
            goal: None,
            hints: None,
            progress: None,
            sampler: None,
        }
    }
}

impl Walk<'_> {
    #[cold]
    pub fn fail(&self, error: Error) -> Flow {
        let Some(progress) = self.progress.filter(|progress| !progress.strict) else { return Err(Halt::Error(error)) };
        progress.trouble.replace(progress.trouble.take().with(error).map_err(Halt::Error)?);
        Ok(())
    }

    /// Whether a formula can only be true or false, with nothing to assign and nothing that the event names.
    #[inline]
    pub fn is_guard(&self, expr: Expr, env: &Env) -> bool {
        expr.level.max(env.level) < self.assigning && self.goal.is_none_or(|goal| goal.is_indifferent_to(expr))
    }

    /// Whether an index shows that no route through a formula matches the event.
    #[inline]
    pub fn is_hopeless(&self, expr: Expr, then: &Then) -> bool {
        let Some(hints) = self.hints else { return false };
        match self.goal {
            Some(goal) => goal.phase.get() == Phase::Before && !then.may_claim && !goal.may_claim_in(expr),
            None => self.from_before && hints.rules_out(expr, self.eval.model),
        }
    }

    pub fn walk(&self, expr: Expr, env: &Env, then: &Then) -> Flow {
        if self.is_guard(expr, env) {
            return self.test(expr, env, then);
        }
        if stack_is_low() {
            return with_more_stack(|| self.walk(expr, env, then));
        }
        match &expr.kind {
            Kind::And(parts) => self.conjunction(parts, env, then),
            Kind::Or(parts) => match self.sampler {
                Some(sampler) => sampler.alternatives(self, parts, env, then),
                None => parts
                    .iter()
                    .filter(|part| !self.is_hopeless(part, then))
                    .try_for_each(|part| self.walk(part, env, then)),
            },
            Kind::Exists(binder, body) => self.exists(expr, binder, body, env, then),
            Kind::Forall(binder, body) => {
                let set = attempt!(self, self.eval.range_of(binder, env, &Spare::default()).cloned());
                let members = attempt!(self, set.as_set_with_aliases().map_err(|error| error.at(expr.span)));
                self.forall(binder, members, 0, body, env, then)
            }
            Kind::Call(..) | Kind::CallLocal(..) => self.call(expr, env, then),
            Kind::Let(..) | Kind::Local(_) if Eval::can_unfold(expr, env) => {
                attempt!(self, self.eval.unfold(expr, env, |body, env| self.walk(body, env, then)))
            }
            Kind::If(..) | Kind::Case(..) => self.walk(attempt!(self, self.eval.arm(expr, env)), env, then),
            Kind::Implies(condition, consequence) => match attempt!(self, self.eval.truth(condition, env)) {
                true => self.walk(consequence, env, then),
                false => (then.run)(),
            },
            Kind::Equal(left, right) => match self.open_variable(left, env) {
                // A model checker draws one member, but a log may show any.
                Some(variable)
                    if let Some(set) = right.kind.drawn_from()
                        && self.progress.is_none_or(|progress| !progress.strict) =>
                {
                    self.assign_member(variable, expr, set, env, then)
                }
                Some(variable) => self.assign(variable, attempt!(self, self.eval.value(right, env)), expr, then),
                None => self.test(expr, env, then),
            },
            Kind::In(left, set) | Kind::SubsetEq(left, set) => match self.open_variable(left, env) {
                Some(variable) => self.assign_member(variable, expr, set, env, then),
                None => self.test(expr, env, then),
            },
            Kind::Keep(variables) if self.assigning == Level::Action => self.keep(variables, expr, then),
            Kind::Unchanged(inner) if self.assigning == Level::Action => self.unchanged(inner, env, then),
            Kind::StepOrStutter(action, unchanged) => {
                self.walk(action, env, then)?;
                self.walk(unchanged, env, then)
            }
            Kind::RealStep(action, unchanged) => {
                let changed = || if attempt!(self, self.eval.truth(unchanged, env)) { Ok(()) } else { (then.run)() };
                self.walk(action, env, &Then { run: &changed, ..*then })
            }
            Kind::Compose(first, second) => self.compose(first, second, env, then),
            _ => self.test(expr, env, then),
        }
    }

    #[inline]
    fn test(&self, expr: Expr, env: &Env, then: &Then) -> Flow {
        if attempt!(self, self.eval.truth(expr, env)) { (then.run)() } else { Ok(()) }
    }

    /// `run`, which goes through `later` and on to `then`.
    #[inline]
    pub fn before<'t>(&self, later: &[Expr], run: &'t dyn Fn() -> Flow, then: &Then) -> Then<'t> {
        let Then { mut may_claim, mut binds, .. } = *then;
        if let Some(goal) = self.goal.filter(|goal| !goal.is_met()) {
            for part in later {
                may_claim |= goal.may_claim_in(part);
                binds |= goal.routes.binds(part);
            }
        }
        Then { run, may_claim, binds }
    }

    #[inline(never)]
    fn conjunction(&self, mut parts: &'static [Expr], env: &Env, then: &Then) -> Flow {
        while let [first, rest @ ..] = parts {
            if rest.is_empty() {
                return self.walk(first, env, then);
            } else if !self.is_guard(first, env) {
                return self.walk(first, env, &self.before(rest, &|| self.conjunction(rest, env, then), then));
            } else if !attempt!(self, self.eval.truth(first, env)) {
                return Ok(());
            }
            parts = rest;
        }
        (then.run)()
    }

    #[inline(never)]
    fn forall(
        &self,
        binder: &Binder,
        set: &crate::value::Set,
        index: usize,
        body: Expr,
        env: &Env,
        then: &Then,
    ) -> Flow {
        let Some(member) = set.get(index) else { return (then.run)() };
        attempt!(self, limits::poll());
        let rest = || self.forall(binder, set, index + 1, body, env, then);
        let rest = self.before(&[body], &rest, then);
        attempt!(self, Eval::bind(binder, member.clone(), env, |inner| self.walk(body, inner, &rest)))
    }

    #[inline(never)]
    fn call(&self, expr: Expr, env: &Env, then: &Then) -> Flow {
        let called = Eval::callee(expr, env).map(|(definition, _)| definition);
        let goal = self.goal.filter(|goal| goal.awaits(called));
        let calls = self.progress.zip(called).map(|(progress, called)| {
            progress.calls.borrow_mut().push(called);
            &progress.calls
        });
        let flow = self.eval.unfold(expr, env, |body, env| {
            if let Some(goal) = goal {
                self.claim(goal, body, env, then)?;
                if !then.may_claim && !goal.may_claim_in(body) {
                    return Ok(());
                }
            } else if let Some(sampler) = self.sampler {
                return sampler.called(self, called, body, env, then);
            }
            self.walk(body, env, then)
        });
        if let Some(calls) = calls {
            calls.borrow_mut().pop();
        }
        attempt!(self, flow)
    }

    /// Runs the body of a call as the one that the event names.
    fn claim(&self, goal: &Goal, body: Expr, env: &Env, then: &Then) -> Flow {
        // A parameter may be a primed variable that the body has yet to assign, so a failure waits for the end.
        let judged = match goal.matches(&self.eval, env, false) {
            Ok(false) => return Ok(()),
            Ok(true) => !goal.judged_late,
            Err(_) => false,
        };
        let leave = || {
            if !attempt!(self, goal.matches(&self.eval, env, true)) {
                return Ok(());
            }
            goal.during(Phase::After, then.run)
        };
        let (phase, rest): (_, &dyn Fn() -> Flow) =
            if judged { (Phase::After, then.run) } else { (Phase::Inside, &leave) };
        goal.during(phase, || self.walk(body, env, &Then::finally(rest)))
    }

    #[inline(never)]
    fn compose(&self, first: Expr, second: Expr, env: &Env, then: &Then) -> Flow {
        let before = if let Variables::Known(state) = self.eval.now { state } else { &[] };
        let middle = Draft::new(self.eval.model.spec.variables.len(), before);
        // The event says nothing of the state in the middle.
        let unobserved = self.hints.map(Hints::unobserved);
        let first_half = Walk {
            eval: self.eval.over(self.eval.now, Variables::Open(&middle)),
            draft: &middle,
            from_before: !before.is_empty(),
            hints: unobserved.as_ref(),
            ..*self
        };
        let second_half = || {
            // As in TLC, a variable whose next value is already set may be left out, and keeps its old one in the middle.
            let value = |variable: VarId| {
                let old = || before.get(variable.0 as usize).filter(|_| !self.draft.is_open(variable)).cloned();
                middle.get(variable).or_else(old).ok_or_else(|| unassigned(self.eval.model, variable, &[], first))
            };
            let variables = (0..self.eval.model.spec.variables.len() as u32).map(VarId);
            let state: Vec<_> = attempt!(self, variables.map(value).collect::<Result<_>>());
            let eval = first_half.eval.over(Variables::Known(&state), self.eval.next);
            Walk { eval, from_before: false, ..*self }.walk(second, env, then)
        };
        first_half.walk(first, env, &self.before(&[second], &second_half, then))
    }
}
