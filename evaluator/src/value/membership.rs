//! `\in` and `\subseteq`.

use super::extent::Extent;
use super::{Kind, MAX_LISTED, SHOWN, Shape, Value, aliases, changed_members};
use crate::error::{Error, Result};
use crate::limits::with_stack;
use num_traits::Signed;
use std::mem::discriminant;

/// Whether a test holds of every item, stopping at the first that fails it or has no answer.
fn all<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> Result<bool>) -> Result<bool> {
    items.into_iter().map(&mut test).find(|holds| !matches!(holds, Ok(true))).unwrap_or(Ok(true))
}

impl Value {
    /// `value \in self`. It is an error if the value is absent and no model value, and the set has members that are
    /// not model values but none of the value's kind.
    #[inline(always)]
    pub fn contains(&self, value: &Value) -> Result<bool> {
        match self {
            _ if self.has(value)? => Ok(true),
            Value::Set(set) if value.is_inline() && set.get(0).map(discriminant) == Some(discriminant(value)) => {
                Ok(false)
            }
            _ => self.contains_otherwise(value),
        }
    }

    /// The answer for a value that `has` does not find.
    #[inline(never)]
    fn contains_otherwise(&self, value: &Value) -> Result<bool> {
        let kind = value.kind();
        let mut others = [Kind::Boolean, Kind::Integer, Kind::String, Kind::Function, Kind::Set].into_iter();
        if kind == Kind::Model || self.may_have_kind(kind) || !others.any(|other| self.may_have_kind(other)) {
            return Ok(false);
        }
        let (value, kind, set) = (value.abridged(SHOWN), value.kind_name(), self.abridged(SHOWN));
        Err(Error::new(format!("cannot compare {kind}, {value}, with the members of {set}")))
    }

    fn may_have_kind(&self, kind: Kind) -> bool {
        let shape = match self {
            Value::Set(set) => return !set.is_empty() && (set.0.least().kind() == kind || set.has_kind(kind)),
            Value::Lazy(lazy) => lazy.shape(),
            _ => return false,
        };
        match shape {
            Shape::Range(..) | Shape::WideRange(..) | Shape::Naturals | Shape::Integers => kind == Kind::Integer,
            Shape::Strings => kind == Kind::String,
            Shape::Any | Shape::Function(_) => true,
            Shape::PowerSet(_) => kind == Kind::Set,
            Shape::Functions(..) | Shape::Records(..) | Shape::Product(_) | Shape::Sequences(_) => {
                kind == Kind::Function
            }
            Shape::Union(left, right) => with_stack(|| left.may_have_kind(kind) || right.may_have_kind(kind)),
            Shape::Intersection(base, _) | Shape::Difference(base, _) | Shape::Filter(base, _) => {
                with_stack(|| base.may_have_kind(kind))
            }
        }
    }

    /// Membership in which a value of another kind is simply absent.
    #[inline(always)]
    pub fn has(&self, value: &Value) -> Result<bool> {
        match self {
            Value::Set(set) => {
                Ok(set.has(value) || !value.is_inline() && aliases::are_possible() && set.alias_of(value)?.is_some())
            }
            Value::Lazy(lazy) => match (lazy.shape(), value) {
                (Shape::Range(low, high), Value::Int(number)) => Ok(low <= number && number <= high),
                (Shape::Naturals, Value::Int(number)) => Ok(*number >= 0),
                (shape, _) => self.has_by_shape(shape, value),
            },
            _ => Err(self.expected("a set")),
        }
    }

    #[inline(never)]
    fn has_by_shape(&self, shape: &Shape, value: &Value) -> Result<bool> {
        self.poll_if_tall()?;
        let each_in = |values: &super::Seq, sets: &[Value]| all(values.iter().zip(sets), |(value, set)| set.has(value));
        with_stack(|| match shape {
            Shape::Range(..) => Ok(false),
            Shape::WideRange(low, high) => Ok(low <= value && value <= high),
            Shape::Naturals => Ok(matches!(value, Value::Big(number) if number.is_positive())),
            Shape::Integers | Shape::Strings | Shape::Any => Ok(self.may_have_kind(value.kind())),
            Shape::PowerSet(base) => Ok(value.kind() == Kind::Set && value.is_within(base, Value::has)?),
            Shape::Union(left, right) => Ok(left.has(value)? || right.has(value)?),
            Shape::Intersection(left, right) => Ok(left.has(value)? && right.has(value)?),
            Shape::Difference(left, right) => Ok(left.has(value)? && !right.has(value)?),
            Shape::Filter(base, keep) => Ok(base.has(value)? && keep(value)?),
            Shape::Function(_) => Err(self.expected("a set")),
            _ => match (shape, value.listed_if(Kind::Function)?) {
                (Shape::Sequences(set), Value::Seq(seq)) => all(seq, |item| set.has(item)),
                (Shape::Product(sets), Value::Seq(seq)) => Ok(seq.len() == sets.len() && each_in(seq, sets)?),
                (Shape::Records(fields, sets), Value::Map(map)) => {
                    Ok(map.domain() == fields && each_in(map.values(), sets)?)
                }
                (Shape::Functions(domain, range), function) => match function.values() {
                    Some(values) => Ok(function.has_domain(domain)? && all(values, |value| range.has(value))?),
                    None => Ok(false),
                },
                _ => Ok(false),
            },
        })
    }

    fn has_domain(&self, domain: &Value) -> Result<bool> {
        if let (Value::Seq(seq), Some((low, high))) = (self, domain.as_range()) {
            return Ok(low == 1 && high as usize == seq.len());
        }
        if domain.size().is_none() && domain.extent() != Extent::Infinite {
            return self.domain()?.is_same(domain.listed()?);
        }
        self.domain()?.is_same(domain)
    }

    /// `self \subseteq other`.
    pub fn is_subset(&self, other: &Value) -> Result<bool> {
        self.expect_set()?;
        other.expect_set()?;
        self.is_within(other, Value::contains)
    }

    pub(super) fn is_within(&self, other: &Value, contains: fn(&Value, &Value) -> Result<bool>) -> Result<bool> {
        if self.is(other) {
            return Ok(true);
        }
        if let Value::Set(set) = self {
            // Two large sets of about one size are usually versions of each other, and share most of their nodes.
            if let Value::Set(larger) = other
                && set.0.height() > 0
                && larger.len() <= 2 * set.len()
            {
                let mut outside = None;
                changed_members(larger, set, |member, added| outside = outside.or(added.then_some(member)));
                match outside {
                    // It is there under another description, so the rest have to be looked up too.
                    Some(member) if contains(other, member)? => {}
                    _ => return Ok(outside.is_none()),
                }
            }
            return all(set, |member| contains(other, member));
        }
        if let Some(answer) = with_stack(|| self.is_within_by_shape(other, contains))? {
            return Ok(answer);
        }
        // A counterexample is met within as many members as the other set has.
        if !self.extent().is_within(MAX_LISTED) && !other.extent().is_within(MAX_LISTED) {
            return Err(self.unlistable());
        }
        all(self.members()?, |member| contains(other, &member?))
    }

    fn is_within_by_shape(&self, other: &Value, contains: fn(&Value, &Value) -> Result<bool>) -> Result<Option<bool>> {
        use Shape::{Integers, Naturals, Range, WideRange};
        let within = |left: &Value, right: &Value| left.is_within(right, contains);
        // A sufficient condition, which settles nothing if it fails.
        let suffices = |holds: Result<bool>| matches!(holds, Ok(true)).then_some(true);
        let each_within = |left: &[Value], right: &[Value]| {
            suffices(all(left.iter().zip(right), |(left, right)| within(left, right)))
        };
        let both_in = |low: &Value, high: &Value| Ok(Some(other.has(low)? && other.has(high)?));
        let Some(shape) = self.shape() else { return Ok(None) };
        self.poll_if_tall().and(other.poll_if_tall())?;
        Ok(match (shape, other.shape()) {
            (_, Some(Shape::Any)) | (Naturals, Some(Naturals | Integers)) => Some(true),
            (Integers, Some(Integers)) | (Shape::Strings, Some(Shape::Strings)) => Some(true),
            (Integers, Some(Naturals)) => Some(false),
            _ if self.extent() == Extent::Infinite && other.size_bound().is_some() => Some(false),
            (Range(low, high), Some(Range(..) | WideRange(..) | Naturals | Integers)) => {
                return both_in(&Value::Int(*low), &Value::Int(*high));
            }
            (WideRange(low, high), Some(Range(..) | WideRange(..) | Naturals | Integers)) => return both_in(low, high),
            (Shape::PowerSet(left), Some(Shape::PowerSet(right)))
            | (Shape::Sequences(left), Some(Shape::Sequences(right))) => Some(within(left, right)?),
            (Shape::Union(left, right), _) => Some(within(left, other)? && within(right, other)?),
            (Shape::Intersection(base, _) | Shape::Difference(base, _) | Shape::Filter(base, _), _) => {
                suffices(within(base, other))
            }
            (Shape::Functions(domain, left), Some(Shape::Functions(same, right))) if domain == same => {
                suffices(within(left, right))
            }
            (Shape::Records(fields, left), Some(Shape::Records(same, right))) if fields == same => {
                each_within(left, right)
            }
            (Shape::Product(left), Some(Shape::Product(right))) if left.len() == right.len() => {
                each_within(left, right)
            }
            (_, Some(Shape::Union(left, right))) => {
                suffices(within(self, left)).or_else(|| suffices(within(self, right)))
            }
            _ => None,
        })
    }
}
