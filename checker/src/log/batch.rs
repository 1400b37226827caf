//! Events, as the search gets them.

use std::sync::Arc;
use std::sync::mpsc::SyncSender;

use smallvec::SmallVec;
use tlatrace_evaluator::demand::Demand;

use super::chunk::Chunk;
use super::error::Origin;

/// One step of a log, or with `repeat`, any number of them.
#[derive(Clone, Debug)]
pub struct Event {
    /// What it asks of the step. Repeats of one record share it.
    pub demand: Arc<Demand>,
    /// It stands for any number of steps that match its route and arguments, and its state holds after the last.
    pub repeat: bool,
    /// Only events with the same demand have the same number. Most have none.
    pub number: Option<u64>,
    /// Which entry of the batch's chunk it comes from.
    pub(super) entry: usize,
}

/// The orders that a batch's events may come in: any that keeps each chain's order and every `after`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PartialOrder {
    /// Indices into the events. Each event is in exactly one chain, and no chain is empty.
    pub chains: Vec<Vec<u32>>,
    /// For each event, other chains, each with how many of its events must come first. What the event before it in
    /// its own chain waits for is not said again.
    pub after: Vec<SmallVec<[(u32, u32); 2]>>,
}

/// Some events, never none. Batches follow each other strictly.
pub struct Batch {
    /// The events, in the likeliest of their legal orders.
    pub events: Vec<Event>,
    /// `None` if that is the only one. An event for the initial state is always in such a batch.
    pub order: Option<PartialOrder>,
    pub(super) chunk: Arc<Chunk>,
    /// Each event's `process` under `--concurrent`; otherwise empty.
    pub(super) processes: Vec<Option<Arc<str>>>,
    /// The thread that made the events, which drops them and uses their storage again.
    pub(super) home: Option<SyncSender<Vec<Event>>>,
}

impl Batch {
    pub(super) fn new(events: Vec<Event>, order: Option<PartialOrder>, chunk: &Arc<Chunk>) -> Batch {
        Batch { events, order, chunk: chunk.clone(), processes: Vec::new(), home: None }
    }

    /// The record that `events[index]` comes from.
    pub fn origin(&self, index: usize) -> Origin {
        let process = self.processes.get(index).and_then(|process| process.as_deref().map(str::to_owned));
        Origin { process, ..self.chunk.origin(&self.chunk.entries[self.events[index].entry]) }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        if let Some(home) = &self.home {
            // If that thread has enough, or has ended, they are dropped here after all.
            let _ = home.try_send(std::mem::take(&mut self.events));
        }
    }
}
