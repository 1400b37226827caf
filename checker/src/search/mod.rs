//! The search for a behaviour that matches a log.
//!
//! Layer n holds the states that have matched the same n events, with equal ones merged. While they are few, the
//! search goes in step with the log and drops the past. When they are many, it goes on with some and leaves the rest
//! as tasks to return to. No state is visited twice in a layer, so the order affects only how soon a behaviour is found.
//!
//! A search may turn hasty, and is run again without haste if that leads nowhere. Either search, once it is stuck,
//! asks a survey whether any behaviour at all gets past that event.

mod budget;
mod conclude;
mod conclusion;
mod expand;
mod feed;
mod foresight;
mod haste;
mod layer;
mod moves;
mod order;
mod past;
mod pool;
mod stride;
mod survey;
mod window;

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;

pub use conclusion::{Breach, Conclusion, DeadEnd, Ending, EventRef, Fork, Moment, Standing};
pub use feed::Batches;
use feed::Feed;
use haste::Trial;
use layer::{Arrival, Node, Position};
use order::Cut;
use pool::Pool;
use stride::Pause;
use survey::Survey;
use tlatrace_evaluator::demand::Route;
use tlatrace_evaluator::error::{Error, ErrorKind, Result};
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::limits::{self, Limit};
use tlatrace_evaluator::monitor::Monitor;
use tlatrace_evaluator::spec::Spec;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::{Slices, Stepper, Steps};
use window::Window;

use crate::log::LogError;

/// How many tasks of a layer are run, and how many new states each may add, while no choice is open.
const IN_STEP: usize = 16;
/// How many new states a task may add at first, once a choice is open.
const NARROW: usize = 2;
/// How many tasks of a layer are run in vain before another place is tried.
const PATIENCE: usize = 32;
/// The states that each event adds to the allowance for trying old choices.
const STATES_PER_EVENT: u64 = 32;
/// How many candidates and calls may be evaluated for each state that may be visited.
const WORK_PER_STATE: u64 = 100;

/// Where behaviours begin.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    /// In the spec's initial states.
    Init,
    /// Where an earlier log ended.
    From(&'a [Standing]),
    /// In the states that the log's first event describes.
    Snapshot(&'a [Standing]),
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub start: Start<'a>,
    /// Actions that may come before any event.
    pub hidden: &'a [DefId],
    pub max_states: u64,
    /// Events may refer to the behaviour's first state.
    pub remember_first: bool,
    /// List every state that an accepted log may end in.
    pub list_ends: bool,
    /// The log can be read again, should a hasty search fail.
    pub may_hasten: bool,
}

/// What a search needs for its surveys.
pub struct Surveying<'a> {
    pub slices: &'a Slices,
    /// The log once more, if it can be read again.
    pub again: Option<&'a mut Batches<'a>>,
    /// A survey is known to find nothing about this many events.
    pub surveyed: u64,
}

/// A search turned hasty and found no behaviour, which settles nothing.
pub struct Unsettled {
    /// As in [`Surveying`].
    pub surveyed: u64,
}

/// Searches for a behaviour that matches the events. `progress` is advanced by the number of events passed.
pub fn search<'a>(
    steps: Steps<'a>,
    options: Options<'a>,
    batches: &'a mut Batches<'a>,
    Surveying { slices, again, surveyed }: Surveying<'a>,
    progress: &'a AtomicU64,
) -> Result<Conclusion, Unsettled> {
    let spec = steps.model.spec;
    let position = Position { state: State::from_iter([]), first: None, cut: Cut::default(), repeating: None };
    let root = Node { position, parent: 0, arrival: Arrival::Start, calls: Default::default(), breach: None };
    let stepper = Stepper::new(steps);
    // A survey repeats some steps and skips others, which an effect would show.
    let slices = (!steps.plain && is_pure(spec) && spec.init.is_none_or(|init| !init.impure)).then_some(slices);
    let survey = slices.zip(again).map(|(slices, again)| {
        let mut feed = Feed::new(again, spec.variables.len(), None);
        Survey::new(steps, slices, options, std::iter::from_fn(move || feed.next().ok()?), None)
    });
    let mut search = Search {
        steps,
        stepper: &stepper,
        options,
        monitor: Monitor::new(steps),
        feed: Feed::new(batches, spec.variables.len(), Some(progress)),
        window: Window::new(root, steps.routes.actions(), spec.definitions.len()),
        frontier: 0,
        first_event: 0,
        open: Default::default(),
        returns: 0,
        contrary: false,
        visited: 0,
        visit_limit: 0,
        sweep_after: 0,
        considered: (0, 0),
        trial: Trial::default(),
        haste: None,
        pool: None,
        closing_allowance: options.max_states,
        may_catch_up: true,
        lost: None,
        pause: Pause::default(),
        slices,
        survey,
        surveyed,
        arrived: 0,
        stuck_after: 0,
        work_limit: 0,
    };
    let stop = search.run();
    let stop = if search.is_in_doubt(&stop) && search.is_refuted(u64::MAX) { Stop::Refuted } else { stop };
    let unsettled = Unsettled { surveyed: search.surveyed };
    let conclusion = (search.haste.is_none() || stop.outlasts_haste()).then(|| search.conclude(stop));
    limits::limit_work(u64::MAX);
    conclusion.ok_or(unsettled)
}

/// Whether taking a step and checking it has no effect.
fn is_pure(spec: &Spec) -> bool {
    let invariants = spec.invariants.iter().map(|invariant| invariant.expr);
    let properties = spec.properties.iter().map(|property| property.expr);
    invariants.chain(properties).chain(spec.next).all(|formula| !formula.impure)
}

/// Why the search ended.
enum Stop {
    EndOfLog,
    /// Nothing is left to try, or only what could not change the verdict.
    Exhausted,
    /// A survey has shown that nothing left to try could change the verdict.
    Refuted,
    Unreadable(LogError),
    Error(Error),
}

impl Stop {
    /// Whether a thorough search would have ended in the same way.
    fn outlasts_haste(&self) -> bool {
        match self {
            Stop::EndOfLog | Stop::Refuted | Stop::Unreadable(_) => true,
            Stop::Error(error) => error.kind() == ErrorKind::Limit(Limit::Time),
            Stop::Exhausted => false,
        }
    }
}

struct Search<'a> {
    steps: Steps<'a>,
    stepper: &'a Stepper<'a>,
    options: Options<'a>,
    monitor: Monitor<'a>,
    feed: Feed<'a>,
    window: Window,
    /// The newest layer that a behaviour has reached with every invariant kept. Layer 0 is before the initial states.
    frontier: usize,
    /// The layer from which the first event is taken: 0 if it describes the initial state, else 1.
    first_event: usize,
    /// The layers that were left with tasks: for nodes that keep every invariant, and for those that do not.
    open: [BTreeSet<usize>; 2],
    /// How often the search has gone back since the frontier moved.
    returns: u64,
    /// Every other return goes against the usual guess of which step is the likeliest.
    contrary: bool,
    visited: u64,
    visit_limit: u64,
    /// Past this many states, the open layers are swept from the oldest.
    sweep_after: u64,
    /// `frontier` and `visited`, when haste was last considered.
    considered: (usize, u64),
    trial: Trial,
    /// In haste: how many events back a choice is forgotten.
    haste: Option<usize>,
    /// Only while the search is stuck.
    pool: Option<Pool>,
    closing_allowance: u64,
    /// Catching up has not yet met a task that is too much work.
    may_catch_up: bool,
    /// Why some behaviours were never tried, and from which layer. The log can then be accepted, but not rejected.
    lost: Option<(Error, usize)>,
    pause: Pause,
    /// None if there can be no survey.
    slices: Option<&'a Slices>,
    /// The survey of a log that can be read again. It goes on from where it was last asked.
    survey: Option<Survey<'a>>,
    /// A survey finds nothing about this many events.
    surveyed: u64,
    /// `visited` when the frontier last moved.
    arrived: u64,
    /// Past this many states, the survey is asked.
    stuck_after: u64,
    work_limit: u64,
}

impl Search<'_> {
    fn run(&mut self) -> Stop {
        let first = match self.feed.next() {
            Ok(Some(first)) => first,
            Ok(None) => return Stop::Error(Error::new("the log has no event")),
            Err(error) => return Stop::Unreadable(error),
        };
        let initial = matches!(first.event().demand.route, Route::Initial);
        self.first_event = match self.options.start {
            Start::From(_) if initial => {
                return Stop::Error(Error::new("a resumed log cannot begin with an initial state"));
            }
            Start::Snapshot(_) => 0,
            _ => usize::from(!initial),
        };
        (0..=self.first_event).for_each(|_| self.window.grow());
        self.window[self.first_event].event = Some(first);
        self.renew_limits();
        let mut layer = 0;
        loop {
            if let Err(error) = self.work_on(layer) {
                return Stop::Error(error);
            }
            if layer == self.frontier && self.window[layer + 1].first_sound.is_some() {
                if let Some(stop) = self.advance().or_else(|| self.is_free_to_stride().then(|| self.stride())?) {
                    return stop;
                }
                layer = self.frontier - 1;
            }
            if self.is_stuck_for_good() {
                return Stop::Refuted;
            }
            match self.next_layer(layer) {
                Some(next) => layer = next,
                None => return Stop::Exhausted,
            }
        }
    }

    /// The newest layer from which an event is being taken.
    #[inline]
    fn last_layer(&self) -> usize {
        self.frontier.max(self.first_event)
    }

    /// Runs some of a layer's tasks: all of them while they are few, and else until there is a state to go on with.
    #[inline]
    fn work_on(&mut self, layer: usize) -> Result<()> {
        let in_step = self.open[0].is_empty();
        let (quota, room) = match (self.haste.is_some(), in_step) {
            (true, _) => (1, 1),
            (false, true) => (IN_STEP, IN_STEP),
            (false, false) => (1, NARROW),
        };
        for done in 0..PATIENCE {
            let is_wide = self.window[layer].tasks[0].front().is_some_and(|task| task.round > 1) && !self.is_sweeping();
            if (done >= quota || is_wide) && !self.window[layer + 1].tasks[0].is_empty() {
                break;
            }
            // A behaviour that has broken an invariant matters only if no other is found, so it may wait.
            let [sound, breached] = &mut self.window[layer].tasks;
            let Some(task) = sound.pop_front().or_else(|| in_step.then(|| breached.pop_front())?) else { break };
            self.expand(layer, task, room)?;
        }
        self.note_tasks(layer);
        Ok(())
    }

    #[inline]
    fn note_tasks(&mut self, layer: usize) {
        for (open, tasks) in self.open.iter_mut().zip(&self.window[layer].tasks) {
            if !tasks.is_empty() {
                open.insert(layer);
            } else if !open.is_empty() {
                open.remove(&layer);
            }
        }
    }

    /// Moves the frontier on by one layer, and reads the next event.
    #[inline]
    fn advance(&mut self) -> Option<Stop> {
        self.frontier += 1;
        self.renew_limits();
        if self.frontier > self.first_event {
            match self.feed.next() {
                Ok(Some(event)) => self.window[self.frontier].event = Some(event),
                Ok(None) => return Some(Stop::EndOfLog),
                Err(error) => return Some(Stop::Unreadable(error)),
            }
            self.window.grow();
        }
        self.drop_past().err().map(Stop::Error)
    }

    /// Where to go on after working on a layer.
    #[inline]
    fn next_layer(&mut self, layer: usize) -> Option<usize> {
        let is_sweeping = self.is_sweeping();
        if layer < self.last_layer() {
            if !is_sweeping && !self.window[layer + 1].tasks[0].is_empty() {
                return Some(layer + 1);
            }
            self.note_tasks(layer + 1);
        }
        let explained = !self.window[self.last_layer() + 1].nodes.is_empty();
        let open = match &self.open {
            [sound, _] if !sound.is_empty() => sound,
            [_, breached] if !explained => breached,
            _ => return None,
        };
        // A long log of few states each gets to its end this way, and one whose states multiply stops soon.
        if is_sweeping {
            let oldest = *open.first()?;
            self.credit_sweep(oldest);
            return Some(oldest);
        }
        // The wrong choice may lie anywhere, so a place 2^n layers back is tried every 2^n returns.
        self.returns += 1;
        let distance = (1 << self.returns.trailing_zeros().min(30)) - 1;
        self.contrary = (self.returns >> self.returns.trailing_zeros()) & 2 != 0;
        let newest = open.last()?;
        open.range(..=newest.saturating_sub(distance)).next_back().or(open.first()).copied()
    }
}
