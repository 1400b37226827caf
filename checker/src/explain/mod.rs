//! Puts a search's conclusion into words.
//!
//! The verdict and the count of events are settled before anything here runs. Each part has a bound on its work, and a
//! limit or an error that it meets only makes the explanation shorter.

mod failed;
mod graph;
mod hints;
mod history;
mod rejection;
mod since;
mod undecided;
mod violation;
mod wording;

use tlatrace_evaluator::error::{Error, ErrorKind};
use tlatrace_evaluator::limits;
use tlatrace_evaluator::spec::{Part, Spec};
use tlatrace_evaluator::step::Steps;
use tlatrace_parser::Span;

use crate::log::{LogError, Notes, Origin, Trace};
use crate::outcome::{Excerpt, Failure, LogOutcome, Place, Problem, Summary, Verdict};
use crate::search::{self, Conclusion, Ending, EventRef, Moment};

/// An evaluation error, at the innermost place in the user's own files.
pub fn problem(spec: &Spec, error: &Error) -> Problem {
    own_place(spec, error)
        .into_iter()
        .fold(Problem::new(error.message()), |problem, span| problem.with_excerpt(Excerpt::of(span, &spec.sources, "")))
}

fn own_place(spec: &Spec, error: &Error) -> Option<Span> {
    error.span().iter().chain(error.trail()).copied().find(|&span| !spec.is_builtin(span))
}

/// The outcome of a log that cannot be read.
pub(crate) fn unreadable(error: LogError) -> Box<LogOutcome> {
    let verdict = if error.is_limit { Verdict::Inconclusive } else { Verdict::Error };
    let mut failure = Failure { hints: error.help.into_iter().collect(), ..Failure::new(error.message) };
    if let Some(origin) = error.origin {
        failure.mapped = mapped(&origin);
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

/// Makes a failure inconclusive, for a search in which the spec drew at random: the program may have drawn otherwise.
pub(crate) fn doubt_draws(outcome: &mut LogOutcome) {
    if let (Verdict::Rejected | Verdict::Violated, Some(failure)) = (outcome.verdict, &mut outcome.failure) {
        outcome.verdict = Verdict::Inconclusive;
        failure.message = format!("with the random draws that were made here, {}", failure.message);
        failure.hints.push("Choose with `\\E v \\in S` or `x' = RandomElement(S)`, where the log decides.".to_owned());
    }
}

fn record(origin: Origin) -> Excerpt {
    Excerpt::new(origin.path, origin.line, origin.text)
}

fn mapped(origin: &Origin) -> Option<Excerpt> {
    origin.mapped.as_ref().map(|text| Excerpt::new(&origin.path, origin.line, text))
}

/// What explanations draw on.
struct Explainer<'a> {
    steps: Steps<'a>,
    spec: &'static Spec,
    options: search::Options<'a>,
    /// The end of the behaviour that was found, oldest first.
    history: &'a [Moment],
    /// The event that fails, unless the log ends before it.
    next: Option<&'a EventRef>,
    /// Its number.
    event: u64,
    again: Option<&'a Trace>,
    header: Option<&'a Place>,
}

/// What is known of a log besides its events.
pub(crate) struct Reading {
    pub notes: Notes,
    /// The line that sets constants.
    pub header: Option<Place>,
    /// Reads the log once more, if that can be done.
    pub again: Option<Trace>,
}

/// The outcome of a search, without the log's name.
/// An accepted log gets its last steps only if `timeline` asks for them.
pub(crate) fn outcome(
    steps: Steps,
    options: search::Options,
    conclusion: Conclusion,
    Reading { notes, header, again }: Reading,
    timeline: bool,
) -> LogOutcome {
    let spec = steps.model.spec;
    let Conclusion { ending, matched, next, history, tally, observed, .. } = conclusion;
    let (next, again, header) = (next.as_ref(), again.as_ref(), header.as_ref());
    let explainer = Explainer { steps, spec, options, history: &history, next, event: matched + 1, again, header };
    let (verdict, failure) = match ending {
        Ending::Accepted => (Verdict::Accepted, None),
        Ending::Rejected(dead_ends) => (Verdict::Rejected, Some(explainer.rejection(&dead_ends))),
        Ending::Violated(breach) => {
            let verdict = if breach.violation.failure.is_some() { Verdict::Error } else { Verdict::Violated };
            (verdict, Some(explainer.violation(&breach)))
        }
        Ending::Failed(error) => (Verdict::Error, Some(explainer.failed_step(&error))),
        Ending::Undecided { reason, forks } => (Verdict::Inconclusive, Some(explainer.undecided(&reason, &forks))),
        Ending::Unreadable(error) => {
            let outcome = unreadable(error);
            (outcome.verdict, outcome.failure)
        }
    };
    let names = steps.routes.actions().iter().map(|&action| spec.definition(action).name.clone());
    let actions = names.zip(tally).collect();
    let (state_before, recent) = if timeline || failure.is_some() { explainer.recent() } else { Default::default() };
    let summary = summary(spec, &observed, notes);
    LogOutcome { path: String::new(), verdict, events: matched, failure, actions, summary, recent, state_before }
}

impl Explainer<'_> {
    /// A failure at the failing event, with nothing explained yet.
    fn failure(&self, message: String) -> Failure {
        let failure = Failure { event: Some(self.event), ..Failure::new(message) };
        let Some(next) = self.next else { return failure };
        let origin = next.origin();
        let mapped = mapped(&origin);
        let action = self.logged_call(&next.event().demand);
        Failure { mapped, action, process: history::process(&origin), ..failure }.in_record(record(origin))
    }

    fn excerpt(&self, span: Span, label: impl Into<String>) -> Excerpt {
        Excerpt::of(span, &self.spec.sources, label)
    }
}

/// Runs a part of an explanation, which gives up after about this many polls.
fn within<T>(work: u64, part: impl FnOnce() -> T) -> T {
    limits::limit_work(limits::polls().saturating_add(work));
    let result = part();
    limits::limit_work(u64::MAX);
    result
}

fn line_of(event: &EventRef) -> Place {
    let Origin { path, line, .. } = event.origin();
    Place { path, line }
}

fn summary(spec: &Spec, observed: &[bool], notes: Notes) -> Summary {
    let unobserved = spec.variables.iter().zip(observed).filter(|(_, observed)| !**observed);
    let temporal = spec.properties.iter().filter(|property| property.part == Part::Temporal);
    let why = |is_liveness| if is_liveness { "liveness" } else { "a part that is not of the form P, []P or [][A]_v" };
    let mut not_checked: Vec<_> = temporal.map(|part| format!("{} ({})", part.name, why(part.is_liveness))).collect();
    not_checked.dedup();
    if spec.invariants.is_empty() && spec.properties.is_empty() {
        not_checked.push("invariants (none is named in a cfg or by --invariant)".to_owned());
    }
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
