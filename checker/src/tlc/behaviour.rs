//! Counterexamples: as text, as the value of `CounterExample`, and as JSON.

use tlatrace_evaluator::error::Result;
use tlatrace_evaluator::library::{pretty, record, to_json};
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::Spec;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::value::{Set, Value};

use super::actions::Action;
use super::host::muted;

/// States in a row.
#[derive(Default)]
pub struct Behaviour {
    pub states: Vec<State>,
    /// The index of the state that follows the last, if it goes on forever.
    pub back_to: Option<usize>,
}

impl From<Vec<State>> for Behaviour {
    fn from(states: Vec<State>) -> Self {
        Behaviour { states, back_to: None }
    }
}

/// A state as a record.
pub fn state_record(spec: &Spec, state: &State) -> Value {
    let names = spec.variables.iter().map(|variable| spec.names.string(variable.name.text()));
    Value::from_entries(names.zip(state.iter().cloned()).collect())
}

/// A behaviour, ready to be shown.
#[derive(Default)]
pub struct Counterexample {
    /// The record that shows each state, with the action that led to it, if any did.
    states: Vec<(Value, Option<Action>)>,
    back_to: Option<(usize, Action)>,
}

impl Counterexample {
    /// Names the steps of a behaviour, and applies `ALIAS`.
    pub fn new(model: &Model, Behaviour { states, back_to }: &Behaviour) -> Self {
        let step = |from: usize, to: usize| {
            let next = model.spec.next?;
            Some(muted(from as u32 + 1, || Action::taken(model, next, &states[from], Some(&states[to]))))
        };
        let shown = |index: usize| {
            let following = states.get(index + 1).unwrap_or(&states[back_to.unwrap_or(index)]);
            let shown = muted(index as u32 + 1, || alias(model, &states[index], following));
            (shown, index.checked_sub(1).and_then(|before| step(before, index)))
        };
        Counterexample {
            states: (0..states.len()).map(shown).collect(),
            back_to: back_to.and_then(|index| Some((index, step(states.len() - 1, index)?))),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    /// One paragraph for each state. With `differences`, it has only what the step changed.
    pub fn text(&self, spec: &Spec, differences: bool) -> String {
        let mut text = String::new();
        for (index, (state, action)) in self.states.iter().enumerate() {
            let title = action.as_ref().map_or("<Initial predicate>".to_owned(), |action| action.text(spec));
            text += &format!("State {}: {title}\n", index + 1);
            let before = index.checked_sub(1).map(|before| &self.states[before].0);
            let mut changed = Vec::new();
            for (key, value) in state.entries().into_iter().flatten() {
                let name = field_name(&key);
                let same = before.is_some_and(|before| before.get(&key) == Some(value));
                if !(same && differences) {
                    text += &format!("/\\ {name} = {}\n", pretty(value));
                }
                changed.extend((!same).then_some(name));
            }
            if before.is_some() && !differences && !changed.is_empty() {
                text += &format!("\\* changed: {}\n", changed.join(", "));
            }
            text.push('\n');
        }
        match &self.back_to {
            Some((index, _)) if index + 1 == self.states.len() => text + &format!("State {}: Stuttering\n", index + 2),
            Some((index, action)) => text + &format!("Back to state {}: {}\n", index + 1, action.text(spec)),
            None => text.trim_end().to_owned() + "\n",
        }
    }

    /// The value of `CounterExample`.
    pub fn value(&self, spec: &Spec) -> Value {
        let numbered = |index: usize| Value::tuple([(index + 1).into(), self.states[index].0.clone()]);
        let edge = |from, action: &Action, to| Value::tuple([numbered(from), action.value(spec), numbered(to)]);
        let steps = self.states.iter().enumerate();
        let steps =
            steps.filter_map(|(index, (_, action))| action.as_ref().map(|action| edge(index - 1, action, index)));
        let back = self.back_to.iter().map(|(index, action)| edge(self.states.len() - 1, action, *index));
        let states: Set = (0..self.states.len()).map(numbered).collect();
        record(spec.names, [("state", states.into()), ("action", steps.chain(back).collect::<Set>().into())])
    }

    /// What `-dumpTrace json` writes.
    pub fn json(&self, spec: &Spec) -> Result<String> {
        let fields = self.states.iter().flat_map(|(state, _)| state.entries().into_iter().flatten());
        let variables: Set = fields.map(|(key, _)| key).collect();
        to_json(&record(spec.names, [("counterexample", self.value(spec)), ("vars", variables.into())]))
    }
}

fn field_name(key: &Value) -> String {
    key.as_text().map_or_else(|| key.to_string(), |text| String::from(&*text))
}

/// An `ALIAS` that fails must not hide the counterexample, so the state is then shown as it is, with the reason.
fn alias(model: &Model, state: &State, following: &State) -> Value {
    let spec = model.spec;
    match spec.alias.map(|alias| model.value_in(alias, state, Some(following))) {
        Some(Ok(shown @ Value::Map(_))) => shown,
        Some(Err(error)) => {
            let plain = state_record(spec, state);
            plain.with_entry(spec.names.string("_ALIASEvalError"), spec.names.string(error.message())).unwrap_or(plain)
        }
        _ => state_record(spec, state),
    }
}
