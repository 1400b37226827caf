//! Errors that belong to no log.

use std::fmt;

use serde::{Deserialize, Serialize};
use tlatrace_evaluator::spec::SpecError;
use tlatrace_parser::{Diagnostic, Sources};

use super::Excerpt;

/// An error in the usage, the spec or the cfg. In JSON it is the value of `error`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Problem {
    /// What is wrong.
    pub message: String,
    /// Where it is wrong.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excerpts: Vec<Excerpt>,
    /// What was probably meant, or how to put it right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
}

impl Problem {
    /// An error with no place.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// An error in a module, an expression or a cfg.
    pub fn of(diagnostic: &Diagnostic, sources: &Sources) -> Self {
        let excerpts = diagnostic.span.map(|span| Excerpt::of(span, sources, "")).into_iter().collect();
        Self { message: diagnostic.message.clone(), excerpts, help: diagnostic.help.clone() }
    }

    /// The same error with one more place.
    pub fn with_excerpt(mut self, excerpt: Excerpt) -> Self {
        self.excerpts.push(excerpt);
        self
    }

    /// The same error with a suggestion.
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl From<Box<SpecError>> for Problem {
    fn from(error: Box<SpecError>) -> Self {
        Self::of(&error.diagnostic, &error.sources)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}
