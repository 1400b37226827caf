//! An object's keys and a path's steps.

use super::{literal, namesake};
use crate::value::{Names, Value};
use smallvec::SmallVec;
use std::fmt;
use std::sync::Arc;

/// A text that names a member of a function's domain: as a string, a model value's name, or TLA+ text.
/// In a domain that has several of its readings, it names the likeliest.
#[derive(Clone, Debug, PartialEq)]
pub struct Key(Meaning);

#[derive(Clone, Debug, PartialEq)]
enum Meaning {
    Exact(Value),
    /// This string, or the model value of that name.
    Word(Value),
    /// This string, or the integer that it spells. A special case of `Literal` that needs no allocation.
    Number(Value, i32),
    /// A string, and the value that it spells.
    Literal(Arc<(Value, Value)>),
}

impl Key {
    /// The key with this text.
    #[inline]
    pub fn new(text: &str, names: &Names) -> Key {
        let string = names.string(text);
        if text.starts_with(|first: char| first.is_ascii_alphabetic())
            && !matches!(text, "TRUE" | "FALSE")
            && !text.contains(':')
        {
            return Key(Meaning::Word(string));
        }
        Key(match literal::read(text, names) {
            Some(Value::Int(number)) if i32::try_from(number).is_ok() => Meaning::Number(string, number as i32),
            Some(value) if namesake(&string).is_none() => Meaning::Literal(Arc::new((string, value))),
            _ => Meaning::Word(string),
        })
    }

    /// The key that is this string and nothing else, as a quoted one is.
    pub fn string(text: &str, names: &Names) -> Key {
        Key::exact(names.string(text))
    }

    /// The key that is this value and nothing else.
    pub fn exact(value: Value) -> Key {
        Key(Meaning::Exact(value))
    }

    /// The first answer that `look` gives for a reading, trying the likeliest first.
    #[inline]
    pub(super) fn first<T>(&self, mut look: impl FnMut(&Value) -> Option<T>) -> Option<T> {
        match &self.0 {
            Meaning::Exact(value) => look(value),
            Meaning::Word(string) => namesake(string).and_then(|model| look(&model)).or_else(|| look(string)),
            Meaning::Number(string, number) => look(&Value::Int((*number).into())).or_else(|| look(string)),
            Meaning::Literal(both) => look(&both.1).or_else(|| look(&both.0)),
        }
    }

    /// Whether this is one of its readings.
    #[inline]
    pub fn can_mean(&self, value: &Value) -> bool {
        self.first(|reading| (reading == value).then_some(())).is_some()
    }

    /// Whether the key names this value in every domain that has it. TLC refuses a domain with both strings and
    /// values of other kinds, unless those are model values, so only a model value is taken to be a rival.
    pub(super) fn surely_means(&self, value: &Value) -> bool {
        self.can_mean(value) && !(matches!(self.0, Meaning::Word(_)) && namesake(value).is_some())
    }

    /// The value of a listed function at this key.
    #[inline]
    pub fn find<'v>(&self, function: &'v Value) -> Option<&'v Value> {
        match &self.0 {
            Meaning::Word(string) if namesake(string).is_none() => function.get(string),
            _ => self.first(|key| function.get(key)),
        }
    }

    /// The member of a function's domain that this key names.
    pub fn key_in(&self, function: &Value) -> Option<Value> {
        let has = |key: &Value| match function {
            Value::Lazy(_) => matches!(function.domain().and_then(|domain| domain.has(key)), Ok(true)),
            _ => function.position(key).is_some(),
        };
        self.first(|key| has(key).then(|| key.clone()))
    }

    /// Every value that it can mean, likeliest first.
    pub fn readings(&self) -> SmallVec<[Value; 2]> {
        let mut readings = SmallVec::new();
        self.first(|reading| {
            readings.push(reading.clone());
            None::<()>
        });
        readings
    }
}

/// The text that [`Key::new`] reads back as this key.
impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = match &self.0 {
            Meaning::Exact(value) if namesake(value).is_some() => return value.fmt(out),
            Meaning::Exact(value) | Meaning::Word(value) | Meaning::Number(value, _) => value,
            Meaning::Literal(both) => &both.0,
        };
        match value.as_text() {
            Some(text) => out.write_str(&text),
            None => value.fmt(out),
        }
    }
}
