//! The results of recorded runs, found by what they read.

use rustc_hash::{FxHashMap, FxHashSet};

use super::page::Page;
use super::tree::{Forest, NONE, Node, Reading};
use super::{Probe, Room, Write};
use crate::value::Value;

/// A book has a page for every so many of its bytes. Past that many keys, they take each other's places.
const BYTES_PER_PAGE: usize = 256;
/// A run that reads or writes a value with more parts than this is not kept.
const MAX_PARTS: usize = 256;
/// An overview looks this far into each tree, which is where most guards are.
const OVERVIEW_DEPTH: usize = 2;

/// A decision tree for each key. `T` is the result of a run.
pub(crate) struct Book<T> {
    contents: Contents<T>,
    room: Room,
    /// Of a key, for the index of its page.
    mask: u64,
    /// How many writes have been given a number.
    numbered: u64,
}

struct Contents<T> {
    forest: Forest,
    pages: Vec<Page>,
    results: Vec<T>,
    /// A tree whose results are shortlists of keys.
    overview: Page,
    shortlists: Vec<Box<[u32]>>,
    /// One copy of each value that is held, so that most comparisons are of addresses.
    values: FxHashSet<Value>,
    writes: FxHashMap<Write, u64>,
}

impl<T> Contents<T> {
    fn new() -> Self {
        let (forest, pages, results, shortlists, values, writes) = Default::default();
        Contents { forest, pages, results, overview: Page::new(0), shortlists, values, writes }
    }
}

impl<T> Book<T> {
    pub fn new(bytes: usize) -> Self {
        let mask = (bytes / BYTES_PER_PAGE).next_power_of_two() as u64 - 1;
        Book { contents: Contents::new(), room: Room::new(bytes), mask, numbered: 0 }
    }

    /// Must be called before asking about another state.
    #[inline]
    pub fn turn(&mut self) {
        self.contents.forest.turn += 1;
    }

    /// The result of a run whose reads would give the same in this state.
    #[inline]
    pub fn find(&mut self, key: u64, state: &[Value]) -> Option<&T> {
        let Contents { forest, pages, results, .. } = &mut self.contents;
        let page = pages.get_mut((key & self.mask) as usize).filter(|page| page.key == key)?;
        results.get(page.find(forest, state)?)
    }

    /// Puts in `keys` those below `count`, in order, but for some whose result in this state `is_idle`. The first reads
    /// of many trees are the same few, so that is recorded too.
    #[inline]
    pub fn shortlist(&mut self, count: u32, state: &[Value], is_idle: fn(&T) -> bool, keys: &mut Vec<u32>) {
        let Contents { forest, overview, shortlists, .. } = &mut self.contents;
        keys.clear();
        match overview.find(forest, state) {
            Some(found) => keys.extend_from_slice(&shortlists[found]),
            None if overview.miss() && self.admits() && self.survey(count, state, is_idle, keys).is_some() => {}
            None => {
                keys.clear();
                keys.extend(0..count);
            }
        }
    }

    #[inline(never)]
    fn survey(&mut self, count: u32, state: &[Value], is_idle: fn(&T) -> bool, keys: &mut Vec<u32>) -> Option<()> {
        let Contents { forest, pages, results, overview, shortlists, .. } = &mut self.contents;
        overview.spend(count / 2);
        let mut path = Vec::new();
        for key in 0..count {
            let page = pages.get(key as usize).filter(|page| page.key == u64::from(key))?;
            let mut depth = 0;
            let note = |reading| {
                path.extend(Some(reading).filter(|reading| !path.contains(reading)));
                depth += 1;
                depth < OVERVIEW_DEPTH
            };
            // A tree that lacks this state may yet get it, but one with no root most likely cannot be recorded.
            let reached = if page.root == NONE { None } else { Some(forest.descend(page.root, state, note)?) };
            if !matches!(reached, Some(Node::End { result, .. }) if is_idle(&results[*result as usize])) {
                keys.push(key);
            }
        }
        let end = Node::End { result: shortlists.len() as u32, cost: count - keys.len() as u32 };
        self.room
            .take(forest.insert(&mut overview.root, &path, end) + size_of_val(&keys[..]) + size_of::<Box<[u32]>>());
        shortlists.push(keys[..].into());
        Some(())
    }

    /// Notes that a run was not found, and says whether to record it.
    pub fn wants(&mut self, key: u64) -> bool {
        page_in(&mut self.contents.pages, key, self.mask).miss() && self.admits()
    }

    fn admits(&mut self) -> bool {
        self.room.admits(|| self.contents = Contents::new())
    }

    /// The copy of a value that a result may hold, unless it is lazy or large.
    pub fn share(&mut self, value: &Value) -> Option<Value> {
        if value.is_inline() {
            return Some(value.clone());
        }
        let mut left = MAX_PARTS;
        count_parts(value, &mut left)?;
        if let Some(known) = self.contents.values.get(value) {
            return Some(known.clone());
        }
        self.room.take(64 + (MAX_PARTS - left) * size_of::<Value>());
        self.contents.values.insert(value.clone());
        Some(value.clone())
    }

    /// A number that no different write has or will have.
    pub fn number(&mut self, write: &Write) -> u64 {
        *self.contents.writes.entry(write.clone()).or_insert_with(|| {
            self.room.take(8 * size_of::<Write>());
            self.numbered += 1;
            self.numbered
        })
    }

    /// Pays for a recording of `cost` instructions, and keeps its result if it has one, which takes `bytes`.
    pub fn record(&mut self, key: u64, state: &[Value], reads: &[Probe], cost: u32, result: Option<(T, usize)>) {
        page_in(&mut self.contents.pages, key, self.mask).spend(cost);
        let Some((result, bytes)) = result else { return };
        let Some(path) = reads.iter().map(|probe| self.learn(probe, state)).collect::<Option<Vec<_>>>() else { return };
        let Contents { forest, pages, results, .. } = &mut self.contents;
        let end = Node::End { result: results.len() as u32, cost };
        results.push(result);
        self.room.take(bytes + size_of::<T>() + forest.insert(&mut page_in(pages, key, self.mask).root, &path, end));
    }

    fn learn(&mut self, probe: &Probe, state: &[Value]) -> Option<Reading> {
        let value = self.share(probe.read(state)?)?;
        probe.keys().try_for_each(|key| self.share(key).map(drop))?;
        let (reading, bytes) = self.contents.forest.learn(probe, value);
        self.room.take(bytes);
        Some(reading)
    }
}

fn page_in(pages: &mut Vec<Page>, key: u64, mask: u64) -> &mut Page {
    let index = (key & mask) as usize;
    if pages.len() <= index {
        pages.resize_with(index + 1, || Page::new(key));
    }
    if pages[index].key != key {
        pages[index] = Page::new(key);
    }
    &mut pages[index]
}

/// Takes a value's parts from `left`. None if it has more, or one is lazy.
fn count_parts(value: &Value, left: &mut usize) -> Option<()> {
    let own = match value {
        Value::Lazy(_) | Value::Big(_) => return None,
        Value::Text(_) => 1 + value.as_text()?.len() / size_of::<Value>(),
        _ => 1,
    };
    *left = left.checked_sub(own)?;
    let members = match value {
        Value::Set(set) => Some(set),
        Value::Map(map) => Some(map.domain()),
        _ => None,
    };
    members
        .into_iter()
        .flatten()
        .chain(value.values().into_iter().flatten())
        .try_for_each(|part| count_parts(part, left))
}
