//! The language's `=`, which refuses to compare values of different kinds.

use super::cursor::find_unshared;
use super::extent::Extent;
use super::node::Rope;
use super::twins::measured;
use super::{Kind, SHOWN, Shape, Value, aliases};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{poll, with_stack};

impl Value {
    /// TLA+ `=`. It is an error if the first difference is between kinds, as in `1 = "a"`. A model value compares
    /// with anything, unless it is typed, as `p_1` is: then only with untyped ones and those of its type.
    #[inline]
    pub fn equals(&self, other: &Value) -> Result<bool> {
        match (self, other) {
            (Value::Int(left), Value::Int(right)) => Ok(left == right),
            (Value::Name(left), Value::Name(right)) => Ok(left == right),
            (Value::Short(left), Value::Short(right)) => Ok(left == right),
            (Value::Model(left), Value::Model(right)) if left == right => Ok(true),
            (Value::True | Value::False, Value::True | Value::False) => Ok(self.is(other)),
            (Value::Model(name), Value::Name(_) | Value::Short(_))
            | (Value::Name(_) | Value::Short(_), Value::Model(name))
                if name.model_type().is_none() =>
            {
                Ok(false)
            }
            (Value::Model(left), Value::Model(right)) if left.model_type() == right.model_type() => Ok(false),
            _ => self.equals_slowly(other),
        }
    }

    #[inline(never)]
    fn equals_slowly(&self, other: &Value) -> Result<bool> {
        match (self, other) {
            (Value::Model(_), _) | (_, Value::Model(_)) => match (self.model_type(), other.model_type()) {
                (Some(left), Some(right)) if left != right => Err(incomparable(self, other)),
                (Some(_), None) | (None, Some(_)) if self.kind() != other.kind() => Err(incomparable(self, other)),
                _ => Ok(false),
            },
            (Value::Seq(left), Value::Seq(right)) => equal_items(&left.0, &right.0),
            (Value::Set(left), Value::Set(right)) => {
                Ok(equal_items(&left.0, &right.0)? || aliases::are_possible() && left.is_alias_of(right)?)
            }
            (Value::Map(left), Value::Map(right)) => {
                if equal_items(&left.domain().0, &right.domain().0)? {
                    equal_items(&left.values().0, &right.values().0)
                } else if aliases::are_possible() && left.domain().is_alias_of(right.domain())? {
                    Err(aliases::ambiguous(&self.domain()?, &other.domain()?))
                } else {
                    Ok(false)
                }
            }
            _ if self.kind() != other.kind() => Err(incomparable(self, other)),
            (Value::Lazy(left), Value::Lazy(right)) if left.mark().matches(right.mark()) => Ok(true),
            (Value::Lazy(_), _) | (_, Value::Lazy(_)) => {
                remembered(measured(0, || equal_lazy(self, other)), self, other)
            }
            _ => Ok(self == other),
        }
    }

    /// Fails if a listed set has members of two kinds, model values aside: TLA+ does not say whether those differ.
    #[inline]
    pub fn expect_one_kind(&self) -> Result<()> {
        let Value::Set(set) = self else { return Ok(()) };
        let Some(last) = set.get(set.len().wrapping_sub(1)) else { return Ok(()) };
        if set.0.least().kind() == last.kind() {
            return Ok(());
        }
        let first = set.get(set.run_where(|member| member.kind().cmp(&Kind::Model)).end).unwrap_or(last);
        if first.kind() == last.kind() { Ok(()) } else { Err(incomparable(first, last)) }
    }

    /// Fails unless `=` can tell apart the members of each set and domain in this value.
    pub fn expect_comparable(&self) -> Result<()> {
        let set = match self {
            Value::Set(set) => Some(set),
            Value::Map(map) => Some(map.domain()),
            _ => None,
        };
        let members = || set.into_iter().flatten();
        members().zip(members().skip(1)).try_for_each(|(left, right)| left.equals(right).map(drop))?;
        let mut parts = members().chain(self.values().into_iter().flatten());
        parts.try_for_each(|part| poll().and_then(|()| with_stack(|| part.expect_comparable())))
    }

    #[inline]
    fn model_type(&self) -> Option<u8> {
        if let Value::Model(name) = self { name.model_type() } else { None }
    }
}

fn equal_items(left: &Rope, right: &Rope) -> Result<bool> {
    if left.is(right) || left.len() != right.len() || left.is_twin_of(right) {
        return Ok(left.len() == right.len());
    }
    let differs = |_, left: &Value, right: &Value| Some(left.equals(right)).filter(|same| !matches!(same, Ok(true)));
    let compare = || find_unshared((left, 0), (right, 0), left.len(), differs).unwrap_or(Ok(true));
    remembered(measured(left.len(), compare), left, right)
}

/// Only `==` makes twins, since `=` also holds of infinite sets that are described in different ways.
#[inline(always)]
fn remembered<T: Eq>((same, took_long): (Result<bool>, bool), left: &T, right: &T) -> Result<bool> {
    if took_long && matches!(same, Ok(true)) {
        _ = left == right;
    }
    same
}

fn equal_lazy(left: &Value, right: &Value) -> Result<bool> {
    if left.is(right) {
        return Ok(true);
    }
    if left.kind() == Kind::Set {
        match (left.extent(), right.extent()) {
            (Extent::Exactly(mine), Extent::Exactly(theirs)) if mine != theirs => return Ok(false),
            (Extent::Infinite, finite) | (finite, Extent::Infinite) if finite.bound().is_some() => return Ok(false),
            _ => {}
        }
    }
    match (left.shape(), right.shape()) {
        (Some(Shape::Range(..) | Shape::WideRange(..)), Some(Shape::Range(..) | Shape::WideRange(..)))
        | (
            Some(Shape::Naturals | Shape::Integers | Shape::Strings | Shape::Any),
            Some(Shape::Naturals | Shape::Integers | Shape::Strings | Shape::Any),
        ) => return Ok(left == right),
        (Some(Shape::PowerSet(left)), Some(Shape::PowerSet(right)))
        | (Some(Shape::Sequences(left)), Some(Shape::Sequences(right))) => return left.equals(right),
        // Sets that are not empty are equal just when their factors are.
        _ if !left.extent().is_inhabited() || !right.extent().is_inhabited() => {}
        (Some(Shape::Functions(domain, range)), Some(Shape::Functions(other_domain, other_range))) => {
            return Ok(domain.equals(other_domain)? && range.equals(other_range)?);
        }
        (Some(Shape::Records(fields, parts)), Some(Shape::Records(other_fields, other_parts))) => {
            return Ok(fields == other_fields && equal_factors(parts, other_parts)?);
        }
        (Some(Shape::Product(parts)), Some(Shape::Product(other_parts))) => return equal_factors(parts, other_parts),
        _ => {}
    }
    match left.listed().and_then(|left| left.equals(right.listed()?)) {
        Err(error) if error.kind() == ErrorKind::Unlistable && left == right => Ok(true),
        Err(error) if error.kind() == ErrorKind::Unlistable && left.kind() == Kind::Set => {
            Ok(left.is_subset(right)? && right.is_subset(left)?)
        }
        verdict => verdict,
    }
}

fn equal_factors(left: &[Value], right: &[Value]) -> Result<bool> {
    Value::tuple(left.iter().cloned()).equals(&Value::tuple(right.iter().cloned()))
}

#[cold]
fn incomparable(left: &Value, right: &Value) -> Error {
    let show = |value: &Value| {
        let kind = if value.model_type().is_some() { "a typed model value" } else { value.kind_name() };
        format!("{kind}, {}", value.abridged(SHOWN))
    };
    Error::new(format!("cannot compare {}, with {}", show(left), show(right)))
}
