//! Type invariants, such as `f \in [S -> T]`, checked only along the paths that changed.

use super::changes::How;
use super::proof::Prover;
use super::reads::Read;
use crate::error::Result;
use crate::eval::{Env, Spare};
use crate::ir::{Expr, Kind};
use crate::value::{Shape, Value};

impl Prover<'_> {
    /// Whether `value \in set` or `value \subseteq set` still holds, where `value` is at `place` and the set is unchanged.
    pub(super) fn renew_type(&self, formula: Expr, place: &Read, value: Expr, set: Expr, env: &Env) -> Result<bool> {
        let (value_spare, set_spare) = (Spare::default(), Spare::default());
        let (value, set) = (self.new.view(value, env, &value_spare)?, self.new.lazy_view(set, env, &set_spare)?);
        for (path, how) in self.changes.of(place.variable) {
            if !place.meets(path, how, &self.bound.borrow()) {
                continue;
            }
            let fits = match (&formula.kind, path.get(place.path.len()..), how) {
                (Kind::In(..), Some(path @ [_, ..]), _) | (Kind::In(..), Some(path), How::Shifted { .. }) => {
                    fits(set, value, path, how)?
                }
                (Kind::SubsetEq(..), Some([member]), How::Member { added }) => !added || set.contains(member)?,
                _ => return self.new.truth(formula, env),
            };
            if !fits {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Whether a value that was in a set still is, as far as one change at `path` below it goes.
fn fits(set: &Value, value: &Value, path: &[Value], how: How) -> Result<bool> {
    let (part, key, rest) = match (set.shape(), path, how) {
        (Some(Shape::PowerSet(base)), [member], How::Member { added }) => return Ok(!added || base.contains(member)?),
        (Some(Shape::Sequences(base)), [index], How::Entry) => {
            return value.get(index).map_or(Ok(true), |new| base.contains(new));
        }
        (Some(Shape::Sequences(base)), [], How::Shifted { kept }) => {
            let items = value.as_seq()?;
            return items
                .slice(kept.min(items.len())..items.len())
                .iter()
                .try_fold(true, |all, new| Ok(all && base.contains(new)?));
        }
        (_, [_], How::Entry | How::Member { .. }) => return set.contains(value),
        (Some(Shape::Functions(_, part) | Shape::Sequences(part)), [key, rest @ ..], _) => (Some(part), key, rest),
        (Some(Shape::Records(fields, parts)), [key, rest @ ..], _) => {
            (fields.position(key).map(|at| &parts[at]), key, rest)
        }
        _ => return set.contains(value),
    };
    part.zip(value.get(key)).map_or(Ok(false), |(part, inner)| fits(part, inner, rest, how))
}
