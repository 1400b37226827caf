//! Records that a log gives over and over, as one of a system with few states does, are decoded once.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use tlatrace_evaluator::replay::Room;

use super::blanks::{Blanks, Ignored};
use crate::log::batch::Event;

const MAX_BYTES: usize = 1 << 20;
/// About how many bytes an event owns for each byte of its text.
const EXPANSION: usize = 4;
const MAX_LENGTH: usize = 1 << 10;
const SIGHTINGS: usize = 1 << 10;

pub struct Repeats {
    known: HashTable<Known>,
    room: Room,
    blanks: Blanks,
    /// Hashes of recent records. One is kept only when it comes again, so a log that never repeats pays for no copy.
    sightings: Box<[u32; SIGHTINGS]>,
}

struct Known {
    hash: u64,
    /// As the blanks leave it.
    text: Box<[u8]>,
    event: Event,
}

impl Repeats {
    pub fn new() -> Self {
        Repeats {
            known: HashTable::new(),
            room: Room::new(MAX_BYTES),
            blanks: Blanks::default(),
            sightings: Box::new([0; SIGHTINGS]),
        }
    }

    /// The event that this text gave before, or else what `note` needs, unless it is too long to keep.
    #[inline]
    pub fn find(&mut self, json: &str) -> Result<&Event, Option<u64>> {
        if json.len() > MAX_LENGTH {
            return Err(None);
        }
        self.blanks.cut(json);
        let text = self.blanks.rest(json);
        let hash = FxBuildHasher.hash_one(text);
        let known = self.known.find(hash, |known| known.hash == hash && *known.text == *text);
        known.map(|known| &known.event).ok_or(Some(hash))
    }

    /// Notes the event that `find` has just missed. If it is kept, it gets a number.
    #[inline]
    pub fn note(&mut self, json: &str, hash: u64, ignored: &Ignored, event: &mut Event) {
        static NUMBERS: AtomicU64 = AtomicU64::new(0);
        let mark = (hash >> 32) as u32;
        if self.blanks.confirm(json, ignored)
            && std::mem::replace(&mut self.sightings[hash as usize % SIGHTINGS], mark) == mark
            && self.room.admits(|| self.known.clear())
        {
            self.room.take(size_of::<Known>() + size_of_val(&*event.demand) + EXPANSION * json.len());
            event.number = Some(NUMBERS.fetch_add(1, Ordering::Relaxed));
            let known = Known { hash, text: self.blanks.rest(json).into(), event: event.clone() };
            self.known.insert_unique(hash, known, |known| known.hash);
        }
    }
}
