//! A sliding view of a stream of bytes.

use std::io::{self, Read};

use crate::log::chunk::CHUNK_BYTES;
use crate::log::error::Problem;

/// Why framing cannot go on now.
pub enum Stop {
    /// The next read might block, and there are records to hand over first.
    Pause,
    /// Something is wrong with the first so many bytes of the window.
    Malformed(Problem, usize),
    Unreadable(io::Error),
}

/// The bytes that have been read and not consumed. Offsets count from the first of them.
pub struct Window {
    reader: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    ended: bool,
    limit: usize,
    /// The line that the window starts on.
    pub line: u64,
    /// Whether a read must give way to `Stop::Pause`.
    pub paused: bool,
}

impl Window {
    /// A window that refuses to grow past `limit` bytes.
    pub fn new(reader: Box<dyn Read + Send>, limit: usize) -> Window {
        Window { reader, buffer: Vec::new(), start: 0, end: 0, ended: false, limit, line: 1, paused: false }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    pub fn consume(&mut self, count: usize) {
        self.line += memchr::memchr_iter(b'\n', &self.bytes()[..count]).count() as u64;
        self.start += count;
    }

    /// Consumes the first line, which ends at `end`.
    #[inline]
    pub fn consume_line(&mut self, end: usize) {
        self.line += 1;
        self.start = self.end.min(self.start + end + 1);
    }

    /// Reads more bytes. False at the end of the stream.
    pub fn grow(&mut self) -> Result<bool, Stop> {
        if self.ended {
            return Ok(false);
        } else if self.paused {
            return Err(Stop::Pause);
        } else if self.bytes().len() > self.limit {
            let problem = Problem::new(format!("the record is longer than the limit of {} MiB", self.limit >> 20));
            return Err(Stop::Malformed(problem, 200));
        }
        let was_full = self.end == self.buffer.len();
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        // A short log never pays for a large buffer.
        if was_full {
            let room = (self.buffer.len() * 2).clamp(4096, CHUNK_BYTES);
            self.buffer.resize(self.buffer.len().max(self.end + room), 0);
        }
        let stop = self.buffer.len().min(self.end + CHUNK_BYTES);
        loop {
            match self.reader.read(&mut self.buffer[self.end..stop]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Stop::Unreadable(error)),
                Ok(count) => {
                    self.end += count;
                    self.ended = count == 0;
                    return Ok(count > 0);
                }
            }
        }
    }

    /// The byte at an offset, unless the stream ends before it.
    pub fn byte(&mut self, at: usize) -> Result<Option<u8>, Stop> {
        while at >= self.bytes().len() && self.grow()? {}
        Ok(self.bytes().get(at).copied())
    }

    /// The first byte from `at` on that is not white space, and its offset.
    pub fn next_token(&mut self, mut at: usize) -> Result<(usize, Option<u8>), Stop> {
        loop {
            match self.byte(at)? {
                Some(byte) if byte.is_ascii_whitespace() => at += 1,
                token => return Ok((at, token)),
            }
        }
    }

    /// The offset of the first line break from `from` on, or of the end of the stream.
    #[inline]
    pub fn line_end(&mut self, mut from: usize) -> Result<usize, Stop> {
        loop {
            if let Some(found) = memchr::memchr(b'\n', &self.bytes()[from..]) {
                return Ok(from + found);
            }
            from = self.bytes().len();
            if !self.grow()? {
                return Ok(from);
            }
        }
    }
}
