//! One task of the search: finding a node's successors, and checking the invariants on those that are new.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::rc::Rc;

use tlatrace_evaluator::demand::{Demand, Route};
use tlatrace_evaluator::error::{Error, ErrorKind, Result};
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::limits::{self, Limit};
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::{Emit, Trouble};

use super::conclusion::Breach;
use super::layer::{Arrival, Node, Position, Task};
use super::moves::Move;
use super::order::Cut;
use super::{Search, Start};

/// States are pooled once one event has taken this many.
const POOLED_AFTER: u64 = 1 << 12;

/// A task in progress.
struct Expansion {
    layer: usize,
    parent: u32,
    from: Position,
    breach: Option<Rc<Breach>>,
    /// How many more new nodes it may add before it is put off.
    room: usize,
}

impl Search<'_> {
    /// Runs a task until it has found `room` new nodes. If there may be more, it goes back in the queue with more room.
    #[inline]
    pub(super) fn expand(&mut self, layer: usize, task: Task, room: usize) -> Result<()> {
        let node = &self.window[layer].nodes[task.node as usize];
        let mut expansion = Expansion {
            layer,
            parent: task.node,
            from: node.position.clone(),
            breach: node.breach.clone(),
            room: room << (2 * task.round.min(12)),
        };
        let repeats = match (layer, task.unlogged) {
            (0, _) => self.begin(&mut expansion).map(|()| false)?,
            (_, false) => self.take_events(&mut expansion)?,
            (_, true) => self.take_unlogged(&mut expansion).map(|()| false)?,
        };
        let tasks = &mut self.window[layer].tasks[usize::from(expansion.breach.is_some())];
        if expansion.room == 0 {
            tasks.push_back(Task { round: task.round.saturating_add(1), ..task });
        } else if layer > 0 && !task.unlogged && (repeats || !self.options.hidden.is_empty()) {
            tasks.push_back(Task { unlogged: true, round: 0, ..task });
        }
        Ok(())
    }

    fn begin(&mut self, expansion: &mut Expansion) -> Result<()> {
        let steps = self.steps;
        let event = self.window[0].event.clone();
        let arrival = event.as_ref().map_or(Arrival::Start, |event| Arrival::Event(event.index as u32));
        if let Start::From(standings) | Start::Snapshot(standings) = self.options.start {
            // They are all in memory already, so none is put off.
            expansion.room = usize::MAX;
            for standing in standings {
                expansion.breach.clone_from(&standing.breach);
                let position =
                    Position { state: standing.state.clone(), first: standing.first.clone(), ..expansion.from.clone() };
                self.reach(expansion, position, arrival, &[])?;
            }
            return Ok(());
        }
        let any = Demand::default();
        let demand = event.as_ref().map_or(&any, |event| &event.event().demand);
        let observing = self.first_observation();
        let start = Move { demand: Cow::Borrowed(demand), arrival, cut: Cut::default(), repeating: None };
        self.offer(expansion, &start, |_, emit| {
            let Some(observing) = observing else { return steps.initial(demand, emit) };
            let mut is_met = false;
            let trouble = steps.initial(&observing, &mut |state, calls| {
                is_met = true;
                emit(state, calls)
            })?;
            // The states that do not fit serve only to explain the failure.
            if is_met {
                Ok(trouble)
            } else {
                Ok(Trouble { unlisted: trouble.unlisted, ..steps.initial(demand, emit)? })
            }
        })
    }

    /// What the first event says of the initial state, where it must come first and changes nothing.
    fn first_observation(&self) -> Option<Demand> {
        let first =
            self.window[1].event.as_ref().filter(|first| self.first_event == 1 && first.batch.order.is_none())?;
        let demand = &first.event().demand;
        (demand.route == Route::Stutter && self.options.hidden.is_empty()).then(|| demand.state_only())
    }

    /// Returns whether one of the events is a `repeat`.
    #[inline]
    fn take_events(&mut self, expansion: &mut Expansion) -> Result<bool> {
        let Some(next) = self.window[expansion.layer].event.clone() else { return Ok(false) };
        let mut repeats = false;
        let mut moves = expansion.from.logged(&next);
        while expansion.room > 0
            && let Some(logged) = moves.next()
        {
            repeats |= matches!(logged.arrival, Arrival::Event(index) if next.batch.events[index as usize].repeat);
            self.make(expansion, &logged)?;
        }
        Ok(repeats)
    }

    fn take_unlogged(&mut self, expansion: &mut Expansion) -> Result<()> {
        let Some(next) = self.window[expansion.layer].event.clone() else { return Ok(()) };
        let (from, hidden) = (expansion.from.clone(), self.options.hidden);
        let mut moves = from.unlogged(&next, hidden);
        while expansion.room > 0
            && let Some(unlogged) = moves.next()
        {
            self.make(expansion, &unlogged)?;
        }
        Ok(())
    }

    #[inline]
    fn make(&mut self, expansion: &mut Expansion, by: &Move) -> Result<()> {
        let stepper = self.stepper;
        self.offer(expansion, by, |from, emit| {
            let (state, first) = from.states();
            stepper.successors(state, first, &by.demand, emit)
        })
    }

    /// Adds each state that `find` gives, while there is room.
    #[inline]
    fn offer(
        &mut self,
        expansion: &mut Expansion,
        by: &Move,
        find: impl FnOnce(&Position, &mut Emit) -> Result<Trouble>,
    ) -> Result<()> {
        let from = expansion.from.clone();
        // A named action most likely did something, and a line with no name most likely did no more than it says.
        let named = by.arrival != Arrival::Unlogged && by.demand.route != Route::Any;
        let changes_first = expansion.layer > 0 && named != self.contrary;
        let (mut reached, mut stutter) = (Ok(()), None);
        let mut reach = |state: State, calls: &[DefId]| {
            let first = from.first.clone().or_else(|| self.options.remember_first.then(|| state.clone()));
            reached = self.reach(expansion, by.to(state, first), by.arrival, calls);
            if reached.is_ok() && expansion.room > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let (mut flow, begun, mut found) = (ControlFlow::Continue(()), limits::polls(), None);

        let trouble = find(&from, &mut |state, calls| {
            if changes_first && state.iter().zip(from.state.iter()).all(|(new, old)| new.is(old)) {
                stutter.get_or_insert_with(|| calls.to_vec());
            } else {
                flow = reach(state, calls);
            }
            found.get_or_insert_with(limits::polls);
            flow
        })?;
        if let Some(calls) = stutter.filter(|_| flow.is_continue()) {
            let _ = reach(from.state.clone(), &calls);
        }
        if let Some(found) = found.filter(|_| expansion.layer > 0) {
            self.trial.finding += found - begun;
            self.trial.ruling_out += limits::polls() - found;
        }
        if let Some(failure) = trouble.failure {
            self.window[expansion.layer].failure.get_or_insert(failure);
        }
        if let Some(unlisted) = trouble.unlisted {
            self.lost.get_or_insert((unlisted, expansion.layer));
        }
        reached
    }

    #[inline]
    fn reach(
        &mut self,
        expansion: &mut Expansion,
        mut position: Position,
        arrival: Arrival,
        calls: &[DefId],
    ) -> Result<()> {
        let layer = expansion.layer + usize::from(arrival != Arrival::Unlogged);
        if self.window[layer].covers(&position, expansion.breach.is_some()) {
            return Ok(());
        }
        if expansion.layer > 0 && self.visited - self.arrived > POOLED_AFTER && !self.steps.plain {
            position.state = self.pool.get_or_insert_default().share(&position.state, &expansion.from.state);
        }
        let mut breach = expansion.breach.clone();
        if breach.is_none() {
            let from = (expansion.layer > 0).then_some(&expansion.from.state);
            // A state that the search is given to start from need not be an initial state.
            let given = from.is_none() && !matches!(self.options.start, Start::Init);
            let on_arrival = if given { None } else { self.monitor.check_arrival(from, &position.state)? };
            if let Some(violation) =
                on_arrival.map_or_else(|| self.monitor.check_state(&position.state), |found| Ok(Some(found)))?
            {
                if self.window[layer].covers(&position, true) {
                    return Ok(());
                }
                let event = match arrival {
                    Arrival::Event(index) => self.window.event(expansion.layer, index),
                    _ => self.window[expansion.layer].event.clone(),
                };
                breach = Some(Rc::new(Breach { violation, from: from.cloned(), state: position.state.clone(), event }));
            }
        }
        let calls = if expansion.layer == 0 { &[] } else { calls };
        self.window[layer].add(Node { position, parent: expansion.parent, arrival, calls: calls.into(), breach });
        self.window.nodes += 1;
        expansion.room -= 1;
        self.visited += 1;
        if self.visited > self.visit_limit {
            let message = format!("the search visited more than {} states for one event", self.options.max_states);
            return Err(Error::of(ErrorKind::Limit(Limit::States), message));
        }
        Ok(())
    }
}
