//! Union, intersection and difference.

use smallvec::SmallVec;

use super::node::{Layout, Rope};
use super::{Set, Shape, Value};
use crate::error::Result;
use crate::limits::{poll, with_stack};

/// A lazy operand with at most this many members is listed, so that the result is listed too.
const MAX_BUILT: u64 = 1024;

type Borrowed<'a> = SmallVec<[&'a Value; 32]>;

/// Whether a set has so few scalars that one is found at a glance.
fn is_scanned(set: &Set) -> bool {
    set.len() <= 8 && set.get(0).is_some_and(Value::is_inline)
}

/// Whether editing `large` once for each member of `small` beats building the result anew.
fn editing_pays(small: &Set, large: &Set) -> bool {
    small.len() <= 1 + large.len() / 32
}

/// The listing of a set, if it has one already or is small.
fn built(set: &Value) -> Result<Option<&Set>> {
    if let Value::Set(set) = set {
        return Ok(Some(set));
    }
    set.expect_set()?;
    set.extent().is_within(MAX_BUILT).then(|| set.as_set()).transpose()
}

impl Set {
    /// The members of either set.
    #[must_use]
    pub fn union(&self, other: &Set) -> Set {
        let (small, large) = if self.len() < other.len() { (self, other) } else { (other, self) };
        if editing_pays(small, large) {
            let mut members = small.iter().cloned();
            let Some(first) = members.next() else { return large.clone() };
            return members.fold(large.with(first), |set, member| set.with(member));
        }
        if large.0.height() == 0 {
            return large.merged(small);
        }
        let mut added = Vec::new();
        super::changed_members(large, small, |member, is_new| added.extend(is_new.then(|| member.clone())));
        if added.len() <= 1 + large.len() / 32 {
            return added.into_iter().fold(large.clone(), |set, member| set.with(member));
        }
        // The sort finds the two runs and merges them.
        large.iter().cloned().chain(added).collect()
    }

    /// The union of two small sets.
    fn merged(&self, other: &Set) -> Set {
        let (mut all, mut others) = (Borrowed::new(), other.iter().peekable());
        for member in self {
            while let Some(order) = others.peek().map(|other| (*other).cmp(member)).filter(|order| order.is_le()) {
                all.extend(others.next().filter(|_| order.is_lt()));
            }
            all.push(member);
        }
        all.extend(others);
        self.or_of(&all)
    }

    /// The set of these members, which are in order, and are this one's if they are as many.
    fn or_of(&self, members: &[&Value]) -> Set {
        if members.len() == self.len() {
            return self.clone();
        }
        Set(Rope::build(
            members.iter().map(
                #[inline(always)]
                |&member| member.clone(),
            ),
            Layout::Sorted,
        ))
    }

    /// The members whose membership of `other` is `wanted`.
    fn select(&self, other: &Value, wanted: bool) -> Result<Set> {
        let mut kept = Borrowed::new();
        // Unless the other set is much the larger, walking both in order beats searching it.
        let mut beside = match other {
            Value::Set(other) if other.len() <= 4 * self.len() && !is_scanned(other) => Some(other.iter().peekable()),
            _ => None,
        };
        for member in self {
            poll()?;
            let shared = match &mut beside {
                Some(others) => {
                    while others.next_if(|other| *other < member).is_some() {}
                    others.peek() == Some(&member)
                }
                None => other.has(member)?,
            };
            if shared == wanted {
                kept.push(member);
            }
        }
        self.reselect(self.or_of(&kept), other, wanted)
    }
}

impl Value {
    /// `self \cup other`.
    pub fn union(&self, other: &Value) -> Result<Value> {
        let (lazy, listed) = match (built(self)?, built(other)?) {
            (Some(left), Some(right)) => return Ok(left.union(right).into()),
            (None, None) => return Ok(Shape::Union(self.clone(), other.clone()).into()),
            (None, Some(listed)) => (self, listed),
            (Some(listed), None) => (other, listed),
        };
        Ok(match lazy.shape() {
            _ if listed.is_empty() => lazy.clone(),
            Some(Shape::Union(base, Value::Set(added))) => {
                Shape::Union(base.clone(), added.union(listed).into()).into()
            }
            _ => Shape::Union(lazy.clone(), listed.clone().into()).into(),
        })
    }

    /// `self \cap other`.
    pub fn intersection(&self, other: &Value) -> Result<Value> {
        self.expect_set()?;
        other.expect_set()?;
        let cost = |set: &Value| (set.size_bound().is_none(), set.size_bound());
        let (small, large) = if cost(self) <= cost(other) { (self, other) } else { (other, self) };
        if let Some((low, high)) = small.as_range() {
            match large.shape() {
                Some(Shape::Range(from, to)) => return Ok(Shape::Range(low.max(*from), high.min(*to)).into()),
                Some(Shape::Naturals) => return Ok(Shape::Range(low.max(0), high).into()),
                _ => {}
            }
        }
        match (built(small)?, large) {
            (Some(set), _) => set.select(large, true).map(Value::Set),
            (None, Value::Set(set)) => set.select(small, true).map(Value::Set),
            (None, _) => Ok(Shape::Intersection(small.clone(), large.clone()).into()),
        }
    }

    /// `self \ other`.
    pub fn difference(&self, other: &Value) -> Result<Value> {
        other.expect_set()?;
        if let Some(set) = built(self)? {
            return match other {
                Value::Set(gone) if editing_pays(gone, set) => {
                    let mut members = gone.iter();
                    let first = members.next().map_or_else(|| set.clone(), |first| set.without(first));
                    set.reselect(members.fold(first, |set, member| set.without(member)), other, false).map(Value::Set)
                }
                _ => set.select(other, false).map(Value::Set),
            };
        }
        // Repeated edits of one large set keep the form `(S \ gone) \cup added`, and so do not nest.
        match (self.shape(), built(other)?) {
            (_, Some(gone)) if gone.is_empty() => Ok(self.clone()),
            (Some(Shape::Difference(base, Value::Set(earlier))), Some(gone)) => {
                Ok(Shape::Difference(base.clone(), earlier.union(gone).into()).into())
            }
            (Some(Shape::Union(base, added @ Value::Set(_))), Some(_)) => {
                with_stack(|| base.difference(other))?.union(&added.difference(other)?)
            }
            (_, gone) => {
                Ok(Shape::Difference(self.clone(), gone.map_or_else(|| other.clone(), |gone| gone.clone().into()))
                    .into())
            }
        }
    }

    /// `UNION self`.
    pub fn big_union(&self) -> Result<Value> {
        if let Some(Shape::PowerSet(base)) = self.shape() {
            return Ok(base.clone());
        }
        let (mut largest, mut others, mut lazy) = (Set::default(), Vec::new(), Vec::new());
        for part in self.as_set_with_aliases()? {
            poll()?;
            match built(part)? {
                Some(set) if set.len() > largest.len() => {
                    others.extend(std::mem::replace(&mut largest, set.clone()).iter().cloned());
                }
                Some(set) => others.extend(set.iter().cloned()),
                None => lazy.push(part),
            }
        }
        let listed = largest.union(&others.into_iter().collect());
        lazy.into_iter().try_fold(Value::Set(listed), |union, part| union.union(part))
    }
}
