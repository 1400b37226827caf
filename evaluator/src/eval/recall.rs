//! The values of state functions, kept while one state or step is being looked at.
//!
//! A refinement mapping or a derived set is often used dozens of times in one step.

use std::cell::RefCell;

use super::{Env, Eval, Variables};
use crate::error::Result;
use crate::ir::{DefId, Expr, Kind, Level};
use crate::value::Value;

/// What has been worked out in one or two states.
pub(crate) struct Recall<'a> {
    states: [&'a [Value]; 2],
    values: RefCell<Vec<((DefId, usize), Value)>>,
}

impl<'a> Recall<'a> {
    #[inline]
    pub fn new(first: &'a [Value], second: &'a [Value]) -> Self {
        Recall { states: [first, second], values: RefCell::default() }
    }
}

impl<'a> Eval<'a> {
    #[inline]
    pub(crate) fn recalling(&self, recall: &'a Recall<'a>) -> Eval<'a> {
        Eval { recall: Some(recall), ..*self }
    }

    /// The value of a call, if it depends on the state alone and this state's values are being kept.
    #[inline]
    pub(super) fn recalled(&self, call: Expr) -> Option<Result<Value>> {
        let (Kind::Call(definition, args), Level::State, false) = (&call.kind, call.level, call.impure) else {
            return None;
        };
        let (Variables::Known(now), true) = (self.now, args.is_empty()) else { return None };
        let recall = self.recall.filter(|_| self.model.spec.definition(*definition).outer.is_none())?;
        let key = (*definition, recall.states.iter().position(|state| std::ptr::eq(*state, now))?);
        Some(self.recall_or_compute(recall, key, call))
    }

    #[inline(never)]
    fn recall_or_compute(&self, recall: &Recall, key: (DefId, usize), call: Expr) -> Result<Value> {
        if let Some((_, value)) = recall.values.borrow().iter().find(|(known, _)| *known == key) {
            return Ok(value.clone());
        }
        let value = self.inside(call, &Env::ROOT, |body, env| self.lazy_value(body, env))?;
        recall.values.borrow_mut().push((key, value.clone()));
        Ok(value)
    }
}
