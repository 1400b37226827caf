//! What a search found, before it is put into words.

use std::rc::Rc;

use tlatrace_evaluator::error::Error;
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::monitor::Violation;
use tlatrace_evaluator::state::State;

use crate::log::{Batch, Event, LogError, Origin};

/// An event, with the batch that holds it.
#[derive(Clone)]
pub struct EventRef {
    pub batch: Rc<Batch>,
    pub index: usize,
    /// Its place in the behaviour, from 1.
    pub number: u64,
}

impl EventRef {
    pub fn event(&self) -> &Event {
        &self.batch.events[self.index]
    }

    pub fn origin(&self) -> Origin {
        self.batch.origin(self.index)
    }
}

/// A state of a behaviour, and how it was reached.
#[derive(Clone)]
pub struct Moment {
    pub state: State,
    /// The operators that the step went through, outermost first.
    pub calls: Vec<DefId>,
    /// None for an unlogged step, and for the oldest state that is held.
    pub event: Option<EventRef>,
}

/// The place where a behaviour broke an invariant or a property.
pub struct Breach {
    pub violation: Violation,
    /// None in an initial state.
    pub from: Option<State>,
    pub state: State,
    /// The event at or before which it happened. None in a state that the search started from.
    pub event: Option<EventRef>,
}

/// Where a behaviour stands between two events, or between two logs.
#[derive(Clone)]
pub struct Standing {
    pub state: State,
    /// The behaviour's first state, where events can refer to it.
    pub first: Option<State>,
    pub breach: Option<Rc<Breach>>,
}

/// A behaviour that can go no further.
pub struct DeadEnd {
    /// None if it is the initial state that cannot be found.
    pub standing: Option<Standing>,
    /// The events that could have come next, likeliest first.
    pub events: Vec<EventRef>,
}

/// An event that left the spec several ways to go on.
pub struct Fork {
    /// None for the choice of an initial state.
    pub from: Option<Standing>,
    pub event: EventRef,
    /// How many states have been seen to follow that one state.
    pub successors: u64,
}

pub enum Ending {
    Accepted,
    /// No behaviour matches the next event. These are some of those that got furthest.
    Rejected(Vec<DeadEnd>),
    /// Behaviours match the next event, and each breaks an invariant.
    Violated(Rc<Breach>),
    /// No behaviour matches the next event, and a candidate could not be evaluated.
    Failed(Error),
    Unreadable(LogError),
    /// A limit was reached, or a choice could not be listed. The forks are the widest, widest first.
    Undecided {
        reason: Error,
        forks: Vec<Fork>,
    },
}

pub struct Conclusion {
    pub ending: Ending,
    /// How many events were matched.
    pub matched: u64,
    /// The event after those, unless the log ends there.
    pub next: Option<EventRef>,
    /// The end of a behaviour that matches them, oldest first. For a violation it takes the next event as well.
    pub history: Vec<Moment>,
    /// That behaviour's steps of each action, in the order of `Routes::actions`.
    pub tally: Vec<u64>,
    /// By variable: whether an event that was reached says anything of it.
    pub observed: Vec<bool>,
    /// If they were asked for and the log is accepted: every standing that it may end in, or why they are not known.
    pub ends: Option<Result<Vec<Standing>, Error>>,
}
