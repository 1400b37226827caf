//! The last steps of a behaviour, each as what it changed.

use tlatrace_evaluator::demand::{Demand, Route};
use tlatrace_evaluator::explain::{differences, path_text};
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::pattern::Pattern;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::value::Value;

use super::Explainer;
use super::wording::{VALUE, cut};
use crate::log::{Field, Origin, locate};
use crate::outcome::{Binding, Change, Step};
use crate::search::Moment;

/// How many characters are kept: of a record, of an argument, and of a variable's value.
const RECORD: usize = 600;
const ARGUMENT: usize = 40;
const VARIABLE: usize = 600;

/// The process that logged an event. The reader looks at that key only under `--concurrent`.
pub(super) fn process(origin: &Origin) -> Option<String> {
    let text = origin.mapped.as_ref().unwrap_or(&origin.text);
    origin.process.clone().or_else(|| Some(cut(text[locate(text, Field::Process)?].trim_matches('"'), ARGUMENT)))
}

impl Explainer<'_> {
    /// The last events matched, and the state before them. An unlogged step's changes go with the next event.
    pub(super) fn recent(&self) -> (Vec<Binding>, Vec<Step>) {
        let is_matched = |moment: &Moment| moment.event.as_ref().is_some_and(|event| event.number < self.event);
        let matched: Vec<_> = (0..self.history.len()).filter(|&at| is_matched(&self.history[at])).collect();
        let (earlier, shown) = matched.split_at(matched.len().saturating_sub(Step::WINDOW));
        let Some(first) = self.history.get(earlier.last().copied().unwrap_or(0)) else { return Default::default() };
        let variables = self.spec.variables.iter().zip(first.state.iter()).map(|(variable, value)| Binding {
            name: variable.name.text().to_owned(),
            value: value.abridged(VARIABLE),
            ..Binding::default()
        });
        let mut before = &first.state;
        let steps = shown.iter().map(|&at| &self.history[at]).filter_map(|moment| {
            let event = moment.event.as_ref()?;
            let origin = event.origin();
            Some(Step {
                event: event.number,
                process: process(&origin),
                path: origin.path,
                line: origin.line,
                action: self.action(moment),
                text: cut(&origin.text, RECORD),
                changes: self.changes(std::mem::replace(&mut before, &moment.state), &moment.state),
            })
        });
        (variables.collect(), steps.collect())
    }

    /// What a step changed.
    pub(super) fn changes(&self, from: &State, to: &State) -> Vec<Change> {
        let text = |value: Option<Value>| value.map(|value| value.abridged(VALUE));
        let variables = self.spec.variables.iter().zip(from.iter().zip(to.iter()));
        let changes = variables.flat_map(|(variable, (old, new))| {
            differences(old, new).into_iter().map(move |part| Change {
                path: path_text(variable.name.text(), &part.path),
                before: text(part.old),
                after: text(part.new),
            })
        });
        changes.collect()
    }

    /// The action that led to a state: as its event names it, or else as the search found it.
    pub(super) fn action(&self, moment: &Moment) -> String {
        let found = self.innermost_action(&moment.calls);
        let logged = moment.event.as_ref().and_then(|event| self.logged_call(&event.event().demand));
        logged.unwrap_or_else(|| found.map_or("Stuttering", |action| &self.spec.definition(action).name).to_owned())
    }

    pub(super) fn innermost_action(&self, calls: &[DefId]) -> Option<DefId> {
        calls.iter().copied().rfind(|called| self.steps.routes.actions().contains(called))
    }

    /// The action that an event names, with its parameters if it gives them all.
    pub(super) fn logged_call(&self, demand: &Demand) -> Option<String> {
        let definition = match demand.route {
            Route::Through(action) => self.spec.definition(action),
            Route::Initial => return Some("Init".to_owned()),
            Route::Stutter | Route::Any => return None,
        };
        let args = definition.parameters.iter().map(|parameter| {
            let name = self.spec.locals[parameter.0 as usize].name;
            Some(
                match &demand.args.iter().find(|argument| argument.name == name && argument.path.is_empty())?.pattern {
                    Pattern::Text(text) => cut(&text.as_text()?, ARGUMENT),
                    Pattern::Exact(value) => value.abridged(ARGUMENT),
                    pattern => cut(&pattern.to_string(), ARGUMENT),
                },
            )
        });
        Some(match args.collect::<Option<Vec<_>>>() {
            Some(args) if !args.is_empty() => format!("{}({})", definition.name, args.join(", ")),
            _ => definition.name.clone(),
        })
    }
}
