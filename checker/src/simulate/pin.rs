//! Makes an event say enough to leave the checker one state, by matching it as the checker will.

use std::ops::ControlFlow;

use tlatrace_evaluator::error::{ErrorKind, Result};
use tlatrace_evaluator::limits::{self, Limit};
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::step::{Sample, Steps};

use super::line::{BRIEF, Line};
use super::{WORK, allow_work};

/// How many rival states are ruled out by paths, and how much work matching may take, before all is written whole.
const RIVALS: usize = 4;
const BRIEF_WORK: u64 = 200_000;

/// What an event leaves open.
enum Match {
    Exact,
    /// Another state that matches.
    Rival(State),
    /// The checker could not find the state, or could not list the rest.
    Undecided,
}

/// The event for a step, or for an initial state. None if the checker could not follow any.
pub fn event(steps: Steps, from: Option<&State>, step: &Sample) -> Result<Option<String>> {
    if let Some(from) = from {
        let mut line = Line::step(steps.model, step, true, false, BRIEF);
        line.differences(from, &step.state, BRIEF);
        for _ in 0..RIVALS {
            match (judge(steps, Some(from), &line, &step.state, BRIEF_WORK)?, line.text()) {
                (Match::Exact, text @ Some(_)) => return Ok(text),
                (Match::Rival(rival), _) => line.differences(&rival, &step.state, usize::MAX),
                _ => break,
            }
        }
    }
    let mut ambiguous = None;
    // A quantifier in a guard may hide a bound name of the step, so the last resort does without those.
    for (with_bound, tagged) in [(true, false), (true, true), (false, false), (false, true)] {
        let mut line = match from {
            Some(_) => Line::step(steps.model, step, with_bound, tagged, usize::MAX),
            None => Line::initial(steps.model),
        };
        line.everything(&step.state, tagged);
        match judge(steps, from, &line, &step.state, WORK)? {
            Match::Exact => return Ok(line.text()),
            // Not even a tag tells a string from the model value of that name, and the checker keeps both.
            Match::Rival(_) => ambiguous = line.text(),
            Match::Undecided => {}
        }
    }
    Ok(ambiguous)
}

fn judge(steps: Steps, from: Option<&State>, line: &Line, state: &State, work: u64) -> Result<Match> {
    let (mut is_found, mut rival) = (false, None);
    let mut note = |found: State, _: &[_]| {
        if found == *state {
            is_found = true;
            return ControlFlow::Continue(());
        }
        rival = Some(found);
        ControlFlow::Break(())
    };
    limits::limit_work(limits::polls().saturating_add(work));
    let trouble = match from {
        Some(from) => steps.successors(from, from, &line.demand, &mut note),
        None => steps.initial(&line.demand, &mut note),
    };
    allow_work();
    match (trouble, rival) {
        (Err(error), _) if error.kind() != ErrorKind::Limit(Limit::States) => Err(error),
        (_, Some(rival)) => Ok(Match::Rival(rival)),
        (Ok(trouble), None) if is_found && (trouble.unlisted.is_none() || work == WORK) => Ok(Match::Exact),
        _ => Ok(Match::Undecided),
    }
}
