//! The filters written in Rust: jaq's own, those that it leaves to the type of its values, and those that need a limit.

use std::iter;

use jaq_core::native::{self, Fun, bome, unary};
use jaq_core::{Bind, Cv, Error, Native, RunPtr, ValR, ValT as _, ValXs};
use jaq_json::Num;
use jaq_std::ValT as _;

use super::regex::{self, Parts};
use super::run::Mapping;
use super::value::{Value, character_starts};
use super::{budget, text};
use crate::log::json::Parser;

pub fn all() -> impl Iterator<Item = Fun<Mapping>> {
    let natives: [(&str, usize, RunPtr<Mapping>); 14] = [
        ("tojson", 0, |cv| bome(Ok(Value::string(text::to_json(&cv.1))))),
        ("fromjson", 0, |cv| bome(from_json(&cv.1))),
        ("length", 0, |cv| bome(length(cv.1))),
        ("has", 1, |cv| unary(cv, |value, key| Ok(value.get(&key)?.is_some().into()))),
        ("contains", 1, |cv| unary(cv, |whole, part| Ok(contains(&whole, &part).into()))),
        ("indices", 1, |cv| unary(cv, indices)),
        ("bsearch", 1, |cv| unary(cv, search)),
        ("matches", 2, |cv| bome(regex::parts(cv, Parts::Matches))),
        ("split_", 2, |cv| bome(regex::parts(cv, Parts::Gaps))),
        ("split_matches", 2, |cv| bome(regex::parts(cv, Parts::Both))),
        // jaq defines these in jq, which is several times slower. The prelude names them.
        ("_null", 0, |_| bome(Ok(Value::Null))),
        ("_true", 0, |_| bome(Ok(true.into()))),
        ("_false", 0, |_| bome(Ok(false.into()))),
        ("_type", 0, |cv| bome(Ok(Value::string(type_name(&cv.1))))),
    ];
    let empty = Native::<Mapping>::new(|_| Box::new(iter::empty()))
        .with_paths(|_| Box::new(iter::empty()))
        .with_update(|cv, _| bome(Ok(cv.1)));
    let paths: [(&str, RunPtr<Mapping>); 2] = [
        ("path", |cv| paths(cv, |path, _| path)),
        ("path_value", |cv| paths(cv, |path, value| [path, value].into_iter().collect())),
    ];
    let is_own = move |name| natives.iter().any(|own| own.0 == name) || paths.iter().any(|own| own.0 == name);
    let jaq = jaq_core::funs().chain(jaq_std::funs()).filter(move |(name, ..)| !is_own(*name));
    let natives = natives.map(|(name, arity, run)| native::run::<Mapping>((name, native::v(arity), run)));
    let paths = paths.map(|(name, run)| native::run::<Mapping>((name, [Bind::Fun(())].into(), run)));
    jaq.chain(natives).chain(paths).chain([("_empty", native::v(0), empty)])
}

/// What `give` makes of each path that the argument follows, and of the value at its end.
fn paths<'a>(mut cv: Cv<'a, Mapping>, give: fn(Value, Value) -> Value) -> ValXs<'a, Value> {
    let ((filter, context), mut taken) = (cv.0.pop_fun(), 0);
    let mut ends = budget::on_path(&mut taken, || filter.paths((context, (cv.1, Default::default()))));
    Box::new(iter::from_fn(move || budget::on_path(&mut taken, || ends.next())).map(move |end| {
        let (value, path) = end?;
        let keys: Vec<Value> = path.iter().cloned().collect();
        Ok(give(keys.into_iter().rev().collect(), value))
    }))
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Boolean(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn from_json(value: &Value) -> ValR<Value> {
    let json = str::from_utf8(value.try_as_bytes()?).map_err(|_| Error::str("fromjson needs UTF-8"))?;
    let value = text::read(&Parser::default(), json.trim_ascii());
    value.map_err(|problem| Error::str(format!("fromjson: {}", problem.in_record("", 0, b"").message)))
}

fn length(value: Value) -> ValR<Value> {
    match &value {
        Value::Null => Ok(0usize.into()),
        Value::Boolean(_) => Err(Error::str(format_args!("{value} has no length"))),
        Value::Number(number) if *number < Num::Int(0) => -value,
        Value::Number(_) => Ok(value),
        Value::String(bytes) => Ok(character_starts(bytes).count().into()),
        Value::Array(items) => Ok(items.len().into()),
        Value::Object(members) => Ok(members.len().into()),
    }
}

fn contains(whole: &Value, part: &Value) -> bool {
    budget::step();
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => {
            budget::text(0, whole.len());
            memchr::memmem::find(whole, part).is_some()
        }
        (Value::Array(whole), Value::Array(part)) => {
            part.iter().all(|wanted| whole.iter().any(|item| contains(item, wanted)))
        }
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, wanted)| whole.get(key).is_some_and(|value| contains(value, wanted)))
        }
        _ => whole == part,
    }
}

fn indices(whole: Value, part: Value) -> ValR<Value> {
    match (&whole, &part) {
        (Value::String(text), Value::String(part)) => {
            budget::steps(text.len().saturating_mul(1 + part.len() / 256) / 4);
            let starts = character_starts(text).enumerate();
            let found = starts.filter(|(_, at)| !part.is_empty() && text[*at..].starts_with(part));
            Ok(found.map(|(index, _)| index.into()).collect())
        }
        (Value::Array(_), Value::Array(_)) => whole.index(&part),
        (Value::Array(_), _) => whole.index(&Value::from_iter([part])),
        _ => Err(Error::index(whole, part)),
    }
}

fn search(sorted: Value, wanted: Value) -> ValR<Value> {
    let Value::Array(items) = &sorted else { return Err(Error::typ(sorted, "an array")) };
    Ok(items.binary_search(&wanted).map_or_else(|at| -1 - at as isize, |at| at as isize).into())
}
