//! Steps that have been found before, from states that differ only in what they did not read.

use std::rc::Rc;

use super::question::{MAX_TRIED, Oracle, Question};
use super::successor::{Change, Successor, replay};
use crate::demand::Route;
use crate::error::Result;
use crate::ir::VarId;
use crate::machine::{Caller, Register, Registers, Tape, give_up};
use crate::pattern::Key;
use crate::replay::{Book, Write};
use crate::value::Value;

/// A run with more successors than this is not kept.
const MAX_SUCCESSORS: usize = 256;

pub(super) type Recordings = Book<Box<[Rc<Successor>]>>;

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
        // An event that names no action may also be a stuttering step.
        if let ([only], Route::Through(_)) = (&mut successors[..], self.oracle.demand.route) {
            only.is_alone = true;
        }
        // Only a listing has a use for the numbers.
        for successor in successors.iter_mut().filter(|_| is_kept && self.branches > 0) {
            let number = |write: &Write| {
                (!matches!(write, Write::Edited(edits) if edits.is_empty())).then(|| self.book.number(write))
            };
            successor.numbers = successor.writes.iter().map(number).collect();
        }
        let result = is_kept.then(|| (successors.into_iter().map(Rc::new).collect(), bytes));
        self.book.record(key, self.oracle.from, reads.unwrap_or_default(), cost, result);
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
                successors.push(Successor {
                    writes: writes.collect(),
                    calls: calls.as_slice().into(),
                    is_alone: false,
                    change: None,
                    numbers: Box::default(),
                });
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
