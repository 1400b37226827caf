//! Whether a pattern matches a value: the last word on every verdict.

use super::{Pattern, Reading, fraction_error, is_empty_collection, pairing};
use crate::error::Result;
use crate::limits::with_stack;
use crate::value::{Kind, Set, Value};

/// Whether a domain is `a..b`, or empty.
pub(super) fn is_interval(domain: &Set) -> bool {
    match (domain.get(0), domain.get(domain.len().wrapping_sub(1))) {
        (Some(Value::Int(low)), Some(Value::Int(high))) => high.abs_diff(*low) == domain.len() as u64 - 1,
        _ => domain.is_empty(),
    }
}

/// The positions of a collection that have been paired so far.
pub(super) struct Taken(smallvec::SmallVec<[u64; 2]>);

impl Taken {
    pub fn none_of(count: usize) -> Taken {
        Taken(smallvec::smallvec![0; count.div_ceil(64)])
    }

    /// Takes a position, and tells whether it was free.
    pub fn take(&mut self, position: usize) -> bool {
        let (word, bit) = (&mut self.0[position / 64], 1 << (position % 64));
        let was_free = *word & bit == 0;
        *word |= bit;
        was_free
    }
}

impl Pattern {
    /// Whether this is a way to log the value. A fraction, or a null with no meaning, is an error where it is compared.
    #[inline]
    pub fn matches(&self, value: &Value, reading: &Reading) -> Result<bool> {
        match (self, value) {
            (Pattern::Text(Value::Name(text)), Value::Model(name)) => Ok(text == name),
            (Pattern::Exact(exact) | Pattern::Text(exact), _) => Ok(exact == value),
            _ => self.matches_slowly(value, reading),
        }
    }

    /// How many parts a collection's pattern has.
    #[inline]
    pub(crate) fn width(&self) -> Option<usize> {
        match self {
            Pattern::Array(items) | Pattern::Set(items) | Pattern::Tuple(items) => Some(items.len()),
            Pattern::Object(entries) => Some(entries.len()),
            Pattern::Map(entries) => Some(entries.len()),
            Pattern::Length(length) => Some(*length),
            _ => None,
        }
    }

    #[inline(never)]
    fn matches_slowly(&self, value: &Value, reading: &Reading) -> Result<bool> {
        with_stack(|| match (self, value) {
            (Pattern::Fraction(text), _) => Err(fraction_error(text)),
            (Pattern::Length(length), _) => Ok(value.values().is_none_or(|values| values.len() == *length)),
            (Pattern::OneOf(choices), _) => {
                let mut verdicts = choices.iter().map(|choice| choice.matches(value, reading));
                verdicts.find(|verdict| !matches!(verdict, Ok(false))).unwrap_or(Ok(false))
            }
            (Pattern::Null, _) => {
                let is_empty =
                    is_empty_collection(value) || value.kind() == Kind::Set && *value == Set::default().into();
                Ok(reading.null_values()?.iter().any(|null| null == value || is_empty && is_empty_collection(null)))
            }
            (_, Value::Lazy(_)) => {
                let width = self.width().map(|width| width as u64);
                let differs =
                    value.size().is_some_and(|size| Some(size) != width) || matches!(value.is_finite(), Ok(false));
                Ok(!differs && self.matches(value.listed()?, reading)?)
            }
            (Pattern::Array(items) | Pattern::Set(items), Value::Set(set)) => pairing::matches_set(items, set, reading),
            (Pattern::Object(entries), Value::Set(set)) => Ok(entries.is_empty() && set.is_empty()),
            _ => self.matches_function(value, reading),
        })
    }

    fn matches_function(&self, function: &Value, reading: &Reading) -> Result<bool> {
        let Some(values) = function.values().filter(|values| Some(values.len()) == self.width()) else {
            return Ok(false);
        };
        let items = match (self, function) {
            (Pattern::Array(items) | Pattern::Tuple(items), Value::Seq(_)) => items,
            (Pattern::Array(items), Value::Map(map)) if is_interval(map.domain()) => items,
            (Pattern::Map(entries), _) => return pairing::matches_entries(entries, function, reading),
            (Pattern::Object(entries), _) => {
                let mut taken = Taken::none_of(entries.len());
                for (key, pattern) in entries {
                    let position = key.first(|key| function.position(key)).filter(|position| taken.take(*position));
                    match position.and_then(|position| values.get(position)) {
                        Some(value) if pattern.matches(value, reading)? => {}
                        _ => return Ok(false),
                    }
                }
                return Ok(true);
            }
            _ => return Ok(false),
        };
        for (item, value) in items.iter().zip(values) {
            if !item.matches(value, reading)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
