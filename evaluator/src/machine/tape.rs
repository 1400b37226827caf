//! Noting what one run of a program reads of the state, and how it edits it.
//!
//! A use of a variable that is not understood reads all of it. An edit of one reads nothing as long as its result only
//! becomes that variable's next value.

use rustc_hash::FxHashMap;

use super::op::Op;
use super::registers::{Register, Registers};
use crate::ir::VarId;
use crate::replay::{Edit, Look, Probe, Write};
use crate::value::Value;

/// A run that reads more parts of the state than this is not kept.
const MAX_READS: usize = 48;

#[derive(Default)]
pub(crate) struct Tape {
    reads: Vec<Probe>,
    /// The registers that hold a variable, or an edit of one.
    sources: FxHashMap<u32, Source>,
    changes: Vec<Change>,
    /// How many instructions have run.
    pub cost: u32,
    is_abandoned: bool,
}

#[derive(Clone, Copy)]
struct Source {
    variable: VarId,
    /// An index into the changes.
    last: Option<usize>,
}

/// Those that follow each other are all `Put`s, whose values are filled in at the end, or all `Apply`s.
struct Change {
    edit: Edit,
    before: Source,
    is_written: bool,
}

impl Tape {
    /// Gives up on this run, which has read something that cannot be noted.
    pub fn abandon(&mut self) {
        self.is_abandoned = true;
    }

    /// What the run depends on, in order. None if it was abandoned.
    pub fn finish(&mut self, state: &[Value]) -> Option<&[Probe]> {
        // An edit that led nowhere is not made again, but might fail in another state.
        for Change { edit, before, is_written } in std::mem::take(&mut self.changes) {
            match edit {
                _ if is_written => {}
                Edit::Put(key, _) => self.note(before.variable, Look::At(key), state),
                Edit::Apply(..) => self.note(before.variable, Look::Whole, state),
            }
        }
        (!self.is_abandoned).then_some(&self.reads)
    }

    /// Notes an instruction that is about to run. It is for the caller to note what a question reads.
    #[inline(never)]
    pub(super) fn watch<Q>(&mut self, op: &Op<Q>, into: Register, at: &Registers) {
        self.cost = self.cost.saturating_add(1);
        if self.is_abandoned {
            return;
        }
        let mut result = None;
        match op {
            Op::Copy(from) => result = self.source(*from),
            Op::Apply(function, key) => {
                self.read(*key, at);
                self.read_at(*function, &at[*key], None, at);
            }
            Op::ApplyTwice(function, first, second) => {
                self.read_all(&[*first, *second], at);
                self.read_at(*function, &at[*first], Some(&at[*second]), at);
            }
            Op::Field(record, name, _) => self.read_at(*record, &Value::Name(*name), None, at),
            Op::FieldAt(function, key, name, _) => {
                self.read(*key, at);
                self.read_at(*function, &at[*key], Some(&Value::Name(*name)), at);
            }
            Op::Except(function, new, path) => result = self.put(*function, *new, path, at),
            Op::Edit(new, path) => result = self.put(into, *new, path, at),
            Op::Binary(_, left, right, run) => {
                self.read(*right, at);
                let are_listed = at[*left].shape().is_none() && at[*right].shape().is_none();
                result = self.change(*left, are_listed.then(|| Edit::Apply(*run, at[*right].clone())), at);
            }
            Op::Contains(member, set) | Op::Has(member, set) => {
                self.read(*member, at);
                match self.source(*set) {
                    Some(Source { variable, last: None }) => {
                        self.note(variable, Look::Has(at[*member].clone()), at.state)
                    }
                    _ => self.read(*set, at),
                }
            }
            Op::Unary(_, only, _)
            | Op::Singleton(only)
            | Op::Component(only, ..)
            | Op::Mark(only, _)
            | Op::Search(only)
            | Op::IsLarge(only)
            | Op::Gather(only)
            | Op::GatheredSet(only)
            | Op::IsTrue(only) => self.read(*only, at),
            Op::Add(left, right)
            | Op::Subtract(left, right)
            | Op::GatheredFunction(left, right)
            | Op::Equal(left, right)
            | Op::Less(left, right)
            | Op::Subset(left, right)
            | Op::Next(left, right, _) => self.read_all(&[*left, *right], at),
            Op::InRange(member, low, high) => self.read_all(&[*member, *low, *high], at),
            Op::General(_, all) | Op::Tuple(all) | Op::Set(all) | Op::Record(_, all) => self.read_all(all, at),
            Op::Interpret(_) | Op::Narrow(..) | Op::GiveUp => self.abandon(),
            Op::Constant(..) | Op::Ask(_) | Op::Jump | Op::Force(_) | Op::Return(_) | Op::Forget(_) | Op::End(_) => {}
        }
        match result {
            Some(source) => self.sources.insert(into.0, source),
            None => self.sources.remove(&into.0),
        };
    }

    /// Notes that all of a register is read.
    pub fn read(&mut self, register: Register, at: &Registers) {
        if let Some(source) = self.source(register) {
            self.note(source.variable, Look::Whole, at.state);
        }
    }

    fn read_all(&mut self, registers: &[Register], at: &Registers) {
        registers.iter().for_each(|register| self.read(*register, at));
    }

    /// Notes that `function[key]` is read, or only `function[key][inner]`.
    pub fn read_at(&mut self, function: Register, key: &Value, inner: Option<&Value>, at: &Registers) {
        let Some(source) = self.source(function) else { return };
        // The latest edit that bears on the key.
        let edit = self.history(source).map(|index| &self.changes[index].edit).find(|edit| match edit {
            Edit::Put(put, _) => put == key,
            Edit::Apply(..) => true,
        });
        let look = match (edit, inner) {
            (Some(Edit::Put(..)), _) => return,
            (Some(Edit::Apply(..)), _) => Look::Whole,
            (None, None) => Look::At(key.clone()),
            (None, Some(inner)) => Look::Within(key.clone(), inner.clone()),
        };
        self.note(source.variable, look, at.state);
    }

    /// How to get what a register holds, as a variable's next value, in any state with the same reads.
    pub fn write(&mut self, variable: VarId, register: Register, at: &Registers) -> Write {
        let own = self.source(register).filter(|source| source.variable == variable);
        let Some(source) = own.filter(|source| source.last.is_none() || !self.knows(variable)) else {
            self.read(register, at);
            return Write::Set(at[register].clone());
        };
        let mut edits = Vec::new();
        for index in self.history(source).collect::<Vec<_>>().into_iter().rev() {
            self.changes[index].is_written = true;
            let mut edit = self.changes[index].edit.clone();
            if let Edit::Put(key, value) = &mut edit {
                match at[register].get(key) {
                    Some(last) => value.clone_from(last),
                    None => self.abandon(),
                }
            }
            edits.push(edit);
        }
        Write::Edited(edits.into())
    }

    fn put(&mut self, function: Register, new: Register, path: &[Register], at: &Registers) -> Option<Source> {
        self.read(new, at);
        self.read_all(path, at);
        let key = path.first().map(|key| &at[*key]);
        if let (Some(key), 2..) = (key, path.len()) {
            self.read_at(function, key, None, at);
        }
        self.change(function, key.map(|key| Edit::Put(key.clone(), Value::False)), at)
    }

    /// The source of an edit's result. If the edit cannot be left for later, its operand is read instead.
    fn change(&mut self, register: Register, edit: Option<Edit>, at: &Registers) -> Option<Source> {
        let before = self.source(register)?;
        let follows = |edit: &Edit| {
            before
                .last
                .is_none_or(|last| std::mem::discriminant(&self.changes[last].edit) == std::mem::discriminant(edit))
        };
        let Some(edit) = edit.filter(follows).filter(|_| !self.knows(before.variable)) else {
            self.read(register, at);
            return None;
        };
        self.changes.push(Change { edit, before, is_written: false });
        Some(Source { last: Some(self.changes.len() - 1), ..before })
    }

    fn source(&self, register: Register) -> Option<Source> {
        match register.variable() {
            Some(variable) => Some(Source { variable, last: None }),
            None => self.sources.get(&register.0).copied(),
        }
    }

    /// The changes that led to a value, latest first.
    fn history(&self, source: Source) -> impl Iterator<Item = usize> {
        std::iter::successors(source.last, |&index| self.changes[index].before.last)
    }

    /// Whether all of a variable has been read.
    fn knows(&self, variable: VarId) -> bool {
        self.reads.contains(&Probe { variable, look: Look::Whole })
    }

    fn note(&mut self, variable: VarId, look: Look, state: &[Value]) {
        let mut probe = Probe { variable, look };
        if probe.read(state).is_none() {
            probe.look = Look::Whole;
        }
        if !self.reads.iter().any(|earlier| earlier.covers(&probe)) {
            self.is_abandoned |= self.reads.len() == MAX_READS;
            self.reads.push(probe);
        }
    }
}
