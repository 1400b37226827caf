//! What a lazy set or function keeps of the place that made it: its frames and its states, moved off the stack.

use std::cell::OnceCell;
use std::sync::{Arc, Weak};

use smallvec::SmallVec;

use super::{Env, Eval, Source, Variables, deeper};
use crate::error::{Error, Result};
use crate::ir::{Expr, Level, VarId};
use crate::limits::with_stack;
use crate::model::Model;
use crate::state::{Draft, Slot};
use crate::value::Value;

pub(super) struct Closure {
    model: Weak<Model>,
    now: SavedVariables,
    next: SavedVariables,
    frames: Frames,
    speculative: bool,
}

/// The locals in scope somewhere.
pub(crate) struct Frames(Option<Arc<SavedFrame>>);

/// Gives a lazy value a place in [`Supply::kept`], or none.
type Placer<'a> = dyn FnMut(Expr, &Env) -> Option<u32> + 'a;

/// The values of locals that had none when their frames were captured.
#[derive(Clone, Copy, Default)]
pub(crate) struct Supply<'a> {
    /// For bound variables, by their tags.
    pub tagged: &'a [Value],
    /// For lazy values. Those that get evaluated are put here, for the next time.
    pub kept: &'a [OnceCell<Value>],
}

impl Frames {
    pub fn capture(eval: &Eval, env: &Env, place: &mut Placer) -> Self {
        Frames(SavedFrame::of(eval, env, place, &mut Vec::new()))
    }

    /// Runs `work` in that scope.
    pub fn restore<R>(&self, eval: &Eval, supply: Supply, work: &dyn Fn(&Env) -> R) -> R {
        SavedFrame::restore(&self.0, eval, supply, None, &|env, _| work(env))
    }
}

enum SavedVariables {
    Absent,
    Known(Vec<Value>),
    Open(Vec<Option<Value>>),
}

struct SavedFrame {
    first: u32,
    values: Vec<Option<Value>>,
    tag: Option<u32>,
    /// The locals that have a place among the kept values, each with that place.
    places: Vec<(usize, usize)>,
    lazy: Option<(&'static [Expr], Scope)>,
    level: Level,
    parent: Option<Arc<SavedFrame>>,
}

enum Scope {
    Itself,
    Caller(Option<Arc<SavedFrame>>),
}

/// A frame that is back on the stack. One that is both a parent and a caller must be restored only once, or each
/// operator that is defined inside another would double the work.
struct Restored<'a> {
    frame: &'a SavedFrame,
    env: &'a Env<'a>,
    earlier: Shared<'a>,
}

type Shared<'a> = Option<&'a Restored<'a>>;

type Resume<'a, R> = dyn Fn(&Env, Shared) -> R + 'a;

impl Closure {
    pub fn capture(eval: &Eval, env: &Env) -> Self {
        Closure {
            model: eval.model.this.clone(),
            now: SavedVariables::of(eval.now),
            next: SavedVariables::of(eval.next),
            frames: Frames::capture(eval, env, &mut |_, _| None),
            speculative: eval.speculative,
        }
    }

    pub fn run<R>(&self, work: &dyn Fn(&Eval, &Env) -> Result<R>) -> Result<R> {
        let model = self.model.upgrade().ok_or_else(|| Error::new("this value has outlived its model"))?;
        let (now_draft, next_draft) = (OnceCell::new(), OnceCell::new());
        let eval = Eval {
            now: self.now.restore(&now_draft),
            next: self.next.restore(&next_draft),
            speculative: self.speculative,
            ..Eval::new(&model, None, None)
        };
        deeper(|| self.frames.restore(&eval, Supply::default(), &|env| work(&eval, env)))?
    }
}

impl SavedVariables {
    fn of(variables: Variables) -> Self {
        match variables {
            Variables::Absent => Self::Absent,
            Variables::Known(state) => Self::Known(state.to_vec()),
            Variables::Open(draft) => {
                super::note_provisional_read();
                Self::Open(draft.snapshot())
            }
        }
    }

    fn restore<'a>(&'a self, draft: &'a OnceCell<Draft<'static>>) -> Variables<'a> {
        match self {
            Self::Absent => Variables::Absent,
            Self::Known(state) => Variables::Known(state),
            Self::Open(values) => {
                let draft = draft.get_or_init(|| Draft::new(values.len(), &[]));
                for (variable, value) in (0..).map(VarId).zip(values) {
                    draft.put(variable, value.clone().map_or(Slot::Open, Slot::Set));
                }
                Variables::Open(draft)
            }
        }
    }
}

impl SavedFrame {
    /// `saved` lists the frames done so far by address, since one may be both a parent and a caller.
    fn of(eval: &Eval, env: &Env, place: &mut Placer, saved: &mut Vec<(usize, Arc<Self>)>) -> Option<Arc<Self>> {
        let parent = env.parent?;
        let address = std::ptr::from_ref(env).addr();
        if let Some((_, frame)) = saved.iter().rev().take(16).find(|(other, _)| *other == address) {
            return Some(frame.clone());
        }
        with_stack(|| {
            let parent = Self::of(eval, parent, place, saved);
            let values: Vec<_> = match env.source {
                Source::Watched(watch) => vec![Some(watch.read().clone())],
                _ => (0..env.count as usize).map(|index| eval.held(env, index).cloned()).collect(),
            };
            // An argument that has a value needs its caller's frames only if it may yet be primed, as under `ENABLED`.
            let needed = values.contains(&None) || env.level > Level::Constant;
            let lazy = match env.source {
                Source::Lazy { exprs, scope: None } => Some((exprs, Scope::Itself)),
                Source::Lazy { exprs, scope: Some(scope) } if needed => {
                    Some((exprs, Scope::Caller(Self::of(eval, scope, place, saved))))
                }
                _ => None,
            };
            let tag = if let Source::Unknown(tag) = env.source { Some(tag) } else { None };
            let mut places = Vec::new();
            if let Source::Lazy { exprs, scope } = env.source {
                let place = |(index, &expr)| Some((index, place(expr, scope.unwrap_or(env))? as usize));
                places.extend(exprs.iter().enumerate().filter_map(place));
            }
            let frame = Arc::new(SavedFrame { first: env.first, values, tag, places, lazy, level: env.level, parent });
            saved.push((address, frame.clone()));
            Some(frame)
        })
    }

    fn restore<R>(frame: &Option<Arc<Self>>, eval: &Eval, supply: Supply, shared: Shared, work: &Resume<R>) -> R {
        let Some(frame) = frame else { return work(&Env::ROOT, shared) };
        let is_shared = Arc::strong_count(frame) > 1;
        let mut restored = std::iter::successors(shared.filter(|_| is_shared), |restored| restored.earlier);
        if let Some(restored) = restored.find(|restored| std::ptr::eq(restored.frame, &**frame)) {
            return work(restored.env, shared);
        }
        let work = |env: &Env, earlier: Shared| match is_shared {
            true => work(env, Some(&Restored { frame, env, earlier })),
            false => work(env, earlier),
        };
        let value = |(index, held): (usize, &Option<Value>)| {
            let value = held.as_ref().or_else(|| supply.tagged.get(frame.tag? as usize + index));
            value.cloned().map_or_else(OnceCell::new, OnceCell::from)
        };
        let values: SmallVec<[_; 4]> = frame.values.iter().enumerate().map(value).collect();
        let places = || frame.places.iter().map(|&(index, place)| (&values[index], &supply.kept[place]));
        places().for_each(|(local, kept)| share(kept, local));
        let result = with_stack(|| {
            Self::restore(&frame.parent, eval, supply, shared, &|parent, shared| {
                let bound = Env { level: frame.level, ..parent.with_values(crate::ir::LocalId(frame.first), &values) };
                let lazy = |exprs, scope: Option<&Env>, shared: Shared| {
                    work(&Env { source: Source::Lazy { exprs, scope }, context: eval.context, ..bound }, shared)
                };
                match &frame.lazy {
                    None => work(&bound, shared),
                    Some((exprs, Scope::Itself)) => lazy(exprs, None, shared),
                    Some((exprs, Scope::Caller(caller))) => {
                        Self::restore(caller, eval, supply, shared, &|scope, shared| lazy(exprs, Some(scope), shared))
                    }
                }
            })
        });
        places().for_each(|(local, kept)| share(local, kept));
        result
    }
}

fn share(from: &OnceCell<Value>, to: &OnceCell<Value>) {
    if let Some(value) = from.get() {
        to.get_or_init(|| value.clone());
    }
}
