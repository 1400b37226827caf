//! Runs a formula left to right as TLC does, assigning variables and branching at each choice.
//!
//! Each part is handed what follows it, and calls that once for each way in which it can be true.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::goal::{Goal, Phase};
use super::lookahead::{Hints, Lookahead};
use super::routes::Target;
use super::sample::Sampler;
use super::{Trouble, clue, unassigned};
use crate::error::{Error, ErrorKind, Result};
use crate::eval::{Env, Eval, Spare, Variables, find_member};
use crate::ir::{Binder, DefId, Expr, Kind, Level, LocalId, VarId};
use crate::limits;
use crate::limits::{stack_is_low, with_more_stack, with_stack};
use crate::pattern::{self, Clue, Key, Pattern};
use crate::state::{Draft, Slot};
use crate::value::{Name, Value};

/// A product this small is quicker to try whole than to narrow by its parts.
const MAX_TUPLES_TRIED: u64 = 64;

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
    may_claim: bool,
    /// The names that it may bind before that call ends.
    binds: u64,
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

    /// Runs a whole formula.
    #[inline]
    pub fn run(&self, formula: Expr, env: &Env, then: &Then) -> Flow {
        match self.goal {
            Some(goal) if goal.target.is_none() => self.claim(goal, formula, env, then),
            _ => self.walk(formula, env, then),
        }
    }

    /// Whether a formula can only be true or false, with nothing to assign and nothing that the event names.
    #[inline]
    fn is_guard(&self, expr: Expr, env: &Env) -> bool {
        expr.level.max(env.level) < self.assigning
            && self.goal.is_none_or(|goal| match goal.phase.get() {
                Phase::Before => !goal.may_claim_in(expr),
                Phase::Inside => goal.routes.binds(expr) & goal.wanted == 0,
                Phase::After => true,
            })
    }

    /// Whether an index shows that no route through a formula matches the event.
    #[inline]
    fn is_hopeless(&self, expr: Expr, then: &Then) -> bool {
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
                let members = attempt!(self, set.as_set().map_err(|error| error.at(expr.span)));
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
    fn before<'t>(&self, later: &[Expr], run: &'t dyn Fn() -> Flow, then: &Then) -> Then<'t> {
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
    fn exists(&self, expr: Expr, binder: &'static Binder, body: Expr, env: &Env, then: &Then) -> Flow {
        let try_member =
            |member: Value| attempt!(self, Eval::bind(binder, member, env, |env| self.chosen(binder, body, env, then)));
        let mut clues = SmallVec::new();
        if self.hints.is_some() && !binder.tuple {
            self.argument_clues(binder.locals.first, |target| target.pin(expr), body, then, &mut clues);
        }
        if let ([clue], Some(set)) = (&clues[..], binder.set)
            && let Some(member) = clue.only_reading()
        {
            return if attempt!(self, self.eval.has(set, member, env)) { try_member(member.clone()) } else { Ok(()) };
        }
        let spare = Spare::default();
        let set = attempt!(self, self.eval.range_of(binder, env, &spare));
        let Some(hints) = self.hints else { return self.each_member(set, &[], expr, try_member) };
        if binder.tuple && matches!(set, Value::Lazy(_)) && set.size().is_none_or(|size| size > MAX_TUPLES_TRIED) {
            let parts = self.component_clues(binder, body, then);
            let clues: Vec<_> = parts.iter().map(|(path, pattern)| Clue { path, pattern }).collect();
            if !clues.is_empty() {
                return self.each_member(set, &clues, expr, try_member);
            }
        }
        if clues.iter().all(|clue| !clue.path.is_empty()) {
            let goal = self.goal.filter(|goal| goal.phase.get() == Phase::Before && !then.may_claim);
            let lookahead = Lookahead::new(&self.eval, hints, set, self.assigning, self.from_before);
            if let Some(members) = lookahead.candidates(binder, body, env, goal) {
                return members.into_iter().try_for_each(try_member);
            }
        }
        self.each_member(set, &clues, expr, try_member)
    }

    /// What the event's `args` say of the tuple of an `\E <<a, b>>`, as paths into it.
    #[cold]
    fn component_clues(&self, binder: &Binder, body: Expr, then: &Then) -> Vec<(Vec<Key>, &Pattern)> {
        let mut parts = Vec::new();
        for (index, local) in (1..).zip(binder.locals.iter()) {
            let mut clues = SmallVec::new();
            let pin = |target: &Target| target.pin_component(self.eval.model.spec, body, local);
            self.argument_clues(local, pin, body, then, &mut clues);
            let component = [Key::exact(Value::Int(index))];
            parts.extend(clues.iter().map(|clue| ([&component[..], clue.path].concat(), clue.pattern)));
        }
        parts
    }

    /// What the event's `args` say of a variable of an `\E`, on every route that can match.
    #[inline]
    fn argument_clues<'c>(
        &'c self,
        local: LocalId,
        pin: impl FnOnce(&Target) -> Option<Name>,
        body: Expr,
        then: &Then,
        clues: &mut SmallVec<[Clue<'c>; 2]>,
    ) {
        let Some(goal) = self.goal.filter(|goal| !goal.is_met()) else { return };
        if goal.phase.get() == Phase::Before && then.may_claim {
            return;
        } else if goal.phase.get() == Phase::Before
            && let Some(parameter) = goal.target.and_then(pin)
        {
            goal.clues(parameter).for_each(|clue| clues.push(clue));
        }
        if goal.wanted != 0 {
            let name = self.eval.model.spec.locals[local.0 as usize].name;
            if goal.wants(name) && (goal.routes.binds(body) | then.binds) & goal.routes.bit_of(name) == 0 {
                goal.clues(name).for_each(|clue| clues.push(clue));
            }
        }
    }

    /// Runs the body of an `\E`, having noted the values that the event's `args` may ask about.
    #[inline]
    fn chosen(&self, binder: &Binder, body: Expr, env: &Env, then: &Then) -> Flow {
        let Some(goal) = self.goal.filter(|goal| goal.wanted != 0) else {
            return match self.sampler {
                Some(sampler) => sampler.quantified(self, binder, body, env, then),
                None => self.walk(body, env, then),
            };
        };
        let outer = goal.bound.borrow().len();
        for local in (binder.locals.first.0..).take(binder.locals.count as usize).map(LocalId) {
            let name = self.eval.model.spec.locals[local.0 as usize].name;
            if goal.wants(name) {
                let value = attempt!(self, self.eval.local_view(local, env, &Spare::default()).cloned());
                goal.bound.borrow_mut().push((name, value));
            }
        }
        // A quantifier that ends before the call begins is not on the way to it.
        let leave = || {
            let ended = if goal.phase.get() == Phase::Before { outer } else { goal.bound.borrow().len() };
            let aside: SmallVec<[_; 2]> = goal.bound.borrow_mut().drain(ended..).collect();
            let flow = (then.run)();
            goal.bound.borrow_mut().extend(aside);
            flow
        };
        let flow = self.walk(body, env, &Then { run: &leave, ..*then });
        goal.bound.borrow_mut().truncate(outer);
        flow
    }

    /// Tries each member of a set that the clues allow.
    #[inline]
    fn each_member(&self, set: &Value, clues: &[Clue], expr: Expr, try_member: impl Fn(Value) -> Flow) -> Flow {
        if let Some(sampler) = self.sampler {
            return sampler.members(self, set, expr, &try_member);
        }
        let mut flow = Ok(());
        let mut halts = |member| {
            flow = try_member(member);
            flow.is_err()
        };
        let listed = if clues.is_empty() {
            find_member(set, |member| Ok(halts(member.clone()))).map(drop)
        } else {
            (|| {
                for member in pattern::narrow(set, clues, self.eval.model.reading())? {
                    limits::poll()?;
                    if halts(member?) {
                        break;
                    }
                }
                Ok(())
            })()
        };
        attempt!(self, listed.map_err(|error: Error| error.at(expr.span)));
        flow
    }

    #[inline(never)]
    fn call(&self, expr: Expr, env: &Env, then: &Then) -> Flow {
        let called = Eval::callee(expr, env).map(|(definition, _)| definition);
        let goal = self.goal.filter(|goal| {
            goal.phase.get() == Phase::Before && goal.target.is_some_and(|target| Some(target.definition) == called)
        });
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
            goal.phase.set(Phase::After);
            let flow = (then.run)();
            goal.phase.set(Phase::Inside);
            flow
        };
        goal.phase.set(if judged { Phase::After } else { Phase::Inside });
        let flow = self.walk(body, env, &Then::finally(if judged { then.run } else { &leave }));
        goal.phase.set(Phase::Before);
        flow
    }

    /// The variable that `left = ...` assigns, if it has no value yet.
    #[inline]
    fn open_variable(&self, left: Expr, env: &Env) -> Option<VarId> {
        assigned_variable(&self.eval, left, env, self.assigning).filter(|&variable| self.draft.is_open(variable))
    }

    /// Whether a value shows what the event says of a variable, where that is compared early.
    #[inline]
    fn agrees(&self, variable: VarId, value: &Value) -> Result<bool> {
        for observation in self.hints.map_or(&[][..], |hints| hints.observed) {
            if observation.variable == variable && !clue(observation).holds(value, self.eval.model.reading())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn assign(&self, variable: VarId, value: Value, expr: Expr, then: &Then) -> Flow {
        if let Value::Lazy(_) = value {
            let message = format!("{} is too large to be the value of a variable", value.abridged(80));
            return self.fail(Error::of(ErrorKind::Unlistable, message).at(expr.span));
        } else if !attempt!(self, self.agrees(variable, &value)) {
            return Ok(());
        }
        self.draft.put(variable, Slot::Set(value));
        let flow = (then.run)();
        self.draft.put(variable, Slot::Open);
        flow
    }

    #[inline(never)]
    fn assign_member(&self, variable: VarId, expr: Expr, set: Expr, env: &Env, then: &Then) -> Flow {
        let mut set = attempt!(self, self.eval.set_view(set, env, &Spare::default()).cloned());
        if let Kind::SubsetEq(..) = expr.kind {
            set = Value::power_set(set);
        }
        let clues = self.hints.map(|hints| hints.clues(variable)).unwrap_or_default();
        self.each_member(&set, &clues, expr, |member| self.assign(variable, member, expr, then))
    }

    #[inline(never)]
    fn keep(&self, variables: &[VarId], expr: Expr, then: &Then) -> Flow {
        let mut assigned = SmallVec::<[VarId; 16]>::new();
        let mut keep_all = || {
            for &variable in variables {
                let owned;
                let old = match self.from_before {
                    true => &self.draft.before[variable.0 as usize],
                    false => {
                        owned = self.eval.variable(variable)?;
                        &owned
                    }
                };
                if let Some(new) = self.draft.get(variable) {
                    if !new.equals(old)? {
                        return Ok(false);
                    }
                } else if self.agrees(variable, old)? {
                    self.draft.put(variable, if self.from_before { Slot::Same } else { Slot::Set(old.clone()) });
                    assigned.push(variable);
                } else {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let flow = match keep_all() {
            Ok(true) => (then.run)(),
            Ok(false) => Ok(()),
            Err(error) => self.fail(Error::at(error, expr.span)),
        };
        assigned.into_iter().for_each(|variable| self.draft.put(variable, Slot::Open));
        flow
    }

    /// `UNCHANGED` of something that may turn out to be variables only now, such as a parameter.
    #[inline(never)]
    fn unchanged(&self, expr: Expr, env: &Env, then: &Then) -> Flow {
        match &expr.kind {
            Kind::Variable(variable) => self.keep(&[*variable], expr, then),
            Kind::Tuple(items) => self.unchanged_items(items, env, then),
            Kind::Substitute(parameter, inner) if self.draft.slot_of(*parameter).is_none() => {
                self.unchanged(inner, env, then)
            }
            Kind::Substitute(parameter, _)
                if let Some(slot) = self.draft.slot_of(*parameter).filter(|&slot| self.draft.is_open(slot)) =>
            {
                self.assign(slot, attempt!(self, self.eval.value(expr, env)), expr, then)
            }
            _ if Eval::can_unfold(expr, env) => {
                attempt!(self, self.eval.unfold(expr, env, |body, env| self.unchanged(body, env, then)))
            }
            _ => {
                let (old, new) = (self.eval.value(expr, env), self.eval.primed().value(expr, env));
                let same = old.and_then(|old| old.equals(&new?)).map_err(|error| error.at(expr.span));
                if attempt!(self, same) { (then.run)() } else { Ok(()) }
            }
        }
    }

    fn unchanged_items(&self, items: &'static [Expr], env: &Env, then: &Then) -> Flow {
        let [first, rest @ ..] = items else { return (then.run)() };
        with_stack(|| self.unchanged(first, env, &Then { run: &|| self.unchanged_items(rest, env, then), ..*then }))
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

/// The variable that an expression stands for: primed in an action, or unprimed in an initial predicate.
#[inline]
pub(super) fn assigned_variable(eval: &Eval, expr: Expr, env: &Env, level: Level) -> Option<VarId> {
    let (expr, env) = env.resolve(expr);
    match (&expr.kind, level) {
        (Kind::Variable(variable), Level::State) => Some(*variable),
        (Kind::Substitute(parameter, inner), Level::State) => match eval.next.slot_of(*parameter) {
            Some((_, slot)) => Some(slot),
            None => assigned_variable(eval, inner, env, level),
        },
        (Kind::Prime(inner), Level::Action) => assigned_variable(eval, inner, env, Level::State),
        (Kind::Let(..), Level::Action) if expr.level == level => {
            eval.unfold(expr, env, |body, env| assigned_variable(eval, body, env, level)).ok()?
        }
        (Kind::Call(_, args), _) if args.is_empty() && expr.level == level => {
            eval.unfold(expr, env, |body, env| assigned_variable(eval, body, env, level)).ok()?
        }
        _ => None,
    }
}
