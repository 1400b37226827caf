//! Functions: sequences, records and the rest.

use super::node::{Layout, Rope};
use super::{Kind, SHOWN, Seq, Set, Shape, Value};
use crate::error::{Error, Result};
use std::cell::Cell;
use std::sync::Arc;

/// A function whose domain is not `1..n`: that domain, which copies share, and the values in its order.
#[derive(Clone)]
pub struct Map(Seq);

impl Map {
    /// The keys.
    #[inline]
    pub fn domain(&self) -> &Set {
        &self.0.0.header().expect("a map has a key").domain
    }

    /// The values, in the order of their keys.
    #[inline]
    pub fn values(&self) -> &Seq {
        &self.0
    }

    /// The function with this key added, or with its value replaced.
    pub fn inserted(&self, key: Value, value: Value) -> Value {
        inserted(self.domain(), &self.0, key, value)
    }

    /// The function without this key.
    pub fn removed(&self, key: &Value) -> Value {
        let position = self.domain().position(key);
        position.map_or_else(|| self.clone().into(), |index| removed(self.domain(), &self.0, index))
    }

    pub(crate) fn is_record(&self) -> bool {
        let keys = self.domain();
        [keys.get(0), keys.get(keys.len() - 1)].into_iter().flatten().all(|key| key.kind() == Kind::String)
    }
}

#[inline]
fn assemble(domain: Set, values: Rope) -> Value {
    assert_eq!(domain.len(), values.len(), "a function has one value for each key");
    if domain.counts_from_one() { Value::Seq(Seq(values)) } else { Value::Map(Map(Seq(values.with_domain(domain)))) }
}

fn inserted(domain: &Set, values: &Seq, key: Value, value: Value) -> Value {
    match domain.search(&key) {
        Ok(index) => assemble(domain.clone(), values.0.with_item(index, value)),
        Err(index) => assemble(
            Set(domain.0.splice(index, 0, Some(key), Layout::Sorted)),
            values.0.splice(index, 0, Some(value), Layout::Positional),
        ),
    }
}

fn removed(domain: &Set, values: &Seq, index: usize) -> Value {
    assemble(Set(domain.0.splice(index, 1, None, Layout::Sorted)), values.0.splice(index, 1, None, Layout::Positional))
}

impl Seq {
    /// The set `1..len`, listed.
    pub(crate) fn indices(&self) -> Set {
        Set(Rope::build((1..self.len() + 1).map(Value::from), Layout::Sorted))
    }
}

impl Value {
    /// The sequence of these items.
    #[inline]
    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
        Value::Seq(items.into_iter().collect())
    }

    /// The function with one value for each member of the domain, in the domain's order.
    #[inline]
    pub fn function(domain: &Set, values: impl IntoIterator<Item = Value>) -> Value {
        Value::function_of(domain, values.into_iter().collect())
    }

    /// Like [`function`](Value::function), for values that are a sequence already.
    #[inline]
    pub(crate) fn function_of(domain: &Set, values: Seq) -> Value {
        assemble(domain.clone(), values.0)
    }

    /// The function with these keys and values. Of two entries with one key the first wins, as with `@@`.
    pub fn from_entries(mut entries: Vec<(Value, Value)>) -> Value {
        entries.sort_by(|left, right| left.0.cmp(&right.0));
        entries.dedup_by(|later, earlier| later.0 == earlier.0);
        let (keys, values): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        assemble(Set::from_sorted(keys), Rope::build(values.into_iter(), Layout::Positional))
    }

    /// The value of a `Seq` or a `Map` at a key.
    #[inline(always)]
    pub fn get(&self, key: &Value) -> Option<&Value> {
        match (self, key) {
            (Value::Map(map), _) => map.0.get(map.domain().position(key)?),
            (Value::Seq(seq), Value::Int(index)) => seq.get(usize::try_from(*index).ok()?.wrapping_sub(1)),
            _ => None,
        }
    }

    /// Where a key's value is among the [`values`](Value::values) of a `Seq` or a `Map`.
    #[inline(always)]
    pub fn position(&self, key: &Value) -> Option<usize> {
        match (self, key) {
            (Value::Map(map), _) => map.domain().position(key),
            (Value::Seq(seq), Value::Int(index)) => {
                usize::try_from(*index).ok()?.checked_sub(1).filter(|index| *index < seq.len())
            }
            _ => None,
        }
    }

    /// The key at a [`position`](Value::position) of a `Seq` or a `Map`.
    #[inline]
    pub fn key_at(&self, position: usize) -> Option<Value> {
        match self {
            Value::Map(map) => map.domain().get(position).cloned(),
            Value::Seq(seq) if position < seq.len() => Some((position + 1).into()),
            _ => None,
        }
    }

    /// The values of a `Seq` or a `Map`, in the order of their keys.
    #[inline]
    pub fn values(&self) -> Option<&Seq> {
        match self {
            Value::Seq(seq) | Value::Map(Map(seq)) => Some(seq),
            _ => None,
        }
    }

    /// The values of two listed functions, if they have the same domain.
    #[inline(always)]
    pub fn values_beside<'a>(&'a self, other: &'a Value) -> Option<(&'a Seq, &'a Seq)> {
        match (self, other) {
            (Value::Seq(mine), Value::Seq(theirs)) if mine.len() == theirs.len() => Some((mine, theirs)),
            (Value::Map(mine), Value::Map(theirs)) if mine.domain() == theirs.domain() => Some((&mine.0, &theirs.0)),
            _ => None,
        }
    }

    /// Like [`get`](Value::get), for a place in the code that mostly asks for one key. `hint` is where that was.
    #[inline(always)]
    pub(crate) fn get_hinted(&self, key: &Value, hint: &Cell<u8>) -> Option<&Value> {
        if let Value::Map(map) = self
            && let (keys, values, at) = (&map.domain().0, &map.0.0, usize::from(hint.get()))
            && let Some(known) = keys.slots().get(at)
            && key.is(known)
            && keys.height() | values.height() == 0
        {
            return values.slots().get(at);
        }
        self.get_hinting(key, hint)
    }

    #[inline(never)]
    fn get_hinting(&self, key: &Value, hint: &Cell<u8>) -> Option<&Value> {
        let position = self.position(key)?;
        hint.set(position as u8);
        self.values()?.get(position)
    }

    /// The function with the value at a [`position`](Value::position) replaced.
    #[must_use]
    #[inline(always)]
    pub fn with_value_at(&self, position: usize, value: Value) -> Value {
        match self {
            Value::Seq(seq) => Value::Seq(Seq(seq.0.with_item(position, value))),
            Value::Map(map) => Value::Map(Map(Seq(map.0.0.with_item(position, value)))),
            _ => self.clone(),
        }
    }

    /// Edits the value at a [`position`](Value::position) where it is. False if the function has to be copied instead.
    #[inline]
    pub(crate) fn edit_value_at(&mut self, position: usize, edit: impl FnOnce(&mut Value)) -> bool {
        let (Value::Seq(values) | Value::Map(Map(values))) = self else { return false };
        values.0.edit_item(position, edit)
    }

    /// `f[key]`.
    #[inline(always)]
    pub fn apply(&self, key: &Value) -> Result<Value> {
        match self.get(key) {
            Some(value) => Ok(value.clone()),
            None => self.apply_slowly(key),
        }
    }

    #[inline(never)]
    fn apply_slowly(&self, key: &Value) -> Result<Value> {
        match self.shape() {
            Some(Shape::Function(function)) => function.apply(self, key),
            _ => Err(outside_domain(key, &self.domain()?)),
        }
    }

    /// `DOMAIN f`.
    pub fn domain(&self) -> Result<Value> {
        match (self, self.shape()) {
            (Value::Map(map), _) => Ok(map.domain().clone().into()),
            (Value::Seq(seq), _) => Value::range(&Value::Int(1), &seq.len().into()),
            (_, Some(Shape::Function(function))) => Ok(function.domain().clone()),
            _ => Err(self.expected("a function")),
        }
    }

    /// `[f EXCEPT ![key] = value]`, which is `f` if the key is outside its domain.
    pub fn except(&self, key: &Value, value: Value) -> Result<Value> {
        if self.values().is_some() {
            return match self.position(key) {
                Some(position) => Ok(self.with_value_at(position, value)),
                None => self.expect_no_alias(key).map(|()| self.clone()),
            };
        }
        let (old, changed) = (self.clone(), key.clone());
        let rule =
            move |_: &Value, key: &Value| if key.is_same(&changed)? { Ok(value.clone()) } else { old.apply(key) };
        Ok(Value::lazy_function(self.domain()?, Arc::new(rule)))
    }

    /// The function with this key added, or with its value replaced.
    pub fn with_entry(&self, key: Value, value: Value) -> Result<Value> {
        let function = self.listed_if(Kind::Function)?;
        match (function, function.position(&key)) {
            (_, Some(position)) => Ok(function.with_value_at(position, value)),
            (Value::Map(map), _) => function.expect_no_alias(&key).map(|()| map.inserted(key, value)),
            (Value::Seq(seq), _) if key == Value::from(seq.len() + 1) => Ok(seq.push(value).into()),
            (Value::Seq(seq), _) => Ok(inserted(&seq.indices(), seq, key, value)),
            _ => Err(self.expected("a function")),
        }
    }

    /// The function without this key.
    pub fn without_entry(&self, key: &Value) -> Result<Value> {
        let function = self.listed_if(Kind::Function)?;
        match (function, function.position(key)) {
            (Value::Seq(_) | Value::Map(_), None) => function.expect_no_alias(key).map(|()| function.clone()),
            (Value::Map(map), Some(index)) => Ok(removed(map.domain(), &map.0, index)),
            (Value::Seq(seq), Some(index)) if index + 1 == seq.len() => Ok(seq.slice(0..index).into()),
            (Value::Seq(seq), Some(index)) => Ok(removed(&seq.indices(), seq, index)),
            _ => Err(self.expected("a function")),
        }
    }

    /// The keys and values of a function, in order. A lazy one is listed once and kept.
    pub fn entries(&self) -> Result<impl ExactSizeIterator<Item = (Value, &Value)>> {
        let (mut keys, values) = match self.listed_if(Kind::Function)? {
            Value::Seq(seq) => (None, seq),
            Value::Map(map) => (Some(map.domain().iter()), &map.0),
            _ => return Err(self.expected("a function")),
        };
        Ok(values.iter().enumerate().map(move |(index, value)| {
            (keys.as_mut().and_then(Iterator::next).map_or_else(|| (index + 1).into(), Value::clone), value)
        }))
    }
}

#[cold]
pub(super) fn outside_domain(key: &Value, domain: &Value) -> Error {
    Error::new(format!("{} is not in the function's domain, {}", key.abridged(SHOWN), domain.abridged(SHOWN)))
}
