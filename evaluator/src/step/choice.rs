//! A walk's choices: the members of an `\E`'s set that are worth trying.

use smallvec::SmallVec;

use super::goal::Phase;
use super::lookahead::Lookahead;
use super::routes::Target;
use super::walk::{Flow, Then, Walk, attempt};
use crate::error::{Error, ErrorKind};
use crate::eval::{Env, Eval, Spare, find_member};
use crate::ir::{Binder, Expr, LocalId};
use crate::limits;
use crate::pattern::{self, Clue, Key, Pattern};
use crate::value::{MAX_SETTLED, Name, Value};

/// A product this small is quicker to try whole than to narrow by its parts.
const MAX_TUPLES_TRIED: u64 = 64;

/// Whether a set can be tried whole in little time.
fn is_small(set: &Value) -> bool {
    set.size_bound().is_some_and(|size| size <= MAX_SETTLED)
}

impl Walk<'_> {
    #[inline(never)]
    pub(super) fn exists(&self, expr: Expr, binder: &'static Binder, body: Expr, env: &Env, then: &Then) -> Flow {
        let try_member =
            |member: Value| attempt!(self, Eval::bind(binder, member, env, |env| self.chosen(binder, body, env, then)));
        let mut clues = SmallVec::new();
        if !binder.tuple {
            self.argument_clues(binder.locals.first, |target| target.pin(expr), body, then, &mut clues);
        }
        // A member that the event names is in the set or not, whether or not the other members can be evaluated.
        let try_named = || {
            let ([clue], Some(set)) = (&clues[..], binder.set) else { return None };
            let (scalar, model_value) = clue.scalar()?;
            Some(model_value.into_iter().chain([scalar.clone()]).try_for_each(|member| {
                match attempt!(self, self.eval.has(set, &member, env)) {
                    true => try_member(member),
                    false => Ok(()),
                }
            }))
        };
        if let Some(flow) = self.hints.and_then(|_| try_named()) {
            return flow;
        }
        let spare = Spare::default();
        let set = match self.eval.range_of(binder, env, &spare) {
            Ok(set) => set,
            Err(error) => return try_named().unwrap_or_else(|| self.fail(error)),
        };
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
        if let Some(goal) = self.goal {
            self.each_naming(local, pin, body, then, |index| clues.push(goal.args[index].clue()));
        }
    }

    /// Visits the places in the event's `args` that name a variable of an `\E`, on every route that can match.
    #[inline]
    pub(super) fn each_naming(
        &self,
        local: LocalId,
        pin: impl FnOnce(&Target) -> Option<Name>,
        body: Expr,
        then: &Then,
        mut visit: impl FnMut(usize),
    ) {
        let Some(goal) = self.goal.filter(|goal| !goal.is_met()) else { return };
        let mut named = |name| (0..goal.args.len()).filter(|&index| goal.args[index].name == name).for_each(&mut visit);
        if goal.phase.get() == Phase::Before && then.may_claim {
            return;
        } else if goal.phase.get() == Phase::Before
            && let Some(parameter) = pin(goal.target)
        {
            named(parameter);
        }
        if goal.wanted != 0 {
            let name = self.eval.model.spec.locals[local.0 as usize].name;
            if goal.wants(name) && (goal.routes.binds(body) | then.binds) & goal.routes.bit_of(name) == 0 {
                named(name);
            }
        }
    }

    #[inline]
    fn chosen(&self, binder: &Binder, body: Expr, env: &Env, then: &Then) -> Flow {
        let Some(goal) = self.goal.filter(|goal| goal.wanted != 0) else {
            return match self.sampler {
                Some(sampler) => sampler.quantified(self, binder, body, env, then),
                None => self.walk(body, env, then),
            };
        };
        let value = |local| self.eval.local_view(local, env, &Spare::default()).cloned();
        attempt!(self, goal.noting(self.eval.model.spec, binder, value, then, |then| self.walk(body, env, then)))
    }

    /// Tries each member of a set that the clues allow.
    #[inline]
    pub(super) fn each_member(
        &self,
        set: &Value,
        clues: &[Clue],
        expr: Expr,
        try_member: impl Fn(Value) -> Flow,
    ) -> Flow {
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
                let members = match pattern::narrow(set, clues, self.eval.model.reading()) {
                    // A fraction is an error only where it is compared, and no route may get that far.
                    Err(error) if error.kind() == ErrorKind::Evaluation && is_small(set) => set.members(),
                    narrowed => narrowed,
                };
                for member in members? {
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
}
