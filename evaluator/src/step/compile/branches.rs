//! Cutting a listing into branches that are the same in every state, so that each can be recorded on its own.

use super::Compiler;
use crate::eval::Env;
use crate::ir::{Binder, Expr, Kind, Level};
use crate::step::question::Question;
use crate::step::walk::{Flow, Then};

/// A listing is cut into at most about this many branches for each disjunct, by sets of at most this size.
const MAX_BRANCHES: u64 = 256;
const MAX_BRANCHING: u64 = 32;

impl Compiler<'_> {
    /// Compiles a formula, and begins a branch there if what came before did not depend on the state and it does.
    pub(super) fn walk(&self, expr: Expr, env: &Env, then: &Then) -> Flow {
        let Some(branches) = self.branches.get() else { return self.construct(expr, env, then) };
        let ways = self.fixed_ways(expr, env).filter(|ways| *ways <= MAX_BRANCHING && ways * branches <= MAX_BRANCHES);
        if ways.is_none() {
            self.require(Question::Branch);
        }
        self.branches.set(ways.map(|ways| ways * branches));
        let flow = self.construct(expr, env, then);
        self.branches.set(Some(branches));
        flow
    }

    /// How often the walk gets to the first part of a formula, if that is so in every state.
    fn fixed_ways(&self, expr: Expr, env: &Env) -> Option<u64> {
        match &expr.kind {
            _ if expr.level < Level::Action => None,
            Kind::And(parts) if parts.is_empty() => None,
            Kind::And(_) | Kind::Or(_) | Kind::Call(..) | Kind::Let(..) => Some(1),
            Kind::Exists(Binder { set: Some(set), .. }, _)
                if matches!(set.kind, Kind::Literal(_) | Kind::Constant(_) | Kind::Once(..)) =>
            {
                self.walk.eval.peek(set, env)?.size()
            }
            _ => None,
        }
    }
}
