//! The sentences that the formats share. Everything returned is safe to show.

use serde::Serialize;

use super::snippet::Snippet;
use super::text::{line, one_line, paragraph};
use crate::outcome::{Binding, Change, Choice, Failure, LogOutcome, Outcome, Place, Step, Verdict};

/// How many entries of a list are shown.
const LISTED: usize = 12;
/// How many characters of a value are shown.
const VALUE: usize = 300;

/// A titled list of facts.
#[derive(Serialize)]
pub(super) struct Section {
    pub title: &'static str,
    pub lines: Vec<String>,
}

/// `1 event`, `2 events`.
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What became of a log, without its name.
pub(super) fn message(log: &LogOutcome) -> String {
    match &log.failure {
        Some(failure) => paragraph(&failure.message),
        None => format!("{}, {}", log.verdict.name(), counted(log.events, "event")),
    }
}

/// `3 logs: 2 accepted, 1 rejected`.
pub(super) fn tally(outcome: &Outcome) -> String {
    let part = |verdict: Verdict| match outcome.logs.iter().filter(|log| log.verdict == verdict).count() as u64 {
        0 => None,
        count if verdict == Verdict::Error => Some(counted(count, "error")),
        count => Some(format!("{count} {}", verdict.name())),
    };
    let parts: Vec<_> = Verdict::ALL.into_iter().filter_map(part).collect();
    let shard = outcome.shard.as_ref().map(|shard| format!(" in shard {}/{}", shard.index, shard.count));
    let logs = counted(outcome.logs.len() as u64, "log") + &shard.unwrap_or_default();
    if parts.is_empty() { logs } else { format!("{logs}: {}", parts.join(", ")) }
}

/// Why `--require-coverage` fails the run, if it does.
pub(super) fn missing_coverage(outcome: &Outcome) -> Option<String> {
    let actions = || line(&outcome.never_taken().join(", "));
    outcome.lacks_coverage().then(|| format!("coverage is required, and no log takes {}", actions()))
}

/// The log's side of a failure: the record, and what a filter made of it.
pub(super) fn log_snippets(failure: &Failure) -> Vec<Snippet> {
    let mapped = failure.mapped.iter().map(Snippet::new).map(|snippet| Snippet {
        path: "the event, after the filter".into(),
        line: 1,
        position: (1, snippet.position.1),
        ..snippet
    });
    failure.record.iter().map(Snippet::new).chain(mapped).collect()
}

/// The spec's side of a failure.
pub(super) fn spec_snippets(failure: &Failure) -> Vec<Snippet> {
    let choices = failure.choices.iter().filter_map(|choice| choice.excerpt.as_ref()).take(3);
    failure.excerpts.iter().take(LISTED).chain(choices).map(Snippet::new).collect()
}

/// What to try.
pub(super) fn hints(failure: &Failure) -> Vec<String> {
    failure.hints.iter().map(|hint| paragraph(hint)).collect()
}

/// The facts of a failure that no snippet shows.
pub(super) fn details(failure: &Failure) -> Vec<Section> {
    let place = |place: &Place| match &failure.path {
        Some(path) if *path == place.path => format!("line {}", place.line),
        _ if place.path.starts_with("--") => line(&place.path),
        _ => line(&place.to_string()),
    };
    let binding = |Binding { name, value, since, set_at }: &Binding| {
        let since = since.as_ref().map(|since| format!(", since {}", place(since))).unwrap_or_default();
        let set_at = set_at.as_ref().map(|at| format!(", set at {}", place(at))).unwrap_or_default();
        format!("{} = {}{since}{set_at}", line(name), one_line(value, VALUE))
    };
    let choice = |Choice { message, alternatives, at, settled_by, .. }: &Choice| {
        let at = at.as_ref().map(|at| place(at) + ": ").unwrap_or_default();
        let ways = alternatives.map(|ways| format!(" (at least {})", counted(ways, "way"))).unwrap_or_default();
        let advice = if settled_by.is_empty() { String::new() } else { format!("; log {}", settled_by.join(", or ")) };
        line(&format!("{at}{message}{ways}{advice}"))
    };
    let route = (!failure.route.is_empty()).then(|| line(&failure.route.join(" > ")));
    sections([
        ("route", route.into_iter().collect()),
        ("false for", listed(&failure.witness, LISTED, binding)),
        ("values", listed(&failure.values, LISTED, binding)),
        ("differences", listed(&failure.differences, LISTED, difference)),
        ("this step", changes(&failure.changes, LISTED)),
        ("choices", listed(&failure.choices, LISTED, choice)),
    ])
}

/// The steps of each action, and the actions with none.
pub(super) fn coverage<'a>(actions: impl Iterator<Item = (&'a str, u64)>) -> Vec<Section> {
    let (taken, never): (Vec<_>, Vec<_>) = actions.partition(|&(_, steps)| steps > 0);
    sections([
        ("steps", joined(taken.iter().map(|(action, steps)| format!("{action} {steps}")))),
        ("never taken", joined(never.iter().map(|(action, _)| action))),
    ])
}

/// What the verdicts of `logs` do not cover.
pub(super) fn caveats<'a>(logs: impl Iterator<Item = &'a LogOutcome>) -> Vec<Section> {
    let summaries: Vec<_> = logs.map(|log| &log.summary).collect();
    let mut never_observed: Vec<_> =
        summaries.first().map_or(Vec::new(), |first| first.never_observed.iter().collect());
    never_observed.retain(|variable| summaries.iter().all(|summary| summary.never_observed.contains(variable)));
    let not_checked = distinct(summaries.iter().flat_map(|summary| &summary.not_checked));
    let ignored_keys = distinct(summaries.iter().flat_map(|summary| &summary.ignored_keys));
    let text_lines = summaries.iter().map(|summary| summary.skipped_lines).fold(0, u64::saturating_add);
    let records = summaries.iter().map(|summary| summary.records_without_event).fold(0, u64::saturating_add);
    let skipped = [
        (text_lines > 0).then(|| counted(text_lines, "line") + " of text"),
        (records > 0).then(|| counted(records, "record") + " that gave no event"),
    ];
    sections([
        ("never observed", joined(never_observed)),
        ("not checked", joined(not_checked)),
        ("ignored keys", joined(ignored_keys)),
        ("skipped", joined(skipped.into_iter().flatten())),
        ("cut and left out", joined(summaries.iter().flat_map(|summary| &summary.cut_ends).map(Place::to_string))),
    ])
}

/// What a step did: its action, or its text if it names none.
pub(super) fn action(step: &Step) -> String {
    one_line(if step.action.is_empty() { &step.text } else { &step.action }, 100)
}

/// The first `limit` of `changes`.
pub(super) fn changes(changes: &[Change], limit: usize) -> Vec<String> {
    listed(changes, limit, |change| {
        let (path, before, after) = sides(change);
        Change { path, before, after }.to_string()
    })
}

/// A change's path, and its values before and after.
pub(super) fn sides(change: &Change) -> (String, Option<String>, Option<String>) {
    let side = |value: &Option<String>| value.as_ref().map(|value| one_line(value, VALUE));
    (one_line(&change.path, VALUE), side(&change.before), side(&change.after))
}

fn difference(change: &Change) -> String {
    match sides(change) {
        (path, Some(spec), Some(log)) => format!("{path}: the spec has {spec}, the log has {log}"),
        (path, None, Some(log)) => format!("{path}: only the log has {log}"),
        (path, Some(spec), None) => format!("{path}: only the spec has {spec}"),
        (path, None, None) => path,
    }
}

fn listed<T>(items: &[T], limit: usize, describe: impl Fn(&T) -> String) -> Vec<String> {
    let more = (items.len() > limit).then(|| format!("and {} more", items.len() - limit));
    items.iter().take(limit).map(describe).chain(more).collect()
}

/// One line that lists `items`, or no line if there are none.
fn joined(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let items: Vec<_> = items.into_iter().map(|item| one_line(item.as_ref(), VALUE)).collect();
    if items.is_empty() { items } else { vec![listed(&items, 200, String::clone).join(", ")] }
}

fn distinct<'a>(items: impl Iterator<Item = &'a String>) -> Vec<&'a String> {
    let mut seen = rustc_hash::FxHashSet::default();
    items.filter(|&item| seen.insert(item)).collect()
}

fn sections<const N: usize>(all: [(&'static str, Vec<String>); N]) -> Vec<Section> {
    all.into_iter().filter(|(_, lines)| !lines.is_empty()).map(|(title, lines)| Section { title, lines }).collect()
}
