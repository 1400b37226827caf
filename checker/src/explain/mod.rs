//! Puts a search's conclusion into words.

use tlatrace_evaluator::error::{Error, ErrorKind};
use tlatrace_evaluator::spec::{Part, Spec};
use tlatrace_evaluator::step::Steps;

use crate::log::{LogError, Notes, Origin, Trace};
use crate::outcome::{Excerpt, Failure, LogOutcome, Place, Problem, Summary, Verdict};
use crate::search::{self, Conclusion, Ending};

/// An evaluation error, at the innermost place in the user's own files.
pub fn problem(spec: &Spec, error: &Error) -> Problem {
    let span = error.span().iter().chain(error.trail()).copied().find(|&span| !spec.is_builtin(span));
    span.into_iter()
        .fold(Problem::new(error.message()), |problem, span| problem.with_excerpt(Excerpt::of(span, &spec.sources, "")))
}

/// The outcome of a log that cannot be read.
pub(crate) fn unreadable(error: LogError) -> Box<LogOutcome> {
    let verdict = if error.timed_out { Verdict::Inconclusive } else { Verdict::Error };
    let mut failure = Failure { hints: error.help.into_iter().collect(), ..Failure::new(error.message) };
    if let Some(origin) = error.origin {
        failure =
            failure.in_record(error.mark.into_iter().fold(record(origin), |record, mark| record.marked(mark, "")));
    }
    Box::new(LogOutcome::failed("", verdict, 0, failure))
}

/// The outcome of a log whose constants are unset, contradicted or against an assumption.
pub(crate) fn bad_model(spec: &Spec, error: &Error, header: Option<Origin>) -> Box<LogOutcome> {
    let verdict = if matches!(error.kind(), ErrorKind::Limit(_)) { Verdict::Inconclusive } else { Verdict::Error };
    let failure = header.map(record).into_iter().fold(Failure::from(problem(spec, error)), Failure::in_record);
    Box::new(LogOutcome::failed("", verdict, 0, failure))
}

fn record(origin: Origin) -> Excerpt {
    Excerpt::new(origin.path, origin.line, origin.text)
}

/// The outcome of a search, without the log's name. `again` reads the log once more, if that can be done.
pub(crate) fn outcome(
    steps: Steps,
    _options: search::Options,
    conclusion: Conclusion,
    notes: Notes,
    _again: Option<Trace>,
) -> LogOutcome {
    let spec = steps.model.spec;
    let Conclusion { ending, matched, next, tally, observed, .. } = conclusion;
    let event = matched + 1;
    let at_event = |failure: Failure| {
        let failure = Failure { event: Some(event), ..failure };
        Some(next.iter().fold(failure, |failure, next| failure.in_record(record(next.origin()))))
    };
    let (verdict, failure) = match ending {
        Ending::Accepted => (Verdict::Accepted, None),
        Ending::Rejected(_) => {
            (Verdict::Rejected, at_event(Failure::new(format!("event {event} is not a step of {}", spec.name))))
        }
        Ending::Violated(breach) => {
            let invariant = Some(breach.violation.name.to_owned());
            match &breach.violation.failure {
                Some(error) => (Verdict::Error, at_event(Failure { invariant, ..problem(spec, error).into() })),
                None => {
                    let failure = Failure::new(format!("event {event} breaks {}", breach.violation.name));
                    (Verdict::Violated, at_event(Failure { invariant, ..failure }))
                }
            }
        }
        Ending::Failed(error) => (Verdict::Error, at_event(problem(spec, &error).into())),
        Ending::Undecided { reason, .. } => (Verdict::Inconclusive, at_event(problem(spec, &reason).into())),
        Ending::Unreadable(error) => {
            let outcome = unreadable(error);
            (outcome.verdict, outcome.failure)
        }
    };
    let names = steps.routes.actions().iter().map(|&action| spec.definition(action).name.clone());
    let actions = names.zip(tally).collect();
    LogOutcome {
        verdict,
        events: matched,
        failure,
        actions,
        summary: summary(spec, &observed, notes),
        ..LogOutcome::default()
    }
}

fn summary(spec: &Spec, observed: &[bool], notes: Notes) -> Summary {
    let unobserved = spec.variables.iter().zip(observed).filter(|(_, observed)| !**observed);
    let temporal = spec.properties.iter().filter(|property| property.part == Part::Temporal);
    let mut not_checked: Vec<_> = temporal.map(|property| format!("{} (liveness)", property.name)).collect();
    not_checked.dedup();
    not_checked.extend(notes.not_checked);
    Summary {
        never_observed: unobserved.map(|(variable, _)| variable.name.text().to_owned()).collect(),
        not_checked,
        ignored_keys: notes.ignored_keys,
        skipped_lines: notes.text_lines,
        records_without_event: notes.records_without_event,
        cut_ends: notes.cut_ends.into_iter().map(|(path, line)| Place { path, line }).collect(),
    }
}
