//! Why a formula is false, or where a value came from. Nothing here runs until a verdict has been reached.

mod difference;
mod facts;
mod formula;
mod origin;

pub(crate) use difference::mismatches;
pub use difference::{Difference, Mismatch, differences, path_text};
pub(crate) use facts::call_text;
use tlatrace_parser::Span;

use crate::eval::{Env, Eval};
use crate::ir::{ConstId, Expr, VarId};
use crate::model::Model;
use crate::value::Value;

/// The place in a spec at which a step or an invariant fails, and the values there.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    /// The innermost place in the user's own files. None if no formula is at fault, as for a stuttering step.
    pub span: Option<Span>,
    /// What is wrong there.
    pub flaw: Flaw,
    /// The calls that lead to it, outermost first.
    pub route: Vec<String>,
    /// The quantified variables for which the formula is false, outermost first.
    pub witness: Vec<Fact>,
    /// The values in it.
    pub facts: Vec<Fact>,
    /// Where the two sides of a false equation differ, if they are collections.
    pub differences: Vec<Difference>,
}

/// What is wrong at a [`Finding`].
#[derive(Clone, Debug, Default)]
pub enum Flaw {
    /// A formula is false.
    #[default]
    False,
    /// A formula is true, and would have to be false.
    True,
    /// No member of its set satisfies the `\E` over this name.
    NoMember(&'static str),
    /// The `\E` over this name ranges over the empty set.
    Empty(&'static str),
    /// The `\E` over this name ranges over a set that cannot be listed.
    Unlisted(&'static str),
    /// What the event gives is not in the set that the spec chooses from.
    Outside(Field, Vec<Mismatch>),
    /// The event gives an argument that no `\E` on the route binds.
    Unbound(Field, &'static str),
    /// The spec computes another value. The first mismatch is the one at the finding.
    Computed(Field, Vec<Mismatch>),
    /// The spec leaves alone a value that the event changes.
    Kept(Field, Vec<Mismatch>),
    /// The call passes another argument.
    Passed(Field, Vec<Mismatch>),
}

/// A field of an event, by its place in the [`Demand`](crate::demand::Demand).
#[derive(Clone, Copy, Debug)]
pub enum Field {
    /// One of `args`.
    Argument(usize),
    /// One of `state`, or of the edits if it has those.
    Observation(usize),
    /// One of `derived_args`.
    DerivedArgument(usize),
    /// One of `derived_state`.
    DerivedState(usize),
}

/// An expression and its value.
#[derive(Clone, Debug)]
pub struct Fact {
    /// The expression, with keys and arguments filled in.
    pub name: String,
    /// Its value.
    pub value: Value,
    /// Where the value comes from.
    pub basis: Basis,
    /// It stands in the marked formula itself, and not in a definition which that uses.
    pub direct: bool,
}

/// Where the value of a [`Fact`] comes from.
#[derive(Clone, Debug)]
pub enum Basis {
    /// A part of the state.
    State(Part),
    /// A constant.
    Constant(ConstId),
    /// The expression that a `LET` gives the name.
    Let(Span),
    /// Anything else.
    Derived,
}

/// A part of a state.
#[derive(Clone, Debug)]
pub struct Part {
    /// The variable.
    pub variable: VarId,
    /// The keys below it.
    pub path: Vec<Value>,
    /// If given, the part is only whether this is a member of the set there.
    pub member: Option<Value>,
}

impl Part {
    /// Its value in a state, if the path exists there.
    pub fn read(&self, state: &[Value]) -> Option<Value> {
        let value = self.path.iter().try_fold(&state[self.variable.0 as usize], |value, key| value.get(key))?;
        match &self.member {
            Some(member) => value.contains(member).ok().map(Value::from),
            None => Some(value.clone()),
        }
    }
}

impl Finding {
    /// Why a formula is false in a state.
    pub fn of_false(model: &Model, formula: Expr, state: &[Value]) -> Finding {
        let mut finding = Finding::default();
        finding.follow(&Eval::new(model, Some(state), None), formula, &Env::ROOT, false);
        finding
    }

    /// The values that the expression at `span` reads in a state, as far as they do not depend on its locals.
    pub fn of_error(model: &Model, span: Span, state: &[Value]) -> Finding {
        let spec = model.spec;
        let formulas = spec.invariants.iter().map(|invariant| invariant.expr).chain(spec.next);
        let mut open: Vec<Expr> = spec.definitions.iter().map(|definition| definition.body).chain(formulas).collect();
        let (mut seen, mut found) = (vec![false; spec.node_count as usize], Vec::new());
        while let Some(expr) = open.pop() {
            match expr.span == span {
                _ if std::mem::replace(&mut seen[expr.id as usize], true) => {}
                true => found.push(expr),
                false => expr.kind.for_each_child(|child| open.push(child)),
            }
        }
        // Each instance of a module has its own copy, which may read other variables.
        let [expr] = found[..] else { return Finding::default() };
        Finding { facts: facts::of(&Eval::new(model, Some(state), None), expr, &Env::ROOT), ..Finding::default() }
    }

    /// Moves the finding to an expression, unless that is in a built-in module.
    pub(crate) fn move_to(&mut self, eval: &Eval, expr: Expr, env: &Env) {
        if !eval.model.spec.is_builtin(expr.span) {
            self.span = Some(expr.span);
            self.facts = facts::of(eval, expr, env);
        }
    }
}
