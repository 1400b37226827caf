//! A second pass over the log, which may prove that going back is in vain.
//!
//! It follows every behaviour at once, with no past and no invariants. Where the states are too many, it forgets the
//! variable in which they differ most, and goes on in a slice of the spec. So it holds a stand-in for each state that
//! is possible, and perhaps others: if it has none after an event, no behaviour gets past that event.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tlatrace_evaluator::demand::{Demand, Route};
use tlatrace_evaluator::error::Error;
use tlatrace_evaluator::limits;
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::monitor::Monitor;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::{Slice, Slices, Stepper, Steps, Trouble};

use super::conclusion::EventRef;
use super::foresight::Foresight;
use super::layer::Position;
use super::moves::Move;
use super::order::Cut;
use super::{Options, STATES_PER_EVENT, Start, WORK_PER_STATE};

/// The most states that are held between two events. A low `--max-states` allows only its square root.
const WIDTH: u64 = 1000;
/// The share of `--max-states` that can be saved up from what each event earns.
const SAVINGS: u64 = 8;
/// The least work that one event may take.
const WORK: u64 = 1_000_000;

pub(super) type Positions = IndexSet<Position, FxBuildHasher>;

/// What is known of the behaviours that match some events.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Finding {
    /// There are none.
    Unmatched,
    /// Each ends in a state that breaks an invariant.
    Unsound,
    Nothing,
}

/// Why an event was not taken.
enum Setback {
    /// These are some of the states.
    TooWide(Positions),
    /// A limit was reached, or something could not be evaluated, listed or read.
    Failed,
}

pub(super) struct Survey<'a> {
    whole: Steps<'a>,
    slices: &'a Slices,
    options: Options<'a>,
    foresight: Foresight<'a>,
    /// The last is in use. The others are kept for the lazy values that refer to their models.
    sliced: Vec<(Arc<Slice>, Arc<Model>)>,
    /// None before the initial states.
    positions: Option<Positions>,
    taken: u64,
    has_failed: bool,
    /// The states visited so far, counting other work as states too.
    spent: u64,
    /// What may yet be spent before a variable is forgotten.
    credit: u64,
}

impl<'a> Survey<'a> {
    /// `start` gives every position after some number of events, unless `events` are the whole log.
    pub fn new(
        whole: Steps<'a>,
        slices: &'a Slices,
        options: Options<'a>,
        events: impl Iterator<Item = EventRef> + 'a,
        start: Option<(Positions, u64)>,
    ) -> Self {
        let (positions, taken) = start.unzip();
        Survey {
            whole,
            slices,
            options,
            foresight: Foresight::new(whole, Box::new(events)),
            sliced: Vec::new(),
            positions,
            taken: taken.unwrap_or(0),
            has_failed: false,
            spent: 0,
            credit: options.max_states / SAVINGS + STATES_PER_EVENT,
        }
    }

    /// Goes on until it has taken this many events. None if it has visited `allowance` more states before that.
    pub fn through(&mut self, events: u64, allowance: u64) -> Option<Finding> {
        let until = self.spent.saturating_add(allowance);
        while !self.has_failed {
            let sliced = self.sliced.last().cloned();
            let steps = sliced.as_ref().map_or(self.whole, |(slice, model)| Steps {
                model,
                routes: &slice.routes,
                plain: false,
            });
            let (stepper, slice) = (Stepper::new(steps), sliced.as_ref().map(|(slice, _)| &**slice));
            let mut outcome = Ok(());
            while outcome.is_ok() && self.taken < events && self.positions.as_ref().is_none_or(|left| !left.is_empty())
            {
                (self.spent < until).then_some(())?;
                outcome = self.take(&stepper, slice, events);
            }
            match outcome {
                Ok(()) => return Some(self.finding(steps)),
                Err(Setback::TooWide(positions)) => self.has_failed = self.forget(&positions).is_none(),
                Err(Setback::Failed) => self.has_failed = true,
            }
        }
        Some(Finding::Nothing)
    }

    fn finding(&self, steps: Steps) -> Finding {
        let mut monitor = Monitor::new(steps);
        let is_unsound = |position: &Position| {
            monitor.check_state(&position.state).is_ok_and(|found| found.is_some_and(|broken| broken.failure.is_none()))
        };
        match &self.positions {
            Some(positions) if positions.is_empty() => Finding::Unmatched,
            Some(positions) if positions.iter().all(is_unsound) => Finding::Unsound,
            _ => Finding::Nothing,
        }
    }

    /// Takes the next event, or before the first, finds the initial states. Only what may get past event `last` is kept.
    fn take(&mut self, stepper: &Stepper, slice: Option<&Slice>, last: u64) -> Result<(), Setback> {
        let next = self.foresight.peek(last - self.taken, |foresight, item| {
            if let Some(positions) = &mut self.positions {
                positions.retain(|position| !foresight.contradicts(&position.state, item));
            }
        });
        let next = next.ok_or(Setback::Failed)?;
        let width = self.options.max_states.isqrt().min(WIDTH) as usize;
        let mover = Mover { stepper, slice, foresight: &self.foresight, width };
        let polls = limits::polls();
        limits::limit_work(polls.saturating_add(self.credit.saturating_mul(WORK_PER_STATE).max(WORK)));
        let is_first_state =
            next.event().demand.route == Route::Initial || matches!(self.options.start, Start::Snapshot(_));
        let is_taken = self.positions.is_some() || is_first_state;
        let found = match &mut self.positions {
            Some(positions) if self.credit == 0 => Err(Setback::TooWide(positions.clone())),
            Some(positions) => mover.after(positions, &next, &self.options),
            None => mover.first(self.whole, is_first_state.then(|| &*next.event().demand), &self.options),
        };
        let states = self.positions.as_ref().map_or(0, Positions::len) as u64;
        let cost = states.max((limits::polls() - polls) / WORK_PER_STATE);
        self.spent += cost;
        self.credit = self.credit.min(self.options.max_states / SAVINGS).saturating_add(STATES_PER_EVENT);
        self.credit = self.credit.saturating_sub(cost);
        self.positions = Some(found?);
        if is_taken {
            self.foresight.pop();
            self.taken += 1;
        }
        Ok(())
    }

    /// Forgets the variable that has the most values in these states. None if they differ in none.
    fn forget(&mut self, wide: &Positions) -> Option<()> {
        let spec = self.whole.model.spec;
        let values = |variable: usize| {
            let values = wide.iter().map(|position| (&position.state[variable], &position.states().1[variable]));
            (values.collect::<FxHashSet<_>>().len(), variable)
        };
        let (_, widest) = (0..spec.variables.len()).map(values).max().filter(|&(values, _)| values > 1)?;
        let none = vec![false; spec.variables.len()];
        let mut forgotten = self.sliced.last().map_or(none, |(slice, _)| slice.forgotten().to_vec());
        forgotten[widest] = true;
        let slice = self.slices.without(spec, self.whole.routes, forgotten);
        let sliced = |position: Position| Position {
            state: slice.state(&position.state),
            first: position.first.as_ref().map(|first| slice.state(first)),
            ..position
        };
        self.positions = self.positions.take().map(|positions| positions.into_iter().map(sliced).collect());
        let model = self.whole.model.of_slice(slice.spec);
        self.sliced.push((slice, model));
        self.credit = self.options.max_states / SAVINGS + STATES_PER_EVENT;
        Some(())
    }
}

/// Takes steps in the spec, or in one slice of it.
struct Mover<'a, 's, 'f> {
    stepper: &'a Stepper<'s>,
    foresight: &'a Foresight<'f>,
    slice: Option<&'a Slice>,
    width: usize,
}

impl Mover<'_, '_, '_> {
    /// Where behaviours begin. `described` is the first event, if it is no step.
    fn first(&self, whole: Steps, described: Option<&Demand>, options: &Options) -> Result<Positions, Setback> {
        let mut found = Positions::default();
        let sliced = |state: &State| self.slice.map_or_else(|| state.clone(), |slice| slice.state(state));
        let mut add = |state: &State, first: Option<&State>| {
            let position =
                Position { state: sliced(state), first: first.map(sliced), cut: Cut::default(), repeating: None };
            self.add(position, &mut found)
        };
        let trouble = match options.start {
            Start::Init => whole.initial(described.unwrap_or(&Demand::default()), &mut |state, _| {
                add(&state, options.remember_first.then_some(&state))
            }),
            Start::From(standings) | Start::Snapshot(standings) => {
                let _ = standings.iter().try_for_each(|standing| add(&standing.state, standing.first.as_ref()));
                Ok(Trouble::default())
            }
        };
        self.check(trouble, &found).map(|()| found)
    }

    /// The positions after one more event. Those that unlogged steps reach before it are added to `positions`.
    fn after(&self, positions: &mut Positions, next: &EventRef, options: &Options) -> Result<Positions, Setback> {
        let mut found = Positions::with_capacity_and_hasher(positions.len(), FxBuildHasher);
        let mut done = 0;
        while let Some(from) = positions.get_index(done).cloned() {
            from.logged(next).try_for_each(|logged| self.make(&from, &logged, &mut found))?;
            from.unlogged(next, options.hidden).try_for_each(|unlogged| self.make(&from, &unlogged, positions))?;
            done += 1;
        }
        Ok(found)
    }

    #[inline]
    fn make(&self, from: &Position, by: &Move, into: &mut Positions) -> Result<(), Setback> {
        let demand = self.slice.map_or(Cow::Borrowed(&*by.demand), |slice| slice.demand(&by.demand));
        let (state, first) = from.states();
        let trouble = self
            .stepper
            .successors(state, first, &demand, &mut |state, _| self.add(by.to(state, from.first.clone()), into));
        self.check(trouble, into)
    }

    /// A state that is found again takes the place of its equal. It shares most of its parts with the one that it has
    /// just come from, which keeps the next comparison cheap.
    #[inline]
    fn add(&self, position: Position, into: &mut Positions) -> ControlFlow<()> {
        if !self.foresight.dooms(&position.state) {
            into.replace(position);
        }
        if into.len() > self.width { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    #[inline]
    fn check(&self, trouble: Result<Trouble, Error>, found: &Positions) -> Result<(), Setback> {
        match trouble {
            _ if found.len() > self.width => Err(Setback::TooWide(found.clone())),
            Ok(Trouble { failure: None, unlisted: None }) => Ok(()),
            _ => Err(Setback::Failed),
        }
    }
}
