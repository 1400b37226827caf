//! Matching patterns with the parts of a collection one to one, in any order.
//!
//! Both sides are grouped by a signature that every reading of a pattern shares. Within a group the first free part
//! that matches is taken, and only if that gets stuck is a maximum matching computed.

use super::matching::Taken;
use super::{Pattern, Reading, fraction_error, is_empty_collection, namesake};
use crate::error::Result;
use crate::limits::{poll, with_stack};
use crate::value::{Kind, MAX_SETTLED, Set, Value};
use petgraph::graph::UnGraph;
use std::collections::VecDeque;

pub(super) fn matches_set(items: &[Pattern], set: &Set, reading: &Reading) -> Result<bool> {
    if items.len() != set.len() {
        return Ok(false);
    }
    if let Some(verdict) = look_up_each(items, set) {
        return Ok(verdict);
    }
    let (signer, members) = (Signer::new(reading), set.iter().collect::<Vec<_>>());
    let logged = items.iter().map(|item| signer.of_pattern(item)).collect::<Result<_>>()?;
    let actual = members.iter().map(|member| signer.of_value(member)).collect();
    pair_groups(logged, actual, |item, member| items[item].matches(members[member], reading))
}

/// The function must have as many entries as there are patterns.
pub(super) fn matches_entries(entries: &[(Pattern, Pattern)], function: &Value, reading: &Reading) -> Result<bool> {
    let (signer, parts) = (Signer::new(reading), function.entries()?.collect::<Vec<_>>());
    let logged = entries.iter().map(|(key, _)| signer.of_pattern(key)).collect::<Result<_>>()?;
    let actual = parts.iter().map(|(key, _)| signer.of_value(key)).collect();
    pair_groups(logged, actual, |entry, part| {
        Ok(entries[entry].0.matches(&parts[part].0, reading)? && entries[entry].1.matches(parts[part].1, reading)?)
    })
}

/// The verdict, if each item is a scalar or exact, and can only be one member.
fn look_up_each(items: &[Pattern], set: &Set) -> Option<bool> {
    let mut taken = Taken::none_of(set.len());
    for item in items {
        let position = match item {
            Pattern::Exact(value) => set.position(value),
            Pattern::Text(string) => {
                match (namesake(string).and_then(|model| set.position(&model)), set.position(string)) {
                    (Some(_), Some(_)) => return None,
                    (model, string) => model.or(string),
                }
            }
            _ => return None,
        };
        if !position.is_some_and(|position| taken.take(position)) {
            return Some(false);
        }
    }
    Some(true)
}

/// A missing signature means that the pattern has no one signature, and puts everything in one group.
fn pair_groups(
    logged: Vec<Option<u64>>,
    actual: Vec<Option<u64>>,
    fits: impl Fn(usize, usize) -> Result<bool>,
) -> Result<bool> {
    let are_signed = logged.iter().chain(&actual).all(Option::is_some);
    let sorted = |signatures: Vec<Option<u64>>| {
        let mut indexed: Vec<_> =
            signatures.into_iter().map(|signature| signature.filter(|_| are_signed)).zip(0..).collect();
        indexed.sort_unstable();
        indexed
    };
    let (logged, actual) = (sorted(logged), sorted(actual));
    if logged.iter().zip(&actual).any(|(left, right)| left.0 != right.0) {
        return Ok(false);
    }
    let same = |left: &(Option<u64>, usize), right: &(Option<u64>, usize)| left.0 == right.0;
    for (patterns, parts) in logged.chunk_by(same).zip(actual.chunk_by(same)) {
        let fits = |pattern: usize, part: usize| poll().and_then(|()| fits(patterns[pattern].1, parts[part].1));
        if !(if patterns.len() == 1 { fits(0, 0) } else { pair_all(patterns.len(), fits) })? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether there is a perfect matching. No pair is tested twice, or nested sets would take exponential time.
fn pair_all(count: usize, fits: impl Fn(usize, usize) -> Result<bool>) -> Result<bool> {
    let mut free: VecDeque<usize> = (0..count).collect();
    let mut picks = Vec::new();
    'greedy: while picks.len() < count {
        for index in 0..free.len() {
            if fits(picks.len(), free[index])? {
                picks.extend(free.remove(index));
                continue 'greedy;
            }
        }
        break;
    }
    let stuck = picks.len();
    if stuck == count {
        return Ok(true);
    }
    let mut owners = vec![count; count];
    picks.iter().enumerate().for_each(|(pattern, part)| owners[*part] = pattern);
    let mut edges = Vec::new();
    // The pattern that got stuck goes first, since it usually matches nothing at all.
    for pattern in (stuck..count).chain(0..stuck) {
        let earlier = edges.len();
        for (part, &owner) in owners.iter().enumerate() {
            let was_refused = pattern <= stuck && owner > pattern && picks.get(pattern).is_none_or(|pick| part < *pick);
            if owner == pattern || !was_refused && fits(pattern, part)? {
                edges.push((pattern as u32, (count + part) as u32));
            }
        }
        if edges.len() == earlier {
            return Ok(false);
        }
    }
    Ok(petgraph::algo::maximum_matching(&UnGraph::<(), ()>::from_edges(edges)).len() == count)
}

/// Hashes that ignore what JSON does not show: order, keys, the kind of a collection, strings against model values.
struct Signer<'a> {
    reading: &'a Reading,
    /// The signatures of the values of `null`, all of which are replaced by the first.
    nulls: Vec<u64>,
}

impl<'a> Signer<'a> {
    fn new(reading: &'a Reading) -> Self {
        let mut signer = Signer { reading, nulls: Vec::new() };
        // Replacing inside one null's value would change that value's own signature.
        let is_flat = |null: &Value| null.kind() < Kind::Function || is_empty_collection(null);
        if reading.nulls.len() == 1 || reading.nulls.iter().all(is_flat) {
            signer.nulls =
                reading.nulls.iter().map(|null| signer.of_value(null)).collect::<Option<_>>().unwrap_or_default();
        }
        signer
    }

    fn merged(&self, signature: u64) -> u64 {
        if self.nulls.contains(&signature) { self.nulls[0] } else { signature }
    }

    fn of_parts(&self, parts: impl Iterator<Item = Option<u64>>) -> Option<u64> {
        let mut sum = 0u64;
        for part in parts {
            sum = sum.wrapping_add(part?);
        }
        Some(self.merged(Value::Short(sum).digest().rotate_left(7)))
    }

    fn of_value(&self, value: &Value) -> Option<u64> {
        with_stack(|| match value {
            Value::Model(name) => Some(self.merged(Value::Name(*name).digest())),
            Value::Seq(_) | Value::Map(_) => self.of_parts(value.values()?.iter().map(|part| self.of_value(part))),
            Value::Set(set) => self.of_parts(set.iter().map(|part| self.of_value(part))),
            Value::Lazy(_) if value.size_bound()? > MAX_SETTLED => None,
            Value::Lazy(_) => self.of_value(value.listed().ok()?),
            _ => Some(self.merged(value.digest())),
        })
    }

    fn of_patterns<'p>(&self, parts: impl Iterator<Item = &'p Pattern>) -> Result<Option<u64>> {
        let parts =
            with_stack(|| parts.map(|part| self.of_pattern(part)).collect::<Result<smallvec::SmallVec<[_; 8]>>>())?;
        Ok(self.of_parts(parts.into_iter()))
    }

    fn of_pattern(&self, pattern: &Pattern) -> Result<Option<u64>> {
        match pattern {
            Pattern::Exact(value) | Pattern::Text(value) => Ok(self.of_value(value)),
            Pattern::Null => self.reading.null_values().map(|_| self.nulls.first().copied()),
            Pattern::Fraction(text) => Err(fraction_error(text)),
            Pattern::Array(items) | Pattern::Set(items) | Pattern::Tuple(items) => self.of_patterns(items.iter()),
            Pattern::Object(entries) => self.of_patterns(entries.iter().map(|entry| &entry.1)),
            Pattern::Map(entries) => self.of_patterns(entries.iter().map(|entry| &entry.1)),
            Pattern::OneOf(_) | Pattern::Length(_) => Ok(None),
        }
    }
}
