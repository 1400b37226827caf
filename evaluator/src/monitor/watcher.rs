//! State formulas that are expected to hold, in one state after another.

use std::cell::{Cell, RefCell};

use super::changes::{Changes, Paths};
use super::classes::Classes;
use super::harmless::Harmless;
use super::plan::Plan;
use super::proof::{Proof, Prover};
use crate::error::Result;
use crate::eval::{Env, Eval, Recall};
use crate::ir::Expr;
use crate::model::Model;
use crate::replay::Book;
use crate::state::State;
use crate::step::Change;
use crate::value::Value;

/// A quantifier that takes no more calls and members than this is quicker to evaluate whole than to keep track of.
const SMALL: u64 = 100;

/// Compiling the formulas costs about as much as checking this many states.
const INTERPRETED_FIRST: u64 = 32;

/// How many bytes of recorded runs of small quantifiers are kept.
const RECORDINGS: usize = 1 << 20;

struct Watched {
    expr: Expr,
    /// None in the plain mode.
    plan: Option<Plan>,
    /// None unless it held in the last state.
    proof: Option<Proof>,
}

impl Watched {
    #[inline]
    fn check(&mut self, prover: &Prover) -> Result<bool> {
        match (&self.plan, &mut self.proof) {
            (Some(plan), Some(proof)) => prover.reprove(plan, &Env::ROOT, proof),
            (Some(plan), proof) => {
                *proof = prover.prove(plan, &Env::ROOT)?;
                Ok(proof.is_some())
            }
            (None, _) => prover.new.truth(self.expr, &Env::ROOT),
        }
    }
}

pub(super) struct Watcher {
    formulas: Vec<Watched>,
    last: Option<State>,
    /// Whether every formula held in it.
    all_held: bool,
    harmless: Harmless,
    classes: Classes,
    pub small: u64,
    /// How many more states are checked before the formulas are compiled.
    pub interpreted: u64,
    is_read: Vec<bool>,
    spare_paths: Cell<Option<Box<Paths>>>,
    bound: RefCell<Vec<Value>>,
    recordings: RefCell<Book<bool>>,
}

impl Watcher {
    pub fn new(model: &Model, formulas: impl IntoIterator<Item = Expr>, plain: bool) -> Self {
        let (eval, classes) = (Eval::new(model, None, None), Classes::new(model.spec.variables.len()));
        let plan = |expr| (!plain).then(|| Plan::new(&eval, &classes, expr, false, &mut 0));
        Watcher {
            formulas: formulas.into_iter().map(|expr| Watched { expr, plan: plan(expr), proof: None }).collect(),
            last: None,
            all_held: false,
            harmless: Harmless::NONE,
            is_read: classes.read_variables(),
            classes,
            small: SMALL,
            interpreted: INTERPRETED_FIRST,
            spare_paths: Cell::default(),
            bound: RefCell::default(),
            recordings: RefCell::new(Book::new(RECORDINGS)),
        }
    }

    pub fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.formulas.iter().filter_map(|formula| formula.plan.as_ref())
    }

    #[cold]
    fn compile(&mut self, model: &Model) {
        let (eval, mut numbers) = (Eval::new(model, None, None), 0);
        for Watched { expr, plan, .. } in &mut self.formulas {
            *plan = plan.as_ref().map(|_| Plan::new(&eval, &self.classes, expr, true, &mut numbers));
        }
        if self.formulas.iter().all(|formula| formula.plan.is_some()) {
            self.harmless = Harmless::new(self.plans());
        }
    }

    #[inline]
    pub fn is_harmless(&self, change: Change) -> bool {
        self.formulas.is_empty() || self.harmless.has(change)
    }

    #[inline]
    pub fn pass(&mut self, state: &State) {
        self.last.iter_mut().for_each(|last| last.clone_from(state));
    }

    /// The position of the first formula that is not true in a state, and its value or error.
    #[inline]
    pub fn first_broken(
        &mut self,
        model: &Model,
        state: &State,
        by: Option<(&State, Change)>,
    ) -> Option<(usize, Result<bool>)> {
        if self.formulas.is_empty() {
            return None;
        }
        let follows =
            |from: &State| self.all_held && self.last.as_deref().is_some_and(|last| std::ptr::eq(last, &**from));
        let change = by.filter(|(from, _)| follows(from)).map(|(_, change)| change);
        self.check(model, state, change)
    }

    #[inline(never)]
    fn check(&mut self, model: &Model, state: &State, change: Option<Change>) -> Option<(usize, Result<bool>)> {
        if self.interpreted == 0 {
            self.compile(model);
        }
        self.interpreted = self.interpreted.wrapping_sub(1);
        let last = self.last.replace(state.clone()).unwrap_or_else(|| state.clone());
        let changes = Changes::new(&last, state, self.classes.touched(&last, state), &self.is_read, &self.spare_paths);
        self.recordings.get_mut().turn();
        let recall = Recall::new(state, &last);
        let new = Eval::new(model, Some(state), None).recalling(&recall);
        let prover = Prover {
            new,
            old: new.elsewhere(&last),
            changes: &changes,
            bound: &self.bound,
            recordings: &self.recordings,
            jump: None,
            small: self.small,
        };
        let mut formulas = self.formulas.iter_mut().enumerate();
        let broken = formulas.find_map(|(position, formula)| match formula.check(&prover) {
            Ok(true) => None,
            kept => Some((position, formula, kept)),
        });
        self.all_held = broken.is_none();
        let Some((position, broken, kept)) = broken else {
            change.into_iter().for_each(|change| self.harmless.note(change, changes.classes));
            return None;
        };
        broken.proof = None;
        // The later ones are brought up to date only if that is cheap and has no effect.
        for (_, Watched { plan, proof, .. }) in formulas {
            let renewable = plan.as_ref().filter(|plan| !plan.reads.everything).zip(proof.as_mut());
            if !renewable.is_some_and(|(plan, proof)| prover.renew(plan, &Env::ROOT, proof)) {
                *proof = None;
            }
        }
        Some((position, kept))
    }
}
