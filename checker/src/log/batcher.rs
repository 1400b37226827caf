//! From chunks of records to batches of events.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};

use smallvec::SmallVec;
use tlatrace_evaluator::demand::Route;
use tlatrace_evaluator::spec::Spec;

use super::batch::{Batch, Event, PartialOrder};
use super::chunk::{Chunk, Entry, Feed, Files};
use super::decode::{Decoded, Decoder, Timing};
use super::error::{LogError, Problem};
use super::header::{Header, Headers};
use super::notes::Notes;
use super::options::{Combination, Plan};
use super::order::Schedule;

type Channel<T> = (SyncSender<T>, Receiver<T>);

/// What one round of reading gives.
#[derive(Default)]
pub(super) struct Delivery {
    /// The header, along with the first batch or the end.
    pub header: Option<Header>,
    pub batches: Vec<Batch>,
    pub notes: Notes,
    /// How the log ends after these batches, if it does.
    pub end: Option<Result<(), LogError>>,
    /// How much text that was.
    pub bytes: usize,
}

pub(super) struct Batcher {
    spec: &'static Spec,
    plan: Arc<Plan>,
    feed: Feed,
    /// Records that have been read and not decoded: a tie that may go on in the next chunk.
    held: Chunk,
    decoder: Decoder,
    headers: Headers,
    /// For each file, whether it has given an event.
    started: Vec<bool>,
    recycling: Option<Channel<Vec<Event>>>,
}

impl Batcher {
    pub fn new(feed: Feed, files: &Files, plan: Arc<Plan>, spec: &'static Spec) -> Batcher {
        Batcher {
            decoder: Decoder::new(spec, plan.input, matches!(plan.combination, Combination::Concurrent)),
            spec,
            plan,
            feed,
            held: Chunk::new(files),
            headers: Headers::default(),
            started: vec![false; files.len()],
            recycling: None,
        }
    }

    /// From now on, events come back here to be dropped, which spares the search's thread.
    pub fn recycle(&mut self) {
        self.recycling = Some(mpsc::sync_channel(8));
    }

    /// Reads on. It must not be called after a delivery that has an end.
    pub fn deliver(&mut self) -> Delivery {
        let mut schedule = matches!(self.plan.combination, Combination::Concurrent).then(Schedule::default);
        let (mut chunk, is_last) = self.gather(schedule.is_some());
        let mut events = self.recycling.as_ref().and_then(|(_, used)| used.try_recv().ok()).unwrap_or_default();
        events.clear();
        let mut error = self.decode(&chunk, &mut events, schedule.as_mut()).err().or(chunk.error.take());
        if error.is_some() {
            drop_open_tie(&mut events, &chunk);
        }
        let mut notes = std::mem::take(&mut chunk.notes);
        notes.absorb(self.decoder.take_notes());
        let (bytes, chunk) = (chunk.text.len(), Arc::new(chunk));
        let mut batches = match schedule {
            // The record that cannot be read might belong anywhere, so no order can be judged.
            Some(_) if error.is_some() => Vec::new(),
            Some(schedule) => schedule.batches(events, &chunk).unwrap_or_else(|cycle| {
                error = Some(cycle);
                Vec::new()
            }),
            None => self.batches(events, &chunk),
        };
        let error = self.cut_at_late_init(&mut batches).or(error);
        let end = match error {
            Some(error) => Some(Err(error)),
            None if is_last && batches.is_empty() && !self.headers.is_settled => Some(Err(self.no_event())),
            None => is_last.then_some(Ok(())),
        };
        let settles = !self.headers.is_settled && (!batches.is_empty() || end.is_some());
        self.headers.is_settled |= settles;
        Delivery { header: settles.then(|| self.headers.header.clone()).flatten(), batches, notes, end, bytes }
    }

    /// The next records that can be ordered without those after them, and whether they are the last.
    fn gather(&mut self, everything: bool) -> (Chunk, bool) {
        loop {
            let Some(next) = self.feed.next() else { return (self.held.take(), true) };
            self.held.append(next);
            let tie = self.held.entries.last().map_or(0, |entry| entry.tie);
            if self.held.error.is_some() || (tie == 0 && !everything) {
                return (self.held.take(), false);
            }
            if !everything && self.held.entries[0].tie != tie {
                let mut chunk = self.held.take();
                let tied = chunk.entries.iter().rev().take_while(|entry| entry.tie == tie).count();
                for entry in chunk.entries.split_off(chunk.entries.len() - tied) {
                    self.held.copy(&chunk, &entry);
                }
                return (chunk, false);
            }
        }
    }

    fn decode(
        &mut self,
        chunk: &Chunk,
        events: &mut Vec<Event>,
        mut schedule: Option<&mut Schedule>,
    ) -> Result<(), LogError> {
        events.reserve(chunk.entries.len());
        let was_settled = self.headers.is_settled;
        // Checking all the text at once is several times quicker.
        let text = str::from_utf8(&chunk.text).unwrap_or_default();
        let outcome = chunk.entries.iter().enumerate().try_for_each(|(index, entry)| {
            let event = self.decode_entry((chunk, text), entry, schedule.as_deref_mut());
            events.extend(
                event.map_err(|problem| chunk.blame(entry, problem))?.map(|event| Event { entry: index, ..event }),
            );
            // Where a chunk happens to end must not decide whether a header is too late.
            self.headers.is_settled |= !events.is_empty() && schedule.is_none();
            Ok(())
        });
        self.headers.is_settled = was_settled;
        outcome
    }

    /// None for a header. `text` is the chunk's, or empty if some of that is not UTF-8.
    #[inline]
    fn decode_entry(
        &mut self,
        (chunk, text): (&Chunk, &str),
        entry: &Entry,
        schedule: Option<&mut Schedule>,
    ) -> Result<Option<Event>, Problem> {
        let mut timing = Timing::default();
        let started = &mut self.started[entry.file as usize];
        let json = text.get(entry.json.clone()).map_or_else(|| chunk.json(entry), Ok)?;
        let event = match self.decoder.decode(json, &mut timing)? {
            Decoded::Event(event) => event,
            Decoded::Header(_) if *started => {
                return Err(Problem::new("the `constants` header must come before any event"));
            }
            Decoded::Header(constants) => return self.headers.add(constants, (chunk, entry), self.spec).map(|()| None),
        };
        *started = true;
        if entry.unstamped
            && event.demand.route != Route::Initial
            && let Combination::Merged(pointer) = &self.plan.combination
        {
            return Err(Problem::new(format!("the record has no `{pointer}`, which --merge-by needs")));
        }
        schedule.map_or(Ok(()), |schedule| schedule.add(entry, &timing)).map(|()| Some(event))
    }

    /// Cuts events into stretches that are in order, and ties between files.
    fn batches(&self, mut events: Vec<Event>, chunk: &Arc<Chunk>) -> Vec<Batch> {
        let entry = |event: &Event| &chunk.entries[event.entry];
        let mut batches = Vec::new();
        if !matches!(self.plan.combination, Combination::Merged(_)) {
            if !events.is_empty() {
                batches.push(Batch::new(events, None, chunk));
                batches[0].home = self.recycling.as_ref().map(|(home, _)| home.clone());
            }
            return batches;
        }
        for tied in events.chunk_by_mut(|a, b| entry(a).tie == entry(b).tie) {
            let is_tie = entry(&tied[0]).tie != 0;
            let first_of_file = |index: usize| tied[..index].iter().all(|e| entry(e).file != entry(&tied[index]).file);
            let init = tied.iter().position(is_initial).filter(|&index| is_tie && first_of_file(index));
            let alone = init.map_or(0, |index| {
                tied[..=index].rotate_right(1);
                1
            });
            let (first, rest) = tied.split_at_mut(alone);
            for group in [first, rest].into_iter().filter(|group| !group.is_empty()) {
                let is_open = is_tie && group.iter().any(|event| entry(event).file != entry(&group[0]).file);
                let order = is_open.then(|| order_within_files(group.iter().map(|event| entry(event).file)));
                let group = group.iter().cloned();
                match batches.last_mut() {
                    Some(last) if last.order.is_none() && !is_open => last.events.extend(group),
                    _ => batches.push(Batch::new(group.collect(), order, chunk)),
                }
            }
        }
        batches
    }

    /// Ends the log at an event for the initial state that is not the first.
    fn cut_at_late_init(&self, batches: &mut Vec<Batch>) -> Option<LogError> {
        let (number, index) = batches.iter().enumerate().find_map(|(number, batch)| {
            let allowed = usize::from(number == 0 && !self.headers.is_settled && batch.order.is_none());
            Some((number, allowed + batch.events[allowed..].iter().position(is_initial)?))
        })?;
        let batch = &mut batches[number];
        let problem = Problem::new("only the first event may describe the initial state")
            .help("if this file holds many runs, --split-by tells them apart");
        let error = batch.chunk.blame(&batch.chunk.entries[batch.events[index].entry], problem);
        batch.events.truncate(index);
        let keeps_some = index > 0 && batch.order.is_none();
        batches.truncate(number + usize::from(keeps_some));
        Some(error)
    }

    fn no_event(&self) -> LogError {
        let error = LogError::new("the log has no event");
        if self.plan.filter.is_some() { error.with_help("the filter may have dropped every record") } else { error }
    }
}

fn is_initial(event: &Event) -> bool {
    event.demand.route == Route::Initial
}

/// Drops a tie that an error cut into, since the event that makes it legal may be the one that is missing.
fn drop_open_tie(events: &mut Vec<Event>, chunk: &Chunk) {
    let Some(last) = events.last().map(|event| event.entry) else { return };
    let tie = chunk.entries[last].tie;
    if tie != 0 && chunk.entries.get(last + 1).is_none_or(|next| next.tie == tie) {
        events.retain(|event| chunk.entries[event.entry].tie != tie);
    }
}

/// One chain for each file, and nothing between them.
fn order_within_files(files: impl ExactSizeIterator<Item = u32>) -> PartialOrder {
    let mut order = PartialOrder { chains: Vec::new(), after: vec![SmallVec::new(); files.len()] };
    let mut seen = SmallVec::<[u32; 8]>::new();
    for (index, file) in (0..).zip(files) {
        match seen.iter().position(|&known| known == file) {
            Some(chain) => order.chains[chain].push(index),
            None => {
                seen.push(file);
                order.chains.push(vec![index]);
            }
        }
    }
    order
}
