//! An action taken on its own and not through `Next`. This is for hints, and never for a verdict.

use std::cell::OnceCell;
use std::ops::ControlFlow;

use super::Steps;
use crate::demand::{Demand, Route};
use crate::eval::Env;
use crate::ir::DefId;
use crate::pattern::readings;
use crate::state::State;
use crate::value::{Set, choices};

/// How many readings of an argument are tried.
const READINGS: usize = 16;

impl Steps<'_> {
    /// Whether a call of an action with the event's arguments would match the event. None if that is not found out,
    /// as when the arguments are not exactly the action's parameters.
    pub fn matches_directly(&self, action: DefId, (from, first): (&State, &State), demand: &Demand) -> Option<bool> {
        let (spec, definition) = (self.model.spec, self.model.spec.definition(action));
        let has_derived = demand.rare.as_ref().is_some_and(|rare| !rare.derived_args.is_empty());
        (!has_derived && demand.args.len() == definition.parameters.count as usize).then_some(())?;
        let meanings = definition.parameters.iter().map(|local| {
            let name = spec.locals[local.0 as usize].name;
            let argument = demand.args.iter().find(|argument| argument.name == name && argument.path.is_empty())?;
            Some(readings(&argument.pattern, self.model.reading(), READINGS).ok()?.into_iter().collect())
        });
        let meanings: Vec<Set> = meanings.collect::<Option<_>>()?;
        let Some(edited) = self.after_edits(demand, from, first).ok()? else { return Some(false) };
        let observed = if edited.is_empty() { &demand.state[..] } else { &edited };
        let unnamed = Demand { route: Route::Any, ..demand.state_only() };
        let mut answer = None;
        for arguments in choices((1..=meanings.len()).map(Into::into).collect(), meanings) {
            let values: Vec<_> = arguments.ok()?.as_seq().ok()?.iter().cloned().map(OnceCell::from).collect();
            let (root, mut found) = (Env::ROOT, false);
            let body = (definition.body, &root.with_values(definition.parameters.first, &values));
            let trouble = self.search(body, Some(from), &unnamed, observed, false, &mut |_, _| {
                found = true;
                ControlFlow::Break(())
            });
            let trouble = trouble.ok()?;
            if found {
                return Some(true);
            } else if trouble.unlisted.is_some() {
                return None;
            } else if trouble.failure.is_none() {
                // A reading of the wrong kind, such as a string for a model value, only fails to evaluate.
                answer = Some(false);
            }
        }
        answer
    }
}
