//! Sets and functions that are described rather than listed.

use super::extent::Extent;
use super::function::outside_domain;
use super::twins::Mark;
use super::{Kind, SHOWN, Set, Value};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{poll, with_stack};
use rustc_hash::FxHashMap;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The most members that a lazy set, or the domain of a lazy function, may have and still be listed.
pub const MAX_LISTED: u64 = 10_000_000;

/// The most members that [`Value::settled`] lists.
pub const MAX_SETTLED: u64 = 1 << 20;

/// No type that people write nests deeper than this.
const ORDINARY_HEIGHT: u8 = 8;

/// The condition of `{x \in S : P}`.
pub type Predicate = Arc<dyn Fn(&Value) -> Result<bool> + Send + Sync>;

/// The body of a function. It is given the function itself, for recursion, and the key.
pub type Rule = Arc<dyn Fn(&Value, &Value) -> Result<Value> + Send + Sync>;

/// What a lazy value is.
pub enum Shape {
    /// `low..high`, never empty.
    Range(i64, i64),
    /// `low..high`, never empty, where a bound does not fit 64 bits.
    WideRange(Value, Value),
    /// `Nat`.
    Naturals,
    /// `Int`.
    Integers,
    /// `STRING`.
    Strings,
    /// `TLC!Any`, of which everything is a member.
    Any,
    /// `SUBSET S`.
    PowerSet(Value),
    /// `[S -> T]`.
    Functions(Value, Value),
    /// `[a : S, b : T]`: the fields, and their sets in the same order.
    Records(Set, Box<[Value]>),
    /// `S \X T`.
    Product(Box<[Value]>),
    /// `Seq(S)`.
    Sequences(Value),
    /// `S \cup T`.
    Union(Value, Value),
    /// `S \cap T`, where `S` is the easier to list.
    Intersection(Value, Value),
    /// `S \ T`.
    Difference(Value, Value),
    /// `{x \in S : P}`.
    Filter(Value, Predicate),
    /// `[x \in S |-> e]`: the one shape that is not a set.
    Function(LazyFunction),
}

impl Shape {
    #[inline]
    fn height(&self) -> u8 {
        let around = |part: &Value| if let Value::Lazy(lazy) = part { lazy.0.height.saturating_add(1) } else { 0 };
        match self {
            Shape::PowerSet(base) | Shape::Sequences(base) | Shape::Filter(base, _) => around(base),
            Shape::Records(_, parts) | Shape::Product(parts) => parts.iter().map(around).max().unwrap_or(0),
            Shape::Functions(left, right)
            | Shape::Union(left, right)
            | Shape::Intersection(left, right)
            | Shape::Difference(left, right) => around(left).max(around(right)),
            _ => 0,
        }
    }
}

/// A function whose values are computed when they are first asked for.
pub struct LazyFunction {
    domain: Value,
    rule: Rule,
    results: Mutex<FxHashMap<Value, Value>>,
}

impl LazyFunction {
    /// The set that it is defined on.
    pub fn domain(&self) -> &Value {
        &self.domain
    }

    pub(super) fn apply(&self, itself: &Value, key: &Value) -> Result<Value> {
        // Listing a lazy key may run any rule, this one included, so it is done before the lock is taken.
        let key = key.clone().settled()?;
        let results = || self.results.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = results().get(&key) {
            return Ok(known.clone());
        }
        if !self.domain.has(&key)? {
            return Err(outside_domain(&key, &self.domain));
        }
        poll()?;
        let value = with_stack(|| (self.rule)(itself, &key))?.settled()?;
        results().insert(key, value.clone());
        Ok(value)
    }
}

/// A set or function that is described by a [`Shape`].
#[derive(Clone)]
pub struct Lazy(triomphe::Arc<Description>);

struct Description {
    shape: Shape,
    extent: Extent,
    listing: OnceLock<Value>,
    /// The digest of the shape, for a value that has no listing.
    digest: OnceLock<u64>,
    mark: Mark,
    /// How deeply descriptions nest in it.
    height: u8,
}

impl Drop for Description {
    fn drop(&mut self) {
        if !matches!(self.shape, Shape::Range(..)) {
            with_stack(|| self.shape = Shape::Any);
        }
    }
}

impl Lazy {
    /// What the value is.
    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.0.shape
    }

    /// The size of the set, or of the function's domain.
    pub(super) fn extent(&self) -> Extent {
        self.0.extent
    }

    /// The listed form, if it has been asked for before.
    pub(super) fn listing(&self) -> Option<&Value> {
        self.0.listing.get()
    }

    /// Tells other lazy values that are known to be equal.
    pub(super) fn mark(&self) -> &Mark {
        &self.0.mark
    }

    /// A hash of the description, which is what orders a value that cannot be listed.
    pub(super) fn digest_of_shape(&self) -> u64 {
        if let Some(digest) = self.0.digest.get() {
            return *digest;
        }
        // An operand's digest may run any rule, so no lock is held meanwhile.
        let (variant, operands, _) = super::order::describe(self.shape());
        let digest = with_stack(|| rustc_hash::FxBuildHasher.hash_one((variant, operands)));
        *self.0.digest.get_or_init(|| digest)
    }
}

impl From<Shape> for Value {
    fn from(shape: Shape) -> Value {
        match (Extent::of(&shape), shape) {
            (Extent::Exactly(0), Shape::Function(_)) => Value::tuple([]),
            (Extent::Exactly(0), _) => Set::default().into(),
            (_, Shape::Functions(empty, _) | Shape::Sequences(empty)) if empty.size() == Some(0) => {
                Set::from_iter([Value::tuple([])]).into()
            }
            (extent, shape) => {
                let ((listing, digest, mark), height) = (Default::default(), shape.height());
                Value::Lazy(Lazy(triomphe::Arc::new(Description { shape, extent, listing, digest, mark, height })))
            }
        }
    }
}

impl Value {
    /// `low..high`.
    pub fn range(low: &Value, high: &Value) -> Result<Value> {
        match (low, high) {
            (Value::Int(low), Value::Int(high)) => Ok(Shape::Range(*low, *high).into()),
            _ => match [low, high].into_iter().find(|bound| bound.kind() != Kind::Integer) {
                Some(bound) => Err(bound.expected("an integer")),
                None => Ok(Shape::WideRange(low.clone(), high.clone()).into()),
            },
        }
    }

    /// `SUBSET base`, for a set.
    pub fn power_set(base: Value) -> Value {
        Shape::PowerSet(base).into()
    }

    /// `[domain -> range]`, for two sets.
    pub fn function_set(domain: Value, range: Value) -> Value {
        Shape::Functions(domain, range).into()
    }

    /// `[a : S, b : T]`, with one set for each field, in the fields' order.
    pub fn record_set(fields: &Set, sets: Vec<Value>) -> Value {
        Shape::Records(fields.clone(), sets.into()).into()
    }

    /// `S \X T`, for any number of sets.
    pub fn product(sets: Vec<Value>) -> Value {
        Shape::Product(sets.into()).into()
    }

    /// The members of a set that `keep` is true of.
    pub fn lazy_filter(base: Value, keep: Predicate) -> Value {
        Shape::Filter(base, keep).into()
    }

    /// The function on a set that `rule` computes. It checks each key against the domain, and remembers results.
    pub fn lazy_function(domain: Value, rule: Rule) -> Value {
        Shape::Function(LazyFunction { domain, rule, results: Mutex::default() }).into()
    }

    /// What a lazy value is.
    #[inline]
    pub fn shape(&self) -> Option<&Shape> {
        if let Value::Lazy(lazy) = self { Some(lazy.shape()) } else { None }
    }

    /// The bounds of a lazy interval.
    #[inline]
    pub fn as_range(&self) -> Option<(i64, i64)> {
        if let Some(Shape::Range(low, high)) = self.shape() { Some((*low, *high)) } else { None }
    }

    /// Fails unless the value is a set, listed or lazy.
    #[inline]
    pub fn expect_set(&self) -> Result<()> {
        if self.kind() == Kind::Set { Ok(()) } else { Err(self.expected("a set")) }
    }

    /// The form in which a value is stored: listed, unless it may have more than [`MAX_SETTLED`] members.
    #[inline]
    pub fn settled(self) -> Result<Value> {
        if matches!(self, Value::Lazy(_)) { self.settle_lazy() } else { Ok(self) }
    }

    #[inline(never)]
    fn settle_lazy(self) -> Result<Value> {
        self.settled_view().cloned()
    }

    /// Like [`settled`](Value::settled), but it borrows.
    pub fn settled_view(&self) -> Result<&Value> {
        if self.extent().is_within(MAX_SETTLED) { self.listed() } else { Ok(self) }
    }

    /// The value itself, or the listing of a lazy one, which is made once and kept.
    pub fn listed(&self) -> Result<&Value> {
        let Value::Lazy(lazy) = self else { return Ok(self) };
        if let Some(listing) = lazy.listing() {
            return Ok(listing);
        }
        if !lazy.extent().is_within(MAX_LISTED) {
            return Err(self.unlistable());
        }
        let listing = with_stack(|| self.list(lazy.shape()))?;
        Ok(lazy.0.listing.get_or_init(|| listing))
    }

    /// Whether this is a description that nests unusually deeply.
    #[inline(always)]
    pub(super) fn is_tall(&self) -> bool {
        matches!(self, Value::Lazy(lazy) if lazy.0.height > ORDINARY_HEIGHT)
    }

    /// Polls the limits in a walk over a tall description. One whose parts are shared has exponentially many paths.
    #[inline(always)]
    pub(super) fn poll_if_tall(&self) -> Result<()> {
        if self.is_tall() { poll() } else { Ok(()) }
    }

    /// Like [`listed`](Value::listed), without the cost of saying why not.
    pub(super) fn listed_if_possible(&self) -> Option<&Value> {
        match self {
            Value::Lazy(lazy) if !lazy.extent().is_within(MAX_LISTED) => None,
            _ => self.listed().ok(),
        }
    }

    #[inline(never)]
    pub(super) fn listed_if(&self, kind: Kind) -> Result<&Value> {
        if self.kind() == kind { self.listed() } else { Ok(self) }
    }

    fn list(&self, shape: &Shape) -> Result<Value> {
        let listed = |set: &Value| set.listed().cloned();
        match shape {
            Shape::Function(function) => {
                let domain = function.domain.as_set()?;
                let values = domain.iter().map(|key| function.apply(self, key)).collect::<Result<Vec<_>>>()?;
                Ok(Value::function(domain, values))
            }
            // A constant operand keeps its listing, so the next such set shares nearly all of it.
            Shape::Union(left, right) => listed(left)?.union(right.listed()?),
            Shape::Difference(left, right) => listed(left)?.difference(right),
            _ => Ok(Set::from_sorted(self.members()?.collect::<Result<_>>()?).into()),
        }
    }

    /// The error for a lazy value that would have to be listed and cannot be.
    #[cold]
    pub fn unlistable(&self) -> Error {
        let why = match self.extent() {
            Extent::Infinite => "it is infinite".to_owned(),
            Extent::Unknown => "it may be infinite".to_owned(),
            Extent::Exactly(_) => format!("it has more than {MAX_LISTED} members"),
            Extent::AtMost(_) => format!("it may have more than {MAX_LISTED} members"),
        };
        Error::of(ErrorKind::Unlistable, format!("cannot list {}: {why}", self.abridged(SHOWN)))
    }
}
