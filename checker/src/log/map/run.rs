//! Running a filter. It pulls its own input, so it has a thread of its own.

use std::cell::RefCell;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use jaq_core::data::HasLut;
use jaq_core::native::{self, Fun};
use jaq_core::{Ctx, Cv, DataT, Exn, Lut, RunPtr, ValX, Vars};
use jaq_json::Val;
use serde::de::DeserializeSeed;
use tlatrace_evaluator::limits::{self, Limits};

use super::Filter;
use super::value::Value;
use crate::log::chunk::{CHUNK_BYTES, Chunk, Entry, Feed, Files};
use crate::log::error::{LogError, Problem, excerpt};
use crate::log::frame::MAX_RECORD_BYTES;
use crate::log::json::{MAX_DEPTH, Parser};

const STACK_BYTES: usize = 64 << 20;

/// What is kept free for the recursion that `Host::lut` does not see, such as printing or dropping a value.
const STACK_RESERVE: usize = 32 << 20;

/// Names the types that filters work on.
pub struct Mapping;

impl DataT for Mapping {
    type V<'a> = Val;
    type Data<'a> = &'a Host<'a>;
}

/// What a running filter can reach.
pub struct Host<'a> {
    lut: &'a Lut<Mapping>,
    abandoned: &'a AtomicBool,
    records: &'a RefCell<Records>,
}

/// Unwinds out of a filter that must not go on.
struct Interrupt;

/// Likewise, when the process holds too much memory.
struct OutOfMemory;

impl<'a> HasLut<'a, Mapping> for &'a Host<'a> {
    /// jaq asks for this at every term, which makes it the one place to stop endless recursion and endless loops.
    fn lut(&self) -> &'a Lut<Mapping> {
        if self.abandoned.load(Ordering::Relaxed) || stacker::remaining_stack().is_some_and(|left| left < STACK_RESERVE)
        {
            panic::resume_unwind(Box::new(Interrupt));
        }
        if limits::poll().is_err() {
            panic::resume_unwind(Box::new(OutOfMemory));
        }
        self.lut
    }
}

/// The filters that read the log, or read JSON as the log is read.
pub fn natives(with_inputs: bool) -> impl Iterator<Item = Fun<Mapping>> {
    fn inputs<'a>(cv: Cv<'a, Mapping>) -> impl Iterator<Item = ValX<'a, Val>> + 'a {
        let records = cv.0.data().records;
        // A bad record halts, since `try` must not be able to pass over it.
        std::iter::from_fn(move || records.borrow_mut().next().map_err(|Ended| Exn::halt(2)).transpose())
    }
    let natives: [(&str, RunPtr<Mapping>); 5] = [
        ("_fromjson", |cv| native::bome(super::value::from_json(&cv.1))),
        ("input", |cv| Box::new(inputs(cv).next().into_iter())),
        ("input_filename", |cv| {
            let records = cv.0.data().records.borrow();
            native::bome(Ok(Val::from(records.input.file(&records.current).path.clone())))
        }),
        ("input_line_number", |cv| native::bome(Ok(Val::from(cv.0.data().records.borrow().current.line as usize)))),
        ("inputs", |cv| Box::new(inputs(cv))),
    ];
    let natives = natives.into_iter().filter(move |(name, _)| with_inputs || *name != "inputs");
    natives.map(|(name, run)| native::run::<Mapping>((name, native::v(0), run)))
}

impl Filter {
    /// The events of `feed`'s records. Setting `abandoned` stops the filter wherever it is.
    pub fn apply(&self, feed: Feed, files: &Files, abandoned: Arc<AtomicBool>) -> Feed {
        let (sender, receiver) = mpsc::sync_channel(2);
        let (filter, thread_files) = (self.clone(), files.clone());
        // Whoever waits for the events minds the deadline.
        let limits = Limits { deadline: None, ..limits::current() };
        let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let _limits = limits::enforce(limits);
            let records = RefCell::new(Records::new(feed, &thread_files, sender));
            let host = Host { lut: &filter.program.lut, abandoned: &abandoned, records: &records };
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| filter.run(&host)));
            let mut records = records.into_inner();
            if outcome.as_ref().is_err_and(|payload| payload.is::<OutOfMemory>()) && records.check().is_ok() {
                records.fail(Problem::new("the memory limit was reached in the filter").help("raise --max-memory"));
                records.output.error.iter_mut().for_each(|error| error.is_limit = true);
            } else if let Err(payload) = outcome {
                let cause = if payload.is::<Interrupt>() { "recurses too deeply" } else { "cannot be run" };
                records.fail(Problem::new(format!("the filter {cause} on this record")));
            }
            records.finish();
        });
        let files = files.clone();
        // The end is a message of its own, so that a thread that dies cannot pass for a log that ends.
        Box::new(std::iter::from_fn(move || {
            receiver.recv().unwrap_or_else(|_| {
                let cause = spawned.as_ref().err().map_or(String::new(), |error| format!(": {error}"));
                Some(Chunk::failed(&files, LogError::new(format!("the filter's thread failed{cause}"))))
            })
        }))
    }

    fn run<'a>(&'a self, host: &'a Host<'a>) -> Result<(), Ended> {
        let records = || host.records.borrow_mut();
        let run_on = |input| {
            self.program.id.run::<Mapping>((Ctx::new(host, Vars::new([])), input)).try_for_each(|output| {
                match output.map_err(Exn::get_err) {
                    Ok(event) => records().emit(&event),
                    Err(Ok(error)) => {
                        Err(records().fail(Problem::new(format!("the filter fails: {}", excerpt(&error.to_string())))))
                    }
                    Err(Err(_)) => Err(records().fail(Problem::new("the filter halts").help(LEAVE_OUT_HELP))),
                }
            })
        };
        if self.calls_inputs {
            run_on(Val::Null)?;
        }
        loop {
            let Some(record) = records().next()? else { return Ok(()) };
            if self.calls_inputs {
                let problem = Problem::new("the filter ends without reading this record");
                return Err(records().fail(problem.help(LEAVE_OUT_HELP)));
            }
            run_on(record)?;
        }
    }
}

const LEAVE_OUT_HELP: &str = "a filter must read the whole log; to leave records out, use `select` or `empty`";

/// The log has ended with an error, or no one wants the rest.
struct Ended;

/// Takes an event's text. A value whose parts are shared may have far more of it than memory holds.
struct Bounded<'a> {
    text: &'a mut Vec<u8>,
    end: usize,
}

impl io::Write for Bounded<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.text.len() + bytes.len() > self.end {
            return Err(io::Error::other(format!("longer than the limit of {} MiB", MAX_RECORD_BYTES >> 20)));
        } else if matches!(bytes, b"[" | b"{") && stacker::remaining_stack().is_some_and(|left| left < STACK_RESERVE) {
            return Err(io::Error::other(format!("nested deeper than the limit of {MAX_DEPTH} levels")));
        }
        self.text.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The filter's input and output.
struct Records {
    feed: std::iter::Fuse<Feed>,
    parser: Parser,
    input: Chunk,
    next: usize,
    /// The record read last, which gets the credit for what the filter gives.
    current: Entry,
    gave_event: bool,
    /// Where `output` has the text of `current`.
    stored: Option<std::ops::Range<usize>>,
    output: Chunk,
    sender: SyncSender<Option<Chunk>>,
}

impl Records {
    fn new(feed: Feed, files: &Files, sender: SyncSender<Option<Chunk>>) -> Records {
        Records {
            feed: feed.fuse(),
            parser: Parser::default(),
            input: Chunk::new(files),
            next: 0,
            current: Entry { line: 1, ..Entry::default() },
            gave_event: true,
            stored: None,
            output: Chunk::new(files),
            sender,
        }
    }

    fn next(&mut self) -> Result<Option<Val>, Ended> {
        self.check()?;
        if self.next == self.input.entries.len() {
            self.output.inherit(&mut self.input);
            let Some(input) = self.next_input()? else { return Ok(None) };
            (self.input, self.next) = (input, 0);
        }
        self.count_silent_record();
        (self.current, self.gave_event, self.stored) = (self.input.entries[self.next].clone(), false, None);
        self.next += 1;
        let parse = |json| self.parser.read(json, |input| self.parser.seed(Value).deserialize(input));
        let record = self.input.json(&self.current).and_then(parse);
        record.map(Some).map_err(|problem| self.fail(problem))
    }

    fn next_input(&mut self) -> Result<Option<Chunk>, Ended> {
        loop {
            self.check()?;
            self.flush()?;
            match self.feed.next() {
                Some(mut chunk) if chunk.entries.is_empty() => self.output.inherit(&mut chunk),
                chunk => return Ok(chunk),
            }
        }
    }

    fn count_silent_record(&mut self) {
        self.output.notes.records_without_event += u64::from(!self.gave_event);
    }

    fn emit(&mut self, event: &Val) -> Result<(), Ended> {
        self.check()?;
        let raw = self.stored.get_or_insert_with(|| self.output.store(self.input.raw(&self.current))).clone();
        let start = self.output.text.len();
        // Unlike `Display`, this keeps bytes that are not UTF-8 for the decoder to refuse.
        let mut bounded = Bounded { text: &mut self.output.text, end: start + MAX_RECORD_BYTES };
        if let Err(error) = jaq_json::write::write(&mut bounded, &Default::default(), 0, event) {
            return Err(self.fail(Problem::new(format!("the filter gives an event that is {error}"))));
        }
        self.output.entries.push(Entry { raw, json: start..self.output.text.len(), ..self.current });
        self.gave_event = true;
        if self.output.text.len() >= CHUNK_BYTES + self.current.raw.len() { self.flush() } else { Ok(()) }
    }

    fn check(&self) -> Result<(), Ended> {
        if self.output.error.is_some() { Err(Ended) } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), Ended> {
        if !self.output.entries.is_empty() {
            self.stored = None;
            self.sender.send(Some(self.output.take())).map_err(|_| Ended)?;
        }
        Ok(())
    }

    /// Ends the log at the current record, unless it has ended already.
    fn fail(&mut self, problem: Problem) -> Ended {
        self.output.error.get_or_insert_with(|| self.input.blame(&self.current, problem));
        self.gave_event = true;
        Ended
    }

    fn finish(mut self) {
        self.count_silent_record();
        for message in [Some(self.output), None] {
            // No one may be listening any more.
            let _ = self.sender.send(message);
        }
    }
}
