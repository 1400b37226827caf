//! The `github` format: the `human` text, then workflow commands that annotate the log and the spec.

use super::text::{defused, line, paragraph};
use super::{Colour, human, prose};
use crate::outcome::{Excerpt, Outcome, Place, Problem, Verdict};

pub(super) fn outcome(outcome: &Outcome) -> String {
    let mut out = human::outcome(outcome, Colour::Off);
    for log in outcome.logs.iter().filter(|log| log.verdict != Verdict::Accepted) {
        let failure = log.failure.clone().unwrap_or_default();
        let title = format!("{}: {}", log.path, log.verdict.name());
        let body = log.to_string();
        let path = failure.path.unwrap_or_else(|| log.path.clone());
        // A generated log is not in the diff, so only the annotation of the spec shows beside the code.
        for place in [Place { path, line: failure.line.unwrap_or(1) }].iter().chain(&failure.cause) {
            out += &annotation(Some(place), &title, &body);
        }
    }
    out + &prose::missing_coverage(outcome).map(|message| annotation(None, "coverage", &message)).unwrap_or_default()
}

pub(super) fn problem(problem: &Problem) -> String {
    let body = human::problem(problem, Colour::Off);
    let place = problem.excerpts.first().map(Excerpt::place);
    format!("{body}{}", annotation(place.as_ref(), &paragraph(&problem.message), &body))
}

fn annotation(place: Option<&Place>, title: &str, body: &str) -> String {
    let place =
        place.map(|Place { path, line }| format!("file={},line={line},", property(path.trim_start_matches("./"))));
    format!("::error {}title={}::{}\n", place.unwrap_or_default(), property(title), data(&defused(body.trim_end())))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&defused(&line(text))).replace(':', "%3A").replace(',', "%2C")
}
