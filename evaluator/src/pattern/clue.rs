//! What a log says about one part of a value.

use super::matching::{Taken, is_interval};
use super::{Key, Pattern, Reading, narrow};
use crate::error::Result;
use crate::value::{Kind, Set, Value};

/// "At this path below the value there is this."
#[derive(Clone, Copy, Debug)]
pub struct Clue<'a> {
    /// The keys to follow.
    pub path: &'a [Key],
    /// What is logged there.
    pub pattern: &'a Pattern,
}

/// How a clue about a function relates to the clues about its values that [`Clue::spread`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// It holds of no function with that domain.
    Never,
    /// It implies them, and may say more.
    Partly,
    /// It holds just when they all do.
    Wholly,
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

impl<'a> Clue<'a> {
    /// The clue that the value itself matches this pattern.
    #[inline]
    pub fn whole(pattern: &'a Pattern) -> Self {
        Clue { path: &[], pattern }
    }

    /// Whether it is true of a value. A missing path is false.
    #[inline]
    pub fn holds(&self, mut value: &Value, reading: &Reading) -> Result<bool> {
        for (depth, key) in self.path.iter().enumerate() {
            value = match key.find(value) {
                Some(inner) => inner,
                None if matches!(value, Value::Lazy(_)) => return self.holds_below_lazy(depth, value, reading),
                None => return Ok(false),
            };
        }
        self.pattern.matches(value, reading)
    }

    #[cold]
    fn holds_below_lazy(&self, depth: usize, lazy: &Value, reading: &Reading) -> Result<bool> {
        if lazy.kind() == Kind::Function {
            let domain = lazy.domain()?;
            for key in self.path[depth].readings() {
                if domain.has(&key)? {
                    return Clue { path: &self.path[depth + 1..], ..*self }.holds(&lazy.apply(&key)?, reading);
                }
            }
        }
        Ok(false)
    }

    /// Whether it lists a whole collection, so that comparing it may take long.
    #[inline]
    pub(crate) fn is_whole_collection(&self) -> bool {
        self.path.is_empty() && self.pattern.width().is_some()
    }

    /// The whole value, if the clue gives it exactly.
    #[inline]
    pub fn exact(&self) -> Option<&'a Value> {
        if let ([], Pattern::Exact(value)) = (self.path, self.pattern) { Some(value) } else { None }
    }

    /// The scalar that the clue gives whole, if it does, and the model value that this may also mean.
    #[inline(always)]
    pub fn scalar(&self) -> Option<(&'a Value, Option<Value>)> {
        match (self.path, self.pattern) {
            ([], Pattern::Exact(value)) if value.is_inline() => Some((value, None)),
            ([], Pattern::Text(string)) => Some((string, super::namesake(string))),
            _ => None,
        }
    }

    /// Adds what this says of `value[key]`, for a key of the value's domain, if anything is certain. Nothing is for an
    /// array, whose first index depends on the domain: see [`Clue::spread`]. For an exact pattern see [`Clue::exact`].
    #[inline]
    pub fn below(&self, key: &Value, reading: &Reading, out: &mut impl Extend<Clue<'a>>) {
        match self.path {
            [step, path @ ..] => out.extend(step.surely_means(key).then_some(Clue { path, ..*self })),
            [] => out.extend(self.part_at(key, reading).map(Clue::whole)),
        }
    }

    /// Every key is paired with some entry, so if only one entry can be its partner then that one is.
    fn part_at(&self, key: &Value, reading: &Reading) -> Option<&'a Pattern> {
        match (self.pattern, key) {
            (Pattern::Tuple(items), Value::Int(index)) => items.get(usize::try_from(*index).ok()?.checked_sub(1)?),
            (Pattern::Object(entries), _) => Some(&only(entries.iter().filter(|entry| entry.0.can_mean(key)))?.1),
            (Pattern::Map(entries), _) => {
                Some(&only(entries.iter().filter(|entry| !matches!(entry.0.matches(key, reading), Ok(false))))?.1)
            }
            _ => None,
        }
    }

    /// Visits what this says of the values of a function with a known domain, each with the position of its key.
    pub fn spread(&self, domain: &Set, reading: &Reading, mut visit: impl FnMut(usize, Clue<'a>)) -> Fit {
        if let [step, path @ ..] = self.path {
            let Some(position) = step.first(|key| domain.position(key)) else { return Fit::Never };
            visit(position, Clue { path, ..*self });
            return Fit::Wholly;
        }
        let mut taken = Taken::none_of(domain.len());
        let mut fit = Fit::Wholly;
        match self.pattern {
            Pattern::Exact(_) | Pattern::Null | Pattern::Fraction(_) | Pattern::OneOf(_) => return Fit::Partly,
            pattern if pattern.width() != Some(domain.len()) => return Fit::Never,
            Pattern::Length(_) => {}
            Pattern::Tuple(_) if domain.get(0).is_some_and(|first| *first != Value::Int(1)) => return Fit::Never,
            Pattern::Array(items) | Pattern::Tuple(items) if is_interval(domain) => {
                items.iter().enumerate().for_each(|(position, item)| visit(position, Clue::whole(item)));
            }
            Pattern::Object(entries) => {
                for (key, pattern) in entries {
                    match key.first(|key| domain.position(key)) {
                        Some(position) if taken.take(position) => visit(position, Clue::whole(pattern)),
                        _ => return Fit::Never,
                    }
                }
            }
            Pattern::Map(entries) => {
                let keys = Value::Set(domain.clone());
                for (key, pattern) in entries {
                    match narrow(&keys, &[Clue::whole(key)], reading)
                        .and_then(Iterator::collect::<Result<Vec<_>>>)
                        .as_deref()
                    {
                        Ok([]) => return Fit::Never,
                        Ok([key]) => match domain.position(key) {
                            Some(position) if taken.take(position) => visit(position, Clue::whole(pattern)),
                            _ => return Fit::Never,
                        },
                        _ => fit = Fit::Partly,
                    }
                }
            }
            _ => return Fit::Never,
        }
        fit
    }
}
