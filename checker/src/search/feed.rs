//! Hands the search one event after another.

use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};

use tlatrace_evaluator::demand::{Demand, Term};

use super::conclusion::EventRef;
use crate::log::{Batch, LogError};

/// Where batches come from. None is the end of the log.
pub type Batches<'a> = dyn FnMut() -> Result<Option<Batch>, LogError> + 'a;

pub(super) struct Feed<'a> {
    batches: &'a mut Batches<'a>,
    current: Option<EventRef>,
    progress: Option<&'a AtomicU64>,
    /// By variable.
    pub observed: Vec<bool>,
}

impl<'a> Feed<'a> {
    pub fn new(batches: &'a mut Batches<'a>, variables: usize, progress: Option<&'a AtomicU64>) -> Self {
        Feed { batches, current: None, progress, observed: vec![false; variables] }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<EventRef>, LogError> {
        match &mut self.current {
            Some(current) if current.index + 1 < current.batch.events.len() => {
                current.index += 1;
                current.number += 1;
            }
            current => {
                let done = current.take().map(|last| (last.number, last.batch.events.len()));
                let (number, count) = done.unwrap_or_default();
                if let Some(progress) = self.progress {
                    progress.fetch_add(count as u64, Ordering::Relaxed);
                }
                *current =
                    (self.batches)()?.map(|batch| EventRef { batch: Rc::new(batch), index: 0, number: number + 1 });
            }
        }
        // An event with a number repeats an earlier one.
        if let Some(current) = self.current.as_ref().filter(|current| current.event().number.is_none()) {
            note_observed(&current.event().demand, &mut self.observed);
        }
        Ok(self.current.clone())
    }
}

#[inline]
fn note_observed(demand: &Demand, observed: &mut [bool]) {
    fn note_term(term: &Term, observed: &mut [bool]) {
        match term {
            Term::Variable(variable) => observed[variable.0 as usize] = true,
            Term::Index(function, _) => note_term(function, observed),
            Term::Call(_, args) => args.iter().for_each(|arg| note_term(arg, observed)),
            Term::Argument(_) | Term::Key(_) => {}
        }
    }
    demand.state.iter().for_each(|observation| observed[observation.variable.0 as usize] = true);
    if let Some(rare) = &demand.rare {
        rare.edits.iter().for_each(|(variable, _)| observed[variable.0 as usize] = true);
        rare.derived_state.iter().for_each(|derived| note_term(&derived.term, observed));
    }
}
