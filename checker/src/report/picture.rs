//! Draws a message, its snippets and its help with miette.

use std::fmt::{self, Display};

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, Severity,
    SourceCode, SourceSpan, SpanContents,
};

use super::Colour;
use super::snippet::Snippet;

/// One diagnostic. miette gives a diagnostic one source, so the snippets share one range of offsets, a stride each.
pub(super) struct Picture {
    pub severity: Severity,
    pub message: String,
    pub snippets: Vec<Snippet>,
    pub help: Vec<String>,
}

impl Picture {
    pub fn draw(&self, colour: Colour) -> String {
        let theme = match colour {
            Colour::On => GraphicalTheme::unicode(),
            Colour::Off => GraphicalTheme::unicode_nocolor(),
        };
        let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).without_syntax_highlighting();
        let mut out = String::new();
        match handler.render_report(&mut out, self) {
            Ok(()) => out,
            Err(fmt::Error) => format!("  × {}\n", self.message),
        }
    }

    /// The gap keeps a mark at the end of one snippet from touching the next.
    fn stride(&self) -> usize {
        self.snippets.iter().map(|snippet| snippet.text.len()).max().unwrap_or(0) + 2
    }
}

impl Diagnostic for Picture {
    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        (!self.help.is_empty()).then(|| Box::new(self.help.join("\n")) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let mut spans = Vec::new();
        for (snippet, base) in self.snippets.iter().zip((0..).step_by(self.stride())) {
            // miette shows nothing of a source that has no mark.
            if snippet.labels.is_empty() {
                spans.push(LabeledSpan::new(None, base, snippet.text.len()));
            }
            for label in &snippet.labels {
                // It also leaves out an empty mark at the very end.
                let last = snippet.text.char_indices().next_back().map_or(0, |(at, _)| at);
                let start = label.start.min(last);
                let text = (!label.text.is_empty()).then(|| label.text.clone());
                spans.push(LabeledSpan::new(text, base + start, label.end - start));
            }
        }
        Some(Box::new(spans.into_iter()))
    }
}

impl SourceCode for Picture {
    /// Gives the whole snippet that holds `span`. With no context, miette wants only the position for a heading.
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        context: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let stride = self.stride();
        let index = span.offset() / stride;
        let snippet = self.snippets.get(index).filter(|_| (span.offset() + span.len()) / stride == index);
        let Snippet { path, line, position, text, .. } = snippet.ok_or(MietteError::OutOfBounds)?;
        let (line, column) = if context == 0 { *position } else { (*line, 1) };
        let line = line.clamp(1, isize::MAX as u64) as usize - 1;
        let whole = (index * stride, text.len()).into();
        let height = text.split('\n').count();
        Ok(Box::new(MietteSpanContents::new_named(path.clone(), text.as_bytes(), whole, line, column - 1, height)))
    }
}

impl Display for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl std::error::Error for Picture {}
