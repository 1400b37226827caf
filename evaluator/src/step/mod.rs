//! Steps: the states that a formula allows, narrowed by what an event says of them.
//!
//! `walk` runs the unchanged formula and compares its result with the event. `routes` and `lookahead` only spare it
//! candidates that cannot match, so they can lose a step but never admit one; the plain mode runs without them.

mod assign;
mod choice;
mod compile;
mod dice;
mod direct;
mod goal;
mod guards;
mod hints;
mod lengths;
mod listing;
mod lookahead;
mod miss;
mod nested;
mod picks;
mod question;
mod recorder;
mod routes;
mod sample;
mod seen;
mod slice;
mod stepper;
mod successor;
mod taint;
mod term;
mod unify;
mod verify;
mod walk;

use std::cell::RefCell;
use std::ops::ControlFlow;

pub use dice::Dice;
use goal::Goal;
use hints::Hints;
pub use listing::Listed;
pub use miss::{Attempt, Choice};
pub use routes::Routes;
pub use sample::{Sample, Sampled};
pub use slice::{Slice, Slices};
use smallvec::SmallVec;
pub use stepper::{Found, Stepper};
pub use successor::{Change, Successor};
use walk::{Flow, Halt, Then, Walk};

use crate::demand::{Demand, Observation, Route};
use crate::error::{Error, ErrorKind, Result};
use crate::eval::{Env, Eval, Recall, Variables};
use crate::ir::{DefId, Expr, Instance, Level, VarId};
use crate::model::Model;
use crate::pattern::{self, Clue};
use crate::state::{Draft, State};
use crate::value::Value;

/// Takes each state found, with the operators that its step went through, outermost first.
pub type Emit<'a> = dyn FnMut(State, &[DefId]) -> ControlFlow<()> + 'a;

/// What kept some candidates from being tried.
#[derive(Default)]
pub struct Trouble {
    /// The first candidate that could not be evaluated. It is not a step.
    pub failure: Option<Error>,
    /// The first choice that could not be listed, or value that was too large. It may hide steps.
    pub unlisted: Option<Error>,
}

/// Finds the initial states and the steps of a model.
#[derive(Clone, Copy)]
pub struct Steps<'a> {
    pub model: &'a Model,
    pub routes: &'a Routes,
    /// Take no shortcut: try every candidate, and compare with the event only at the end.
    pub plain: bool,
}

impl Steps<'_> {
    /// The initial states that meet a demand.
    pub fn initial(&self, demand: &Demand, emit: &mut Emit) -> Result<Trouble> {
        let init =
            self.model.spec.init.ok_or_else(|| Error::new("there is no initial predicate: name one with --init"))?;
        self.search((init, &Env::ROOT), None, demand, &demand.state, false, emit)
    }

    /// The states after each step from `from` that meets a demand. `first` is where the behaviour began.
    pub fn successors(&self, from: &State, first: &State, demand: &Demand, emit: &mut Emit) -> Result<Trouble> {
        self.successors_by(from, first, demand, emit, |_, _, _| false)
    }

    /// `shortcut` is tried on `Next` before the walk, and says whether it has found every step.
    #[inline]
    fn successors_by(
        &self,
        from: &State,
        first: &State,
        demand: &Demand,
        emit: &mut Emit,
        shortcut: impl FnOnce(Expr, &[Observation], &mut Emit) -> bool,
    ) -> Result<Trouble> {
        let next =
            self.model.spec.next.ok_or_else(|| Error::new("there is no next-state action: name one with --next"))?;
        let edited;
        let observed: &[Observation] = match &demand.rare {
            Some(rare) if rare.impossible.is_some() => return Ok(Trouble::default()),
            Some(rare) if !rare.edits.is_empty() => match self.after_edits(demand, from, first) {
                Ok(Some(observations)) => {
                    edited = observations;
                    &edited
                }
                Ok(None) => return Ok(Trouble::default()),
                Err(error) => return Trouble::default().with(error),
            },
            _ => &demand.state,
        };
        let mut trouble = Trouble::default();
        if matches!(demand.route, Route::Any | Route::Stutter) {
            match self.shows(from, observed, demand) {
                Ok(true) if emit(from.clone(), &[]).is_break() => return Ok(trouble),
                Ok(_) => {}
                Err(error) => trouble = trouble.with(error)?,
            }
            if matches!(demand.route, Route::Stutter) {
                return Ok(trouble);
            }
        }
        if shortcut(next, observed, emit) {
            return Ok(trouble);
        }
        let more = self.search((next, &Env::ROOT), Some(from), demand, observed, false, emit)?;
        Ok(Trouble { failure: trouble.failure.or(more.failure), unlisted: trouble.unlisted.or(more.unlisted) })
    }

    /// Every state that a formula allows, after `from` or at the start. The first failure to evaluate it ends the search.
    pub fn all(&self, formula: Expr, from: Option<&State>, emit: &mut Emit) -> Result<()> {
        self.search((formula, &Env::ROOT), from, &Demand::default(), &[], true, emit).map(drop)
    }

    /// What an `updates` line says of each variable that it edits. None if an edit cannot apply.
    pub fn after_edits(&self, demand: &Demand, from: &State, first: &State) -> Result<Option<Vec<Observation>>> {
        let edits = demand.rare.iter().flat_map(|rare| &rare.edits);
        edits
            .map(|(variable, edits)| {
                let index = variable.0 as usize;
                let whole = pattern::edited(&from[index], &first[index], edits, self.model.reading())?;
                Ok(whole.map(|pattern| Observation { variable: *variable, path: SmallVec::new(), pattern }))
            })
            .collect()
    }

    /// Whether a state shows the values that a demand observes.
    pub fn shows(&self, state: &[Value], observed: &[Observation], demand: &Demand) -> Result<bool> {
        for observation in observed {
            if !clue(observation).holds(&state[observation.variable.0 as usize], self.model.reading())? {
                return Ok(false);
            }
        }
        term::shows_derived(self.model, state, demand)
    }

    /// The evaluator for a step from a state, or for an initial state, and the level of the variables that it assigns.
    #[inline]
    fn assigning<'d>(&'d self, from: Option<&State>, draft: &'d Draft<'d>) -> (Eval<'d>, Level) {
        let eval = Eval::new(self.model, None, None);
        match from {
            Some(_) => (eval.over(Variables::Known(draft.before), Variables::Open(draft)), Level::Action),
            None => (eval.over(Variables::Open(draft), Variables::Absent), Level::State),
        }
    }

    fn search(
        &self,
        (formula, env): (Expr, &Env),
        from: Option<&State>,
        demand: &Demand,
        observed: &[Observation],
        strict: bool,
        emit: &mut Emit,
    ) -> Result<Trouble> {
        let before = from.map_or(&[][..], |state| state);
        let draft = Draft::new(self.model.spec.variables.len(), before);
        let (eval, assigning) = self.assigning(from, &draft);
        let recall = Recall::new(before, before);
        let eval = eval.recalling(&recall);
        let goal = Goal::new(self.routes, demand);
        let hints = Hints::new(self.routes, observed, before);
        let progress = walk::Progress { strict, ..Default::default() };
        let walk = Walk {
            eval,
            draft: &draft,
            assigning,
            from_before: true,
            goal: goal.as_ref(),
            hints: (!self.plain).then_some(&hints),
            progress: Some(&progress),
            sampler: None,
        };
        let emit = RefCell::new(emit);
        let finish = || -> Flow {
            if goal.as_ref().is_some_and(|goal| !goal.is_met()) {
                return Ok(());
            }
            let state = match draft.finish() {
                Ok(state) => state,
                Err(open) => return walk.fail(unassigned(self.model, open, &progress.calls.borrow(), formula)),
            };
            // The fast walk has compared each variable as it was assigned.
            match self.shows(&state, if self.plain { observed } else { &[] }, demand) {
                Ok(true) if emit.borrow_mut()(state, &progress.calls.borrow()).is_break() => Err(Halt::Enough),
                Ok(_) => Ok(()),
                Err(error) => walk.fail(error),
            }
        };
        match walk.walk(formula, env, &Then::finally(&finish)) {
            Err(Halt::Error(error)) => Err(error),
            // Many events give a length and few need it, so it becomes a clue only now. Some states may come twice.
            Ok(())
                if progress.trouble.borrow().unlisted.is_some()
                    && let Some(fuller) = lengths::with_lengths(self.model.spec, demand, observed) =>
            {
                self.search((formula, env), from, &fuller, &fuller.state, strict, *emit.borrow_mut())
            }
            _ => Ok(progress.trouble.take()),
        }
    }
}

impl Trouble {
    /// Notes an error that spoils one candidate. One that ends the search is handed back.
    fn with(mut self, error: Error) -> Result<Self> {
        match error.kind() {
            ErrorKind::Limit(_) => return Err(error),
            ErrorKind::Unlistable | ErrorKind::TooLarge => self.unlisted.get_or_insert(error),
            _ => self.failure.get_or_insert(error),
        };
        Ok(self)
    }
}

#[cold]
fn unassigned(model: &Model, variable: VarId, calls: &[DefId], formula: Expr) -> Error {
    let name = model.spec.variables[variable.0 as usize].name.text();
    let (who, span) = match calls.get(1).or(calls.first()).map(|&called| model.spec.definition(called)) {
        Some(definition) => (definition.name.as_str(), definition.span),
        None => ("this formula", formula.span),
    };
    Error::new(format!("{who} gives no value to the variable {name}")).at(span)
}

#[inline]
fn clue(observation: &Observation) -> Clue<'_> {
    Clue { path: &observation.path, pattern: &observation.pattern }
}

/// `ENABLED action`.
pub(crate) fn is_enabled(eval: &Eval, action: Expr, instance: Instance, env: &Env) -> Result<bool> {
    any_assignment(eval, action, instance, env, &|_| Ok(true))
}

/// `first \cdot second`, on a step that is known. A variable that `first` leaves open matters only if `second` reads it.
pub(crate) fn is_composed(eval: &Eval, first: Expr, second: Expr, env: &Env) -> Result<bool> {
    any_assignment(eval, first, Instance::default(), env, &|middle| match middle.finish() {
        Ok(state) => eval.over(Variables::Known(&state), eval.next).truth(second, env),
        Err(_) => eval.over(Variables::Open(middle), eval.next).truth(second, env),
    })
}

fn any_assignment(
    eval: &Eval,
    action: Expr,
    instance: Instance,
    env: &Env,
    test: &dyn Fn(&Draft) -> Result<bool>,
) -> Result<bool> {
    let before = if let Variables::Known(state) = eval.now { state } else { &[] };
    let draft = Draft::within(instance, eval.model.spec.variables.len(), before);
    let walk = Walk::unguided(eval.over(eval.now, Variables::Open(&draft)), &draft, Level::Action);
    let finish = || if test(&draft).map_err(Halt::Error)? { Err(Halt::Enough) } else { Ok(()) };
    match walk.walk(action, env, &Then::finally(&finish)) {
        Ok(()) => Ok(false),
        Err(Halt::Enough) => Ok(true),
        Err(Halt::Error(error)) => Err(error),
    }
}
