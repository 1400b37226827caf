//! How an operator written in Rust is described and called.

use std::fmt;

use super::Host;
use crate::error::Result;
use crate::value::{Names, Value};

/// An operator written in Rust.
pub struct Builtin {
    /// The parser's canonical spelling.
    pub name: &'static str,
    /// The arity of each parameter.
    pub parameters: &'static [u8],
    /// Which operator this is, for shortcuts.
    pub role: Role,
    /// Whether an evaluation can be skipped.
    pub effect: Effect,
    /// It takes lazy arguments as they are. Otherwise they are settled first.
    pub lazy: bool,
    /// TLC has Java code for it, so it replaces the definition in a user's own copy of the module. Any other is
    /// native only for speed, and the user's definition stands.
    pub overrides: bool,
    /// The code.
    pub run: Run,
}

/// The code of a [`Builtin`]. The first two forms get their arguments evaluated.
#[derive(Clone, Copy)]
pub enum Run {
    /// One value.
    Unary(fn(&Value) -> Result<Value>),
    /// Two values.
    Binary(fn(&Value, &Value) -> Result<Value>),
    /// Any arguments, evaluated on request.
    General(fn(&dyn Call) -> Result<Value>),
}

/// The operators that shortcuts know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// None of the others.
    Other,
    /// `+`
    Plus,
    /// Infix `-`
    Minus,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterOrEqual,
    /// `..`
    Range,
    /// `\cup`
    Union,
    /// `\`
    Difference,
    /// `DOMAIN`
    Domain,
    /// `Len`
    Len,
    /// `Append`
    Append,
    /// `SubSeq`
    SubSeq,
    /// `:>`
    MapsTo,
    /// `@@`
    Merge,
    /// `SetToBag`
    SetToBag,
    /// `(+)`
    BagAdd,
    /// `(-)`
    BagSubtract,
    /// `RandomElement`
    RandomElement,
    /// `RandomSubset` and `RandomSetOfSubsets`
    RandomSets,
}

/// What evaluating an operator does besides giving a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Nothing.
    Pure,
    /// It prints, uses files or the environment, or is random. A whole constant definition that calls it is still
    /// evaluated once, as in TLC.
    Once,
    /// It uses registers, a clock or the current behaviour, and is evaluated every time.
    Always,
}

/// One call of a [`Run::General`] operator.
pub trait Call {
    /// Evaluates an argument, each time it is asked.
    fn value(&self, index: usize) -> Result<Value>;
    /// Applies an argument that is an operator.
    fn apply(&self, index: usize, arguments: &[Value]) -> Result<Value>;
    /// The spec's names, for making strings.
    fn names(&self) -> &'static Names;
    /// What effects reach.
    fn host(&self) -> &dyn Host;
    /// Whether the call stands under a prime.
    fn is_primed(&self) -> bool;
}

impl Builtin {
    const fn new(name: &'static str, parameters: &'static [u8], run: Run) -> Self {
        Self { name, parameters, role: Role::Other, effect: Effect::Pure, lazy: false, overrides: true, run }
    }

    pub(super) const fn unary(name: &'static str, run: fn(&Value) -> Result<Value>) -> Self {
        Self::new(name, &[0], Run::Unary(run))
    }

    pub(super) const fn binary(name: &'static str, run: fn(&Value, &Value) -> Result<Value>) -> Self {
        Self::new(name, &[0, 0], Run::Binary(run))
    }

    pub(super) const fn general(
        name: &'static str,
        parameters: &'static [u8],
        run: fn(&dyn Call) -> Result<Value>,
    ) -> Self {
        Self::new(name, parameters, Run::General(run))
    }

    pub(super) const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub(super) const fn effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    pub(super) const fn lazy(self) -> Self {
        Self { lazy: true, ..self }
    }

    pub(super) const fn for_speed(self) -> Self {
        Self { overrides: false, ..self }
    }
}

impl fmt::Debug for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// An operator that is defined, so that modules load, and is an error that names it when evaluated.
macro_rules! refused {
    ($name:literal, $parameters:expr, $reason:literal) => {
        $crate::library::Builtin::general($name, $parameters, |_| {
            Err($crate::error::Error::new(concat!("`", $name, "` is not supported: ", $reason)))
        })
    };
}
pub(super) use refused;
