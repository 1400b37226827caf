//! A filter pulls its own input, so it runs on threads of its own.
//!
//! Where records do not depend on each other, the threads take turns at the chunks: they pass the source round a ring,
//! and their events are gathered in the same order.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver};
use std::{iter, thread};

use tlatrace_evaluator::limits::{self, Limits};

use super::budget::STACK_BYTES;
use super::{Filter, Reach};
use crate::log::chunk::{Chunk, Feed, Files};
use crate::log::error::LogError;

/// With more threads than this, a filter waits for the search.
const MAX_THREADS: usize = 4;

/// How many messages a thread may be ahead: those of a turn or two.
const MESSAGES_AHEAD: usize = 6;

/// Every end is a message, so that a thread that dies cannot pass for a log that ends.
pub(super) enum Message {
    Events(Box<Chunk>),
    /// The thread's turn is over.
    Done,
    /// There was nothing left for its turn.
    End,
}

type Turns = Box<dyn Iterator<Item = Feed> + Send>;

impl Filter {
    /// The events of `feed`'s records. Setting `abandoned` stops the filter wherever it is.
    pub fn apply(&self, feed: Feed, files: &Files, abandoned: &Arc<AtomicBool>, has_spare_cores: bool) -> Feed {
        let count = match self.reach == Reach::Own && has_spare_cores {
            true => thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS),
            false => 1,
        };
        let turns = if count == 1 { Box::new(iter::once(feed)) } else { each_chunk(feed) };
        let files = files.clone();
        let receivers = match self.spawn(count, turns, &files, abandoned) {
            Ok(receivers) => receivers,
            Err(error) => {
                return Box::new(iter::once(Chunk::failed(
                    &files,
                    LogError::new(format!("cannot start a thread: {error}")),
                )));
            }
        };
        let mut turn = 0;
        let events = iter::from_fn(move || {
            loop {
                match receivers[turn % count].recv() {
                    Ok(Message::Events(chunk)) => return Some(*chunk),
                    Ok(Message::Done) => turn += 1,
                    Ok(Message::End) => return None,
                    Err(_) => return Some(Chunk::failed(&files, LogError::new("the filter's thread failed"))),
                }
            }
        });
        Box::new(events.fuse())
    }

    fn spawn(
        &self,
        count: usize,
        turns: Turns,
        files: &Files,
        abandoned: &Arc<AtomicBool>,
    ) -> std::io::Result<Vec<Receiver<Message>>> {
        let (mut passes, takes): (Vec<_>, Vec<_>) = (0..count).map(|_| mpsc::channel::<Turns>()).unzip();
        passes[0].send(turns).expect("its receiver is here");
        passes.rotate_left(1);
        // Whoever waits for the events minds the deadline.
        let limits = Limits { deadline: None, ..limits::current() };
        let spawn = |(take, pass): (Receiver<Turns>, mpsc::Sender<Turns>)| {
            let (sender, receiver) = mpsc::sync_channel(MESSAGES_AHEAD);
            let (filter, files, abandoned) = (self.clone(), files.clone(), abandoned.clone());
            let work = move || {
                let _limits = limits::enforce(limits);
                for mut turns in take {
                    let Some(feed) = turns.next() else {
                        let _ = sender.send(Message::End);
                        return;
                    };
                    // If the next thread has gone, this turn is the last that anyone will ask for.
                    let _ = pass.send(turns);
                    if !filter.pour(feed, &files, &abandoned, sender.clone()) {
                        return;
                    }
                }
            };
            thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map(|_| receiver)
        };
        takes.into_iter().zip(passes).map(spawn).collect()
    }
}

/// A turn for each chunk, up to one that has an error.
fn each_chunk(mut feed: Feed) -> Turns {
    let mut has_failed = false;
    Box::new(iter::from_fn(move || {
        let chunk = if has_failed { None } else { feed.next() }?;
        has_failed = chunk.error.is_some();
        Some(Box::new(iter::once(chunk)) as Feed)
    }))
}
