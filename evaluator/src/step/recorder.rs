//! Steps that have been found before, from states that differ only in what they did not read.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Emit;
use super::question::{Oracle, Question};
use crate::error::Result;
use crate::ir::{DefId, VarId};
use crate::machine::{Caller, Register, Registers, Tape, give_up};
use crate::pattern::Key;
use crate::replay::{Book, Write};
use crate::state::State;
use crate::value::Value;

/// While recording a listing, a set of at most this many is tried whole, since a look ahead cannot be recorded.
const MAX_TRIED: u64 = 64;
/// A run with more successors than this is not kept.
const MAX_SUCCESSORS: usize = 256;

pub(super) type Recordings = Book<Box<[Successor]>>;

pub(super) struct Successor {
    /// By variable.
    writes: Box<[Write]>,
    calls: Box<[DefId]>,
    pub change: Option<Change>,
}

/// Steps with the same number replace the same items of the same variables, from the same values to the same values,
/// and leave all else as it is.
#[derive(Clone, Copy)]
pub struct Change(pub(crate) u64);

impl Change {
    fn fresh() -> Change {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Change(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Emits recorded successors. False if one cannot be made from this state, so that the program has to run after all.
#[inline]
pub(super) fn replay(successors: &[Successor], from: &State, emit: &mut Emit) -> bool {
    for Successor { writes, calls, .. } in successors {
        let mut fits = true;
        let next = |(write, old): (&Write, &Value)| {
            write.after(old).unwrap_or_else(|| {
                fits = false;
                Value::False
            })
        };
        let state: State = writes.iter().zip(from.iter()).map(next).collect();
        if !fits || emit(state, calls).is_break() {
            return fits;
        }
    }
    true
}

/// Answers as an oracle does, and records the run, or in a listing, the run of each branch.
pub(super) struct Recorder<'r, 'a, 'e> {
    oracle: Oracle<'a, 'e>,
    book: &'r mut Recordings,
    open: Option<Recording>,
    /// How many branches have begun, and how many at the start need not run.
    pub branches: u64,
    replayed: u64,
}

struct Recording {
    key: u64,
    tape: Tape,
    successors: Vec<Successor>,
}

impl<'r, 'a, 'e> Recorder<'r, 'a, 'e> {
    pub fn new(oracle: Oracle<'a, 'e>, book: &'r mut Recordings, replayed: u64) -> Self {
        Recorder { oracle, book, open: None, branches: 0, replayed }
    }

    pub fn begin(&mut self, key: u64) {
        self.open = Some(Recording { key, tape: Tape::default(), successors: Vec::new() });
    }

    /// Ends the recording, if there is one. It is kept only if the run `is_whole`.
    pub fn end(&mut self, is_whole: bool) {
        let Some(Recording { key, mut tape, mut successors }) = self.open.take() else { return };
        let cost = tape.cost;
        let reads = tape.finish(self.oracle.from).filter(|_| is_whole && !self.oracle.is_stopped);
        let mut bytes = 0;
        let mut share = |successor: &mut Successor| {
            let mut writes = (0..).map(VarId).zip(&successor.writes);
            successor.change = writes
                .all(|(variable, write)| write.is_fixed_by(variable, reads.unwrap_or_default()))
                .then(Change::fresh);
            bytes += size_of::<Successor>() + size_of_val(&*successor.writes) + size_of_val(&*successor.calls);
            successor.writes.iter_mut().flat_map(Write::values_mut).all(|value| {
                bytes += size_of::<Value>();
                self.book.share(value).map(|shared| *value = shared).is_some()
            })
        };
        let is_kept = reads.is_some() && successors.iter_mut().all(&mut share);
        self.book.record(
            key,
            self.oracle.from,
            reads.unwrap_or_default(),
            cost,
            is_kept.then(|| (successors.into(), bytes)),
        );
    }

    pub fn was_stopped(&self) -> bool {
        self.oracle.is_stopped
    }

    /// Whether the next branch of a listing has to run.
    #[inline]
    fn branch(&mut self, at: &mut Registers) -> Result<bool> {
        let key = self.branches;
        self.branches += 1;
        if key < self.replayed {
            return Ok(false);
        } else if self.open.is_some() {
            self.end(true);
        }
        if let Some(successors) = self.book.find(key, self.oracle.from) {
            return if replay(successors, self.oracle.from, self.oracle.emit) { Ok(false) } else { Err(give_up()) };
        }
        if self.book.wants(key) {
            // What an earlier branch has computed was read off this one's tape.
            at.forget_all();
            self.begin(key);
        }
        Ok(true)
    }

    #[inline(never)]
    fn answer_recording(&mut self, question: &Question, at: &mut Registers) -> Result<bool> {
        let Some(Recording { tape, successors, .. }) = &mut self.open else { return Err(give_up()) };
        let observed = self.oracle.hints.observed;
        let mut compare = |variable: VarId, value: Register| {
            for observation in observed.iter().filter(|observation| observation.variable == variable) {
                let readings = observation.path.first().map(Key::readings).unwrap_or_default();
                match readings.first() {
                    Some(likeliest) => tape.read_at(value, likeliest, None, at),
                    None => tape.read(value, at),
                }
            }
        };
        match question {
            Question::Read { .. } | Question::ReadAsModelValue { .. } | Question::ReadAsString { .. } => {}
            Question::Branch => {}
            Question::Holds(_) => tape.abandon(),
            Question::Matches { value, .. } | Question::Values { set: value, .. } => tape.read(*value, at),
            Question::Assigned { value, .. } if at[*value].shape().is_some() => tape.read(*value, at),
            Question::Assigned { variable, value } => compare(*variable, *value),
            Question::Kept(marks) => {
                let kept = (0..).map(VarId).zip(marks).filter(|(_, is_kept)| **is_kept);
                kept.for_each(|(variable, _)| compare(variable, Register::of_variable(variable)));
            }
            Question::MayChange(_) => {
                observed.iter().for_each(|it| compare(it.variable, Register::of_variable(it.variable)));
            }
            Question::Candidates(choice) => {
                tape.read(choice.set, at);
                let set = &at[choice.set];
                if self.oracle.looks_ahead(choice, set) {
                    if self.oracle.is_uninformed() && set.size().is_some_and(|size| size <= MAX_TRIED) {
                        let all = set.clone();
                        at.put(choice.into, all);
                        return Ok(true);
                    }
                    tape.abandon();
                }
            }
            Question::Reached(..) if successors.len() == MAX_SUCCESSORS => tape.abandon(),
            Question::Reached(next, calls) => {
                let writes = (0..).map(VarId).zip(next).map(|(variable, &value)| tape.write(variable, value, at));
                successors.push(Successor { writes: writes.collect(), calls: calls.as_slice().into(), change: None });
            }
        }
        self.oracle.answer(question, at)
    }
}

impl Caller<Question> for Recorder<'_, '_, '_> {
    #[inline(always)]
    fn answer(&mut self, question: &Question, at: &mut Registers) -> Result<bool> {
        match question {
            Question::Branch => self.branch(at),
            _ if self.open.is_some() => self.answer_recording(question, at),
            _ => self.oracle.answer(question, at),
        }
    }

    #[inline(always)]
    fn tape(&mut self) -> Option<&mut Tape> {
        self.open.as_mut().map(|recording| &mut recording.tape)
    }
}
