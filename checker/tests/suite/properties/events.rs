//! Writing events about a step, at every level of detail, and reading them back.

use std::ops::ControlFlow;

use fastrand::Rng;
use serde_json::{Map, Value as Json, json};
use tlatrace::log::{Event, LogOptions};
use tlatrace_evaluator::demand::Demand;
use tlatrace_evaluator::ir::{DefId, Level};
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::Steps;
use tlatrace_evaluator::value::Value;

use super::{Subject, trace};

/// A state, with the operators that the step to it went through.
pub type Arrival = (State, Vec<DefId>);

/// The steps from a state that meet a demand, or with no state, the initial states.
pub fn arrivals(steps: Steps, from: Option<&State>, demand: &Demand) -> Vec<Arrival> {
    let mut found = Vec::new();
    let mut emit = |state: State, calls: &[DefId]| {
        found.push((state, calls.to_vec()));
        ControlFlow::Continue(())
    };
    match from {
        Some(from) => steps.successors(from, from, demand, &mut emit).unwrap(),
        None => steps.initial(demand, &mut emit).unwrap(),
    };
    found
}

/// The events that these lines stand for.
pub fn decoded(subject: &Subject, lines: &[String]) -> Vec<Event> {
    let mut stream = trace(lines, &LogOptions::default()).open(subject.model.spec, false);
    let mut next =
        || stream.next_batch().unwrap_or_else(|error| panic!("{}: {lines:?}\n{}", error.message, subject.text));
    std::iter::from_fn(&mut next).flat_map(|mut batch| std::mem::take(&mut batch.events)).collect()
}

fn key(value: &Value) -> String {
    value.as_text().map_or_else(|| value.to_string(), |text| text.to_string())
}

/// One of the ways to write a value.
pub fn written(value: &Value, rng: &mut Rng) -> Json {
    match (value, rng.u8(..8)) {
        (Value::Int(number), _) => json!(number),
        (Value::True | Value::False, _) => json!(*value == Value::True),
        (Value::Set(set), style) => {
            let mut members: Vec<_> = set.iter().map(|member| written(member, rng)).collect();
            rng.shuffle(&mut members);
            if style == 0 { json!({ "#set": members }) } else { json!(members) }
        }
        (Value::Seq(items), style @ 2..) => {
            let items: Vec<_> = items.iter().map(|item| written(item, rng)).collect();
            if style == 2 { json!({ "#tup": items }) } else { json!(items) }
        }
        (Value::Seq(_) | Value::Map(_), 0) => {
            let entries = value.entries().unwrap().map(|(key, value)| [written(&key, rng), written(value, rng)]);
            json!({ "#map": entries.collect::<Vec<_>>() })
        }
        (Value::Seq(_) | Value::Map(_), _) => {
            value.entries().unwrap().map(|(name, value)| (key(&name), written(value, rng))).collect()
        }
        _ => json!(key(value)),
    }
}

/// Observes a value whole, or at some paths into it, above all those that differ from `old`.
fn observe(path: String, value: &Value, old: Option<&Value>, rng: &mut Rng, into: &mut Map<String, Json>) {
    if value.values().is_none() || rng.u8(..3) == 0 {
        into.insert(path, written(value, rng));
        return;
    }
    for (name, inner) in value.entries().unwrap() {
        let old = old.and_then(|old| old.get(&name));
        if rng.u8(..8) < if old == Some(inner) { 2 } else { 7 } {
            let path = match name.as_text() {
                Some(field) => format!("{path}.{}", &*field),
                None => format!("{path}[{name}]"),
            };
            observe(path, inner, old, rng, into);
        }
    }
}

/// A true event about a step, with no `args`. It shows each variable with a chance of `detail` in 8.
pub fn event(subject: &Subject, from: Option<&State>, (to, calls): &Arrival, detail: u8, rng: &mut Rng) -> Json {
    let spec = subject.model.spec;
    let mut state = Map::new();
    for (index, variable) in spec.variables.iter().enumerate() {
        if rng.u8(..8) < detail {
            observe(variable.name.text().into(), &to[index], from.map(|from| &from[index]), rng, &mut state);
        }
    }
    if rng.u8(..8) == 0 {
        let summary = spec.definition(spec.operator("Summary").unwrap()).body;
        state.extend(subject.model.value_in(summary, to, None).map(|value| ("Summary".into(), written(&value, rng))));
    }
    let is_action = |&&call: &&DefId| {
        let definition = spec.definition(call);
        definition.body.level == Level::Action && spec.operator(&definition.name) == Ok(call)
    };
    let action = match (from, rng.choice(calls.iter().filter(is_action).collect::<Vec<_>>())) {
        (None, _) => "Init",
        _ if !state.is_empty() && rng.u8(..5) == 0 => return json!({ "state": state }),
        (_, Some(&call)) => &spec.definition(call).name,
        (_, None) => "Stuttering",
    };
    if state.is_empty() { json!({ "action": action }) } else { json!({ "action": action, "state": state }) }
}

/// Changes one part of what an event observes, if it observes anything.
pub fn damage(event: &mut Json, rng: &mut Rng) {
    let mut part = event.get_mut("state");
    while let Some(whole) = part.take() {
        match whole {
            Json::Number(number) => *whole = json!(number.as_i64().unwrap() + [-1, 1][rng.usize(..2)]),
            Json::Bool(truth) => *truth = !*truth,
            Json::Array(items) => part = rng.choice(items.iter_mut()),
            Json::Object(fields) => part = rng.choice(fields.values_mut()),
            _ => *whole = json!("other"),
        }
    }
}
