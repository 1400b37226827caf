//! Places in files, and pieces of files with parts marked.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use tlatrace_parser::{Sources, Span};

/// A line of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    /// The file.
    pub path: String,
    /// The line, from 1.
    pub line: u64,
}

/// Whole lines of a log, a module or a cfg.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Excerpt {
    /// The file.
    pub path: String,
    /// The number of the first line of `text`, from 1.
    pub line: u64,
    /// The lines.
    pub text: String,
    /// The marked parts. The first is the main one.
    pub labels: Vec<Label>,
}

/// A marked part of an [`Excerpt`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    /// The offset in the excerpt's text of the first byte.
    pub start: usize,
    /// The offset just past the last byte.
    pub end: usize,
    /// What to say of it. May be empty.
    pub text: String,
}

impl Place {
    /// The line on which `span` starts.
    pub fn of(span: Span, sources: &Sources) -> Self {
        Self { path: sources.path(span.file).to_owned(), line: sources.line_column(span).0 as u64 }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.path, self.line)
    }
}

impl Excerpt {
    /// `text`, which starts at `line` of `path`, with nothing marked.
    pub fn new(path: impl Into<String>, line: u64, text: impl Into<String>) -> Self {
        Self { path: path.into(), line, text: text.into(), labels: Vec::new() }
    }

    /// The lines that `span` touches, with `span` marked.
    pub fn of(span: Span, sources: &Sources, label: impl Into<String>) -> Self {
        let text = sources.text(span.file);
        let (start, end) = (span.start as usize, span.end as usize);
        let before = text[..start].trim_start_matches('\u{feff}');
        let first = start - before.rsplit('\n').next().map_or(0, str::len);
        let last = text[end..].find(['\r', '\n']).map_or(text.len(), |newline| end + newline);
        let Place { path, line } = Place::of(span, sources);
        Self::new(path, line, &text[first..last]).marked(start - first..end - first, label)
    }

    /// The same excerpt with these bytes of its text marked as well.
    pub fn marked(mut self, bytes: Range<usize>, label: impl Into<String>) -> Self {
        self.labels.push(Label { start: bytes.start, end: bytes.end, text: label.into() });
        self
    }

    /// The line of the main mark.
    pub fn place(&self) -> Place {
        let before = self.text.bytes().take(self.labels.first().map_or(0, |label| label.start));
        let line = self.line.saturating_add(before.filter(|&byte| byte == b'\n').count() as u64);
        Place { path: self.path.clone(), line }
    }
}
