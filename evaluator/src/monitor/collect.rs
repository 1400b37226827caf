//! Works out what an expression may read.
//!
//! Any use of a variable that is not understood reads all of it, so there may be too many reads but never too few.

use super::reads::{Key, Read, Reads};
use crate::eval::{Env, Eval, Source};
use crate::ir::{Binder, DefId, Expr, Kind, LocalId, Locals};
use crate::library::{Effect, Role};
use crate::limits::with_stack;
use crate::value::Value;

/// How many nodes one analysis may visit before it gives up and reads everything.
const BUDGET: u32 = 20_000;

impl Reads {
    pub fn of(eval: &Eval, expr: Expr, env: &Env) -> Reads {
        Collector::run(eval, |collector| collector.read(expr, env, &[], false))
    }

    /// What decides whether the variable of the quantifier at `depth` is in its set.
    pub fn of_range(eval: &Eval, set: Expr, env: &Env, depth: usize) -> Reads {
        Collector::run(eval, |collector| collector.read_members(set, env, depth))
    }
}

/// The frame of the quantifier at `depth`, for an analysis.
pub(super) fn quantified<'a>(binder: &Binder, env: &'a Env<'a>, depth: usize) -> Env<'a> {
    env.with_source(binder.locals, Source::Unknown(depth as u32 + 1))
}

fn depth_of(expr: Expr, env: &Env) -> Option<usize> {
    let Source::Unknown(tag) = env.source_of(expr)? else { return None };
    Some(tag.checked_sub(1)? as usize)
}

fn key_of(eval: &Eval, expr: Expr, env: &Env) -> Key {
    let (expr, env) = env.resolve(expr);
    let key = match &expr.kind {
        Kind::Literal(value) => Some(Key::Fixed(value.clone())),
        Kind::Constant(constant) => eval.model.constant(*constant).ok().map(Key::Fixed),
        Kind::Builtin(builtin, args) => match (&builtin.role, args.get(1).map(|arg| &arg.kind)) {
            (Role::Plus, Some(Kind::Literal(Value::Int(n)))) => {
                depth_of(args[0], env).map(|depth| Key::Bound(depth, *n))
            }
            (Role::Minus, Some(Kind::Literal(Value::Int(n)))) => {
                depth_of(args[0], env).zip(n.checked_neg()).map(|(depth, n)| Key::Bound(depth, n))
            }
            _ => None,
        },
        _ => depth_of(expr, env).map(|depth| Key::Bound(depth, 0)),
    };
    key.unwrap_or(Key::Any)
}

/// The one place in the state that an expression names, if it does.
pub(super) fn place_of(eval: &Eval, expr: Expr, env: &Env) -> Option<Read> {
    let (expr, env) = env.resolve(expr);
    match expr.kind {
        Kind::Variable(variable) => Some(Read { variable, path: Vec::new(), domain_only: false }),
        Kind::Apply(function, key) => {
            let key = Some(key_of(eval, key, env)).filter(|key| matches!(key, Key::Fixed(_) | Key::Bound(_, 0)))?;
            let mut place = with_stack(|| place_of(eval, function, env))?;
            place.path.push(key);
            Some(place)
        }
        _ => None,
    }
}

struct Collector<'a> {
    eval: &'a Eval<'a>,
    reads: Reads,
    /// The calls being looked into, each with the address of the frame around its definition.
    calls: Vec<(DefId, usize)>,
    budget: u32,
}

impl<'a> Collector<'a> {
    fn run(eval: &'a Eval<'a>, collect: impl FnOnce(&mut Self)) -> Reads {
        let mut collector = Collector { eval, reads: Reads::default(), calls: Vec::new(), budget: BUDGET };
        collect(&mut collector);
        collector.reads
    }

    fn read_all(&mut self, exprs: impl IntoIterator<Item = Expr>, env: &Env) {
        exprs.into_iter().for_each(|expr| self.read(expr, env, &[], false));
    }

    fn read_members(&mut self, set: Expr, env: &Env, depth: usize) {
        match &set.kind {
            Kind::Builtin(builtin, args) if matches!(builtin.role, Role::Union | Role::Difference) => {
                args.iter().for_each(|arg| with_stack(|| self.read_members(arg, env, depth)));
            }
            Kind::Builtin(builtin, args)
                if matches!(builtin.role, Role::Domain)
                    && let Some(mut place) = place_of(self.eval, args[0], env) =>
            {
                // It reads too much: the values as well as the keys. But it reads them member by member.
                place.path.push(Key::Bound(depth, 0));
                self.reads.insert(Read { domain_only: true, ..place });
            }
            _ => match place_of(self.eval, set, env) {
                Some(_) => self.read(set, env, &[Key::Bound(depth, 0)], false),
                None => self.read_all([set], env),
            },
        }
    }

    /// Notes that `expr` is evaluated, and that of its value only what lies at `path` is used.
    fn read(&mut self, expr: Expr, env: &Env, path: &[Key], domain_only: bool) {
        if self.budget == 0 {
            self.reads.everything = true;
            return;
        }
        self.budget -= 1;
        let eval = self.eval;
        with_stack(|| match &expr.kind {
            Kind::Literal(_) | Kind::Constant(_) | Kind::Once(..) | Kind::Unsupported(_) => {}
            Kind::Variable(variable) => {
                self.reads.insert(Read { variable: *variable, path: path.to_vec(), domain_only })
            }
            Kind::Apply(function, key) => {
                if depth_of(key, env).is_none() || place_of(eval, function, env).is_none() {
                    self.read_all([*key], env);
                }
                self.read(function, env, &[&[key_of(eval, key, env)], path].concat(), domain_only);
            }
            Kind::In(member, set) => {
                self.read_all([*member], env);
                let key = place_of(eval, set, env).map(|_| key_of(eval, member, env));
                self.read(set, env, key.as_slice(), false);
            }
            Kind::Builtin(builtin, args) => {
                self.reads.everything |= !matches!(builtin.effect, Effect::Pure);
                match builtin.role {
                    Role::Len | Role::Domain => self.read(args[0], env, &[], true),
                    Role::SubSeq if let Some(depth) = depth_of(args[2], env) => {
                        self.read(args[0], env, &[Key::UpTo(depth)], false);
                        self.read_all([args[1], args[2]], env);
                    }
                    _ => self.read_all(args.iter().copied(), env),
                }
            }
            Kind::Local(_) if let Some(depth) = depth_of(expr, env) => self.reads.loose |= 1 << depth,
            Kind::Call(_, args) | Kind::CallLocal(_, args) if self.calls_to(expr, env) != Some(0) => {
                self.read_all(args.iter().copied(), env);
                self.read_blind(expr, env);
            }
            Kind::Operator(_) => self.read_blind(expr, env),
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) | Kind::Local(_) => {
                let outer = self.calls.len();
                if let Kind::Call(..) | Kind::CallLocal(..) = expr.kind {
                    self.calls.extend(self.identity(expr, env));
                }
                if Eval::can_unfold(expr, env) {
                    let read = eval.unfold(expr, env, |body, env| self.read(body, env, path, domain_only));
                    self.reads.everything |= read.is_err();
                }
                self.calls.truncate(outer);
            }
            Kind::Forall(binder, body)
            | Kind::Exists(binder, body)
            | Kind::Choose(binder, body)
            | Kind::Filter(binder, body) => {
                self.read_under(std::slice::from_ref(binder), body, env);
            }
            Kind::Image(binders, body) | Kind::Function { binders, body, .. } => self.read_under(binders, body, env),
            Kind::Except(base, updates) => {
                self.read_all([*base], env);
                for update in updates {
                    self.read_all(update.path.iter().copied(), env);
                    self.read_all([update.value], &update.old.map_or(*env, |old| opaque(old, env)));
                }
            }
            Kind::Keep(variables) => {
                for &variable in variables {
                    self.reads.insert(Read { variable, path: Vec::new(), domain_only: false });
                }
            }
            _ => expr.kind.for_each_child(|child| self.read_all([child], env)),
        });
    }

    fn read_under(&mut self, binders: &[Binder], body: Expr, env: &Env) {
        let [binder, binders @ ..] = binders else { return self.read_all([body], env) };
        self.read_all(binder.set, env);
        self.read_under(binders, body, &env.with_source(binder.locals, Source::Unknown(0)));
    }

    fn identity(&self, call: Expr, env: &Env) -> Option<(DefId, usize)> {
        let (definition, home) = Eval::callee(call, env)?;
        Some((definition, self.eval.home_address(definition, home)))
    }

    /// How many times the operator is already being looked into. None if it is a parameter with no value, whose
    /// reads were noted where it was passed.
    fn calls_to(&self, call: Expr, env: &Env) -> Option<usize> {
        let identity = self.identity(call, env)?;
        Some(self.calls.iter().filter(|&&call| call == identity).count())
    }

    /// Reads an operator's body for any arguments. That covers every deeper call of it too.
    fn read_blind(&mut self, call: Expr, env: &Env) {
        let Some(((definition, home), identity)) = Eval::callee(call, env).zip(self.identity(call, env)) else {
            return;
        };
        let outer = self.calls.len();
        if self.calls_to(call, env) < Some(2) {
            self.calls.extend([identity; 2]);
            let eval = self.eval;
            eval.unfold_blind(definition, home, |body, env| self.read_all([body], env));
        }
        self.calls.truncate(outer);
    }
}

fn opaque<'a>(local: LocalId, env: &'a Env<'a>) -> Env<'a> {
    env.with_source(Locals { first: local, count: 1 }, Source::Unknown(0))
}
