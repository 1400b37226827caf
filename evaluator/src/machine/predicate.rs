//! A formula that is tested on many states or steps.

use super::Program;
use crate::error::Result;
use crate::eval::{Env, Eval, Recall};
use crate::ir::Expr;
use crate::limits;
use crate::model::Model;
use crate::value::Value;

/// Compiling costs about as much as this many tests.
const INTERPRETED_FIRST: u32 = 32;

/// Past this many members, narrowing an action's quantifiers beats trying them all.
const LITTLE_WORK: u64 = 400;

/// A formula that is compiled once it has been tested often. Each thread needs its own.
pub struct Predicate {
    formula: Expr,
    tests: u32,
    program: Option<Program>,
}

impl Predicate {
    pub fn new(formula: Expr) -> Self {
        Predicate { formula, tests: 0, program: None }
    }

    /// Whether it holds in a state, or with `next`, of a step. It must always be asked the same of the two.
    #[inline]
    pub fn holds(&mut self, model: &Model, now: &[Value], next: Option<&[Value]>) -> Result<bool> {
        self.warm_up(model, next.is_some(), false);
        self.run(model, now, next).map_or_else(|| model.holds_in(self.formula, now, next), Ok)
    }

    /// Whether a property's `[A]_v` is seen to hold of a step with little work. If that is ever more, it is not tried again.
    #[inline]
    pub(crate) fn plainly_allows(&mut self, model: &Model, from: &[Value], to: &[Value]) -> bool {
        self.warm_up(model, true, true);
        let holds = limits::within_work(LITTLE_WORK, || Ok(self.run(model, from, Some(to))));
        if holds.is_none() {
            self.program = None;
        }
        matches!(holds, Some(Ok(Some(true))))
    }

    #[inline]
    fn warm_up(&mut self, model: &Model, on_steps: bool, is_property: bool) {
        if self.tests == INTERPRETED_FIRST {
            let eval = Eval::new(model, None, None);
            self.program = match on_steps {
                true => Program::relation(&eval, self.formula, is_property),
                false => Program::predicate(&eval, self.formula, &Env::ROOT, 0),
            };
        }
        self.tests = self.tests.saturating_add(1);
    }

    fn run(&mut self, model: &Model, now: &[Value], next: Option<&[Value]>) -> Option<bool> {
        let recall = Recall::new(now, now);
        self.program.as_mut()?.holds(&Eval::new(model, Some(now), None).recalling(&recall), next.unwrap_or_default())
    }
}
