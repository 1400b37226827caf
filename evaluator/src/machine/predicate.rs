//! A formula that is tested on many states or steps.

use super::Program;
use crate::error::Result;
use crate::eval::{Env, Eval, Recall};
use crate::ir::Expr;

use crate::model::Model;
use crate::value::Value;

/// Compiling costs about as much as this many tests.
const INTERPRETED_FIRST: u32 = 32;

/// A formula that is compiled once it has been tested often. Each thread needs its own.
pub struct Predicate {
    formula: Expr,
    is_property: bool,
    tests: u32,
    program: Option<Program>,
}

impl Predicate {
    pub fn new(formula: Expr) -> Self {
        Predicate { formula, is_property: false, tests: 0, program: None }
    }

    /// For a property's `[A]_v`, whose `A` is not evaluated on a stuttering step.
    pub(crate) fn for_property(formula: Expr) -> Self {
        Predicate { is_property: true, ..Predicate::new(formula) }
    }

    /// Whether it holds in a state, or with `next`, of a step. It must always be asked the same of the two.
    #[inline]
    pub fn holds(&mut self, model: &Model, now: &[Value], next: Option<&[Value]>) -> Result<bool> {
        self.warm_up(model, next.is_some());
        self.run(model, now, next).map_or_else(|| model.holds_in(self.formula, now, next), Ok)
    }

    /// Counts a test, and compiles the formula if it is time to.
    #[inline]
    pub(crate) fn warm_up(&mut self, model: &Model, on_steps: bool) {
        if self.tests == INTERPRETED_FIRST {
            let eval = Eval::new(model, None, None);
            self.program = match on_steps {
                true => Program::relation(&eval, self.formula, self.is_property),
                false => Program::predicate(&eval, self.formula, &Env::ROOT, 0),
            };
        }
        self.tests = self.tests.saturating_add(1);
    }

    /// None if it is for the interpreter to say.
    pub(crate) fn run(&mut self, model: &Model, now: &[Value], next: Option<&[Value]>) -> Option<bool> {
        let recall = Recall::new(now, now);
        self.program.as_mut()?.holds(&Eval::new(model, Some(now), None).recalling(&recall), next.unwrap_or_default())
    }
}
