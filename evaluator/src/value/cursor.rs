//! Walking one rope, or two side by side while stepping over the nodes that they share.

use super::node::Rope;
use super::{Seq, Value};
use smallvec::SmallVec;

/// The items of a sequence or the members of a set, in order.
#[derive(Clone)]
pub struct Iter<'a> {
    rope: &'a Rope,
    leaf: std::slice::Iter<'a, Value>,
    /// The positions that come after those of `leaf`.
    rest: std::ops::Range<usize>,
}

impl<'a> Iter<'a> {
    #[inline]
    pub(super) fn new(rope: &'a Rope) -> Self {
        let leaf = if rope.height() == 0 { rope.slots() } else { &[] };
        Iter { rope, leaf: leaf.iter(), rest: leaf.len()..rope.len() }
    }

    fn next_leaf(&mut self) -> Option<&'a Value> {
        let items = self.rope.items_from(self.rest.start);
        self.leaf = items[..items.len().min(self.rest.len())].iter();
        self.rest.start += self.leaf.len();
        self.leaf.next()
    }
}

impl<'a> Iterator for Iter<'a> {
    type Item = &'a Value;

    #[inline]
    fn next(&mut self) -> Option<&'a Value> {
        self.leaf.next().or_else(|| if self.rest.is_empty() { None } else { self.next_leaf() })
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.leaf.len() + self.rest.len();
        (len, Some(len))
    }

    fn nth(&mut self, skipped: usize) -> Option<&'a Value> {
        let Some(beyond) = skipped.checked_sub(self.leaf.len()) else { return self.leaf.nth(skipped) };
        self.leaf = [].iter();
        self.rest.start += beyond.min(self.rest.len());
        self.next()
    }
}

impl DoubleEndedIterator for Iter<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.rest.next_back().map_or_else(|| self.leaf.next_back(), |index| self.rope.get(index))
    }
}

impl ExactSizeIterator for Iter<'_> {}

/// A place in a rope, from which whole nodes can be skipped.
pub(super) struct Cursor<'a> {
    /// The rest of the leaf that the cursor is in. Empty between leaves.
    pub items: &'a [Value],
    /// The node that starts here, if the cursor is between leaves and not at the end.
    pub node: Option<&'a Rope>,
    pub position: usize,
    /// The nodes entered, each with its next child.
    parents: SmallVec<[(&'a Rope, usize); 8]>,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(rope: &'a Rope, position: usize) -> Self {
        let node = (position < rope.len()).then_some(rope);
        let mut cursor = Cursor { items: &[], node, position, parents: SmallVec::new() };
        let mut offset = position;
        while let Some(node) = cursor.node.filter(|node| offset > 0 || node.height() == 0) {
            if node.height() == 0 {
                (cursor.items, cursor.node) = (&node.slots()[offset..], None);
            } else {
                let (child, start) = node.locate(offset);
                cursor.parents.push((node, child + 1));
                (cursor.node, offset) = (Some(node.child(child)), offset - start);
            }
        }
        cursor
    }

    /// Moves into the node that starts here, if one does.
    #[inline]
    pub fn enter(&mut self) {
        let Some(node) = self.node.take() else { return };
        if node.height() == 0 {
            self.items = node.slots();
        } else {
            self.parents.push((node, 1));
            self.node = Some(node.child(0));
        }
    }

    /// Passes over items of the current leaf.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.items = &self.items[count..];
        self.position += count;
        if self.items.is_empty() {
            self.next_node();
        }
    }

    #[inline]
    fn next_node(&mut self) {
        self.node = None;
        while let Some((parent, child)) = self.parents.last_mut() {
            if *child < parent.width() {
                self.node = Some(parent.child(*child));
                *child += 1;
                return;
            }
            self.parents.pop();
        }
    }

    /// When both cursors are before a node: skips it if it is the same one, or else enters the taller.
    #[inline]
    pub fn step_with(&mut self, other: &mut Cursor) -> bool {
        let (Some(mine), Some(theirs)) = (self.node, other.node) else { return false };
        if mine.is(theirs) {
            self.position += mine.len();
            other.position += mine.len();
            self.next_node();
            other.next_node();
            return true;
        }
        if mine.height() >= theirs.height() {
            self.enter();
        }
        if theirs.height() >= mine.height() {
            other.enter();
        }
        true
    }
}

/// Goes through `count` positions of two ropes, each from its own start, until `visit` gives an answer. It is shown
/// only the pairs that are not [the same](Value::is), each with its distance from the start.
#[inline(always)]
pub(super) fn find_unshared<'a, T>(
    (left, left_start): (&'a Rope, usize),
    (right, right_start): (&'a Rope, usize),
    count: usize,
    mut visit: impl FnMut(usize, &'a Value, &'a Value) -> Option<T>,
) -> Option<T> {
    if left.height() == 0 && right.height() == 0 {
        return scan_leaves(0..count, &left.slots()[left_start..], &right.slots()[right_start..], &mut visit);
    }
    scan_tall((left, left_start), (right, right_start), count, &mut |done, left, right| {
        scan_leaves(done..count, left, right, &mut visit)
    })
}

#[inline(always)]
fn scan_leaves<'a, T>(
    positions: std::ops::Range<usize>,
    left: &'a [Value],
    right: &'a [Value],
    visit: &mut impl FnMut(usize, &'a Value, &'a Value) -> Option<T>,
) -> Option<T> {
    for index in 0..positions.len().min(left.len()).min(right.len()) {
        if !left[index].is(&right[index])
            && let Some(answer) = visit(positions.start + index, &left[index], &right[index])
        {
            return Some(answer);
        }
    }
    None
}

#[inline(never)]
fn scan_tall<'a, T>(
    (left, left_start): (&'a Rope, usize),
    (right, right_start): (&'a Rope, usize),
    count: usize,
    scan: &mut impl FnMut(usize, &'a [Value], &'a [Value]) -> Option<T>,
) -> Option<T> {
    // An edit in place leaves two ropes of one shape, which are quicker to walk without cursors.
    let mut done = 0;
    if left_start == 0
        && right_start == 0
        && let Some(answer) = scan_aligned(left, right, &mut done, count, scan)
    {
        return Some(answer);
    }
    if done >= count {
        return None;
    }
    let (mut left, mut right) = (Cursor::new(left, left_start + done), Cursor::new(right, right_start + done));
    while left.position - left_start < count {
        if left.step_with(&mut right) {
            continue;
        }
        while left.node.is_some() || right.node.is_some() {
            left.enter();
            right.enter();
        }
        if let Some(answer) = scan(left.position - left_start, left.items, right.items) {
            return Some(answer);
        }
        let run = left.items.len().min(right.items.len());
        assert!(run > 0, "both ropes have the positions asked for");
        left.advance(run);
        right.advance(run);
    }
    None
}

/// Scans the leaves that two nodes do not share, for as long as they start at the same positions. `done` is where the
/// nodes start, and is moved past what has been dealt with.
fn scan_aligned<'a, T>(
    left: &'a Rope,
    right: &'a Rope,
    done: &mut usize,
    count: usize,
    scan: &mut impl FnMut(usize, &'a [Value], &'a [Value]) -> Option<T>,
) -> Option<T> {
    let width = left.width().min(right.width());
    if left.height() != right.height() {
        return None;
    } else if left.height() == 0 {
        let start = std::mem::replace(done, *done + width);
        return scan(start, left.slots(), right.slots());
    }
    for pair in left.slots()[..width].iter().zip(right.slots()) {
        let (Value::Seq(Seq(left)), Value::Seq(Seq(right))) = pair else { break };
        let end = *done + left.len();
        if left.is(right) {
            *done = end;
        } else if let Some(answer) = scan_aligned(left, right, done, count, scan) {
            return Some(answer);
        }
        if *done != end || left.len() != right.len() || *done >= count {
            break;
        }
    }
    None
}
