//! The instruction set.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::fragment::Fragment;
use super::index::Index;
use super::registers::Register;
use crate::error::Result;
use crate::ir::Expr;
use crate::library::Builtin;
use crate::value::{Name, Set, Value};

/// An operation that gives a value puts it `into` a register. A test goes on at `jump` if its outcome is `when`.
pub(super) struct Instruction<Q> {
    pub op: Op<Q>,
    pub into: Register,
    pub when: bool,
    pub jump: u32,
}

#[repr(u8)]
pub(crate) enum Op<Q> {
    Copy(Register),
    /// A constant expression that had not been needed when the program was made, and whether it has been since.
    Constant(Expr, Cell<bool>),
    /// `f[a]`.
    Apply(Register, Register),
    /// `f[a][b]`, which counts no reference to `f[a]`.
    ApplyTwice(Register, Register, Register),
    /// `r.name`, with where that field was last found.
    Field(Register, Name, Cell<u8>),
    /// `f[a].name`.
    FieldAt(Register, Register, Name, Cell<u8>),
    /// `[f EXCEPT ![a][b] = value]`.
    Except(Register, Register, Box<[Register]>),
    /// The same on the register that it writes, in place as far as nothing else refers to the function.
    Edit(Register, Box<[Register]>),
    Add(Register, Register),
    Subtract(Register, Register),
    /// With whether the operator takes lazy values.
    Unary(bool, Register, fn(&Value) -> Result<Value>),
    Binary(bool, Register, Register, fn(&Value, &Value) -> Result<Value>),
    General(&'static Builtin, Box<[Register]>),
    Tuple(Box<[Register]>),
    Singleton(Register),
    Set(Box<[Register]>),
    Record(Set, Box<[Register]>),
    /// An item of a tuple, and how many that must have.
    Component(Register, u32, u32),
    Interpret(Box<Fragment>),

    /// Starts to gather values over a set, which may be lazy only up to this size. It gives a mark.
    Mark(Register, u64),
    /// Gives up on a set whose many members would all be built for a search that may end at the first.
    Search(Register),
    Gather(Register),
    /// What has been gathered since a mark, as a set.
    GatheredSet(Register),
    /// The same, as a function on this domain.
    GatheredFunction(Register, Register),

    IsTrue(Register),
    Equal(Register, Register),
    Less(Register, Register),
    /// `member \in set`.
    Contains(Register, Register),
    /// The same, where a value of another kind is simply absent.
    Has(Register, Register),
    /// `member \in low..high`.
    InRange(Register, Register, Register),
    Subset(Register, Register),
    /// Whether a set has a member at the position in the second register. If so it gives it, and counts on.
    Next(Register, Register, RefCell<(usize, Set)>),
    /// Whether a set is worth indexing.
    IsLarge(Register),
    /// Whether the index finds few members of a set. If so it gives them.
    Narrow(Register, Box<Index>),
    /// A test that the program's caller decides.
    Ask(Q),

    Jump,
    /// Runs the code at `jump` as far as its `Return`, unless this thunk already has its value.
    Force(u32),
    Return(u32),
    /// These thunks' scope begins anew.
    Forget(Range<u32>),
    GiveUp,
    End(bool),
}
