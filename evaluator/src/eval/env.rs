//! Frames of locals. They live on the stack, linked to the frames around them.

use std::cell::OnceCell;

use super::{Eval, PROVISIONAL_READS, Spare, Watch};
use crate::error::{Error, Result};
use crate::ir::{Expr, Kind, Level, LocalId, Locals};

use crate::value::Value;

/// The context of a frame whose values are the same under a prime.
pub(super) const ANY_CONTEXT: u32 = 0;

/// Where a frame gets a value that it does not hold yet.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    /// It holds them all.
    Bound,
    /// From expressions, evaluated in `scope`, or in the frame itself if there is none.
    Lazy { exprs: &'static [Expr], scope: Option<&'a Env<'a>> },
    /// From a watch, which notes how the value is used.
    Watched(&'a Watch<'a>),
    /// Nowhere: an analysis is looking at the code without a value. The tag is the analysis's own.
    Unknown(u32),
}

/// The locals in scope.
#[derive(Clone, Copy)]
pub struct Env<'a> {
    pub(super) first: u32,
    pub(super) count: u32,
    pub(super) values: &'a [OnceCell<Value>],
    pub(super) parent: Option<&'a Env<'a>>,
    pub(super) source: Source<'a>,
    /// The evaluator for which `values` hold.
    pub(super) context: u32,
    /// The highest level of an argument that a parameter in scope may stand for.
    pub(crate) level: Level,
    /// The frame outlives assignments to variables, so it must not keep a value that depends on them.
    pub(super) lasting: bool,
}

impl<'a> Env<'a> {
    /// No locals.
    pub const ROOT: Env<'static> = Env {
        first: 0,
        count: 0,
        values: &[],
        parent: None,
        source: Source::Bound,
        context: ANY_CONTEXT,
        level: Level::Constant,
        lasting: false,
    };

    /// A frame inside this one that holds its values.
    #[inline]
    pub(crate) fn with_values(&'a self, first: LocalId, values: &'a [OnceCell<Value>]) -> Env<'a> {
        Env { values, ..self.with_source(Locals { first, count: values.len() as u32 }, Source::Bound) }
    }

    /// A frame inside this one that holds no values.
    #[inline]
    pub(crate) fn with_source(&'a self, locals: Locals, source: Source<'a>) -> Env<'a> {
        Env { first: locals.first.0, count: locals.count, parent: Some(self), source, level: self.level, ..Env::ROOT }
    }

    /// The frame that binds a local, and the local's place in it.
    #[inline(always)]
    pub(super) fn find(&self, local: LocalId) -> Option<(&Env<'a>, usize)> {
        let mut frame = self;
        loop {
            let index = local.0.wrapping_sub(frame.first);
            if index < frame.count {
                return Some((frame, index as usize));
            }
            frame = frame.parent?;
        }
    }

    /// The expression that a parameter or a `LET` name stands for, with its scope.
    #[inline]
    pub(crate) fn alias(&self, local: LocalId) -> Option<(Expr, &Env<'a>)> {
        let (frame, index) = self.find(local)?;
        match frame.source {
            Source::Lazy { exprs, scope } => Some((exprs[index], scope.unwrap_or(frame))),
            _ => None,
        }
    }

    /// Follows parameters and `LET` names to the expression that they stand for.
    #[inline]
    pub fn resolve(&self, mut expr: Expr) -> (Expr, &Env<'a>) {
        let mut env = self;
        while let Kind::Local(local) = expr.kind
            && let Some((inner, scope)) = env.alias(local)
            // Only a RECURSIVE name can stand for itself or a later one, which would never end.
            && !(std::ptr::eq(scope, env) && matches!(inner.kind, Kind::Local(next) if next.0 >= local.0))
        {
            (expr, env) = (inner, scope);
        }
        (expr, env)
    }

    /// Like `resolve`, and it takes one item out of a written-out tuple that cannot be evaluated whole, because it
    /// has a variable with no value.
    pub(crate) fn project(&self, expr: Expr) -> (Expr, &Env<'a>) {
        let (expr, env) = self.resolve(expr);
        if let Kind::Apply(tuple, key) = expr.kind
            && let (Kind::Literal(Value::Int(index @ 1..)), (tuple, scope)) = (&key.kind, env.resolve(tuple))
            && let Kind::Tuple(items) = &tuple.kind
            && items.iter().any(|item| matches!(scope.source_of(item), Some(Source::Unknown(_))))
            && let Some(item) = items.get(*index as usize - 1)
        {
            return scope.resolve(item);
        }
        (expr, env)
    }

    /// The tag of a local that has no value, plus its place in its frame.
    pub(crate) fn tag_of(&self, local: LocalId) -> Option<u32> {
        let (frame, index) = self.find(local)?;
        if let Source::Unknown(tag) = frame.source { Some(tag + index as u32) } else { None }
    }

    /// Tells this scope from the others that exist at the same time. It is 0 where there is no local.
    pub(crate) fn address(&self) -> usize {
        self.parent.map_or(0, |_| std::ptr::from_ref(self).addr())
    }

    /// The source of the bound variable that an expression comes down to, if it is one.
    #[inline]
    pub(crate) fn source_of(&self, expr: Expr) -> Option<Source<'a>> {
        let (expr, env) = self.resolve(expr);
        let Kind::Local(local) = expr.kind else { return None };
        Some(env.find(local)?.0.source)
    }
}

impl Eval<'_> {
    /// The value of a local, listed if it can be.
    #[inline]
    pub fn local_view<'v>(&self, local: LocalId, env: &'v Env, spare: &'v Spare) -> Result<&'v Value> {
        match self.local(local, env, spare)? {
            lazy @ Value::Lazy(_) => lazy.settled_view(),
            value => Ok(value),
        }
    }

    #[inline(always)]
    pub(super) fn local<'v>(&self, local: LocalId, env: &'v Env, spare: &'v Spare) -> Result<&'v Value> {
        let Some((frame, index)) = env.find(local) else { return Err(self.unknown(local)) };
        match self.held(frame, index) {
            Some(value) => Ok(value),
            None => self.force(local, frame, index, spare),
        }
    }

    #[inline(always)]
    pub(super) fn held<'v>(&self, frame: &'v Env, index: usize) -> Option<&'v Value> {
        frame.values.get(index)?.get().filter(|_| self.owns(frame))
    }

    #[inline(always)]
    fn owns(&self, frame: &Env) -> bool {
        frame.context == ANY_CONTEXT || frame.context == self.context
    }

    #[inline(never)]
    fn force<'v>(&self, local: LocalId, frame: &'v Env, index: usize, spare: &'v Spare) -> Result<&'v Value> {
        match frame.source {
            Source::Lazy { exprs, scope } => {
                let reads = PROVISIONAL_READS.get();
                let evaluate = || self.lazy_value(exprs[index], scope.unwrap_or(frame));
                // Arguments are as deep as the calls that passed them, but a LET name can be defined by itself.
                let value = if scope.is_some() { evaluate() } else { super::deeper(evaluate)? }?;
                if self.owns(frame) && !(frame.lasting && PROVISIONAL_READS.get() != reads) {
                    Ok(frame.values[index].get_or_init(|| value))
                } else {
                    Ok(spare.keep(value))
                }
            }
            Source::Watched(watch) => Ok(watch.read()),
            Source::Bound | Source::Unknown(_) => Err(self.unknown(local)),
        }
    }

    #[cold]
    pub(super) fn unknown(&self, local: LocalId) -> Error {
        if self.speculative {
            // A look ahead meets this all the time, and shows it to no one.
            return Error::new(String::new());
        }
        let local = &self.model.spec.locals[local.0 as usize];
        Error::new(format!("{} has no value here", local.name.text())).at(local.span)
    }
}
