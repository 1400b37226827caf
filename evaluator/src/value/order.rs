//! The total order of values, and the equality that goes with it. Neither can fail.
//!
//! Where TLC can compare two values this is its order: model values first, names by first appearance, sets and
//! functions by size and then part by part, a function's keys before its values.

use super::aliases::{self, Place};
use super::cursor::find_unshared;
use super::node::Rope;
use super::twins::measured;
use super::{Kind, MAX_LISTED, Seq, Set, Shape, Value};
use num_traits::Signed;
use std::cmp::Ordering::{self, Equal, Greater, Less};

impl Eq for Rope {}

impl PartialEq for Rope {
    #[inline]
    fn eq(&self, other: &Rope) -> bool {
        self.is(other) || self.has_items_of(other)
    }
}

/// How far two ropes of one length can be compared without looking into an item.
enum Glance {
    Decided(Ordering),
    /// They are alike before this position.
    AlikeBefore(usize),
}

impl Rope {
    /// Tuples and records of scalars are the commonest members of sets after scalars themselves. This makes no call.
    #[inline(always)]
    fn glance(&self, other: &Rope) -> Glance {
        if self.height() | other.height() != 0 {
            return Glance::AlikeBefore(0);
        }
        for (position, (left, right)) in self.slots().iter().zip(other.slots()).enumerate() {
            let order = match (left, right) {
                (Value::Int(left), Value::Int(right)) => left.cmp(right),
                (Value::Short(left), Value::Short(right)) => left.cmp(right),
                (Value::Name(left), Value::Name(right)) | (Value::Model(left), Value::Model(right)) => left.cmp(right),
                _ if left.is(right) => Equal,
                _ => return Glance::AlikeBefore(position),
            };
            if order.is_ne() {
                return Glance::Decided(order);
            }
        }
        Glance::Decided(Equal)
    }

    #[inline]
    fn has_items_of(&self, other: &Rope) -> bool {
        let (mine, theirs) = (self.known_digest(), other.known_digest());
        self.len() == other.len()
            && (mine == theirs || mine == 0 || theirs == 0)
            && match self.glance(other) {
                Glance::Decided(order) => order.is_eq(),
                Glance::AlikeBefore(start) => self.is_alike_from(other, start),
            }
    }

    #[inline(never)]
    fn is_alike_from(&self, other: &Rope, start: usize) -> bool {
        self.first_difference(other, start, |_, left, right| (left != right).then_some(())).is_none()
    }

    /// Whether the two are known to have the same items.
    #[inline(always)]
    pub(super) fn is_twin_of(&self, other: &Rope) -> bool {
        self.header().zip(other.header()).is_some_and(|(mine, theirs)| mine.mark.matches(&theirs.mark))
    }

    /// What `differs` says of the first unequal items of two ropes of one length, which are alike before `start`.
    #[inline(always)]
    fn first_difference<'a, T>(
        &'a self,
        other: &'a Rope,
        start: usize,
        differs: impl FnMut(usize, &'a Value, &'a Value) -> Option<T>,
    ) -> Option<T> {
        if self.is_twin_of(other) {
            return None;
        }
        let count = self.len() - start;
        let (difference, took_long) = measured(count, || find_unshared((self, start), (other, start), count, differs));
        if took_long
            && difference.is_none()
            && let Some((mine, theirs)) = self.header().zip(other.header())
        {
            mine.mark.join(&theirs.mark);
        }
        difference
    }

    #[inline(always)]
    fn compare(&self, other: &Rope) -> Ordering {
        if self.is(other) {
            return Equal;
        }
        if self.len() != other.len() {
            return self.len().cmp(&other.len());
        }
        match self.glance(other) {
            Glance::Decided(order) => order,
            Glance::AlikeBefore(start) => self.compare_from(other, start),
        }
    }

    #[inline(never)]
    fn compare_from(&self, other: &Rope, start: usize) -> Ordering {
        let differs = |_, left: &Value, right: &Value| {
            let order = Some(left.cmp(right)).filter(|order| order.is_ne())?;
            if let (Value::Lazy(_), Value::Lazy(_)) = (left, right) {
                aliases::note(Place::Anywhere);
            }
            Some(order)
        };
        self.first_difference(other, start, differs).unwrap_or(Equal)
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Int(left), Value::Int(right)) => left == right,
            (Value::Short(left), Value::Short(right)) => left == right,
            (Value::Name(left), Value::Name(right)) | (Value::Model(left), Value::Model(right)) => left == right,
            (Value::False, Value::False) | (Value::True, Value::True) => true,
            _ => !self.is_inline() && self.is_equal_slowly(other),
        }
    }
}

impl Eq for Value {}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Int(left), Value::Int(right)) => left.cmp(right),
            (Value::Short(left), Value::Short(right)) => left.cmp(right),
            (Value::Name(left), Value::Name(right)) | (Value::Model(left), Value::Model(right)) => left.cmp(right),
            _ => self.compare_slowly(other),
        }
    }
}

impl PartialOrd for Value {
    #[inline]
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Value {
    #[inline(never)]
    fn is_equal_slowly(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Seq(left), Value::Seq(right)) => left == right,
            (Value::Set(left), Value::Set(right)) => left == right,
            (Value::Map(left), Value::Map(right)) => left.values() == right.values() && left.domain() == right.domain(),
            (Value::Text(left), Value::Text(right)) => left.bytes() == right.bytes(),
            (Value::Big(left), Value::Big(right)) => left == right,
            // Two that differ may do so only at the very bottom.
            _ if self.is_tall() && other.is_tall() && self.digest() != other.digest() => false,
            (Value::Lazy(_), _) | (_, Value::Lazy(_)) => self.compare_slowly(other).is_eq(),
            _ => false,
        }
    }

    /// The order of any two values that `cmp` does not settle inline.
    #[inline(never)]
    pub(super) fn compare_slowly(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Seq(Seq(left)), Value::Seq(Seq(right))) | (Value::Set(Set(left)), Value::Set(Set(right))) => {
                left.compare(right)
            }
            (Value::Map(left), Value::Map(right)) if left.domain().0.is(&right.domain().0) => {
                left.values().0.compare(&right.values().0)
            }
            _ => self.compare_others(other),
        }
    }

    #[inline(never)]
    fn compare_others(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Map(left), Value::Map(right)) => {
                left.domain().0.compare(&right.domain().0).then_with(|| left.values().0.compare(&right.values().0))
            }
            (Value::Text(left), Value::Text(right)) => left.bytes().cmp(right.bytes()),
            _ if self.kind() != other.kind() => self.kind().cmp(&other.kind()),
            (Value::Lazy(left), Value::Lazy(right)) if left.mark().matches(right.mark()) => Equal,
            (Value::Lazy(_), _) | (_, Value::Lazy(_)) => {
                let (order, took_long) = measured(0, || compare_lazy(self, other));
                if let (Equal, true, Value::Lazy(left), Value::Lazy(right)) = (order, took_long, self, other) {
                    left.mark().join(right.mark());
                }
                order
            }
            (Value::Seq(seq), Value::Map(map)) => seq.len().cmp(&map.domain().len()).then_with(|| {
                let mut orders = map.domain().iter().zip(1..).map(|(key, index)| Value::Int(index).cmp(key));
                orders.find(|order| order.is_ne()).unwrap_or(Equal)
            }),
            (Value::Map(_), Value::Seq(_)) => other.compare_slowly(self).reverse(),
            (Value::Big(left), Value::Big(right)) => left.cmp(right),
            (Value::Big(big), _) => {
                if big.is_negative() {
                    Less
                } else {
                    Greater
                }
            }
            (_, Value::Big(_)) => other.compare_slowly(self).reverse(),
            (Value::Name(_), _) | (Value::False, Value::True) => Less,
            (_, Value::Name(_)) | (Value::True, Value::False) => Greater,
            _ => match (self.as_text(), other.as_text()) {
                (Some(left), Some(right)) => left.bytes().cmp(right.bytes()),
                _ => Equal,
            },
        }
    }
}

/// A lazy value sorts as its listing does. Those that have none come last, in the order of their descriptions.
fn compare_lazy(left: &Value, right: &Value) -> Ordering {
    if left.is(right) {
        return Equal;
    }
    if let (Some((low, high)), Some((other_low, other_high))) = (left.as_range(), right.as_range()) {
        return (high.abs_diff(low), low).cmp(&(other_high.abs_diff(other_low), other_low));
    }
    if left.kind() == Kind::Set {
        let size = |set: &Value| set.size().or_else(|| set.listed_if_possible()?.size()).unwrap_or(u64::MAX);
        if size(left) != size(right) {
            if size(left).min(size(right)) > MAX_LISTED {
                aliases::note(Place::Last);
            }
            return size(left).cmp(&size(right));
        }
    }
    let description = |value: &Value| value.shape().map(describe);
    match (left.listed_if_possible(), right.listed_if_possible()) {
        (Some(left), Some(right)) => left.cmp(right),
        (Some(_), None) => Less,
        (None, Some(_)) => Greater,
        (None, None) => {
            let order = description(left).cmp(&description(right));
            if order.is_ne() {
                aliases::note(if left.kind() == Kind::Set { Place::Last } else { Place::Anywhere });
            }
            order
        }
    }
}

/// A shape as a number for its variant, its operands, and the address of its closure if it has one.
pub(super) fn describe(shape: &Shape) -> (u8, Vec<Value>, usize) {
    let (variant, operands) = match shape {
        Shape::Range(low, high) => (0, vec![Value::Int(*low), Value::Int(*high)]),
        Shape::WideRange(low, high) => (0, vec![low.clone(), high.clone()]),
        Shape::Naturals => (1, vec![]),
        Shape::Integers => (2, vec![]),
        Shape::Strings => (3, vec![]),
        Shape::Any => (4, vec![]),
        Shape::PowerSet(base) => (5, vec![base.clone()]),
        Shape::Functions(domain, range) => (6, vec![domain.clone(), range.clone()]),
        Shape::Records(fields, parts) => (7, vec![Value::function(fields, parts.iter().cloned())]),
        Shape::Product(parts) => (8, parts.to_vec()),
        Shape::Sequences(items) => (9, vec![items.clone()]),
        Shape::Union(left, right) => (10, vec![left.clone(), right.clone()]),
        Shape::Intersection(left, right) => (11, vec![left.clone(), right.clone()]),
        Shape::Difference(left, right) => (12, vec![left.clone(), right.clone()]),
        Shape::Filter(..) | Shape::Function(_) => return (13, vec![], std::ptr::from_ref(shape).addr()),
    };
    (variant, operands, 0)
}
