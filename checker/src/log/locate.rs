//! Finding a field in a record again, for a report. Decoding keeps no positions.

use std::ops::Range;

use tlatrace_evaluator::demand::{Demand, Derived};

use super::frame::object_start;
use super::json::{items, members};

/// A part of an event.
#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    /// The action's name.
    Action,
    /// The name of the process.
    Process,
    /// The value of `demand.args[index]`.
    Argument(&'a Demand, usize),
    /// The value of `demand.state[index]`.
    Observation(&'a Demand, usize),
    /// The value of this key of `args`, as a `Derived` has it.
    DerivedArgument(&'a str),
    /// The value of this key of `state`, as a `Derived` has it.
    DerivedState(&'a str),
    /// The updates of the variable with this name.
    Updates(&'a str),
    /// A part of a field's value. Each number picks a child of the pattern; for a `Map`, an entry's value.
    Part(&'a Field<'a>, &'a [usize]),
}

/// The bytes of `text` that hold `field`. `text` is an origin's `mapped` if it has one, else its `text`.
pub fn locate(text: &str, field: Field) -> Option<Range<usize>> {
    let found = find(&text[object_start(text.as_bytes())?..], field)?;
    let start = found.as_ptr().addr() - text.as_ptr().addr();
    Some(start..start + found.len())
}

fn find<'t>(record: &'t str, field: Field) -> Option<&'t str> {
    let named = |object, wanted: &dyn Fn(&str) -> bool| {
        members(object).ok()?.into_iter().find_map(|(key, value)| wanted(&key).then_some(value))
    };
    let top = |name: &str| named(record, &|key| key.eq_ignore_ascii_case(name));
    let args = || top("event_args").or_else(|| top("args"));
    let plain = |object, derived: Option<&Vec<Derived>>, index| {
        let is_derived = |key: &str| derived.into_iter().flatten().any(|derived| *derived.key == *key);
        members(object).ok()?.into_iter().filter(|(key, _)| !is_derived(key)).nth(index).map(|(_, value)| value)
    };
    match field {
        Field::Action => top("action").or_else(|| top("event")),
        Field::Process => top("process"),
        Field::Argument(demand, index) => match items(args()?) {
            Some(positional) => positional.get(index).copied(),
            None => plain(args()?, demand.rare.as_ref().map(|rare| &rare.derived_args), index),
        },
        Field::Observation(demand, index) => {
            plain(top("state")?, demand.rare.as_ref().map(|rare| &rare.derived_state), index)
        }
        Field::DerivedArgument(name) => named(args()?, &|key| key == name),
        Field::DerivedState(name) => named(top("state")?, &|key| key == name),
        Field::Updates(name) => named(record, &|key| key == name),
        Field::Part(whole, path) => path.iter().try_fold(find(record, *whole)?, |value, &index| child(value, index)),
    }
}

fn child(value: &str, index: usize) -> Option<&str> {
    let item = |array, index| items(array)?.get(index).copied();
    let Ok(members) = members(value) else { return item(value, index) };
    match members.first()? {
        (tag, list) if tag == "#set" || tag == "#tup" => item(list, index),
        (tag, pairs) if tag == "#map" => item(item(pairs, index)?, 1),
        _ => members.get(index).map(|(_, value)| *value),
    }
}
