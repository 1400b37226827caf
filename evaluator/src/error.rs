//! Why an expression has no value.

use crate::limits::Limit;
use std::fmt;
use tlatrace_parser::Span;

/// The result of anything that evaluates.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How many enclosing places an error remembers.
const MAX_TRAIL: usize = 32;

/// A failed evaluation. Value operations fail without a span, and the caller attaches it.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    /// Innermost first.
    spans: Vec<Span>,
}

/// What went wrong, as far as a verdict depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The expression has no value.
    Evaluation,
    /// `TLC!Assert` failed.
    Assertion,
    /// A set is infinite, or too large to list.
    Unlistable,
    /// The expression has a value, which is past the limit on integers, strings or sequences.
    TooLarge,
    /// A limit of the run was reached.
    Limit(Limit),
}

impl Error {
    /// An error of the kind [`ErrorKind::Evaluation`].
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self::of(ErrorKind::Evaluation, message)
    }

    /// An error of any kind.
    #[cold]
    pub fn of(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), spans: Vec::new() }))
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What to tell the user.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The innermost place.
    pub fn span(&self) -> Option<Span> {
        self.0.spans.first().copied()
    }

    /// The places around the innermost, outwards. They lead to the user's line when that one is in a built-in module.
    pub fn trail(&self) -> &[Span] {
        self.0.spans.get(1..).unwrap_or_default()
    }

    /// Adds a place that encloses those known so far.
    #[cold]
    #[must_use]
    pub fn at(mut self, span: Span) -> Self {
        let spans = &mut self.0.spans;
        // An error with no message is shown to no one, and a look ahead meets many.
        if !self.0.message.is_empty() && spans.len() <= MAX_TRAIL && !spans.contains(&span) {
            spans.push(span);
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.message())
    }
}

impl std::error::Error for Error {}
