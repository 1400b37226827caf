//! The `html` format: one page, with its style, its script and its data inside.
//!
//! The script builds the page from the data with text nodes alone, so nothing from a log is ever parsed as markup.

use serde_json::{Value, json};

use super::prose;
use super::snippet::Snippet;
use super::text::{inert_json, line, one_line, paragraph};
use crate::outcome::{Failure, LogOutcome, Outcome, Problem, Step, Verdict};

/// How many steps a page holds in all. Logs that failed get theirs first.
const STEP_BUDGET: usize = 10 * Step::WINDOW;
/// How many changes of one step it holds.
const CHANGES: usize = 20;

pub(super) fn outcome(outcome: &Outcome) -> String {
    let mut logs: Vec<_> = outcome.logs.iter().collect();
    logs.sort_by_key(|log| log.verdict == Verdict::Accepted);
    let mut budget = STEP_BUDGET;
    let logs = logs.into_iter().map(|it| {
        let steps = it.recent.len().min(Step::WINDOW).min(budget);
        budget -= steps;
        log(it, steps)
    });
    page(&json!({
        "title": line(&outcome.spec),
        "tally": prose::tally(outcome),
        "alert": prose::missing_coverage(outcome),
        "logs": logs.collect::<Vec<_>>(),
        "coverage": outcome.coverage().into_iter().map(|(action, steps)| (line(action), steps)).collect::<Vec<_>>(),
    }))
}

pub(super) fn problem(problem: &Problem) -> String {
    let failed = LogOutcome::failed("setup", Verdict::Error, 0, problem.clone().into());
    page(&json!({"title": "tlatrace", "tally": "No log was checked", "logs": [log(&failed, 0)], "coverage": []}))
}

fn page(data: &Value) -> String {
    // With no `<` in it, the data cannot end its element.
    let data = inert_json(&data.to_string()).replace('<', "\\u003c");
    format!(include_str!("page.html"), style = include_str!("page.css"), script = include_str!("page.js"), data = data)
}

fn log(log: &LogOutcome, steps: usize) -> Value {
    let skipped = log.recent.len() - steps;
    let state = log.state_before.iter().filter(|_| skipped == 0 && steps > 0);
    json!({
        "path": line(&log.path),
        "verdict": log.verdict.name(),
        "events": log.events,
        "message": prose::message(log),
        "failure": log.failure.as_ref().map(failure),
        "caveats": prose::caveats([log].into_iter()),
        "state": state.map(|binding| (line(&binding.name), line(&binding.value))).collect::<Vec<_>>(),
        "steps": log.recent[skipped..].iter().map(step).chain(failing_step(log)).collect::<Vec<_>>(),
    })
}

fn failure(failure: &Failure) -> Value {
    json!({
        "log": prose::log_snippets(failure).iter().map(snippet).collect::<Vec<_>>(),
        "spec": prose::spec_snippets(failure).iter().map(snippet).collect::<Vec<_>>(),
        "details": prose::details(failure),
        "hints": prose::hints(failure),
    })
}

/// The text as pieces, each of which is marked or not.
fn snippet(snippet: &Snippet) -> Value {
    let mut cuts: Vec<_> = snippet.labels.iter().flat_map(|label| [label.start, label.end]).collect();
    cuts.extend([0, snippet.text.len()]);
    cuts.sort_unstable();
    cuts.dedup();
    let is_marked = |at| snippet.labels.iter().any(|label| (label.start..label.end).contains(&at));
    let pieces = cuts.windows(2).map(|cut| (&snippet.text[cut[0]..cut[1]], is_marked(cut[0])));
    json!({
        "title": format!("{}:{}:{}", snippet.path, snippet.position.0, snippet.position.1),
        "line": snippet.line,
        "pieces": pieces.collect::<Vec<_>>(),
        "labels": snippet.labels.iter().map(|label| &label.text).filter(|text| !text.is_empty()).collect::<Vec<_>>(),
    })
}

fn step(step: &Step) -> Value {
    json!({
        "event": step.event,
        "place": format!("{}:{}", line(&step.path), step.line),
        "process": step.process.as_deref().map(line),
        "action": prose::action(step),
        "text": one_line(&step.text, 400),
        "changes": step.changes.iter().take(CHANGES).map(prose::sides).collect::<Vec<_>>(),
        "more": step.changes.len().saturating_sub(CHANGES),
    })
}

/// The end of the timeline.
fn failing_step(log: &LogOutcome) -> Option<Value> {
    let failure = log.failure.as_ref()?;
    let mut value = step(&Step {
        event: failure.event?,
        path: failure.path.clone().unwrap_or_else(|| log.path.clone()),
        line: failure.line?,
        process: failure.process.clone(),
        action: failure.action.clone().unwrap_or_default(),
        text: failure.record.as_ref().map(|record| one_line(&record.text, 400)).unwrap_or_default(),
        changes: failure.changes.clone(),
    });
    value["failure"] = paragraph(&failure.message).into();
    Some(value)
}
