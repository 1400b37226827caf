//! The state graph, with the truth of every atom on every step.

use std::sync::Mutex;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use tlatrace_evaluator::error::{Error, Result};
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::state::State;

use super::atom::{Letter, Moment, has};
use super::product::{Product, Witness};
use super::{Branch, Properties, cycle, refusal};
use crate::tlc::behaviour::Behaviour;
use crate::tlc::finding::{Checked, Finding, Status};
use crate::tlc::host::in_successor;
use crate::tlc::store::Store;
use crate::tlc::table::{Id, lock};

/// The number of a letter.
pub type LetterId = u32;

/// The letter with which a state was reached, and the one with which it is left.
pub type Reading = (LetterId, LetterId);

/// Each letter once.
#[derive(Default)]
pub struct Letters(IndexSet<Letter, FxBuildHasher>);

impl Letters {
    fn id(&mut self, letter: Letter) -> LetterId {
        self.0.insert_full(letter).0 as LetterId
    }

    /// Which atoms are true at one position of a behaviour.
    pub fn truth(&self, (arrival, departure): Reading) -> impl Fn(usize) -> bool {
        move |atom| has(&self.0[arrival as usize], atom) || has(&self.0[departure as usize], atom)
    }
}

/// A step from a state.
#[derive(Clone, Copy)]
pub struct Step {
    pub target: Id,
    pub departure: LetterId,
    pub arrival: LetterId,
}

/// What has been explored.
#[derive(Default)]
pub struct Explored {
    pub letters: Letters,
    initial: Vec<(Id, LetterId)>,
    /// For each state. One that has been expanded has a stuttering step at least.
    steps: Vec<Box<[Step]>>,
}

impl Explored {
    pub fn steps(&self, state: Id) -> &[Step] {
        self.steps.get(state as usize).map_or(&[], |steps| steps)
    }
}

/// The state graph, which workers add to.
pub struct Graph<'a> {
    properties: &'a Properties,
    model: &'a Model,
    store: &'a Store,
    growing: Mutex<Growing<'a>>,
}

struct Growing<'a> {
    explored: Explored,
    /// The branches that a finite run can satisfy. They grow with the graph, so that the search stops at once.
    watched: Vec<Product<'a>>,
    /// How large the graph was at the last check.
    checked: usize,
}

impl<'a> Graph<'a> {
    pub fn new(properties: &'a Properties, model: &'a Model, store: &'a Store) -> Self {
        let Properties { formulas, branches, .. } = properties;
        let is_finite = |branch: &&Branch| {
            branch.conditions.is_empty() && branch.duties.iter().all(|&duty| formulas.can_finish(duty))
        };
        let watched = branches.iter().filter(is_finite).map(|branch| Product::new(formulas, branch)).collect();
        Graph {
            properties,
            model,
            store,
            growing: Mutex::new(Growing { explored: Explored::default(), watched, checked: 0 }),
        }
    }

    pub fn add_initial(&self, id: Id, state: &State) -> Checked {
        let arrival = self.arrival(state).map_err(failure)?;
        let Growing { explored, watched, .. } = &mut *lock(&self.growing);
        let arrival = explored.letters.id(arrival);
        explored.initial.push((id, arrival));
        watched.iter_mut().for_each(|product| product.start(id, arrival));
        Ok(())
    }

    /// Adds the steps from a state, to its successors and to itself.
    pub fn add_steps(&self, id: Id, state: &State, successors: Vec<(Id, State)>) -> Checked {
        let labelled = self.label(id, state, successors).map_err(|error| failure(error).after(self.store.path(id)))?;
        let Growing { explored, watched, .. } = &mut *lock(&self.growing);
        let steps = labelled.into_iter().map(|(target, departure, arrival)| Step {
            target,
            departure: explored.letters.id(departure),
            arrival: explored.letters.id(arrival),
        });
        let steps = steps.collect();
        if explored.steps.len() <= id as usize {
            explored.steps.resize(id as usize + 1, Box::default());
        }
        explored.steps[id as usize] = steps;
        watched.iter_mut().try_for_each(|product| {
            product.wake(id);
            self.grow(product, explored)
        })
    }

    fn label(&self, id: Id, state: &State, mut successors: Vec<(Id, State)>) -> Result<Vec<(Id, Letter, Letter)>> {
        let atoms = &self.properties.atoms;
        successors.sort_by_key(|(target, _)| *target);
        successors.dedup();
        successors.retain(|(target, next)| *target != id || next != state);
        let departure = atoms.read(Moment::Departure, self.model, state, None, atoms.blank())?;
        let step = |next| atoms.read(Moment::Step, self.model, state, Some(next), departure.clone());
        let stays = atoms.read(Moment::Arrival, self.model, state, None, atoms.blank())?;
        let mut labelled = vec![(id, step(state)?, stays)];
        for (target, next) in &successors {
            labelled.push((*target, step(next)?, self.arrival(next)?));
        }
        Ok(labelled)
    }

    fn arrival(&self, state: &State) -> Result<Letter> {
        let atoms = &self.properties.atoms;
        in_successor(state, || atoms.read(Moment::Arrival, self.model, state, None, atoms.blank()))
    }

    fn grow(&self, product: &mut Product, explored: &Explored) -> Checked {
        let branch = product.branch;
        let reads_steps = self.properties.atoms.any_at(Moment::Step);
        let found = product.grow(explored, reads_steps).map_err(|error| refusal(branch.name, error))?;
        found.map_or(Ok(()), |witness| Err(self.violation(branch, witness)))
    }

    /// Looks for a violation among the states expanded so far.
    pub fn check(&self) -> Checked {
        let Growing { explored, checked, .. } = &mut *lock(&self.growing);
        *checked = explored.steps.len();
        for branch in &self.properties.branches {
            let mut product = Product::new(&self.properties.formulas, branch);
            explored.initial.iter().for_each(|&(state, arrival)| product.start(state, arrival));
            self.grow(&mut product, explored)?;
            if let Some(witness) = cycle::find(&product, &self.properties.formulas, &explored.letters)? {
                return Err(self.violation(branch, witness));
            }
        }
        Ok(())
    }

    /// Like `check`, but all such checks together take no longer than the last one.
    pub fn check_if_doubled(&self) -> Checked {
        let growing = lock(&self.growing);
        let doubled = growing.explored.steps.len() > 2 * growing.checked;
        drop(growing);
        if doubled { self.check() } else { Ok(()) }
    }

    fn violation(&self, branch: &Branch, Witness { states, back_to }: Witness) -> Box<Finding> {
        let status = if back_to.is_some() { Status::Property } else { Status::Safety };
        let states = states.into_iter().map(|state| self.store.state(state)).collect();
        Finding::new(status, format!("Temporal property {} was violated.", branch.name))
            .after(Behaviour { states, back_to })
    }
}

fn failure(error: Error) -> Box<Finding> {
    Finding::failure(Status::Evaluation, "a temporal formula", error)
}
