//! Renders an [`Outcome`] or a [`Problem`] as text, in any [`Format`]. Nothing here prints.
//!
//! A log's text is not trusted: each format escapes it for the place where it will be read.

mod dot;
mod github;
mod html;
mod human;
mod junit;
mod merge;
mod picture;
mod prose;
mod snippet;
mod text;

use std::fmt;

use serde::Serialize;

use crate::outcome::{FORMAT_VERSION, LogOutcome, Outcome, Problem};

pub use merge::{merge, read};
pub use text::harmless;

/// A kind of report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Text for a terminal
    #[default]
    Human,
    /// One JSON document, which `merge` can read
    Json,
    /// JUnit XML, with a test case for each trace
    Junit,
    /// The text, and annotations for GitHub Actions
    Github,
    /// One page that needs no network
    Html,
    /// A Graphviz graph of the candidates around each failure
    Dot,
}

/// Whether the `human` format has colour. The others never do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// No escape sequences.
    Off,
    /// ANSI colours.
    On,
}

impl Format {
    /// The report of a run.
    pub fn outcome(self, outcome: &Outcome, colour: Colour) -> String {
        match self {
            Self::Human => human::outcome(outcome, colour),
            Self::Json => json(outcome),
            Self::Junit => junit::outcome(outcome),
            Self::Github => github::outcome(outcome),
            Self::Html => html::outcome(outcome),
            Self::Dot => dot::outcome(outcome),
        }
    }

    /// The report of a run that could not start.
    pub fn problem(self, problem: &Problem, colour: Colour) -> String {
        #[derive(Serialize)]
        struct Document<'a> {
            version: u32,
            error: &'a Problem,
        }
        match self {
            Self::Human => human::problem(problem, colour),
            Self::Json => json(&Document { version: FORMAT_VERSION, error: problem }),
            Self::Junit => junit::problem(problem),
            Self::Github => github::problem(problem),
            Self::Html => html::problem(problem),
            Self::Dot => dot::problem(problem),
        }
    }
}

/// The `human` report of one log, without colour.
impl fmt::Display for LogOutcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&human::log(self, Colour::Off))
    }
}

fn json(document: &impl Serialize) -> String {
    text::inert_json(&serde_json::to_string_pretty(document).expect("a report has only string keys")) + "\n"
}
