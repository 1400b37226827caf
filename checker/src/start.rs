//! Logs that do not stand alone: where one starts under `--from-snapshot`, and what becomes of its end.

use std::path::Path;

use tlatrace_evaluator::error::{Error, ErrorKind, Result};
use tlatrace_evaluator::snapshot;
use tlatrace_evaluator::spec::Spec;
use tlatrace_evaluator::step::Steps;

use crate::explain;
use crate::log::Batch;
use crate::outcome::{Failure, LogOutcome, Verdict};
use crate::search::Standing;

/// The state that the first event of a log gives.
pub fn snapshot(steps: Steps, batch: &Batch) -> std::result::Result<Standing, Box<LogOutcome>> {
    let state = match batch.order {
        None => snapshot::read(steps, &batch.events[0].demand),
        Some(_) => Err(Error::new(r#"several events may come first: give the snapshot "action": "Init""#)),
    };
    state.map(|state| Standing { state, first: None, breach: None }).map_err(|error| {
        let mut outcome = explain::bad_model(steps.model.spec, &error, Some(batch.origin(0)));
        outcome.failure.iter_mut().for_each(|failure| failure.event = Some(1));
        outcome
    })
}

/// The outcome of an accepted log, given whether its ends were saved. The next log needs them, so it does not pass without.
pub fn after_saving(outcome: LogOutcome, saved: Result<()>, path: &Path, spec: &Spec) -> LogOutcome {
    let Err(error) = saved else { return outcome };
    let (verdict, why) = match error.kind() {
        ErrorKind::Limit(_) | ErrorKind::Unlistable => (Verdict::Inconclusive, "its end states cannot all be listed: "),
        _ => (Verdict::Error, ""),
    };
    let message = format!("the log conforms, but nothing is saved to {}: {why}{}", path.display(), error.message());
    let mut failure = Failure { message, ..explain::problem(spec, &error).into() };
    if verdict == Verdict::Inconclusive {
        failure.hints.push("log more of each step, or raise the limit that was reached".to_owned());
    }
    LogOutcome { verdict, failure: Some(failure), ..outcome }
}
