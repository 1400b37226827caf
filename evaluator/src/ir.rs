//! The compiled form of a spec: a tree with every name resolved.
//!
//! Nodes are shared freely and captured by lazy values, so they are allocated once and live until the process ends.

use tlatrace_parser::Span;

use crate::library::{Builtin, Role};
use crate::value::{Name, Value};

/// A compiled expression.
pub type Expr = &'static Node;

/// A test, and what applies if it is true.
pub type Arm = (Expr, Expr);

/// An index into `Spec::variables`, and into a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VarId(pub u32);

/// An index into `Spec::constants`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstId(pub u32);

/// An index into `Spec::definitions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefId(pub u32);

/// An index into `Spec::locals`. Every parameter, bound variable and `LET` value of a spec has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(pub u32);

/// Locals that are bound together, in one frame. Their ids are consecutive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Locals {
    pub first: LocalId,
    pub count: u32,
}

/// An instance of a module. The default is the root module, which has no parameters.
#[derive(Clone, Copy, Debug, Default)]
pub struct Instance {
    pub id: u32,
    /// How many constants and variables it substitutes for.
    pub parameters: u32,
}

/// One of an instance's parameters.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub instance: u32,
    pub index: u32,
}

/// How much of a behaviour an expression looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Constant,
    State,
    Action,
    Temporal,
}

/// One node of an expression.
#[derive(Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
    /// Below `Spec::node_count`, for tables that are indexed by node.
    pub id: u32,
    /// Never too low. It looks through calls and `LET` values; free parameters and bound variables count as constants.
    pub level: Level,
    /// Evaluating it may have an effect, or give another value next time, so no shortcut may skip it.
    pub impure: bool,
}

/// A named operator or a `LAMBDA`.
#[derive(Clone, Debug)]
pub struct Definition {
    /// As the root module would write it: `Op` or `Inst!Op`.
    pub name: String,
    /// The name, at the place that defines it.
    pub span: Span,
    pub parameters: Locals,
    /// Any local of the innermost frame that the definition uses, if there is one. A call finds that frame among the
    /// caller's, and the body sees it and its parents.
    pub outer: Option<LocalId>,
    pub body: Expr,
}

/// `x \in S` or `<<x, y>> \in S`: one frame. `x, y \in S` is two of these.
#[derive(Clone, Copy, Debug)]
pub struct Binder {
    pub locals: Locals,
    pub tuple: bool,
    /// Absent in `\E x : P` and `CHOOSE x : P`.
    pub set: Option<Expr>,
}

/// `![a].b = value` in an `EXCEPT`.
#[derive(Debug)]
pub struct Update {
    pub path: Box<[Expr]>,
    /// What `@` compiles to, if `value` uses it: a frame of its own.
    pub old: Option<LocalId>,
    pub value: Expr,
}

/// What a node computes.
#[derive(Debug)]
pub enum Kind {
    Literal(Value),
    Constant(ConstId),
    Variable(VarId),
    Local(LocalId),
    /// A constant expression with no free locals, evaluated at most once for each model. The number is below
    /// `Spec::once_count`; every use of one definition shares it.
    Once(u32, Expr),

    Call(DefId, Box<[Expr]>),
    /// A call of a parameter that is an operator.
    CallLocal(LocalId, Box<[Expr]>),
    /// An operator passed as an argument. A parameter that is passed on is a `Local`.
    Operator(DefId),
    Builtin(&'static Builtin, Box<[Expr]>),
    /// One frame of lazy values, each of which sees the whole frame. It also binds the parameters of an instance
    /// around a call into it.
    Let(Locals, Box<[Expr]>, Expr),

    Not(Expr),
    And(Box<[Expr]>),
    Or(Box<[Expr]>),
    Implies(Expr, Expr),
    If(Expr, Expr, Expr),
    Case(Box<[Arm]>, Option<Expr>),
    /// `a # b` is `Not` of this.
    Equal(Expr, Expr),
    /// `a \notin b` is `Not` of this.
    In(Expr, Expr),
    SubsetEq(Expr, Expr),
    /// Several binders nest, one to a node.
    Forall(Binder, Expr),
    Exists(Binder, Expr),
    Choose(Binder, Expr),

    Set(Box<[Expr]>),
    Filter(Binder, Expr),
    Image(Box<[Binder]>, Expr),
    Product(Box<[Expr]>),
    /// The set of field names, and a set for each, in that set's order.
    RecordSet(Value, Box<[Expr]>),

    Tuple(Box<[Expr]>),
    /// The set of field names, and a value for each, in that set's order.
    Record(Value, Box<[Expr]>),
    /// `[x \in S |-> e]`, or with `defined`, `f[x \in S] == e`. In the latter, `this` is what `f` compiles to inside
    /// `e`, if it occurs there: a frame of its own, outside those of the binders.
    Function {
        binders: Box<[Binder]>,
        body: Expr,
        defined: bool,
        this: Option<LocalId>,
    },
    /// `f[x]` and `r.field`. `f[x, y]` applies `f` to a `Tuple`.
    Apply(Expr, Expr),
    Except(Expr, Box<[Update]>),

    Prime(Expr),
    Unchanged(Expr),
    /// `UNCHANGED` of variables, or of tuples and definitions that come down to them.
    Keep(Box<[VarId]>),
    /// As in TLC, the primed variables that it asks about are those of the instance in which it is written.
    Enabled(Expr, Instance),
    /// What an instance puts in place of one of its variables, if that is not simply a variable.
    Substitute(Parameter, Expr),
    /// `A \cdot B`.
    Compose(Expr, Expr),
    /// `[A]_v`, as `A` and `UNCHANGED v`.
    StepOrStutter(Expr, Expr),
    /// `<<A>>_v`, as `A` and `UNCHANGED v`.
    RealStep(Expr, Expr),

    Always(Expr),
    Eventually(Expr),
    LeadsTo(Expr, Expr),
    /// `WF_v(A)` or `SF_v(A)`, as `<<A>>_v` and `ENABLED <<A>>_v`.
    Fair {
        strong: bool,
        step: Expr,
        enabled: Expr,
    },
    /// Legal TLA+ that has no value here, such as `\EE`, `-+->` or `1.5`: the message says why.
    Unsupported(&'static str),
}

/// What a local is called, for reports and for a log's `args`.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: Name,
    pub span: Span,
}

impl Locals {
    /// Each local of the frame, in order.
    pub fn iter(self) -> impl Iterator<Item = LocalId> {
        (self.first.0..self.first.0 + self.count).map(LocalId)
    }

    /// The slot of `local`, if it is in this frame.
    #[inline]
    pub fn position(self, local: LocalId) -> Option<usize> {
        let slot = local.0.wrapping_sub(self.first.0);
        (slot < self.count).then_some(slot as usize)
    }
}

impl Kind {
    /// The tests and arms of an `IF`, a `CASE` or an implication, and the arm for when no test is true.
    pub fn arms(&self) -> Option<(Vec<Arm>, Option<Expr>)> {
        match self {
            Kind::If(test, then, otherwise) => Some((vec![(test, then)], Some(otherwise))),
            Kind::Implies(test, then) => Some((vec![(test, then)], None)),
            Kind::Case(arms, other) => Some((arms.to_vec(), *other)),
            _ => None,
        }
    }

    /// The `S` of `RandomElement(S)`.
    #[inline]
    pub fn drawn_from(&self) -> Option<Expr> {
        match self {
            Kind::Builtin(builtin, arguments) if builtin.role == Role::RandomElement => Some(arguments[0]),
            _ => None,
        }
    }

    /// Visits each operand, in the order in which it is written. It does not enter definitions.
    pub fn for_each_child(&self, mut visit: impl FnMut(Expr)) {
        use Kind::*;
        match self {
            Literal(_) | Constant(_) | Variable(_) | Local(_) | Operator(_) | Keep(_) | Unsupported(_) => {}
            Once(_, only)
            | Not(only)
            | Prime(only)
            | Unchanged(only)
            | Enabled(only, _)
            | Substitute(_, only)
            | Always(only)
            | Eventually(only) => visit(only),
            Call(_, all)
            | CallLocal(_, all)
            | Builtin(_, all)
            | And(all)
            | Or(all)
            | Set(all)
            | Product(all)
            | RecordSet(_, all)
            | Tuple(all)
            | Record(_, all) => all.iter().copied().for_each(visit),
            Implies(left, right)
            | Equal(left, right)
            | In(left, right)
            | SubsetEq(left, right)
            | Apply(left, right)
            | Compose(left, right)
            | StepOrStutter(left, right)
            | RealStep(left, right)
            | LeadsTo(left, right)
            | Fair { step: left, enabled: right, .. } => [*left, *right].into_iter().for_each(visit),
            Let(_, values, body) => values.iter().chain([body]).copied().for_each(visit),
            If(condition, then, otherwise) => [*condition, *then, *otherwise].into_iter().for_each(visit),
            Case(arms, other) => arms.iter().flat_map(|&(guard, value)| [guard, value]).chain(*other).for_each(visit),
            Forall(binder, body) | Exists(binder, body) | Choose(binder, body) | Filter(binder, body) => {
                binder.set.into_iter().chain([*body]).for_each(visit)
            }
            Image(binders, body) | Function { binders, body, .. } => {
                binders.iter().filter_map(|binder| binder.set).chain([*body]).for_each(visit)
            }
            Except(base, updates) => {
                visit(base);
                updates.iter().flat_map(|update| update.path.iter().chain([&update.value])).copied().for_each(visit);
            }
        }
    }
}
