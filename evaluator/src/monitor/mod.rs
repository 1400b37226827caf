//! Invariants and safety properties, checked on every state at the cost of what changed.
//!
//! The monitor remembers the last state that it checked and why each invariant held there. For a new state, which
//! need not follow that one, it takes their difference and evaluates again only the pieces that read a changed path.

mod changes;
mod classes;
mod collect;
mod memo;
mod plan;
mod proof;
mod quantifier;
mod range;
mod reads;
mod relation;
mod typed;

use std::cell::{Cell, RefCell};

use changes::{Changes, Paths};
use classes::Classes;
use plan::Plan;
use proof::{Proof, Prover};
use relation::Relation;

use crate::error::{Error, ErrorKind, Result};
use crate::eval::{Env, Eval, Recall};
use crate::ir::Expr;
use crate::replay::Book;

use crate::spec::Part;
use crate::state::State;
use crate::step::Steps;
use crate::value::Value;

/// A quantifier that takes no more calls and members than this is quicker to evaluate whole than to keep track of.
const SMALL: u64 = 100;

/// Compiling the invariants costs about as much as checking this many states.
const INTERPRETED_FIRST: u64 = 32;

/// How many bytes of recorded runs of small quantifiers are kept.
const RECORDINGS: usize = 1 << 20;

/// An invariant or a safety property that was not kept.
#[derive(Clone, Debug)]
pub struct Violation {
    pub name: &'static str,
    pub expr: Expr,
    /// The part of a `PROPERTY` that it is, or None for an `INVARIANT`.
    pub part: Option<Part>,
    /// Why it could not be evaluated, unless it is simply false.
    pub failure: Option<Error>,
}

/// One piece of an invariant that is checked on its own.
struct Watched {
    name: &'static str,
    expr: Expr,
    part: Option<Part>,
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

/// Checks a model's invariants and safety properties. Each thread needs its own.
pub struct Monitor<'a> {
    steps: Steps<'a>,
    invariants: Vec<Watched>,
    /// By property.
    relations: Vec<Relation>,
    last: Option<State>,
    classes: Classes,
    small: u64,
    /// How many more states are checked before the invariants are compiled.
    interpreted: u64,
    is_read: Vec<bool>,
    spare_paths: Cell<Option<Box<Paths>>>,
    bound: RefCell<Vec<Value>>,
    recordings: RefCell<Book<bool>>,
}

impl<'a> Monitor<'a> {
    pub fn new(steps: Steps<'a>) -> Self {
        let spec = steps.model.spec;
        let eval = Eval::new(steps.model, None, None);
        let classes = Classes::new(spec.variables.len());
        let invariants = spec.invariants.iter().map(|invariant| (&invariant.name, invariant.expr, None));
        let always = spec.properties.iter().filter(|property| property.part == Part::Always);
        let invariants = invariants
            .chain(always.map(|property| (&property.name, property.expr, Some(Part::Always))))
            .map(|(name, expr, part)| Watched {
                name,
                expr,
                part,
                plan: (!steps.plain).then(|| Plan::new(&eval, &classes, expr, false, &mut 0)),
                proof: None,
            })
            .collect();
        Monitor {
            steps,
            invariants,
            relations: spec.properties.iter().map(|property| Relation::new(property.expr)).collect(),
            last: None,
            is_read: classes.read_variables(),
            classes,
            small: SMALL,
            interpreted: INTERPRETED_FIRST,
            spare_paths: Cell::default(),
            bound: RefCell::default(),
            recordings: RefCell::new(Book::new(RECORDINGS)),
        }
    }

    /// The same monitor, keeping track of even the smallest quantifiers, so that tests on small states cover that.
    pub fn meticulous(self) -> Self {
        Monitor { small: 0, ..self }
    }

    /// The same monitor, compiling at once, so that tests on a few states cover that.
    pub fn eager(self) -> Self {
        Monitor { interpreted: 0, ..self }
    }

    #[cold]
    fn compile(&mut self) {
        let (eval, mut numbers) = (Eval::new(self.steps.model, None, None), 0);
        for Watched { expr, plan, .. } in &mut self.invariants {
            *plan = plan.as_ref().map(|_| Plan::new(&eval, &self.classes, expr, true, &mut numbers));
        }
    }

    /// The first invariant that a state does not keep. An error means that a limit was reached.
    pub fn check_state(&mut self, state: &State) -> Result<Option<Violation>> {
        if self.invariants.is_empty() {
            return Ok(None);
        }
        if self.interpreted == 0 {
            self.compile();
        }
        self.interpreted = self.interpreted.wrapping_sub(1);
        let last = self.last.replace(state.clone()).unwrap_or_else(|| state.clone());
        let changes = Changes::new(&last, state, self.classes.touched(&last, state), &self.is_read, &self.spare_paths);
        self.recordings.get_mut().turn();
        let recall = Recall::new(state, &last);
        let new = Eval::new(self.steps.model, Some(state), None).recalling(&recall);
        let prover = Prover {
            new,
            old: new.elsewhere(&last),
            changes: &changes,
            bound: &self.bound,
            recordings: &self.recordings,
            jump: None,
            small: self.small,
        };
        let mut invariants = self.invariants.iter_mut();
        let Some((broken, kept)) = invariants.find_map(|invariant| match invariant.check(&prover) {
            Ok(true) => None,
            kept => Some((invariant, kept)),
        }) else {
            return Ok(None);
        };
        broken.proof = None;
        // The later ones are brought up to date only if that is cheap and has no effect.
        for Watched { plan, proof, .. } in invariants {
            let renewable = plan.as_ref().filter(|plan| !plan.reads.everything).zip(proof.as_mut());
            if !renewable.is_some_and(|(plan, proof)| prover.renew(plan, &Env::ROOT, proof)) {
                *proof = None;
            }
        }
        violation(kept, broken.name, broken.expr, broken.part)
    }

    /// The first property whose initial predicate, or with `from`, whose `[][A]_v`, does not allow reaching a state.
    #[inline]
    pub fn check_arrival(&mut self, from: Option<&State>, to: &State) -> Result<Option<Violation>> {
        let model = self.steps.model;
        for (property, relation) in model.spec.properties.iter().zip(&mut self.relations) {
            let kept = match (property.part, from) {
                (Part::Initial, None) => model.holds_in(property.expr, to, None),

                (Part::Step, Some(from)) => relation.holds(&self.steps, from, to),
                _ => continue,
            };
            if let Some(violation) = violation(kept, &property.name, property.expr, Some(property.part))? {
                return Ok(Some(violation));
            }
        }
        Ok(None)
    }
}

fn violation(kept: Result<bool>, name: &'static str, expr: Expr, part: Option<Part>) -> Result<Option<Violation>> {
    match kept {
        Ok(true) => Ok(None),
        Err(error) if matches!(error.kind(), ErrorKind::Limit(_)) => Err(error),
        kept => Ok(Some(Violation { name, expr, part, failure: kept.err() })),
    }
}
