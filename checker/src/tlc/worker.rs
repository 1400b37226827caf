//! Finding the successors of states and checking them, in TLC's order, since a spec can observe it.

use std::mem;
use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;

use tlatrace_evaluator::error::Result;
use tlatrace_evaluator::ir::Expr;
use tlatrace_evaluator::limits;
use tlatrace_evaluator::machine::Predicate;
use tlatrace_evaluator::monitor::{Monitor, Violation};
use tlatrace_evaluator::spec::{Formula, Part};
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::{Listed, Stepper};

use super::finding::{Checked, Finding, Status};
use super::host::{self, Tally, in_successor};
use super::queue::{Pending, Queue};
use super::search::Search;
use super::store::{Row, Values};
use super::symmetry::Symmetry;
use super::table::{Id, NONE};

/// How many of one state's successors are remembered as allowed.
const MAX_ALLOWED: usize = 64;

/// One thread of a search.
pub struct Worker<'a> {
    search: &'a Search<'a>,
    tally: &'a Tally,
    values: Values<'a>,
    symmetry: Option<Symmetry<'a>>,
    monitor: Monitor<'a>,
    stepper: Stepper<'a>,
    constraints: Vec<Predicate>,
    action_constraints: Vec<Predicate>,
    /// What the stepper finds. It is kept for its storage.
    listed: Vec<Listed>,
    /// The rows of the recorded ones, one after another.
    rows: Vec<Id>,
    /// Nothing need be asked of a successor that is known already.
    rows_suffice: bool,
    /// The state being expanded; before the initial states, none, at level 0.
    current: Pending,
    /// New states that the queue does not have yet.
    found: Vec<Pending>,
    /// The successors of the current state, if temporal properties need them.
    successors: Vec<(Id, State)>,
    /// Successors of the current state that the properties have allowed, since many choices may lead to one.
    allowed: Vec<State>,
}

impl<'a> Worker<'a> {
    pub fn new(search: &'a Search<'a>, index: usize) -> Self {
        let spec = search.steps.model.spec;
        let predicates = |formulas: &[Formula]| formulas.iter().map(|formula| Predicate::new(formula.expr)).collect();
        Worker {
            search,
            constraints: predicates(&spec.constraints),
            action_constraints: predicates(&spec.action_constraints),
            tally: &search.session.tallies[index].0,
            values: Values::new(&search.session.store),
            symmetry: search.group.map(Symmetry::new),
            monitor: Monitor::new(search.steps),
            stepper: Stepper::new(search.steps),
            listed: Vec::new(),
            rows: Vec::new(),
            rows_suffice: spec.constraints.is_empty()
                && spec.action_constraints.is_empty()
                && spec.properties.is_empty()
                && spec.view.is_none()
                && search.group.is_none()
                && search.graph.is_none(),
            current: Pending { state: NONE, level: 0 },
            found: Vec::new(),
            successors: Vec::new(),
            allowed: Vec::new(),
        }
    }

    /// Finds and checks the initial states.
    pub fn start(mut self, init: Expr) -> Checked<Vec<Pending>> {
        self.generate(init, None).map_err(|mut finding| {
            // Here TLC tells no failure to evaluate from another.
            if finding.error.is_some() {
                finding.status = Status::Evaluation;
            }
            finding
        })?;
        Ok(self.found)
    }

    /// Expands states until there is none left, or the search is stopped.
    pub fn run(mut self, next: Expr, queue: &Queue) -> Checked {
        let mut batch = Vec::new();
        while queue.exchange(&mut batch, &mut self.found) {
            for &pending in &batch {
                if self.search.session.stopped.load(Relaxed) {
                    return Ok(());
                }
                self.expand(next, pending)?;
            }
        }
        Ok(())
    }

    fn expand(&mut self, next: Expr, pending: Pending) -> Checked {
        let session = self.search.session;
        self.tally.dequeued.count();
        self.current = pending;
        host::move_to(pending.level, pending.state);
        let (row, _) = session.store.row(pending.state);
        let state = self.values.state(&row);
        let generated = self.tally.generated.get();
        self.generate(next, Some((&state, &row)))?;
        if session.check_deadlock && self.tally.generated.get() == generated {
            return Err(Finding::new(Status::Deadlock, "Deadlock reached.").after(self.path(None)));
        }
        let Some(graph) = self.search.graph else { return Ok(()) };
        graph.add_steps(pending.state, &state, mem::take(&mut self.successors))
    }

    fn generate(&mut self, formula: Expr, from: Option<(&State, &Row)>) -> Checked {
        let (steps, mut checked) = (self.search.steps, Ok(()));
        self.allowed.clear();
        if let Some(from) = from
            && self.list(from)?
        {
            return self.arrive_at_listed(from);
        }
        let listed = steps.all(formula, from.map(|(state, _)| state), &mut |state, _| {
            checked = self.arrive(from, &state, None).map_err(|finding| self.blame(finding, Some(&state)));
            if checked.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let what = if from.is_some() { "the next-state action" } else { "the initial predicate" };
        checked?;
        listed.map_err(|error| self.blame(Finding::failure(Status::Evaluation, what, error), None))
    }

    /// Finds each successor's state, or else its row. False if the interpreter has to find them.
    fn list(&mut self, from: (&State, &Row)) -> Result<bool> {
        self.rows.clear();
        if !self.stepper.list(from.0, &mut self.listed) {
            return Ok(false);
        }
        for listed in &mut self.listed {
            let Listed::Recorded(successor) = listed else { continue };
            let is_found = match self.rows_suffice {
                true => self.values.row_after(successor, from, &mut self.rows)?,
                false => successor.after(from.0).map(|state| *listed = Listed::Built(state)).is_some(),
            };
            if !is_found {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn arrive_at_listed(&mut self, from: (&State, &Row)) -> Checked {
        let (listed, rows) = (mem::take(&mut self.listed), mem::take(&mut self.rows));
        let mut each_row = rows.chunks(from.1.len());
        for listed in &listed {
            let row = if let Listed::Recorded(_) = listed { each_row.next() } else { None };
            let stored = row.map(|row| self.add(row, row)).transpose()?;
            if let Some((_, false)) = stored {
                self.tally.generated.count();
                continue;
            }
            // One that is made from its predecessor shares more with it.
            let state = listed.state(from.0).unwrap_or_else(|| self.values.state(row.unwrap_or_default()));
            self.arrive(Some(from), &state, stored).map_err(|finding| self.blame(finding, Some(&state)))?;
        }
        (self.listed, self.rows) = (listed, rows);
        Ok(())
    }

    /// `stored` is given if the state has just been. A state outside the constraints is checked too, each time that it is reached, but is neither counted nor expanded.
    fn arrive(&mut self, from: Option<(&State, &Row)>, state: &State, mut stored: Option<(Id, bool)>) -> Checked {
        limits::poll()?;
        self.tally.generated.count();
        let before = from.map(|(state, _)| state);
        if before.is_none() {
            self.tally.initial.count();
        }
        if stored.is_none() && self.is_in_model(before, state)? {
            stored = Some(self.store(from, state)?);
        }
        let unseen = stored.is_none_or(|(_, new)| new);
        if before.is_none() {
            self.enqueue(stored);
            if let (Some(graph), Some((id, true))) = (self.search.graph, stored) {
                graph.add_initial(id, state)?;
            }
        }
        if unseen {
            let violation = in_successor(state, || self.monitor.check_state(state))?;
            self.judge(violation, state)?;
        }
        if before.is_some() {
            if !self.allowed.contains(state) {
                let violation = self.monitor.check_arrival(before, state)?;
                self.judge(violation, state)?;
                let properties = &self.search.steps.model.spec.properties;
                let has_steps = properties.iter().any(|property| property.part == Part::Step);
                if has_steps
                    && self.allowed.len() < MAX_ALLOWED
                    && properties.iter().all(|property| !property.expr.impure)
                {
                    self.allowed.push(state.clone());
                }
            }
            self.enqueue(stored);
            if let (Some(_), Some((id, _))) = (self.search.graph, stored) {
                self.successors.push((id, state.clone()));
            }
        } else if unseen {
            let violation = in_successor(state, || self.monitor.check_arrival(None, state))?;
            self.judge(violation, state)?;
        }
        Ok(())
    }

    fn is_in_model(&mut self, before: Option<&State>, state: &State) -> Checked<bool> {
        let model = self.search.steps.model;
        let all_hold = |constraints: &[Formula], predicates: &mut [Predicate], now: &State, next| -> Checked<bool> {
            for (Formula { name, .. }, predicate) in constraints.iter().zip(predicates) {
                let failed = |error| Finding::failure(Status::Evaluation, &format!("constraint {name}"), error);
                if !predicate.holds(model, now, next).map_err(failed)? {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let constraints = &model.spec.constraints;
        if !constraints.is_empty()
            && !in_successor(state, || all_hold(constraints, &mut self.constraints, state, None))?
        {
            return Ok(false);
        }
        before.map_or(Ok(true), |before| {
            all_hold(&model.spec.action_constraints, &mut self.action_constraints, before, Some(state))
        })
    }

    /// The number of a state, and whether it is new.
    fn store(&mut self, from: Option<(&State, &Row)>, state: &State) -> Result<(Id, bool)> {
        let model = self.search.steps.model;
        let (mut row, mut key) = (Row::new(), Row::new());
        self.values.row(state, from, &mut row)?;
        let least = self.symmetry.as_mut().map(|symmetry| symmetry.least(state, &row)).transpose()?;
        let key = match (model.spec.view, &least) {
            (Some(view), least) => {
                let seen = in_successor(state, || model.value_in(view, least.as_ref().unwrap_or(state), None))?;
                key.push(self.values.id(&seen)?);
                &key
            }
            (None, Some(least)) => {
                self.values.row(least, Some((state, &row)), &mut key)?;
                &key
            }
            (None, None) => &row,
        };
        self.add(key, &row)
    }

    #[inline]
    fn add(&self, key: &[Id], row: &[Id]) -> Result<(Id, bool)> {
        let (id, new) = self.search.session.store.add(key, row, self.current.state)?;
        if new {
            self.tally.distinct.count();
            self.tally.depth.raise(u64::from(self.current.level) + 1);
        }
        Ok((id, new))
    }

    fn enqueue(&mut self, stored: Option<(Id, bool)>) {
        if let Some((state, true)) = stored {
            self.tally.enqueued.count();
            self.found.push(Pending { state, level: self.current.level + 1 });
        }
    }

    #[inline]
    fn judge(&self, violation: Option<Violation>, state: &State) -> Checked {
        let Some(violation) = violation else { return Ok(()) };
        let finding = Finding::violation(violation, self.current.level == 0);
        if !(self.search.options.keep_going && finding.is_violation()) {
            return Err(finding);
        }
        self.search.note(&self.blame(finding, Some(state)));
        Ok(())
    }

    /// Adds the behaviour so far to a finding, unless that is about the size of the whole search.
    fn blame(&self, finding: Box<Finding>, last: Option<&State>) -> Box<Finding> {
        if finding.is_violation() || finding.error.is_some() { finding.after(self.path(last)) } else { finding }
    }

    fn path(&self, last: Option<&State>) -> Vec<State> {
        let mut states = self.search.session.store.path(self.current.state);
        states.extend(last.cloned());
        states
    }
}
