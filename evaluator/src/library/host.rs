//! What the effects of a spec reach: output, registers, randomness and the behaviour so far.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::arguments::record;
use crate::error::{Error, Result};
use crate::value::{Names, SHOWN, Set, Value};

/// The command that a spec runs under.
pub trait Host: Send + Sync {
    /// Shows what `Print` or `PrintT` printed. It has no final newline, and may have others.
    fn print(&self, _line: &str) {}

    /// `TLCGet(key)`.
    fn get(&self, key: &Value, _names: &'static Names) -> Result<Value> {
        Err(unknown_key("TLCGet", key))
    }

    /// `TLCSet(key, value)`.
    fn set(&self, key: &Value, _value: Value) -> Result<()> {
        Err(unknown_key("TLCSet", key))
    }

    /// The next number of a sequence that a seed decides.
    fn random(&self) -> u64 {
        static DICE: Dice = Dice::new(0);
        DICE.roll()
    }

    /// `Trace`: the states that lead to the current one, itself included, as a sequence of records.
    fn trace(&self, _names: &'static Names) -> Result<Value> {
        Err(Error::new("`Trace` has a value only while `tlatrace tlc` explores states"))
    }

    /// `CounterExample`: `[state |-> {<<1, s1>>, ..}, action |-> {<< <<1, s1>>, action, <<2, s2>> >>, ..}]`. Both
    /// sets are empty if nothing was violated.
    fn counterexample(&self, names: &'static Names) -> Result<Value> {
        let nothing = || Set::from_sorted(Vec::new()).into();
        Ok(record(names, [("state", nothing()), ("action", nothing())]))
    }
}

/// A host with registers that prints nothing.
#[derive(Default)]
pub struct Quiet {
    registers: Registers,
    dice: Dice,
}

impl Quiet {
    /// Whether the spec has drawn anything at random.
    pub fn has_drawn(&self) -> bool {
        self.dice.0.load(Ordering::Relaxed) != 0
    }
}

impl Host for Quiet {
    fn get(&self, key: &Value, names: &'static Names) -> Result<Value> {
        self.registers.get(key, names)
    }

    fn set(&self, key: &Value, value: Value) -> Result<()> {
        self.registers.set(key, value)
    }

    fn random(&self) -> u64 {
        self.dice.roll()
    }
}

/// Seeded random numbers that threads can share.
#[derive(Default)]
pub struct Dice(AtomicU64);

impl Dice {
    /// The same seed gives the same rolls.
    pub const fn new(seed: u64) -> Self {
        Self(AtomicU64::new(seed))
    }

    /// The next number.
    pub fn roll(&self) -> u64 {
        const ODD_STRIDE: u64 = 0x9E37_79B9_7F4A_7C15;
        fastrand::Rng::with_seed(self.0.fetch_add(ODD_STRIDE, Ordering::Relaxed)).u64(..)
    }
}

/// One worker's registers: numbered, named (`"s:name"`), and Java's system properties (`"-Dname"`).
#[derive(Default)]
pub struct Registers(Mutex<BTreeMap<Value, Value>>);

impl Registers {
    /// Whether `key` is a numbered or a named register.
    pub fn is_register(key: &Value) -> bool {
        matches!(key, Value::Int(0..)) || has_prefix(key, "s:")
    }

    /// `TLCGet(key)`, with `"all"` and `"all:named"` as for a single worker.
    pub fn get(&self, key: &Value, names: &'static Names) -> Result<Value> {
        if let Some(value) = self.lock().get(key) {
            return Ok(value.clone());
        }
        if Self::is_register(key) {
            return Err(Error::new(format!("`TLCGet({})` comes before any `TLCSet` of it", key.abridged(SHOWN))));
        }
        match key.as_text().as_deref() {
            Some("all") => Ok(Self::all([self], false)),
            Some("all:named") => Ok(Self::all([self], true)),
            Some(property) if property.starts_with("-D") => Ok(names.string(property)),
            _ => Err(unknown_key("TLCGet", key)),
        }
    }

    /// `TLCSet(key, value)`.
    pub fn set(&self, key: &Value, value: Value) -> Result<()> {
        if !Self::is_register(key) && !has_prefix(key, "-D") {
            return Err(unknown_key("TLCSet", key));
        }
        self.lock().insert(key.clone(), value);
        Ok(())
    }

    /// `TLCGet("all")` or `TLCGet("all:named")`: for each register, the sequence of the workers' values.
    pub fn all<'a>(workers: impl IntoIterator<Item = &'a Registers>, named: bool) -> Value {
        let mut all = BTreeMap::<Value, Vec<Value>>::new();
        for worker in workers {
            for (key, value) in worker.lock().iter() {
                if Self::is_register(key) && has_prefix(key, "s:") == named {
                    all.entry(key.clone()).or_default().push(value.clone());
                }
            }
        }
        Value::from_entries(all.into_iter().map(|(key, values)| (key, Value::tuple(values))).collect())
    }

    fn lock(&self) -> MutexGuard<'_, BTreeMap<Value, Value>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Each worker starts from what the assumptions and the initial predicate set.
impl Clone for Registers {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.lock().clone()))
    }
}

fn has_prefix(key: &Value, prefix: &str) -> bool {
    key.as_text().is_some_and(|text| text.starts_with(prefix))
}

fn unknown_key(operator: &str, key: &Value) -> Error {
    Error::new(format!(
        "`{operator}` has no key {} here: a register is a natural number or a string that starts with \"s:\", \
         and keys such as \"level\" need `tlatrace tlc`",
        key.abridged(SHOWN)
    ))
}
