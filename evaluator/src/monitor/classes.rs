//! The reads of all the invariants, with the quantifiers' variables left out, as a tree of paths for each variable.
//!
//! Each class of reads has a bit. Two states are compared along the tree once, after which most pieces are seen to be
//! untouched by testing a mask.

use std::cell::RefCell;

use super::reads::{Key, Read};
use crate::value::{Value, each_unshared};

/// The bit of every class past the 63rd.
pub(super) const SHARED_BIT: u64 = 1 << 63;

/// A function with this many new values, such as a queue that has moved on, is not compared further.
const MAX_COMPARED: usize = 16;

/// The classes at and below one path.
#[derive(Clone, Default)]
struct Branch {
    /// The class that reads the whole value there, and the one that reads only its domain.
    whole: u64,
    domain: u64,
    all: u64,
    fixed: Vec<(Value, Branch)>,
    any: Option<Box<Branch>>,
}

pub(super) struct Classes {
    /// By variable, and how many classes there are.
    tree: RefCell<(Vec<Branch>, u32)>,
}

impl Classes {
    pub fn new(variables: usize) -> Self {
        Classes { tree: RefCell::new((vec![Branch::default(); variables], 0)) }
    }

    pub fn bit_of(&self, read: &Read) -> u64 {
        let (variables, count) = &mut *self.tree.borrow_mut();
        variables[read.variable.0 as usize].add(&read.path, read.domain_only, count)
    }

    /// By variable: whether any class reads it.
    pub fn read_variables(&self) -> Vec<bool> {
        self.tree.borrow().0.iter().map(|branch| branch.all != 0).collect()
    }

    /// The classes that may read another value in one state than in the other.
    #[inline]
    pub fn touched(&mut self, old: &[Value], new: &[Value]) -> u64 {
        let variables = self.tree.get_mut().0.iter().zip(old.iter().zip(new));
        let changed = variables.filter(|(branch, (old, new))| branch.all != 0 && !old.is(new));
        changed.fold(0, |touched, (branch, (old, new))| touched | branch.touched(old, new))
    }
}

impl Branch {
    fn add(&mut self, path: &[Key], domain_only: bool, count: &mut u32) -> u64 {
        let bit = match path {
            [] => {
                let bit = if domain_only { &mut self.domain } else { &mut self.whole };
                if *bit == 0 {
                    *bit = 1 << (*count).min(63);
                    *count += 1;
                }
                *bit
            }
            [Key::Fixed(key), path @ ..] => {
                let index = self.fixed.iter().position(|(other, _)| other == key).unwrap_or_else(|| {
                    self.fixed.push((key.clone(), Branch::default()));
                    self.fixed.len() - 1
                });
                self.fixed[index].1.add(path, domain_only, count)
            }
            [_, path @ ..] => self.any.get_or_insert_default().add(path, domain_only, count),
        };
        self.all |= bit;
        bit
    }

    #[inline]
    fn touched(&self, old: &Value, new: &Value) -> u64 {
        if self.all == self.whole { self.all } else { self.touched_below(old, new) }
    }

    #[inline]
    fn fixed_at(&self, function: &Value, position: usize) -> Option<&Branch> {
        let branch = match function {
            Value::Map(map) => {
                let key = map.domain().get(position)?;
                self.fixed.iter().find(|(other, _)| key == other)
            }
            _ => {
                self.fixed.iter().find(|(other, _)| matches!(other, Value::Int(index) if *index == position as i64 + 1))
            }
        };
        Some(&branch?.1)
    }

    fn touched_below(&self, old: &Value, new: &Value) -> u64 {
        let Some((before, after)) = old.values_beside(new) else { return self.all };
        let (mut touched, mut compared) = (self.whole, 0);
        let is_complete = each_unshared(before, after, |position, before, after| {
            if let Some(any) = &self.any {
                touched |= any.touched(before, after);
            }
            if !self.fixed.is_empty()
                && let Some(branch) = self.fixed_at(old, position)
            {
                touched |= branch.touched(before, after);
            }
            compared += 1;
            compared < MAX_COMPARED
        });
        if is_complete { touched } else { self.all }
    }
}
