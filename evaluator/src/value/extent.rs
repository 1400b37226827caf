//! The sizes of sets, worked out without listing them.

use super::{Kind, Shape, Value, aliases};
use crate::error::{Error, Result};
use crate::limits::with_stack;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// The most bits that a power in a cardinality may have.
const MAX_CARDINALITY_BITS: u64 = 1 << 22;

/// What is known of a set's size. Counts stop at `u64::MAX`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Exactly(u64),
    AtMost(u64),
    Infinite,
    Unknown,
}

use Extent::{AtMost, Exactly, Infinite, Unknown};

fn saturating_power(base: u64, exponent: u64) -> u64 {
    base.saturating_pow(exponent.min(64) as u32)
}

fn interval_size(low: &Value, high: &Value) -> Result<BigInt> {
    Ok((high.to_big()? - low.to_big()? + 1u8).max(BigInt::ZERO))
}

impl Extent {
    pub fn of(shape: &Shape) -> Extent {
        match shape {
            Shape::Range(low, high) => Exactly(if low > high { 0 } else { high.abs_diff(*low).saturating_add(1) }),
            Shape::WideRange(low, high) => {
                Exactly(interval_size(low, high).ok().and_then(|size| size.to_u64()).unwrap_or(u64::MAX))
            }
            Shape::Naturals | Shape::Integers | Shape::Strings | Shape::Any => Infinite,
            Shape::PowerSet(base) => Exactly(2).to_the(base.extent()),
            Shape::Functions(domain, range) => range.extent().to_the(domain.extent()),
            Shape::Records(_, parts) | Shape::Product(parts) => {
                parts.iter().map(Value::extent).fold(Exactly(1), Extent::times)
            }
            Shape::Sequences(items) => {
                if items.extent().is_inhabited() {
                    Infinite
                } else {
                    Unknown
                }
            }
            Shape::Union(left, right) => match (left.extent(), right.extent()) {
                (Infinite, _) | (_, Infinite) => Infinite,
                (left, right) => left.at_most(right, u64::saturating_add),
            },
            Shape::Difference(left, right) if left.extent() == Infinite && right.extent().bound().is_some() => Infinite,
            Shape::Difference(base, _) | Shape::Intersection(base, _) | Shape::Filter(base, _) => match base.extent() {
                Exactly(0) => Exactly(0),
                extent => extent.bound().map_or(Unknown, AtMost),
            },
            Shape::Function(function) => function.domain().extent(),
        }
    }

    /// The most members there can be, if the set is known to be finite.
    pub fn bound(self) -> Option<u64> {
        if let Exactly(count) | AtMost(count) = self { Some(count) } else { None }
    }

    pub fn is_within(self, limit: u64) -> bool {
        self.bound().is_some_and(|bound| bound <= limit)
    }

    pub fn is_inhabited(self) -> bool {
        matches!(self, Exactly(1..) | Infinite)
    }

    fn at_most(self, other: Extent, combine: impl Fn(u64, u64) -> u64) -> Extent {
        self.bound().zip(other.bound()).map_or(Unknown, |(left, right)| AtMost(combine(left, right)))
    }

    fn times(self, other: Extent) -> Extent {
        match (self, other) {
            (Exactly(0), _) | (_, Exactly(0)) => Exactly(0),
            (Exactly(left), Exactly(right)) => Exactly(left.saturating_mul(right)),
            _ if self.is_inhabited() && other.is_inhabited() => Infinite,
            _ => self.at_most(other, u64::saturating_mul),
        }
    }

    fn to_the(self, exponent: Extent) -> Extent {
        match (self, exponent) {
            (Exactly(base), Exactly(exponent)) => Exactly(saturating_power(base, exponent)),
            (Exactly(0), Infinite) => Exactly(0),
            (Exactly(2..), Infinite) | (Infinite, Exactly(1..) | Infinite) => Infinite,
            _ => self.at_most(exponent, |base, exponent| saturating_power(base.max(1), exponent)),
        }
    }
}

impl Value {
    pub(super) fn extent(&self) -> Extent {
        match self {
            Value::Set(set) => Exactly(set.len() as u64),
            Value::Lazy(lazy) => lazy.extent(),
            _ => Unknown,
        }
    }

    /// How many members a set has, up to `u64::MAX`. `None` if it is infinite, or would have to be listed to tell.
    #[inline]
    pub fn size(&self) -> Option<u64> {
        match self.extent() {
            Exactly(size) if self.kind() == Kind::Set => Some(size),
            _ => None,
        }
    }

    /// The most members that a set can have, up to `u64::MAX`. `None` if it may be infinite.
    pub fn size_bound(&self) -> Option<u64> {
        self.extent().bound()
    }

    /// `IsFiniteSet`. It is an error where that cannot be told.
    pub fn is_finite(&self) -> Result<bool> {
        self.expect_set()?;
        match self.extent() {
            Unknown => Err(self.unlistable()),
            extent => Ok(extent != Infinite),
        }
    }

    /// `Cardinality`, exactly. A set is listed only if its shape does not tell.
    pub fn cardinality(&self) -> Result<Value> {
        match self {
            Value::Set(set) => self.expect_no_aliases().map(|()| set.len().into()),
            _ => self.count().map(Value::from),
        }
    }

    fn count(&self) -> Result<BigInt> {
        // The size of a lazy set comes from those of its operands, any of which may have a member twice.
        if let Some(size) = self.size().filter(|size| *size < u64::MAX && !aliases::are_possible()) {
            return Ok(size.into());
        }
        with_stack(|| match self.shape().filter(|_| self.size_bound().is_some()) {
            Some(Shape::Range(low, high)) => interval_size(&Value::Int(*low), &Value::Int(*high)),
            Some(Shape::WideRange(low, high)) => interval_size(low, high),
            Some(Shape::PowerSet(base)) => power(2.into(), &base.count()?),
            Some(Shape::Functions(domain, range)) => power(range.count()?, &domain.count()?),
            Some(Shape::Records(_, parts) | Shape::Product(parts)) => parts.iter().map(Value::count).product(),
            Some(Shape::Difference(left, right @ Value::Set(_))) => {
                Ok(left.count()? - right.intersection(left)?.count()?)
            }
            Some(Shape::Union(left, right @ Value::Set(_))) => Ok(left.count()? + right.difference(left)?.count()?),
            _ => Ok(self.as_set()?.len().into()),
        })
    }
}

fn power(base: BigInt, exponent: &BigInt) -> Result<BigInt> {
    match exponent.to_u32().filter(|exponent| base.bits() * u64::from(*exponent) <= MAX_CARDINALITY_BITS) {
        Some(exponent) => Ok(base.pow(exponent)),
        None => Err(Error::new(format!("the set's cardinality needs more than {MAX_CARDINALITY_BITS} bits"))),
    }
}
