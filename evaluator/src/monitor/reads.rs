//! The parts of the state that an expression may read, as paths with the enclosing quantifiers' variables in them.
//!
//! Any use of a variable that is not understood reads all of it, so there may be too many reads but never too few.

use std::cell::{Cell, RefCell};

use super::changes::{Changes, How};
use crate::eval::{Env, Eval, Source};
use crate::ir::{Binder, DefId, Expr, Kind, LocalId, Locals, VarId};
use crate::library::{Effect, Role};
use crate::limits::with_stack;
use crate::value::Value;

/// How many nodes one analysis may visit before it gives up and reads everything.
const BUDGET: u32 = 20_000;

/// One key of a path. A quantifier is known by its depth, counted from 0.
#[derive(Clone, PartialEq)]
pub(super) enum Key {
    Fixed(Value),
    /// A quantifier's variable plus a number.
    Bound(usize, i64),
    /// Every index up to a quantifier's variable.
    UpTo(usize),
    Any,
}

#[derive(Clone, PartialEq)]
pub(super) struct Read {
    pub variable: VarId,
    pub path: Vec<Key>,
    /// Only the domain of the function at the path is read.
    pub domain_only: bool,
}

#[derive(Clone, Default)]
pub(super) struct Reads {
    pub paths: Vec<Read>,
    /// The bit of each path's class, and all of them together.
    bits: Vec<u64>,
    classes: u64,
    /// A change to one of the classes is certainly a change to what is read.
    exact: bool,
    /// The expression is impure, or too large to analyse.
    pub everything: bool,
    /// A bit for each quantifier whose variable is used as more than a key of a variable's path.
    pub loose: u64,
}

/// The values of a quantifier's variable for which something that was read has changed.
#[derive(Clone, Default)]
pub(super) struct Touched {
    pub all: bool,
    pub keys: smallvec::SmallVec<[Value; 4]>,
    /// Every integer from this one up.
    pub from: Option<i64>,
}

impl Touched {
    #[inline]
    pub fn has(&self, member: &Value) -> bool {
        self.all
            || self.keys.contains(member)
            || self.from.is_some_and(|from| !matches!(member, Value::Int(n) if *n < from))
    }
}

impl Reads {
    pub fn of(eval: &Eval, expr: Expr, env: &Env) -> Reads {
        Collector::run(eval, |collector| collector.read(expr, env, &[], false))
    }

    /// What decides whether the variable of the quantifier at `depth` is in its set.
    pub fn of_range(eval: &Eval, set: Expr, env: &Env, depth: usize) -> Reads {
        Collector::run(eval, |collector| collector.read_members(set, env, depth))
    }

    pub fn insert(&mut self, read: Read) {
        if !self.paths.contains(&read) {
            self.paths.push(read);
        }
    }

    /// Gives each path its class, which must be done before asking what is touched.
    pub fn classified(mut self, classes: &Classes) -> Reads {
        self.bits = self.paths.iter().map(|read| classes.bit_of(read)).collect();
        self.classes = self.bits.iter().fold(0, |all, bit| all | bit);
        self.exact = !self.mentions(|_| true) && self.classes & SHARED_BIT == 0;
        self
    }

    /// The paths whose class has changed.
    #[inline]
    fn suspects(&self, changes: &Changes) -> impl Iterator<Item = &Read> {
        let changed = changes.classes;
        self.paths.iter().zip(&self.bits).filter(move |(_, bit)| *bit & changed != 0).map(|(read, _)| read)
    }

    /// Whether a path has the variable of a quantifier at a depth for which `test` is true.
    pub fn mentions(&self, test: impl Fn(usize) -> bool) -> bool {
        let mut keys = self.paths.iter().flat_map(|read| &read.path);
        keys.any(|key| matches!(key, Key::Bound(depth, _) | Key::UpTo(depth) if test(*depth)))
    }

    /// Whether anything read has changed. `bound` has the values of the enclosing quantifiers' variables.
    #[inline]
    pub fn touched(&self, changes: &Changes, bound: &[Value]) -> bool {
        self.everything || (self.classes & changes.classes != 0 && (self.exact || self.meets(changes, bound)))
    }

    fn meets(&self, changes: &Changes, bound: &[Value]) -> bool {
        self.suspects(changes).any(|read| changes.of(read.variable).any(|(path, how)| read.meets(path, how, bound)))
    }

    /// Notes the values of the next quantifier's variable for which anything read has changed.
    pub fn touch(&self, changes: &Changes, bound: &[Value], touched: &mut Touched) {
        touched.all |= self.everything;
        for read in self.suspects(changes) {
            for (path, _) in changes.of(read.variable).filter(|(path, how)| read.meets(path, *how, bound)) {
                let own = read.path.iter().zip(path).find_map(|(key, changed)| match key {
                    Key::Bound(depth, _) | Key::UpTo(depth) if *depth == bound.len() => Some((key, changed)),
                    _ => None,
                });
                let key = match own {
                    Some((Key::Bound(_, 0), changed)) => Some(changed.clone()),
                    Some((Key::Bound(_, offset), Value::Int(changed))) => changed.checked_sub(*offset).map(Value::Int),
                    Some((Key::UpTo(_), Value::Int(changed))) => {
                        touched.from = Some(touched.from.map_or(*changed, |from| from.min(*changed)));
                        continue;
                    }
                    _ => None,
                };
                match key {
                    Some(key) if touched.keys.contains(&key) => {}
                    Some(key) => touched.keys.push(key),
                    None => return touched.all = true,
                }
            }
        }
    }
}

/// The reads of all the invariants, with the quantifiers' variables left out. A change is compared with each once,
/// after which most pieces are seen to be untouched by testing a mask.
pub(super) struct Classes {
    /// By variable.
    reads: RefCell<Vec<Vec<(Read, u64)>>>,
    count: Cell<u32>,
}

/// The bit of every class past the 63rd.
const SHARED_BIT: u64 = 1 << 63;

impl Classes {
    pub fn new(variables: usize) -> Self {
        Classes { reads: RefCell::new(vec![Vec::new(); variables]), count: Cell::new(0) }
    }

    fn bit_of(&self, read: &Read) -> u64 {
        let loosened = |key: &Key| if let Key::Fixed(_) = key { key.clone() } else { Key::Any };
        let class = Read { path: read.path.iter().map(loosened).collect(), ..*read };
        let known = &mut self.reads.borrow_mut()[read.variable.0 as usize];
        known.iter().find(|(other, _)| *other == class).map(|(_, bit)| *bit).unwrap_or_else(|| {
            let bit = 1 << self.count.replace(self.count.get() + 1).min(63);
            known.push((class, bit));
            bit
        })
    }

    #[inline]
    pub fn touched_by(&self, changes: &Changes) -> u64 {
        let (reads, mut touched) = (self.reads.borrow(), 0);
        for variable in changes.variables() {
            for (path, how) in changes.of(variable) {
                for (read, bit) in &reads[variable.0 as usize] {
                    if (touched & bit == 0) && read.meets(path, how, &[]) {
                        touched |= bit;
                    }
                }
            }
        }
        touched
    }
}

impl Read {
    #[inline]
    pub fn meets(&self, changed: &[Value], how: How, bound: &[Value]) -> bool {
        let beyond = changed.len().saturating_sub(self.path.len());
        (!self.domain_only || beyond == 0 || (beyond == 1 && how == How::Entry))
            && self.path.iter().zip(changed).all(|(key, changed)| match (key, changed) {
                (Key::Fixed(key), _) => key == changed,
                (Key::Bound(depth, 0), _) => bound.get(*depth).is_none_or(|key| key == changed),
                (Key::Bound(depth, offset), Value::Int(changed)) => {
                    !matches!(bound.get(*depth), Some(Value::Int(key)) if key.checked_add(*offset) != Some(*changed))
                }
                (Key::UpTo(depth), Value::Int(changed)) => {
                    !matches!(bound.get(*depth), Some(Value::Int(last)) if last < changed)
                }
                _ => true,
            })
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
