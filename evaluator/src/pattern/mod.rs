//! Logged values. JSON has no sets, tuples or model values, so what a log says is matched against what the spec computes.

mod clue;
mod json;
mod key;
mod literal;
mod matching;
mod narrow;
mod pairing;
mod readings;
pub mod updates;

pub use clue::{Clue, Fit};
pub use key::Key;
pub use narrow::narrow;
pub use readings::readings;
pub use updates::{Edit, EditOp, edited};

use crate::error::{Error, Result};
use crate::value::{Names, Value};

/// A logged value. It displays as JSON.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// An integer, a boolean, or any value that is known exactly.
    Exact(Value),
    /// This string, from [`Names::string`], or the model value of that name.
    Text(Value),
    /// Any of [`Reading::nulls`].
    Null,
    /// A number that is no integer, as it was written. Comparing it is an error.
    Fraction(Box<str>),
    /// A sequence, a function on an integer interval, or a set in any order. If empty, any empty collection.
    Array(Box<[Pattern]>),
    /// A function with exactly these keys. If empty, any empty collection.
    Object(Box<[(Key, Pattern)]>),
    /// A set, in any order.
    Set(Box<[Pattern]>),
    /// A sequence.
    Tuple(Box<[Pattern]>),
    /// A function with exactly these entries, in any order.
    Map(Box<[(Pattern, Pattern)]>),
    /// Whatever one of these matches. It comes from an edit that can be read in several ways.
    OneOf(Box<[Pattern]>),
    /// Anything but a function with another number of keys. It comes from a key such as `Len(s)`, and only narrows.
    Length(usize),
}

/// What a log's words mean for one spec.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The spec's strings and model values.
    pub names: &'static Names,
    /// What `null` stands for. An empty collection among them stands for every empty collection.
    pub nulls: Vec<Value>,
}

impl Reading {
    fn null_values(&self) -> Result<&[Value]> {
        if self.nulls.is_empty() {
            return Err(Error::new("the log has a null, which is no TLA+ value: say what it stands for with --null"));
        }
        Ok(&self.nulls)
    }
}

fn is_empty_collection(value: &Value) -> bool {
    matches!(value, Value::Seq(seq) if seq.is_empty()) || matches!(value, Value::Set(set) if set.is_empty())
}

/// The model value that has this string as its name.
#[inline]
pub(crate) fn namesake(string: &Value) -> Option<Value> {
    match string {
        Value::Name(name) if name.is_model_value() => Some(Value::Model(*name)),
        _ => None,
    }
}

#[cold]
fn fraction_error(text: &str) -> Error {
    Error::new(format!("the log has the number {text}, but TLA+ values here are integers"))
}
