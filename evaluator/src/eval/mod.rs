//! The interpreter: the value of an expression in a state or on a step.
//!
//! It has three entry points, so that the commonest work allocates nothing and counts no reference: `truth` for
//! formulas, `view` to borrow a value that already exists, and `value` to own one.

mod binder;
mod call;
mod closure;
mod collections;
mod env;
mod logic;
mod recall;
mod watch;

use std::cell::{Cell, OnceCell};

pub(crate) use binder::find_member;
pub(crate) use closure::{Frames, Supply};
pub(crate) use collections::{EAGER_FILTER, EAGER_FUNCTION, tabulate};
pub use env::Env;
pub(crate) use env::Source;
pub(crate) use recall::Recall;
pub(crate) use watch::Watch;

use crate::error::{Error, Result};
use crate::ir::{ConstId, DefId, Expr, Kind, Parameter, VarId};
use crate::limits::{self, stack_is_low, with_more_stack};
use crate::model::Model;
use crate::state::Draft;
use crate::value::Value;

/// How deep calls and steps may nest.
pub const MAX_RECURSION: u32 = 100_000;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    /// Counts reads of what may change while a frame lives: variables being assigned, and watched locals.
    static PROVISIONAL_READS: Cell<u64> = const { Cell::new(0) };
}

#[inline]
fn note_provisional_read() {
    PROVISIONAL_READS.set(PROVISIONAL_READS.get() + 1);
}

/// Counts one more level of a recursion whose depth the spec decides. It is for `work` to mind the stack.
#[inline(always)]
pub(crate) fn deeper<R>(work: impl FnOnce() -> R) -> Result<R> {
    let depth = DEPTH.get();
    if depth >= MAX_RECURSION {
        return Err(too_deep());
    }
    limits::poll()?;
    DEPTH.set(depth + 1);
    let result = work();
    DEPTH.set(depth);
    Ok(result)
}

#[cold]
fn too_deep() -> Error {
    Error::new(format!("calls nest more than {MAX_RECURSION} deep, which is the limit: does this recursion end?"))
}

/// Where the values of the variables come from.
#[derive(Clone, Copy)]
pub(crate) enum Variables<'a> {
    Absent,
    Known(&'a [Value]),
    Open(&'a Draft<'a>),
}

impl<'a> Variables<'a> {
    /// Where an `ENABLED` keeps the next value of a variable of its own instance.
    #[inline]
    pub fn slot_of(self, parameter: Parameter) -> Option<(&'a Draft<'a>, VarId)> {
        let Variables::Open(draft) = self else { return None };
        Some((draft, draft.slot_of(parameter)?))
    }
}

/// A model, and the states that unprimed and primed variables are read from.
#[derive(Clone, Copy)]
pub struct Eval<'a> {
    pub(crate) model: &'a Model,
    pub(crate) now: Variables<'a>,
    pub(crate) next: Variables<'a>,
    /// Tells apart the evaluators that share a frame, since a lazy argument has another value under a prime.
    context: u32,
    /// The evaluation is only a look ahead, so it must have no effect.
    speculative: bool,
    /// Some local in scope may be watched.
    watching: bool,
    recall: Option<&'a Recall<'a>>,
    under_prime: bool,
}

/// Owns the value that a borrowed result points into, if it had to be computed. It serves one result.
#[derive(Default)]
pub struct Spare(OnceCell<Value>);

impl Spare {
    #[inline]
    fn keep(&self, value: Value) -> &Value {
        assert!(self.0.get().is_none(), "a spare serves one result");
        self.0.get_or_init(|| value)
    }
}

impl<'a> Eval<'a> {
    /// Evaluates in the state `now`, or on the step from it to `next`.
    pub fn new(model: &'a Model, now: Option<&'a [Value]>, next: Option<&'a [Value]>) -> Self {
        let known = |state: Option<&'a [Value]>| state.map_or(Variables::Absent, Variables::Known);
        Eval {
            model,
            now: known(now),
            next: known(next),
            context: 1,
            speculative: false,
            watching: false,
            recall: None,
            under_prime: false,
        }
    }

    /// An evaluator over other states, which may share this one's frames.
    #[inline]
    pub(crate) fn over<'b>(&self, now: Variables<'b>, next: Variables<'b>) -> Eval<'b>
    where
        'a: 'b,
    {
        Eval { now, next, context: self.context + 1, ..*self }
    }

    /// The evaluator for what stands under a prime.
    #[inline]
    pub fn primed(&self) -> Eval<'a> {
        Eval { under_prime: true, ..self.over(self.next, Variables::Absent) }
    }

    /// An evaluator in another state, for which nothing evaluated by this one, or by any inside it, counts.
    pub(crate) fn elsewhere(&self, state: &'a [Value]) -> Eval<'a> {
        Eval { now: Variables::Known(state), context: self.context + (1 << 31), ..*self }
    }

    pub(crate) fn speculating(&self) -> Eval<'a> {
        Eval { speculative: true, ..*self }
    }

    pub(crate) fn watching(&self) -> Eval<'a> {
        Eval { watching: true, ..*self }
    }

    /// The value of an expression, listed if it can be.
    #[inline]
    pub fn value(&self, expr: Expr, env: &Env) -> Result<Value> {
        self.lazy_value(expr, env)?.settled().map_err(|error| error.at(expr.span))
    }

    /// The value of an expression, which may be a set or function that has not been listed.
    #[inline]
    pub(crate) fn lazy_value(&self, expr: Expr, env: &Env) -> Result<Value> {
        match self.peek(expr, env) {
            Some(value) => Ok(value.clone()),
            None => self.compute(expr, env),
        }
    }

    /// Like `value`, but it borrows.
    #[inline(always)]
    pub(crate) fn view<'v>(&'v self, expr: Expr, env: &'v Env, spare: &'v Spare) -> Result<&'v Value> {
        match self.lazy_view(expr, env, spare)? {
            lazy @ Value::Lazy(_) => lazy.settled_view().map_err(|error| error.at(expr.span)),
            value => Ok(value),
        }
    }

    /// Like `lazy_value`, but it borrows.
    #[inline(always)]
    pub(crate) fn lazy_view<'v>(&'v self, expr: Expr, env: &'v Env, spare: &'v Spare) -> Result<&'v Value> {
        match self.peek(expr, env) {
            Some(value) => Ok(value),
            None => self.compute_view(expr, env, spare),
        }
    }

    /// The value of an expression, if it is there to be had with no computing.
    #[inline(always)]
    pub(crate) fn peek<'v>(&'v self, expr: Expr, env: &'v Env) -> Option<&'v Value> {
        match &expr.kind {
            Kind::Apply(function, key) => self.peek_apply(function, key, env),
            Kind::Call(definition, args) if args.is_empty() => self.peek_definition(*definition),
            _ => self.peek_name(expr, env),
        }
    }

    #[inline(always)]
    fn peek_name<'v>(&'v self, expr: Expr, env: &'v Env) -> Option<&'v Value> {
        match &expr.kind {
            Kind::Literal(value) => Some(value),
            Kind::Local(local) => env.find(*local).and_then(|(frame, index)| self.held(frame, index)),
            Kind::Variable(variable) => match self.now {
                Variables::Known(state) => state.get(variable.0 as usize),
                _ => None,
            },
            Kind::Constant(constant) => self.model.constants.get(constant.0 as usize)?.get(),
            Kind::Once(slot, _) => self.model.once.get(*slot as usize)?.get(),
            _ => None,
        }
    }

    /// A definition such as `line == Log[l]`, which wrappers read many times in each step.
    #[inline(never)]
    fn peek_definition(&self, definition: DefId) -> Option<&Value> {
        let body = self.model.spec.definition(definition).body;
        match body.kind {
            Kind::Apply(function, key) => self.peek_name(function, &Env::ROOT)?.get(self.peek_name(key, &Env::ROOT)?),
            _ => self.peek_name(body, &Env::ROOT),
        }
    }

    #[inline(never)]
    fn peek_apply<'v>(&'v self, function: Expr, key: Expr, env: &'v Env) -> Option<&'v Value> {
        if stack_is_low() {
            return None;
        }
        self.peek(function, env)?.get(self.peek(key, env).filter(|key| !matches!(key, Value::Lazy(_)))?)
    }

    #[inline(never)]
    fn compute_view<'v>(&'v self, expr: Expr, env: &'v Env, spare: &'v Spare) -> Result<&'v Value> {
        match &expr.kind {
            Kind::Local(local) => self.local(*local, env, spare),
            _ => Ok(spare.keep(self.compute(expr, env)?)),
        }
    }

    #[inline(never)]
    fn apply(&self, function: Expr, key: Expr, env: &Env) -> Result<Value> {
        self.lazy_view(function, env, &Spare::default())?.apply(self.view(key, env, &Spare::default())?)
    }

    #[inline]
    pub(crate) fn constant(&self, constant: ConstId) -> Result<&'a Value> {
        let cell = &self.model.constants[constant.0 as usize];
        if let Some(value) = cell.get() {
            return Ok(value);
        }
        let declared = &self.model.spec.constants[constant.0 as usize];
        let Some(expr) = declared.value else {
            let name = declared.name.text();
            let message = format!("the constant {name} has no value: set it in the cfg, or with --const {name}=...");
            return Err(Error::new(message).at(declared.span));
        };
        self.once(cell, expr)
    }

    #[inline]
    fn once(&self, cell: &'a std::sync::OnceLock<Value>, expr: Expr) -> Result<&'a Value> {
        if let Some(value) = cell.get() {
            return Ok(value);
        }
        // Not inside `get_or_init`, which would deadlock on a definition that needs itself.
        let value = deeper(|| Eval::new(self.model, None, None).lazy_value(expr, &Env::ROOT))
            .map_err(|error| error.at(expr.span))??;
        Ok(cell.get_or_init(|| value))
    }

    pub(crate) fn variable(&self, variable: VarId) -> Result<Value> {
        let name = || self.model.spec.variables[variable.0 as usize].name.text();
        match self.now {
            Variables::Known(state) => Ok(state[variable.0 as usize].clone()),
            Variables::Open(draft) => {
                note_provisional_read();
                let prime = if draft.before.is_empty() { "" } else { "'" };
                draft
                    .get(variable)
                    .ok_or_else(|| Error::new(format!("{}{prime} is read before it is given a value", name())))
            }
            Variables::Absent => Err(Error::new(format!("there is no state here to read {} from", name()))),
        }
    }

    fn substitute(&self, parameter: Parameter, inner: Expr, env: &Env) -> Result<Value> {
        let Some((draft, slot)) = self.now.slot_of(parameter) else { return self.lazy_value(inner, env) };
        note_provisional_read();
        draft.get(slot).ok_or_else(|| Error::new("the variable that this replaces is read before it is given a value"))
    }

    /// Evaluates an expression that `peek` has no value for.
    fn compute(&self, expr: Expr, env: &Env) -> Result<Value> {
        if stack_is_low() {
            return with_more_stack(|| self.compute(expr, env));
        }
        match &expr.kind {
            Kind::Literal(value) => Ok(value.clone()),
            Kind::Constant(constant) => self.constant(*constant).cloned(),
            Kind::Once(slot, inner) => self.once(&self.model.once[*slot as usize], inner).cloned(),
            Kind::Variable(variable) => self.variable(*variable),
            Kind::Local(local) => self.local(*local, env, &Spare::default()).cloned(),
            Kind::Apply(..)
                if self.speculative
                    && let (item, scope) = env.project(expr)
                    && !std::ptr::eq(item, expr) =>
            {
                self.lazy_value(item, scope)
            }
            Kind::Apply(function, key) => self.apply(function, key, env),
            Kind::Builtin(builtin, args) => self.builtin(builtin, args, env),
            Kind::Call(..) if let Some(value) = self.recalled(expr) => value,
            Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) | Kind::If(..) | Kind::Case(..) => {
                self.inside(expr, env, |body, env| self.lazy_value(body, env))
            }
            Kind::Substitute(parameter, inner) => self.substitute(*parameter, inner, env),
            Kind::Prime(inner) => self.primed().lazy_value(inner, env),
            Kind::Choose(binder, test) => self.choose(binder, test, env),
            Kind::Set(members) => self.set(members, env),
            Kind::Filter(binder, test) => self.filter(binder, test, env),
            Kind::Image(binders, member) => self.image(binders, member, env),
            Kind::Product(sets) => self.product(sets, env),
            Kind::RecordSet(fields, sets) => self.record_set(fields, sets, env),
            Kind::Tuple(items) => self.tuple(items, env),
            Kind::Record(fields, values) => self.record(fields, values, env),
            Kind::Function { binders, body, defined, this } => self.function(binders, body, *defined, *this, env),
            Kind::Except(base, updates) => self.except(base, updates, env),
            Kind::Operator(_) => Err(Error::new("an operator is not a value")),
            Kind::Unsupported(why) => Err(Error::new(*why)),
            Kind::Always(_) | Kind::Eventually(_) | Kind::LeadsTo(..) | Kind::Fair { .. } => {
                Err(Error::new("a temporal formula has no value in a state or on a step"))
            }

            Kind::Not(_)
            | Kind::And(_)
            | Kind::Or(_)
            | Kind::Implies(..)
            | Kind::Equal(..)
            | Kind::In(..)
            | Kind::SubsetEq(..)
            | Kind::Forall(..)
            | Kind::Exists(..)
            | Kind::Unchanged(_)
            | Kind::Keep(_)
            | Kind::Enabled(..)
            | Kind::Compose(..)
            | Kind::StepOrStutter(..)
            | Kind::RealStep(..) => self.truth(expr, env).map(Value::from),
        }
        .map_err(|error| error.at(expr.span))
    }
}
