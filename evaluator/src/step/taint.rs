//! What depends on some variables: the expressions that mention them, and what `Next` computes from those.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::routes::branches;
use crate::ir::{DefId, Expr, Kind, Level, Locals};
use crate::limits::with_stack;
use crate::spec::Spec;

/// It may mark too much, but never too little.
pub(super) struct Taint {
    spec: &'static Spec,
    /// By variable.
    pub variables: Vec<bool>,
    /// By local. Only those that are bound on a route through `Next` are marked: elsewhere, the expression that binds
    /// one is tainted as a whole.
    pub locals: Vec<bool>,
    /// The tainted actions that a step can go through.
    pub entered: BTreeSet<DefId>,
    nodes: Vec<bool>,
    has_grown: bool,
}

impl Taint {
    pub fn new(spec: &'static Spec, variables: Vec<bool>) -> Taint {
        let (locals, nodes) = (vec![false; spec.locals.len()], vec![false; spec.node_count as usize]);
        let mut taint = Taint { spec, variables, locals, entered: BTreeSet::new(), nodes, has_grown: true };
        while std::mem::take(&mut taint.has_grown) {
            let bodies = spec.definitions.iter().map(|definition| definition.body);
            let invariants = spec.invariants.iter().map(|invariant| invariant.expr);
            let properties = spec.properties.iter().map(|property| property.expr);
            let mut seen = vec![false; taint.nodes.len()];
            for root in bodies.chain(invariants).chain(properties).chain(spec.next) {
                taint.mark_nodes(root, &mut seen);
            }
            taint.follow_routes();
        }
        taint
    }

    /// A node that was made after the spec was compiled is not tainted.
    pub fn is_in(&self, expr: Expr) -> bool {
        self.nodes.get(expr.id as usize).is_some_and(|&tainted| tainted)
    }

    pub fn is_in_definition(&self, definition: DefId) -> bool {
        self.is_in(self.spec.definition(definition).body)
    }

    /// Whether a formula is a call that is looked into. A guard is not, or one tainted argument would spoil every
    /// other use of an operator.
    pub fn enters(formula: Expr) -> bool {
        matches!(formula.kind, Kind::Call(..)) && formula.level == Level::Action
    }

    fn mark_nodes(&mut self, expr: Expr, seen: &mut [bool]) -> bool {
        if !std::mem::replace(&mut seen[expr.id as usize], true) {
            let mut is_tainted = with_stack(|| match &expr.kind {
                Kind::Variable(variable) => self.variables[variable.0 as usize],
                Kind::Keep(variables) => variables.iter().any(|variable| self.variables[variable.0 as usize]),
                Kind::Local(local) | Kind::CallLocal(local, _) => self.locals[local.0 as usize],
                Kind::Call(called, _) | Kind::Operator(called) => {
                    self.mark_nodes(self.spec.definition(*called).body, seen)
                }
                _ => false,
            });
            expr.kind.for_each_child(|child| is_tainted |= with_stack(|| self.mark_nodes(child, seen)));
            self.has_grown |= is_tainted && !std::mem::replace(&mut self.nodes[expr.id as usize], true);
        }
        self.is_in(expr)
    }

    /// Marks the locals that are bound to something tainted, and the variables that are given it.
    fn follow_routes(&mut self) {
        let (mut open, mut seen) = (Vec::from_iter(self.spec.next), FxHashSet::default());
        while let Some(formula) = open.pop() {
            match &formula.kind {
                _ if !self.is_in(formula) || !seen.insert(formula.id) => continue,
                Kind::Call(called, args) if Self::enters(formula) => {
                    let definition = self.spec.definition(*called);
                    self.bind(definition.parameters, args.iter().copied());
                    self.entered.insert(*called);
                    open.push(definition.body);
                }
                Kind::Let(locals, values, _) => self.bind(*locals, values.iter().copied()),
                Kind::Exists(binder, _) => self.bind(binder.locals, binder.set.into_iter().cycle()),
                Kind::Equal(left, _) | Kind::In(left, _) | Kind::SubsetEq(left, _) => {
                    if let Kind::Prime(primed) = left.kind
                        && let Kind::Variable(variable) = primed.kind
                    {
                        self.has_grown |= !std::mem::replace(&mut self.variables[variable.0 as usize], true);
                    }
                }
                _ => {}
            }
            open.extend(branches(formula));
        }
    }

    fn bind(&mut self, locals: Locals, sources: impl Iterator<Item = Expr>) {
        for (local, source) in locals.iter().zip(sources) {
            self.has_grown |= self.is_in(source) && !std::mem::replace(&mut self.locals[local.0 as usize], true);
        }
    }
}
