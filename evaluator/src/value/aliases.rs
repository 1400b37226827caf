//! Values that are equal, though they are ordered apart.
//!
//! A value with no listing is ordered by its description, and `Nat \cup {0}` describes `Nat`. So where a search by
//! order finds nothing, or members are counted, `=` has the last word, and fails if it cannot tell. All this costs one
//! load until the order has told two such values apart.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::{SHOWN, Set, Value};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{poll, with_stack};

/// Where the order has gone by descriptions.
pub(super) enum Place {
    /// In whole sets, which come last in any set that has them.
    Last = 1,
    Anywhere = 2,
}

static TOLD_APART: AtomicU8 = AtomicU8::new(0);

/// Notes that two values have been ordered by their descriptions.
#[cold]
pub(super) fn note(place: Place) {
    TOLD_APART.fetch_max(place as u8, Relaxed);
}

/// Whether a search or a sort that has ended may have missed an equal value.
#[inline(always)]
pub(super) fn are_possible() -> bool {
    TOLD_APART.load(Relaxed) != 0
}

#[cold]
pub(super) fn ambiguous(left: &Value, right: &Value) -> Error {
    let (left, right) = (left.abridged(SHOWN), right.abridged(SHOWN));
    let message = format!("cannot count or look up {left} beside {right}: they are equal, but have no listing");
    Error::of(ErrorKind::Unlistable, message)
}

impl Value {
    /// Whether it is lazy, or has a lazy part.
    fn is_described(&self) -> Result<bool> {
        let keys = match self {
            Value::Lazy(_) => return Ok(true),
            Value::Set(set) => Some(set),
            Value::Map(map) => Some(map.domain()),
            Value::Seq(_) => None,
            _ => return Ok(false),
        };
        poll()?;
        let mut parts = keys.into_iter().flatten().chain(self.values().into_iter().flatten());
        with_stack(|| parts.try_fold(false, |found, part| Ok(found || part.is_described()?)))
    }

    /// Like `==`, but it sees through descriptions.
    pub(crate) fn is_same(&self, other: &Value) -> Result<bool> {
        if self.cmp(other).is_eq() {
            return Ok(true);
        }
        let may_be_aliases = are_possible() && self.kind() == other.kind();
        Ok(may_be_aliases && self.is_described()? && other.is_described()? && self.equals(other)?)
    }

    /// For a key that a search has not found. Fails if the function has it under another description.
    #[inline]
    pub(crate) fn expect_no_alias(&self, key: &Value) -> Result<()> {
        match self {
            Value::Map(map) if are_possible() => {
                map.domain().alias_of(key)?.map_or(Ok(()), |alias| Err(ambiguous(key, alias)))
            }
            _ => Ok(()),
        }
    }

    /// Fails if a listed set may have one member twice, or a function one key.
    #[inline]
    pub(crate) fn expect_no_aliases(&self) -> Result<()> {
        match self {
            Value::Set(set) if are_possible() => set.expect_distinct(),
            Value::Map(map) if are_possible() => map.domain().expect_distinct(),
            _ => Ok(()),
        }
    }
}

impl Set {
    /// Like [`position`](Set::position), but it sees through descriptions.
    pub(crate) fn position_of_same(&self, value: &Value) -> Result<Option<usize>> {
        match self.position(value) {
            None if are_possible() => Ok(self.alias_of(value)?.and_then(|alias| self.position(alias))),
            position => Ok(position),
        }
    }

    /// The members that may have an alias.
    #[cold]
    pub(super) fn described(&self) -> Result<Vec<&Value>> {
        let last = self.iter().rev().take_while(|member| member.shape().is_some());
        if TOLD_APART.load(Relaxed) < Place::Anywhere as u8 {
            return Ok(last.collect());
        }
        self.iter().filter_map(|member| member.is_described().map(|is| is.then_some(member)).transpose()).collect()
    }

    /// The member that is equal to a value which a search has not found.
    #[cold]
    pub(super) fn alias_of(&self, value: &Value) -> Result<Option<&Value>> {
        let is_nested = TOLD_APART.load(Relaxed) == Place::Anywhere as u8;
        if value.shape().is_some() || is_nested && value.is_described()? {
            for member in self.described()? {
                if member.is_same(value)? {
                    return Ok(Some(member));
                }
            }
        }
        Ok(None)
    }

    #[cold]
    pub(super) fn expect_distinct(&self) -> Result<()> {
        let described = self.described()?;
        for (index, left) in described.iter().enumerate() {
            for right in &described[..index] {
                if poll().and_then(|()| left.is_same(right))? {
                    return Err(ambiguous(left, right));
                }
            }
        }
        Ok(())
    }

    /// Whether two sets that differ member by member are equal after all.
    #[cold]
    pub(super) fn is_alias_of(&self, other: &Set) -> Result<bool> {
        if self.described()?.is_empty() {
            return Ok(false);
        }
        let (mine, theirs) = (Value::Set(self.clone()), Value::Set(other.clone()));
        Ok(mine.is_within(&theirs, Value::has)? && theirs.is_within(&mine, Value::has)?)
    }

    /// Corrects `selected`, which are the members whose membership of `other` is `wanted` as far as the order tells.
    #[inline]
    pub(super) fn reselect(&self, selected: Set, other: &Value, wanted: bool) -> Result<Set> {
        if !are_possible() {
            return Ok(selected);
        }
        self.described()?.into_iter().try_fold(selected, |set, member| {
            Ok(if other.has(member)? == wanted { set.with(member.clone()) } else { set.without(member) })
        })
    }
}
