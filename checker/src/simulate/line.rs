//! One event of a simulated log, both as text and as what the checker will make of it.

use rustc_hash::FxHashSet;
use tlatrace_evaluator::demand::{Argument, Demand, Derived, Observation, Route, Term};
use tlatrace_evaluator::ir::VarId;
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::pattern::{Key, Pattern};
use tlatrace_evaluator::step::Sample;
use tlatrace_evaluator::value::{Value, changed_entries};

use super::json::{self, quoted};

/// A value with more parts than this is not written unless it must be, so that lines do not grow with the state.
pub const BRIEF: usize = 256;
/// A function with more keys than this, all of them changed, is written whole.
const FEW_KEYS: usize = 4;
const MAX_PATH: usize = 16;

pub struct Line<'a> {
    model: &'a Model,
    pub demand: Demand,
    /// The members that come before `state`, and those of `state`, as JSON.
    head: Vec<String>,
    state: Vec<String>,
    keys: FxHashSet<String>,
}

/// A part of a variable.
struct Place {
    variable: VarId,
    path: Vec<Key>,
    text: String,
}

impl<'a> Line<'a> {
    fn new(model: &'a Model) -> Self {
        Line { model, demand: Demand::default(), head: Vec::new(), state: Vec::new(), keys: FxHashSet::default() }
    }

    /// An event for the initial state that says nothing yet.
    pub fn initial(model: &'a Model) -> Self {
        let demand = Demand { route: Route::Initial, ..Demand::default() };
        Line { demand, head: vec![member("action", quoted("Init"))], ..Line::new(model) }
    }

    /// An event with a step's action and those of its arguments that have at most `room` parts.
    pub fn step(model: &'a Model, step: &Sample, with_bound: bool, tagged: bool, room: usize) -> Self {
        let mut line = Line::new(model);
        let Some(action) = step.action else { return line };
        line.demand.route = Route::Through(action);
        line.head.push(member("action", quoted(&model.spec.definition(action).name)));
        let parameters = step.parameters.iter().filter_map(|(name, value)| Some((*name, value.as_ref()?)));
        let bound = step.bound.iter().filter(|_| with_bound).map(|(name, value)| (*name, value));
        for (name, value) in parameters.chain(bound) {
            let pattern = json::pattern(value, tagged, room, model.reading());
            line.demand.args.extend(pattern.map(|pattern| Argument { name, path: Box::default(), pattern }));
        }
        let args = line.demand.args.iter();
        let text = if args.clone().map(|arg| arg.name).eq(step.parameters.iter().map(|(name, _)| *name)) {
            format!("[{}]", args.map(|arg| arg.pattern.to_string()).collect::<Vec<_>>().join(", "))
        } else {
            object(&args.map(|arg| member(arg.name.text(), &arg.pattern)).collect::<Vec<_>>())
        };
        line.head.extend((!line.demand.args.is_empty()).then(|| member("args", text)));
        line
    }

    /// Says how a state differs from another, in values of at most `room` parts.
    pub fn differences(&mut self, other: &[Value], state: &[Value], room: usize) {
        for (index, (other, value)) in other.iter().zip(state).enumerate() {
            if other != value {
                self.difference(&self.variable(index), other, value, room);
            }
        }
    }

    /// Gives every variable whole.
    pub fn everything(&mut self, state: &[Value], tagged: bool) {
        for (index, value) in state.iter().enumerate() {
            self.whole(&self.variable(index), value, tagged, usize::MAX);
        }
    }

    /// None if the event says nothing at all.
    pub fn text(&self) -> Option<String> {
        let state = (!self.state.is_empty()).then(|| member("state", object(&self.state)));
        let members: Vec<_> = self.head.iter().cloned().chain(state).collect();
        (!members.is_empty()).then(|| object(&members))
    }

    fn variable(&self, index: usize) -> Place {
        let text = self.model.spec.variables[index].name.text().to_owned();
        Place { variable: VarId(index as u32), path: Vec::new(), text }
    }

    fn difference(&mut self, place: &Place, old: &Value, new: &Value, room: usize) {
        let (Some(old_values), Some(values), true) = (old.values(), new.values(), place.path.len() < MAX_PATH) else {
            if let (false, Value::Set(members)) = (self.whole(place, new, false, room), new) {
                self.size(place, "Cardinality", members.len());
            }
            return;
        };
        if matches!((old, new), (Value::Seq(_), Value::Seq(_))) && values.len() != old_values.len() {
            if values.len() <= 1 && self.whole(place, new, false, room) {
                return;
            }
            let has_size = self.size(place, "Len", values.len());
            // Taking an item out moves all those after it, and the length says enough of that.
            if values.len() < old_values.len() && has_size && room == BRIEF {
                return;
            }
        }
        let (mut changed, mut has_lost_keys) = (Vec::new(), false);
        changed_entries(old, new, |key, before, after| match after {
            Some(after) => changed.push((key.clone(), before, after)),
            None => has_lost_keys = true,
        });
        let is_all_new = changed.len() == values.len() && values.len() > FEW_KEYS;
        if (has_lost_keys || is_all_new) && self.whole(place, new, false, room) {
            return;
        }
        for (key, before, after) in changed.into_iter().take(room) {
            let Some((step, text)) = json::step(new, &key, self.model.reading()) else {
                self.whole(place, new, false, room);
                return;
            };
            let path = place.path.iter().cloned().chain([step]).collect();
            let part = Place { variable: place.variable, path, text: format!("{}{text}", place.text) };
            match before {
                Some(before) => self.difference(&part, before, after, room),
                None => _ = self.whole(&part, after, false, room),
            }
        }
    }

    /// Returns whether the value is in the event.
    fn whole(&mut self, place: &Place, value: &Value, tagged: bool, room: usize) -> bool {
        let Some(pattern) = json::pattern(value, tagged, room, self.model.reading()) else { return false };
        if self.add(&place.text, &pattern) {
            self.demand.state.push(Observation { variable: place.variable, path: place.path[..].into(), pattern });
        }
        true
    }

    /// Returns whether the spec has the standard operator that gives the size.
    fn size(&mut self, place: &Place, operator: &str, size: usize) -> bool {
        let spec = self.model.spec;
        let Some(id) = spec.operator(operator).ok().filter(|&id| spec.is_builtin(spec.definition(id).span)) else {
            return false;
        };
        let (key, pattern) = (format!("{operator}({})", place.text), Pattern::Exact(size.into()));
        if self.add(&key, &pattern) {
            let index = |term, key: &Key| Term::Index(Box::new(term), key.clone());
            let term = Term::Call(id, vec![place.path.iter().fold(Term::Variable(place.variable), index)]);
            self.demand.rare.get_or_insert_default().derived_state.push(Derived { key: key.into(), term, pattern });
        }
        true
    }

    /// Returns whether the key is new.
    fn add(&mut self, key: &str, pattern: &Pattern) -> bool {
        let is_new = self.keys.insert(key.to_owned());
        self.state.extend(is_new.then(|| member(key, pattern)));
        is_new
    }
}

fn member(key: &str, json: impl std::fmt::Display) -> String {
    format!("{}: {json}", quoted(key))
}

fn object(members: &[String]) -> String {
    format!("{{{}}}", members.join(", "))
}
