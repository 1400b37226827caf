//! The meanings of a log's words. A log says the same few over and over, so each is worked out once.

use std::ops::BitOr;

use rustc_hash::FxHashMap;
use tlatrace_evaluator::spec::Spec;

use super::action::{self, Action};
use super::key::{self, Section, Target};
use crate::log::error::{Problem, excerpt};
use crate::log::notes::Notes;
use crate::log::options::InputKind;

/// A key that a record may have at its top.
#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    Action,
    Args,
    State,
    Repeat,
    Constants,
    Process,
    Clock,
    Start,
    End,
}

/// A set of words.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Words(u16);

impl Words {
    pub fn has(self, word: Word) -> bool {
        self.0 & (1 << word as u16) != 0
    }
}

impl BitOr<Word> for Words {
    type Output = Words;

    fn bitor(self, word: Word) -> Words {
        Words(self.0 | 1 << word as u16)
    }
}

type Spellings = &'static [(&'static str, Word)];

const EVENTS: Spellings = &[
    ("action", Word::Action),
    ("args", Word::Args),
    ("state", Word::State),
    ("repeat", Word::Repeat),
    ("constants", Word::Constants),
];
const UPDATES: Spellings = &[("event", Word::Action), ("event_args", Word::Args), ("constants", Word::Constants)];
const TIMING: Spellings =
    &[("process", Word::Process), ("clock", Word::Clock), ("start", Word::Start), ("end", Word::End)];

/// A map of bounded size, which starts afresh when it is full.
struct Cache<T> {
    entries: FxHashMap<Box<str>, T>,
    bytes: usize,
}

impl<T> Cache<T> {
    /// Each entry counts as 64 bytes and its key.
    const MAX_BYTES: usize = 2 << 20;

    fn new() -> Self {
        Cache { entries: FxHashMap::default(), bytes: 0 }
    }

    #[inline]
    fn with<R>(
        &mut self,
        key: &str,
        compute: impl FnOnce() -> Result<T, Problem>,
        apply: impl FnOnce(&T) -> R,
    ) -> Result<R, Problem> {
        if let Some(known) = self.entries.get(key) {
            return Ok(apply(known));
        }
        let value = compute().map_err(|problem| problem.at(key))?;
        if self.bytes > Self::MAX_BYTES {
            *self = Cache::new();
        }
        self.bytes += 64 + key.len();
        Ok(apply(self.entries.entry(key.into()).or_insert(value)))
    }
}

pub struct Lexicon {
    pub spec: &'static Spec,
    /// The keys that were ignored since someone last took these.
    pub notes: Notes,
    spellings: Spellings,
    timing: Spellings,
    actions: Cache<Action>,
    args: Cache<Target>,
    state: Cache<Target>,
    /// For each ignored key, the word that it is one edit away from.
    ignored: Cache<Option<(&'static str, Word)>>,
}

impl Lexicon {
    pub fn new(spec: &'static Spec, kind: Option<InputKind>, concurrent: bool) -> Lexicon {
        Lexicon {
            spec,
            notes: Notes::default(),
            spellings: if kind == Some(InputKind::Updates) { UPDATES } else { EVENTS },
            timing: if concurrent { TIMING } else { &[] },
            actions: Cache::new(),
            args: Cache::new(),
            state: Cache::new(),
            ignored: Cache::new(),
        }
    }

    #[inline]
    pub fn word(&self, key: &str) -> Option<Word> {
        let spellings = || self.spellings.iter().chain(self.timing);
        let exact = self.spellings.iter().find(|(spelling, _)| *spelling == key);
        exact.or_else(|| spellings().find(|(spelling, _)| spelling.eq_ignore_ascii_case(key))).map(|&(_, word)| word)
    }

    #[inline]
    pub fn action(&mut self, name: &str) -> Result<Action, Problem> {
        self.actions.with(name, || action::resolve(name, self.spec), |action| *action)
    }

    #[inline]
    pub fn with_target(&mut self, key: &str, section: Section, apply: impl FnOnce(&Target)) -> Result<(), Problem> {
        let cache = if section == Section::Args { &mut self.args } else { &mut self.state };
        cache.with(key, || key::parse(key, section, self.spec), apply)
    }

    /// Notes that a key is ignored, and gives the word that it may be a misspelling of.
    pub fn ignore(&mut self, key: &str) -> Result<Option<(&'static str, Word)>, Problem> {
        let compute = || {
            self.notes.ignore_key(excerpt(key));
            Ok(self.spellings.iter().chain(self.timing).copied().find(|(spelling, _)| is_near(key, spelling)))
        };
        self.ignored.with(key, compute, |near| *near)
    }
}

/// Whether two words are at most one edit apart, whatever their case. Swapping two neighbours is one edit.
pub fn is_near(a: &str, b: &str) -> bool {
    a.len().abs_diff(b.len()) <= 4 && strsim::osa_distance(&a.to_ascii_lowercase(), &b.to_ascii_lowercase()) <= 1
}
