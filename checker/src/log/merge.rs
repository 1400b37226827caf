//! `--merge-by`: the records of several files, in the order of one field.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::chunk::{CHUNK_BYTES, Chunk, Feed, Files};
use super::error::{LogError, Problem, excerpt};
use super::json::Pointer;
use super::stamp::{Stamp, Stamps};

/// One file, and how far it has been merged.
struct Input {
    feed: Feed,
    chunk: Chunk,
    next: usize,
    last: Option<Stamp>,
}

pub(super) struct Merger {
    pointer: Pointer,
    stamps: Stamps,
    inputs: Vec<Input>,
    /// The inputs whose next record is not known yet.
    unread: Vec<usize>,
    /// The other inputs that have not ended, by the stamp of their next record.
    waiting: BinaryHeap<Reverse<(Stamp, usize)>>,
    /// The stamp of the last record given, and its `Entry::tie`.
    current: Option<Stamp>,
    tie: u64,
    ties: u64,
    merged: Chunk,
}

impl Merger {
    pub fn new(feeds: Vec<Feed>, files: &Files, pointer: Pointer) -> Merger {
        let input = |feed| Input { feed, chunk: Chunk::new(files), next: 0, last: None };
        Merger {
            pointer,
            stamps: Stamps::default(),
            unread: (0..feeds.len()).rev().collect(),
            inputs: feeds.into_iter().map(input).collect(),
            waiting: BinaryHeap::new(),
            current: None,
            tie: 0,
            ties: 0,
            merged: Chunk::new(files),
        }
    }

    /// Merges until a chunk is full, or a read might block.
    fn fill(&mut self) -> Result<(), LogError> {
        while self.merged.text.len() < CHUNK_BYTES {
            if let Some(&index) = self.unread.last() {
                let input = &mut self.inputs[index];
                if input.next < input.chunk.entries.len() {
                    self.read_stamp(index)?;
                    continue;
                }
                self.merged.inherit(&mut input.chunk);
                if self.merged.error.is_some() || !self.merged.entries.is_empty() {
                    break;
                }
                match input.feed.next() {
                    Some(chunk) => (input.chunk, input.next) = (chunk, 0),
                    None => _ = self.unread.pop(),
                }
            } else if let Some(Reverse((stamp, index))) = self.waiting.pop() {
                if self.current.replace(stamp) != Some(stamp) {
                    let is_tied = self.waiting.peek().is_some_and(|Reverse((next, _))| *next == stamp);
                    self.ties += 1;
                    self.tie = if is_tied { self.ties } else { 0 };
                }
                self.give(index, false);
                self.unread.push(index);
            } else {
                break;
            }
        }
        Ok(())
    }

    fn read_stamp(&mut self, index: usize) -> Result<(), LogError> {
        let input = &mut self.inputs[index];
        let (chunk, entry) = (&input.chunk, &input.chunk.entries[input.next]);
        let blame = |problem| chunk.blame(entry, problem);
        let Some(field) = chunk.json(entry).and_then(|json| self.pointer.find(json)).map_err(blame)? else {
            // It may be a header, or a record that a filter drops. If it is a step, decoding it is an error.
            self.give(index, true);
            return Ok(());
        };
        let stamp = self.stamps.read(field).map_err(blame)?;
        if input.last.replace(stamp) > Some(stamp) {
            let message = format!("`{}` goes back to {} within one file", self.pointer, excerpt(field));
            return Err(blame(
                Problem::new(message).help("--concurrent takes an order that is partly known").at(field),
            ));
        }
        self.unread.pop();
        self.waiting.push(Reverse((stamp, index)));
        Ok(())
    }

    fn give(&mut self, index: usize, unstamped: bool) {
        let input = &mut self.inputs[index];
        let entry = &mut input.chunk.entries[input.next];
        (entry.tie, entry.unstamped) = (self.tie, unstamped);
        self.merged.copy(&input.chunk, &input.chunk.entries[input.next]);
        input.next += 1;
    }
}

impl Iterator for Merger {
    type Item = Chunk;

    fn next(&mut self) -> Option<Chunk> {
        if self.unread.is_empty() && self.waiting.is_empty() {
            return None;
        }
        if let Err(error) = self.fill() {
            self.merged.error = Some(error);
        }
        Some(self.merged.take())
    }
}
