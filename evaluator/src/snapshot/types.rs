//! The sets that the invariants say a variable, or a part of it, is in.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::eval::{Env, Eval, Spare};
use crate::ir::{Expr, Kind, Level, VarId};
use crate::limits::with_stack;
use crate::spec::Part;
use crate::value::Value;

/// How many conjuncts are looked at, counting each instance of an `\A`.
const MAX_CONJUNCTS: u64 = 200_000;

/// What the invariants demand of one place in a state.
#[derive(Default)]
pub(super) struct Type {
    /// It is a member of each.
    pub sets: Vec<Value>,
    /// What they demand of its parts, by key.
    pub parts: BTreeMap<Value, Type>,
}

/// By variable. A conjunct counts if `eval`, which knows only some variables, can evaluate its set.
pub(super) fn types(eval: Eval) -> Vec<Type> {
    let spec = eval.model.spec;
    let types = spec.variables.iter().map(|_| Type::default()).collect();
    let mut finder = Finder { eval, types, allowance: MAX_CONJUNCTS };
    let always = spec.properties.iter().filter(|property| property.part == Part::Always);
    for invariant in spec.invariants.iter().map(|invariant| invariant.expr).chain(always.map(|always| always.expr)) {
        finder.conjunct(invariant, &Env::ROOT);
    }
    finder.types
}

struct Finder<'a> {
    eval: Eval<'a>,
    types: Vec<Type>,
    allowance: u64,
}

impl Finder<'_> {
    fn conjunct(&mut self, expr: Expr, env: &Env) {
        if self.allowance > 0 && expr.level.max(env.level) > Level::Constant {
            self.allowance -= 1;
            // A conjunct that cannot be evaluated gives no shape. The search still checks it.
            let _ = with_stack(|| self.look_into(expr, env));
        }
    }

    fn look_into(&mut self, expr: Expr, env: &Env) -> Result<()> {
        let (eval, spare) = (self.eval, Spare::default());
        match &expr.kind {
            Kind::And(parts) => parts.iter().for_each(|part| self.conjunct(part, env)),
            Kind::In(member, set) | Kind::SubsetEq(member, set) => {
                let Some((variable, path)) = place(&eval, member, env) else { return Ok(()) };
                let set = eval.set_view(set, env, &spare)?.clone();
                let whole = &mut self.types[variable.0 as usize];
                let part = path.into_iter().fold(whole, |outer, key| outer.parts.entry(key).or_default());
                part.sets.push(if matches!(expr.kind, Kind::In(..)) { set } else { Value::power_set(set) });
            }
            Kind::Forall(binder, body) => {
                let set = eval.range_of(binder, env, &spare)?;
                // A wide quantifier must leave some of the allowance to the conjuncts after it.
                if set.size_bound().is_some_and(|size| size < self.allowance / 4) {
                    for member in set.members()? {
                        Eval::bind(binder, member?, env, |env| self.conjunct(body, env))?;
                    }
                }
            }
            Kind::Implies(condition, consequence) if eval.truth(condition, env)? => self.conjunct(consequence, env),
            Kind::If(..) | Kind::Case(..) => self.conjunct(eval.arm(expr, env)?, env),
            _ if Eval::can_unfold(expr, env) => eval.unfold(expr, env, |body, env| self.conjunct(body, env))?,
            _ => {}
        }
        Ok(())
    }
}

/// The variable, and the keys below it, that an expression stands for.
fn place(eval: &Eval, expr: Expr, env: &Env) -> Option<(VarId, Vec<Value>)> {
    match expr.kind {
        Kind::Variable(variable) => Some((variable, Vec::new())),
        Kind::Apply(function, key) => {
            let (variable, mut path) = with_stack(|| place(eval, function, env))?;
            path.push(eval.value(key, env).ok()?);
            Some((variable, path))
        }
        _ if Eval::can_unfold(expr, env) => eval.unfold(expr, env, |body, env| place(eval, body, env)).ok()?,
        _ => None,
    }
}
