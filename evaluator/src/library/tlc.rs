//! TLC and TLCExt, and the modules of the Toolbox, which only load.

use std::time::SystemTime;

use super::arguments::{function_len, owned, sequence, wrong};
use super::builtin::refused;
use super::ordering::{permutations, sort};
use super::random::random_element;
use super::sequences::whole_text;
use super::{Builtin, Call, Effect, Registers, Role, pretty};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::value::{Shape, Value};

/// How many characters of its second argument a failed `Assert` shows.
const ASSERTION_SHOWN: usize = 4000;

pub(super) static TLC: &[Builtin] = &[
    Builtin::general("Print", &[0, 0], print).effect(Effect::Once),
    Builtin::general("PrintT", &[0], print_true).effect(Effect::Once),
    Builtin::general("Assert", &[0, 0], assert),
    Builtin::general("JavaTime", &[], java_time).effect(Effect::Once),
    Builtin::general("TLCGet", &[0], get).effect(Effect::Always),
    Builtin::general("TLCSet", &[0, 0], set).effect(Effect::Always),
    Builtin::binary(":>", |key, value| Ok(Value::from_entries(vec![(key.clone(), value.clone())]))).role(Role::MapsTo),
    Builtin::binary("@@", merge).role(Role::Merge),
    Builtin::unary("Permutations", |set| {
        let set = set.as_set()?;
        permutations("Permutations", set, |order| Value::function(set, order.iter().cloned()))
    }),
    Builtin::general("SortSeq", &[0, 2], sort_seq),
    Builtin::general("RandomElement", &[0], random_element).role(Role::RandomElement).lazy().effect(Effect::Once),
    Builtin::general("Any", &[], |_| Ok(Shape::Any.into())),
    Builtin::general("ToString", &[0], |call| Ok(call.string(&whole_text("ToString", &call.value(0)?)?))).lazy(),
    Builtin::unary("TLCEval", |value| Ok(value.clone())),
];

pub(super) static TLC_EXT: &[Builtin] = &[
    Builtin::general("AssertError", &[0, 0], assert_error),
    Builtin::general("TLCGetOrDefault", &[0, 0], get_or_default).effect(Effect::Always),
    Builtin::general("Trace", &[], |call| call.host().trace(call.names())).effect(Effect::Always),
    Builtin::general("CounterExample", &[], |call| call.host().counterexample(call.names())).effect(Effect::Always),
    Builtin::general("ToTrace", &[0], to_trace),
    Builtin::general("TLCModelValue", &[0], model_value),
    // TLC runs the deferred expression only when it simulates.
    Builtin::general("TLCDefer", &[0], |_| Ok(Value::True)),
    Builtin::general("PickSuccessor", &[0], pick_successor),
    Builtin::unary("TLCFP", |value| Ok(Value::Int((value.digest() as i32).into()))),
    refused!("TLCEvalDefinition", &[0], "write the definition's name instead of a string"),
];

pub(super) static TOOLBOX: &[Builtin] = &[
    refused!("_TETrace", &[], "it has a value only in the Toolbox's trace explorer").for_speed(),
    refused!("_TEPosition", &[], "it has a value only in the Toolbox's trace explorer").for_speed(),
];

pub(super) static SHI_VIZ: &[Builtin] = &[
    refused!("Host", &[], "it has a value only in the Toolbox's trace explorer").for_speed(),
    refused!("Clock", &[], "it has a value only in the Toolbox's trace explorer").for_speed(),
];

fn print(call: &dyn Call) -> Result<Value> {
    let (label, value) = (call.value(0)?, call.value(1)?);
    call.host().print(&format!("{}  {}", pretty(&label), pretty(&value)));
    Ok(value)
}

fn print_true(call: &dyn Call) -> Result<Value> {
    call.host().print(&pretty(&call.value(0)?));
    Ok(Value::True)
}

fn assert(call: &dyn Call) -> Result<Value> {
    if matches!(call.value(0)?, Value::True) {
        return Ok(Value::True);
    }
    Err(Error::of(ErrorKind::Assertion, format!("assertion failed: {}", call.value(1)?.abridged(ASSERTION_SHOWN))))
}

fn java_time(_: &dyn Call) -> Result<Value> {
    let seconds = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    Ok(Value::Int((seconds & 0x7FFF_FFFF) as i64))
}

fn get(call: &dyn Call) -> Result<Value> {
    let key = call.value(0)?;
    match call.host().get(&key, call.names())? {
        Value::Int(level) if call.is_primed() && key.as_text().as_deref() == Some("level") => Ok(Value::Int(level + 1)),
        value => Ok(value),
    }
}

fn set(call: &dyn Call) -> Result<Value> {
    call.host().set(&call.value(0)?, call.value(1)?)?;
    Ok(Value::True)
}

/// Adds the smaller function's entries to the larger, unless they are so many that starting afresh is quicker.
fn merge(first: &Value, second: &Value) -> Result<Value> {
    let sizes = (function_len("@@", first)?, function_len("@@", second)?);
    if sizes.0.min(sizes.1) > 4 + sizes.0.max(sizes.1) / 8 {
        let merged = Value::from_entries(owned(first)?.chain(owned(second)?).collect());
        return merged.expect_no_aliases().map(|()| merged);
    }
    let (first, first_is_small) = (first.listed()?, sizes.0 < sizes.1);
    let (small, large) = if first_is_small { (first, second) } else { (second, first) };
    let mut added = owned(small)?.filter(|(key, _)| first_is_small || first.get(key).is_none());
    added.try_fold(large.clone(), |merged, (key, value)| {
        limits::poll()?;
        merged.with_entry(key, value)
    })
}

fn sort_seq(call: &dyn Call) -> Result<Value> {
    let elements = call.sequence("SortSeq", 0)?.iter().cloned().collect();
    Ok(Value::tuple(sort(elements, &|a, b| call.test(1, &[a.clone(), b.clone()]))?))
}

/// Whether the expression fails with that message. Another message may be TLC's wording of ours, so it decides nothing.
fn assert_error(call: &dyn Call) -> Result<Value> {
    let expected = call.text("AssertError", 0)?;
    match call.value(1) {
        Err(error) if matches!(error.kind(), ErrorKind::Limit(_)) => Err(error),
        Err(error) if error.message() != &*expected => {
            let message = error.message();
            Err(Error::new(format!(
                "`AssertError` cannot tell whether TLC would word this failure as expected: {message}"
            )))
        }
        outcome => Ok(outcome.is_err().into()),
    }
}

fn get_or_default(call: &dyn Call) -> Result<Value> {
    let key = call.value(0)?;
    let value = Registers::is_register(&key).then(|| call.host().get(&key, call.names()).ok());
    value.flatten().map_or_else(|| call.value(1), Ok)
}

fn to_trace(call: &dyn Call) -> Result<Value> {
    let counterexample = call.value(0)?;
    let malformed = || wrong("ToTrace", "a counterexample", &counterexample);
    let numbered = counterexample.get(&call.string("state")).ok_or_else(malformed)?.as_set()?;
    let states = numbered.iter().map(|pair| sequence("ToTrace", pair)?.get(1).cloned().ok_or_else(malformed));
    Ok(Value::tuple(states.collect::<Result<Vec<_>>>()?))
}

fn model_value(call: &dyn Call) -> Result<Value> {
    let name = call.text("TLCModelValue", 0)?;
    let unknown = || wrong("TLCModelValue", "the name of one of the cfg's model values", &call.string(&name));
    call.names().model_value(&name).ok_or_else(unknown)
}

fn pick_successor(call: &dyn Call) -> Result<Value> {
    if call.value(0)?.as_bool()? {
        return Ok(Value::True);
    }
    Err(Error::new("`PickSuccessor` of FALSE is not supported: it asks at the terminal which step to take"))
}
