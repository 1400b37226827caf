//! Running a filter over some records.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;

use jaq_core::data::HasLut;
use jaq_core::native::{self, Fun};
use jaq_core::{Ctx, Cv, DataT, Exn, Lut, RunPtr, ValX, Vars};

use super::budget::{self, Stop};
use super::threads::Message;
use super::value::Value;
use super::{Filter, Reach, text};
use crate::log::chunk::{CHUNK_BYTES, Chunk, Entry, Feed, Files};
use crate::log::error::{Problem, excerpt};
use crate::log::json::Parser;

/// Names the types that filters work on.
pub struct Mapping;

impl DataT for Mapping {
    type V<'a> = Value;
    type Data<'a> = &'a Host<'a>;
}

/// What a running filter can reach.
pub struct Host<'a> {
    lut: &'a Lut<Mapping>,
    abandoned: &'a AtomicBool,
    records: &'a RefCell<Records>,
}

impl<'a> HasLut<'a, Mapping> for &'a Host<'a> {
    /// jaq asks for this at every term, which makes it the one place to stop endless recursion and endless loops.
    fn lut(&self) -> &'a Lut<Mapping> {
        if self.abandoned.load(Ordering::Relaxed) {
            Stop::Abandoned.raise();
        }
        budget::term();
        self.lut
    }
}

/// The filters that read the log.
pub fn natives(reach: Reach) -> impl Iterator<Item = Fun<Mapping>> {
    fn inputs<'a>(cv: Cv<'a, Mapping>) -> impl Iterator<Item = ValX<'a, Value>> + 'a {
        let records = cv.0.data().records;
        // A bad record halts, since `try` must not be able to pass over it.
        std::iter::from_fn(move || records.borrow_mut().next().map_err(|Ended| Exn::halt(2)).transpose())
    }
    let natives: [(&str, RunPtr<Mapping>); 4] = [
        ("input", |cv| Box::new(inputs(cv).next().into_iter())),
        ("input_filename", |cv| {
            let records = cv.0.data().records.borrow();
            native::bome(Ok(Value::from(records.input.file(&records.current).path.clone())))
        }),
        ("input_line_number", |cv| native::bome(Ok(Value::from(cv.0.data().records.borrow().current.line as usize)))),
        ("inputs", |cv| Box::new(inputs(cv))),
    ];
    let natives = natives.into_iter().filter(move |(name, _)| match *name {
        "input" => reach >= Reach::Following,
        "inputs" => reach == Reach::All,
        _ => true,
    });
    natives.map(|(name, run)| native::run::<Mapping>((name, native::v(0), run)))
}

impl Filter {
    /// Sends the events of `feed`'s records, and then `Message::Done`. False if the log has failed or no one is listening.
    pub(super) fn pour(&self, feed: Feed, files: &Files, abandoned: &AtomicBool, sender: SyncSender<Message>) -> bool {
        let records = RefCell::new(Records::new(feed, files, self.reach == Reach::All, sender));
        let host = Host { lut: &self.program.lut, abandoned, records: &records };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.run(&host)));
        let mut records = records.into_inner();
        if let (Err(payload), Ok(())) = (outcome, records.check()) {
            let stop = payload.downcast_ref::<Stop>();
            records.fail(stop.map_or_else(|| Problem::new("the filter cannot be run on this record"), Stop::problem));
            records.output.error.iter_mut().for_each(|error| error.is_limit = matches!(stop, Some(Stop::Memory)));
        }
        records.finish()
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
        if self.reach == Reach::All {
            budget::renew(0, 0);
            run_on(Value::Null)?;
        }
        loop {
            let Some(record) = records().next()? else { return Ok(()) };
            if self.reach == Reach::All {
                let problem = Problem::new("the filter ends without reading this record");
                return Err(records().fail(problem.help(LEAVE_OUT_HELP)));
            }
            run_on(record)?;
        }
    }
}

const STEPS_FOR_EACH_EVENT: usize = 8;

const LEAVE_OUT_HELP: &str = "a filter must read the whole log; to leave records out, use `select` or `empty`";

/// The log has ended with an error, or no one wants the rest.
struct Ended;

/// The filter's input and output.
struct Records {
    feed: std::iter::Fuse<Feed>,
    parser: Parser,
    input: Chunk,
    next: usize,
    /// The record read last, which gets the credit for what the filter gives.
    current: Entry,
    gave_event: bool,
    /// Whether the filter may keep every record, and how many bytes of them it may have in hand.
    remembers: bool,
    bytes_in_hand: u64,
    /// Where `output` has the text of `current`.
    stored: Option<std::ops::Range<usize>>,
    output: Chunk,
    sender: SyncSender<Message>,
}

impl Records {
    fn new(feed: Feed, files: &Files, remembers: bool, sender: SyncSender<Message>) -> Records {
        Records {
            feed: feed.fuse(),
            parser: Parser::default(),
            input: Chunk::new(files),
            next: 0,
            current: Entry { line: 1, ..Entry::default() },
            gave_event: true,
            remembers,
            bytes_in_hand: 0,
            stored: None,
            output: Chunk::new(files),
            sender,
        }
    }

    fn next(&mut self) -> Result<Option<Value>, Ended> {
        self.check()?;
        if self.next == self.input.entries.len() {
            self.output.inherit(&mut self.input);
            let Some(input) = self.next_input()? else { return Ok(None) };
            (self.input, self.next) = (input, 0);
        }
        self.count_silent_record();
        (self.current, self.gave_event, self.stored) = (self.input.entries[self.next].clone(), false, None);
        self.next += 1;
        let bytes = self.current.raw.len() as u64;
        budget::renew(bytes, self.bytes_in_hand);
        self.bytes_in_hand += if self.remembers { bytes } else { 0 };
        let record = self.input.json(&self.current).and_then(|json| text::read(&self.parser, json));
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

    fn emit(&mut self, event: &Value) -> Result<(), Ended> {
        self.check()?;
        let raw = self.stored.get_or_insert_with(|| self.output.store(self.input.raw(&self.current))).clone();
        let start = self.output.text.len();
        text::write(event, &mut self.output.text, start);
        // Checking an event takes longer than making it.
        budget::steps(STEPS_FOR_EACH_EVENT);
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
            self.sender.send(Message::Events(self.output.take().into())).map_err(|_| Ended)?;
        }
        Ok(())
    }

    /// Ends the log at the current record, unless it has ended already.
    fn fail(&mut self, problem: Problem) -> Ended {
        self.output.error.get_or_insert_with(|| self.input.blame(&self.current, problem));
        self.gave_event = true;
        Ended
    }

    fn finish(mut self) -> bool {
        self.count_silent_record();
        let is_sound = self.check().is_ok();
        [Message::Events(self.output.into()), Message::Done]
            .into_iter()
            .all(|message| self.sender.send(message).is_ok())
            && is_sound
    }
}
