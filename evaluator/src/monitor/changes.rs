//! The difference between two states, as the paths that changed.

use std::ops::Range;

use crate::ir::VarId;
use crate::value::{Kind, Set, Value, changed_entries, changed_members, dropped_front};

/// Past these, a value counts as replaced whole, since checking it afresh is no slower.
const MAX_CHANGES: usize = 128;
const MAX_DEPTH: usize = 8;
/// A sequence no longer than this, which has not shrunk, is compared index by index.
const MAX_TUPLE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum How {
    Replaced,
    /// The path's last key has joined or left a function's domain.
    Entry,
    /// The path's last key has joined or left a set.
    Member {
        added: bool,
    },
    /// The sequence has lost elements at its front. This many at the front of the new one were in the old one.
    Shifted {
        kept: usize,
    },
}

#[derive(Default)]
pub(super) struct Changes {
    changes: Vec<(Range<usize>, How)>,
    keys: Vec<Value>,
    /// By variable: its part of `changes`.
    variables: Vec<Range<usize>>,
    /// The classes of reads that may have changed; see `Classes`.
    pub classes: u64,
    path: Vec<Value>,
}

impl Changes {
    /// Compares the variables that anything `is_read` of. The others count as unchanged.
    #[inline]
    pub fn compare(&mut self, old: &[Value], new: &[Value], is_read: impl Fn(usize) -> bool) {
        self.changes.clear();
        self.keys.clear();
        self.variables.clear();

        for (variable, (old, new)) in old.iter().zip(new).enumerate() {
            let start = self.changes.len();
            if !old.is(new) && is_read(variable) {
                self.differ(old, new);
            }

            self.variables.push(start..self.changes.len());
        }
    }

    /// The variables that changed.
    #[inline]
    pub fn variables(&self) -> impl Iterator<Item = VarId> {
        (0..).map(VarId).zip(&self.variables).filter(|(_, changes)| !changes.is_empty()).map(|(variable, _)| variable)
    }

    /// The changes to one variable.
    #[inline]
    pub fn of(&self, variable: VarId) -> impl Iterator<Item = (&[Value], How)> {
        let changes = &self.changes[self.variables[variable.0 as usize].clone()];
        changes.iter().map(|(path, how)| (&self.keys[path.clone()], *how))
    }

    fn differ(&mut self, old: &Value, new: &Value) {
        let (start, keys) = (self.changes.len(), self.keys.len());
        let full = |changes: &Self| changes.changes.len() - start > MAX_CHANGES;
        match (old, new) {
            _ if self.path.len() >= MAX_DEPTH => self.note(None, How::Replaced),
            (Value::Set(old), Value::Set(new)) if kinds(old).is_some_and(|kind| kinds(new) == Some(kind)) => {
                changed_members(old, new, |member, added| {
                    if !full(self) {
                        self.note(Some(member), How::Member { added });
                    }
                });
            }
            (Value::Seq(before), Value::Seq(after))
                if (after.len() < before.len() || (before.len() > MAX_TUPLE && before.get(0) != after.get(0)))
                    && let Some(dropped) = dropped_front(before, after)
                    && (dropped < before.len() || after.is_empty()) =>
            {
                self.note(None, How::Shifted { kept: before.len().saturating_sub(dropped) });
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

/// The kind of all the members of a set, if they have one. Whether `x \in S` can be evaluated depends on it, so a
/// change of it is more than a change of members.
fn kinds(set: &Set) -> Option<Kind> {
    let kind = set.get(0)?.kind();
    (kind == set.get(set.len() - 1)?.kind()).then_some(kind)
}
