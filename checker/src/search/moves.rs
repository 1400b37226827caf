//! The ways in which a behaviour may go on from a position.

use std::borrow::Cow;

use tlatrace_evaluator::demand::{Demand, Route};
use tlatrace_evaluator::ir::DefId;
use tlatrace_evaluator::state::State;

use super::conclusion::EventRef;
use super::layer::{Arrival, Position};
use super::order::Cut;

/// A kind of step, and where it leaves a behaviour in the log.
pub(super) struct Move<'e> {
    pub demand: Cow<'e, Demand>,
    pub arrival: Arrival,
    pub cut: Cut,
    pub repeating: Option<u32>,
}

impl Move<'_> {
    /// Where the move leads, if its step ends in `state`.
    #[inline]
    pub fn to(&self, state: State, first: Option<State>) -> Position {
        Position { state, first, cut: self.cut.clone(), repeating: self.repeating }
    }
}

impl Position {
    /// The state and the behaviour's first, as a step needs them.
    #[inline]
    pub fn states(&self) -> (&State, &State) {
        (&self.state, self.first.as_ref().unwrap_or(&self.state))
    }

    /// The moves that match an event, likeliest first. `next` is the layer's event.
    #[inline]
    pub fn logged<'e>(&self, next: &'e EventRef) -> impl Iterator<Item = Move<'e>> + use<'e> {
        let cut = self.cut.clone();
        self.choices(next).map(move |(index, chain)| {
            let event = &next.batch.events[index as usize];
            let demand =
                if event.repeat { Cow::Owned(event.demand.state_only()) } else { Cow::Borrowed(&*event.demand) };
            Move { demand, arrival: Arrival::Event(index), cut: cut.after(chain, next), repeating: None }
        })
    }

    /// The steps of a `repeat`, and then those of the hidden actions.
    pub fn unlogged<'e>(&'e self, next: &'e EventRef, hidden: &'e [DefId]) -> impl Iterator<Item = Move<'e>> {
        let repeated = self.choices(next).filter_map(|(index, _)| {
            let event = &next.batch.events[index as usize];
            event.repeat.then(|| (event.demand.action_only(), Some(index)))
        });
        let hidden = hidden.iter().filter(|_| self.repeating.is_none());
        let hidden = hidden.map(|&action| (Demand { route: Route::Through(action), ..Demand::default() }, None));
        repeated.chain(hidden).map(|(demand, repeating)| Move {
            demand: Cow::Owned(demand),
            arrival: Arrival::Unlogged,
            cut: self.cut.clone(),
            repeating,
        })
    }

    #[inline]
    fn choices(&self, next: &EventRef) -> impl Iterator<Item = (u32, u32)> + use<> {
        let repeating = self.repeating;
        self.cut.choices(next).into_iter().filter(move |(index, _)| repeating.is_none_or(|other| other == *index))
    }
}
