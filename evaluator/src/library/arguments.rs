//! Reading arguments and building results, for every native module.

use super::Call;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::value::{MAX_LISTED, Names, SHOWN, Seq, Set, Value};

/// The error for an argument that an operator cannot take.
#[cold]
pub(super) fn wrong(operator: &str, expected: &str, found: &Value) -> Error {
    Error::new(format!("`{operator}` needs {expected}, but got {}", found.abridged(SHOWN)))
}

pub(super) fn sequence<'v>(operator: &str, value: &'v Value) -> Result<&'v Seq> {
    match value {
        Value::Seq(seq) => Ok(seq),
        Value::Lazy(_) => value.as_seq(),
        _ => Err(wrong(operator, "a sequence", value)),
    }
}

/// The number of entries of a function with a finite domain.
pub(super) fn function_len(operator: &str, value: &Value) -> Result<usize> {
    match value {
        Value::Seq(seq) => Ok(seq.len()),
        Value::Map(map) => Ok(map.domain().len()),
        Value::Lazy(_) => Ok(value.entries()?.len()),
        _ => Err(wrong(operator, "a function with a finite domain", value)),
    }
}

pub(super) fn natural(operator: &str, value: &Value) -> Result<u64> {
    match value {
        Value::Int(n @ 0..) => Ok(n.unsigned_abs()),
        _ => Err(wrong(operator, "a natural number below 2^63", value)),
    }
}

pub(super) fn text(operator: &str, value: &Value) -> Result<String> {
    value.as_text().map(|text| String::from(&*text)).ok_or_else(|| wrong(operator, "a string", value))
}

/// The record with these fields.
pub fn record<const N: usize>(names: &Names, fields: [(&str, Value); N]) -> Value {
    Value::from_entries(fields.into_iter().map(|(name, value)| (names.string(name), value)).collect())
}

/// The entries of `function`, in its domain's order.
pub(super) fn owned(function: &Value) -> Result<impl Iterator<Item = (Value, Value)>> {
    Ok(function.entries()?.map(|(key, value)| (key, value.clone())))
}

/// Refuses a result of `count` members before any is made.
pub(super) fn check_count(operator: &str, count: u64) -> Result<()> {
    if count > MAX_LISTED {
        let message = format!("the result of `{operator}` is too large to list: the limit is {MAX_LISTED} members");
        return Err(Error::of(ErrorKind::Unlistable, message));
    }
    Ok(())
}

/// The set of `members`, which may take long to produce.
pub(super) fn set_of(members: impl IntoIterator<Item = Value>) -> Result<Value> {
    let members: Result<Set> = members.into_iter().map(|member| limits::poll().map(|()| member)).collect();
    Ok(members?.into())
}

impl dyn Call + '_ {
    /// Applies an operator argument in a loop, for a result that is kept.
    pub(super) fn map(&self, index: usize, arguments: &[Value]) -> Result<Value> {
        limits::poll()?;
        self.apply(index, arguments)?.settled()
    }

    /// Applies a predicate argument in a loop.
    pub(super) fn test(&self, index: usize, arguments: &[Value]) -> Result<bool> {
        limits::poll()?;
        self.apply(index, arguments)?.as_bool()
    }

    pub(super) fn text(&self, operator: &str, index: usize) -> Result<String> {
        text(operator, &self.value(index)?)
    }

    pub(super) fn sequence(&self, operator: &str, index: usize) -> Result<Seq> {
        sequence(operator, &self.value(index)?).cloned()
    }

    pub(super) fn string(&self, text: &str) -> Value {
        limits::charge(text.len());
        self.names().string(text)
    }
}
