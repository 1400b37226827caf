//! Values as a flat table, in which each refers to earlier ones. States share most of their parts, and no depth of
//! nesting reaches the JSON.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tlatrace_evaluator::limits::with_stack;
use tlatrace_evaluator::value::{Names, Set, Shape, Value};

/// One value, with an `R` in place of each part.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry<R = usize> {
    Bool(bool),
    /// In decimal, since many JSON tools round large numbers.
    Int(String),
    String(String),
    Model(String),
    Seq(Vec<R>),
    Set(Vec<R>),
    Map(Vec<(R, R)>),
    // The rest are sets too large to list.
    Range(R, R),
    Naturals,
    Integers,
    Strings,
    Any,
    Subsets(R),
    Functions(R, R),
    Records(Vec<(R, R)>),
    Product(Vec<R>),
    Sequences(R),
    Union(R, R),
    Intersection(R, R),
    Difference(R, R),
}

impl<R> Entry<R> {
    /// None for a value that is too large to list and is defined by a formula, or that has such a part.
    pub fn of(value: &Value, mut part: impl FnMut(&Value) -> Option<R>) -> Option<Self> {
        let mut part = |value: &Value| with_stack(|| part(value));
        let mut pair = |(key, value): (&Value, &Value)| Some((part(key)?, part(value)?));
        Some(match value {
            Value::False | Value::True => Entry::Bool(value.is(&Value::True)),
            Value::Int(_) | Value::Big(_) => Entry::Int(value.to_string()),
            Value::Name(_) | Value::Short(_) | Value::Text(_) => Entry::String(value.as_text()?.to_string()),
            Value::Model(name) => Entry::Model(name.text().to_owned()),
            Value::Seq(items) => Entry::Seq(items.iter().map(part).collect::<Option<_>>()?),
            Value::Set(members) => Entry::Set(members.iter().map(part).collect::<Option<_>>()?),
            Value::Map(map) => Entry::Map(map.domain().iter().zip(map.values()).map(pair).collect::<Option<_>>()?),
            Value::Lazy(lazy) => match lazy.shape() {
                Shape::Range(low, high) => Entry::Range(part(&Value::Int(*low))?, part(&Value::Int(*high))?),
                Shape::WideRange(low, high) => Entry::Range(part(low)?, part(high)?),
                Shape::Naturals => Entry::Naturals,
                Shape::Integers => Entry::Integers,
                Shape::Strings => Entry::Strings,
                Shape::Any => Entry::Any,
                Shape::PowerSet(base) => Entry::Subsets(part(base)?),
                Shape::Functions(domain, range) => Entry::Functions(part(domain)?, part(range)?),
                Shape::Records(fields, sets) => {
                    Entry::Records(fields.iter().zip(sets).map(&mut pair).collect::<Option<_>>()?)
                }
                Shape::Product(sets) => Entry::Product(sets.iter().map(part).collect::<Option<_>>()?),
                Shape::Sequences(items) => Entry::Sequences(part(items)?),
                Shape::Union(left, right) => Entry::Union(part(left)?, part(right)?),
                Shape::Intersection(left, right) => Entry::Intersection(part(left)?, part(right)?),
                Shape::Difference(left, right) => Entry::Difference(part(left)?, part(right)?),
                Shape::Filter(..) | Shape::Function(_) => return None,
            },
        })
    }
}

impl Entry {
    /// None if it refers to anything but earlier values of the right kind, or is a model value that `names` lacks.
    pub fn value(&self, earlier: &[Value], names: &Names) -> Option<Value> {
        let part = |index: &usize| earlier.get(*index).cloned();
        let set = |index: &usize| part(index).filter(|value| value.expect_set().is_ok());
        let function = |entries: &[(usize, usize)], value: &dyn Fn(&usize) -> Option<Value>| {
            let entries = entries.iter().map(|entry| Some((part(&entry.0)?, value(&entry.1)?)));
            entries.collect::<Option<_>>().map(Value::from_entries)
        };
        Some(match self {
            Entry::Bool(truth) => (*truth).into(),
            Entry::Int(digits) => digits.parse::<num_bigint::BigInt>().ok()?.into(),
            Entry::String(text) => names.string(text),
            Entry::Model(name) => names.model_value(name)?,
            Entry::Seq(items) => Value::tuple(items.iter().map(part).collect::<Option<Vec<_>>>()?),
            Entry::Set(members) => members.iter().map(part).collect::<Option<Set>>()?.into(),
            Entry::Map(entries) => function(entries, &part)?,
            Entry::Range(low, high) => Value::range(&part(low)?, &part(high)?).ok()?,
            Entry::Naturals => Shape::Naturals.into(),
            Entry::Integers => Shape::Integers.into(),
            Entry::Strings => Shape::Strings.into(),
            Entry::Any => Shape::Any.into(),
            Entry::Subsets(base) => Value::power_set(set(base)?),
            Entry::Functions(domain, range) => Value::function_set(set(domain)?, set(range)?),
            Entry::Records(fields) => {
                let Value::Map(sets) = function(fields, &set)? else { return None };
                Value::record_set(sets.domain(), sets.values().iter().cloned().collect())
            }
            Entry::Product(sets) => Value::product(sets.iter().map(set).collect::<Option<_>>()?),
            Entry::Sequences(items) => Shape::Sequences(set(items)?).into(),
            Entry::Union(left, right) => Shape::Union(set(left)?, set(right)?).into(),
            Entry::Intersection(left, right) => Shape::Intersection(set(left)?, set(right)?).into(),
            Entry::Difference(left, right) => Shape::Difference(set(left)?, set(right)?).into(),
        })
    }
}

/// A table that is being written.
#[derive(Default)]
pub struct Table {
    pub entries: Vec<Entry>,
    indices: FxHashMap<Value, usize>,
}

impl Table {
    /// The value's index, unless it cannot be written.
    pub fn add(&mut self, value: &Value) -> Option<usize> {
        if let Some(&index) = self.indices.get(value) {
            return Some(index);
        }
        let entry = Entry::of(value, |part| self.add(part))?;
        self.indices.insert(value.clone(), self.entries.len());
        self.entries.push(entry);
        Some(self.entries.len() - 1)
    }
}
