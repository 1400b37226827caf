//! A guard that is kept track of as an invariant is, so that it too costs what has changed.

use super::plan::{Plan, Shape};
use super::watcher::Watcher;
use crate::error::Result;
use crate::ir::Expr;
use crate::model::Model;
use crate::state::State;

pub(crate) struct Guard(Watcher);

impl Guard {
    /// For a pure state formula with no free locals. None unless it has an `\A` over something that may grow.
    pub fn new(model: &Model, formula: Expr) -> Option<Guard> {
        let watcher = Watcher::new(model, [formula], false);
        let is_worthwhile = watcher.plans().any(may_grow);
        is_worthwhile.then_some(Guard(watcher))
    }

    pub fn holds(&mut self, model: &Model, state: &State) -> Result<bool> {
        self.0.first_broken(model, state, None).map_or(Ok(true), |(_, kept)| kept)
    }
}

fn may_grow(plan: &Plan) -> bool {
    match &plan.shape {
        Shape::And(parts) => parts.iter().any(may_grow),
        Shape::Inside(body) => may_grow(body),
        Shape::Forall(quantifier) => !quantifier.set_reads.paths.is_empty(),
        _ => false,
    }
}
