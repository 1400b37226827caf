//! Naturals and Integers, and the modules about reals, which only load. Arithmetic is on `i64` until that overflows.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::arguments::wrong;
use super::builtin::refused;
use super::{Builtin, Role};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::value::{Shape, Value};

/// The most bits that the result of arithmetic can have. One operation at this size takes milliseconds.
pub const MAX_INTEGER_BITS: u64 = 1 << 20;

pub(super) static NATURALS: &[Builtin] = &[
    Builtin::general("Nat", &[], |_| Ok(Shape::Naturals.into())),
    Builtin::binary("+", plus).role(Role::Plus),
    Builtin::binary("-", minus).role(Role::Minus),
    Builtin::binary("*", times),
    Builtin::binary("^", power),
    Builtin::binary("\\div", quotient),
    Builtin::binary("%", remainder),
    Builtin::binary("<", |a, b| Ok(compare("<", a, b)?.is_lt().into())).role(Role::Less),
    Builtin::binary("<=", |a, b| Ok(compare("<=", a, b)?.is_le().into())).role(Role::LessOrEqual),
    Builtin::binary(">", |a, b| Ok(compare(">", a, b)?.is_gt().into())).role(Role::Greater),
    Builtin::binary(">=", |a, b| Ok(compare(">=", a, b)?.is_ge().into())).role(Role::GreaterOrEqual),
    Builtin::binary("..", Value::range).role(Role::Range),
];

pub(super) static INTEGERS: &[Builtin] =
    &[Builtin::general("Int", &[], |_| Ok(Shape::Integers.into())), Builtin::unary("-.", |n| minus(&Value::Int(0), n))];

pub(super) static REALS: &[Builtin] = &[
    refused!("Real", &[], "real numbers cannot be evaluated").for_speed(),
    refused!("/", &[0, 0], "real numbers cannot be evaluated; `\\div` divides integers").for_speed(),
    refused!("Infinity", &[], "real numbers cannot be evaluated").for_speed(),
];

pub(super) static DIFFERENTIAL_EQUATIONS: &[Builtin] =
    &[refused!("Integrate", &[0, 0, 0, 0], "real numbers cannot be evaluated").for_speed()];

pub(super) fn big(operator: &str, value: &Value) -> Result<BigInt> {
    value.to_big().map_err(|_| wrong(operator, "an integer", value))
}

/// Applies `small` if it can give the result, and otherwise `large`.
#[inline(always)]
pub(super) fn arithmetic(
    operator: &str,
    (a, b): (&Value, &Value),
    small: impl FnOnce(i64, i64) -> Option<i64>,
    large: fn(BigInt, BigInt) -> BigInt,
) -> Result<Value> {
    if let (Value::Int(a), Value::Int(b)) = (a, b)
        && let Some(result) = small(*a, *b)
    {
        return Ok(Value::Int(result));
    }
    big_arithmetic(operator, a, b, large)
}

#[cold]
fn big_arithmetic(operator: &str, a: &Value, b: &Value, large: fn(BigInt, BigInt) -> BigInt) -> Result<Value> {
    bounded(operator, large(big(operator, a)?, big(operator, b)?))
}

fn bounded(operator: &str, result: BigInt) -> Result<Value> {
    if result.bits() > MAX_INTEGER_BITS {
        return Err(too_large(operator));
    }
    // The clock is read once in many polls, so work on a long number counts as many.
    (0..result.bits() / 64).try_for_each(|_| limits::poll())?;
    Ok(result.into())
}

pub(super) fn too_large(operator: &str) -> Error {
    let message = format!("the result of `{operator}` is too large: an integer has at most {MAX_INTEGER_BITS} bits");
    Error::of(ErrorKind::TooLarge, message)
}

/// The integer with these digits and an optional sign, unless it is past the limit. Reading more would take minutes.
pub fn parse_integer(digits: &str, radix: u32) -> Option<Value> {
    if let Ok(small) = i64::from_str_radix(digits, radix) {
        return Some(Value::Int(small));
    }
    let may_fit = digits.len() as u64 * u64::from(radix.ilog2()) <= MAX_INTEGER_BITS + 1 && !digits.contains('_');
    let number = may_fit.then(|| BigInt::parse_bytes(digits.as_bytes(), radix))??;
    (number.bits() <= MAX_INTEGER_BITS).then(|| number.into())
}

pub(super) fn plus(a: &Value, b: &Value) -> Result<Value> {
    arithmetic("+", (a, b), i64::checked_add, |a, b| a + b)
}

pub(super) fn minus(a: &Value, b: &Value) -> Result<Value> {
    arithmetic("-", (a, b), i64::checked_sub, |a, b| a - b)
}

pub(super) fn times(a: &Value, b: &Value) -> Result<Value> {
    arithmetic("*", (a, b), i64::checked_mul, |a, b| a * b)
}

pub(super) fn quotient(a: &Value, b: &Value) -> Result<Value> {
    if matches!(b, Value::Int(0)) {
        return Err(Error::new("division by zero"));
    }
    let small = |a: i64, b| a.checked_div(b).map(|_| Integer::div_floor(&a, &b));
    arithmetic("\\div", (a, b), small, |a, b| a.div_floor(&b))
}

fn remainder(a: &Value, b: &Value) -> Result<Value> {
    if !is_positive(b) {
        return Err(wrong("%", "a positive divisor", b));
    }
    arithmetic("%", (a, b), i64::checked_rem_euclid, |a, b| a.mod_floor(&b))
}

fn power(a: &Value, b: &Value) -> Result<Value> {
    if let (Value::Int(a), Value::Int(b @ 1..64)) = (a, b)
        && let Some(result) = a.checked_pow(*b as u32)
    {
        return Ok(Value::Int(result));
    }
    let (base, exponent) = (big("^", a)?, big("^", b)?);
    if exponent.is_negative() {
        return Err(wrong("^", "a natural number as its exponent", b));
    }
    if base.is_zero() && exponent.is_zero() {
        return Err(Error::new("0^0 is undefined"));
    }
    if base.bits() <= 1 {
        return Ok(if exponent.is_even() { base.abs() } else { base }.into());
    }
    match u32::try_from(exponent) {
        Ok(exponent) if (base.bits() - 1).saturating_mul(exponent.into()) <= MAX_INTEGER_BITS => {
            bounded("^", base.pow(exponent))
        }
        _ => Err(too_large("^")),
    }
}

#[inline(always)]
pub(super) fn compare(operator: &str, a: &Value, b: &Value) -> Result<Ordering> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Ok(a.cmp(b)),
        _ => Ok(big(operator, a)?.cmp(&big(operator, b)?)),
    }
}

pub(super) fn is_positive(value: &Value) -> bool {
    match value {
        Value::Int(n) => *n > 0,
        Value::Big(n) => n.is_positive(),
        _ => false,
    }
}
