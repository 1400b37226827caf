//! What an attempt has met so far, and what that costs.

use std::cmp::Reverse;
use std::iter::successors;

use super::{Attempt, Choice, Probe, Rank};
use crate::error::{Error, ErrorKind, Result};
use crate::eval::Env;
use crate::explain::{Finding, call_text};
use crate::ir::Expr;
use crate::limits;
use crate::step::clue;
use crate::value::{Name, Value};

/// A step that gives all that the log says, and is only disabled, is nearer than one that gives other values.
pub(super) const GUARD: u32 = 2;
pub(super) const VALUE: u32 = 3;
/// The arguments say which step is meant, so they are doubted last.
pub(super) const ARGUMENT: u32 = 10;
/// How much more work the description of an attempt may take than a round of the search for it.
const DESCRIBING: u64 = 20;

/// Each further part of a value that differs costs 1, up to a limit.
pub(super) fn further_parts(differing: usize) -> u32 {
    differing.saturating_sub(1).min(5) as u32
}

/// The rest of the formula. It fails only when a limit is reached.
pub(super) type Then<'a> = &'a dyn Fn(Trail) -> Result<()>;

/// A call that a route is inside.
pub(super) struct Call<'a> {
    pub expr: Expr,
    pub site: Site<'a>,
}

/// Where a formula stands.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub env: &'a Env<'a>,
    pub route: Option<&'a Call<'a>>,
    /// What follows the formula may hold the call that the event names.
    pub may_claim: bool,
}

/// A variable that an `\E` has bound.
pub(super) struct Bound<'a> {
    pub name: Name,
    pub value: Value,
    pub quantifier: Expr,
    /// None if the event's arguments made the choice.
    pub choice: Option<Choice>,
    pub earlier: Option<&'a Bound<'a>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Trail<'a> {
    pub cost: u32,
    pub faults: u32,
    /// How many tests and assignments came before the first fault.
    pub passed: u32,
    /// Describes the first fault. Its frames are alive until the attempt ends, so only the best attempts pay for that.
    pub first: Option<&'a dyn Fn() -> Finding>,
    /// The call that the event names has been found.
    pub claimed: bool,
    pub action: Option<&'a Call<'a>>,
    pub bound: Option<&'a Bound<'a>>,
}

impl<'a> Trail<'a> {
    pub fn passing(self) -> Self {
        Trail { passed: self.passed + u32::from(self.first.is_none()), ..self }
    }

    pub fn failing(self, cost: u32, describe: &'a dyn Fn() -> Finding) -> Self {
        Trail { cost: self.cost + cost, faults: self.faults + 1, first: self.first.or(Some(describe)), ..self }
    }

    /// The variables bound so far, innermost first.
    pub fn bounds(&self) -> impl Iterator<Item = &'a Bound<'a>> + use<'a> {
        successors(self.bound, |bound| bound.earlier)
    }

    fn rank(&self) -> Rank {
        (self.cost, Reverse(if self.first.is_some() { self.passed } else { 0 }))
    }
}

impl Probe<'_> {
    /// Whether an attempt can no longer become the best.
    pub(super) fn is_beaten(&self, trail: &Trail) -> bool {
        self.best.borrow().as_ref().is_some_and(|best| best.rank <= trail.rank())
    }

    /// A finding at a site, with nothing marked yet.
    pub(super) fn finding(&self, site: Site) -> Finding {
        Finding { route: self.route(site.route), ..Finding::default() }
    }

    pub(super) fn route(&self, innermost: Option<&Call>) -> Vec<String> {
        let calls = successors(innermost, |call| call.site.route).take(16);
        let mut route: Vec<_> = calls.filter_map(|call| call_text(&self.walk.eval, call.expr, call.site.env)).collect();
        route.reverse();
        route
    }

    /// Gives up an attempt that cannot be evaluated any further, as happens behind a false guard.
    pub(super) fn spoil(&self, trail: Trail, error: Error) -> Result<()> {
        if let ErrorKind::Limit(_) = error.kind() {
            return Err(error);
        }
        self.abandon(trail);
        Ok(())
    }

    /// Ends an attempt early. It is charged for each change that it has not shown it would make.
    pub(super) fn abandon(&self, trail: Trail) {
        let (draft, reading) = (self.walk.draft, self.steps.model.reading());
        let unexplained = self.observed.iter().any(|observation| {
            let old = draft.before.get(observation.variable.0 as usize);
            draft.is_open(observation.variable)
                && old.is_none_or(|old| !matches!(clue(observation).holds(old, reading), Ok(true)))
        });
        if trail.first.is_some() {
            self.offer(Trail { cost: trail.cost + 1 + u32::from(unexplained) * VALUE, ..trail }, false);
        }
    }

    pub(super) fn offer(&self, trail: Trail, complete: bool) {
        if self.is_beaten(&trail) {
            return;
        }
        let started = limits::polls();
        limits::limit_work(started.saturating_add(self.work.saturating_mul(DESCRIBING)));
        let mut choices: Vec<_> = trail.bounds().filter_map(|bound| bound.choice.clone()).collect();
        choices.reverse();
        let (finding, route) = (trail.first.map(|describe| describe()), self.route(trail.action));
        self.best.replace(Some(Attempt {
            finding,
            faults: trail.faults,
            complete,
            route,
            choices,
            rank: trail.rank(),
        }));
        limits::limit_work(self.until.get());
    }
}
