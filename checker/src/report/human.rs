//! The `human` format.

use miette::Severity;

use super::Colour;
use super::picture::Picture;
use super::prose::{self, Section};
use super::snippet::Snippet;
use super::text::{defused, line, paragraph};
use crate::outcome::{LogOutcome, Outcome, Problem, Step, Verdict};

/// How many events come before a failure, and how many changes of each.
const RECENT_STEPS: usize = 4;
const RECENT_CHANGES: usize = 3;

const BOLD: &str = "1";
const DIM: &str = "2";
const GREEN: &str = "32";

/// With several logs, each accepted one gets a line and they share one summary.
pub(super) fn outcome(outcome: &Outcome, colour: Colour) -> String {
    let mut out = match &outcome.logs[..] {
        [only] if outcome.shard.is_none() => log(only, colour),
        logs => {
            let each = logs.iter().map(|log| match log.verdict {
                Verdict::Accepted => verdict(log, colour),
                _ => format!("\n{}\n", verdict(log, colour)),
            });
            let accepted = logs.iter().filter(|log| log.verdict == Verdict::Accepted);
            let summary = [prose::coverage(outcome.coverage().into_iter()), prose::caveats(accepted)];
            let tally = paint(&prose::tally(outcome), BOLD, colour);
            let each = each.collect::<String>().replace("\n\n\n", "\n\n");
            let text = format!("{}\n\n  {tally}\n{}", each.trim_end(), table(summary.iter().flatten(), colour));
            defused(text.trim_start_matches('\n'))
        }
    };
    if let Some(message) = prose::missing_coverage(outcome) {
        out += &problem(&Problem::new(message), colour);
    }
    out
}

pub(super) fn log(log: &LogOutcome, colour: Colour) -> String {
    let mut out = verdict(log, colour);
    if log.verdict == Verdict::Accepted {
        let actions = log.actions.iter().map(|(action, &steps)| (action.as_str(), steps));
        out += &table(prose::coverage(actions).iter().chain(&prose::caveats([log].into_iter())), colour);
    }
    defused(&out)
}

pub(super) fn problem(problem: &Problem, colour: Colour) -> String {
    let picture = Picture {
        severity: Severity::Error,
        message: paragraph(&problem.message),
        snippets: problem.excerpts.iter().map(Snippet::new).collect(),
        help: problem.help.iter().map(|help| paragraph(help)).collect(),
    };
    defused(&picture.draw(colour))
}

fn verdict(log: &LogOutcome, colour: Colour) -> String {
    let message = format!("{}: {}", line(&log.path), prose::message(log));
    if log.verdict == Verdict::Accepted {
        return format!("  {} {message}\n", paint("✓", GREEN, colour));
    }
    let failure = log.failure.clone().unwrap_or_default();
    let picture = Picture {
        severity: if log.verdict == Verdict::Inconclusive { Severity::Warning } else { Severity::Error },
        message,
        snippets: prose::log_snippets(&failure).into_iter().chain(prose::spec_snippets(&failure)).collect(),
        help: prose::hints(&failure),
    };
    let mut facts = prose::details(&failure);
    if let (None, Some(number)) = (&failure.record, failure.line) {
        let path = failure.path.as_ref().unwrap_or(&log.path);
        facts.insert(0, Section { title: "at", lines: vec![format!("{}:{number}", line(path))] });
    }
    facts.push(Section { title: "before it", lines: recent(log) });
    // A skipped line or a misspelt key may be the reason for the failure.
    facts.extend(prose::caveats([log].into_iter()).into_iter().filter(|section| section.title == "skipped"));
    let matched = format!("{}, after {}", log.verdict.name(), prose::counted(log.events, "matched event"));
    facts.push(Section { title: "verdict", lines: vec![matched] });
    picture.draw(colour) + &table(facts.iter(), colour)
}

fn recent(log: &LogOutcome) -> Vec<String> {
    let describe = |step: &Step| {
        let file = if step.path == log.path { "line ".into() } else { line(&step.path) + ":" };
        let process = step.process.as_ref().map(|process| format!(" [{}]", line(process))).unwrap_or_default();
        let head = format!("event {}, {file}{}{process}: {}", step.event, step.line, prose::action(step));
        let changes = prose::changes(&step.changes, RECENT_CHANGES);
        [head].into_iter().chain(changes.into_iter().map(|change| format!("  {change}")))
    };
    log.recent[log.recent.len().saturating_sub(RECENT_STEPS)..].iter().flat_map(describe).collect()
}

/// Titles on the left, and their lines in one column on the right.
fn table<'a>(sections: impl Iterator<Item = &'a Section> + Clone, colour: Colour) -> String {
    let width = sections.clone().filter(|section| !section.lines.is_empty()).map(|section| section.title.len()).max();
    let width = width.unwrap_or(0) + 1;
    let mut out = String::new();
    for section in sections {
        for (index, text) in section.lines.iter().enumerate() {
            let title = if index == 0 { format!("{}:", section.title) } else { String::new() };
            out += &format!("    {} {text}\n", paint(&format!("{title:width$}"), DIM, colour));
        }
    }
    out
}

fn paint(text: &str, style: &str, colour: Colour) -> String {
    match colour {
        Colour::On => format!("\x1b[{style}m{text}\x1b[0m"),
        Colour::Off => text.to_owned(),
    }
}
