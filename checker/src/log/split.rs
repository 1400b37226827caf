//! `--split-by`: dealing the records of one stream out to many traces.
//!
//! The traces are not known until the stream ends, so records wait in blocks, which go to one temporary file once
//! they fill up. Memory follows the number of traces, not of events.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::chunk::{CHUNK_BYTES, Chunk, Entry, Feed, Files};
use super::error::{LogError, Problem};
use super::frame::object_start;
use super::json::{self, Pointer};
use super::notes::Notes;

/// With this much in unfinished blocks, all of them go to the file.
const BUFFERED_BYTES: usize = 8 << 20;

/// The numbers that come before each record in a block.
const FIELDS: usize = 7;

/// The records of one trace.
#[derive(Default)]
pub(super) struct Part {
    /// The value of the field, as JSON. `None` if the stream has no trace at all.
    pub key: Option<String>,
    /// The offset and length of each block in the file.
    stored: Vec<(u64, usize)>,
    last_block: Vec<u8>,
    notes: Notes,
    /// What ended the stream. No one knows whose record it was, so every part ends with it.
    error: Option<Arc<LogError>>,
    file: Option<Arc<Mutex<File>>>,
}

pub(super) fn split(feed: Feed, pointer: &Pointer) -> Vec<Part> {
    let mut dealer = Dealer::default();
    let error = dealer.deal_all(feed, pointer).err().map(Arc::new);
    let Dealer { mut parts, notes, spool, .. } = dealer;
    if parts.is_empty() {
        parts.push(Part::default());
    }
    let file = spool.file.map(|file| Arc::new(Mutex::new(file)));
    for part in &mut parts {
        (part.error, part.file) = (error.clone(), file.clone());
        part.notes.cut_ends = notes.cut_ends.clone();
    }
    parts[0].notes = notes;
    parts
}

#[derive(Default)]
struct Dealer {
    parts: Vec<Part>,
    by_key: FxHashMap<String, usize>,
    /// A block of the headers that have no key, which belong to every trace.
    headers: Vec<u8>,
    buffered: usize,
    spool: Spool,
    notes: Notes,
}

impl Dealer {
    fn deal_all(&mut self, feed: Feed, pointer: &Pointer) -> Result<(), LogError> {
        for mut chunk in feed {
            self.notes.absorb(std::mem::take(&mut chunk.notes));
            for entry in &chunk.entries {
                let key = key(&chunk, entry, pointer).map_err(|problem| chunk.blame(entry, problem))?;
                self.deal(key.as_deref(), &chunk, entry)
                    .map_err(|error| LogError::new(format!("--split-by cannot write its temporary file: {error}")))?;
            }
            chunk.error.map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    fn deal(&mut self, key: Option<&str>, chunk: &Chunk, entry: &Entry) -> io::Result<()> {
        let receivers = match key {
            Some(key) => {
                let index = self.by_key.get(key).copied().unwrap_or_else(|| self.add_part(key));
                index..index + 1
            }
            None => {
                encode(&mut self.headers, chunk, entry);
                0..self.parts.len()
            }
        };
        for part in &mut self.parts[receivers] {
            self.buffered += encode(&mut part.last_block, chunk, entry);
            if part.last_block.len() >= CHUNK_BYTES {
                self.buffered -= self.spool.store(part)?;
            }
        }
        if self.buffered > BUFFERED_BYTES {
            for part in self.parts.iter_mut().filter(|part| !part.last_block.is_empty()) {
                self.buffered -= self.spool.store(part)?;
            }
        }
        Ok(())
    }

    fn add_part(&mut self, key: &str) -> usize {
        self.buffered += self.headers.len();
        self.by_key.insert(key.to_owned(), self.parts.len());
        self.parts.push(Part { key: Some(key.to_owned()), last_block: self.headers.clone(), ..Part::default() });
        self.parts.len() - 1
    }
}

/// The field of the raw record, in one spelling. `None` for a header that lacks it.
fn key<'a>(chunk: &'a Chunk, entry: &Entry, pointer: &Pointer) -> Result<Option<Cow<'a, str>>, Problem> {
    let raw = chunk.raw(entry);
    let object = match entry.is_rewritten() {
        true => json::utf8(&raw[object_start(raw).unwrap_or(raw.len())..])?,
        false => chunk.json(entry)?,
    };
    let Some(field) = pointer.find(object)? else {
        let is_header = json::members(chunk.json(entry)?)?.iter().any(|(key, _)| key.eq_ignore_ascii_case("constants"));
        let problem = || Problem::new(format!("the record has no `{pointer}`, which --split-by needs"));
        return if is_header { Ok(None) } else { Err(problem()) };
    };
    if field.starts_with(['{', '[']) {
        return Err(Problem::new(format!("`{pointer}` must be a string, a number or a boolean")).at(field));
    }
    let escaped = field.contains('\\').then(|| json::string(field)).flatten();
    Ok(Some(escaped.map_or(Cow::Borrowed(field), |text| serde_json::Value::from(text).to_string().into())))
}

#[derive(Default)]
struct Spool {
    file: Option<File>,
    length: u64,
}

impl Spool {
    /// Moves a part's last block to the file, and gives its length.
    fn store(&mut self, part: &mut Part) -> io::Result<usize> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        file.write_all(&part.last_block)?;
        let length = std::mem::take(&mut part.last_block).len();
        part.stored.push((self.length, length));
        self.length += length as u64;
        Ok(length)
    }
}

/// Adds an entry to a block, and says how many bytes that took.
fn encode(block: &mut Vec<u8>, chunk: &Chunk, entry: &Entry) -> usize {
    let raw = chunk.raw(entry);
    let rewritten = if entry.is_rewritten() { &chunk.text[entry.json.clone()] } else { &[] };
    let lengths = [raw.len(), raw.len() + rewritten.len(), entry.json.len()].map(|length| length as u64);
    let fields: [u64; FIELDS] =
        [entry.file.into(), entry.line, entry.tie, entry.unstamped.into(), lengths[0], lengths[1], lengths[2]];
    let before = block.len();
    for bytes in [fields.map(u64::to_ne_bytes).as_flattened(), raw, rewritten] {
        block.extend_from_slice(bytes);
    }
    block.len() - before
}

fn decode(block: Vec<u8>, files: &Files) -> Chunk {
    let (mut entries, mut at) = (Vec::new(), 0);
    while let Some(fields) = block[at..].as_chunks::<8>().0.first_chunk::<FIELDS>() {
        let [file, line, tie, unstamped, raw, whole, json] = fields.map(u64::from_ne_bytes);
        let start = at + FIELDS * 8;
        at = start + whole as usize;
        let (raw, json) = (start..start + raw as usize, at - json as usize..at);
        entries.push(Entry { file: file as u32, line, raw, json, tie, unstamped: unstamped != 0 });
    }
    Chunk { text: block, entries, ..Chunk::new(files) }
}

impl Part {
    pub fn feed(self: Arc<Part>, files: Files) -> Feed {
        Box::new((0..=self.stored.len()).map(move |index| {
            let mut chunk = match self.block(index) {
                Ok(block) => decode(block, &files),
                Err(error) => {
                    Chunk::failed(&files, LogError::new(format!("--split-by cannot read its temporary file: {error}")))
                }
            };
            if index == 0 {
                chunk.notes = self.notes.clone();
            }
            if index == self.stored.len() {
                chunk.error = self.error.as_deref().cloned();
            }
            chunk
        }))
    }

    fn block(&self, index: usize) -> io::Result<Vec<u8>> {
        let Some((&(offset, length), file)) = self.stored.get(index).zip(self.file.as_ref()) else {
            return Ok(self.last_block.clone());
        };
        let mut block = vec![0; length];
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut block)?;
        Ok(block)
    }
}
