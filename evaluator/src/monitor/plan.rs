//! An invariant taken apart into the pieces that can be checked again on their own.

use std::cell::{Cell, RefCell};

use super::classes::Classes;
use super::collect::{place_of, quantified};
use super::memo::Memo;
use super::reads::{Key, Reads};
use crate::eval::{Env, Eval};
use crate::ir::{Binder, Expr, Kind, Level, VarId};
use crate::library::Role;
use crate::machine::Program;
use crate::value::Value;

/// Past these, the rest of an invariant is one piece.
const MAX_NESTING: usize = 24;
const MAX_PIECES: u32 = 2000;

pub(super) struct Plan {
    pub expr: Expr,
    pub reads: Reads,
    /// Nothing about it needs remembering but that it held.
    pub stateless: bool,
    pub shape: Shape,
    /// Evaluates it whole, if it is ever so evaluated.
    pub program: Option<RefCell<Program>>,
    /// It is an `\A` with nothing to remember, and has always had so few members that finding the changed ones is no gain.
    pub is_tiny: Cell<bool>,
    /// What its runs are recorded under.
    pub number: u64,
}

pub(super) enum Shape {
    /// Evaluated whole whenever anything that it reads changes.
    Whole,
    And(Vec<Plan>),
    Or(Vec<Plan>),
    /// `IF`, or `=>` with no second arm.
    If {
        test: Expr,
        test_reads: Reads,
        arms: Box<[Option<Plan>; 2]>,
    },
    /// A call, a `LET` or a name for the formula inside.
    Inside(Box<Plan>),
    /// `place \in set` or `place \subseteq set`.
    Typed {
        value: Expr,
        set: Expr,
        set_reads: Reads,
        /// The same, if it is a whole variable in a set that is known already.
        plain: Option<(VarId, Value)>,
    },
    Forall(Box<Quantifier>),
    Exists(Box<Quantifier>),
}

pub(super) struct Quantifier {
    pub binder: &'static Binder,
    /// How many quantifiers are around it.
    pub depth: usize,
    pub set: Expr,
    pub set_reads: Reads,
    pub body: Plan,
    /// The variable is never a key, so over a range it may jump from one value that matters to the next.
    pub jumps: bool,
    pub queue: Option<Queue>,
    /// Which members changed does not depend on the variables of the quantifiers around this one.
    pub independent: bool,
    pub memo: RefCell<Memo>,
}

/// A sequence that a quantifier's variable is only an index of, which makes the body a statement about its elements.
pub(super) struct Queue {
    pub sequence: Expr,

    /// What else the body reads.
    pub others: Reads,
}

impl Plan {
    /// Whether it is `compiled` makes no difference to its shape, so a proof serves for either.
    pub fn new(eval: &Eval, classes: &Classes, invariant: Expr, compiled: bool, numbers: &mut u64) -> Plan {
        Planner { eval, classes, pieces: 0, compiled, numbers }.plan(invariant, &Env::ROOT, 0, 0)
    }

    /// Its conjuncts, or itself.
    #[inline]
    pub fn conjuncts(&self) -> &[Plan] {
        if let Shape::And(parts) = &self.shape { parts } else { std::slice::from_ref(self) }
    }

    /// It has no piece that is quicker to renew than to evaluate.
    #[inline]
    pub fn is_flat(&self) -> bool {
        self.conjuncts().iter().all(Plan::is_whole)
    }

    fn is_whole(&self) -> bool {
        matches!(self.shape, Shape::Whole)
    }
}

struct Planner<'a> {
    eval: &'a Eval<'a>,
    classes: &'a Classes,
    pieces: u32,
    compiled: bool,
    /// How many pieces of all the invariants have a program.
    numbers: &'a mut u64,
}

impl Planner<'_> {
    /// `depth` counts the quantifiers around `expr`, and `nesting` all the pieces.
    fn plan(&mut self, expr: Expr, env: &Env, depth: usize, nesting: usize) -> Plan {
        if let Kind::Call(called, args) = &expr.kind
            && let definition = self.eval.model.spec.definition(*called)
            && args.is_empty()
            && depth == 0
            && definition.outer.is_none()
            && nesting < MAX_NESTING
        {
            // Its body needs no frame.
            return self.plan(definition.body, &Env::ROOT, depth, nesting + 1);
        }
        self.pieces += 1;
        let reads = Reads::of(self.eval, expr, env).classified(self.classes);
        let splits = nesting < MAX_NESTING && self.pieces < MAX_PIECES && expr.level.max(env.level) > Level::Constant;
        let shape = splits.then(|| self.split(expr, env, depth, nesting + 1, &reads)).flatten().unwrap_or(Shape::Whole);
        let stateless = match &shape {
            Shape::Whole | Shape::Typed { .. } => true,
            Shape::And(parts) => parts.iter().all(|part| part.stateless),
            Shape::If { arms, .. } => arms.iter().flatten().all(|arm| arm.stateless),
            Shape::Inside(body) => body.stateless,
            Shape::Forall(quantifier) => quantifier.body.stateless,
            Shape::Or(_) | Shape::Exists(_) => false,
        };
        let is_evaluated_whole = match shape {
            Shape::Whole | Shape::Typed { .. } => true,
            Shape::Forall(_) | Shape::Exists(_) => depth == 0,
            _ => false,
        };
        let compiles = self.compiled && is_evaluated_whole && !reads.everything;
        let program = compiles.then(|| Program::predicate(self.eval, expr, env, depth)).flatten().map(RefCell::new);
        let is_tiny = stateless && program.is_some() && matches!(&shape, Shape::Forall(all) if all.queue.is_none());
        *self.numbers += u64::from(program.is_some());
        Plan { expr, reads, stateless, shape, program, is_tiny: Cell::new(is_tiny), number: *self.numbers }
    }

    fn split(&mut self, expr: Expr, env: &Env, depth: usize, nesting: usize, reads: &Reads) -> Option<Shape> {
        let (eval, classes) = (self.eval, self.classes);
        let mut plan = |part: Expr, env: &Env| self.plan(part, env, depth, nesting);
        Some(match &expr.kind {
            Kind::And(parts) => Shape::And(parts.iter().map(|part| plan(part, env)).collect()),
            _ if Eval::can_unfold(expr, env) => {
                let body = eval.unfold(expr, env, plan).ok()?;
                (!body.is_whole() && (depth == 0 || !body.is_flat())).then(|| Shape::Inside(Box::new(body)))?
            }
            // An effect must happen as often, and in the same order, as in a plain evaluation.
            _ if reads.everything => return None,
            Kind::Or(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| plan(part, env)).collect();
                (!parts.iter().all(Plan::is_whole)).then_some(Shape::Or(parts))?
            }
            Kind::Implies(test, then) | Kind::If(test, then, _) => {
                let otherwise =
                    if let Kind::If(_, _, otherwise) = expr.kind { Some(plan(otherwise, env)) } else { None };
                let arms = Box::new([otherwise, Some(plan(then, env))]);
                let whole = arms.iter().flatten().all(Plan::is_whole);
                (!whole).then(|| Shape::If {
                    test,
                    test_reads: Reads::of(eval, test, env).classified(classes),
                    arms,
                })?
            }
            Kind::In(value, set) | Kind::SubsetEq(value, set) if place_of(eval, value, env).is_some() => {
                let plain = match (&expr.kind, &value.kind, &set.kind) {
                    (Kind::In(..), Kind::Variable(variable), Kind::Constant(_) | Kind::Once(..)) => {
                        eval.peek(set, env).map(|set| (*variable, set.clone()))
                    }
                    _ => None,
                };
                Shape::Typed { value, set, set_reads: Reads::of(eval, set, env).classified(classes), plain }
            }
            Kind::Forall(binder, body) => Shape::Forall(self.quantifier(binder, body, env, depth, nesting)?),
            Kind::Exists(binder, body) => Shape::Exists(self.quantifier(binder, body, env, depth, nesting)?),
            _ => return None,
        })
    }

    fn quantifier(
        &mut self,
        binder: &'static Binder,
        body: Expr,
        env: &Env,
        depth: usize,
        nesting: usize,
    ) -> Option<Box<Quantifier>> {
        // The variables of a tuple can be neither keys nor watched.
        let set = binder.set.filter(|_| !binder.tuple)?;
        let set_reads = Reads::of_range(self.eval, set, env, depth).classified(self.classes);
        let body = self.plan(body, &quantified(binder, env, depth), depth + 1, nesting);
        let outer = |other| other < depth;
        Some(Box::new(Quantifier {
            binder,
            depth,
            set,
            jumps: !body.reads.mentions(|other| other == depth),
            queue: self.queue(set, &body, env, depth),
            independent: !set_reads.mentions(outer) && !body.reads.mentions(outer),
            set_reads,
            body,
            memo: RefCell::default(),
        }))
    }

    /// Recognises `\A i \in 1..Len(s)` and `\A i \in DOMAIN s`, where `i` occurs only in `s[i]`.
    fn queue(&self, set: Expr, body: &Plan, env: &Env, depth: usize) -> Option<Queue> {
        let sequence = match operation(set)? {
            (Role::Domain, [sequence]) => sequence,
            (Role::Range, [low, high]) if matches!(low.kind, Kind::Literal(Value::Int(1))) => match operation(high)? {
                (Role::Len, [sequence]) => sequence,
                _ => return None,
            },
            _ => return None,
        };
        let place = place_of(self.eval, sequence, env)?;
        let element = [&place.path[..], &[Key::Bound(depth, 0)]].concat();
        let mut others = Reads::default();
        for read in &body.reads.paths {
            let of_element = read.variable == place.variable && read.path.starts_with(&element);
            let rest = &read.path[if of_element { element.len() } else { 0 }..];
            if rest.contains(&Key::Bound(depth, 0)) {
                return None;
            } else if !of_element {
                others.insert(read.clone());
            }
        }
        (body.stateless && body.reads.loose & (1 << depth) == 0)
            .then(|| Queue { sequence, others: others.classified(self.classes) })
    }
}

fn operation(expr: Expr) -> Option<(&'static Role, &'static [Expr])> {
    let Kind::Builtin(builtin, args) = &expr.kind else { return None };
    Some((&builtin.role, args))
}
