//! What is wrong with a log, and where.

use std::fmt;
use std::ops::Range;

/// The record that an event or an error comes from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The file, as the user named it.
    pub path: String,
    /// The line on which the record starts, from 1.
    pub line: u64,
    /// The raw record, with any text before its object.
    pub text: String,
    /// The event's JSON, where it is not the record itself: after `--map`, and for `itf` and `tlc`.
    pub mapped: Option<String>,
    /// The event's `process`, under `--concurrent`.
    pub process: Option<String>,
}

/// Why a log cannot be read any further.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogError {
    /// What is wrong.
    pub message: String,
    /// What would help.
    pub help: Option<String>,
    /// The record at fault, if there is one.
    pub origin: Option<Origin>,
    /// The bytes of `origin.text` to point at.
    pub mark: Option<Range<usize>>,
    /// Nothing is known to be wrong: time or memory ran out while reading the log.
    pub is_limit: bool,
}

impl LogError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        LogError { message: message.into(), help: None, origin: None, mark: None, is_limit: false }
    }

    pub(super) fn with_help(self, help: impl Into<String>) -> Self {
        LogError { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for LogError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(origin) = &self.origin {
            write!(f, "{}:{}: ", origin.path, origin.line)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for LogError {}

/// An error in a record, from code that does not know which record it is looking at.
#[derive(Debug)]
pub(super) struct Problem(Box<Details>);

#[derive(Debug)]
struct Details {
    message: String,
    help: Option<String>,
    /// Strings are borrowed from the record, so an address tells a place in it with no bookkeeping on the hot path.
    addresses: Option<Range<usize>>,
}

impl Problem {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Problem(Box::new(Details { message: message.into(), help: None, addresses: None }))
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Suggests `name`, if there is one.
    pub fn suggest(self, name: Option<&str>) -> Self {
        match name {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// Points at `part`, if it is a slice of the record.
    pub fn at(mut self, part: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        let range = part.as_ref().as_ptr_range();
        self.0.addresses = Some(range.start.addr()..range.end.addr());
        self
    }

    /// The error for this problem in `record`.
    pub fn in_record(self, path: &str, line: u64, record: &[u8]) -> LogError {
        let Details { message, help, addresses } = *self.0;
        let text = String::from_utf8_lossy(record).into_owned();
        let offset = |address: usize| {
            let before = record.get(..address.checked_sub(record.as_ptr().addr())?)?;
            (0..=String::from_utf8_lossy(before).len()).rfind(|&offset| text.is_char_boundary(offset))
        };
        let mark = addresses.and_then(|range| Some(offset(range.start)?..offset(range.end)?));
        let origin = Origin { path: path.to_owned(), line, text, ..Origin::default() };
        LogError { message, help, origin: Some(origin), mark, is_limit: false }
    }
}

/// A user's text for a message, cut to a length that a message can bear.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
