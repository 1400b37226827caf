//! The parts of the state that an expression may read, as paths with the enclosing quantifiers' variables in them,
//! and whether a change touches them.

use std::cell::RefCell;

use super::changes::{Changes, How};
use super::classes::{Classes, SHARED_BIT};
use crate::ir::VarId;
use crate::value::Value;

/// One key of a path. A quantifier is known by its depth, counted from 0.
#[derive(Clone, PartialEq)]
pub(super) enum Key {
    Fixed(Value),
    /// A quantifier's variable plus a number.
    Bound(usize, i64),
    /// Every index up to a quantifier's variable.
    UpTo(usize),
    Any,
}

#[derive(Clone, PartialEq)]
pub(super) struct Read {
    pub variable: VarId,
    pub path: Vec<Key>,
    /// Only the domain of the function at the path is read.
    pub domain_only: bool,
}

#[derive(Clone, Default)]
pub(super) struct Reads {
    pub paths: Vec<Read>,
    /// The bit of each path's class, and all of them together.
    bits: Vec<u64>,
    pub classes: u64,
    /// The classes tell all there is to tell of whether what is read has changed.
    exact: bool,
    /// The expression is impure, or too large to analyse.
    pub everything: bool,
    /// A bit for each quantifier whose variable is used as more than a key of a variable's path.
    pub loose: u64,
}

/// The values of a quantifier's variable for which something that was read has changed.
#[derive(Clone, Default)]
pub(super) struct Touched {
    pub all: bool,
    pub keys: smallvec::SmallVec<[Value; 4]>,
    /// Every integer from this one up.
    pub from: Option<i64>,
}

impl Touched {
    #[inline]
    pub fn has(&self, member: &Value) -> bool {
        self.all
            || self.keys.contains(member)
            || self.from.is_some_and(|from| !matches!(member, Value::Int(n) if *n < from))
    }
}

impl Reads {
    pub fn insert(&mut self, read: Read) {
        if !self.paths.contains(&read) {
            self.paths.push(read);
        }
    }

    /// Gives each path its class, which must be done before asking what is touched.
    pub fn classified(mut self, classes: &Classes) -> Reads {
        self.bits = self.paths.iter().map(|read| classes.bit_of(read)).collect();
        self.classes = self.bits.iter().fold(0, |all, bit| all | bit);
        self.exact = !self.mentions(|_| true) && self.classes & SHARED_BIT == 0;
        self
    }

    /// The paths whose class has changed.
    #[inline]
    fn suspects(&self, changes: &Changes) -> impl Iterator<Item = &Read> {
        let changed = changes.classes;
        self.paths.iter().zip(&self.bits).filter(move |(_, bit)| *bit & changed != 0).map(|(read, _)| read)
    }

    /// Whether a path has the variable of a quantifier at a depth for which `test` is true.
    pub fn mentions(&self, test: impl Fn(usize) -> bool) -> bool {
        let mut keys = self.paths.iter().flat_map(|read| &read.path);
        keys.any(|key| matches!(key, Key::Bound(depth, _) | Key::UpTo(depth) if test(*depth)))
    }

    /// Whether anything read has changed. `bound` has the values of the enclosing quantifiers' variables.
    #[inline(always)]
    pub fn touched(&self, changes: &Changes, bound: &RefCell<Vec<Value>>) -> bool {
        self.everything || (self.classes & changes.classes != 0 && (self.exact || self.meets(changes, bound)))
    }

    #[inline(never)]
    fn meets(&self, changes: &Changes, bound: &RefCell<Vec<Value>>) -> bool {
        let bound = &bound.borrow();
        self.suspects(changes).any(|read| changes.of(read.variable).any(|(path, how)| read.meets(path, how, bound)))
    }

    /// Notes the values of the next quantifier's variable for which anything read has changed.
    pub fn touch(&self, changes: &Changes, bound: &[Value], touched: &mut Touched) {
        touched.all |= self.everything;
        for read in self.suspects(changes) {
            for (path, _) in changes.of(read.variable).filter(|(path, how)| read.meets(path, *how, bound)) {
                let own = read.path.iter().zip(path).find_map(|(key, changed)| match key {
                    Key::Bound(depth, _) | Key::UpTo(depth) if *depth == bound.len() => Some((key, changed)),
                    _ => None,
                });
                let key = match own {
                    Some((Key::Bound(_, 0), changed)) => Some(changed.clone()),
                    Some((Key::Bound(_, offset), Value::Int(changed))) => changed.checked_sub(*offset).map(Value::Int),
                    Some((Key::UpTo(_), Value::Int(changed))) => {
                        touched.from = Some(touched.from.map_or(*changed, |from| from.min(*changed)));
                        continue;
                    }
                    _ => None,
                };
                match key {
                    Some(key) if touched.keys.contains(&key) => {}
                    Some(key) => touched.keys.push(key),
                    None => return touched.all = true,
                }
            }
        }
    }
}

impl Read {
    #[inline]
    pub fn meets(&self, changed: &[Value], how: How, bound: &[Value]) -> bool {
        let beyond = changed.len().saturating_sub(self.path.len());
        (!self.domain_only || beyond == 0 || (beyond == 1 && how == How::Entry))
            && self.path.iter().zip(changed).all(|(key, changed)| match (key, changed) {
                (Key::Fixed(key), _) => key == changed,
                (Key::Bound(depth, 0), _) => bound.get(*depth).is_none_or(|key| key == changed),
                (Key::Bound(depth, offset), Value::Int(changed)) => {
                    !matches!(bound.get(*depth), Some(Value::Int(key)) if key.checked_add(*offset) != Some(*changed))
                }
                (Key::UpTo(depth), Value::Int(changed)) => {
                    !matches!(bound.get(*depth), Some(Value::Int(last)) if last < changed)
                }
                _ => true,
            })
    }
}
