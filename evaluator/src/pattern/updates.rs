//! The `updates` input kind: a variable's next value, given as edits of its previous one.
//!
//! An edit's arguments are patterns, so its result may be several values. A few are kept as exact alternatives, which
//! share structure with the old value. Past that, the edited collection becomes a pattern with the argument in it.

use super::{Clue, Pattern, Reading, narrow, readings};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::with_stack;
use crate::value::{Kind, Set, Value};
use Pattern::Exact;

/// The most exact alternatives that are preferred to a pattern.
const MAX_EXACT: usize = 8;

/// The most alternatives of any sort.
const MAX_ALTERNATIVES: usize = 4096;

/// One change to a variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// What is done.
    pub op: EditOp,
    /// The keys that lead to the part that it is done to.
    pub path: Box<[Pattern]>,
    /// At least as many arguments as the operation takes.
    pub args: Box<[Pattern]>,
}

macro_rules! edit_ops {
    ($($op:ident $arity:literal $doc:literal,)*) => {
        /// What an edit does to the part at its path.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum EditOp { $(#[doc = $doc] $op,)* }

        impl EditOp {
            /// The name of every operation.
            pub const NAMES: &[&str] = &[$(stringify!($op),)*];

            /// The operation that a log calls by this name.
            pub fn named(name: &str) -> Option<EditOp> {
                match name { $(stringify!($op) => Some(EditOp::$op),)* _ => None }
            }

            /// How many arguments it reads.
            pub fn arity(self) -> usize {
                match self { $(EditOp::$op => $arity,)* }
            }
        }
    };
}

edit_ops! {
    Init 0 "Restores the initial value.",
    Update 1 "Replaces the value.",
    AddElement 1 "Adds a member to a set.",
    AddElements 1 "Adds each item of an array to a set.",
    RemoveElement 1 "Removes a member from a set.",
    Clear 0 "Gives the empty set.",
    AddElementToBag 1 "Adds one copy to a bag.",
    RemoveElementFromBag 1 "Lowers a bag's count by one. The key stays, even at zero.",
    ClearBag 0 "Gives an empty collection.",
    AppendElement 1 "Appends to a sequence.",
    ResetKey 1 "Sets a key to null, if the function has it.",
    SetKey 2 "Sets a key, if the function has it.",
    UpdateRec 1 "Sets those keys of an object that the function has.",
    InitRec 0 "Restores the keys that the initial value has.",
    Add 1 "Adds to an integer.",
    Sub 1 "Subtracts from an integer.",
    Unchanged 0 "Does nothing.",
}

/// The whole next value, given the previous and the initial one. `None` if an edit cannot apply, as when its path
/// does not exist. An argument that can be read as a key or a member that is already there is read that way.
pub fn edited(old: &Value, initial: &Value, edits: &[Edit], reading: &Reading) -> Result<Option<Pattern>> {
    let mut results = vec![Exact(old.clone())];
    for edit in edits {
        if edit.args.len() < edit.op.arity() {
            return Err(Error::new(format!(
                "{:?} needs {} in `args`, but has {}",
                edit.op,
                edit.op.arity(),
                edit.args.len()
            )));
        }
        results = each(results, |old, room| {
            let editor = Editor { reading, room };
            editor.at_path(old, Some(initial), &edit.path, &|part, initial| {
                editor.apply(edit.op, &edit.args, part, initial)
            })
        })?;
    }
    Ok(if results.len() > 1 { Some(Pattern::OneOf(results.into())) } else { results.pop() })
}

/// Edits each alternative, telling it how many exact results there is room for.
fn each(alternatives: Vec<Pattern>, edit: impl Fn(Pattern, usize) -> Result<Vec<Pattern>>) -> Result<Vec<Pattern>> {
    let room = (MAX_EXACT / alternatives.len().max(1)).max(1);
    let mut results = Vec::new();
    for alternative in alternatives {
        results.extend(edit(alternative, room)?);
        if results.len() > MAX_ALTERNATIVES {
            let message = format!("the updates can be read in more than {MAX_ALTERNATIVES} ways");
            return Err(Error::of(ErrorKind::Unlistable, message));
        }
    }
    results.dedup();
    Ok(results)
}

/// What is done to a part, given its initial value.
type Change<'a> = &'a dyn Fn(Pattern, Option<&Value>) -> Result<Vec<Pattern>>;

#[derive(Clone, Copy)]
struct Editor<'a> {
    reading: &'a Reading,
    /// How many exact results are preferred to one pattern.
    room: usize,
}

impl Editor<'_> {
    fn all_readings(&self, pattern: &Pattern) -> Result<Vec<Value>> {
        let listed = |value: Value| value.listed().cloned();
        readings(pattern, self.reading, MAX_ALTERNATIVES)?.into_iter().map(listed).collect()
    }

    fn few_readings(&self, pattern: &Pattern) -> Option<Vec<Value>> {
        pattern.has_finitely_many_readings().then(|| readings(pattern, self.reading, self.room).ok())?
    }

    /// Edits each value that a pattern can mean.
    fn on_values(&self, old: &Pattern, edit: impl Fn(Value) -> Result<Vec<Pattern>>) -> Result<Vec<Pattern>> {
        let results = self.all_readings(old)?.into_iter().map(edit).collect::<Result<Vec<_>>>()?;
        Ok(results.into_iter().flatten().collect())
    }

    fn member_of(&self, set: &Value, pattern: &Pattern) -> Result<Option<Value>> {
        narrow(set, &[Clue::whole(pattern)], self.reading)?.next().transpose()
    }

    /// Changes the part under a key. A function that lacks the key is kept only if `may_lack`.
    fn at_key(
        &self,
        old: Pattern,
        key: &Pattern,
        may_lack: bool,
        change: &dyn Fn(Pattern, &Value) -> Result<Vec<Pattern>>,
    ) -> Result<Vec<Pattern>> {
        let replaced = |entries: &[(Pattern, Pattern)], position: usize, new: Pattern| {
            let mut entries: Box<[_]> = entries.into();
            entries[position].1 = new;
            Pattern::Map(entries)
        };
        if let Pattern::Map(entries) = &old {
            for (position, (known, part)) in entries.iter().enumerate() {
                if let Exact(known) = known
                    && key.matches(known, self.reading)?
                {
                    return Ok(change(part.clone(), known)?
                        .into_iter()
                        .map(|new| replaced(entries, position, new))
                        .collect());
                }
            }
        }
        self.on_values(&old, |function| {
            if function.kind() != Kind::Function {
                return Ok(Vec::new());
            }
            let found = self.member_of(&function.domain()?, key)?;
            let Some((position, key)) = found.and_then(|key| Some((function.position(&key)?, key))) else {
                return Ok(Vec::from_iter(may_lack.then_some(Exact(function))));
            };
            let rebuilt = |new| match new {
                Exact(new) => Ok(Exact(function.with_value_at(position, new))),
                _ => {
                    let entries = function.entries()?.map(|(key, value)| (Exact(key), Exact(value.clone())));
                    Ok(replaced(&entries.collect::<Vec<_>>(), position, new))
                }
            };
            change(Exact(function.apply(&key)?), &key)?.into_iter().map(rebuilt).collect()
        })
    }

    fn at_path(&self, old: Pattern, initial: Option<&Value>, path: &[Pattern], change: Change) -> Result<Vec<Pattern>> {
        let [key, rest @ ..] = path else { return change(old, initial) };
        with_stack(|| {
            self.at_key(old, key, false, &|part, key| {
                self.at_path(part, initial.and_then(|initial| initial.get(key)), rest, change)
            })
        })
    }

    fn replacement(&self, new: &Pattern) -> Vec<Pattern> {
        self.few_readings(new).map_or_else(|| vec![new.clone()], |values| values.into_iter().map(Exact).collect())
    }

    fn set_keys(&self, old: Pattern, entries: impl IntoIterator<Item = (Pattern, Pattern)>) -> Result<Vec<Pattern>> {
        entries.into_iter().try_fold(vec![old], |results, (key, new)| {
            each(results, |old, room| self.at_key(old, &key, true, &|_, _| Ok(self.within(room).replacement(&new))))
        })
    }

    fn within(self, room: usize) -> Self {
        Editor { room: self.room.min(room), ..self }
    }

    fn apply(&self, op: EditOp, args: &[Pattern], old: Pattern, initial: Option<&Value>) -> Result<Vec<Pattern>> {
        let one = |value: Option<Value>| Ok(Vec::from_iter(value.map(Exact)));
        match (op, args) {
            (EditOp::Unchanged, _) => Ok(vec![old]),
            (EditOp::Init, _) => one(initial.cloned()),
            (EditOp::Clear, _) => one(Some(Set::default().into())),
            (EditOp::ClearBag, _) => Ok(self.replacement(&Pattern::Array([].into()))),
            (EditOp::Update, [new, ..]) => Ok(self.replacement(new)),
            (EditOp::SetKey, [key, new, ..]) => self.set_keys(old, [(key.clone(), new.clone())]),
            (EditOp::ResetKey, [key, ..]) => self.set_keys(old, [(key.clone(), Pattern::Null)]),
            (EditOp::UpdateRec, [record, ..]) => {
                self.entries_of(record).map_or(Ok(Vec::new()), |entries| self.set_keys(old, entries))
            }
            (EditOp::InitRec, _) => match initial {
                Some(initial) => self.apply(EditOp::UpdateRec, &[Exact(initial.clone())], old, None),
                None => one(None),
            },
            (EditOp::AddElement, [member, ..]) => self.add_member(old, member),
            (EditOp::AddElements, [Pattern::Array(members) | Pattern::Tuple(members) | Pattern::Set(members), ..]) => {
                members.iter().try_fold(vec![old], |results, member| {
                    each(results, |old, room| self.within(room).add_member(old, member))
                })
            }
            (EditOp::RemoveElement, [member, ..]) => self.on_values(&old, |old| match &old {
                Value::Set(set) => one(Some(
                    self.member_of(&old, member)?.map_or_else(|| set.clone(), |member| set.without(&member)).into(),
                )),
                _ => one(None),
            }),
            (EditOp::AddElementToBag, [item, ..]) => self.on_values(&old, |bag| self.count_in_bag(bag, item, 1)),
            (EditOp::RemoveElementFromBag, [item, ..]) => self.on_values(&old, |bag| self.count_in_bag(bag, item, -1)),
            (EditOp::AppendElement, [item, ..]) => self.append(old, item),
            (EditOp::Add | EditOp::Sub, [amount, ..]) => self.on_values(&old, |old| {
                self.on_values(amount, |amount| {
                    let operands = old.to_big().ok().zip(amount.to_big().ok());
                    one(operands
                        .map(|(old, amount)| if op == EditOp::Add { old + amount } else { old - amount }.into()))
                })
            }),
            _ => one(None),
        }
    }

    fn entries_of(&self, function: &Pattern) -> Option<Vec<(Pattern, Pattern)>> {
        Some(match function {
            Exact(function) => {
                function.entries().ok()?.map(|(key, value)| (Exact(key), Exact(value.clone()))).collect()
            }
            Pattern::Map(entries) => entries.to_vec(),
            Pattern::Object(entries) => {
                let any_reading = |key: &super::Key| Pattern::OneOf(key.readings().into_iter().map(Exact).collect());
                entries.iter().map(|(key, value)| (any_reading(key), value.clone())).collect()
            }
            Pattern::Array(items) | Pattern::Tuple(items) => {
                (1..).map(Value::Int).map(Exact).zip(items.iter().cloned()).collect()
            }
            _ => return None,
        })
    }

    fn add_member(&self, old: Pattern, member: &Pattern) -> Result<Vec<Pattern>> {
        if let Pattern::Set(members) = &old {
            // Patterns that differ in no more than their spelling share a reading.
            let candidates = self.all_readings(member)?;
            for (known, candidate) in
                members.iter().flat_map(|known| candidates.iter().map(move |candidate| (known, candidate)))
            {
                if known.matches(candidate, self.reading)? {
                    return Ok(vec![old]);
                }
            }
            return Ok(vec![Pattern::Set(members.iter().chain([member]).cloned().collect())]);
        }
        self.on_values(&old, |old| {
            let Value::Set(set) = &old else { return Ok(Vec::new()) };
            if self.member_of(&old, member)?.is_some() {
                return Ok(vec![Exact(old)]);
            }
            let added = |member| match member {
                Exact(member) => Exact(set.with(member).into()),
                _ => Pattern::Set(set.iter().cloned().map(Exact).chain([member]).collect()),
            };
            Ok(self.replacement(member).into_iter().map(added).collect())
        })
    }

    fn append(&self, old: Pattern, item: &Pattern) -> Result<Vec<Pattern>> {
        if let Pattern::Tuple(items) | Pattern::Array(items) = &old {
            return Ok(vec![Pattern::Tuple(items.iter().chain([item]).cloned().collect())]);
        }
        self.on_values(&old, |old| {
            let Value::Seq(seq) = &old else { return Ok(Vec::new()) };
            let appended = |item| match item {
                Exact(item) => Exact(seq.push(item).into()),
                _ => Pattern::Tuple(seq.iter().cloned().map(Exact).chain([item]).collect()),
            };
            Ok(self.replacement(item).into_iter().map(appended).collect())
        })
    }

    fn count_in_bag(&self, bag: Value, item: &Pattern, change: i64) -> Result<Vec<Pattern>> {
        if bag.kind() != Kind::Function {
            return Ok(Vec::new());
        }
        match self.member_of(&bag.domain()?, item)? {
            Some(key) => match bag.apply(&key)?.to_big() {
                Ok(count) => Ok(vec![Exact(bag.with_entry(key, (count + change).into())?)]),
                Err(_) => Ok(Vec::new()),
            },
            None if change < 0 => Ok(vec![Exact(bag)]),
            None => self.on_values(item, |key| Ok(vec![Exact(bag.with_entry(key, Value::Int(change))?)])),
        }
    }
}
