//! Editing whole ropes, with the newest items kept beside the tree.
//!
//! Queues, logs and sets of rising numbers grow at the end, where each edit would copy a path through the whole tree.
//! So the root of a tall rope may have just two children: a balanced tree, and a short leaf that joins it when full.

use super::Value;
use super::node::{Layout, Rope};
use std::ops::Range;

const MAX_TAIL: usize = 16;

impl Rope {
    /// The balanced tree, and the leaf beside it if there is one.
    #[inline]
    pub(super) fn body_and_tail(&self) -> (&Rope, Option<&Rope>) {
        match self.height() > 1 && self.child(1).height() == 0 {
            true => (self.child(0), Some(self.child(1))),
            false => (self, None),
        }
    }

    /// One balanced rope, then another.
    fn joined(&self, tail: &Rope, layout: Layout) -> Rope {
        if self.height() > 0 && tail.height() == 0 && (1..=MAX_TAIL).contains(&tail.len()) {
            Rope::inner(&[self, tail], layout)
        } else {
            self.concat_balanced(tail, layout)
        }
    }

    /// Drops `removed` items, none or one, at a position, and puts `added` there.
    #[inline]
    pub fn splice(&self, index: usize, removed: usize, added: Option<Value>, layout: Layout) -> Rope {
        match self.body_and_tail() {
            (body, tail) if body.height() > 0 && index >= body.len() => {
                let tail = tail.unwrap_or(&Rope::EMPTY).splice_balanced(index - body.len(), removed, added, layout);
                body.joined(&tail, layout)
            }
            (body, Some(tail)) => body.splice_balanced(index, removed, added, layout).joined(tail, layout),
            (body, None) => body.splice_balanced(index, removed, added, layout),
        }
    }

    /// The items at these positions, which must exist.
    #[inline]
    pub fn slice(&self, range: Range<usize>, layout: Layout) -> Rope {
        match self.body_and_tail() {
            (_, Some(_)) if range.len() == self.len() => self.clone(),
            (body, Some(tail)) => {
                let (edge, Range { start, end }) = (body.len(), range);
                let tail = tail.slice_balanced(start.saturating_sub(edge)..end.saturating_sub(edge), layout);
                body.slice_balanced(start.min(edge)..end.min(edge), layout).joined(&tail, layout)
            }
            (body, None) => body.slice_balanced(range, layout),
        }
    }

    pub fn concat(&self, other: &Rope, layout: Layout) -> Rope {
        match (self.body_and_tail(), other.body_and_tail()) {
            _ if other.len() == 0 => self.clone(),
            ((body, tail), (other, None)) => {
                body.joined(&tail.unwrap_or(&Rope::EMPTY).concat_balanced(other, layout), layout)
            }
            ((body, tail), (other, Some(last))) => {
                let middle = tail.unwrap_or(&Rope::EMPTY).concat_balanced(other, layout);
                body.concat_balanced(&middle, layout).joined(last, layout)
            }
        }
    }
}
