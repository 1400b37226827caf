//! A walk's assignments: `x' = e`, `x' \in S` and `UNCHANGED`, each compared with the event at once.

use smallvec::SmallVec;

use super::walk::{Flow, Then, Walk, attempt};
use crate::error::{Error, ErrorKind, Result};
use crate::eval::{Env, Eval, Spare};
use crate::ir::{Expr, Kind, Level, VarId};
use crate::limits::with_stack;
use crate::state::Slot;
use crate::value::Value;

impl Walk<'_> {
    /// The variable that `left = ...` assigns, if it has no value yet.
    #[inline]
    pub(super) fn open_variable(&self, left: Expr, env: &Env) -> Option<VarId> {
        assigned_variable(&self.eval, left, env, self.assigning).filter(|&variable| self.draft.is_open(variable))
    }

    /// Whether a value shows what the event says of a variable, where that is compared early.
    #[inline]
    fn agrees(&self, variable: VarId, value: &Value) -> Result<bool> {
        let Some(hints) = self.hints else { return Ok(true) };
        for observation in hints.observed {
            if observation.variable == variable && !hints.shows(observation, value, self.eval.model.reading())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    pub(super) fn assign(&self, variable: VarId, value: Value, expr: Expr, then: &Then) -> Flow {
        if let Value::Lazy(_) = value {
            let message = format!("{} is too large to be the value of a variable", value.abridged(80));
            return self.fail(Error::of(ErrorKind::Unlistable, message).at(expr.span));
        } else if !attempt!(self, self.agrees(variable, &value)) {
            return Ok(());
        }
        self.draft.put(variable, Slot::Set(value));
        let flow = (then.run)();
        self.draft.put(variable, Slot::Open);
        flow
    }

    #[inline(never)]
    pub(super) fn assign_member(&self, variable: VarId, expr: Expr, set: Expr, env: &Env, then: &Then) -> Flow {
        let mut set = attempt!(self, self.eval.set_view(set, env, &Spare::default()).cloned());
        if let Kind::SubsetEq(..) = expr.kind {
            set = Value::power_set(set);
        }
        let clues = self.hints.map(|hints| hints.clues(variable)).unwrap_or_default();
        self.each_member(&set, &clues, expr, |member| self.assign(variable, member, expr, then))
    }

    #[inline(never)]
    pub(super) fn keep(&self, variables: &[VarId], expr: Expr, then: &Then) -> Flow {
        let mut assigned = SmallVec::<[VarId; 16]>::new();
        let mut keep_all = || {
            for &variable in variables {
                let owned;
                let old = match self.from_before {
                    true => &self.draft.before[variable.0 as usize],
                    false => {
                        owned = self.eval.variable(variable)?;
                        &owned
                    }
                };
                if let Some(new) = self.draft.get(variable) {
                    if !new.equals(old)? {
                        return Ok(false);
                    }
                } else if self.agrees(variable, old)? {
                    self.draft.put(variable, if self.from_before { Slot::Same } else { Slot::Set(old.clone()) });
                    assigned.push(variable);
                } else {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let flow = match keep_all() {
            Ok(true) => (then.run)(),
            Ok(false) => Ok(()),
            Err(error) => self.fail(Error::at(error, expr.span)),
        };
        assigned.into_iter().for_each(|variable| self.draft.put(variable, Slot::Open));
        flow
    }

    /// `UNCHANGED` of something that may turn out to be variables only now, such as a parameter.
    #[inline(never)]
    pub(super) fn unchanged(&self, expr: Expr, env: &Env, then: &Then) -> Flow {
        match &expr.kind {
            Kind::Variable(variable) => self.keep(&[*variable], expr, then),
            Kind::Tuple(items) => self.unchanged_items(items, env, then),
            Kind::Substitute(parameter, inner) if self.draft.slot_of(*parameter).is_none() => {
                self.unchanged(inner, env, then)
            }
            Kind::Substitute(parameter, _)
                if let Some(slot) = self.draft.slot_of(*parameter).filter(|&slot| self.draft.is_open(slot)) =>
            {
                self.assign(slot, attempt!(self, self.eval.value(expr, env)), expr, then)
            }
            _ if Eval::can_unfold(expr, env) => {
                attempt!(self, self.eval.unfold(expr, env, |body, env| self.unchanged(body, env, then)))
            }
            _ => {
                let (old, new) = (self.eval.value(expr, env), self.eval.primed().value(expr, env));
                let same = old.and_then(|old| old.equals(&new?)).map_err(|error| error.at(expr.span));
                if attempt!(self, same) { (then.run)() } else { Ok(()) }
            }
        }
    }

    fn unchanged_items(&self, items: &'static [Expr], env: &Env, then: &Then) -> Flow {
        let [first, rest @ ..] = items else { return (then.run)() };
        with_stack(|| self.unchanged(first, env, &Then { run: &|| self.unchanged_items(rest, env, then), ..*then }))
    }
}

/// The variable that an expression stands for: primed in an action, or unprimed in an initial predicate.
#[inline]
pub(super) fn assigned_variable(eval: &Eval, expr: Expr, env: &Env, level: Level) -> Option<VarId> {
    let (expr, env) = env.resolve(expr);
    match (&expr.kind, level) {
        (Kind::Variable(variable), Level::State) => Some(*variable),
        (Kind::Substitute(parameter, inner), Level::State) => match eval.next.slot_of(*parameter) {
            Some((_, slot)) => Some(slot),
            None => assigned_variable(eval, inner, env, level),
        },
        (Kind::Prime(inner), Level::Action) => assigned_variable(eval, inner, env, Level::State),
        (Kind::Let(..), Level::Action) if expr.level == level => {
            eval.unfold(expr, env, |body, env| assigned_variable(eval, body, env, level)).ok()?
        }
        (Kind::Call(_, args), _) if args.is_empty() && expr.level == level => {
            eval.unfold(expr, env, |body, env| assigned_variable(eval, body, env, level)).ok()?
        }
        _ => None,
    }
}
