//! The product of the state graph and a tableau.

use std::collections::VecDeque;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use tlatrace_evaluator::error::Result;
use tlatrace_evaluator::limits;

use super::Branch;
use super::formula::Formulas;
use super::graph::{Explored, LetterId, Reading};
use super::tableau::{Duties, Tableau};
use crate::tlc::table::Id;

/// A state, how it was reached, and what is asked of the behaviour from there on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub state: Id,
    arrival: LetterId,
    pub duties: Duties,
}

/// A behaviour that satisfies a branch, without its stuttering steps.
pub struct Witness {
    pub states: Vec<Id>,
    /// The index of the state that follows the last, unless anything may.
    pub back_to: Option<usize>,
}

/// The places that behaviours reach, numbered breadth first.
pub struct Product<'a> {
    pub branch: &'a Branch,
    pub tableau: Tableau<'a>,
    pub graph: DiGraph<Place, Reading>,
    nodes: FxHashMap<Place, NodeIndex>,
    parents: Vec<NodeIndex>,
    ready: VecDeque<NodeIndex>,
    /// The places whose state has not been expanded.
    waiting: FxHashMap<Id, Vec<NodeIndex>>,
}

impl<'a> Product<'a> {
    pub fn new(formulas: &'a Formulas, branch: &'a Branch) -> Self {
        let (graph, nodes, parents, ready, waiting) = Default::default();
        Product {
            branch,
            tableau: Tableau::new(formulas, branch.duties.clone()),
            graph,
            nodes,
            parents,
            ready,
            waiting,
        }
    }

    /// Adds an initial state.
    pub fn start(&mut self, state: Id, arrival: LetterId) {
        self.reach(Place { state, arrival, duties: Tableau::START }, NodeIndex::end());
    }

    /// Notes that a state has been expanded.
    pub fn wake(&mut self, state: Id) {
        self.ready.extend(self.waiting.remove(&state).into_iter().flatten());
    }

    /// Follows every known step, until a finite run satisfies the branch. With `reads_steps`, the run includes the
    /// last step taken.
    pub fn grow(&mut self, explored: &Explored, reads_steps: bool) -> Result<Option<Witness>> {
        while let Some(node) = self.ready.pop_front() {
            let place = self.graph[node];
            let steps = explored.steps(place.state);
            if steps.is_empty() {
                self.waiting.entry(place.state).or_default().push(node);
            }
            for step in steps {
                limits::poll()?;
                let reading = (place.arrival, step.departure);
                for &duties in self.tableau.after(place.duties, reading, &explored.letters)?.iter() {
                    if self.branch.conditions.is_empty() && self.tableau.is_done(duties) {
                        let mut states = self.path(node);
                        states.extend((reads_steps && step.target != place.state).then_some(step.target));
                        return Ok(Some(Witness { states, back_to: None }));
                    }
                    let target = self.reach(Place { state: step.target, arrival: step.arrival, duties }, node);
                    self.graph.add_edge(node, target, reading);
                }
            }
        }
        Ok(None)
    }

    fn reach(&mut self, place: Place, parent: NodeIndex) -> NodeIndex {
        *self.nodes.entry(place).or_insert_with(|| {
            let node = self.graph.add_node(place);
            self.parents.push(parent);
            self.ready.push_back(node);
            node
        })
    }

    /// The states on the way to a place, without stuttering.
    pub fn path(&self, mut node: NodeIndex) -> Vec<Id> {
        let mut states = Vec::new();
        while node != NodeIndex::end() {
            states.push(self.graph[node].state);
            node = self.parents[node.index()];
        }
        states.reverse();
        states.dedup();
        states
    }
}
