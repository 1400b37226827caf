//! The line of the log that last changed a value.

use std::ops::ControlFlow;
use std::rc::Rc;

use tlatrace_evaluator::demand::{Demand, Route};
use tlatrace_evaluator::explain::{Basis, Fact, Part};
use tlatrace_evaluator::limits;
use tlatrace_evaluator::state::State;

use super::hints::any_step;
use super::{Explainer, line_of};
use crate::log::Batch;
use crate::outcome::Place;
use crate::search::Start;

/// How many states the second reading of a log follows at once, and the work that it may spend on one event.
const FOLLOWED: usize = 4;
const WORK: u64 = 1_000_000;

/// A state, and for each part, the event that last changed it.
#[derive(Clone)]
struct Tracked {
    state: State,
    first: State,
    changed: Vec<Option<Mark>>,
}

/// An event. Its place is looked up only in the end, since that copies its text.
type Mark = (Rc<Batch>, usize);

impl Explainer<'_> {
    /// For each fact about `state`, the line that gave it its value, where that can be found.
    pub(super) fn since(&self, facts: &[Fact], state: &State) -> Vec<Option<Place>> {
        let end =
            self.history.iter().rposition(|moment| moment.state == *state).map_or(self.history.len(), |at| at + 1);
        let history = &self.history[..end];
        let mut places = vec![None; facts.len()];
        let mut older = Vec::new();
        for (index, fact) in facts.iter().enumerate() {
            let Basis::State(part) = &fact.basis else { continue };
            let value = part.read(state);
            match history.iter().rposition(|moment| part.read(&moment.state) != value) {
                Some(before) => {
                    places[index] = history.get(before + 1).and_then(|moment| moment.event.as_ref()).map(line_of)
                }
                None => older.push((index, part)),
            }
        }
        let parts: Vec<_> = older.iter().map(|&(_, part)| part).collect();
        let oldest = history.iter().find_map(|moment| Some((moment.event.as_ref()?, &moment.state)));
        let found = match oldest.filter(|_| !parts.is_empty()) {
            Some((event, _)) if event.event().demand.route == Route::Initial => vec![Some(line_of(event)); parts.len()],
            Some((event, state)) if event.number > 1 => self.replay(&parts, event.number, state).unwrap_or_default(),
            _ => Vec::new(),
        };
        limits::limit_work(u64::MAX);
        older.into_iter().zip(found).for_each(|((index, _), place)| places[index] = place);
        places
    }

    /// Reads the log again as far as the event that led to `goal`. It checks no invariant and never goes back, so it
    /// takes less time than the search did. It finds nothing if the log leaves too much open.
    fn replay(&self, parts: &[&Part], events: u64, goal: &State) -> Option<Vec<Option<Place>>> {
        (matches!(self.options.start, Start::Init) && self.options.hidden.is_empty()).then_some(())?;
        let mut stream = self.again?.again()?.open(self.spec, true);
        stream.header().ok()?;
        let (mut alive, mut after, mut count) = (Vec::new(), Vec::<Tracked>::new(), 0);
        while count < events {
            let batch = Rc::new(stream.next_batch().ok()??);
            for (index, event) in batch.events.iter().enumerate().take(usize::try_from(events - count).ok()?) {
                limits::limit_work(limits::polls().saturating_add(WORK));
                count += 1;
                if count == 1 {
                    let mark = (event.demand.route == Route::Initial).then(|| (batch.clone(), index));
                    alive = self.beginnings(&event.demand, vec![mark; parts.len()])?;
                    if event.demand.route == Route::Initial {
                        continue;
                    }
                }
                for from in alive.drain(..) {
                    any_step(self.steps, (&from.state, &from.first), &event.demand, |state, _| {
                        if after.iter().all(|known| known.state != *state) {
                            let mut next = Tracked { state: state.clone(), ..from.clone() };
                            for (part, mark) in parts.iter().zip(&mut next.changed) {
                                if part.read(state) != part.read(&from.state) {
                                    *mark = Some((batch.clone(), index));
                                }
                            }
                            after.push(next);
                        }
                        after.len() > FOLLOWED
                    });
                }
                std::mem::swap(&mut alive, &mut after);
                ((1..=FOLLOWED).contains(&alive.len()) && !event.repeat).then_some(())?;
            }
        }
        let place = |(batch, index): Mark| {
            let origin = batch.origin(index);
            Place { path: origin.path, line: origin.line }
        };
        let reached = alive.into_iter().find(|tracked| tracked.state == *goal)?;
        Some(reached.changed.into_iter().map(|mark| mark.map(place)).collect())
    }

    fn beginnings(&self, first: &Demand, changed: Vec<Option<Mark>>) -> Option<Vec<Tracked>> {
        let (any, mut found) = (Demand::default(), Vec::new());
        let demand = if first.route == Route::Initial { first } else { &any };
        let listed = self.steps.initial(demand, &mut |state, _| {
            found.push(Tracked { first: state.clone(), state, changed: changed.clone() });
            if found.len() > FOLLOWED { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        listed.ok().map(|_| found)
    }
}
