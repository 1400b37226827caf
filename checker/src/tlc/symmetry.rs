//! `SYMMETRY`: one state stands for all those that permuting model values makes of it.

use std::cmp::Ordering;

use indexmap::IndexSet;
use tlatrace_evaluator::error::{Error, Result};
use tlatrace_evaluator::limits::{self, with_stack};
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::value::{Set, Value};

use super::store::Row;
use super::table::{Id, NONE};

/// How many permuted values a worker remembers.
const CACHED: usize = 1 << 16;

/// Every permutation that the members of a set generate, each a function on the same model values.
pub fn group(generators: &Value) -> Result<Vec<Value>> {
    let generators = generators.as_set()?;
    let mut moved = Vec::new();
    for generator in generators.iter() {
        let (keys, mut images): (Vec<_>, Vec<_>) = generator.entries()?.map(|(key, to)| (key, to.clone())).unzip();
        images.sort();
        if keys != images || !keys.iter().all(|key| matches!(key, Value::Model(_))) {
            let shown = generator.abridged(120);
            return Err(Error::new(format!("SYMMETRY needs permutations of model values, and {shown} is not one")));
        }
        moved.extend(keys);
    }
    let moved: Set = moved.into_iter().collect();
    let mut group = IndexSet::from([Value::function(&moved, moved.iter().cloned())]);
    let mut done = 0;
    while let Some(known) = group.get_index(done).cloned() {
        for generator in generators.iter() {
            limits::poll()?;
            let images = known.entries()?.map(|(_, image)| permuted(image, generator));
            group.insert(Value::function(&moved, images));
        }
        done += 1;
    }
    Ok(group.into_iter().collect())
}

fn permuted(value: &Value, permutation: &Value) -> Value {
    let inner = |value: &Value| permuted(value, permutation);
    with_stack(|| match value {
        Value::Model(_) => permutation.get(value).unwrap_or(value).clone(),
        Value::Seq(items) => Value::tuple(items.iter().map(inner)),
        Value::Set(members) => members.iter().map(inner).collect::<Set>().into(),
        Value::Map(map) => {
            Value::from_entries(map.domain().iter().map(inner).zip(map.values().iter().map(inner)).collect())
        }
        _ => value.clone(),
    })
}

/// One worker's way of finding the state that stands for another.
pub struct Symmetry<'a> {
    group: &'a [Value],
    /// The number of a value, that of a permutation, and the result.
    images: Box<[(Id, usize, Value)]>,
}

impl<'a> Symmetry<'a> {
    pub fn new(group: &'a [Value]) -> Self {
        Symmetry { group, images: vec![(NONE, 0, Value::False); CACHED].into() }
    }

    /// The least image of a state. Each variable is permuted only in the ways that tie on those before it.
    pub fn least(&mut self, state: &State, row: &Row) -> State {
        let mut tied: Vec<usize> = (0..self.group.len()).collect();
        let least_image = |(value, &id): (&Value, &Id)| {
            let (mut least, mut kept) = (None::<Value>, 0);
            for index in 0..tied.len() {
                let image = self.image(value, id, tied[index]);
                match least.as_ref().map_or(Ordering::Less, |least| image.cmp(least)) {
                    Ordering::Less => (least, kept) = (Some(image.clone()), 0),
                    Ordering::Equal => {}
                    Ordering::Greater => continue,
                }
                tied[kept] = tied[index];
                kept += 1;
            }
            tied.truncate(kept);
            least.expect("a group has its identity")
        };
        state.iter().zip(row).map(least_image).collect()
    }

    fn image(&mut self, value: &Value, id: Id, permutation: usize) -> &Value {
        let cached = &mut self.images[(id as usize).wrapping_mul(self.group.len()).wrapping_add(permutation) % CACHED];
        if (cached.0, cached.1) != (id, permutation) {
            let image = permuted(value, &self.group[permutation]);
            *cached = (id, permutation, if image == *value { value.clone() } else { image });
        }
        &cached.2
    }
}
