//! A trace that is being read.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use super::batch::Batch;
use super::batcher::{Batcher, Delivery};
use super::error::LogError;
use super::header::Header;
use super::notes::Notes;

/// A log shorter than this is not worth a thread.
const READ_AHEAD_AFTER_BYTES: usize = 24 << 10;

/// How many deliveries the reading thread may be ahead.
const DELIVERIES_AHEAD: usize = 3;

enum Supplier {
    Here(Box<Batcher>),
    Thread(Receiver<Delivery>),
    Ended(Result<(), LogError>),
}

/// The events of one trace. Dropping it never waits, even while a read is blocked.
pub struct Stream {
    supplier: Supplier,
    read_ahead: bool,
    deadline: Option<Instant>,
    abandoned: Arc<AtomicBool>,
    bytes: usize,
    has_started: bool,
    header: Option<Header>,
    ready: VecDeque<Batch>,
    notes: Notes,
}

impl Stream {
    pub(super) fn new(batcher: Batcher, read_ahead: bool, abandoned: Arc<AtomicBool>) -> Stream {
        Stream {
            supplier: Supplier::Here(Box::new(batcher)),
            read_ahead,
            deadline: None,
            abandoned,
            bytes: 0,
            has_started: false,
            header: None,
            ready: VecDeque::new(),
            notes: Notes::default(),
        }
    }

    /// Stops waiting for a silent pipe or a slow filter at `deadline`, with an error that has `is_limit` set.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.deadline = deadline;
    }

    /// The log's header. It reads up to the first event, and fails if an error comes before any header or event.
    pub fn header(&mut self) -> Result<Option<Header>, LogError> {
        while !self.has_started && self.pull() {}
        match &self.supplier {
            Supplier::Ended(Err(error)) if self.header.is_none() && !self.has_started => Err(error.clone()),
            _ => Ok(self.header.clone()),
        }
    }

    /// The next events. Those before an error come first, and a log with no event is an error.
    pub fn next_batch(&mut self) -> Result<Option<Batch>, LogError> {
        while self.ready.is_empty() && self.pull() {}
        match (self.ready.pop_front(), &self.supplier) {
            (None, Supplier::Ended(Err(error))) => Err(error.clone()),
            (batch, _) => Ok(batch),
        }
    }

    /// What took no part in the verdict, as far as the log has been handed over.
    pub fn notes(&self) -> Notes {
        self.notes.clone()
    }

    /// Takes one delivery. False once there are no more.
    fn pull(&mut self) -> bool {
        if self.deadline.is_some() || (self.read_ahead && self.bytes >= READ_AHEAD_AFTER_BYTES) {
            self.move_to_thread();
        }
        let delivery = match &mut self.supplier {
            Supplier::Ended(_) => return false,
            Supplier::Here(batcher) => batcher.deliver(),
            Supplier::Thread(receiver) => receive(receiver, self.deadline),
        };
        self.bytes = self.bytes.saturating_add(delivery.bytes);
        self.has_started |= !delivery.batches.is_empty();
        self.header = self.header.take().or(delivery.header);
        self.ready.extend(delivery.batches);
        self.notes.absorb(delivery.notes);
        if let Some(end) = delivery.end {
            self.supplier = Supplier::Ended(end);
        }
        true
    }

    fn move_to_thread(&mut self) {
        self.supplier = match std::mem::replace(&mut self.supplier, Supplier::Ended(Ok(()))) {
            Supplier::Here(mut batcher) => {
                let (sender, receiver) = mpsc::sync_channel(DELIVERIES_AHEAD);
                batcher.recycle();
                let read = move || loop {
                    let delivery = batcher.deliver();
                    let is_last = delivery.end.is_some();
                    if sender.send(delivery).is_err() || is_last {
                        break;
                    }
                };
                match thread::Builder::new().stack_size(8 << 20).spawn(read) {
                    Ok(_) => Supplier::Thread(receiver),
                    Err(error) => Supplier::Ended(Err(LogError::new(format!("cannot start a thread: {error}")))),
                }
            }
            other => other,
        };
    }
}

/// The end of a log is a message, so a thread that dies cannot pass for one.
fn receive(receiver: &Receiver<Delivery>, deadline: Option<Instant>) -> Delivery {
    let received = match deadline {
        Some(deadline) => receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())),
        None => receiver.recv().map_err(RecvTimeoutError::from),
    };
    received.unwrap_or_else(|cause| {
        let is_limit = cause == RecvTimeoutError::Timeout;
        let message = if is_limit { "the time ran out while reading the log" } else { "the reading thread failed" };
        Delivery { end: Some(Err(LogError { is_limit, ..LogError::new(message) })), ..Delivery::default() }
    })
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.abandoned.store(true, Ordering::Relaxed);
    }
}
