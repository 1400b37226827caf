//! FiniteSets.

use super::Builtin;
use crate::value::Value;

pub(super) static FINITE_SETS: &[Builtin] = &[
    Builtin::unary("IsFiniteSet", |set| Ok(set.is_finite()?.into())).lazy(),
    Builtin::unary("Cardinality", Value::cardinality).lazy(),
];
