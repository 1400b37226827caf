//! SequencesExt.

use std::ops::Range;
use std::slice::from_ref;

use super::arguments::{check_count, function_len, sequence, set_of, wrong};
use super::bags::tally;
use super::folds::{fold_function, range};
use super::ordering::permutations;
use super::sequences::{check_length, concat, from_units, length, offsets, slice};
use super::{Builtin, Call};
use crate::error::Result;
use crate::limits;
use crate::value::{Seq, Value};

pub(super) static SEQUENCES_EXT: &[Builtin] = &[
    Builtin::unary("ToSet", |s| range("ToSet", s)).for_speed(),
    Builtin::unary("ToBag", to_bag).for_speed(),
    Builtin::unary("SetToSeq", |set| Ok(Value::tuple(set.as_set()?.iter().cloned()))),
    Builtin::unary("SetToSeqs", |set| permutations("SetToSeqs", set.as_set()?, |order| Value::tuple(order.to_vec()))),
    Builtin::binary("Contains", |s, e| Ok(find(sequence("Contains", s)?, |x| x.equals(e))?.is_some().into())),
    Builtin::general("SelectInSeq", &[0, 1], |call| select(call, "SelectInSeq", Within::All, false)),
    Builtin::general("SelectLastInSeq", &[0, 1], |call| select(call, "SelectLastInSeq", Within::All, true)),
    Builtin::general("SelectInSubSeq", &[0, 0, 0, 1], |call| select(call, "SelectInSubSeq", Within::Bounds, false)),
    Builtin::general("SelectLastInSubSeq", &[0, 0, 0, 1], |call| {
        select(call, "SelectLastInSubSeq", Within::Bounds, true)
    }),
    Builtin::binary("RemoveFirst", |s, e| remove_first(sequence("RemoveFirst", s)?, |x| x.equals(e))),
    Builtin::general("RemoveFirstMatch", &[0, 1], |call| {
        remove_first(&call.sequence("RemoveFirstMatch", 0)?, |x| call.test(1, from_ref(x)))
    }),
    Builtin::binary("IsPrefix", is_prefix),
    Builtin::binary("IsSuffix", is_suffix).for_speed(),
    Builtin::general("LongestCommonPrefix", &[0], longest_common_prefix),
    Builtin::unary("Suffixes", suffixes),
    Builtin::unary("AllSubSeqs", all_sub_seqs),
    Builtin::general("FoldSeq", &[2, 0, 0], fold_function),
    Builtin::general("FoldLeft", &[2, 0, 0], |call| fold_left(call, call.sequence("FoldLeft", 2)?.iter().cloned())),
    Builtin::general("FoldLeftDomain", &[2, 0, 0], |call| {
        fold_left(call, (1..=call.sequence("FoldLeftDomain", 2)?.len()).map(Value::from))
    }),
    Builtin::general("FoldRight", &[2, 0, 0], |call| fold_right(call, call.sequence("FoldRight", 1)?.iter().cloned())),
    Builtin::general("FoldRightDomain", &[2, 0, 0], |call| {
        fold_right(call, (1..=call.sequence("FoldRightDomain", 1)?.len()).map(Value::from))
    }),
    Builtin::general("FlattenSeq", &[0], flatten).for_speed(),
    Builtin::general("IndexFirstSubSeq", &[0, 0], index_first).for_speed(),
    Builtin::general("ReplaceFirstSubSeq", &[0, 0, 0], |call| replace(call, "ReplaceFirstSubSeq", 1)),
    Builtin::general("ReplaceAllSubSeqs", &[0, 0, 0], |call| replace(call, "ReplaceAllSubSeqs", usize::MAX)),
];

fn to_bag(s: &Value) -> Result<Value> {
    function_len("ToBag", s)?;
    tally(s.entries()?.map(|(_, element)| Ok((element.clone(), Value::Int(1)))))
}

fn find(seq: &Seq, matches: impl Fn(&Value) -> Result<bool>) -> Result<Option<usize>> {
    for (offset, element) in seq.iter().enumerate() {
        limits::poll()?;
        if matches(element)? {
            return Ok(Some(offset));
        }
    }
    Ok(None)
}

/// Where to look: everywhere, or between the second and third arguments.
enum Within {
    All,
    Bounds,
}

/// The index in the whole sequence of the first or last element that passes the test, or 0.
fn select(call: &dyn Call, operator: &str, within: Within, last: bool) -> Result<Value> {
    let seq = call.sequence(operator, 0)?;
    let (mut candidates, test) = match within {
        Within::All => (0..seq.len(), 1),
        Within::Bounds => (offsets(operator, seq.len(), &call.value(1)?, &call.value(2)?)?, 3),
    };
    while let Some(offset) = if last { candidates.next_back() } else { candidates.next() }
        && let Some(element) = seq.get(offset)
    {
        if call.test(test, from_ref(element))? {
            return Ok((offset + 1).into());
        }
    }
    Ok(Value::Int(0))
}

fn remove_first(seq: &Seq, matches: impl Fn(&Value) -> Result<bool>) -> Result<Value> {
    Ok(match find(seq, matches)? {
        Some(offset) => seq.slice(0..offset).concat(&seq.slice(offset + 1..seq.len())).into(),
        None => seq.clone().into(),
    })
}

fn is_prefix(part: &Value, whole: &Value) -> Result<Value> {
    if let (Some(part), Some(whole)) = (part.as_text(), whole.as_text()) {
        return Ok(whole.starts_with(&*part).into());
    }
    sequence("IsPrefix", whole)?.has_prefix(sequence("IsPrefix", part)?).map(Value::from)
}

fn is_suffix(part: &Value, whole: &Value) -> Result<Value> {
    if let (Some(part), Some(whole)) = (part.as_text(), whole.as_text()) {
        return Ok(whole.ends_with(&*part).into());
    }
    let (part, whole) = (sequence("IsSuffix", part)?, sequence("IsSuffix", whole)?);
    whole.slice(whole.len().saturating_sub(part.len())..whole.len()).has_prefix(part).map(Value::from)
}

/// How many elements at the start of two lists are the same.
fn shared(left: &[Value], right: &[Value]) -> Result<usize> {
    let mut count = 0;
    while count < left.len().min(right.len()) && left[count].is_same(&right[count])? {
        count += 1;
    }
    Ok(count)
}

/// The elements of `s`, or the UTF-16 units of a string. It must be of the same kind as `like`.
fn units(operator: &str, s: &Value, like: &Value) -> Result<Vec<Value>> {
    match (s.as_text(), like.as_text()) {
        (Some(text), Some(_)) => Ok(text.encode_utf16().map(|unit| Value::Int(unit.into())).collect()),
        (None, None) => Ok(sequence(operator, s)?.iter().cloned().collect()),
        _ => Err(wrong(operator, "either all strings or all sequences", s)),
    }
}

fn longest_common_prefix(call: &dyn Call) -> Result<Value> {
    const NAME: &str = "LongestCommonPrefix";
    let set = call.value(0)?;
    let members = set.as_set()?;
    let first = members.get(0).ok_or_else(|| wrong(NAME, "a set that is not empty", &set))?;
    let mut prefix = units(NAME, first, first)?;
    for other in members.iter().skip(1) {
        limits::poll()?;
        prefix.truncate(shared(&prefix, &units(NAME, other, first)?)?);
    }
    slice(call, first, 0..prefix.len())
}

fn suffixes(s: &Value) -> Result<Value> {
    let seq = sequence("Suffixes", s)?;
    set_of((0..=seq.len()).rev().map(|start| seq.slice(start..seq.len()).into()))
}

fn all_sub_seqs(s: &Value) -> Result<Value> {
    let seq = sequence("AllSubSeqs", s)?;
    let count = 1 << seq.len().min(63);
    check_count("AllSubSeqs", count)?;
    let picked = |mask: u64| seq.iter().enumerate().filter(move |(bit, _)| mask >> bit & 1 == 1);
    set_of((0..count).map(|mask| Value::tuple(picked(mask).map(|(_, element)| element.clone()))))
}

fn fold_left(call: &dyn Call, mut items: impl Iterator<Item = Value>) -> Result<Value> {
    items.try_fold(call.value(1)?, |result, item| call.map(0, &[result, item]))
}

fn fold_right(call: &dyn Call, mut items: impl DoubleEndedIterator<Item = Value>) -> Result<Value> {
    items.try_rfold(call.value(2)?, |result, item| call.map(0, &[item, result]))
}

fn flatten(call: &dyn Call) -> Result<Value> {
    let parts = call.value(0)?;
    if length("FlattenSeq", &parts)? == 0 {
        return Ok(parts);
    }
    join(call, &sequence("FlattenSeq", &parts)?.iter().cloned().collect::<Vec<_>>())
}

/// Joins by halves, so that no string is copied more than a logarithmic number of times.
fn join(call: &dyn Call, parts: &[Value]) -> Result<Value> {
    limits::poll()?;
    match parts {
        [] => Ok(Value::tuple([])),
        [only] => Ok(only.clone()),
        _ => {
            let (front, back) = parts.split_at(parts.len() / 2);
            concat(call, &join(call, front)?, &join(call, back)?)
        }
    }
}

/// Where `part` occurs in `whole`, from the left and without overlap, at most `most` times. An empty part occurs
/// before each element, and once in an empty whole.
fn occurrences(operator: &str, part: &Value, whole: &Value, most: usize) -> Result<Vec<Range<usize>>> {
    let (part, whole) = (units(operator, part, whole)?, units(operator, whole, whole)?);
    let (mut found, mut start) = (Vec::new(), 0);
    while start < whole.len().max(1) && found.len() < most {
        limits::poll()?;
        if shared(&whole[start..], &part)? == part.len() {
            found.push(start..start + part.len());
            start += part.len().max(1);
        } else {
            start += 1;
        }
    }
    Ok(found)
}

fn index_first(call: &dyn Call) -> Result<Value> {
    let part = call.value(0)?;
    let found = occurrences("IndexFirstSubSeq", &part, &call.value(1)?, 1)?;
    found.first().map(|at| (at.start + 1).into()).ok_or_else(|| wrong("IndexFirstSubSeq", "a part that occurs", &part))
}

fn replace(call: &dyn Call, operator: &str, most: usize) -> Result<Value> {
    let (new, old, whole) = (call.value(0)?, call.value(1)?, call.value(2)?);
    let found = occurrences(operator, &old, &whole, most)?;
    check_length(operator, length(operator, &new)?.saturating_mul(found.len()))?;
    // A string is cut in one pass, since each slice of one starts from its beginning.
    let text: Option<Vec<u16>> = whole.as_text().map(|text| text.encode_utf16().collect());
    let piece = |range: Range<usize>| match &text {
        Some(units) => from_units(call, &units[range], &whole),
        None => slice(call, &whole, range),
    };
    let (mut parts, mut kept) = (Vec::new(), 0);
    for at in found {
        parts.extend([piece(kept..at.start)?, new.clone()]);
        kept = at.end;
    }
    parts.push(piece(kept..length(operator, &whole)?)?);
    join(call, &parts)
}
