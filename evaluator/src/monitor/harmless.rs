//! Changes that keep the formulas true wherever they are made.
//!
//! If all that reads a changed item is a type such as `f \in [S -> T]`, the rest of the state does not matter. Having
//! passed once, the same change passes again.

use super::plan::{Plan, Shape};
use crate::step::Change;
use crate::value::Shape as Described;

const REMEMBERED: usize = 1 << 12;

pub(super) struct Harmless {
    /// The classes of reads of every piece but the types.
    others: u64,
    /// Numbers of changes, which start from 1. It is empty until one is noted.
    known: Vec<u64>,
}

impl Harmless {
    /// Knows of no change, and learns of none.
    pub const NONE: Harmless = Harmless { others: u64::MAX, known: Vec::new() };

    pub fn new<'a>(plans: impl Iterator<Item = &'a Plan>) -> Harmless {
        Harmless { others: plans.map(others_in).fold(0, |all, classes| all | classes), known: Vec::new() }
    }

    #[inline]
    pub fn has(&self, change: Change) -> bool {
        self.known.get(change.0 as usize % REMEMBERED) == Some(&change.0)
    }

    /// Notes that every formula held before and after a change, which touched these classes.
    #[inline]
    pub fn note(&mut self, change: Change, touched: u64) {
        if self.others != u64::MAX && touched & self.others == 0 {
            self.known.resize(REMEMBERED, 0);
            self.known[change.0 as usize % REMEMBERED] = change.0;
        }
    }
}

fn others_in(plan: &Plan) -> u64 {
    use Described::{Functions, Product, Records, Sequences};
    match &plan.shape {
        _ if plan.reads.everything => u64::MAX,
        Shape::And(parts) => parts.iter().map(others_in).fold(0, |all, classes| all | classes),
        Shape::Typed { plain: Some((_, set)), .. }
            if matches!(set.shape(), Some(Functions(..) | Records(..) | Product(_) | Sequences(_))) =>
        {
            0
        }
        _ => plan.reads.classes,
    }
}
