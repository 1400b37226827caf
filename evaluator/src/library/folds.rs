//! Folds, Functions, FiniteSetsExt and Apalache. A fold over a set takes the members in TLC's order, least first.

use std::sync::Arc;

use super::arguments::{check_count, function_len, set_of, wrong};
use super::builtin::refused;
use super::integers::{big, plus, times};
use super::{Builtin, Call};
use crate::error::Result;
use crate::limits;
use crate::value::{Set, Value};

pub(super) static FOLDS: &[Builtin] =
    &[Builtin::general("MapThenFoldSet", &[2, 0, 1, 1, 0], map_then_fold_set).lazy().for_speed()];

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin::unary("Range", |function| range("Range", function)).for_speed(),
    Builtin::unary("IsInjective", is_injective),
    Builtin::unary("AntiFunction", anti_function),
    Builtin::general("FoldFunction", &[2, 0, 0], fold_function),
    Builtin::general("FoldFunctionOnSet", &[2, 0, 0, 0], fold_function_on_set).lazy(),
];

pub(super) static FINITE_SETS_EXT: &[Builtin] = &[
    Builtin::general("FoldSet", &[2, 0, 0], |call| fold(call, call.value(2)?.members()?)).lazy(),
    Builtin::unary("SumSet", |set| total(set, Value::Int(0), plus)).lazy().for_speed(),
    Builtin::unary("ProductSet", |set| total(set, Value::Int(1), times)).lazy().for_speed(),
    Builtin::general("Quantify", &[0, 1], quantify).lazy(),
    Builtin::binary("kSubset", k_subset),
    Builtin::unary("Min", |set| Ok(extremes("Min", set)?.0)).lazy().for_speed(),
    Builtin::unary("Max", |set| Ok(extremes("Max", set)?.1)).lazy().for_speed(),
];

pub(super) static APALACHE: &[Builtin] =
    &[refused!("Gen", &[0], "it stands for any value of a type, which needs a symbolic checker").for_speed()];

/// `op(last, .. op(first, base))`, where `op` and `base` are the call's first two arguments.
fn fold(call: &dyn Call, mut items: impl Iterator<Item = Result<Value>>) -> Result<Value> {
    items.try_fold(call.value(1)?, |result, item| call.map(0, &[item?, result]))
}

/// What is chosen first is combined last.
fn map_then_fold_set(call: &dyn Call) -> Result<Value> {
    let mut rest = call.value(4)?.as_set()?.clone();
    let mut chosen = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        let member = call.map(3, &[rest.clone().into()])?;
        if !rest.has(&member) {
            return Err(wrong("MapThenFoldSet", "its fourth argument to choose a member", &member));
        }
        rest = rest.without(&member);
        chosen.push(member);
    }
    fold(call, chosen.into_iter().rev().map(|member| call.map(2, &[member])))
}

pub(super) fn fold_function(call: &dyn Call) -> Result<Value> {
    let function = call.value(2)?;
    fold(call, function.entries()?.map(|(_, value)| Ok(value.clone())))
}

fn fold_function_on_set(call: &dyn Call) -> Result<Value> {
    let function = call.value(2)?;
    function.domain()?;
    fold(call, call.value(3)?.members()?.map(|key| function.apply(&key?)))
}

pub(super) fn range(operator: &str, function: &Value) -> Result<Value> {
    function_len(operator, function)?;
    set_of(function.entries()?.map(|(_, value)| value.clone()))
}

fn is_injective(function: &Value) -> Result<Value> {
    Ok((range("IsInjective", function)?.as_set()?.len() == function_len("IsInjective", function)?).into())
}

fn anti_function(function: &Value) -> Result<Value> {
    if !is_injective(function)?.as_bool()? {
        return Err(wrong("AntiFunction", "an injective function", function));
    }
    Ok(Value::from_entries(function.entries()?.map(|(key, value)| (value.clone(), key)).collect()))
}

fn total(set: &Value, unit: Value, combine: fn(&Value, &Value) -> Result<Value>) -> Result<Value> {
    set.members()?.try_fold(unit, |total, member| {
        limits::poll()?;
        combine(&total, &member?)
    })
}

fn quantify(call: &dyn Call) -> Result<Value> {
    let mut count = 0_usize;
    for member in call.value(0)?.members()? {
        count += usize::from(call.test(1, &[member?])?);
    }
    Ok(count.into())
}

/// The least and the greatest of a set of integers.
fn extremes(operator: &str, set: &Value) -> Result<(Value, Value)> {
    if let Some((low, high)) = set.as_range() {
        return Ok((Value::Int(low), Value::Int(high)));
    }
    // Members are sorted by kind first, so all are integers if both ends are.
    let members = set.as_set()?;
    match (members.get(0), members.get(members.len().saturating_sub(1))) {
        (Some(low @ (Value::Int(_) | Value::Big(_))), Some(high @ (Value::Int(_) | Value::Big(_)))) => {
            Ok((low.clone(), high.clone()))
        }
        _ => Err(wrong(operator, "a set of integers that is not empty", set)),
    }
}

fn k_subset(size: &Value, set: &Value) -> Result<Value> {
    let members: Vec<&Value> = set.as_set()?.iter().collect();
    let Some(size) = usize::try_from(big("kSubset", size)?).ok().filter(|size| *size <= members.len()) else {
        return set_of([]);
    };
    let spare = members.len() - size;
    let count = (0..size.min(spare) as u64).try_fold(1_u64, |count, taken| {
        count.checked_mul(members.len() as u64 - taken).map(|product| product / (taken + 1))
    });
    if check_count("kSubset", count.unwrap_or(u64::MAX)).is_err() {
        let has_size = move |subset: &Value| Ok(subset.as_set()?.len() == size);
        return Ok(Value::lazy_filter(Value::power_set(set.clone()), Arc::new(has_size)));
    }
    let first = Some((0..size).collect::<Vec<_>>());
    let choices = std::iter::successors(first, |choice| {
        let moved = (0..size).rfind(|&at| choice[at] < spare + at)?;
        Some(choice[..moved].iter().copied().chain(choice[moved] + 1..).take(size).collect())
    });
    set_of(choices.map(|choice| Set::from_sorted(choice.iter().map(|&at| members[at].clone()).collect()).into()))
}
