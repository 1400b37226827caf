//! The small parts in which two large values differ.

use crate::limits::{self, with_stack};
use crate::pattern::{self, Clue, Fit, Pattern, Reading};
use crate::value::{Seq, Set, Value, changed_entries, changed_members, dropped_front};

/// How many parts are listed.
const LISTED: usize = 24;
/// Below this many keys a part is shown whole, since each level costs another comparison of all that is under it.
const MAX_PATH: usize = 128;

/// A part in which two values differ. A member of a set has the set's path.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The keys that lead to it.
    pub path: Vec<Value>,
    /// What the first value has there.
    pub old: Option<Value>,
    /// What the second has.
    pub new: Option<Value>,
}

/// A part in which a value differs from what a log says of it.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The part, as an expression.
    pub name: String,
    /// The keys that lead to it, as far as they exist.
    pub path: Vec<Value>,
    /// The children of the pattern that lead to it.
    pub children: Vec<usize>,
    /// The part is a member that only one side has in the set there.
    pub member: bool,
    /// What the spec has there.
    pub computed: Option<Value>,
    /// What the log has there.
    pub logged: Option<String>,
}

/// `name[key].field`. A string that the spec does not have is data, and so is written as a key.
pub fn path_text(name: &str, path: &[Value]) -> String {
    let is_field = |text: &str| {
        text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text.chars().all(|next| next.is_ascii_alphanumeric() || next == '_')
    };
    path.iter().fold(name.to_owned(), |text, key| {
        match key.as_text().filter(|field| matches!(key, Value::Name(_)) && is_field(field)) {
            Some(field) => format!("{text}.{}", &*field),
            None => format!("{text}[{}]", key.abridged(60)),
        }
    })
}

/// The first parts in which two values differ.
pub fn differences(old: &Value, new: &Value) -> Vec<Difference> {
    // Once digests are known, deep values that differ only at the bottom are not walked again at every level.
    let _ = (old.digest(), new.digest());
    let mut found = Vec::new();
    compare(Some(old), Some(new), &[], &mut found);
    found
}

fn compare(old: Option<&Value>, new: Option<&Value>, path: &[Value], found: &mut Vec<Difference>) {
    if found.len() >= LISTED || old == new {
        return;
    }
    let below = |key: Value| [path, &[key]].concat();
    let whole = || Difference { path: path.to_vec(), old: old.cloned(), new: new.cloned() };
    with_stack(|| match (old, new) {
        _ if path.len() >= MAX_PATH => found.push(whole()),
        (Some(Value::Set(old)), Some(Value::Set(new))) => changed_members(old, new, |member, added| {
            compare((!added).then_some(member), added.then_some(member), path, found);
        }),
        // A queue that has been read from would otherwise differ everywhere.
        (Some(Value::Seq(old)), Some(Value::Seq(new))) if let Some(dropped) = shift(old, new) => {
            (0..dropped).for_each(|at| compare(old.get(at), None, &below(Value::from(at + 1)), found));
            (old.len() - dropped..new.len())
                .for_each(|at| compare(None, new.get(at), &below(Value::from(at + 1)), found));
        }
        (Some(old), Some(new)) if old.values().is_some() && new.values().is_some() => {
            changed_entries(old, new, |key, old, new| compare(old, new, &below(key.clone()), found));
        }
        _ => found.push(whole()),
    });
}

/// How many elements a queue has lost from its front, if some of the others remain.
fn shift(old: &Seq, new: &Seq) -> Option<usize> {
    dropped_front(old, new).filter(|&dropped| dropped < old.len() && old.get(0) != new.get(0))
}

/// The first parts of a value, called `name`, of which a clue is false.
pub(crate) fn mismatches(name: &str, clue: Clue, value: &Value, reading: &Reading) -> Vec<Mismatch> {
    let mut search =
        Mismatches { name, whole: value, reading, path: Vec::new(), children: Vec::new(), found: Vec::new() };
    let mut value = value;
    for (depth, key) in clue.path.iter().enumerate() {
        let (Some(member), Some(inner)) = (key.key_in(value), key.find(value)) else {
            let missing = clue.path[depth..].iter().filter_map(|key| key.readings().into_iter().next());
            search.note(&missing.collect::<Vec<_>>(), None, Some(clue.pattern.to_string()));
            return search.found;
        };
        search.path.push(member);
        value = inner;
    }
    search.compare(clue.pattern, value);
    search.found
}

struct Mismatches<'a> {
    name: &'a str,
    whole: &'a Value,
    reading: &'a Reading,
    path: Vec<Value>,
    children: Vec<usize>,
    found: Vec<Mismatch>,
}

impl Mismatches<'_> {
    fn note(&mut self, below: &[Value], computed: Option<&Value>, logged: Option<String>) {
        if self.found.len() < LISTED {
            let path = [&self.path, below].concat();
            let name = path_text(self.name, &path);
            let there = path.iter().try_fold(self.whole, |value, key| value.get(key));
            let member = matches!(there, Some(Value::Set(_))) && there != computed;
            self.found.push(Mismatch {
                name,
                path,
                member,
                children: self.children.clone(),
                computed: computed.cloned(),
                logged,
            });
        }
    }

    fn fits(&self, pattern: &Pattern, value: &Value) -> bool {
        // Comparing counts as work, and the caller stops at its next poll.
        let _ = limits::poll();
        matches!(pattern.matches(value, self.reading), Ok(true))
    }

    fn compare(&mut self, pattern: &Pattern, value: &Value) {
        if self.found.len() >= LISTED || self.fits(pattern, value) {
            return;
        }
        let known = self.found.len();
        with_stack(|| match (pattern, value) {
            (Pattern::Exact(exact), _) => {
                for Difference { path, old, new } in differences(value, exact) {
                    self.note(&path, old.as_ref(), new.map(|new| new.abridged(300)));
                }
            }
            (Pattern::OneOf(choices), _) => choices.iter().take(1).for_each(|choice| self.compare(choice, value)),
            (Pattern::Array(items) | Pattern::Set(items), Value::Set(set)) => self.members(items, set),
            (Pattern::Array(items) | Pattern::Tuple(items), Value::Seq(seq)) if items.len() != seq.len() => {
                self.lengths(items, seq);
            }
            _ => self.entries(pattern, value),
        });
        if self.found.len() == known {
            self.note(&[], Some(value), Some(pattern.to_string()));
        }
    }

    fn child(&mut self, index: usize, visit: impl FnOnce(&mut Self)) {
        self.children.push(index);
        visit(self);
        self.children.pop();
    }

    fn members(&mut self, items: &[Pattern], set: &Set) {
        let (whole, mut unlogged) = (Value::Set(set.clone()), set.clone());
        for (index, item) in items.iter().enumerate() {
            let fitting = pattern::narrow(&whole, &[Clue::whole(item)], self.reading);
            match fitting.into_iter().flatten().flatten().next() {
                Some(member) => unlogged = unlogged.without(&member),
                None => self.child(index, |search| search.note(&[], None, Some(item.to_string()))),
            }
        }
        unlogged.iter().take(LISTED).for_each(|member| self.note(&[], Some(member), None));
    }

    /// After the first element that differs the rest are likely to be shifted, so they are left out.
    fn lengths(&mut self, items: &[Pattern], seq: &Seq) {
        let name = format!("Len({})", path_text(self.name, &self.path));
        let (computed, logged) = (Some(Value::from(seq.len())), Some(items.len().to_string()));
        self.found.push(Mismatch {
            name,
            member: false,
            path: self.path.clone(),
            children: self.children.clone(),
            computed,
            logged,
        });
        let same = items.iter().zip(seq.iter()).take_while(|(item, value)| self.fits(item, value)).count();
        self.note(&[Value::from(same + 1)], seq.get(same), items.get(same).map(Pattern::to_string));
    }

    fn entries(&mut self, pattern: &Pattern, function: &Value) {
        let Ok(entries) = function.entries() else { return };
        let (keys, values): (Vec<_>, Vec<_>) = entries.unzip();
        let mut pairs = Vec::new();
        if let Pattern::Object(fields) = pattern {
            let mut logged = vec![false; keys.len()];
            for (index, (key, field)) in fields.iter().enumerate() {
                match key.key_in(function).and_then(|key| function.position(&key)) {
                    Some(position) => {
                        logged[position] = true;
                        pairs.push((index, position, field));
                    }
                    None => {
                        let key = key.readings();
                        self.child(index, |search| search.note(&key[..1], None, Some(field.to_string())));
                    }
                }
            }
            for position in (0..keys.len()).filter(|&position| !logged[position]) {
                self.note(&keys[position..=position], Some(values[position]), None);
            }
        } else {
            let domain = keys.iter().cloned().collect();
            let note = |position, clue| pairs.push((pairs.len(), position, Clue::clone(&clue).pattern));
            if Clue::whole(pattern).spread(&domain, self.reading, note) == Fit::Never {
                return;
            }
        }
        for (index, position, part) in pairs {
            self.path.push(keys[position].clone());
            self.child(index, |search| search.compare(part, values[position]));
            self.path.pop();
        }
    }
}
