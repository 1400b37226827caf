//! Going through a set's members in order, without listing a lazy one.

use super::{Set, Shape, Value};
use crate::error::Result;
use crate::limits::{poll, with_stack};
use smallvec::SmallVec;
use std::iter::{from_fn, successors};
use std::ops::{Range, RangeInclusive};

/// The members of a set, in increasing order. Each step polls the limits.
pub struct Members(Source);

enum Source {
    /// The next member is the last.
    Few(SmallVec<[Value; 2]>),
    Listed(Set, Range<usize>),
    Interval(RangeInclusive<i64>),
    Stream(Box<dyn Iterator<Item = Result<Value>> + Send + Sync>),
}

impl Iterator for Members {
    type Item = Result<Value>;

    #[inline]
    fn next(&mut self) -> Option<Result<Value>> {
        let member = match &mut self.0 {
            Source::Few(members) => members.pop()?,
            Source::Listed(set, positions) => set.get(positions.next()?)?.clone(),
            Source::Interval(numbers) => Value::Int(numbers.next()?),
            Source::Stream(members) => match with_stack(|| members.next())? {
                Ok(member) => member,
                Err(error) => return Some(Err(error)),
            },
        };
        Some(poll().map(|()| member))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match &self.0 {
            Source::Few(members) => (members.len(), Some(members.len())),
            Source::Listed(_, positions) => positions.size_hint(),
            // A caller that collects must not reserve room for an interval that it will give up on.
            Source::Interval(numbers) => (0, numbers.size_hint().1),
            Source::Stream(_) => (0, None),
        }
    }
}

impl From<Set> for Members {
    #[inline]
    fn from(set: Set) -> Self {
        let positions = 0..set.len();
        Members(Source::Listed(set, positions))
    }
}

impl Members {
    /// These members, which are in increasing order. Up to two need no allocation.
    #[inline]
    pub fn few(mut members: SmallVec<[Value; 2]>) -> Members {
        members.reverse();
        Members(Source::Few(members))
    }

    /// These members, which come in increasing order.
    pub(crate) fn stream(members: impl Iterator<Item = Result<Value>> + Send + Sync + 'static) -> Members {
        Members(Source::Stream(Box::new(members)))
    }

    /// Those that pass a test.
    pub(crate) fn such_that(self, keep: impl Fn(&Value) -> Result<bool> + Send + Sync + 'static) -> Members {
        Members::stream(
            self.filter_map(move |member| member.and_then(|member| Ok(keep(&member)?.then_some(member))).transpose()),
        )
    }

    /// The members of either.
    pub(crate) fn merge(self, other: Members) -> Members {
        let (mut left, mut right) = (self.peekable(), other.peekable());
        Members::stream(from_fn(move || match (left.peek(), right.peek()) {
            (Some(Ok(first)), Some(Ok(second))) => match first.cmp(second) {
                std::cmp::Ordering::Less => left.next(),
                std::cmp::Ordering::Equal => left.next().and(right.next()),
                std::cmp::Ordering::Greater => right.next(),
            },
            (Some(Err(_)), _) | (_, None) => left.next(),
            _ => right.next(),
        }))
    }
}

impl Value {
    /// The members of a set, in order. A set that may be infinite is unlistable.
    #[inline]
    pub fn members(&self) -> Result<Members> {
        match self {
            Value::Set(set) => Ok(set.clone().into()),
            _ => with_stack(|| self.lazy_members()),
        }
    }

    fn lazy_members(&self) -> Result<Members> {
        self.expect_set()?;
        let Value::Lazy(lazy) = self else { return self.members() };
        if let Some((low, high)) = self.as_range() {
            return Ok(Members(Source::Interval(low..=high)));
        }
        if let Some(listing) = lazy.listing() {
            return listing.members();
        }
        let listed = |sets: &[Value]| sets.iter().map(|set| set.as_set().cloned()).collect::<Result<Vec<_>>>();
        Ok(match lazy.shape() {
            _ if self.size_bound().is_none() => return Err(self.unlistable()),
            Shape::WideRange(low, high) => {
                let high = high.to_big()?;
                let numbers = successors(Some(low.to_big()?), move |number| (*number < high).then(|| number + 1));
                Members::stream(numbers.map(|number| Ok(number.into())))
            }
            Shape::PowerSet(base) => subsets(base.as_set()?.clone()),
            Shape::Functions(domain, range) => {
                let domain = domain.as_set()?;
                choices(domain.clone(), vec![range.as_set()?.clone(); domain.len()])
            }
            Shape::Records(fields, sets) => choices(fields.clone(), listed(sets)?),
            Shape::Product(sets) => choices((1..=sets.len()).map(Value::from).collect(), listed(sets)?),
            Shape::Union(left, right) => left.members()?.merge(right.members()?),
            Shape::Intersection(base, other) | Shape::Difference(base, other) => {
                let (other, wanted) = (other.clone(), matches!(lazy.shape(), Shape::Intersection(..)));
                base.members()?.such_that(move |member| Ok(other.has(member)? == wanted))
            }
            Shape::Filter(base, keep) => {
                let keep = keep.clone();
                base.members()?.such_that(move |member| keep(member))
            }
            _ => return Err(self.unlistable()),
        })
    }
}

/// Every function on `domain` that takes each value from the set in the same position, in order.
pub(crate) fn choices(domain: Set, sets: Vec<Set>) -> Members {
    let mut next = sets.iter().all(|set| !set.is_empty()).then(|| vec![0; sets.len()]);
    Members::stream(from_fn(move || {
        let picks = next.as_mut()?;
        let function =
            Value::function(&domain, sets.iter().zip(&*picks).filter_map(|(set, pick)| set.get(*pick).cloned()));
        match (0..sets.len()).rfind(|&place| picks[place] + 1 < sets[place].len()) {
            Some(place) => {
                picks[place] += 1;
                picks[place + 1..].fill(0);
            }
            None => next = None,
        }
        Some(Ok(function))
    }))
}

/// Every subset: the smaller first, and those of one size by their members.
fn subsets(base: Set) -> Members {
    let len = base.len();
    let picks = successors(Some(Vec::new()), move |picks: &Vec<usize>| {
        let size = picks.len();
        match (0..size).rfind(|&place| picks[place] + size - place < len) {
            Some(place) => Some(picks[..place].iter().copied().chain(picks[place] + 1..).take(size).collect()),
            None => (size < len).then(|| (0..=size).collect()),
        }
    });
    let subset = move |picks: Vec<usize>| picks.into_iter().filter_map(|pick| base.get(pick).cloned()).collect();
    Members::stream(picks.map(move |picks| Ok(Set::from_sorted(subset(picks)).into())))
}
