//! The difference between two states, as the paths that changed.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use crate::ir::VarId;
use crate::value::{Kind, Seq, Set, Value, changed_entries, changed_members, dropped_front};

/// Past these, a value counts as replaced whole, since checking it afresh is no slower.
const MAX_CHANGES: usize = 128;
pub(super) const MAX_DEPTH: usize = 8;
/// A sequence no longer than this, which has not shrunk, is compared index by index.
const MAX_TUPLE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum How {
    /// The value there is another, or the last key has joined or left a set.
    Replaced,
    /// The path's last key has joined or left a function's domain.
    Entry,
}

/// The paths are worked out only if a piece asks for them, as most do not.
pub(super) struct Changes<'a> {
    pub old: &'a [Value],
    pub new: &'a [Value],
    /// The classes of reads that may have changed; see `Classes`.
    pub classes: u64,
    /// By variable: whether any invariant reads it. The others count as unchanged.
    is_read: &'a [bool],
    paths: OnceCell<Box<Paths>>,
    /// An earlier list, for its storage.
    spare: &'a Cell<Option<Box<Paths>>>,
}

#[derive(Default)]
pub(super) struct Paths {
    changes: Vec<(Range<usize>, How)>,
    keys: Vec<Value>,
    /// By variable: its part of `changes`.
    variables: Vec<Range<usize>>,
    path: Vec<Value>,
}

impl<'a> Changes<'a> {
    #[inline]
    pub fn new(
        old: &'a [Value],
        new: &'a [Value],
        classes: u64,
        is_read: &'a [bool],
        spare: &'a Cell<Option<Box<Paths>>>,
    ) -> Self {
        Changes { old, new, classes, is_read, paths: OnceCell::new(), spare }
    }

    /// The changes to one variable.
    #[inline]
    pub fn of(&self, variable: VarId) -> impl Iterator<Item = (&[Value], How)> {
        let Paths { changes, keys, variables, .. } = &**self.paths.get_or_init(|| self.list());
        changes[variables[variable.0 as usize].clone()].iter().map(|(path, how)| (&keys[path.clone()], *how))
    }

    fn list(&self) -> Box<Paths> {
        let mut paths = self.spare.take().unwrap_or_default();
        paths.changes.clear();
        paths.keys.clear();
        paths.variables.clear();
        for ((old, new), is_read) in self.old.iter().zip(self.new).zip(self.is_read) {
            let start = paths.changes.len();
            if *is_read && !old.is(new) {
                paths.differ(old, new);
            }
            paths.variables.push(start..paths.changes.len());
        }
        paths
    }
}

impl Drop for Changes<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(paths) = self.paths.take() {
            self.spare.set(Some(paths));
        }
    }
}

impl Paths {
    fn differ(&mut self, old: &Value, new: &Value) {
        let (start, keys) = (self.changes.len(), self.keys.len());
        let full = |changes: &Self| changes.changes.len() - start > MAX_CHANGES;
        match (old, new) {
            _ if self.path.len() >= MAX_DEPTH => self.note(None, How::Replaced),
            (Value::Set(old), Value::Set(new)) if kinds(old).is_some_and(|kind| kinds(new) == Some(kind)) => {
                changed_members(old, new, |member, _| {
                    if !full(self) {
                        self.note(Some(member), How::Replaced);
                    }
                });
            }
            (Value::Seq(before), Value::Seq(after)) if kept_by_shift(before, after).is_some() => {
                self.note(None, How::Replaced)
            }
            (Value::Seq(_), Value::Seq(_)) | (Value::Map(_), Value::Map(_)) => {
                changed_entries(old, new, |key, before, after| match before.zip(after) {
                    _ if full(self) => {}
                    Some((before, _)) if before.is_inline() => self.note(Some(key), How::Replaced),
                    Some((before, after)) => {
                        self.path.push(key.clone());
                        self.differ(before, after);
                        self.path.pop();
                    }
                    None => self.note(Some(key), How::Entry),
                });
            }
            _ if old == new => {}
            _ => self.note(None, How::Replaced),
        }
        if full(self) {
            self.changes.truncate(start);
            self.keys.truncate(keys);
            self.note(None, How::Replaced);
        }
    }

    #[inline]
    fn note(&mut self, last: Option<&Value>, how: How) {
        let start = self.keys.len();
        self.keys.extend_from_slice(&self.path);
        if let Some(last) = last {
            self.keys.push(last.clone());
        }
        self.changes.push((start..self.keys.len(), how));
    }
}

/// If a sequence has lost elements at its front, how many at the front of the new one were in the old one.
#[inline]
pub(super) fn kept_by_shift(old: &Seq, new: &Seq) -> Option<usize> {
    let may_have_shifted = new.len() < old.len() || (old.len() > MAX_TUPLE && old.get(0) != new.get(0));
    let dropped = may_have_shifted.then(|| dropped_front(old, new))??;
    (dropped < old.len() || new.is_empty()).then(|| old.len() - dropped)
}

/// The kind of all the members of a set, if they have one. Whether `x \in S` can be evaluated depends on it, so a
/// change of it is more than a change of members.
fn kinds(set: &Set) -> Option<Kind> {
    let kind = set.get(0)?.kind();
    (kind == set.get(set.len() - 1)?.kind()).then_some(kind)
}
