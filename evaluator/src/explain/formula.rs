//! Follows a formula that has the wrong truth value down to the innermost part that gives it that value.

use std::cell::Cell;

use super::facts::{call_text, part, part_text};
use super::{Basis, Fact, Finding, Flaw, Part, differences};
use crate::error::Result;
use crate::eval::{Env, Eval, Source, Spare, Watch, find_member};
use crate::ir::{Binder, Expr, Kind, LocalId};
use crate::limits::{self, with_stack};
use crate::value::{Shape, Value};

/// How many calls of a recursion are named in a route.
const ROUTE: usize = 16;

impl Finding {
    /// Moves the finding into a formula whose value is `is`. An error or a limit leaves it where it has got to.
    pub(crate) fn follow(&mut self, eval: &Eval, expr: Expr, env: &Env, is: bool) {
        if eval.model.spec.is_builtin(expr.span) {
            return;
        }
        if !matches!(with_stack(|| self.descend(eval, expr, env, is)), Ok(true)) {
            self.flaw = match &expr.kind {
                _ if is => Flaw::True,
                Kind::Exists(binder, _) => Flaw::NoMember(local_name(eval, binder.locals.first)),
                _ => Flaw::False,
            };
            self.move_to(eval, expr, env);
            if !is {
                let _ = self.narrow_down(eval, expr, env);
            }
        }
    }

    /// Follows the one part that decides a formula, and tells whether there is one.
    fn descend(&mut self, eval: &Eval, expr: Expr, env: &Env, is: bool) -> Result<bool> {
        let inner = match (&expr.kind, is) {
            (Kind::And(parts), false) | (Kind::Or(parts), true) => {
                first_with(eval, parts, env, is)?.map(|at| parts[at])
            }
            (Kind::Or(parts), false) => {
                let mut furthest = Furthest::default();
                parts
                    .iter()
                    .try_for_each(|part| progress(eval, part, env).map(|progress| furthest.add(*part, progress)))?;
                furthest.leader()
            }
            (Kind::Implies(_, consequence), false) => Some(*consequence),
            (Kind::If(..) | Kind::Case(..), _) => Some(eval.arm(expr, env)?).filter(|arm| !is_atom(arm)),
            (Kind::Once(_, inner), _) => Some(*inner),
            (Kind::Not(inner), _) if !matches!(inner.kind, Kind::Equal(..) | Kind::In(..)) && !is_atom(inner) => {
                self.follow(eval, inner, env, !is);
                return Ok(true);
            }
            (Kind::Forall(binder, body), false) | (Kind::Exists(binder, body), true) => {
                return self.witnessed(eval, binder, witness(eval, binder, body, env, is)?, body, env, is);
            }
            (Kind::Exists(binder, body), false) => {
                let mut furthest = Furthest::default();
                find_member(eval.range_of(binder, env, &Spare::default())?, |member| {
                    furthest.add(
                        member.clone(),
                        Eval::bind(binder, member.clone(), env, |env| progress(eval, body, env))??,
                    );
                    Ok(false)
                })?;
                return self.witnessed(eval, binder, furthest.leader(), body, env, is);
            }
            _ if Eval::can_unfold(expr, env) => {
                let call = call_text(eval, expr, env);
                return eval.unfold(expr, env, |body, env| {
                    let enters = !eval.model.spec.is_builtin(body.span) && !is_atom(env.resolve(body).0);
                    if enters {
                        let room = self.route.len() < ROUTE;
                        self.route.extend(call.filter(|_| room));
                        self.follow(eval, body, env, is);
                    }
                    enters
                });
            }
            _ => None,
        };
        inner.into_iter().for_each(|inner| self.follow(eval, inner, env, is));
        Ok(inner.is_some())
    }

    fn witnessed(
        &mut self,
        eval: &Eval,
        binder: &Binder,
        member: Option<Value>,
        body: Expr,
        env: &Env,
        is: bool,
    ) -> Result<bool> {
        let Some(member) = member else { return Ok(false) };
        Eval::bind(binder, member, env, |env| {
            for local in binder.locals.iter() {
                let value = eval.local_view(local, env, &Spare::default())?.clone();
                let name = local_name(eval, local).to_owned();
                self.witness.push(Fact { name, value, basis: Basis::Derived, direct: true });
            }
            self.follow(eval, body, env, is);
            Ok(true)
        })?
    }

    /// Finds the part of a collection that makes a comparison false.
    fn narrow_down(&mut self, eval: &Eval, expr: Expr, env: &Env) -> Result<()> {
        let (value, set) = match &expr.kind {
            Kind::Equal(left, right) => {
                let (left, right) = (eval.value(left, env)?, eval.value(right, env)?);
                self.differences = differences(&left, &right);
                self.differences.retain(|part| !part.path.is_empty() || part.old.is_none() || part.new.is_none());
                return Ok(());
            }
            Kind::Keep(variables) => {
                for &variable in variables {
                    let name = eval.model.spec.variables[variable.0 as usize].name.text();
                    let (old, new) = (eval.variable(variable)?, eval.primed().variable(variable)?);
                    let sides = [(name.to_owned(), old.clone()), (format!("{name}'"), new.clone())];
                    let facts = sides.map(|(name, value)| Fact { name, value, basis: Basis::Derived, direct: true });
                    self.facts.extend(facts.into_iter().filter(|_| old != new));
                }
                return Ok(());
            }
            Kind::In(value, set) => (*value, eval.lazy_value(set, env)?),
            Kind::SubsetEq(value, set) => (*value, Value::power_set(eval.lazy_value(set, env)?)),
            _ => return Ok(()),
        };
        let Some(mut part) = part(eval, value, env) else { return Ok(()) };
        let (whole, depth) = (part_text(eval, &part), part.path.len());
        let (value, set) = misfit(eval.value(value, env)?, set, &mut part)?;
        if part.path.len() > depth || part.member.is_some() {
            let name = if part.member.is_some() { "a member of ".to_owned() } else { String::new() };
            let culprit = Fact { name: name + &part_text(eval, &part), value, basis: Basis::State(part), direct: true };
            self.facts.retain(|fact| fact.name != whole);
            self.facts.iter_mut().for_each(|fact| fact.direct = false);
            let allowed = Fact { name: "allowed".to_owned(), value: set, basis: Basis::Derived, direct: true };
            self.facts.splice(0..0, [culprit, allowed]);
        }
        Ok(())
    }
}

fn local_name(eval: &Eval, local: LocalId) -> &'static str {
    eval.model.spec.locals[local.0 as usize].name.text()
}

/// Whether it says less on its own than the formula around it does.
fn is_atom(expr: Expr) -> bool {
    matches!(expr.kind, Kind::Literal(_) | Kind::Variable(_) | Kind::Constant(_) | Kind::Local(_) | Kind::Apply(..))
}

fn first_with(eval: &Eval, parts: &[Expr], env: &Env, is: bool) -> Result<Option<usize>> {
    for (at, part) in parts.iter().enumerate() {
        if eval.truth(part, env)? == is {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// How many conjuncts of a false formula are true before one is not.
fn progress(eval: &Eval, expr: Expr, env: &Env) -> Result<usize> {
    match &expr.kind {
        Kind::And(parts) => Ok(first_with(eval, parts, env, false)?.unwrap_or(0)),
        _ if Eval::can_unfold(expr, env) => eval.unfold(expr, env, |body, env| progress(eval, body, env))?,
        _ => Ok(0),
    }
}

/// The first of some false alternatives that gets furthest.
struct Furthest<T> {
    best: Option<(T, usize)>,
    least: usize,
    count: usize,
}

impl<T> Default for Furthest<T> {
    fn default() -> Self {
        Furthest { best: None, least: usize::MAX, count: 0 }
    }
}

impl<T> Furthest<T> {
    fn add(&mut self, alternative: T, progress: usize) {
        (self.least, self.count) = (self.least.min(progress), self.count + 1);
        if self.best.as_ref().is_none_or(|(_, best)| progress > *best) {
            self.best = Some((alternative, progress));
        }
    }

    /// None if they all fail alike, since no one of them is then to blame.
    fn leader(self) -> Option<T> {
        self.best.filter(|(_, best)| *best > 0 && (*best > self.least || self.count <= 2)).map(|(best, _)| best)
    }
}

/// The first member for which a body has the value `is`. Over a range, one evaluation stands for every integer up to
/// the nearest that the variable was compared with.
fn witness(eval: &Eval, binder: &Binder, body: Expr, env: &Env, is: bool) -> Result<Option<Value>> {
    let range = eval.range_of(binder, env, &Spare::default())?.as_range();
    let Some((mut at, high)) = range.filter(|_| !binder.tuple) else {
        return eval.find(binder, env, |env| Ok(eval.truth(body, env)? == is));
    };
    while at <= high && at < i64::MAX {
        limits::poll()?;
        let (reads, horizon) = (Cell::new(0), Cell::new(i64::MAX));
        let watch = Watch::new(Value::Int(at), &reads, Some(&horizon));
        if eval.watching().truth(body, &env.with_source(binder.locals, Source::Watched(&watch)))? == is {
            return Ok(Some(Value::Int(at)));
        }
        at = horizon.get();
    }
    Ok(None)
}

/// The innermost part of a value that is outside its set, and that set. `part` is extended to it.
fn misfit(mut value: Value, mut set: Value, part: &mut Part) -> Result<(Value, Value)> {
    loop {
        let outside = |set: &Value, value: &Value| !matches!(set.contains(value), Ok(true));
        let entry = |set_of: &dyn Fn(&Value) -> Option<Value>| {
            let mut entries = value.entries().ok()?;
            entries.find_map(|(key, inner)| {
                set_of(&key).filter(|set| outside(set, inner)).map(|set| (key, inner.clone(), set))
            })
        };
        let found = match (set.shape(), &value) {
            (Some(Shape::Functions(_, range) | Shape::Sequences(range)), _) => entry(&|_| Some(range.clone())),
            (Some(Shape::Records(fields, sets)), _) => entry(&|key| Some(sets[fields.position(key)?].clone())),
            (Some(Shape::PowerSet(base)), Value::Set(members)) => {
                part.member = members.iter().find(|member| outside(base, member)).cloned();
                return Ok(part.member.clone().map_or((value.clone(), set.clone()), |member| (member, base.clone())));
            }
            _ => None,
        };
        let Some((key, inner, inner_set)) = found else { return Ok((value, set)) };
        part.path.push(key);
        (value, set) = (inner, inner_set);
    }
}
