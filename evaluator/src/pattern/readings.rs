//! The values that a pattern can mean when no set gives it a shape.

use super::{Pattern, Reading, fraction_error, is_empty_collection, namesake};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::with_stack;
use crate::value::{SHOWN, Set, Value, choices};
use smallvec::{SmallVec, smallvec};

/// Every value that a pattern can mean, in order; unlistable if there may be more than `limit`.
/// Of the functions on an interval that an array matches, only those that start at 1 and at 0 are given.
pub fn readings(pattern: &Pattern, reading: &Reading, limit: usize) -> Result<Vec<Value>> {
    Ok(Reader { reading, limit, whole: pattern }.read(pattern)?.iter().cloned().collect())
}

struct Reader<'a> {
    reading: &'a Reading,
    limit: usize,
    whole: &'a Pattern,
}

impl Reader<'_> {
    fn read(&self, pattern: &Pattern) -> Result<Set> {
        let values: Set = match pattern.plain_readings(self.reading)? {
            Some(values) => values.into_iter().collect(),
            None => with_stack(|| self.read_collection(pattern))?.into_iter().collect(),
        };
        self.check(values.len()).map(|()| values)
    }

    fn check(&self, count: usize) -> Result<()> {
        if count <= self.limit {
            return Ok(());
        }
        let message = format!("{} can be read in more than {} ways", self.whole.abridged(SHOWN), self.limit);
        Err(Error::of(ErrorKind::Unlistable, message))
    }

    /// Each way to pick one reading of every part.
    fn combinations(&self, parts: impl Iterator<Item = Result<Set>>) -> Result<Vec<Vec<Value>>> {
        let parts = parts.collect::<Result<Vec<_>>>()?;
        self.check(parts.iter().map(Set::len).fold(1, usize::saturating_mul))?;
        let indices = (1..=parts.len()).map(Value::from).collect();
        choices(indices, parts).map(|picks| Ok(picks?.as_seq()?.iter().cloned().collect())).collect()
    }

    fn functions(&self, keys_and_values: impl Iterator<Item = [Result<Set>; 2]>) -> Result<Vec<Value>> {
        let function = |picks: Vec<Value>| {
            let function =
                Value::from_entries(picks.chunks(2).map(|entry| (entry[0].clone(), entry[1].clone())).collect());
            (function.values()?.len() * 2 == picks.len()).then_some(function)
        };
        Ok(self.combinations(keys_and_values.flatten())?.into_iter().filter_map(function).collect())
    }

    fn read_collection(&self, pattern: &Pattern) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        match pattern {
            Pattern::Array(items) | Pattern::Set(items) | Pattern::Tuple(items) => {
                for picks in self.combinations(items.iter().map(|item| self.read(item)))? {
                    if !matches!(pattern, Pattern::Tuple(_)) {
                        values.extend(
                            Some(Set::from_iter(picks.clone())).filter(|set| set.len() == picks.len()).map(Value::Set),
                        );
                    }
                    if matches!(pattern, Pattern::Array(_)) {
                        values.push(Value::function(&(0..picks.len()).map(Value::from).collect(), picks.clone()));
                    }
                    if !matches!(pattern, Pattern::Set(_)) {
                        values.push(Value::tuple(picks));
                    }
                }
            }
            Pattern::Object(entries) => {
                let keys = |key: &super::Key| Ok(key.readings().into_iter().collect());
                for function in self.functions(entries.iter().map(|(key, value)| [keys(key), self.read(value)]))? {
                    // A key may prefer the reading that another key was given.
                    if pattern.matches(&function, self.reading)? {
                        values.push(function);
                    }
                }
            }
            Pattern::Map(entries) => {
                values = self.functions(entries.iter().map(|(key, value)| [self.read(key), self.read(value)]))?
            }
            Pattern::OneOf(alternatives) => {
                for alternative in alternatives {
                    values.extend(self.read(alternative)?.iter().cloned());
                }
            }
            Pattern::Length(_) => self.check(usize::MAX)?,
            Pattern::Exact(_) | Pattern::Text(_) | Pattern::Null | Pattern::Fraction(_) => {}
        }
        Ok(values)
    }
}

impl Pattern {
    /// Every value that a pattern with no parts can mean, in order.
    #[inline]
    pub(super) fn plain_readings(&self, reading: &Reading) -> Result<Option<SmallVec<[Value; 2]>>> {
        let empties = || [Value::tuple([]), Set::default().into()];
        Ok(Some(match self {
            Pattern::Exact(value) => smallvec![value.clone().settled()?],
            Pattern::Text(string) => namesake(string).into_iter().chain([string.clone()]).collect(),
            Pattern::Fraction(text) => return Err(fraction_error(text)),
            Pattern::Null => {
                let mut values: SmallVec<_> = reading.null_values()?.iter().cloned().collect();
                if values.iter().any(is_empty_collection) {
                    values.extend(empties());
                }
                values.sort();
                values.dedup();
                values
            }
            Pattern::Array(_) | Pattern::Object(_) if self.width() == Some(0) => empties().into(),
            _ => return Ok(None),
        }))
    }

    /// Whether [`readings`] leaves nothing out, which is so unless there is an array with items.
    pub(super) fn has_finitely_many_readings(&self) -> bool {
        with_stack(|| match self {
            Pattern::Array(items) => items.is_empty(),
            Pattern::Length(_) => false,
            Pattern::Set(items) | Pattern::Tuple(items) | Pattern::OneOf(items) => {
                items.iter().all(Self::has_finitely_many_readings)
            }
            Pattern::Object(entries) => entries.iter().all(|entry| entry.1.has_finitely_many_readings()),
            Pattern::Map(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).all(Self::has_finitely_many_readings)
            }
            Pattern::Exact(_) | Pattern::Text(_) | Pattern::Null | Pattern::Fraction(_) => true,
        })
    }

    /// The value of a header's constant. Arrays are sets, and a string is the model value of that name if there is one.
    pub fn constant(&self, reading: &Reading) -> Result<Value> {
        let each = |items: &[Pattern]| items.iter().map(|item| item.constant(reading)).collect::<Result<Vec<_>>>();
        let function = |entries: Vec<(Value, Value)>| {
            let count = entries.len();
            Some(Value::from_entries(entries))
                .filter(|function| function.values().is_some_and(|values| values.len() == count))
                .ok_or_else(|| Error::new(format!("{} has the same key twice", self.abridged(SHOWN))))
        };
        with_stack(|| match self {
            Pattern::Exact(value) => Ok(value.clone()),
            Pattern::Text(string) => Ok(namesake(string).unwrap_or_else(|| string.clone())),
            Pattern::Null => Ok(reading.null_values()?[0].clone()),
            Pattern::Fraction(text) => Err(fraction_error(text)),
            Pattern::Array(items) | Pattern::Set(items) => Ok(Set::from_iter(each(items)?).into()),
            Pattern::Tuple(items) => Ok(Value::tuple(each(items)?)),
            Pattern::Object(entries) => {
                let entry =
                    |(key, value): &(super::Key, Pattern)| Ok((key.readings().remove(0), value.constant(reading)?));
                function(entries.iter().map(entry).collect::<Result<_>>()?)
            }
            Pattern::Map(entries) => {
                let entry = |(key, value): &(Pattern, Pattern)| Ok((key.constant(reading)?, value.constant(reading)?));
                function(entries.iter().map(entry).collect::<Result<_>>()?)
            }
            Pattern::OneOf(_) | Pattern::Length(_) => {
                Err(Error::new(format!("{} can be read in several ways", self.abridged(SHOWN))))
            }
        })
    }
}
