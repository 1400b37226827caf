//! The limits on a running filter. Passing one unwinds out of jaq, so that no `try` can catch it.

use std::cell::Cell;
use std::panic;

use tlatrace_evaluator::error::ErrorKind;
use tlatrace_evaluator::limits::{self, Limit};

use crate::log::error::Problem;
use crate::log::frame::MAX_RECORD_BYTES;
use crate::log::json::MAX_DIGITS;

/// The steps that a filter may take between two records, and more for each byte that it may be working on.
const STEPS: u64 = 40_000_000;
const STEPS_FOR_EACH_BYTE: u64 = 100;
/// A few seconds' worth. Only a filter that has kept earlier records gets more, since it has the whole log to work on.
const MAX_STEPS: u64 = 250_000_000;
const STEPS_FOR_EACH_EARLIER_BYTE: u64 = 10;

/// How much more memory may be taken between two records, and more for each byte in hand.
const GROWTH: u64 = 2 << 30;
const GROWTH_FOR_EACH_BYTE: u64 = 16;
/// That is looked at once in this many steps.
const STEPS_FOR_EACH_LOOK: u64 = 1 << 20;

/// What a filter may do until it reads the next record.
#[derive(Clone, Copy)]
struct Allowance {
    steps: u64,
    /// The count of polls at which the steps began.
    start: u64,
    growth: u64,
    /// The memory that was held at the first look.
    held: Option<u64>,
}

/// Copying this many bytes counts as one step.
pub const BYTES_FOR_EACH_STEP: usize = 16;

/// How deeply a value may nest. Every walk over a value recurses, and so does dropping it.
pub const MAX_NESTING: u32 = 10_000;

pub const STACK_BYTES: usize = 128 << 20;

/// How much of the stack the filter's own calls may take. The rest is for walks over values and paths.
const MAX_CALL_STACK: usize = 32 << 20;

/// How often one `path(f)` may index without going deeper into a value. jaq drops a path by recursion.
const MAX_STEPS_IN_PLACE: u32 = 500_000;

/// The longest regular expression, and the most work that one may do for a byte, and in a search: a few seconds' worth.
pub const MAX_PATTERN_BYTES: usize = 64 << 10;
pub const MAX_WEIGHT: usize = 1 << 18;
pub const MAX_SEARCH: usize = 400_000_000;

thread_local! {
    /// How many of those the `path(f)` that is running has taken.
    static STEPS_IN_PLACE: Cell<Option<u32>> = const { Cell::new(None) };
    static ALLOWANCE: Cell<Allowance> = const { Cell::new(Allowance { steps: 0, start: 0, growth: 0, held: None }) };
}

/// Why a filter must not go on.
pub enum Stop {
    /// No one wants the rest of the log.
    Abandoned,
    Steps(u64),
    Growth(u64),
    Memory,
    Recursion,
    Nesting,
    Path,
    Text,
    Digits,
    Pattern,
    Search,
}

impl Stop {
    #[cold]
    pub fn raise(self) -> ! {
        panic::resume_unwind(Box::new(self))
    }

    pub fn problem(&self) -> Problem {
        let past = |what: &str, limit: String| Problem::new(format!("the filter {what} the limit of {limit}"));
        match self {
            Stop::Abandoned => Problem::new("the filter was stopped"),
            Stop::Steps(steps) => past("does not end within", format!("{steps} steps")),
            Stop::Growth(bytes) => past("takes more memory than", format!("{} MiB", bytes >> 20)),
            Stop::Memory => Problem::new("the memory limit was reached in the filter").help("raise --max-memory"),
            Stop::Recursion => past("recurses too deeply, past", format!("{} MiB of stack", MAX_CALL_STACK >> 20)),
            Stop::Nesting => past("nests a value deeper than", format!("{MAX_NESTING} levels")),
            Stop::Path => past("follows a path past", format!("{MAX_STEPS_IN_PLACE} nulls and slices")),
            Stop::Text => past("makes a string or an event longer than", format!("{} MiB", MAX_RECORD_BYTES >> 20)),
            Stop::Digits => past("makes a number longer than", format!("{MAX_DIGITS} digits")),
            Stop::Pattern => {
                past("has a regular expression past", format!("{} KiB or {MAX_WEIGHT} states", MAX_PATTERN_BYTES >> 10))
            }
            Stop::Search => {
                past("searches past", format!("{MAX_SEARCH} for a pattern's states times a string's bytes"))
            }
        }
    }
}

/// Starts the count afresh, for a filter that has a record of this many `bytes` in hand, and perhaps `earlier` ones.
pub fn renew(bytes: u64, earlier: u64) {
    let (in_hand, start) = (bytes + earlier, limits::polls());
    let steps = (STEPS + in_hand * STEPS_FOR_EACH_BYTE).min(MAX_STEPS + earlier * STEPS_FOR_EACH_EARLIER_BYTE);
    ALLOWANCE.set(Allowance { steps, start, growth: GROWTH + in_hand * GROWTH_FOR_EACH_BYTE, held: None });
    limits::limit_work(start + STEPS_FOR_EACH_LOOK);
}

/// Stops the filter if it has used its allowance, or else lets it run until the next look.
#[cold]
fn look() {
    let (mut allowance, polls, held) = (ALLOWANCE.get(), limits::polls(), limits::memory_held() as u64);
    if polls - allowance.start > allowance.steps {
        Stop::Steps(allowance.steps).raise();
    } else if held > *allowance.held.get_or_insert(held) + allowance.growth {
        Stop::Growth(allowance.growth).raise();
    }
    ALLOWANCE.set(allowance);
    limits::limit_work(polls + STEPS_FOR_EACH_LOOK);
    step();
}

/// Counts one step.
#[inline]
pub fn step() {
    if let Err(error) = limits::poll() {
        match error.kind() {
            ErrorKind::Limit(Limit::States) => look(),
            ErrorKind::Limit(Limit::Memory) => Stop::Memory.raise(),
            _ => Stop::Steps(ALLOWANCE.get().steps).raise(),
        }
    }
}

/// Counts an operation on this many items, before it is done.
#[inline]
pub fn steps(count: usize) {
    limits::spend(count as u64);
    step();
}

/// Counts indexing `null`, slicing or searching, none of which the limit on nesting brings to an end.
#[inline]
pub fn step_in_place() {
    match STEPS_IN_PLACE.get() {
        Some(MAX_STEPS_IN_PLACE) => Stop::Path.raise(),
        taken => STEPS_IN_PLACE.set(taken.map(|taken| taken + 1)),
    }
    step();
}

/// Runs part of a `path(f)`, which has `taken` this many steps in place.
pub fn on_path<T>(taken: &mut u32, part: impl FnOnce() -> T) -> T {
    let outer = STEPS_IN_PLACE.replace(Some(*taken));
    let result = part();
    *taken = STEPS_IN_PLACE.replace(outer).unwrap_or_default();
    result
}

/// Counts the evaluation of a term.
#[inline]
pub fn term() {
    match stacker::remaining_stack().map_or(0, |left| STACK_BYTES.saturating_sub(left)) {
        ..0x1_0000 => step(),
        // What a deep call gives passes through every call above it.
        used @ ..MAX_CALL_STACK => steps((used >> 13).min(64)),
        _ => Stop::Recursion.raise(),
    }
}

/// Counts adding bytes to a text that has some already.
#[inline]
pub fn text(present: usize, added: usize) {
    if present.saturating_add(added) > MAX_RECORD_BYTES {
        Stop::Text.raise();
    }
    steps(added / BYTES_FOR_EACH_STEP);
}
