//! How a node of a rope is laid out in memory, and how it is read.
//!
//! A node is one allocation: a header and a slice of values, its slots. A leaf's slots are its items. An inner node
//! with `w` children has the children (as `Seq`s), then where each ends (as `Int`s), then, if the rope is sorted, the
//! first item of each. So neither indexing nor searching visits a child that it does not enter.

use super::twins::Mark;
use super::{Seq, Set, Value};
use crate::limits::with_stack;
use std::cmp::Ordering;
use std::sync::atomic::AtomicU64;
use triomphe::{Arc, ThinArc};

/// A persistent B-tree of values, indexed by position. The empty one has no allocation.
#[derive(Clone, Default)]
pub(super) struct Rope(Option<ThinArc<Header, Value>>);

pub(super) struct Header {
    len: usize,
    /// Zero for a leaf.
    height: u8,
    /// How many items a leaf has, or how many children an inner node has.
    width: u8,
    /// Zero until it has been computed.
    pub digest: AtomicU64,
    /// Tells other ropes that are known to have the same items.
    pub mark: Mark,
    /// Empty except at the root of a `Map`.
    pub domain: Set,
}

/// Whether a rope's inner nodes carry the keys that searching needs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Positional,
    Sorted,
}

/// Copies of two runs of values, and perhaps one more between them. The standard adapters would not be inlined.
pub(super) struct Spliced<'a> {
    run: std::slice::Iter<'a, Value>,
    middle: Option<Value>,
    last: &'a [Value],
}

impl<'a> Spliced<'a> {
    #[inline(always)]
    pub fn new(first: &'a [Value], middle: Option<Value>, last: &'a [Value]) -> Self {
        Spliced { run: first.iter(), middle, last }
    }
}

impl Iterator for Spliced<'_> {
    type Item = Value;

    #[inline(always)]
    fn next(&mut self) -> Option<Value> {
        if self.run.len() == 0 {
            self.run = std::mem::take(&mut self.last).iter();
            if self.middle.is_some() {
                return self.middle.take();
            }
        }
        Some(self.run.next()?.clone())
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.run.len() + usize::from(self.middle.is_some()) + self.last.len();
        (len, Some(len))
    }
}

impl ExactSizeIterator for Spliced<'_> {}

/// Copies of some values, but for the one that has `after` more after it.
struct Replaced<'a> {
    items: std::slice::Iter<'a, Value>,
    after: usize,
    new: Value,
}

impl Iterator for Replaced<'_> {
    type Item = Value;

    #[inline(always)]
    fn next(&mut self) -> Option<Value> {
        let old = self.items.next()?;
        Some(if self.items.len() == self.after { std::mem::replace(&mut self.new, Value::False) } else { old.clone() })
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

impl ExactSizeIterator for Replaced<'_> {}

impl Drop for Rope {
    #[inline]
    fn drop(&mut self) {
        #[inline(never)]
        fn free(node: ThinArc<Header, Value>) {
            with_stack(|| drop(node));
        }
        if let Some(node) = self.0.take()
            && ThinArc::strong_count(&node) == 1
        {
            free(node);
        }
    }
}

impl Rope {
    pub const EMPTY: Rope = Rope(None);

    #[inline]
    fn node(len: usize, height: u8, width: usize, slots: impl ExactSizeIterator<Item = Value>) -> Rope {
        let header = Header {
            len,
            height,
            width: width as u8,
            digest: AtomicU64::new(0),
            mark: Mark::default(),
            domain: Set::default(),
        };
        Rope((len > 0).then(|| ThinArc::from_header_and_iter(header, slots)))
    }

    #[inline]
    pub fn leaf(items: impl ExactSizeIterator<Item = Value>) -> Rope {
        Rope::node(items.len(), 0, items.len(), items)
    }

    /// The parent of these nodes, which have one height. There must be at least one.
    pub fn inner(children: &[&Rope], layout: Layout) -> Rope {
        let width = children.len();
        let len = children.iter().map(|child| child.len()).sum();
        let mut end = 0;
        let slots = (0..width * if layout == Layout::Sorted { 3 } else { 2 }).map(|slot| {
            if slot < width {
                Value::Seq(Seq(children[slot].clone()))
            } else if slot < 2 * width {
                end += children[slot - width].len();
                Value::Int(end as i64)
            } else {
                children[slot - 2 * width].least().clone()
            }
        });
        Rope::node(len, children[0].height() + 1, width, slots)
    }

    /// A copy of an inner node with one child replaced by another of its height.
    pub fn with_child(&self, child: usize, new: Rope) -> Rope {
        let (width, growth) = (self.width(), new.len() as i64 - self.child(child).len() as i64);
        let len = self.len().wrapping_add_signed(growth as isize);
        let mut copy = Rope::node(len, self.height(), width, Spliced::new(self.slots(), None, &[]));
        let Some(node) = &mut copy.0 else { return copy };
        edit_slots(node, |slots| {
            for end in &mut slots[width + child..2 * width] {
                if let Value::Int(end) = end {
                    *end += growth;
                }
            }
            if let Some(least) = slots.get_mut(2 * width + child) {
                least.clone_from(new.least());
            }
            slots[child] = Value::Seq(Seq(new));
        });
        copy
    }

    /// A copy of a positional rope with one item replaced. The root keeps its domain.
    pub fn with_item(&self, index: usize, item: Value) -> Rope {
        let Some(node) = &self.0 else { return Rope::EMPTY };
        let old = &node.header.header;
        let (slot, new) = if old.height == 0 {
            (index, item)
        } else {
            let (child, start) = self.locate(index);
            (child, Value::Seq(Seq(self.child(child).with_item(index - start, item))))
        };
        let header = Header { digest: AtomicU64::new(0), mark: Mark::default(), domain: old.domain.clone(), ..*old };
        let slots = Replaced { items: node.slice.iter(), after: node.slice.len() - 1 - slot, new };
        Rope(Some(ThinArc::from_header_and_iter(header, slots)))
    }

    /// Edits an item where it is. False if that cannot be done, as the rope is tall or has another owner.
    #[inline]
    pub fn edit_item(&mut self, index: usize, edit: impl FnOnce(&mut Value)) -> bool {
        let Some(node) = self.0.as_mut().filter(|node| node.header.header.height == 0) else { return false };
        node.with_arc_mut(|node| {
            Arc::get_mut(node).is_some_and(|node| {
                *node.header_mut().digest.get_mut() = 0;
                node.header_mut().mark = Mark::default();
                node.slice_mut().get_mut(index).map(edit).is_some()
            })
        })
    }

    /// The same items, under a root that holds this domain.
    #[inline]
    pub fn with_domain(mut self, domain: Set) -> Rope {
        if self.0.as_ref().is_some_and(|node| ThinArc::strong_count(node) > 1) {
            self = Rope::node(self.len(), self.height(), self.width(), self.slots().iter().cloned());
        }
        if let Some(node) = &mut self.0 {
            node.with_arc_mut(|node| {
                Arc::get_mut(node).expect("the root is not shared").header_mut().domain = domain;
            });
        }
        self
    }

    #[inline]
    pub fn header(&self) -> Option<&Header> {
        self.0.as_ref().map(|node| &node.header.header)
    }

    /// The items, if this is a leaf.
    #[inline]
    pub fn slots(&self) -> &[Value] {
        self.0.as_ref().map_or(&[], |node| &node.slice)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.header().map_or(0, |header| header.len)
    }

    #[inline]
    pub fn height(&self) -> u8 {
        self.header().map_or(0, |header| header.height)
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.header().map_or(0, |header| header.width.into())
    }

    #[inline]
    pub fn is(&self, other: &Rope) -> bool {
        self.header().map(std::ptr::from_ref) == other.header().map(std::ptr::from_ref)
    }

    #[inline]
    pub fn child(&self, child: usize) -> &Rope {
        match &self.slots()[child] {
            Value::Seq(seq) => &seq.0,
            _ => unreachable!("an inner node starts with its children"),
        }
    }

    /// The position of a child's first item. One past the last child gives the length.
    #[inline]
    pub fn start(&self, child: usize) -> usize {
        if child == 0 { 0 } else { end_in(&self.slots()[self.width() + child - 1]) }
    }

    /// The child that holds a position, or else the last, and where it starts.
    #[inline]
    pub fn locate(&self, index: usize) -> (usize, usize) {
        locate(self.slots(), self.width(), self.len(), index)
    }

    /// The first item of a sorted rope that is not empty.
    #[inline]
    pub fn least(&self) -> &Value {
        &self.slots()[if self.height() == 0 { 0 } else { 2 * self.width() }]
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&Value> {
        if self.height() == 0 { self.slots().get(index) } else { self.items_from(index).first() }
    }

    /// The items from a position to the end of its leaf.
    pub fn items_from(&self, mut index: usize) -> &[Value] {
        let mut rope = self;
        while let Some(node) = &rope.0 {
            let (header, slots) = (&node.header.header, &node.slice);
            if header.height == 0 {
                return slots.get(index..).unwrap_or_default();
            }
            let (child, start) = locate(slots, header.width.into(), header.len, index);
            let Some(Value::Seq(child)) = slots.get(child) else { break };
            (rope, index) = (&child.0, index - start);
        }
        &[]
    }

    /// The leaf that holds a position, or else the last, and where it starts.
    pub fn leaf_at(&self, index: usize) -> (&Rope, usize) {
        let (mut node, mut offset) = (self, 0);
        while node.height() > 0 {
            let (child, start) = node.locate(index - offset);
            (node, offset) = (node.child(child), offset + start);
        }
        (node, offset)
    }

    /// A binary search of a sorted rope, with the result of `slice::binary_search_by`.
    #[inline]
    pub fn search_by(&self, compare: impl Fn(&Value) -> Ordering) -> Result<usize, usize> {
        let (mut node, mut offset) = (self, 0);
        while node.height() > 0 {
            let child = node.slots()[2 * node.width() + 1..].partition_point(|key| compare(key).is_le());
            offset += node.start(child);
            node = node.child(child);
        }
        node.slots().binary_search_by(compare).map(|index| offset + index).map_err(|index| offset + index)
    }
}

/// Edits a node that has just been made.
#[inline(always)]
fn edit_slots(node: &mut ThinArc<Header, Value>, edit: impl FnOnce(&mut [Value])) {
    node.with_arc_mut(|node| edit(Arc::get_mut(node).expect("a new node is not shared").slice_mut()));
}

#[inline(always)]
fn locate(slots: &[Value], width: usize, len: usize, index: usize) -> (usize, usize) {
    // Children are of about one size, so this is right or next to it.
    let mut child = (index.wrapping_mul(width) / len).min(width - 1);
    loop {
        let start = if child == 0 { 0 } else { end_in(&slots[width + child - 1]) };
        if index < start {
            child -= 1;
        } else if index < end_in(&slots[width + child]) || child + 1 == width {
            return (child, start);
        } else {
            child += 1;
        }
    }
}

#[inline]
fn end_in(slot: &Value) -> usize {
    match slot {
        Value::Int(end) => *end as usize,
        _ => unreachable!("an inner node's children are followed by their ends"),
    }
}
