//! jq's operators, which apply to more than numbers.

use std::collections::BTreeSet;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};
use std::rc::Rc;

use jaq_core::ops::Math;
use jaq_core::{Error, ValR};
use jaq_json::Num;

use super::budget::{self, Stop};
use super::value::{Members, Nested, Value, character_starts, counted};
use crate::log::json::MAX_DIGITS;

fn calculate(left: Num, right: Num, operator: fn(Num, Num) -> Num) -> Value {
    if let (Num::BigInt(left), Num::BigInt(right)) = (counted(&left), counted(&right)) {
        budget::steps((left.bits() as usize / 256) * (right.bits() as usize / 256));
    }
    budget::step();
    match operator(left, right) {
        Num::BigInt(big) if big.bits() as usize > MAX_DIGITS * 10 / 3 => Stop::Digits.raise(),
        number => Value::Number(number),
    }
}

impl Add for Value {
    type Output = ValR<Value>;

    fn add(self, other: Value) -> ValR<Value> {
        Ok(match (self, other) {
            (Value::Null, value) | (value, Value::Null) => value,
            (Value::Number(left), Value::Number(right)) => calculate(left, right, Num::add),
            (Value::String(mut left), Value::String(right)) => {
                let kept = if Rc::strong_count(&left) == 1 { left.len() } else { 0 };
                budget::text(kept, left.len() - kept + right.len());
                Rc::make_mut(&mut left).extend(right.iter());
                Value::String(left)
            }
            (Value::Array(mut left), Value::Array(right)) => {
                budget::steps(right.len());
                left.edit(right.inner_depth()).extend_from_slice(&right);
                Value::Array(left)
            }
            (Value::Object(mut left), Value::Object(right)) => {
                left.edit(right.inner_depth()).extend(right.iter().map(|(key, value)| (key.clone(), value.clone())));
                Value::Object(left)
            }
            (left, right) => return Err(Error::math(left, Math::Add, right)),
        })
    }
}

impl Sub for Value {
    type Output = ValR<Value>;

    fn sub(self, other: Value) -> ValR<Value> {
        match (self, other) {
            (Value::Number(left), Value::Number(right)) => Ok(calculate(left, right, Num::sub)),
            (Value::Array(left), Value::Array(right)) => {
                let unwanted: BTreeSet<_> = right.iter().collect();
                Ok(left.iter().filter(|item| !unwanted.contains(item)).cloned().collect())
            }
            (left, right) => Err(Error::math(left, Math::Sub, right)),
        }
    }
}

impl Mul for Value {
    type Output = ValR<Value>;

    fn mul(self, other: Value) -> ValR<Value> {
        Ok(match (self, other) {
            (Value::Number(left), Value::Number(right)) => calculate(left, right, Num::mul),
            (Value::String(bytes), Value::Number(times @ (Num::Int(_) | Num::BigInt(_))))
            | (Value::Number(times @ (Num::Int(_) | Num::BigInt(_))), Value::String(bytes)) => {
                if times <= Num::Int(0) {
                    return Ok(Value::Null);
                }
                let times = times.as_isize().unwrap_or(isize::MAX) as usize;
                budget::text(0, bytes.len().saturating_mul(times));
                Value::string(bytes.repeat(times))
            }
            (Value::Object(left), Value::Object(right)) => merged(left, &right),
            (left, right) => return Err(Error::math(left, Math::Mul, right)),
        })
    }
}

/// Where both have an object under one key, those are merged too.
fn merged(mut left: Nested<Members>, right: &Nested<Members>) -> Value {
    let members = left.edit(right.inner_depth());
    for (key, new) in right.iter() {
        let slot = members.entry(key.clone()).or_default();
        *slot = match (std::mem::take(slot), new) {
            (Value::Object(old), Value::Object(new)) => merged(old, new),
            _ => new.clone(),
        };
    }
    Value::Object(left)
}

impl Div for Value {
    type Output = ValR<Value>;

    fn div(self, other: Value) -> ValR<Value> {
        match (self, other) {
            (Value::Number(left), Value::Number(right)) => Ok(calculate(left, right, Num::div)),
            (Value::String(bytes), Value::String(separator)) => Ok(split(&bytes, &separator)),
            (left, right) => Err(Error::math(left, Math::Div, right)),
        }
    }
}

/// An empty separator gives the characters, and an empty string has no parts.
fn split(bytes: &[u8], separator: &[u8]) -> Value {
    let mut start = 0;
    let part = |end| Value::string(&bytes[std::mem::replace(&mut start, end + separator.len())..end]);
    let last = (!bytes.is_empty()).then_some(bytes.len());
    if separator.is_empty() {
        character_starts(bytes).skip(1).chain(last).map(part).collect()
    } else {
        memchr::memmem::find_iter(bytes, separator).chain(last).map(part).collect()
    }
}

impl Rem for Value {
    type Output = ValR<Value>;

    fn rem(self, other: Value) -> ValR<Value> {
        let is_by_zero = [&self, &other].into_iter().all(jaq_std::ValT::is_int) && other == Value::from(0usize);
        match (self, other) {
            (Value::Number(left), Value::Number(right)) if !is_by_zero => Ok(calculate(left, right, Num::rem)),
            (left, right) => Err(Error::math(left, Math::Rem, right)),
        }
    }
}

impl Neg for Value {
    type Output = ValR<Value>;

    fn neg(self) -> ValR<Value> {
        let Value::Number(number) = &self else { return Err(Error::typ(self, "a number")) };
        Ok(Value::Number(-counted(number).clone()))
    }
}
