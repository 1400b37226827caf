//! The states that have matched the same number of events, and the work left on them.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::state::State;

use super::conclusion::{Breach, EventRef};
use super::order::Cut;
use tlatrace_evaluator::error::Error;

/// Up to this many nodes are compared directly, so that a log which leaves no choice hashes no state.
const UNINDEXED: usize = 3;

/// Everything that decides how a behaviour can go on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pub state: State,
    /// The behaviour's first state, where events can refer to it.
    pub first: Option<State>,
    pub cut: Cut,
    /// The `repeat` event of the batch that the behaviour is in the middle of.
    pub repeating: Option<u32>,
}

/// How a behaviour got to a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    /// From the layer before, by this event of its batch.
    Event(u32),
    /// From the layer before, by no event: an initial state.
    Start,
    /// From the same layer, by a hidden or a repeated step.
    Unlogged,
}

pub(super) struct Node {
    pub position: Position,
    pub parent: u32,
    pub arrival: Arrival,
    pub calls: SmallVec<[DefId; 4]>,
    /// The first invariant that the behaviour broke.
    pub breach: Option<Rc<Breach>>,
}

/// A node whose successors have not all been found.
#[derive(Clone, Copy)]
pub(super) struct Task {
    pub node: u32,
    /// Its hidden and repeated steps, as opposed to those that match an event.
    pub unlogged: bool,
    /// How often it has been put off with successors left.
    pub round: u8,
}

#[derive(Default)]
pub(super) struct Layer {
    pub nodes: Vec<Node>,
    index: HashTable<(u64, u32)>,
    /// For nodes that keep every invariant, and for those that do not.
    pub tasks: [VecDeque<Task>; 2],
    /// The first node that keeps every invariant.
    pub first_sound: Option<u32>,
    /// The next event in the likeliest order, once it has been read.
    pub event: Option<EventRef>,
    /// The first candidate for a step from here that could not be evaluated.
    pub failure: Option<Error>,
}

impl Layer {
    /// Whether a node at this position would add nothing. One that keeps the invariants adds to one that does not.
    #[inline]
    pub fn covers(&self, position: &Position, breached: bool) -> bool {
        let covers = |node: &Node| (breached || node.breach.is_none()) && node.position == *position;
        if self.nodes.len() <= UNINDEXED {
            return self.nodes.iter().any(covers);
        }
        let hash = FxBuildHasher.hash_one(position);
        self.index.find(hash, |&(other, node)| other == hash && covers(&self.nodes[node as usize])).is_some()
    }

    /// Adds a node, with the task of taking the next event from it.
    #[inline]
    pub fn add(&mut self, node: Node) {
        let number = self.nodes.len() as u32;
        if node.breach.is_none() {
            self.first_sound.get_or_insert(number);
        }
        self.tasks[usize::from(node.breach.is_some())].push_back(Task { node: number, unlogged: false, round: 0 });
        self.nodes.push(node);
        if self.nodes.len() > UNINDEXED {
            for number in self.index.len()..self.nodes.len() {
                let hash = FxBuildHasher.hash_one(&self.nodes[number].position);
                self.index.insert_unique(hash, (hash, number as u32), |&(hash, _)| hash);
            }
        }
    }

    #[inline]
    pub fn has_tasks(&self) -> bool {
        self.tasks.iter().any(|tasks| !tasks.is_empty())
    }

    /// Empties the layer for another use, keeping its storage if that is small.
    #[inline]
    pub fn clear(&mut self) {
        if self.nodes.len() > UNINDEXED {
            *self = Layer::default();
            return;
        }
        self.nodes.clear();
        self.tasks.iter_mut().for_each(VecDeque::clear);
        (self.first_sound, self.event, self.failure) = (None, None, None);
    }
}
