//! The call that an event names, and how far the current route has got towards it.

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;

use super::routes::{Routes, Target};
use super::term;
use super::walk::{Flow, Then};
use crate::demand::{Argument, Demand, Derived, Route};
use crate::error::Result;
use crate::eval::{Env, Eval, Spare};
use crate::ir::{Binder, DefId, Expr, LocalId};
use crate::limits::with_stack;
use crate::pattern::Clue;
use crate::spec::Spec;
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
    pub target: &'a Target,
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
    pub fn new(routes: &'a Routes, demand: &'a Demand) -> Option<Self> {
        let Route::Through(definition) = demand.route else { return None };
        let target = routes.target(definition);
        let derived = demand.rare.as_ref().map_or(&[][..], |rare| &rare.derived_args);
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
            if !target.parameters.contains(&name) {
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
        self.phase.get() == Phase::Before && self.target.reaches(expr)
    }

    /// Whether a formula holds neither the call nor an `\E` that the event's `args` may ask about.
    #[inline]
    pub fn is_indifferent_to(&self, expr: Expr) -> bool {
        match self.phase.get() {
            Phase::Before => !self.may_claim_in(expr),
            Phase::Inside => self.routes.binds(expr) & self.wanted == 0,
            Phase::After => true,
        }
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
        named.map(Argument::clue)
    }

    #[inline]
    pub fn parameter(&self, name: Name) -> Option<usize> {
        self.target.parameters.iter().position(|&parameter| parameter == name)
    }

    /// The parameter of the call that has this name.
    #[inline]
    pub fn parameter_local(&self, eval: &Eval, name: Name) -> Option<LocalId> {
        let first = eval.model.spec.definition(self.target.definition).parameters.first;
        Some(LocalId(first.0 + self.parameter(name)? as u32))
    }

    /// What the innermost `\E` on the route has bound a name to.
    pub fn innermost(&self, name: Name) -> Option<Value> {
        self.bound.borrow().iter().rfind(|(bound, _)| *bound == name).map(|(_, value)| value.clone())
    }

    /// Whether a call of this definition could be the one that the event names.
    #[inline]
    pub fn awaits(&self, called: Option<DefId>) -> bool {
        self.phase.get() == Phase::Before && Some(self.target.definition) == called
    }

    #[inline]
    pub fn during(&self, phase: Phase, run: impl FnOnce() -> Flow) -> Flow {
        let earlier = self.phase.replace(phase);
        let flow = run();
        self.phase.set(earlier);
        flow
    }

    /// Runs the body of an `\E`, having noted the values that the event's `args` may ask about.
    #[inline]
    pub fn noting(
        &self,
        spec: &Spec,
        binder: &Binder,
        value_of: impl Fn(LocalId) -> Result<Value>,
        then: &Then,
        body: impl FnOnce(&Then) -> Flow,
    ) -> Result<Flow> {
        let outer = self.bound.borrow().len();
        for local in binder.locals.iter() {
            let name = spec.locals[local.0 as usize].name;
            if self.wants(name) {
                let value = value_of(local).inspect_err(|_| self.bound.borrow_mut().truncate(outer))?;
                self.bound.borrow_mut().push((name, value));
            }
        }
        // A quantifier that ends before the call begins is not on the way to it.
        let leave = || {
            let ended = if self.phase.get() == Phase::Before { outer } else { self.bound.borrow().len() };
            let aside: SmallVec<[_; 2]> = self.bound.borrow_mut().drain(ended..).collect();
            let flow = with_stack(then.run);
            self.bound.borrow_mut().extend(aside);
            flow
        };
        let flow = body(&Then { run: &leave, ..*then });
        self.bound.borrow_mut().truncate(outer);
        Ok(flow)
    }

    /// Whether the call whose frame is `env` matches the event's `args`. Before the call has `ended`, only its
    /// parameters are compared.
    #[inline]
    pub fn matches(&self, eval: &Eval, env: &Env, ended: bool) -> Result<bool> {
        let reading = eval.model.reading();
        for argument in self.args {
            let clue = argument.clue();
            let holds = match self.parameter_local(eval, argument.name) {
                Some(local) => clue.holds(eval.local_view(local, env, &Spare::default())?, reading)?,
                None if ended => {
                    self.innermost(argument.name).map_or(Ok(false), |value| clue.holds(&value, reading))?
                }
                None => true,
            };
            if !holds {
                return Ok(false);
            }
        }
        if self.derived.is_empty() || (self.judged_late && !ended) {
            return Ok(true);
        }
        term::all_match(eval, self.derived, &|name| match self.parameter_local(eval, name) {
            Some(local) => Ok(Some(eval.local_view(local, env, &Spare::default())?.clone())),
            None => Ok(self.innermost(name)),
        })
    }
}
