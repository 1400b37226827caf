//! Sequences.

use super::Value;
use super::cursor::{Iter, find_unshared};
use super::node::{Layout::Positional, Rope};
use crate::error::Result;
use smallvec::SmallVec;
use std::ops::Range;

/// A persistent sequence. Positions count from 0, and every edit takes logarithmic time.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Seq(pub(super) Rope);

impl Seq {
    /// The sequence of these items. It is quicker than collecting them.
    #[inline]
    pub(crate) fn of(items: impl ExactSizeIterator<Item = Value>) -> Seq {
        Seq(Rope::build(items, Positional))
    }

    /// How many items there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no item.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at a position.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&Value> {
        self.0.get(index)
    }

    /// The items in order.
    #[inline]
    pub fn iter(&self) -> Iter<'_> {
        Iter::new(&self.0)
    }

    /// The sequence with one more item at the end.
    #[must_use]
    pub fn push(&self, item: Value) -> Seq {
        Seq(self.0.splice(self.len(), 0, Some(item), Positional))
    }

    /// The items at those of these positions that exist.
    #[must_use]
    pub fn slice(&self, range: Range<usize>) -> Seq {
        Seq(self.0.slice(range.start..range.end.min(self.len()), Positional))
    }

    /// This sequence, then the other.
    #[must_use]
    pub fn concat(&self, other: &Seq) -> Seq {
        Seq(self.0.concat(&other.0, Positional))
    }

    /// Whether the other sequence is a prefix of this one.
    pub fn starts_with(&self, prefix: &Seq) -> bool {
        self.starts_with_suffix(prefix, 0)
    }

    /// The same, for the language: it sees through the descriptions of sets that have no listing.
    pub(crate) fn has_prefix(&self, prefix: &Seq) -> Result<bool> {
        if prefix.len() > self.len() {
            return Ok(false);
        }
        let differs =
            |_, mine: &Value, theirs: &Value| Some(mine.is_same(theirs)).filter(|same| !matches!(same, Ok(true)));
        find_unshared((&self.0, 0), (&prefix.0, 0), prefix.len(), differs).unwrap_or(Ok(true))
    }

    /// Whether this sequence starts with what the other has from `start` on.
    pub(super) fn starts_with_suffix(&self, other: &Seq, start: usize) -> bool {
        let count = other.len() - start;
        let differs = |_, mine: &Value, theirs: &Value| (mine != theirs).then_some(());
        count <= self.len() && find_unshared((&self.0, 0), (&other.0, start), count, differs).is_none()
    }
}

impl FromIterator<Value> for Seq {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        let mut items: SmallVec<[Value; 8]> = items.into_iter().collect();
        Seq::of(items.drain(..))
    }
}

impl<'a> IntoIterator for &'a Seq {
    type Item = &'a Value;
    type IntoIter = Iter<'a>;

    #[inline]
    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}
