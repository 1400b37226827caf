//! Sequences. As in TLC, `Len`, `\o`, `Tail` and `SubSeq` also take strings, which count UTF-16 units.

use std::ops::Range;

use super::arguments::{sequence, wrong};
use super::{Builtin, Call, Role};
use crate::error::{Error, ErrorKind, Result};
use crate::value::{SHOWN, Seq, Shape, Value};

/// The most elements that joining two sequences can give. Joining doubles a size at no cost in steps, so no other
/// limit would stop it in time.
const MAX_ELEMENTS: usize = 1 << 24;
/// Likewise for the bytes of a string. It is also the limit on the text of a value.
pub(super) const MAX_BYTES: usize = 64 << 20;

pub(super) static SEQUENCES: &[Builtin] = &[
    Builtin::unary("Seq", |set| set.expect_set().map(|()| Shape::Sequences(set.clone()).into())).lazy(),
    Builtin::unary("Len", |s| Ok(length("Len", s)?.into())).role(Role::Len),
    Builtin::general("\\o", &[0, 0], |call| concat(call, &call.value(0)?, &call.value(1)?)),
    Builtin::binary("Append", |s, e| Ok(sequence("Append", s)?.push(e.clone()).into())).role(Role::Append),
    Builtin::unary("Head", |s| sequence("Head", s)?.get(0).cloned().ok_or_else(|| empty("Head", s))),
    Builtin::general("Tail", &[0], tail),
    Builtin::general("SubSeq", &[0, 0, 0], sub_seq).role(Role::SubSeq),
    Builtin::general("SelectSeq", &[0, 1], select_seq),
];

pub(super) fn length(operator: &str, s: &Value) -> Result<usize> {
    match s {
        Value::Seq(seq) => Ok(seq.len()),
        _ => s.as_text().map_or_else(|| sequence(operator, s).map(Seq::len), |text| Ok(text.encode_utf16().count())),
    }
}

/// Refuses a string of this many bytes, if that is past the limit.
pub(super) fn check_length(operator: &str, bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES { Err(too_long(operator, MAX_BYTES >> 20, "MiB of text")) } else { Ok(()) }
}

fn too_long(operator: &str, limit: usize, unit: &str) -> Error {
    Error::of(ErrorKind::TooLarge, format!("the result of `{operator}` is too long: the limit is {limit} {unit}"))
}

/// A value as TLA+ text. One whose parts are shared may take little memory and have an enormous text.
pub fn whole_text(operator: &str, value: &Value) -> Result<String> {
    let text = value.abridged(MAX_BYTES);
    check_length(operator, text.len()).map(|()| text)
}

pub(super) fn concat(call: &dyn Call, s: &Value, t: &Value) -> Result<Value> {
    if let Some(s) = s.as_text() {
        let t = t.as_text().ok_or_else(|| wrong("\\o", "a string after a string", t))?;
        check_length("\\o", s.len() + t.len())?;
        return Ok(call.string(&[&*s, &*t].concat()));
    }
    let (s, t) = (sequence("\\o", s)?, sequence("\\o", t)?);
    if s.len() + t.len() > MAX_ELEMENTS {
        return Err(too_long("\\o", MAX_ELEMENTS, "elements"));
    }
    Ok(s.concat(t).into())
}

/// The part of a sequence or string at `range`, which is within it.
pub(super) fn slice(call: &dyn Call, s: &Value, range: Range<usize>) -> Result<Value> {
    let Some(text) = s.as_text() else { return Ok(s.as_seq()?.slice(range).into()) };
    let units: Vec<u16> = text.encode_utf16().skip(range.start).take(range.len()).collect();
    from_units(call, &units, s)
}

/// The string of some of the UTF-16 units of `whole`.
pub(super) fn from_units(call: &dyn Call, units: &[u16], whole: &Value) -> Result<Value> {
    let split = |_| Error::new(format!("{} would be cut in the middle of a character", whole.abridged(SHOWN)));
    Ok(call.string(&String::from_utf16(units).map_err(split)?))
}

/// The offsets of `from..to` in a sequence of `length` elements. An empty interval can be anywhere.
pub(super) fn offsets(operator: &str, length: usize, from: &Value, to: &Value) -> Result<Range<usize>> {
    if super::integers::compare(operator, from, to)?.is_gt() {
        return Ok(0..0);
    }
    match (from, to) {
        (Value::Int(from @ 1..), Value::Int(to)) if *to as u64 <= length as u64 => Ok(*from as usize - 1..*to as usize),
        _ => Err(Error::new(format!("`{operator}` needs {from}..{to} to be within the sequence's 1..{length}"))),
    }
}

fn empty(operator: &str, s: &Value) -> Error {
    wrong(operator, "a sequence that is not empty", s)
}

fn tail(call: &dyn Call) -> Result<Value> {
    let s = call.value(0)?;
    match length("Tail", &s)? {
        0 => Err(empty("Tail", &s)),
        length => slice(call, &s, 1..length),
    }
}

fn sub_seq(call: &dyn Call) -> Result<Value> {
    let s = call.value(0)?;
    slice(call, &s, offsets("SubSeq", length("SubSeq", &s)?, &call.value(1)?, &call.value(2)?)?)
}

fn select_seq(call: &dyn Call) -> Result<Value> {
    let seq = call.sequence("SelectSeq", 0)?;
    let mut kept = Vec::new();
    for element in seq.iter() {
        if call.test(1, std::slice::from_ref(element))? {
            kept.push(element.clone());
        }
    }
    Ok(if kept.len() == seq.len() { seq.into() } else { Value::tuple(kept) })
}
