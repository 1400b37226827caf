//! Cuts an excerpt down to what is worth showing.

use std::ops::Range;

use super::text::{line, push_visible};
use crate::outcome::{Excerpt, Label};

/// A line of up to this many bytes is shown whole.
const WIDTH: usize = 150;
/// How many bytes of a longer line are kept on each side of the start of a mark.
const MARGIN: usize = 45;
/// How many lines are shown.
const HEIGHT: usize = 24;

/// An excerpt that is short and safe to show. Its labels are in bounds and on character boundaries.
pub(super) struct Snippet {
    pub path: String,
    /// The number of the first line.
    pub line: u64,
    /// Where the main mark starts in the file, from 1.
    pub position: (u64, usize),
    pub text: String,
    pub labels: Vec<Label>,
}

impl Snippet {
    pub fn new(excerpt: &Excerpt) -> Self {
        let source = excerpt.text.as_str();
        let main = excerpt.labels.first().map_or(0, |label| label.start.min(source.len()));
        let starts: Vec<usize> = [0].into_iter().chain(source.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let main_line = starts.partition_point(|&start| start <= main) - 1;
        let first = main_line.saturating_sub(3).min(starts.len().saturating_sub(HEIGHT));

        // For each character shown, its offset in the source and in `text`.
        let mut offsets = Vec::new();
        let mut text = String::new();
        for (&start, source_line) in starts.iter().zip(source.split('\n')).skip(first).take(HEIGHT) {
            if start > starts[first] {
                text.push('\n');
            }
            let source_line = source_line.strip_suffix('\r').unwrap_or(source_line);
            let kept = kept_ranges(start..start + source_line.len(), &excerpt.labels);
            let mut cutting = false;
            for (at, character) in source_line.char_indices().map(|(at, character)| (start + at, character)) {
                let keep = kept.iter().any(|range| range.contains(&at));
                if keep {
                    offsets.push((at, text.len()));
                    push_visible(&mut text, if character == '\t' { ' ' } else { character });
                } else if !cutting {
                    text.push('…');
                }
                cutting = !keep;
            }
            offsets.push((start + source_line.len(), text.len()));
        }

        let shown = |at| offsets.get(offsets.partition_point(|&(from, _)| from < at)).map_or(text.len(), |pair| pair.1);
        let labels = excerpt.labels.iter().map(|label| Label {
            start: shown(label.start),
            end: shown(label.end.max(label.start)),
            text: line(&label.text),
        });
        let labels = labels.collect();
        let column = source[starts[main_line]..].char_indices().take_while(|&(at, _)| starts[main_line] + at < main);
        Self {
            path: line(&excerpt.path),
            line: excerpt.line.saturating_add(first as u64),
            position: (excerpt.place().line, column.count() + 1),
            text,
            labels,
        }
    }
}

/// The bytes of `line` to show: all of a short line, else what is around its marks, else its start.
fn kept_ranges(line: Range<usize>, labels: &[Label]) -> Vec<Range<usize>> {
    let around = |at: usize, margin: usize| at.saturating_sub(margin)..at.saturating_add(margin);
    let mut kept = Vec::new();
    for label in labels.iter().filter(|label| line.len() > WIDTH && (line.start..=line.end).contains(&label.start)) {
        kept.extend([around(label.start, MARGIN), around(label.end, MARGIN / 2)]);
    }
    if kept.is_empty() {
        kept.push(line.start..line.start + WIDTH);
    }
    kept
}
