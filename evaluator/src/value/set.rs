//! Listed sets.

use super::cursor::Iter;
use super::node::{Layout::Sorted, Rope};
use super::{Kind, Value};
use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::ops::Range;

/// Up to this size, comparing addresses one by one is quicker than a binary search.
const MAX_SCANNED: usize = 16;

/// Each thread remembers where it last found about this power of two of scalars in large sets.
const HINT_BITS: u32 = 14;

/// The position of a value among items in any order. None unless it is a scalar and they are few.
#[inline(always)]
pub(crate) fn scan(items: &[Value], value: &Value) -> Option<Option<usize>> {
    let mut items = Some(items.iter()).filter(|items| items.len() <= MAX_SCANNED)?;
    Some(match value {
        Value::Name(name) => items.position(|item| matches!(item, Value::Name(other) if other == name)),
        Value::Model(name) => items.position(|item| matches!(item, Value::Model(other) if other == name)),
        Value::Short(word) => items.position(|item| matches!(item, Value::Short(other) if other == word)),
        Value::Int(number) => items.position(|item| matches!(item, Value::Int(other) if other == number)),
        _ => return None,
    })
}

/// A persistent set, sorted by the order of values. Every edit takes logarithmic time.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Set(pub(super) Rope);

impl Set {
    /// The set of members that are already in strictly increasing order.
    pub fn from_sorted(members: Vec<Value>) -> Set {
        Set(Rope::build(members.into_iter(), Sorted))
    }

    /// The set of one member.
    #[inline]
    pub(crate) fn singleton(member: Value) -> Set {
        Set(Rope::leaf([member].into_iter()))
    }

    /// How many members there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no member.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The member that has `index` members before it.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&Value> {
        self.0.get(index)
    }

    /// Like [`get`](Set::get), for a loop that asks for each index in turn from 0. `leaf` spares it the way down.
    #[inline(always)]
    pub(crate) fn get_next(&self, index: usize, leaf: &RefCell<(usize, Set)>) -> Option<Value> {
        if self.0.height() > 0 {
            return self.get_next_of_many(index, &mut leaf.borrow_mut());
        }
        // `cloned` would not be inlined.
        Some(self.0.slots().get(index)?.clone())
    }

    #[inline(never)]
    fn get_next_of_many(&self, index: usize, (start, leaf): &mut (usize, Set)) -> Option<Value> {
        if index == 0 || index == *start + leaf.len() {
            let (next, offset) = self.0.leaf_at(index);
            (*start, *leaf) = (offset, Set(next.clone()));
        }
        leaf.get(index - *start).cloned()
    }

    /// The members in order.
    #[inline]
    pub fn iter(&self) -> Iter<'_> {
        Iter::new(&self.0)
    }

    /// Whether this is a member.
    #[inline(always)]
    pub fn has(&self, value: &Value) -> bool {
        self.position(value).is_some()
    }

    /// How many members come before this one.
    #[inline(always)]
    pub fn position(&self, value: &Value) -> Option<usize> {
        if self.0.height() == 0
            && let Some(position) = scan(self.0.slots(), value)
        {
            return position;
        }
        self.look_up(value)
    }

    /// A large domain is searched for the same keys over and over, so the last answer is tried first.
    #[inline(never)]
    fn look_up(&self, value: &Value) -> Option<usize> {
        thread_local! {
            static HINTS: [Cell<u32>; 1 << HINT_BITS] = const { [const { Cell::new(0) }; 1 << HINT_BITS] };
        }
        let word = match value {
            _ if self.0.height() == 0 => return self.search(value).ok(),
            Value::Short(word) => word ^ word >> 32,
            Value::Int(number) => *number as u64,
            Value::Name(name) | Value::Model(name) => name.digest(),
            _ => return self.search(value).ok(),
        };
        let slot = (word ^ (self.len() as u64) << 40).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - HINT_BITS);
        HINTS.with(|hints| {
            let hint = &hints[slot as usize];
            if self.get(hint.get() as usize).is_some_and(|member| member == value) {
                return Some(hint.get() as usize);
            }
            self.search(value).ok().inspect(|&position| hint.set(position as u32))
        })
    }

    /// The position of a member, or else the position that the value would take.
    pub fn search(&self, value: &Value) -> Result<usize, usize> {
        // Deciding the sought value's variant once leaves one test of a tag in each step.
        match value {
            Value::Short(word) => self.0.search_by(|member| match member {
                Value::Short(other) => other.cmp(word),
                _ => member.compare_slowly(value),
            }),
            Value::Int(number) => self.0.search_by(|member| match member {
                Value::Int(other) => other.cmp(number),
                _ => member.compare_slowly(value),
            }),
            _ => self.0.search_by(|member| member.cmp(value)),
        }
    }

    /// The positions of the members for which `compare` gives `Equal`. It must agree with the order of values.
    pub fn run_where(&self, compare: impl Fn(&Value) -> Ordering) -> Range<usize> {
        let edge = |tie| self.0.search_by(|member| compare(member).then(tie)).unwrap_or_else(|index| index);
        edge(Ordering::Greater)..edge(Ordering::Less)
    }

    /// Whether some member is of this kind.
    pub(super) fn has_kind(&self, kind: Kind) -> bool {
        self.0.search_by(|member| member.kind().cmp(&kind)).is_ok()
    }

    /// The set with this member too.
    #[must_use]
    pub fn with(&self, member: Value) -> Set {
        match self.search(&member) {
            Ok(_) => self.clone(),
            Err(index) => Set(self.0.splice(index, 0, Some(member), Sorted)),
        }
    }

    /// The set without this member.
    #[must_use]
    pub fn without(&self, member: &Value) -> Set {
        self.position(member).map_or_else(|| self.clone(), |index| Set(self.0.splice(index, 1, None, Sorted)))
    }

    /// Whether the set is `1..n` for some `n >= 0`.
    #[inline]
    pub(super) fn counts_from_one(&self) -> bool {
        let len = self.len();
        len == 0
            || matches!(self.0.least(), Value::Int(1))
                && matches!(self.get(len - 1), Some(Value::Int(last)) if *last as usize == len)
    }
}

impl FromIterator<Value> for Set {
    fn from_iter<I: IntoIterator<Item = Value>>(members: I) -> Self {
        let mut members: SmallVec<[Value; 8]> = members.into_iter().collect();
        members.sort();
        members.dedup();
        Set(Rope::build(members.drain(..), Sorted))
    }
}

impl<'a> IntoIterator for &'a Set {
    type Item = &'a Value;
    type IntoIter = Iter<'a>;

    #[inline]
    fn into_iter(self) -> Iter<'a> {
        self.iter()
    }
}
