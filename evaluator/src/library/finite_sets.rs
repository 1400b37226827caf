//! FiniteSets.

use super::Builtin;

pub(super) static FINITE_SETS: &[Builtin] = &[
    Builtin::unary("IsFiniteSet", |set| Ok(set.is_finite()?.into())).lazy(),
    Builtin::unary("Cardinality", |set| set.expect_one_kind().and_then(|()| set.cardinality())).lazy(),
];
