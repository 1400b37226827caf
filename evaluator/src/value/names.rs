//! The strings and model values that a spec has.

use super::{Value, digest, text};
use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A word of a spec or its cfg. Names are equal by address and ordered by first appearance.
#[derive(Clone, Copy)]
pub struct Name(&'static Entry);

struct Entry {
    rank: usize,
    digest: u64,
    text: &'static str,
    model_type: Option<u8>,
    is_model_value: AtomicBool,
}

impl Name {
    /// How it is spelt.
    #[inline]
    pub fn text(self) -> &'static str {
        self.0.text
    }

    /// Whether a model value has this name.
    #[inline]
    pub fn is_model_value(self) -> bool {
        self.0.is_model_value.load(Relaxed)
    }

    /// The type that a model value of this name has: the `p` of `p_1`.
    #[inline]
    pub(super) fn model_type(self) -> Option<u8> {
        self.0.model_type
    }

    #[inline]
    pub(super) fn digest(self) -> u64 {
        self.0.digest
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl Ord for Name {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.rank.cmp(&other.0.rank)
    }
}

impl PartialOrd for Name {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.digest());
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.text())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.text())
    }
}

/// The names of one spec. They live as long as the process.
///
/// Every name must be interned before [`Names::string`] is first asked for its text: a string has one representation.
#[derive(Debug, Default)]
pub struct Names(FxHashMap<&'static str, Name>);

impl Names {
    /// The name with this text. A new one sorts after all the earlier ones.
    pub fn intern(&mut self, text: &str) -> Name {
        self.get(text).unwrap_or_else(|| {
            let text: &'static str = Box::leak(text.into());
            let digest = digest::of_bytes(text.as_bytes());
            let model_type = if let [letter, b'_', _, ..] = text.as_bytes() { Some(*letter) } else { None };
            let entry = Entry { rank: self.0.len(), digest, text, model_type, is_model_value: AtomicBool::new(false) };
            let name = Name(Box::leak(Box::new(entry)));
            self.0.insert(text, name);
            name
        })
    }

    /// Declares a model value.
    pub fn add_model_value(&mut self, text: &str) -> Value {
        let name = self.intern(text);
        name.0.is_model_value.store(true, Relaxed);
        Value::Model(name)
    }

    /// The name with this text, if the spec has it.
    #[inline]
    pub fn get(&self, text: &str) -> Option<Name> {
        self.0.get(text).copied()
    }

    /// The string with this text. There is no other way to make one at run time.
    #[inline]
    pub fn string(&self, text: &str) -> Value {
        self.get(text).map_or_else(|| text::unnamed(text), Value::Name)
    }

    /// The model value with this name, if there is one.
    pub fn model_value(&self, text: &str) -> Option<Value> {
        self.get(text).filter(|name| name.is_model_value()).map(Value::Model)
    }
}
