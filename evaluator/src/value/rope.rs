//! Building and editing balanced ropes. Other modules edit through `tail.rs`.
//!
//! All leaves are at one depth, and every node but the root is at least a quarter full.

use super::Value;
use super::node::{Layout, Rope, Spliced};
use smallvec::SmallVec;
use std::cmp::Ordering;
use std::ops::Range;

const MAX_ITEMS: usize = 32;
const MAX_CHILDREN: usize = 16;

type Children<'a> = SmallVec<[&'a Rope; 2 * MAX_CHILDREN]>;

/// The sizes of the fewest runs of at most `most` that `total` divides into, as even as they can be.
fn runs(total: usize, most: usize) -> impl Iterator<Item = usize> {
    let count = total.div_ceil(most);
    (0..count).map(move |run| total / count + usize::from(run < total % count))
}

impl Rope {
    #[inline]
    pub fn build(items: impl ExactSizeIterator<Item = Value>, layout: Layout) -> Rope {
        if items.len() <= MAX_ITEMS { Rope::leaf(items) } else { Rope::build_tall(items, layout) }
    }

    fn build_tall(mut items: impl ExactSizeIterator<Item = Value>, layout: Layout) -> Rope {
        crate::limits::charge(items.len() * size_of::<Value>());
        // Full nodes are quickest to search. Half-full ones are quicker to copy, which is what `EXCEPT` does.
        let slack = if layout == Layout::Sorted { 1 } else { 2 };
        let mut level: Vec<Rope> =
            runs(items.len(), MAX_ITEMS / slack).map(|run| Rope::leaf(items.by_ref().take(run))).collect();
        while level.len() > 1 {
            let mut nodes = level.iter();
            let parent = |run| Rope::inner(&nodes.by_ref().take(run).collect::<Children>(), layout);
            level = runs(level.len(), MAX_CHILDREN / slack).map(parent).collect();
        }
        level.pop().unwrap_or_default()
    }

    /// The rope of up to twice as many siblings as fit one node.
    fn over(siblings: &[&Rope], layout: Layout) -> Rope {
        match siblings {
            [] => Rope::EMPTY,
            [only] => Rope::clone(only),
            _ if siblings.len() <= MAX_CHILDREN => Rope::inner(siblings, layout),
            _ => {
                let (left, right) = siblings.split_at(siblings.len() / 2);
                Rope::inner(&[&Rope::inner(left, layout), &Rope::inner(right, layout)], layout)
            }
        }
    }

    /// The rope of up to twice as many items as fit one leaf.
    fn of_runs(first: &[Value], middle: Option<Value>, last: &[Value], layout: Layout) -> Rope {
        let mut items = Spliced::new(first, middle, last);
        if items.len() <= MAX_ITEMS {
            return Rope::leaf(items);
        }
        let half = items.len() / 2;
        Rope::inner(&[&Rope::leaf(items.by_ref().take(half)), &Rope::leaf(items)], layout)
    }

    fn children(&self, range: Range<usize>) -> impl Iterator<Item = &Rope> {
        range.map(|child| self.child(child))
    }

    fn capacity(&self) -> usize {
        if self.height() == 0 { MAX_ITEMS } else { MAX_CHILDREN }
    }

    fn can_be_a_child(&self) -> bool {
        self.width() >= self.capacity() / 4
    }

    /// Some of this node's children, then any rope, then more of its children.
    fn around(&self, before: Range<usize>, middle: &Rope, after: Range<usize>, layout: Layout) -> Rope {
        let mut siblings: Children = self.children(before).collect();
        if middle.height() + 1 == self.height() && middle.can_be_a_child() {
            siblings.push(middle);
        } else if middle.height() == self.height() {
            siblings.extend(middle.children(0..middle.width()));
        } else {
            let right = Rope::over(&self.children(after).collect::<Children>(), layout);
            return Rope::over(&siblings, layout).concat_balanced(middle, layout).concat_balanced(&right, layout);
        }
        siblings.extend(self.children(after));
        Rope::over(&siblings, layout)
    }

    pub fn concat_balanced(&self, other: &Rope, layout: Layout) -> Rope {
        if self.len() == 0 || other.len() == 0 {
            return if self.len() == 0 { other } else { self }.clone();
        }
        let (width, other_width) = (self.width(), other.width());
        match self.height().cmp(&other.height()) {
            Ordering::Greater => {
                self.around(0..width - 1, &self.child(width - 1).concat_balanced(other, layout), 0..0, layout)
            }
            Ordering::Less => other.around(0..0, &self.concat_balanced(other.child(0), layout), 1..other_width, layout),
            _ if width + other_width > self.capacity() && self.can_be_a_child() && other.can_be_a_child() => {
                Rope::inner(&[self, other], layout)
            }
            _ if self.height() == 0 => Rope::of_runs(self.slots(), None, other.slots(), layout),
            _ => self.around(0..width, other, 0..0, layout),
        }
    }

    /// Drops `removed` items, none or one, at a position, and puts `added` there.
    pub fn splice_balanced(&self, index: usize, removed: usize, added: Option<Value>, layout: Layout) -> Rope {
        if self.height() == 0 {
            return Rope::of_runs(&self.slots()[..index], added, &self.slots()[index + removed..], layout);
        }
        let (child, start) = self.locate(index);
        let edited = self.child(child).splice_balanced(index - start, removed, added, layout);
        if edited.height() + 1 == self.height() && edited.can_be_a_child() {
            return self.with_child(child, edited);
        }
        self.around(0..child, &edited, child + 1..self.width(), layout)
    }

    /// The items at these positions, which must exist.
    pub fn slice_balanced(&self, Range { start, end }: Range<usize>, layout: Layout) -> Rope {
        if start >= end {
            return Rope::EMPTY;
        }
        if end - start == self.len() {
            return self.clone();
        }
        if self.height() == 0 {
            return Rope::of_runs(&self.slots()[start..end], None, &[], layout);
        }
        let ((first, first_start), (last, last_start)) = (self.locate(start), self.locate(end - 1));
        if first == last {
            return self.child(first).slice_balanced(start - first_start..end - first_start, layout);
        }
        let front = self.child(first).slice_balanced(start - first_start..self.child(first).len(), layout);
        let back = self.child(last).slice_balanced(0..end - last_start, layout);
        if back.is(self.child(last)) {
            self.around(0..0, &front, first + 1..last + 1, layout)
        } else if front.is(self.child(first)) {
            self.around(first..last, &back, 0..0, layout)
        } else {
            self.around(0..0, &front, first + 1..last, layout).concat_balanced(&back, layout)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_balance(rope: &Rope) {
        assert!(rope.width() <= rope.capacity());
        if rope.height() > 0 {
            assert!(rope.width() >= 2);
            for child in rope.children(0..rope.width()) {
                assert!(child.can_be_a_child() && child.height() + 1 == rope.height());
                check_balance(child);
            }
        }
    }

    #[test]
    fn edits_keep_the_tree_balanced() {
        let (mut random, layout) = (fastrand::Rng::with_seed(1), Layout::Positional);
        let mut rope = Rope::build((0..5000usize).map(Value::from), layout);
        for round in 0..20_000 {
            let (len, index) = (rope.len(), random.usize(0..rope.len()));
            rope = match random.u8(0..4) {
                _ if round < 12_000 => rope.splice(len, 0, Some(Value::True), layout).slice(1..len + 1, layout),
                0 => rope.splice(index, 0, Some(Value::True), layout),
                1 => rope.splice(index, 1, None, layout),
                _ => rope.slice(index..len, layout).concat(&rope.slice(0..index, layout), layout),
            };
            check_balance(rope.body_and_tail().0);
        }
    }
}
