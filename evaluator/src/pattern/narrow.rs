//! Finding the members of a set that a log may mean, without listing the set.

use super::{Clue, Fit, Pattern, Reading, readings};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::with_stack;
use crate::value::{MAX_SETTLED, Members, Set, Shape, Value, choices};
use smallvec::SmallVec;

/// A listed set of at most this size is quicker to scan than to look readings up in.
const MAX_SCANNED: usize = 16;

/// The most readings of a pattern that are looked up one by one.
const MAX_LOOKUPS: usize = 64;

/// The members of `set` that every clue holds of, in order. A scalar is one lookup, and a lazy set is read in its
/// shape, enumerating only the parts that the clues leave open. It is unlistable if such a part is.
pub fn narrow(set: &Value, clues: &[Clue], reading: &Reading) -> Result<Members> {
    if clues.is_empty() {
        return set.members();
    }
    let search = Search { set, clues, reading };
    for clue in clues.iter().filter(|clue| clue.path.is_empty()) {
        if let Some(candidates) = clue.pattern.plain_readings(reading)? {
            return search.look_up(candidates);
        }
    }
    with_stack(|| search.by_shape())
}

fn nothing() -> Result<Members> {
    Ok(Members::few(SmallVec::new()))
}

struct Search<'a> {
    set: &'a Value,
    clues: &'a [Clue<'a>],
    reading: &'a Reading,
}

impl Search<'_> {
    #[inline]
    fn fits(&self, candidate: &Value) -> Result<bool> {
        for clue in self.clues {
            if !clue.holds(candidate, self.reading)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The answer, given values in order that include it.
    #[inline]
    fn look_up(&self, candidates: impl IntoIterator<Item = Value>) -> Result<Members> {
        let mut found = SmallVec::new();
        for candidate in candidates {
            if self.set.has(&candidate)? && self.fits(&candidate)? {
                found.push(candidate);
            }
        }
        Ok(Members::few(found))
    }

    /// The answer, given members in order that include it.
    fn sift(&self, members: Members) -> Result<Members> {
        let mut found = SmallVec::new();
        for member in members {
            let member = member?;
            if self.fits(&member)? {
                found.push(member);
            }
        }
        Ok(Members::few(found))
    }

    /// The patterns that describe a member as a whole.
    fn wholes(&self) -> impl Iterator<Item = &Pattern> {
        self.clues.iter().filter(|clue| clue.path.is_empty()).map(|clue| clue.pattern)
    }

    fn few_readings(&self) -> Option<Vec<Value>> {
        let mut finite = self.wholes().filter(|pattern| pattern.has_finitely_many_readings());
        finite.find_map(|pattern| readings(pattern, self.reading, MAX_LOOKUPS).ok())
    }

    fn by_shape(&self) -> Result<Members> {
        let narrowed = |set: &Value| narrow(set, self.clues, self.reading);
        for (index, clue) in self.clues.iter().enumerate() {
            if let (Pattern::OneOf(alternatives), []) = (clue.pattern, clue.path) {
                let (mut clues, mut found) = (self.clues.to_vec(), Vec::new());
                for alternative in alternatives {
                    clues[index].pattern = alternative;
                    found.extend(narrow(self.set, &clues, self.reading)?);
                }
                return Ok(found.into_iter().collect::<Result<Set>>()?.into());
            }
        }
        let Some(shape) = self.set.shape() else {
            let few = (self.set.as_set()?.len() > MAX_SCANNED).then(|| self.few_readings()).flatten();
            return few.map_or_else(|| self.sift(self.set.members()?), |candidates| self.look_up(candidates));
        };
        let width = self.wholes().find_map(Pattern::width);
        let indices = |len: usize| (1..=len).map(Value::from).collect::<Set>();
        match shape {
            Shape::Strings if self.wholes().any(|pattern| matches!(pattern, Pattern::Length(_))) => {
                Err(self.set.unlistable())
            }
            // Every clue left is about a collection.
            Shape::Range(..) | Shape::WideRange(..) | Shape::Naturals | Shape::Integers | Shape::Strings => nothing(),
            Shape::Any => self.look_up(self.few_readings().ok_or_else(|| self.set.unlistable())?),
            Shape::Union(left, right) => Ok(narrowed(left)?.merge(narrowed(right)?)),
            Shape::Intersection(base, _) | Shape::Difference(base, _) | Shape::Filter(base, _) => {
                let set = self.set.clone();
                Ok(narrowed(base)?.such_that(move |member| set.has(member)))
            }
            Shape::PowerSet(base) => self.subsets(base),
            Shape::Records(fields, sets) => self.functions(fields, |position| &sets[position]),
            Shape::Product(sets) => self.functions(&indices(sets.len()), |position| &sets[position]),
            Shape::Functions(domain, range) => match width.zip(domain.size()) {
                Some((width, size)) if width as u64 != size => nothing(),
                _ => self.functions(domain.as_set()?, |_| range),
            },
            Shape::Sequences(items) => self.functions(&indices(width.ok_or_else(|| self.set.unlistable())?), |_| items),
            Shape::Function(_) => Err(self.set.expected("a set")),
        }
    }

    /// Narrows each part by its own clues. `None` if one has no member left, even if another cannot be listed.
    fn parts<'c>(&self, parts: impl Iterator<Item = (&'c Value, &'c [Clue<'c>])>) -> Result<Option<Vec<Set>>> {
        let (mut sets, mut failure) = (Vec::new(), None);
        for (set, clues) in parts {
            let part = match clues {
                [] => set.as_set().cloned(),
                _ => narrow(set, clues, self.reading).and_then(|members| self.collect(members)),
            };
            match part {
                Ok(part) if part.is_empty() => return Ok(None),
                Ok(part) => sets.push(part),
                Err(error) if error.kind() == ErrorKind::Unlistable => failure = failure.or(Some(error)),
                Err(error) => return Err(error),
            }
        }
        failure.map_or(Ok(Some(sets)), Err)
    }

    fn collect(&self, members: Members) -> Result<Set> {
        let members = members.take(MAX_SETTLED as usize + 1).collect::<Result<Vec<_>>>()?;
        if members.len() as u64 > MAX_SETTLED { Err(self.too_open()) } else { Ok(Set::from_sorted(members)) }
    }

    fn too_open(&self) -> Error {
        let set = self.set.abridged(crate::value::SHOWN);
        Error::of(ErrorKind::Unlistable, format!("the log leaves more than {MAX_SETTLED} ways to choose from {set}"))
    }

    /// Refuses parts that have too many combinations to test one by one.
    fn check_combinations(&self, parts: &[Set]) -> Result<()> {
        let count = parts.iter().map(|part| part.len() as u64).fold(1, u64::saturating_mul);
        if count > MAX_SETTLED { Err(self.too_open()) } else { Ok(()) }
    }

    fn functions<'s>(&self, domain: &Set, range_at: impl Fn(usize) -> &'s Value) -> Result<Members> {
        let mut below = vec![SmallVec::<[Clue; 1]>::new(); domain.len()];
        let mut says_more = false;
        for clue in self.clues {
            match clue.spread(domain, self.reading, |position, clue| below[position].push(clue)) {
                Fit::Never => return nothing(),
                fit => says_more |= fit == Fit::Partly,
            }
        }
        let parts = below.iter().enumerate().map(|(position, clues)| (range_at(position), &clues[..]));
        let Some(parts) = self.parts(parts)? else { return nothing() };
        if says_more {
            self.check_combinations(&parts)?;
            return self.sift(choices(domain.clone(), parts));
        }
        Ok(choices(domain.clone(), parts))
    }

    fn subsets(&self, base: &Value) -> Result<Members> {
        let Some(Pattern::Array(items) | Pattern::Set(items)) = self.wholes().next() else { return nothing() };
        let clues: Vec<_> = items.iter().map(Clue::whole).collect();
        let Some(parts) = self.parts(clues.chunks(1).map(|clue| (base, clue)))? else { return nothing() };
        self.check_combinations(&parts)?;
        let picks = choices((1..=parts.len()).map(Value::from).collect(), parts);
        let subsets = picks.map(|picks| Ok(Value::Set(picks?.as_seq()?.iter().cloned().collect())));
        self.sift(subsets.collect::<Result<Set>>()?.into())
    }
}
