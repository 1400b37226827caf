//! Bitwise, Combinatorics and Statistics.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::arguments::{natural, wrong};
use super::integers::{MAX_INTEGER_BITS, arithmetic, big, quotient, times, too_large};
use super::{Builtin, Call};
use crate::error::{Error, Result};
use crate::limits;
use crate::value::{Shape, Value};

pub(super) static BITWISE: &[Builtin] = &[
    Builtin::binary("&", |a, b| arithmetic("&", (a, b), |a, b| Some(a & b), |a, b| a & b)),
    Builtin::binary("|", |a, b| arithmetic("|", (a, b), |a, b| Some(a | b), |a, b| a | b)),
    Builtin::binary("^^", |a, b| arithmetic("^^", (a, b), |a, b| Some(a ^ b), |a, b| a ^ b)),
    Builtin::unary("Not", not),
    Builtin::binary("shiftR", |n, places| Ok((big("shiftR", n)? >> natural("shiftR", places)?).into())),
];

pub(super) static COMBINATORICS: &[Builtin] = &[
    Builtin::general("factorial", &[], |_| {
        Ok(Value::lazy_function(Shape::Naturals.into(), Arc::new(|_, n| factorial(n))))
    })
    .for_speed(),
    Builtin::binary("choose", choose),
];

pub(super) static STATISTICS: &[Builtin] = &[Builtin::general("ChiSquare", &[0, 0, 0], chi_square)];

/// Flips the bits up to the highest that is set.
fn not(value: &Value) -> Result<Value> {
    let n = big("Not", value)?;
    if n.is_negative() {
        return Err(wrong("Not", "a natural number", value));
    }
    Ok(((BigInt::one() << n.bits()) - 1_u8 - n).into())
}

fn factorial(n: &Value) -> Result<Value> {
    let n = natural("factorial", n)?;
    // n! is more than (n / 4)^n.
    if n.saturating_mul((n / 4).max(1).ilog2().into()) > MAX_INTEGER_BITS {
        return Err(too_large("factorial"));
    }
    (1..=n as i64).try_fold(Value::Int(1), |product, factor| times(&product, &Value::Int(factor)))
}

fn choose(n: &Value, k: &Value) -> Result<Value> {
    let (n, k) = (natural("choose", n)? as i64, natural("choose", k)? as i64);
    if k > n {
        return Ok(Value::Int(0));
    }
    let k = k.min(n - k);
    // The result is at least (n / k)^k.
    if k > 0 && (k as u64).saturating_mul((n / k).ilog2().into()) > MAX_INTEGER_BITS {
        return Err(too_large("choose"));
    }
    (0..k).try_fold(Value::Int(1), |ways, taken| {
        limits::poll()?;
        quotient(&times(&ways, &Value::Int(n - taken))?, &Value::Int(taken + 1))
    })
}

/// Whether Pearson's test, at the given significance, leaves standing that the counts follow the expected ones.
fn chi_square(call: &dyn Call) -> Result<Value> {
    const NAME: &str = "ChiSquare";
    let counts = |index| -> Result<Vec<f64>> {
        call.value(index)?.entries()?.map(|(_, count)| Ok(natural(NAME, count)? as f64)).collect()
    };
    let (expected, observed) = (counts(0)?, counts(1)?);
    if expected.len() < 2 || expected.len() != observed.len() || expected.contains(&0.0) {
        return Err(Error::new("`ChiSquare` needs two or more positive expected counts, and as many observed ones"));
    }
    let text = call.text(NAME, 2)?;
    let significance = text.parse::<f64>().ok().filter(|level| *level > 0.0 && *level <= 0.5);
    let significance = significance.ok_or_else(|| wrong(NAME, "a significance in (0, 0.5]", &call.string(&text)))?;
    let scale = observed.iter().sum::<f64>() / expected.iter().sum::<f64>();
    let statistic: f64 = expected.iter().zip(&observed).map(|(e, o)| (o - e * scale).powi(2) / (e * scale)).sum();
    // The function refuses a statistic of zero, which is a perfect fit.
    let freedom = (expected.len() - 1) as f64;
    let p_value = statrs::function::gamma::checked_gamma_ur(freedom / 2.0, statistic / 2.0).unwrap_or(1.0);
    Ok((p_value >= significance).into())
}
