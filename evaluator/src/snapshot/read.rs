//! Reading a logged value as the one value that it stands for.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::types::Type;
use crate::error::{Error, ErrorKind, Result};
use crate::ir::{Expr, Kind};
use crate::limits::with_stack;
use crate::model::Model;
use crate::pattern::{Clue, Pattern, narrow, readings};
use crate::step::Dice;
use crate::value::{SHOWN, Set, Value};

/// How many members of a type are compared with the other types, and how many examples go down to each part.
const MAX_CANDIDATES: usize = 1024;
const MAX_EXAMPLES: usize = 32;

/// A part of a value that has several readings.
pub(super) struct Doubt {
    /// The way to it, such as `[p1].queue`.
    pub path: String,
    pub choices: String,
    /// An ITF tag would settle it.
    pub can_be_tagged: bool,
}

/// Why a value was not read.
pub(super) enum Unread {
    Doubt(Doubt),
    Error(Error),
}

impl From<Error> for Unread {
    fn from(error: Error) -> Self {
        Unread::Error(error)
    }
}

type Read<T> = std::result::Result<T, Unread>;

/// What is known of one place in the value.
#[derive(Clone, Copy)]
pub(super) struct Guide<'a> {
    pub declared: Option<&'a Type>,
    /// Values that initial states have there.
    pub examples: &'a [Value],
    /// An invariant is false however this is read, so any reading will do.
    pub is_broken: bool,
}

pub(super) struct Reader<'a> {
    model: &'a Model,
    /// The strings that the spec and the cfg write out as values.
    strings: OnceCell<FxHashSet<Value>>,
}

impl<'a> Reader<'a> {
    pub fn new(model: &'a Model) -> Self {
        Reader { model, strings: OnceCell::new() }
    }

    pub fn read(&self, pattern: &Pattern, guide: Guide) -> Read<Value> {
        let sets = guide.declared.map_or(&[][..], |declared| &declared.sets);
        match self.members(pattern, sets)?.as_deref() {
            Some([only]) => Ok(only.clone()),
            Some([first, second, ..]) if !guide.is_broken => Err(doubt_between(first, second)),
            Some(_) => {
                // Read like the type's members, the value makes the invariant false, and not impossible to evaluate.
                let (mut dice, names) = (Dice::new(0), self.model.spec.names);
                let tries = sets.iter().cycle().take(MAX_EXAMPLES);
                let examples: Vec<_> = tries.filter_map(|set| dice.member(set, &[], names).ok()?).collect();
                with_stack(|| self.by_shape(pattern, Guide { examples: &examples, is_broken: true, ..guide }))
            }
            None => with_stack(|| self.by_shape(pattern, guide)),
        }
    }

    /// The values that match and are in every set. None if no set can tell.
    fn members(&self, pattern: &Pattern, sets: &[Value]) -> Result<Option<Vec<Value>>> {
        for set in sets {
            let listed = narrow(set, &[Clue::whole(pattern)], self.model.reading())
                .and_then(|members| members.take(MAX_CANDIDATES).collect::<Result<Vec<_>>>());
            match listed {
                Ok(members) if members.len() == MAX_CANDIDATES => return Ok(Some(members)),
                Ok(mut members) => {
                    members.retain(|member| sets.iter().all(|set| !matches!(set.has(member), Ok(false))));
                    return Ok(Some(members));
                }
                Err(error) if matches!(error.kind(), ErrorKind::Limit(_)) => return Err(error),
                Err(_) => {}
            }
        }
        Ok(None)
    }

    fn by_shape(&self, pattern: &Pattern, guide: Guide) -> Read<Value> {
        let indices = |low: i64, count: usize| (low..).take(count).map(Value::Int).collect();
        let (keys, parts): (Vec<Value>, Vec<&Pattern>) = match pattern {
            Pattern::Set(items) => return self.set(items, guide),
            Pattern::Tuple(items) => (indices(1, items.len()), items.iter().collect()),
            Pattern::Array(items) => match first_index(pattern, items.len(), guide)? {
                Some(low) => (indices(low, items.len()), items.iter().collect()),
                None => return self.set(items, guide),
            },
            Pattern::Object(entries) if entries.is_empty() => return self.by_shape(&Pattern::Array([].into()), guide),
            Pattern::Object(entries) => {
                let (examples, mut keys) = (keys_of(guide), Vec::new());
                for (key, _) in entries {
                    let readings = key.readings();
                    keys.push(self.pick(&readings, Guide { examples: &examples, ..guide })?);
                }
                (keys, entries.iter().map(|(_, value)| value).collect())
            }
            Pattern::Map(entries) => {
                let (examples, mut keys) = (keys_of(guide), Vec::new());
                for (key, _) in entries {
                    keys.push(self.read(key, Guide { declared: None, examples: &examples, ..guide })?);
                }
                (keys, entries.iter().map(|(_, value)| value).collect())
            }
            _ => return self.pick(&readings(pattern, self.model.reading(), MAX_CANDIDATES)?, guide),
        };
        let mut entries = Vec::new();
        for (key, part) in keys.into_iter().zip(parts) {
            let declared = guide.declared.and_then(|declared| declared.parts.get(&key));
            let examples = parts_of(guide.examples, &key);
            let read = self.read(part, Guide { declared, examples: &examples, ..guide });
            let value = read.map_err(|unread| unread.below(&key))?;
            entries.push((key, value));
        }
        Ok(Value::from_entries(entries))
    }

    fn set(&self, items: &[Pattern], guide: Guide) -> Read<Value> {
        let sets = guide.examples.iter().filter_map(|example| example.as_set().ok());
        let examples: Vec<_> = sets.flat_map(Set::iter).take(MAX_EXAMPLES).cloned().collect();
        let mut members = Vec::new();
        for item in items {
            members.push(self.read(item, Guide { declared: None, examples: &examples, ..guide })?);
        }
        Ok(Set::from_iter(members).into())
    }

    /// One of the readings of a scalar or a key.
    fn pick(&self, readings: &[Value], guide: Guide) -> Read<Value> {
        let is_example = |reading: &Value| guide.examples.contains(reading);
        let is_alike = |reading: &Value| guide.examples.iter().any(|example| example.kind() == reading.kind());
        // A text is the model value or the integer that it spells, unless the spec has that very string too.
        let is_plausible = |reading: &Value| reading.as_text().is_none() || self.strings().contains(reading);
        // A model value may stand among values of any kind, so the kind of the examples says less of it.
        let tests: [&dyn Fn(&Value) -> bool; 3] =
            match readings.iter().any(|reading| matches!(reading, Value::Model(_))) {
                true => [&is_example, &is_plausible, &is_alike],
                false => [&is_example, &is_alike, &is_plausible],
            };
        let mut left: Vec<_> = readings.iter().collect();
        for test in tests {
            if left.len() > 1 && left.iter().any(|reading| test(reading)) {
                left.retain(|reading| test(reading));
            }
        }
        match left[..] {
            [first, second, ..] if !guide.is_broken => Err(doubt_between(first, second)),
            [first, ..] => Ok(first.clone()),
            [] => Err(Error::new("this value has no reading").into()),
        }
    }

    fn strings(&self) -> &FxHashSet<Value> {
        self.strings.get_or_init(|| {
            let spec = self.model.spec;
            let mut strings = FxHashSet::default();
            let mut pending: Vec<Expr> = spec.definitions.iter().map(|definition| definition.body).collect();
            pending.extend(spec.constants.iter().filter_map(|constant| constant.value));
            let mut seen = vec![false; spec.node_count as usize];
            while let Some(expr) = pending.pop() {
                match &expr.kind {
                    _ if std::mem::replace(&mut seen[expr.id as usize], true) => {}
                    Kind::Literal(Value::Set(members)) => strings.extend(members.iter().cloned()),
                    Kind::Literal(value) => drop(strings.insert(value.clone())),
                    kind => kind.for_each_child(|child| pending.push(child)),
                }
            }
            strings
        })
    }
}

impl Unread {
    fn below(self, key: &Value) -> Unread {
        let Unread::Doubt(doubt) = self else { return self };
        let step = key.as_text().map_or_else(|| format!("[{}]", key.abridged(SHOWN)), |field| format!(".{}", &*field));
        Unread::Doubt(Doubt { path: step + &doubt.path, ..doubt })
    }
}

fn doubt_between(first: &Value, second: &Value) -> Unread {
    let choices = format!("it may be {} or {}", first.abridged(SHOWN), second.abridged(SHOWN));
    let can_be_tagged = first.values().is_some() != second.values().is_some();
    Unread::Doubt(Doubt { path: String::new(), choices, can_be_tagged })
}

/// Where an array's indices start, or None if it is a set.
fn first_index(array: &Pattern, len: usize, guide: Guide) -> Read<Option<i64>> {
    let start = |example: &Value| match (example, example.key_at(0)) {
        (Value::Set(_), _) => Some(None),
        (Value::Seq(_), _) => Some(Some(1)),
        (Value::Map(_), _) if len == 0 => Some(Some(1)),
        (Value::Map(_), Some(Value::Int(low))) => low.checked_add(len as i64).map(|_| Some(low)),
        _ => None,
    };
    let mut starts: Vec<_> = guide.examples.iter().filter_map(start).collect();
    // An invariant that applies it to keys shows that it is a function, and which key is the least.
    if let Some(Value::Int(low)) = guide.declared.and_then(|declared| declared.parts.keys().next())
        && starts.is_empty()
        && guide.declared.is_some_and(|declared| declared.parts.len() == len)
    {
        starts.extend(low.checked_add(len as i64).map(|_| Some(*low)));
    }
    starts.dedup();
    match starts[..] {
        [only] => Ok(only),
        _ if guide.is_broken => Ok(Some(1)),
        _ => {
            let choices = format!("{} may be a set or a sequence", array.abridged(SHOWN));
            Err(Unread::Doubt(Doubt { path: String::new(), choices, can_be_tagged: true }))
        }
    }
}

/// Keys that a function in this place is known to have.
fn keys_of(guide: Guide) -> Vec<Value> {
    let declared = guide.declared.into_iter().flat_map(|declared| declared.parts.keys().cloned());
    let examples = guide.examples.iter().filter_map(|example| example.entries().ok()).flatten().map(|(key, _)| key);
    declared.chain(examples).take(MAX_EXAMPLES).collect()
}

/// What the examples have at a key. A record's fields differ in shape, but any other function's values are alike.
fn parts_of(examples: &[Value], key: &Value) -> Vec<Value> {
    let own: Vec<_> = examples.iter().filter_map(|example| example.get(key)).cloned().collect();
    let is_new_field = own.is_empty() && matches!(key, Value::Name(_));
    let is_telling = own.iter().any(|value| value.size().or(value.values().map(|all| all.len() as u64)) != Some(0));
    if is_telling || is_new_field {
        return own;
    }
    let others = examples.iter().filter_map(Value::values).flatten().cloned();
    let is_alike = |other: &Value| own.is_empty() || !matches!(key, Value::Name(_)) && own[0].kind() == other.kind();
    own.iter().cloned().chain(others.take(MAX_EXAMPLES).filter(is_alike)).take(MAX_EXAMPLES).collect()
}
