//! Looks through an `\E` inside the one being narrowed.
//!
//! The event may pin the inner variable, and say something of the outer one only once the inner has a value: in
//! `\E t \in T, p \in P : owner[p] = t /\ owner' = [owner EXCEPT ![p] = None]`, the changed key gives `p`, and then
//! the guard gives `t`.

use super::goal::Goal;
use super::lookahead::{Effort, Lookahead};
use super::picks::{Candidates, OTHER, Picks, all_of, any_of};
use super::seen::Seen;
use crate::eval::{Env, Eval, Source};
use crate::ir::{Binder, Expr, Kind};
use crate::library::Role;
use crate::limits::with_stack;
use crate::value::Value;

/// The members of an outer set this small are tried sooner than the inner quantifiers are looked into.
const FEW_OUTER: u64 = 8;
/// The most values of an inner variable that are looked at one by one.
const MAX_INNER: u64 = 64;
/// Only for an outer set larger than this is every member of an inner one looked at.
const VAST: u64 = 4096;

impl Lookahead<'_> {
    /// What `\E binder : body` says of the variables outside it.
    pub(super) fn nested(&self, binder: &Binder, body: Expr, env: &Env, goal: Option<&Goal>) -> Candidates {
        let tag = if binder.tuple || self.is_within(FEW_OUTER) { OTHER } else { self.fresh_tag() };
        let given = |member: Value| {
            let in_range = binder.set.and_then(|set| self.containing(set, &member, env));
            let in_body = || Eval::bind(binder, member, env, |env| self.formula(body, env, goal)).ok()?;
            all_of([in_range].into_iter().chain(std::iter::once_with(in_body)))
        };
        let pinned = self.formula(body, &env.with_source(binder.locals, Source::Unknown(tag)), goal);
        let pinned = pinned.and_then(|picks| {
            if picks.iter().all(|pick| pick.variable != tag) {
                return Some(picks);
            }
            let (mut inner, picks): (Picks, Picks) = picks.into_iter().partition(|pick| pick.variable == tag);
            inner.sort();
            inner.dedup();
            (inner.len() as u64 <= MAX_INNER).then_some(())?;
            any_of([Some(picks)].into_iter().chain(inner.into_iter().map(|pick| given(pick.value))))
        });
        pinned.or_else(|| {
            (self.effort.get() == Effort::Thorough && !self.is_within(VAST)).then_some(())?;
            let range = self.eval.lazy_value(binder.set?, env).ok()?;
            range.size_bound().filter(|&size| size <= MAX_INNER)?;
            any_of(range.as_set().ok()?.iter().cloned().map(given))
        })
    }

    /// What it takes for a set to have a member.
    pub(super) fn containing(&self, set: Expr, member: &Value, env: &Env) -> Candidates {
        if let Ok(has) = self.eval.has(set, member, env) {
            return (!has).then(Picks::new);
        }
        self.spend()?;
        with_stack(|| match &set.kind {
            Kind::Set(items) => any_of(items.iter().map(|item| self.unify(item, env, &Seen::Exactly(member)))),
            Kind::Builtin(builtin, sides) if builtin.role == Role::Union => {
                any_of(sides.iter().map(|side| self.containing(side, member, env)))
            }
            _ if Eval::can_unfold(set, env) => {
                self.eval.unfold(set, env, |body, env| self.containing(body, member, env)).ok()?
            }
            _ => None,
        })
    }
}
