//! What `TLCGet`, `TLCSet`, `Print`, `Trace` and `CounterExample` see of a search.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use tlatrace_evaluator::error::{Error, Result};
use tlatrace_evaluator::library::{Dice, Host, Registers, record};
use tlatrace_evaluator::spec::Spec;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::value::{Names, Value};

use super::behaviour::{Counterexample, state_record};
use super::store::Store;
use super::table::{Id, NONE, Padded};
use super::{Console, Counts, TlcOptions, reflection};

thread_local! {
    /// None outside the search itself, as in an assumption.
    static WORKER: Cell<Option<usize>> = const { Cell::new(None) };
    /// The level of the state that unprimed variables are read from, and the last stored state on the way to it.
    static PLACE: Cell<(u32, Id)> = const { Cell::new((0, NONE)) };
    /// That state, if it comes after the stored one.
    static SUCCESSOR: RefCell<Option<State>> = const { RefCell::new(None) };
    static MUTED: Cell<bool> = const { Cell::new(false) };
}

/// Gives this thread a worker's registers.
pub fn become_worker(index: usize) {
    WORKER.set(Some(index));
}

/// Says which stored state this thread evaluates in from now on. Level 0 is none.
#[inline]
pub fn move_to(level: u32, state: Id) {
    PLACE.set((level, state));
}

/// Evaluates in a successor of the current state.
#[inline]
pub fn in_successor<R>(state: &State, evaluate: impl FnOnce() -> R) -> R {
    let (level, parent) = PLACE.get();
    PLACE.set((level + 1, parent));
    SUCCESSOR.set(Some(state.clone()));
    let result = evaluate();
    SUCCESSOR.set(None);
    PLACE.set((level, parent));
    result
}

/// Evaluates again what the search has already evaluated, so without printing or setting anything.
pub fn muted<R>(level: u32, evaluate: impl FnOnce() -> R) -> R {
    let (place, was_muted) = (PLACE.replace((level, NONE)), MUTED.replace(true));
    let result = evaluate();
    PLACE.set(place);
    MUTED.set(was_muted);
    result
}

/// A number that one thread writes and any may read.
#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    #[inline]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline]
    pub fn count(&self) {
        self.raise(self.get() + 1);
    }

    #[inline]
    pub fn raise(&self, to: u64) {
        self.0.store(self.get().max(to), Relaxed);
    }
}

/// What belongs to one worker.
#[derive(Default)]
pub struct Tally {
    pub initial: Counter,
    pub generated: Counter,
    pub distinct: Counter,
    pub enqueued: Counter,
    pub dequeued: Counter,
    pub depth: Counter,
    registers: Registers,
}

/// The part of a search that the spec can observe or change.
pub struct Session {
    pub store: Store,
    pub tallies: Box<[Padded<Tally>]>,
    /// Workers take no more states once it is set.
    pub stopped: AtomicBool,
    pub description: OnceLock<Value>,
    pub counterexample: OnceLock<Counterexample>,
    pub check_deadlock: bool,
    spec: &'static Spec,
    /// Where `Print` goes, if anywhere.
    console: Option<Arc<dyn Console>>,
    properties: Registers,
    seed: u64,
    dice: Dice,
    started: Instant,
}

impl Session {
    pub fn new(spec: &'static Spec, options: &TlcOptions, store: Store, console: Option<Arc<dyn Console>>) -> Self {
        Session {
            store,
            tallies: (0..options.workers.get()).map(|_| Padded::default()).collect(),
            stopped: AtomicBool::new(false),
            description: OnceLock::new(),
            counterexample: OnceLock::new(),
            check_deadlock: spec.check_deadlock && !options.allow_deadlock,
            spec,
            console,
            properties: Registers::default(),
            seed: options.seed,
            dice: Dice::new(options.seed),
            started: Instant::now(),
        }
    }

    pub fn counts(&self) -> Counts {
        let dequeued = self.total(|tally| &tally.dequeued);
        Counts {
            generated: self.total(|tally| &tally.generated),
            distinct: self.total(|tally| &tally.distinct),
            queue: self.total(|tally| &tally.enqueued).saturating_sub(dequeued),
            depth: self.tallies.iter().map(|tally| tally.0.depth.get()).max().unwrap_or(0),
        }
    }

    fn total(&self, counter: impl Fn(&Tally) -> &Counter) -> u64 {
        self.tallies.iter().map(|tally| counter(&tally.0).get()).sum()
    }

    fn registers(&self) -> impl Iterator<Item = &Registers> {
        self.tallies.iter().map(|tally| &tally.0.registers)
    }

    fn statistics(&self) -> [(&'static str, Value); 7] {
        let counts = self.counts();
        [
            ("generated", counts.generated),
            ("distinct", counts.distinct),
            ("queue", counts.queue),
            ("diameter", counts.depth.max(1)),
            ("duration", self.started.elapsed().as_secs()),
            ("initial", self.total(|tally| &tally.initial)),
            ("worker", WORKER.get().unwrap_or(0) as u64),
        ]
        .map(|(name, number)| (name, Value::from(number as usize)))
    }

    fn config(&self, names: &Names) -> Value {
        let fields = [
            ("mode", names.string("bfs")),
            ("deadlock", self.check_deadlock.into()),
            ("worker", self.tallies.len().into()),
            ("seed", names.string(&(self.seed as i64).to_string())),
            ("fingerprint", names.string("0")),
            ("install", names.string("")),
        ];
        record(names, fields)
    }
}

impl Host for Session {
    fn print(&self, line: &str) {
        if let Some(console) = self.console.as_ref().filter(|_| !MUTED.get()) {
            console.line(line);
        }
    }

    fn get(&self, key: &Value, names: &'static Names) -> Result<Value> {
        let text = key.as_text();
        Ok(match text.as_deref().unwrap_or_default() {
            "level" => Value::Int(PLACE.get().0.into()),
            "stats" => record(names, self.statistics()),
            key @ ("generated" | "distinct" | "queue" | "diameter" | "duration") => {
                self.statistics().into_iter().find(|(name, _)| *name == key).map_or(Value::False, |(_, value)| value)
            }
            "config" => self.config(names),
            "spec" => self.description.get().cloned().ok_or_else(|| Error::new("`TLCGet(\"spec\")` needs itself"))?,
            "action" => reflection::unnamed_action(names),
            "revision" => reflection::revision(names),
            "all" => Registers::all(self.registers(), false),
            "all:named" => Registers::all(self.registers(), true),
            property if property.starts_with("-D") => self.properties.get(key, names)?,
            _ if Registers::is_register(key) => self.tallies[WORKER.get().unwrap_or(0)].0.registers.get(key, names)?,
            _ => return Err(Error::new(format!("`TLCGet` has no key {}", key.abridged(120)))),
        })
    }

    fn set(&self, key: &Value, value: Value) -> Result<()> {
        match (key.as_text().as_deref().unwrap_or_default(), WORKER.get()) {
            _ if MUTED.get() => Ok(()),
            ("exit", _) => {
                self.stopped.fetch_or(matches!(value, Value::True), Relaxed);
                Ok(())
            }
            // TLC waits for a key press, which changes no result.
            ("pause", _) => Ok(()),
            (property, _) if property.starts_with("-D") => self.properties.set(key, value),
            _ if !Registers::is_register(key) => Err(Error::new(format!("`TLCSet` has no key {}", key.abridged(120)))),
            (_, Some(worker)) => self.tallies[worker].0.registers.set(key, value),
            (_, None) => self.registers().try_for_each(|registers| registers.set(key, value.clone())),
        }
    }

    fn random(&self) -> u64 {
        self.dice.roll()
    }

    fn trace(&self, _: &'static Names) -> Result<Value> {
        let mut states = self.store.path(PLACE.get().1);
        states.extend(SUCCESSOR.with_borrow(Clone::clone));
        Ok(Value::tuple(states.iter().map(|state| state_record(self.spec, state))))
    }

    fn counterexample(&self, _: &'static Names) -> Result<Value> {
        Ok(self.counterexample.get().unwrap_or(&Counterexample::default()).value(self.spec))
    }
}
