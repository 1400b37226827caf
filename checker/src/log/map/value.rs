//! The values that a filter works on. jaq's own have no bounds: these count the work done on them, and their depth.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use indexmap::IndexMap;
use jaq_json::Num;
use rustc_hash::FxBuildHasher;

use super::budget::{self, BYTES_FOR_EACH_STEP, MAX_NESTING, Stop};

/// A JSON value, though a key may be of any kind. The variants are in the order that they sort.
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Boolean(bool),
    Number(Num),
    /// Bytes that are not UTF-8 are kept, for the decoder to refuse.
    String(Rc<Vec<u8>>),
    Array(Nested<Vec<Value>>),
    Object(Nested<Members>),
}

pub type Members = IndexMap<Value, Value, FxBuildHasher>;

/// A shared collection, with a bound on how deeply it nests.
#[derive(Clone)]
pub struct Nested<T>(Rc<(T, u32)>);

impl<T> Deref for Nested<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.0
    }
}

impl<T: Clone> Nested<T>
where
    for<'a> &'a T: IntoIterator<IntoIter: ExactSizeIterator>,
{
    /// The collection, to put in values that nest at most `depth` deep.
    pub fn edit(&mut self, depth: u32) -> &mut T {
        self.count_copy();
        let (collection, bound) = Rc::make_mut(&mut self.0);
        *bound = depth_around(depth).max(*bound);
        collection
    }

    pub fn into_owned(self) -> T {
        self.count_copy();
        Rc::unwrap_or_clone(self.0).0
    }

    /// How deeply the values in it may nest.
    pub fn inner_depth(&self) -> u32 {
        self.0.1.saturating_sub(1)
    }

    fn count_copy(&self) {
        if Rc::strong_count(&self.0) > 1 {
            budget::steps(self.0.0.into_iter().len());
        }
    }
}

fn depth_around(depth: u32) -> u32 {
    if depth >= MAX_NESTING { Stop::Nesting.raise() } else { depth + 1 }
}

impl Value {
    pub fn string(bytes: impl Into<Vec<u8>>) -> Value {
        let bytes = bytes.into();
        budget::text(0, bytes.len());
        Value::String(Rc::new(bytes))
    }

    pub fn object(members: Members) -> Value {
        // A member takes several times the memory of an item.
        budget::steps(4 * members.len());
        let depth = members.iter().map(|(key, value)| key.depth().max(value.depth())).max();
        Value::Object(Nested(Rc::new((members, depth_around(depth.unwrap_or(0))))))
    }

    pub fn depth(&self) -> u32 {
        match self {
            Value::Array(items) => items.0.1,
            Value::Object(members) => members.0.1,
            _ => 0,
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Value::Null => 0,
            Value::Boolean(_) => 1,
            Value::Number(_) => 2,
            Value::String(_) => 3,
            Value::Array(_) => 4,
            Value::Object(_) => 5,
        }
    }
}

/// Where each character of a string starts.
pub fn character_starts(bytes: &[u8]) -> impl Iterator<Item = usize> {
    budget::steps(bytes.len() / BYTES_FOR_EACH_STEP);
    (0..bytes.len()).filter(|&at| at == 0 || bytes[at] & 0xc0 != 0x80)
}

/// Counts reading a number, which takes long if it has many digits.
pub fn counted(number: &Num) -> &Num {
    match number {
        Num::BigInt(big) => budget::steps(big.bits() as usize / 64),
        Num::Dec(text) => budget::steps(text.len() / 4),
        Num::Int(_) | Num::Float(_) => {}
    }
    number
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Value {
        let mut depth = 0;
        let mut all = Vec::new();
        for item in items {
            budget::step();
            depth = item.depth().max(depth);
            all.push(item);
        }
        Value::Array(Nested(Rc::new((all, depth_around(depth)))))
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value::Boolean(truth)
    }
}

impl From<isize> for Value {
    fn from(number: isize) -> Value {
        Value::Number(Num::Int(number))
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Value {
        Value::Number(Num::from_integral(number))
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Value {
        Value::Number(Num::Float(number))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::string(text)
    }
}

/// A slice, as a step of a path.
impl From<jaq_core::val::Range<Value>> for Value {
    fn from(range: jaq_core::val::Range<Value>) -> Value {
        let bounds = [("start", range.start), ("end", range.end)].into_iter();
        Value::object(bounds.filter_map(|(name, bound)| Some((Value::string(name), bound?))).collect())
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        budget::step();
        match (self, other) {
            (Value::Boolean(left), Value::Boolean(right)) => left.cmp(right),
            (Value::Number(left), Value::Number(right)) => counted(left).cmp(counted(right)),
            (Value::String(left), Value::String(right)) => {
                budget::steps(left.len().min(right.len()) / BYTES_FOR_EACH_STEP);
                left.cmp(right)
            }
            (Value::Array(left), Value::Array(right)) => left[..].cmp(&right[..]),
            (Value::Object(left), Value::Object(right)) if left.is_empty() || right.is_empty() => {
                left.len().cmp(&right.len())
            }
            (Value::Object(left), Value::Object(right)) => sorted(left).cmp(&sorted(right)),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

/// The keys in order, and their values.
fn sorted(members: &Members) -> (Vec<&Value>, Vec<&Value>) {
    let mut members: Vec<_> = members.iter().collect();
    members.sort_by_key(|(key, _)| *key);
    members.into_iter().unzip()
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        budget::step();
        match (self, other) {
            (Value::Number(left), Value::Number(right)) => counted(left) == counted(right),
            (Value::Array(left), Value::Array(right)) => Rc::ptr_eq(&left.0, &right.0) || **left == **right,
            (Value::Object(left), Value::Object(right)) => Rc::ptr_eq(&left.0, &right.0) || **left == **right,
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        budget::step();
        match self {
            Value::String(bytes) => {
                budget::steps(bytes.len() / BYTES_FOR_EACH_STEP);
                state.write(bytes);
            }
            Value::Number(number) => counted(number).hash(state),
            Value::Array(items) => items.hash(state),
            Value::Object(members) => sorted(members).hash(state),
            Value::Null | Value::Boolean(_) => state.write_u8(self.rank()),
        }
    }
}
