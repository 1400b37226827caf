//! The results of recorded runs, found by what they read.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::page::Page;
use super::{Probe, Room};
use crate::value::Value;

/// A book has a page for every so many of its bytes. Past that many keys, they take each other's places.
const BYTES_PER_PAGE: usize = 256;
/// A run that reads or writes a value with more parts than this is not kept.
const MAX_PARTS: usize = 256;
/// The children of a node for its probe's first few outcomes are in the node itself.
const NEAR: usize = 6;
/// The first outcomes are the booleans.
const DIRECT: u32 = 2;

/// No node: the first is never used.
const NONE: u32 = 0;

/// A decision tree for each key. `T` is the result of a run.
pub(crate) struct Book<T> {
    trees: Trees<T>,
    room: Room,
    /// Counts the states that have been asked about.
    turn: u64,
}

struct Trees<T> {
    pages: Vec<Page>,
    /// Of a key, for the index of its page.
    mask: u64,
    nodes: Vec<Node>,
    /// The other children, by parent and outcome.
    far: FxHashMap<(u32, u32), u32>,
    results: Vec<T>,
    tests: Vec<Test>,
    test_of: FxHashMap<Probe, u32>,
    /// One copy of each value that is held, so that most comparisons are of addresses.
    values: FxHashSet<Value>,
}

#[derive(Clone, Copy)]
enum Node {
    Read { test: u32, near: [u32; NEAR] },
    End { result: u32, cost: u32 },
}

/// A probe, with a number for each value that it has read. All the trees share it, so a state is probed once.
struct Test {
    probe: Probe,
    hints: [Cell<u8>; 2],
    outcomes: FxHashMap<Value, u32>,
    turn: u64,
    outcome: Option<u32>,
}

impl<T> Book<T> {
    pub fn new(bytes: usize) -> Self {
        let mask = (bytes / BYTES_PER_PAGE).next_power_of_two() as u64 - 1;
        Book { trees: Trees::new(mask), room: Room::new(bytes), turn: 1 }
    }

    /// Must be called before asking about another state.
    #[inline]
    pub fn turn(&mut self) {
        self.turn += 1;
    }

    /// The result of a run whose reads would give the same in this state.
    #[inline]
    pub fn find(&mut self, key: u64, state: &[Value]) -> Option<&T> {
        let Trees { pages, mask, nodes, far, results, tests, .. } = &mut self.trees;
        let page = pages.get_mut((key & *mask) as usize).filter(|page| page.key == key && page.is_worth_a_look())?;
        let mut at = page.root;
        while at != NONE {
            match &nodes[at as usize] {
                Node::End { result, cost } => {
                    page.hit(*cost);
                    return results.get(*result as usize);
                }
                Node::Read { test, near } => {
                    let outcome = tests[*test as usize].outcome(self.turn, state)?;
                    at = *near.get(outcome as usize).or_else(|| far.get(&(at, outcome)))?;
                }
            }
        }
        None
    }

    /// Notes that a run was not found, and says whether to record it.
    pub fn wants(&mut self, key: u64) -> bool {
        self.trees.page(key).miss() && self.room.admits(|| self.trees = Trees::new(self.trees.mask))
    }

    /// The copy of a value that a result may hold, unless it is lazy or large.
    pub fn share(&mut self, value: &Value) -> Option<Value> {
        if value.is_inline() {
            return Some(value.clone());
        }
        let mut left = MAX_PARTS;
        count_parts(value, &mut left)?;
        if let Some(known) = self.trees.values.get(value) {
            return Some(known.clone());
        }
        self.room.take(64 + (MAX_PARTS - left) * size_of::<Value>());
        self.trees.values.insert(value.clone());
        Some(value.clone())
    }

    /// Pays for a recording of `cost` instructions, and keeps its result if it has one, which takes `bytes`.
    pub fn record(&mut self, key: u64, state: &[Value], reads: &[Probe], cost: u32, result: Option<(T, usize)>) {
        self.trees.page(key).spend(cost);
        let Some((result, bytes)) = result else { return };
        let Some(path) = reads.iter().map(|probe| self.learn(probe, state)).collect::<Option<Vec<_>>>() else { return };
        let (trees, mut place) = (&mut self.trees, None);
        let known = trees.nodes.len();
        for (test, outcome) in path {
            let at = trees.node_at(key, place, Node::Read { test, near: [NONE; NEAR] });
            // A part of a variable may be missing in one state and not in another, and the two are then read differently.
            if !matches!(trees.nodes[at as usize], Node::Read { test: other, .. } if other == test) {
                return;
            }
            place = Some((at, outcome));
        }
        trees.node_at(key, place, Node::End { result: trees.results.len() as u32, cost });
        trees.results.push(result);
        self.room.take(bytes + size_of::<T>() + (trees.nodes.len() - known) * 2 * size_of::<Node>());
    }

    /// The numbers of a probe and of its outcome in this state.
    fn learn(&mut self, probe: &Probe, state: &[Value]) -> Option<(u32, u32)> {
        let value = self.share(probe.read(state)?)?;
        probe.keys().try_for_each(|key| self.share(key).map(drop))?;
        let Trees { tests, test_of, .. } = &mut self.trees;
        let number = *test_of.entry(probe.clone()).or_insert_with(|| {
            self.room.take(2 * size_of::<Test>());
            tests.push(Test {
                probe: probe.clone(),
                hints: Default::default(),
                outcomes: FxHashMap::default(),
                turn: 0,
                outcome: None,
            });
            tests.len() as u32 - 1
        });
        let test = &mut tests[number as usize];
        let next = DIRECT + test.outcomes.len() as u32;
        let outcome = direct_outcome(&value).unwrap_or_else(|| *test.outcomes.entry(value).or_insert(next));
        self.room.take(usize::from(outcome == next) * 2 * size_of::<Value>());
        test.turn = 0;
        Some((number, outcome))
    }
}

impl<T> Trees<T> {
    fn new(mask: u64) -> Self {
        Trees {
            pages: Vec::new(),
            mask,
            nodes: Vec::new(),
            far: FxHashMap::default(),
            results: Vec::new(),
            tests: Vec::new(),
            test_of: FxHashMap::default(),
            values: FxHashSet::default(),
        }
    }

    fn page(&mut self, key: u64) -> &mut Page {
        let index = (key & self.mask) as usize;
        if self.pages.len() <= index {
            self.pages.resize_with(index + 1, || Page::new(key));
        }
        let page = &mut self.pages[index];
        if page.key != key {
            *page = Page::new(key);
        }
        page
    }

    /// The child of a node for an outcome, or else the root. It is `fresh` if there was none.
    fn node_at(&mut self, key: u64, place: Option<(u32, u32)>, fresh: Node) -> u32 {
        if self.nodes.is_empty() {
            self.nodes.push(fresh);
        }
        let next = self.nodes.len() as u32;
        let link = match place {
            None => &mut self.page(key).root,
            Some((parent, outcome)) => match &mut self.nodes[parent as usize] {
                Node::Read { near, .. } if (outcome as usize) < NEAR => &mut near[outcome as usize],
                _ => self.far.entry((parent, outcome)).or_default(),
            },
        };
        if *link != NONE {
            return *link;
        }
        *link = next;
        self.nodes.push(fresh);
        next
    }
}

impl Test {
    #[inline]
    fn outcome(&mut self, turn: u64, state: &[Value]) -> Option<u32> {
        if self.turn != turn {
            self.take(turn, state);
        }
        self.outcome
    }

    #[inline(never)]
    fn take(&mut self, turn: u64, state: &[Value]) {
        let outcome = match self.probe.read_hinted(state, &self.hints) {
            None | Some(Value::Lazy(_)) => None,
            Some(value) => direct_outcome(value).or_else(|| self.outcomes.get(value).copied()),
        };
        (self.turn, self.outcome) = (turn, outcome);
    }
}

#[inline(always)]
fn direct_outcome(value: &Value) -> Option<u32> {
    match value {
        Value::False => Some(0),
        Value::True => Some(1),
        _ => None,
    }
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
