//! The syntax tree of a TLA+ module. No name in it is resolved.
//!
//! An operator symbol is a [`Name`] like any other: `a + b` is [`ExprKind::Apply`] of `+`, and `a + b == ..` defines
//! `+`. Synonyms, the Unicode ones included, have one canonical name:
//!
//! | Canonical | Also written |
//! | --- | --- |
//! | `~` | `\lnot`, `\neg` |
//! | `-.` | prefix `-` |
//! | `/\`, `\/` | `\land`, `\lor` |
//! | `<=>` | `\equiv` |
//! | `/=` | `#` |
//! | `<=`, `>=` | `=<`, `\leq`; `\geq` |
//! | `\cup`, `\cap` | `\union`, `\intersect` |
//! | `\o` | `\circ` |
//! | `\X` | `\times` |
//! | `\oplus`, `\ominus`, `\odot`, `\oslash`, `\otimes` | `(+)`, `(-)`, `(.)`, `(/)`, `(\X)` |
//!
//! Every other symbol keeps its ASCII spelling: `'`, `[]`, `<>`, `ENABLED`, `UNCHANGED`, `SUBSET`, `UNION`, `DOMAIN`,
//! `=>`, `~>`, `-+->`, `\cdot`, `=`, `\in`, `\notin`, `\subseteq`, `\`, `..`, `\div`, `%`, `:>`, `@@`, `^+` and so on.
//! `TRUE`, `FALSE`, `BOOLEAN` and `STRING` are plain names.

use crate::Span;

/// An identifier, or the canonical name of an operator symbol.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// The name.
    pub text: String,
    /// Where it is written.
    pub span: Span,
}

/// `---- MODULE name ---- .. ====`.
#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    /// The name in the header.
    pub name: Name,
    /// The modules after `EXTENDS`.
    pub extends: Vec<Name>,
    /// The body, in order. Proofs, `USE` and `HIDE` leave nothing here.
    pub units: Vec<Unit>,
    /// From the header to the closing `====`.
    pub span: Span,
}

/// One statement of a module or a `LET`. A `LET` holds only `Recursive` and `Definition`.
#[derive(Clone, Debug, PartialEq)]
pub enum Unit {
    /// `CONSTANTS a, F(_), _ + _`.
    Constants(Vec<Declaration>),
    /// `VARIABLES x, y`.
    Variables(Vec<Name>),
    /// `RECURSIVE F(_), G`.
    Recursive(Vec<Declaration>),
    /// Anything with `==`.
    Definition(Definition),
    /// `INSTANCE M WITH ..` with no name; `local` if it follows `LOCAL`.
    Instance { local: bool, instance: Instance },
    /// `ASSUME`, `ASSUMPTION` or `AXIOM` (then `axiom` is set), with an optional `name ==`.
    Assume { name: Option<Name>, body: Expr, axiom: bool },
    /// `THEOREM`, `LEMMA`, `PROPOSITION` or `COROLLARY`. An `ASSUME .. PROVE` has no `statement`.
    Theorem { name: Option<Name>, statement: Option<Expr> },
    /// A nested module.
    Module(Module),
}

/// A constant or a parameter: `x`, `F(_, _)`, `_ + _`, `-. _` or `_ ^+`.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    /// What is declared.
    pub name: Name,
    /// How many arguments it takes.
    pub arity: usize,
}

/// `name(params) == body`, in any of its forms.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    /// Whether it follows `LOCAL`.
    pub local: bool,
    /// What is defined.
    pub name: Name,
    /// The parameters. A function definition has none.
    pub params: Vec<Declaration>,
    /// What it is defined as.
    pub body: DefinitionBody,
    /// The whole definition.
    pub span: Span,
}

/// The three kinds of definition.
#[derive(Clone, Debug, PartialEq)]
pub enum DefinitionBody {
    /// `Op(a) == e`.
    Operator(Expr),
    /// `f[x \in S] == e`, where `e` may mention `f`.
    Function { bounds: Vec<Bound>, body: Expr },
    /// `I(a) == INSTANCE M`.
    Instance(Instance),
}

/// `INSTANCE module WITH a <- e, ..`.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// The module instantiated.
    pub module: Name,
    /// Each `a <- e`. As in an argument, `e` may name an operator or be a `LAMBDA`.
    pub substitutions: Vec<(Name, Expr)>,
    /// From `INSTANCE` to the last substitution.
    pub span: Span,
}

/// An expression. Parentheses leave no node, but the span includes them.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// Its form.
    pub kind: ExprKind,
    /// Where it is written.
    pub span: Span,
}

/// The forms of an expression.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// A natural number of any size: its digits, with no prefix, in base 2, 8, 10 or 16.
    Number { radix: u32, digits: String },
    /// `3.14`, as written.
    Decimal(String),
    /// A string, with its escapes decoded.
    String(String),
    /// `x`, `Op(a, b)`, `a + b`, `~a`, `x'`. An operator passed as an argument (`Op`, `+`) has no `args`.
    Apply { name: Name, args: Vec<Expr> },
    /// `I(x)!Op(y)`, `Init!1`: two or more selectors, the first of which is a [`Selector::Name`].
    Path(Vec<Selector>),
    /// A bulleted `/\` list, or a chain `a /\ b /\ c`.
    And(Vec<Expr>),
    /// A bulleted `\/` list, or a chain `a \/ b \/ c`.
    Or(Vec<Expr>),
    /// `A \X B \X C`.
    Product(Vec<Expr>),
    /// `IF condition THEN then ELSE otherwise`.
    If { condition: Box<Expr>, then: Box<Expr>, otherwise: Box<Expr> },
    /// `CASE guard -> value [] .. [] OTHER -> other`.
    Case { arms: Vec<(Expr, Expr)>, other: Option<Box<Expr>> },
    /// `LET units IN body`.
    Let { units: Vec<Unit>, body: Box<Expr> },
    /// `\A x, y \in S, <<a, b>> \in T : body`, or the same with `\E`.
    Quantified { quantifier: Quantifier, bounds: Vec<Bound>, body: Box<Expr> },
    /// `\A x, y : body` or `\E x, y : body`; `temporal` for `\AA` and `\EE`.
    Unbounded { quantifier: Quantifier, temporal: bool, names: Vec<Name>, body: Box<Expr> },
    /// `CHOOSE x \in set : body`, or `CHOOSE x : body`.
    Choose { binder: Binder, set: Option<Box<Expr>>, body: Box<Expr> },
    /// `{a, b}`.
    Set(Vec<Expr>),
    /// `{x \in set : predicate}`.
    Filter { binder: Binder, set: Box<Expr>, predicate: Box<Expr> },
    /// `{element : x \in S, y \in T}`.
    Map { element: Box<Expr>, bounds: Vec<Bound> },
    /// `<<a, b>>`.
    Tuple(Vec<Expr>),
    /// `[x \in S, y \in T |-> body]`.
    Function { bounds: Vec<Bound>, body: Box<Expr> },
    /// `[domain -> range]`.
    FunctionSet { domain: Box<Expr>, range: Box<Expr> },
    /// `function[a, b]`.
    Index { function: Box<Expr>, args: Vec<Expr> },
    /// `[a |-> 1, b |-> 2]`.
    Record(Vec<(Name, Expr)>),
    /// `[a : S, b : T]`.
    RecordSet(Vec<(Name, Expr)>),
    /// `record.field`.
    Field { record: Box<Expr>, field: Name },
    /// `[base EXCEPT ![k].f = v, ..]`.
    Except { base: Box<Expr>, updates: Vec<Update> },
    /// `@`.
    At,
    /// `[action]_subscript`.
    BoxAction { action: Box<Expr>, subscript: Box<Expr> },
    /// `<<action>>_subscript`.
    AngleAction { action: Box<Expr>, subscript: Box<Expr> },
    /// `WF_subscript(action)`; `strong` for `SF_`.
    Fairness { strong: bool, subscript: Box<Expr>, action: Box<Expr> },
    /// `LAMBDA x, y : body`. It occurs only as an argument or a substitution.
    Lambda { params: Vec<Name>, body: Box<Expr> },
    /// `name(params) :: body`.
    Label { name: Name, params: Vec<Name>, body: Box<Expr> },
}

/// `\A` or `\E`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// `\A`.
    Forall,
    /// `\E`.
    Exists,
}

/// `x, y \in set` or `<<x, y>> \in set`.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    /// One or more names, or one tuple. Each ranges over `set`.
    pub binders: Vec<Binder>,
    /// What they range over.
    pub set: Expr,
}

/// What one element of a set is bound to.
#[derive(Clone, Debug, PartialEq)]
pub enum Binder {
    /// `x`.
    Name(Name),
    /// `<<x, y>>`.
    Tuple(Vec<Name>),
}

/// `![k].f = value`.
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    /// The steps after `!`; at least one.
    pub path: Vec<Access>,
    /// The new value, in which `@` is the old one.
    pub value: Expr,
    /// From `!` to the end of the value.
    pub span: Span,
}

/// One step of an `EXCEPT` path.
#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    /// `.field`.
    Field(Name),
    /// `[a]` or `[a, b]`.
    Index(Vec<Expr>),
}

/// One part of an [`ExprKind::Path`].
#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    /// An instance, a definition, an operator symbol or a label, with its arguments.
    Name { name: Name, args: Vec<Expr> },
    /// `!2`: an operand, counted from 1.
    Operand(usize, Span),
    /// `!<<`: the left operand.
    Left(Span),
    /// `!>>`: the right operand.
    Right(Span),
    /// `!:`: the body of a definition.
    Colon(Span),
    /// `!@`: the body of a binding form, as an operator on its bound names.
    At(Span),
    /// `!(a, b)`: the body of a binding form, with these values for its bound names.
    Args(Vec<Expr>, Span),
}
