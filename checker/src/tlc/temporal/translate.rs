//! From a spec's temporal formulas to ours: quantifiers and calls are written out, and negation is pushed inwards.

use rustc_hash::FxHashSet;
use tlatrace_evaluator::error::{Error, Result};
use tlatrace_evaluator::eval::{Env, Eval, Spare};
use tlatrace_evaluator::ir::{Binder, Expr, Kind, Level};
use tlatrace_evaluator::limits::with_stack;
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::Spec;

use super::atom::{Atom, Atoms, Descent, Moment};
use super::formula::{Formula, Formulas, Shape};

/// How many subformulas there may be, once they are written out.
const MAX_PARTS: usize = 100_000;
/// How many quantifiers and calls one may stand in.
const MAX_NESTING: usize = 500;

pub struct Translator<'a> {
    pub atoms: Atoms,
    pub formulas: Formulas,
    spec: &'static Spec,
    constants: Eval<'a>,
    scope: Vec<Descent>,
    parts: usize,
}

impl<'a> Translator<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (atoms, formulas) = Default::default();
        let constants = Eval::new(model, None, None);
        Translator { atoms, formulas, spec: model.spec, constants, scope: Vec::new(), parts: 0 }
    }

    /// The formula that says that `expr` has this truth.
    pub fn translate(&mut self, expr: Expr, truth: bool) -> Result<Formula> {
        self.formula(expr, &Env::ROOT, truth)
    }

    fn formula(&mut self, expr: Expr, env: &Env, truth: bool) -> Result<Formula> {
        self.parts += 1;
        if self.parts > MAX_PARTS || self.scope.len() > MAX_NESTING {
            let message = format!("the temporal formulas have over {MAX_PARTS} parts, or nest over {MAX_NESTING} deep");
            return Err(Error::new(message).at(expr.span));
        }
        let Reach { level, impure, .. } = Reach::of(self.spec, expr, env);
        let moment = match level {
            Level::Temporal => return with_stack(|| self.temporal(expr, env, truth)).map_err(|e| e.at(expr.span)),
            Level::Action => Moment::Step,
            Level::State | Level::Constant => Moment::Departure,
        };
        self.atoms.0.push(Atom { scope: self.scope.clone(), expr, moment, impure });
        Ok(self.formulas.add(Shape::Atom(self.atoms.0.len() - 1, truth)))
    }

    /// Negation swaps `/\` with `\/` and `[]` with `<>`, which is why `truth` chooses between them.
    fn temporal(&mut self, expr: Expr, env: &Env, truth: bool) -> Result<Formula> {
        Ok(match &expr.kind {
            Kind::Not(inner) => self.formula(inner, env, !truth)?,
            Kind::And(parts) | Kind::Or(parts) => {
                let parts = parts.iter().map(|part| self.formula(part, env, truth)).collect::<Result<_>>()?;
                self.formulas.junction(matches!(expr.kind, Kind::And(_)) == truth, parts)
            }
            Kind::Implies(condition, consequence) => match self.constant(condition, env)? {
                Some(true) => self.formula(consequence, env, truth)?,
                Some(false) => self.formulas.junction(truth, Vec::new()),
                None => {
                    let parts = vec![self.formula(condition, env, !truth)?, self.formula(consequence, env, truth)?];
                    self.formulas.junction(!truth, parts)
                }
            },
            Kind::If(test, then, otherwise) => self.choice(test, env, [(then, truth), (otherwise, truth)])?,
            Kind::Builtin(builtin, sides) if builtin.name == "<=>" => {
                self.choice(sides[0], env, [(sides[1], truth), (sides[1], !truth)])?
            }
            Kind::Case(..) => self.formula(self.constants.arm(expr, env)?, env, truth)?,
            Kind::Forall(binder, body) | Kind::Exists(binder, body) => {
                let parts = self.instances(binder, body, env, truth)?;
                self.formulas.junction(matches!(expr.kind, Kind::Forall(..)) == truth, parts)
            }
            Kind::Always(inner) | Kind::Eventually(inner) => {
                let inner = self.formula(inner, env, truth)?;
                self.formulas.modal(matches!(expr.kind, Kind::Always(_)) == truth, inner)
            }
            Kind::LeadsTo(cause, effect) => {
                let (no_cause, effect) = (self.formula(cause, env, !truth)?, self.formula(effect, env, truth)?);
                let some_time = self.formulas.modal(!truth, effect);
                let either = self.formulas.junction(!truth, vec![no_cause, some_time]);
                self.formulas.modal(truth, either)
            }
            Kind::Fair { strong, step, enabled } => {
                let (disabled, step) = (self.formula(enabled, env, !truth)?, self.formula(step, env, truth)?);
                let parts = match strong {
                    true => vec![self.in_the_end(!truth, disabled), self.in_the_end(truth, step)],
                    false => {
                        let either = self.formulas.junction(!truth, vec![disabled, step]);
                        vec![self.in_the_end(truth, either)]
                    }
                };
                self.formulas.junction(!truth, parts)
            }
            _ if Eval::can_unfold(expr, env) => {
                let eval = self.constants;
                eval.unfold(expr, env, |body, env| self.inside(Descent::Unfold(expr), body, env, truth))??
            }
            Kind::Unsupported(why) => return Err(Error::new(*why)),
            _ => return Err(Error::new("this operator cannot be applied to a temporal formula")),
        })
    }

    /// `[]<>inner`, or `<>[]inner`.
    fn in_the_end(&mut self, often: bool, inner: Formula) -> Formula {
        let inner = self.formulas.modal(!often, inner);
        self.formulas.modal(often, inner)
    }

    fn inside(&mut self, descent: Descent, expr: Expr, env: &Env, truth: bool) -> Result<Formula> {
        self.scope.push(descent);
        let formula = self.formula(expr, env, truth);
        self.scope.pop();
        formula
    }

    fn instances(&mut self, binder: &'static Binder, body: Expr, env: &Env, truth: bool) -> Result<Vec<Formula>> {
        if let Some(set) = binder.set.filter(|set| Reach::of(self.spec, set, env).level > Level::Constant) {
            return Err(Error::new("a quantifier over a temporal formula needs a constant set").at(set.span));
        }
        let set = self.constants.range_of(binder, env, &Spare::default())?.clone();
        let instance = |member: Result<_>| {
            let member = member?;
            let descent = Descent::Bind(binder, Clone::clone(&member));
            Eval::bind(binder, member, env, |env| self.inside(descent, body, env, truth))?
        };
        set.members()?.map(instance).collect()
    }

    /// The truth of a test that is constant. It may guard a recursion, or a formula that cannot be evaluated.
    fn constant(&self, test: Expr, env: &Env) -> Result<Option<bool>> {
        let is_constant = Reach::of(self.spec, test, env).level == Level::Constant;
        is_constant.then(|| self.constants.truth(test, env)).transpose()
    }

    /// The first arm if `test` holds, and else the second.
    fn choice(&mut self, test: Expr, env: &Env, arms: [(Expr, bool); 2]) -> Result<Formula> {
        let known = self.constant(test, env)?;
        let mut cases = Vec::new();
        for ((arm, truth), holds) in arms.into_iter().zip([true, false]) {
            if known.is_none_or(|known| known == holds) {
                let mut parts = vec![self.formula(arm, env, truth)?];
                if known.is_none() {
                    parts.push(self.formula(test, env, holds)?);
                }
                cases.push(self.formulas.junction(true, parts));
            }
        }
        Ok(self.formulas.junction(false, cases))
    }
}

/// An expression's level and purity, counting what the parameters in it stand for, which its node does not.
struct Reach {
    level: Level,
    impure: bool,
    seen: FxHashSet<(u32, usize)>,
}

impl Reach {
    fn of(spec: &Spec, expr: Expr, env: &Env) -> Self {
        let mut reach = Reach { level: Level::Constant, impure: false, seen: FxHashSet::default() };
        reach.visit(spec, expr, env);
        reach
    }

    fn visit(&mut self, spec: &Spec, expr: Expr, env: &Env) {
        let (expr, env) = env.resolve(expr);
        if self.level == Level::Temporal || !self.seen.insert((expr.id, std::ptr::from_ref(env).addr())) {
            return;
        }
        self.level = self.level.max(expr.level);
        self.impure |= expr.impure;
        let outside = self.level;
        with_stack(|| {
            if let Some((called, home)) = Eval::callee(expr, env).map(|(called, home)| (spec.definition(called), home))
                && (called.outer.is_some() || !matches!(expr.kind, Kind::Call(..)))
            {
                self.visit(spec, called.body, home);
            }
            expr.kind.for_each_child(|child| self.visit(spec, child, env));
        });
        if let Kind::Enabled(..) = expr.kind {
            self.level = outside;
        }
    }
}
