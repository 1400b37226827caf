//! What an action's guards say of a bound variable, whatever the event is.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::lookahead::Lookahead;
use super::picks::{Candidates, OTHER, Picks, SOUGHT, any_of, one_of};
use super::seen::Seen;
use crate::eval::{Env, Eval, Source, Spare};
use crate::ir::{Expr, Kind};
use crate::limits::{self, with_stack};
use crate::value::Value;

/// A guard that lets more members through than this is left to the walk, which may not need them all.
const MAX_PASSED: usize = 64;
/// At most this many members that a guard rules out count as work.
const MAX_COUNTED: u64 = 4096;

impl Lookahead<'_> {
    /// What the guards that come first say. It stops at anything else, so it skips no effect and no failure, as a model
    /// checker must not. It goes on if the formula cannot fail, whatever the variable is.
    pub(super) fn leading_guards(&self, expr: Expr, env: &Env) -> ControlFlow<Candidates> {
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
            Kind::In(member, set) if Self::is_sought(member, env) => match self.stored(set, env) {
                Some(set) if self.is_comparable_with(&set) => self
                    .counted(self.among(&set))
                    .map_or(ControlFlow::Continue(()), |picks| ControlFlow::Break(Some(picks))),
                _ => ControlFlow::Break(None),
            },
            kind => match (self.guard(expr, env), kind) {
                (Some(true), _) => ControlFlow::Continue(()),
                (Some(false), _) => ControlFlow::Break(Some(Picks::new())),
                (None, Kind::Equal(left, right)) => {
                    let either_way = [(left, right), (right, left)];
                    ControlFlow::Break(either_way.into_iter().find_map(|(left, right)| {
                        self.pinned(left, right, env).or_else(|| self.counted(self.scanned(left, right, env)))
                    }))
                }
                (None, _) => ControlFlow::Break(None),
            },
        })
    }

    /// Counts the members that a guard rules out as the work of trying them. Otherwise a log that says next to nothing
    /// would visit far more states, at far more cost, before the limit on work ends its search.
    fn counted(&self, candidates: Candidates) -> Candidates {
        candidates.inspect(|_| limits::spend(self.set.size().unwrap_or_default().min(MAX_COUNTED)))
    }

    /// The truth of a formula that assigns nothing, if it depends on no variable without a value.
    pub(super) fn guard(&self, expr: Expr, env: &Env) -> Option<bool> {
        (expr.level.max(env.level) < self.assigning).then(|| self.eval.truth(expr, env).ok())?
    }

    /// What `left = right` says, where `left` can be evaluated and `right` is a variable without a value.
    pub(super) fn pinned(&self, left: Expr, right: Expr, env: &Env) -> Candidates {
        let (right, scope) = env.project(right);
        Self::tag_of(right, scope)?;
        self.unify(right, scope, &Seen::Exactly(&self.known(left, env)?))
    }

    /// What `left = f[x]` or `left = f[x].a` says, where `x` ranges over the domain of `f`. It reads all of `f`, which is
    /// far quicker than running the guard for each key.
    pub(super) fn scanned(&self, left: Expr, right: Expr, env: &Env) -> Candidates {
        let (mut path, (mut part, mut scope)) = (SmallVec::<[_; 2]>::new(), env.resolve(right));
        let function = loop {
            let Kind::Apply(function, key) = part.kind else { return None };
            if Self::is_sought(key, scope) {
                break self.eval.lazy_value(function, scope).ok()?;
            }
            self.spend()?;
            path.push(self.known(key, scope)?);
            (part, scope) = scope.resolve(function);
        };
        let is_domain = match (&function, self.set) {
            (Value::Map(map), Value::Set(set)) => map.domain() == set,
            _ => function.values().is_some() && function.domain().is_ok_and(|domain| domain == *self.set),
        };
        let wanted = is_domain.then(|| self.known(left, env))??;
        let (mut keys, mut unequal) = (Vec::new(), None);
        let (values, path) = (function.values()?, &path[..]);
        limits::spend(values.len() as u64);
        limits::poll().ok()?;
        for (position, mut value) in values.iter().enumerate() {
            for key in path.iter().rev() {
                value = value.get(key)?;
            }
            if unequal.is_some_and(|unequal| value.is(unequal)) {
                continue;
            }
            match value.equals(&wanted).ok()? {
                true if keys.len() == MAX_PASSED => return None,
                true => keys.push(function.key_at(position)?),
                false => unequal = Some(value),
            }
        }
        Some(one_of(SOUGHT, keys))
    }

    /// A set that is there to be had. Building one could cost far more than testing each member against it.
    pub(super) fn stored(&self, set: Expr, env: &Env) -> Option<Value> {
        let is_stored = matches!(
            env.resolve(set).0.kind,
            Kind::Variable(_) | Kind::Apply(..) | Kind::Constant(_) | Kind::Once(..) | Kind::Literal(_)
        );
        is_stored.then(|| self.eval.lazy_value(set, env).ok())?
    }

    /// What `x \in members` says.
    pub(super) fn among(&self, members: &Value) -> Candidates {
        let Value::Set(members) = members else { return None };
        let is_few = |size| members.len() <= MAX_PASSED && 4 * members.len() as u64 <= size;
        self.set.size().is_none_or(is_few).then_some(())?;
        any_of(members.iter().map(|member| self.picks(SOUGHT, &Seen::Exactly(member))))
    }

    /// Whether `x \in members` has an answer for every `x`, which depends on its kind alone.
    fn is_comparable_with(&self, members: &Value) -> bool {
        let first = match (self.set, self.set.as_range()) {
            (_, Some((low, _))) => Some(Value::Int(low)),
            (Value::Set(set), _) => {
                let ends = set.get(0).zip(set.get(set.len().wrapping_sub(1)));
                ends.filter(|(first, last)| first.kind() == last.kind()).map(|(first, _)| first.clone())
            }
            _ => None,
        };
        first.is_some_and(|first| matches!(members, Value::Set(_)) && members.contains(&first).is_ok())
    }
}
