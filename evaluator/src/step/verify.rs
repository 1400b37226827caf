//! Whether an action is true of a step whose two states are known, as a refinement asks.

use super::hints::Hints;
use super::lookahead::Lookahead;
use super::{Routes, Steps, Trouble};
use crate::demand::Observation;
use crate::error::Result;
use crate::eval::{Env, Eval, Recall, Spare, find_member};
use crate::ir::{Expr, Kind, Level};
use crate::limits::with_stack;
use crate::state::State;
use crate::value::Value;

impl Steps<'_> {
    /// Whether an action is true of a step. An alternative that cannot be evaluated is an error only if no other is true.
    pub fn holds(&self, action: Expr, from: &State, to: &State) -> Result<bool> {
        let observed = Observation::of_changes(from, to);
        let excluded = observed.iter().fold(0, |effects, observation| effects | Routes::keeping(observation.variable));
        let hints = Hints::new(self.routes, &observed, from).excluding(excluded);
        let recall = Recall::new(from, to);
        let verifier = Verifier {
            eval: Eval::new(self.model, Some(from), Some(to)).recalling(&recall),
            hints: (!self.plain && !action.impure).then_some(&hints),
        };
        verifier.holds(action, &Env::ROOT)
    }
}

struct Verifier<'a> {
    eval: Eval<'a>,
    hints: Option<&'a Hints<'a>>,
}

/// Alternatives that are tried until one is true.
#[derive(Default)]
struct Alternatives(Trouble);

impl Alternatives {
    fn accepts(&mut self, holds: Result<bool>) -> Result<bool> {
        holds.or_else(|error| {
            self.0 = std::mem::take(&mut self.0).with(error)?;
            Ok(false)
        })
    }

    fn none_was_true(self) -> Result<bool> {
        self.0.unlisted.or(self.0.failure).map_or(Ok(false), Err)
    }

    fn any(mut results: impl Iterator<Item = Result<bool>>) -> Result<bool> {
        let mut alternatives = Alternatives::default();
        let decided =
            results.find_map(|holds| alternatives.accepts(holds).map(|holds| holds.then_some(true)).transpose());
        decided.unwrap_or_else(|| alternatives.none_was_true())
    }
}

impl Verifier<'_> {
    fn holds(&self, expr: Expr, env: &Env) -> Result<bool> {
        if expr.level.max(env.level) < Level::Action {
            return self.eval.truth(expr, env);
        } else if self.hints.is_some_and(|hints| hints.rules_out(expr, self.eval.model)) {
            return Ok(false);
        }
        with_stack(|| match &expr.kind {
            Kind::And(parts) => parts
                .iter()
                .map(|part| self.holds(part, env))
                .find(|holds| !matches!(holds, Ok(true)))
                .unwrap_or(Ok(true)),
            Kind::Or(parts) => Alternatives::any(parts.iter().map(|part| self.holds(part, env))),
            Kind::StepOrStutter(action, unchanged) => {
                Alternatives::any([unchanged, action].into_iter().map(|part| self.holds(part, env)))
            }
            Kind::Forall(binder, body) => Ok(self.eval.find(binder, env, |env| Ok(!self.holds(body, env)?))?.is_none()),
            Kind::Exists(binder, body) => {
                let spare = Spare::default();
                let set = self.eval.range_of(binder, env, &spare)?;
                let holds_of = |member: Value| Eval::bind(binder, member, env, |env| self.holds(body, env))?;
                let lookahead = self.hints.map(|hints| Lookahead::new(&self.eval, hints, set, Level::Action, true));
                if let Some(members) = lookahead.and_then(|lookahead| lookahead.candidates(binder, body, env, None)) {
                    return Alternatives::any(members.into_iter().map(holds_of));
                }
                let mut alternatives = Alternatives::default();
                match find_member(set, |member| alternatives.accepts(holds_of(member.clone())))? {
                    Some(_) => Ok(true),
                    None => alternatives.none_was_true(),
                }
            }
            Kind::If(..) | Kind::Case(..) => self.holds(self.eval.arm(expr, env)?, env),
            _ if Eval::can_unfold(expr, env) => self.eval.unfold(expr, env, |body, env| self.holds(body, env))?,
            _ => self.eval.truth(expr, env),
        })
        .map_err(|error| error.at(expr.span))
    }
}
