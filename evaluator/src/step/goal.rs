//! The call that an event names, and how far the current route has got towards it.

use std::cell::{Cell, RefCell};

use super::routes::{Routes, Target};
use super::term;
use crate::demand::{Argument, Demand, Derived, Route};
use crate::error::Result;
use crate::eval::{Env, Eval, Spare};
use crate::ir::{Expr, Kind, LocalId};
use crate::pattern::Clue;
use crate::value::{Name, Value};

/// Where a route stands relative to the call that it claims as the event's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Before,
    Inside,
    After,
}

pub(super) struct Goal<'a> {
    pub routes: &'a Routes,
    /// None where the whole formula counts as the call, as for an initial predicate with no name.
    pub target: Option<&'a Target>,
    pub args: &'a [Argument],
    derived: &'a [Derived],
    /// The names in the event's `args` that are not parameters, as bits of `Routes::binds`.
    pub wanted: u64,
    /// Some name in `args` is not a parameter, so the call can only be judged at its end.
    pub judged_late: bool,
    pub phase: Cell<Phase>,
    /// What the route's `\E`s have bound the wanted names to, innermost last.
    pub bound: RefCell<Vec<(Name, Value)>>,
}

impl<'a> Goal<'a> {
    /// None if any route will do.
    #[inline]
    pub fn new(routes: &'a Routes, demand: &'a Demand, formula: Expr) -> Option<Self> {
        let derived = demand.rare.as_ref().map_or(&[][..], |rare| &rare.derived_args);
        let target = match (&demand.route, &formula.kind) {
            (Route::Through(definition), _) => Some(routes.target(*definition)),
            _ if demand.args.is_empty() && derived.is_empty() => return None,
            (Route::Initial, Kind::Call(definition, _)) => Some(routes.target(*definition)),
            _ => None,
        };
        let mut goal = Goal {
            routes,
            target,
            args: &demand.args,
            derived,
            wanted: 0,
            judged_late: false,
            phase: Cell::new(Phase::Before),
            bound: RefCell::default(),
        };
        let mut note = |name| {
            if !target.is_some_and(|target| target.parameters.contains(&name)) {
                goal.wanted |= routes.bit_of(name);
                goal.judged_late = true;
            }
        };
        demand.args.iter().for_each(|argument| note(argument.name));
        derived.iter().for_each(|derived| term::each_name(&derived.term, &mut note));
        Some(goal)
    }

    #[inline]
    pub fn is_met(&self) -> bool {
        self.phase.get() == Phase::After
    }

    /// Whether the route has yet to find its call, and could at `expr`.
    #[inline]
    pub fn may_claim_in(&self, expr: Expr) -> bool {
        self.phase.get() == Phase::Before && self.target.is_none_or(|target| target.reaches(expr))
    }

    /// Whether the event's `args` may mean the variable of an `\E` by this name.
    pub fn wants(&self, name: Name) -> bool {
        self.phase.get() != Phase::After
            && self.routes.bit_of(name) & self.wanted != 0
            && self.parameter(name).is_none()
    }

    /// What the event says of a name.
    #[inline]
    pub fn clues(&self, name: Name) -> impl Iterator<Item = Clue<'a>> + use<'a> {
        let named = self.args.iter().filter(move |argument| argument.name == name);
        named.map(|argument| Clue { path: &argument.path, pattern: &argument.pattern })
    }

    #[inline]
    fn parameter(&self, name: Name) -> Option<usize> {
        self.target?.parameters.iter().position(|&parameter| parameter == name)
    }

    /// Whether the call whose frame is `env` matches the event's `args`. Before the call has `ended`, only its
    /// parameters are compared.
    #[inline]
    pub fn matches(&self, eval: &Eval, env: &Env, ended: bool) -> Result<bool> {
        let reading = eval.model.reading();
        let first = self.target.map_or(0, |target| eval.model.spec.definition(target.definition).parameters.first.0);
        let local = |index: usize| LocalId(first + index as u32);
        let innermost =
            |name| self.bound.borrow().iter().rfind(|(bound, _)| *bound == name).map(|(_, value)| value.clone());
        for argument in self.args {
            let clue = Clue { path: &argument.path, pattern: &argument.pattern };
            let holds = match self.parameter(argument.name) {
                Some(index) => clue.holds(eval.local_view(local(index), env, &Spare::default())?, reading)?,
                None if ended => innermost(argument.name).map_or(Ok(false), |value| clue.holds(&value, reading))?,
                None => true,
            };
            if !holds {
                return Ok(false);
            }
        }
        if self.derived.is_empty() || (self.judged_late && !ended) {
            return Ok(true);
        }
        term::all_match(eval, self.derived, &|name| match self.parameter(name) {
            Some(index) => Ok(Some(eval.local_view(local(index), env, &Spare::default())?.clone())),
            None => Ok(innermost(name)),
        })
    }
}
