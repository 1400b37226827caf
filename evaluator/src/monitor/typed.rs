//! Type invariants, such as `f \in [S -> T]`, checked only where two values differ.

use super::changes::{MAX_DEPTH, kept_by_shift};
use super::proof::Prover;
use crate::error::Result;
use crate::eval::{Env, Spare};
use crate::ir::{Expr, Kind};
use crate::value::{Set, Shape, Value, changed_members, each_unshared};

impl Prover<'_> {
    /// Whether `value \in set` or `value \subseteq set` certainly still holds, where the set is unchanged.
    #[inline(never)]
    pub(super) fn renew_type(&self, formula: Expr, value: Expr, set: Expr, env: &Env) -> Result<bool> {
        let spares: [Spare; 3] = Default::default();
        let (old, new) = (self.old.view(value, env, &spares[0])?, self.new.view(value, env, &spares[1])?);
        let set = self.new.lazy_view(set, env, &spares[2])?;
        match (&formula.kind, old, new) {
            (Kind::In(..), ..) => Ok(still_fits(set, old, new, MAX_DEPTH)),
            (_, Value::Set(old), Value::Set(new)) => Ok(added_fit(set, old, new)),
            _ => new.is_subset(set),
        }
    }
}

#[inline(never)]
fn fits(set: &Value, value: &Value) -> bool {
    matches!(set.has(value), Ok(true))
}

fn added_fit(set: &Value, old: &Set, new: &Set) -> bool {
    let mut all = true;
    changed_members(old, new, |member, added| all &= !added || fits(set, member));
    all
}

/// Whether `new` is certainly in a set that `old` is in.
#[inline]
pub(super) fn still_fits(set: &Value, old: &Value, new: &Value, depth: usize) -> bool {
    match set.shape() {
        Some(shape) if depth > 0 && !new.is_inline() => {
            parts_fit(shape, old, new, depth - 1).unwrap_or_else(|| fits(set, new))
        }
        _ => fits(set, new),
    }
}

/// None if the two cannot be compared part by part.
fn parts_fit(shape: &Shape, old: &Value, new: &Value, depth: usize) -> Option<bool> {
    Some(match (shape, old, new) {
        (Shape::PowerSet(base), Value::Set(old), Value::Set(new)) => added_fit(base, old, new),
        (Shape::Functions(_, range), ..) => {
            let (before, after) = old.values_beside(new)?;
            each_unshared(before, after, |_, old, new| still_fits(range, old, new, depth))
        }
        (Shape::Records(_, sets) | Shape::Product(sets), ..) => {
            let (before, after) = old.values_beside(new)?;
            each_unshared(before, after, |position, old, new| still_fits(&sets[position], old, new, depth))
        }
        (Shape::Sequences(base), Value::Seq(before), Value::Seq(after)) => {
            let kept = kept_by_shift(before, after);
            (kept.is_some() || each_unshared(before, after, |_, old, new| still_fits(base, old, new, depth)))
                && after.iter().skip(kept.unwrap_or(before.len())).all(|new| fits(base, new))
        }
        _ => return None,
    })
}
