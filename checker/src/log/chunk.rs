//! Records in bulk, as they pass from one stage of reading to the next.

use std::ops::Range;
use std::sync::Arc;

use super::error::{LogError, Origin, Problem};
use super::json;
use super::notes::Notes;
use super::options::InputKind;

/// The size at which a stage hands a chunk on: a few thousand typical events, which still fit a core's cache.
pub(super) const CHUNK_BYTES: usize = 128 << 10;

/// A stage of reading. Whoever takes from it stops after a chunk that has an error.
pub(super) type Feed = Box<dyn Iterator<Item = Chunk> + Send>;

/// The files of one trace.
pub(super) type Files = Arc<[LogFile]>;

pub(super) struct LogFile {
    pub path: String,
    pub kind: InputKind,
}

/// One record of a chunk.
#[derive(Clone, Default)]
pub(super) struct Entry {
    /// An index into the trace's files.
    pub file: u32,
    pub line: u64,
    /// The record as the file has it.
    pub raw: Range<usize>,
    /// The object to decode: the end of `raw`, or text of its own if the record was rewritten.
    pub json: Range<usize>,
    /// Under `--merge-by`, a number shared by the records of several files that have one value; otherwise 0.
    pub tie: u64,
    /// The record lacks the field of `--merge-by`.
    pub unstamped: bool,
}

impl Entry {
    pub fn is_rewritten(&self) -> bool {
        self.json.end != self.raw.end
    }
}

pub(super) struct Chunk {
    pub files: Files,
    pub text: Vec<u8>,
    pub entries: Vec<Entry>,
    pub notes: Notes,
    /// What ended the log after these entries.
    pub error: Option<LogError>,
}

impl Chunk {
    pub fn new(files: &Files) -> Chunk {
        Chunk { files: files.clone(), text: Vec::new(), entries: Vec::new(), notes: Notes::default(), error: None }
    }

    pub fn failed(files: &Files, error: LogError) -> Chunk {
        Chunk { error: Some(error), ..Chunk::new(files) }
    }

    /// Hands over the contents, and leaves an empty chunk.
    pub fn take(&mut self) -> Chunk {
        let empty = Chunk::new(&self.files);
        std::mem::replace(self, empty)
    }

    /// Adds text, and says where it is.
    pub fn store(&mut self, text: &[u8]) -> Range<usize> {
        let start = self.text.len();
        self.text.extend_from_slice(text);
        start..self.text.len()
    }

    /// Adds an entry of another chunk.
    pub fn copy(&mut self, from: &Chunk, entry: &Entry) {
        let raw = self.store(from.raw(entry));
        let json = match entry.is_rewritten() {
            true => self.store(&from.text[entry.json.clone()]),
            false => raw.end - entry.json.len()..raw.end,
        };
        self.entries.push(Entry { raw, json, ..*entry });
    }

    /// Takes over the notes and the error of a chunk whose entries have been dealt with.
    pub fn inherit(&mut self, from: &mut Chunk) {
        self.notes.absorb(std::mem::take(&mut from.notes));
        self.error = self.error.take().or(from.error.take());
    }

    /// Adds all of a later chunk.
    pub fn append(&mut self, mut later: Chunk) {
        if self.entries.is_empty() {
            self.text = std::mem::take(&mut later.text);
            self.entries = std::mem::take(&mut later.entries);
        }
        later.entries.iter().for_each(|entry| self.copy(&later, entry));
        self.inherit(&mut later);
    }

    pub fn raw(&self, entry: &Entry) -> &[u8] {
        &self.text[entry.raw.clone()]
    }

    pub fn json(&self, entry: &Entry) -> Result<&str, Problem> {
        json::utf8(&self.text[entry.json.clone()])
    }

    pub fn file(&self, entry: &Entry) -> &LogFile {
        &self.files[entry.file as usize]
    }

    pub fn origin(&self, entry: &Entry) -> Origin {
        Origin {
            path: self.file(entry).path.clone(),
            line: entry.line,
            text: String::from_utf8_lossy(self.raw(entry)).into_owned(),
            mapped: entry.is_rewritten().then(|| String::from_utf8_lossy(&self.text[entry.json.clone()]).into_owned()),
            process: None,
        }
    }

    /// The error for a problem with one of this chunk's entries.
    pub fn blame(&self, entry: &Entry, problem: Problem) -> LogError {
        let error = problem.in_record(&self.file(entry).path, entry.line, self.raw(entry));
        LogError { origin: Some(self.origin(entry)), ..error }
    }
}
