//! The values of TLA+.
//!
//! A value that is not lazy has exactly one representation: a function on `1..n` is a [`Seq`], an integer that fits
//! 64 bits is an `Int`, and a string is the first of `Name`, `Short` and `Text` that can hold it. Collections are
//! persistent and share structure. Values may nest to any depth, since every walk over them grows the stack.

mod algebra;
mod aliases;
mod cursor;
pub mod diff;
mod digest;
mod equality;
mod extent;
mod function;
mod lazy;
mod members;
mod membership;
pub mod names;
mod node;
mod order;
mod print;
mod rope;
mod seq;
mod set;
mod tail;
mod text;
mod twins;

pub use cursor::Iter;
pub use diff::{changed_entries, changed_members, dropped_front, each_unshared, unshared_runs};
pub use function::Map;
pub use lazy::{Lazy, LazyFunction, MAX_LISTED, MAX_SETTLED, Predicate, Rule, Shape};
pub use members::Members;
pub(crate) use members::choices;
pub use names::{Name, Names};
pub(crate) use print::{abridge, write_list};
pub use seq::Seq;
pub use set::Set;
pub(crate) use set::scan;
pub use text::{Text, TextView};

use crate::error::{Error, Result};
use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// How many characters of a value an error message shows.
pub(crate) const SHOWN: usize = 120;

/// A TLA+ value. `Eq`, `Ord` and `Hash` are total; [`Value::equals`] is the language's `=`.
///
/// Every payload is one word, so that a value travels in two registers. The variants that own nothing come first,
/// so that one comparison tells them from the rest.
pub enum Value {
    /// `FALSE`.
    False,
    /// `TRUE`.
    True,
    /// An integer that fits 64 bits.
    Int(i64),
    /// A string that the spec or the cfg has.
    Name(Name),
    /// Any other string of at most eight bytes, none of them zero: big-endian and padded with zeros.
    Short(u64),
    /// A model value.
    Model(Name),
    /// An integer that does not fit 64 bits.
    Big(triomphe::Arc<BigInt>),
    /// Any other string.
    Text(Text),
    /// A function on `1..n`, for `n >= 0`.
    Seq(Seq),
    /// Any other function, records included.
    Map(Map),
    /// A listed set.
    Set(Set),
    /// A set or function that is described, not listed.
    Lazy(Lazy),
}

const _: () = assert!(size_of::<Value>() == 16 && size_of::<Result<Value>>() == 16);

/// The classes of values that can be compared with each other, in the order that they sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A model value.
    Model,
    /// `TRUE` or `FALSE`.
    Boolean,
    /// An integer.
    Integer,
    /// A string.
    String,
    /// A function, sequence or record.
    Function,
    /// A set.
    Set,
}

impl Value {
    /// The value's class.
    #[inline]
    pub fn kind(&self) -> Kind {
        match self {
            Value::Model(_) => Kind::Model,
            Value::False | Value::True => Kind::Boolean,
            Value::Int(_) | Value::Big(_) => Kind::Integer,
            Value::Name(_) | Value::Short(_) | Value::Text(_) => Kind::String,
            Value::Seq(_) | Value::Map(_) => Kind::Function,
            Value::Lazy(lazy) if matches!(lazy.shape(), Shape::Function(_)) => Kind::Function,
            Value::Set(_) | Value::Lazy(_) => Kind::Set,
        }
    }

    /// What a message calls this sort of value, with its article.
    pub fn kind_name(&self) -> &'static str {
        match (self.kind(), self) {
            (Kind::Model, _) => "a model value",
            (Kind::Boolean, _) => "a boolean",
            (Kind::Integer, _) => "an integer",
            (Kind::String, _) => "a string",
            (Kind::Set, _) => "a set",
            (_, Value::Seq(_)) => "a sequence",
            (_, Value::Map(map)) if map.is_record() => "a record",
            (Kind::Function, _) => "a function",
        }
    }

    /// The error for finding this value in the place of `wanted`, such as "a set".
    #[cold]
    #[inline(never)]
    pub fn expected(&self, wanted: &str) -> Error {
        Error::new(format!("expected {wanted}, but found {}: {}", self.kind_name(), self.abridged(SHOWN)))
    }

    /// The truth of a boolean.
    #[inline]
    pub fn as_bool(&self) -> Result<bool> {
        match self {
            Value::True => Ok(true),
            Value::False => Ok(false),
            _ => Err(self.expected("a boolean")),
        }
    }

    /// An integer that fits 64 bits.
    #[inline]
    pub fn as_int(&self) -> Result<i64> {
        match self {
            Value::Int(number) => Ok(*number),
            Value::Big(_) => Err(self.expected("an integer that fits 64 bits")),
            _ => Err(self.expected("an integer")),
        }
    }

    /// An integer of any size.
    pub fn to_big(&self) -> Result<BigInt> {
        match self {
            Value::Big(number) => Ok(BigInt::clone(number)),
            _ => self.as_int().map(BigInt::from),
        }
    }

    /// A sequence. A lazy function is listed once and kept.
    #[inline]
    pub fn as_seq(&self) -> Result<&Seq> {
        match self {
            Value::Seq(seq) => Ok(seq),
            _ => match self.listed_if(Kind::Function)? {
                Value::Seq(seq) => Ok(seq),
                other => Err(other.expected("a sequence")),
            },
        }
    }

    /// A listed set. A lazy set is listed once and kept, or is unlistable past [`MAX_LISTED`].
    #[inline]
    pub fn as_set(&self) -> Result<&Set> {
        let set = self.as_set_with_aliases()?;
        if aliases::are_possible() {
            set.expect_distinct()?;
        }
        Ok(set)
    }

    /// The same, for a use in which it does no harm to meet one member under two descriptions.
    #[inline]
    pub(crate) fn as_set_with_aliases(&self) -> Result<&Set> {
        match self {
            Value::Set(set) => Ok(set),
            _ => match self.listed_if(Kind::Set)? {
                Value::Set(set) => Ok(set),
                other => Err(other.expected("a set")),
            },
        }
    }

    /// Whether the two are the same scalar or the same allocation. It takes constant time, and implies equality.
    #[inline(always)]
    pub fn is(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::False, Value::False) | (Value::True, Value::True) => true,
            (Value::Int(left), Value::Int(right)) => left == right,
            (Value::Short(left), Value::Short(right)) => left == right,
            (Value::Name(left), Value::Name(right)) | (Value::Model(left), Value::Model(right)) => left == right,
            (Value::Big(left), Value::Big(right)) => triomphe::Arc::ptr_eq(left, right),
            (Value::Text(left), Value::Text(right)) => std::ptr::eq(left.bytes(), right.bytes()),
            (Value::Seq(left), Value::Seq(right)) => left.0.is(&right.0),
            (Value::Map(left), Value::Map(right)) => left.values().0.is(&right.values().0),
            (Value::Set(left), Value::Set(right)) => left.0.is(&right.0),
            (Value::Lazy(left), Value::Lazy(right)) => std::ptr::eq(left.shape(), right.shape()),
            _ => false,
        }
    }

    /// Drops the value, with no call if it owns nothing.
    #[inline(always)]
    pub(crate) fn discard(self) {
        if self.is_inline() {
            std::mem::forget(self);
        }
    }

    /// Whether the value owns no allocation. Such a value is equal only to what it [`is`](Value::is).
    #[inline]
    pub fn is_inline(&self) -> bool {
        matches!(self, Value::False | Value::True | Value::Int(_) | Value::Name(_) | Value::Short(_) | Value::Model(_))
    }
}

// A derived one would not always be inlined.
impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Self {
        match self {
            Value::False => Value::False,
            Value::True => Value::True,
            Value::Int(number) => Value::Int(*number),
            Value::Name(name) => Value::Name(*name),
            Value::Short(word) => Value::Short(*word),
            Value::Model(name) => Value::Model(*name),
            Value::Big(number) => Value::Big(number.clone()),
            Value::Text(text) => Value::Text(text.clone()),
            Value::Seq(seq) => Value::Seq(seq.clone()),
            Value::Map(map) => Value::Map(map.clone()),
            Value::Set(set) => Value::Set(set.clone()),
            Value::Lazy(lazy) => Value::Lazy(lazy.clone()),
        }
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(truth: bool) -> Self {
        if truth { Value::True } else { Value::False }
    }
}

impl From<i64> for Value {
    #[inline]
    fn from(number: i64) -> Self {
        Value::Int(number)
    }
}

impl From<usize> for Value {
    #[inline]
    fn from(number: usize) -> Self {
        i64::try_from(number).map_or_else(|_| BigInt::from(number).into(), Value::Int)
    }
}

impl From<BigInt> for Value {
    fn from(number: BigInt) -> Self {
        number.to_i64().map_or_else(|| Value::Big(triomphe::Arc::new(number)), Value::Int)
    }
}

impl From<Seq> for Value {
    #[inline]
    fn from(seq: Seq) -> Self {
        Value::Seq(seq)
    }
}

impl From<Set> for Value {
    #[inline]
    fn from(set: Set) -> Self {
        Value::Set(set)
    }
}

impl From<Map> for Value {
    #[inline]
    fn from(map: Map) -> Self {
        Value::Map(map)
    }
}
