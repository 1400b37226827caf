//! Cutting a stream of bytes into records: lines, objects that span lines, or the items of one array.

mod scan;
mod window;

use std::io::Read;

pub(super) use self::scan::object_start;
use self::scan::{Extent, extent};
use self::window::{Stop, Window};
use super::chunk::{Chunk, Entry, Files};
use super::error::{LogError, Problem};
use super::json;

/// The longest record, and the longest `itf` or `tlc` document.
pub(super) const MAX_RECORD_BYTES: usize = 64 << 20;
const MAX_DOCUMENT_BYTES: usize = 1 << 30;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What a file may hold besides whole records.
#[derive(Clone, Copy)]
pub(super) struct Leniency {
    pub skip_text: bool,
    pub allow_cut_end: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// Before the first record, where an array may open.
    Start,
    Lines,
    BeforeItem,
    AfterItem,
    AfterArray,
    End,
}

/// The records of one file. It hands them over whenever the next read might block.
///
/// A record is only delimited here. Whoever takes it parses all of it, and so finds any error in its syntax.
pub(super) struct Framer {
    window: Window,
    file: u32,
    leniency: Leniency,
    position: Position,
    chunk: Chunk,
}

impl Iterator for Framer {
    type Item = Chunk;

    fn next(&mut self) -> Option<Chunk> {
        if self.position == Position::End {
            return None;
        }
        self.window.paused = false;
        while self.position != Position::End {
            let error = match self.step() {
                Ok(()) => continue,
                Err(Stop::Pause) => break,
                Err(Stop::Malformed(problem, end)) => {
                    problem.in_record(self.path(), self.window.line, self.window.bytes()[..end].trim_ascii_end())
                }
                Err(Stop::Unreadable(error)) => {
                    Problem::new(format!("cannot read the log: {error}")).in_record(self.path(), self.window.line, b"")
                }
            };
            self.fail(error);
        }
        Some(self.chunk.take())
    }
}

impl Framer {
    pub fn new(reader: Box<dyn Read + Send>, files: &Files, file: u32, leniency: Leniency) -> Framer {
        let limit = if files[file as usize].kind.is_document() { MAX_DOCUMENT_BYTES } else { MAX_RECORD_BYTES };
        let window = Window::new(reader, limit);
        Framer { window, file, leniency, position: Position::Start, chunk: Chunk::new(files) }
    }

    fn path(&self) -> &str {
        &self.chunk.files[self.file as usize].path
    }

    fn fail(&mut self, error: LogError) {
        self.chunk.error = Some(error);
        self.position = Position::End;
    }

    /// Consumes one thing. After a pause it starts on the same thing again.
    #[inline]
    fn step(&mut self) -> Result<(), Stop> {
        match self.position {
            Position::Start => self.start(),
            Position::BeforeItem | Position::AfterItem => self.array_part(),
            _ => self.line(),
        }
    }

    fn start(&mut self) -> Result<(), Stop> {
        if self.window.byte(0)? == Some(BYTE_ORDER_MARK[0]) {
            self.window.byte(BYTE_ORDER_MARK.len() - 1)?;
            if self.window.bytes().starts_with(BYTE_ORDER_MARK) {
                self.window.consume(BYTE_ORDER_MARK.len());
            }
        }
        // `[INFO]` and `[{main}]` are text before an object.
        if let (bracket, Some(b'[')) = self.window.next_token(0)?
            && let (brace, Some(b'{')) = self.window.next_token(bracket + 1)?
            && let (_, Some(b'"' | b'}')) = self.window.next_token(brace + 1)?
        {
            self.window.consume(brace);
            self.position = Position::BeforeItem;
            return Ok(());
        }
        let (token, _) = self.window.next_token(0)?;
        self.window.consume(memchr::memrchr(b'\n', &self.window.bytes()[..token]).map_or(0, |end| end + 1));
        self.line()
    }

    #[inline]
    fn line(&mut self) -> Result<(), Stop> {
        let end = self.window.line_end(0)?;
        let bytes = self.window.bytes();
        let line = bytes[..end].trim_ascii_end();
        let Some(open) = object_start(line) else { return self.line_without_key(end) };
        // After `}` an object can only go on with one of these, so any other next line shows that this one is whole.
        let goes_on = |byte: &u8| byte.is_ascii_whitespace() || b",]}".contains(byte);
        if line.ends_with(b"}") && !bytes.get(end + 1).is_none_or(goes_on) {
            self.emit(open, line.len())?;
            self.window.consume_line(end);
            return Ok(());
        }
        self.spanning_object(open)
    }

    fn line_without_key(&mut self, end: usize) -> Result<(), Stop> {
        let line = self.window.bytes()[..end].trim_ascii_end();
        let (length, is_last) = (line.len(), end == self.window.bytes().len());
        if line.is_empty() {
            if is_last {
                self.position = Position::End;
            }
            self.window.consume_line(end);
            return Ok(());
        }
        if let Some(problem) = wrong_encoding(line) {
            return Err(Stop::Malformed(problem, 0));
        }
        if line.trim_ascii_start() == b"{}" || (line.ends_with(b"{}") && !self.leniency.skip_text) {
            return self.spanning_object(length - 2);
        }
        let stands_alone = line.trim_ascii_start() == b"{";
        if line.ends_with(b"{") {
            match self.window.next_token(end)?.1 {
                Some(b'"') => return self.spanning_object(length - 1),
                None if stands_alone || self.leniency.allow_cut_end => return self.spanning_object(length - 1),
                _ => {}
            }
        }
        if self.leniency.skip_text {
            self.chunk.notes.text_lines += 1;
        } else if is_last && self.leniency.allow_cut_end {
            self.leave_out_cut_end();
        } else {
            let problem = Problem::new("this line holds no JSON object");
            return Err(Stop::Malformed(problem.help("--skip-text passes over lines of plain text"), end));
        }
        self.window.consume_line(end);
        Ok(())
    }

    /// Takes the object at `open`, wherever it ends, and the rest of its last line.
    fn spanning_object(&mut self, open: usize) -> Result<(), Stop> {
        let Some(close) = self.object_end(open)? else { return Ok(()) };
        let end = self.window.line_end(close)?;
        let after = self.window.bytes()[close..end].trim_ascii();
        if !after.is_empty() {
            let problem = json::syntax_problem(&self.window.bytes()[open..close]);
            return Err(Stop::Malformed(problem.unwrap_or_else(|| json::text_after_object().at(after)), end));
        }
        self.emit(open, close)?;
        self.window.consume(end);
        self.window.consume_line(0);
        Ok(())
    }

    /// Where the object at `open` ends. `None` if it is a cut end that has been left out.
    fn object_end(&mut self, open: usize) -> Result<Option<usize>, Stop> {
        let (seen, is_last) = match extent(&mut self.window, open)? {
            Extent::Closed(end) => return Ok(Some(end)),
            Extent::Unfinished => (self.window.bytes().len(), true),
            Extent::Broken(at) if self.leniency.allow_cut_end => (at, self.window.next_token(at)?.1.is_none()),
            Extent::Broken(at) => (at, false),
        };
        let first_line_end = self.window.line_end(open)?;
        let bytes = self.window.bytes();
        // A torn line is blamed by itself: the lines after it are other records.
        let is_indented = bytes[open..first_line_end].trim_ascii_end() == b"{";
        let end = if is_indented { seen } else { first_line_end };
        let text = bytes[open..end].trim_ascii_end();
        let is_cut_end = is_last
            && bytes[end..].trim_ascii().is_empty()
            && memchr::memmem::find(text, b"\n{").is_none()
            && json::is_cut_short(text);
        if is_cut_end && self.leniency.allow_cut_end {
            self.leave_out_cut_end();
            return Ok(None);
        }
        let problem = json::syntax_problem(text).unwrap_or_else(|| Problem::new("the record is not valid JSON"));
        let may_be_cut_end = !self.leniency.allow_cut_end && bytes[end..].trim_ascii().is_empty();
        let problem = if may_be_cut_end && json::is_cut_short(text) { problem.help(CUT_END_HELP) } else { problem };
        Err(Stop::Malformed(problem, end))
    }

    fn array_part(&mut self) -> Result<(), Stop> {
        let (at, token) = self.window.next_token(0)?;
        if token.is_some() {
            self.window.consume(at);
        }
        match (self.position, token) {
            (Position::BeforeItem, Some(b'{')) => {
                if let Some(close) = self.object_end(0)? {
                    self.emit(0, close)?;
                    self.window.consume(close);
                    self.position = Position::AfterItem;
                }
            }
            (Position::AfterItem, Some(token @ (b',' | b']'))) => {
                self.window.consume(1);
                self.position = if token == b',' { Position::BeforeItem } else { Position::AfterArray };
            }
            (_, None) if self.leniency.allow_cut_end => self.leave_out_cut_end(),
            (_, None) => return Err(Stop::Malformed(Problem::new("the array is not closed").help(CUT_END_HELP), 0)),
            (position, Some(_)) => {
                let wanted = if position == Position::BeforeItem { "an object" } else { "`,` or `]`" };
                let bytes = self.window.bytes();
                let problem = Problem::new(format!("the array must go on with {wanted} here")).at(&bytes[..1]);
                return Err(Stop::Malformed(problem, memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())));
            }
        }
        Ok(())
    }

    fn leave_out_cut_end(&mut self) {
        self.chunk.notes.cut_ends.push((self.path().to_owned(), self.window.line));
        self.position = Position::End;
    }

    /// Adds the first `end` bytes of the window as a record, whose object starts at `open`.
    #[inline]
    fn emit(&mut self, open: usize, end: usize) -> Result<(), Stop> {
        match self.position {
            Position::Start => self.position = Position::Lines,
            Position::AfterArray => return Err(Stop::Malformed(Problem::new("a record follows the array"), end)),
            _ => {}
        }
        if self.chunk.entries.is_empty() {
            self.chunk.text.reserve(self.window.bytes().len());
            self.chunk.entries.reserve(self.window.bytes().len() / end.max(32));
        }
        let raw = self.chunk.store(&self.window.bytes()[..end]);
        let json = raw.start + open..raw.end;
        self.chunk.entries.push(Entry { file: self.file, line: self.window.line, raw, json, ..Entry::default() });
        self.window.paused = true;
        Ok(())
    }
}

const CUT_END_HELP: &str = "--allow-cut-end leaves out a last line that was cut short";

/// Names the cause, if a line is not text because of how the file is encoded. No flag passes over such a line.
fn wrong_encoding(line: &[u8]) -> Option<Problem> {
    if matches!(line, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) || memchr::memmem::find(line, b"{\0\"").is_some() {
        Some(Problem::new("the log is in UTF-16, and must be in UTF-8").help("convert it: iconv -f UTF-16 -t UTF-8"))
    } else if matches!(line, [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..]) {
        Some(Problem::new("the log is compressed").help("name the file *.gz or *.zst, or decompress it first"))
    } else {
        None
    }
}
