//! What is known ahead of time about a value that a step has yet to compute.

use smallvec::SmallVec;

use crate::pattern::{self, Clue, Pattern, Reading};
use crate::value::{Value, changed_entries};

/// Narrowing to more members than this is not worth holding them all.
const MAX_CANDIDATES: usize = 4096;

pub(super) enum Seen<'a> {
    Exactly(&'a Value),
    Clues(SmallVec<[Clue<'a>; 2]>),
}

impl Clone for Seen<'_> {
    /// `SmallVec` clones item by item, even those that can be copied.
    #[inline]
    fn clone(&self) -> Self {
        match self {
            Seen::Exactly(value) => Seen::Exactly(value),
            Seen::Clues(clues) => Seen::Clues(SmallVec::from_slice(clues)),
        }
    }
}

impl<'a> Seen<'a> {
    #[inline]
    pub fn new(clues: impl IntoIterator<Item = Clue<'a>>) -> Self {
        let mut inexact = SmallVec::new();
        for clue in clues {
            match clue.exact() {
                Some(value) => return Seen::Exactly(value),
                None => inexact.push(clue),
            }
        }
        Seen::Clues(inexact)
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Seen::Clues(clues) if clues.is_empty())
    }

    /// What is known of `value[key]`. An array says something only if the key's `position` in the domain is known.
    pub fn below(&self, key: &Value, position: Option<usize>, reading: &Reading) -> Seen<'a> {
        match self {
            Seen::Exactly(value) => value.get(key).map_or(Seen::Clues(SmallVec::new()), Seen::Exactly),
            Seen::Clues(clues) => {
                let mut below = SmallVec::<[Clue; 2]>::new();
                for clue in clues {
                    match (clue.path, clue.pattern, position) {
                        ([], Pattern::Array(items), Some(position)) => {
                            below.extend(items.get(position).map(Clue::whole))
                        }
                        _ => clue.below(key, reading, &mut below),
                    }
                }
                Seen::new(below.iter().copied())
            }
        }
    }

    /// Whether the value is certainly not this one.
    pub fn excludes(&self, value: &Value, reading: &Reading) -> bool {
        match self {
            Seen::Exactly(exact) => *exact != value,
            Seen::Clues(clues) => clues.iter().any(|clue| matches!(clue.holds(value, reading), Ok(false))),
        }
    }

    /// The members of a set that the value may be, if they are few.
    pub fn members_of(&self, set: &Value, reading: &Reading) -> Option<SmallVec<[Value; 1]>> {
        match self {
            Seen::Exactly(value) => Some(set.contains(value).ok()?.then(|| (*value).clone()).into_iter().collect()),
            Seen::Clues(clues) if clues.is_empty() => None,
            Seen::Clues(clues) => {
                let members = pattern::narrow(set, clues, reading).ok()?.take(MAX_CANDIDATES + 1);
                members.collect::<Result<SmallVec<_>, _>>().ok().filter(|members| members.len() <= MAX_CANDIDATES)
            }
        }
    }

    /// What the value may be, if that takes no set to give it a shape.
    pub fn values(&self, reading: &Reading) -> Option<Vec<Value>> {
        match self {
            Seen::Exactly(value) => Some(vec![(*value).clone()]),
            Seen::Clues(clues) => {
                let scalar = clues.iter().find(|clue| clue.path.is_empty() && matches!(clue.pattern, Pattern::Text(_)));
                pattern::readings(scalar?.pattern, reading, MAX_CANDIDATES).ok()
            }
        }
    }

    /// Keys of `old` at which the value certainly differs from it, given that it has the same domain.
    pub fn changed_keys(&self, old: &Value, reading: &Reading) -> Vec<Value> {
        let mut keys = Vec::new();
        match self {
            Seen::Exactly(new) if old.values().is_some() && new.values().is_some() => {
                changed_entries(old, new, |key, before, _| keys.extend(before.map(|_| key.clone())));
            }
            Seen::Exactly(_) => {}
            Seen::Clues(clues) => {
                for clue in clues.iter().filter(|clue| matches!(clue.holds(old, reading), Ok(false))) {
                    match (clue.path.first(), clue.pattern) {
                        (Some(key), _) => keys.extend(key.key_in(old)),
                        (None, Pattern::Object(fields)) => keys.extend(fields.iter().filter_map(|(key, field)| {
                            let differs = matches!(field.matches(key.find(old)?, reading), Ok(false));
                            differs.then(|| key.key_in(old))?
                        })),
                        (None, Pattern::Array(items)) => {
                            let pairs = items.iter().zip(old.values().into_iter().flatten()).enumerate();
                            let changed =
                                pairs.filter(|(_, (new, old))| matches!(new.matches(old, reading), Ok(false)));
                            keys.extend(changed.filter_map(|(position, _)| old.key_at(position)));
                        }
                        (None, Pattern::Map(entries)) if let Ok(domain) = old.domain() => {
                            keys.extend(entries.iter().filter_map(|(key, new)| {
                                let mut named = pattern::narrow(&domain, &[Clue::whole(key)], reading).ok()?;
                                let key = named.next()?.ok().filter(|_| named.next().is_none())?;
                                matches!(new.matches(old.get(&key)?, reading), Ok(false)).then_some(key)
                            }));
                        }
                        (None, _) => keys.extend(old.entries().into_iter().flatten().filter_map(|(key, value)| {
                            Seen::new([*clue])
                                .below(&key, old.position(&key), reading)
                                .excludes(value, reading)
                                .then_some(key)
                        })),
                    }
                }
                keys.sort();
                keys.dedup();
            }
        }
        keys
    }

    /// What the one key may be at which the value, a function, differs from `old` or goes beyond it.
    pub fn written_key(&self, old: &Value, reading: &Reading) -> Option<Vec<Value>> {
        match self {
            Seen::Exactly(new) => {
                let mut written = None;
                new.values()?;
                changed_entries(old, new, |key, _, _| written = Some(vec![key.clone()]));
                written
            }
            Seen::Clues(clues) => clues.iter().find_map(|clue| {
                let key = match (clue.path.first(), clue.pattern) {
                    (Some(key), _) if matches!(clue.holds(old, reading), Ok(false)) => key,
                    (None, Pattern::Object(fields)) => &fields.iter().find(|(key, _)| key.find(old).is_none())?.0,
                    _ => return None,
                };
                Some(key.readings().into_iter().collect())
            }),
        }
    }
}
