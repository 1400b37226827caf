//! What a look ahead finds out: that one of a few bound variables has one of a few values.

use smallvec::SmallVec;

use crate::value::Value;

/// Tells apart the variables that have no value yet.
pub(super) type Tag = u32;

/// A variable about which nothing is asked.
pub(super) const OTHER: Tag = 0;
/// The variable being narrowed. Those of the quantifiers inside it have greater tags.
pub(super) const SOUGHT: Tag = 1;

/// "This variable has this value."
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pick {
    pub variable: Tag,
    pub value: Value,
}

pub(super) type Picks = SmallVec<[Pick; 1]>;

/// One of these is true of every step that matches. None if nothing is known.
pub(super) type Candidates = Option<Picks>;

/// "This variable has one of these values."
pub(super) fn one_of(variable: Tag, values: impl IntoIterator<Item = Value>) -> Picks {
    values.into_iter().map(|value| Pick { variable, value }).collect()
}

fn are_about(picks: &[Pick], variable: Tag) -> bool {
    picks.iter().all(|pick| pick.variable == variable)
}

/// What follows from every limit together. It stops asking once at most one member is left.
pub(super) fn all_of(limits: impl Iterator<Item = Candidates>) -> Candidates {
    let mut allowed: Candidates = None;
    for picks in limits.flatten() {
        let picks = match allowed.take() {
            Some(earlier) => both(earlier, picks),
            None => picks,
        };
        let is_settled = picks.len() <= 1 && are_about(&picks, SOUGHT);
        allowed = Some(picks);
        if is_settled {
            break;
        }
    }
    allowed
}

/// Limits on one variable intersect. Of any others, the more useful is kept.
fn both(mut first: Picks, mut second: Picks) -> Picks {
    if first.first().is_some_and(|pick| are_about(&first, pick.variable) && are_about(&second, pick.variable)) {
        first.sort();
        second.retain(|pick| first.binary_search(pick).is_ok());
        return second;
    }
    std::cmp::min_by_key(first, second, |picks| (!are_about(picks, SOUGHT), picks.len()))
}

/// What follows from some alternative.
pub(super) fn any_of(mut alternatives: impl Iterator<Item = Candidates>) -> Candidates {
    alternatives.try_fold(Picks::new(), |mut allowed, picks| {
        match picks? {
            picks if allowed.is_empty() => allowed = picks,
            picks => allowed.extend(picks),
        }
        Some(allowed)
    })
}
