//! What is known of a step's next state before it is taken.

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;

use super::routes::{Effects, Routes};
use super::seen::Seen;
use crate::demand::Observation;
use crate::error::Result;
use crate::ir::{Expr, VarId};
use crate::limits;
use crate::model::Model;
use crate::pattern::{Clue, Pattern, Reading};
use crate::value::{Value, changed_members};

/// How many answers of each kind are remembered during one step.
const REMEMBERED: usize = 32;

pub(super) struct Hints<'a> {
    pub routes: &'a Routes,
    pub observed: &'a [Observation],
    /// Empty for an initial state.
    pub before: &'a [Value],
    /// What no matching step does, once that has been worked out.
    excluded: Cell<Option<Effects>>,
    /// Every branch of `Next` asks the same of a collection that is logged whole, and each answer reads all of it.
    matched: Memo<()>,
    changed_keys: Memo<Vec<Value>>,
    new_items: Memo<Vec<usize>>,
}

/// Answers about a value and a pattern. The pattern goes by its address, so it has to outlive the hints.
#[derive(Default)]
struct Memo<T>(RefCell<Vec<(usize, Value, T)>>);

impl<T: Clone> Memo<T> {
    fn get(&self, pattern: &Pattern, value: &Value) -> Option<T> {
        let (known, address) = (self.0.borrow(), std::ptr::from_ref(pattern).addr());
        known.iter().find(|(at, other, _)| *at == address && other == value).map(|(.., answer)| answer.clone())
    }

    fn put(&self, pattern: &Pattern, value: &Value, answer: &T) {
        let mut known = self.0.borrow_mut();
        if known.len() < REMEMBERED && value.shape().is_none() {
            known.push((std::ptr::from_ref(pattern).addr(), value.clone(), answer.clone()));
        }
    }

    fn get_or(&self, pattern: &Pattern, value: &Value, answer: impl FnOnce() -> T) -> T {
        self.get(pattern, value).unwrap_or_else(|| {
            let answer = answer();
            self.put(pattern, value, &answer);
            answer
        })
    }
}

impl<'a> Hints<'a> {
    #[inline]
    pub fn new(routes: &'a Routes, observed: &'a [Observation], before: &'a [Value]) -> Self {
        let (excluded, matched, changed_keys, new_items) = Default::default();
        Hints { routes, observed, before, excluded, matched, changed_keys, new_items }
    }

    /// The same hints, which rule out just the formulas with one of these effects.
    pub fn excluding(self, effects: Effects) -> Self {
        self.excluded.set(Some(effects));
        self
    }

    pub fn unobserved(&self) -> Hints<'a> {
        Hints::new(self.routes, &[], self.before)
    }

    pub fn seen(&self, variable: VarId) -> Seen<'a> {
        Seen::new(self.observed.iter().filter(|observation| observation.variable == variable).map(super::clue))
    }

    pub fn clues(&self, variable: VarId) -> SmallVec<[Clue<'a>; 2]> {
        self.observed.iter().filter(|observation| observation.variable == variable).map(super::clue).collect()
    }

    /// Whether a value shows what one of the observations says of its variable.
    #[inline(always)]
    pub fn shows(&self, observation: &Observation, value: &Value, reading: &Reading) -> Result<bool> {
        match super::clue(observation) {
            clue if clue.is_whole_collection() => self.matches(clue.pattern, value, reading),
            clue => clue.holds(value, reading),
        }
    }

    #[inline(never)]
    fn matches(&self, pattern: &Pattern, value: &Value, reading: &Reading) -> Result<bool> {
        if self.matched.get(pattern, value).is_none() {
            limits::spend(pattern.width().unwrap_or_default() as u64);
            if !pattern.matches(value, reading)? {
                return Ok(false);
            }
            self.matched.put(pattern, value, &());
        }
        Ok(true)
    }

    /// Whether a formula does to some variable what the event shows was not done.
    #[inline]
    pub fn rules_out(&self, expr: Expr, model: &Model) -> bool {
        self.routes.effects(expr) & self.excluded.get().unwrap_or_else(|| self.exclude(model.reading())) != 0
    }

    #[inline(never)]
    fn exclude(&self, reading: &Reading) -> Effects {
        let mut excluded = 0;
        for observation @ Observation { variable, path, pattern } in self.observed {
            let Some(old) = self.before.get(variable.0 as usize) else { continue };
            if matches!(self.shows(observation, old, reading), Ok(false)) {
                excluded |= Routes::keeping(*variable);
            }
            if let ([], Some(length), Value::Seq(old)) = (&path[..], pattern.width(), old)
                && length <= old.len()
            {
                excluded |= Routes::lengthening(*variable);
            }
        }
        self.excluded.set(Some(excluded));
        excluded
    }

    /// [`Seen::changed_keys`], remembered.
    pub fn changed_keys(&self, seen: &Seen, old: &Value, reading: &Reading) -> Vec<Value> {
        let find = || seen.changed_keys(old, reading);
        match seen {
            Seen::Clues(clues)
                if let [clue] = &clues[..]
                    && clue.is_whole_collection() =>
            {
                self.changed_keys.get_or(clue.pattern, old, find)
            }
            _ => find(),
        }
    }

    /// Distinct members that a value, a set, certainly has and `old` lacks.
    pub fn new_members<'s>(&self, seen: &Seen<'s>, old: &Value, reading: &Reading) -> Vec<Seen<'s>> {
        match (seen, old) {
            (Seen::Exactly(Value::Set(new)), Value::Set(old)) => {
                let mut members = Vec::new();
                changed_members(old, new, |member, added| {
                    members
                        .extend(new.position(member).filter(|_| added).and_then(|at| new.get(at)).map(Seen::Exactly));
                });
                members
            }
            (Seen::Clues(clues), _) => {
                let listed = clues.iter().find_map(|clue| match clue.pattern {
                    Pattern::Array(items) | Pattern::Set(items) if clue.path.is_empty() => Some((clue.pattern, items)),
                    _ => None,
                });
                let Some((pattern, items)) = listed else { return Vec::new() };
                let item = |at: usize| Seen::new([Clue::whole(&items[at])]);
                let is_new = |&at: &usize| item(at).members_of(old, reading).is_some_and(|found| found.is_empty());
                let new = self.new_items.get_or(pattern, old, || (0..items.len()).filter(is_new).collect());
                new.into_iter().map(item).collect()
            }
            _ => Vec::new(),
        }
    }
}
