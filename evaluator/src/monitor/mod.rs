//! Invariants and safety properties, checked on every state at the cost of what changed.
//!
//! The monitor remembers the last state that it checked and why each invariant held there. For a new state, which
//! need not follow that one, it takes their difference and evaluates again only the pieces that read a changed path.

mod changes;
mod classes;
mod collect;
mod guard;
mod harmless;
mod memo;
mod plan;
mod proof;
mod quantifier;
mod range;
mod reads;
mod relation;
mod typed;
mod watcher;

pub(crate) use guard::Guard;
use relation::Relation;
use watcher::Watcher;

use crate::error::{Error, ErrorKind, Result};
use crate::ir::Expr;
use crate::spec::Part;
use crate::state::State;
use crate::step::{Change, Steps};

/// An invariant or a safety property that was not kept.
#[derive(Clone, Debug)]
pub struct Violation {
    pub name: &'static str,
    pub expr: Expr,
    /// The part of a `PROPERTY` that it is, or None for an `INVARIANT`.
    pub part: Option<Part>,
    /// Why it could not be evaluated, unless it is simply false.
    pub failure: Option<Error>,
}

/// Checks a model's invariants and safety properties. Each thread needs its own.
pub struct Monitor<'a> {
    steps: Steps<'a>,
    /// The name, the formula and the part of a property that each of the watcher's formulas is.
    invariants: Vec<(&'static str, Expr, Option<Part>)>,
    watcher: Watcher,
    /// By property.
    relations: Vec<Relation>,
}

impl<'a> Monitor<'a> {
    pub fn new(steps: Steps<'a>) -> Self {
        let spec = steps.model.spec;
        let invariants = spec.invariants.iter().map(|invariant| (&*invariant.name, invariant.expr, None));
        let always = spec.properties.iter().filter(|property| property.part == Part::Always);
        let invariants: Vec<_> =
            invariants.chain(always.map(|property| (&*property.name, property.expr, Some(Part::Always)))).collect();
        Monitor {
            steps,
            watcher: Watcher::new(steps.model, invariants.iter().map(|(_, expr, _)| *expr), steps.plain),
            invariants,
            relations: spec.properties.iter().map(|property| Relation::new(property.expr)).collect(),
        }
    }

    /// The same monitor, keeping track of even the smallest quantifiers, so that tests on small states cover that.
    pub fn meticulous(mut self) -> Self {
        self.watcher.small = 0;
        self
    }

    /// The same monitor, compiling at once, so that tests on a few states cover that.
    pub fn eager(mut self) -> Self {
        self.watcher.interpreted = 0;
        self
    }

    /// The first invariant that a state does not keep. An error means that a limit was reached.
    pub fn check_state(&mut self, state: &State) -> Result<Option<Violation>> {
        self.check_changed(state, None)
    }

    /// The same, given the state before it and the change between them, if that has a number.
    #[inline]
    pub fn check_changed(&mut self, state: &State, by: Option<(&State, Change)>) -> Result<Option<Violation>> {
        let Some((position, kept)) = self.watcher.first_broken(self.steps.model, state, by) else { return Ok(None) };
        let (name, expr, part) = self.invariants[position];
        violation(kept, name, expr, part)
    }

    /// Whether a change is known to keep the invariants and properties, in any state that keeps them.
    #[inline]
    pub fn is_harmless(&self, change: Change) -> bool {
        self.watcher.is_harmless(change) && self.steps.model.spec.properties.iter().all(|it| it.part != Part::Step)
    }

    /// Takes as checked a state that only harmless changes have made of the last one, which kept the invariants.
    #[inline]
    pub fn pass(&mut self, state: &State) {
        self.watcher.pass(state);
    }

    /// The first property whose initial predicate, or with `from`, whose `[][A]_v`, does not allow reaching a state.
    #[inline]
    pub fn check_arrival(&mut self, from: Option<&State>, to: &State) -> Result<Option<Violation>> {
        let model = self.steps.model;
        for (property, relation) in model.spec.properties.iter().zip(&mut self.relations) {
            let kept = match (property.part, from) {
                (Part::Initial, None) => model.holds_in(property.expr, to, None),
                (Part::Step, Some(from)) => relation.holds(&self.steps, from, to),
                _ => continue,
            };
            if let Some(violation) = violation(kept, &property.name, property.expr, Some(property.part))? {
                return Ok(Some(violation));
            }
        }
        Ok(None)
    }
}

fn violation(kept: Result<bool>, name: &'static str, expr: Expr, part: Option<Part>) -> Result<Option<Violation>> {
    match kept {
        Ok(true) => Ok(None),
        Err(error) if matches!(error.kind(), ErrorKind::Limit(_)) => Err(error),
        kept => Ok(Some(Violation { name, expr, part, failure: kept.err() })),
    }
}
