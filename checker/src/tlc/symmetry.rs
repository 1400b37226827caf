//! `SYMMETRY`: one state stands for all those that permuting model values makes of it.

use std::cmp::Ordering;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use tlatrace_evaluator::error::{Error, ErrorKind, Result};
use tlatrace_evaluator::limits::{self, with_stack};
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::value::Shape::*;
use tlatrace_evaluator::value::{Set, Value};

use super::store::Row;
use super::table::{Id, NONE};

/// How many permuted values a worker remembers.
const CACHED: usize = 1 << 16;

/// Up to this many collections in a value are permuted with no regard to sharing.
const FEW_PARTS: usize = 1000;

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
            group.insert(Value::function(&moved, images.collect::<Result<Vec<_>>>()?));
        }
        done += 1;
    }
    Ok(group.into_iter().collect())
}

fn permuted(value: &Value, permutation: &Value) -> Result<Value> {
    Permuter { permutation, visited: 0, known: FxHashMap::default() }.image(value)
}

struct Permuter<'a> {
    permutation: &'a Value,
    visited: usize,
    /// The images of a large value's parts. Where those are shared, it has exponentially many paths.
    known: FxHashMap<Value, Value>,
}

impl Permuter<'_> {
    fn image(&mut self, value: &Value) -> Result<Value> {
        match value {
            Value::Model(_) => return Ok(self.permutation.get(value).unwrap_or(value).clone()),
            Value::Seq(_) | Value::Set(_) | Value::Map(_) | Value::Lazy(_) => limits::poll()?,
            _ => return Ok(value.clone()),
        }
        self.visited += 1;
        if self.visited <= FEW_PARTS {
            return with_stack(|| self.rebuilt(value));
        } else if let Some(image) = self.known.get(value) {
            return Ok(image.clone());
        }
        let image = with_stack(|| self.rebuilt(value))?;
        self.known.insert(value.clone(), image.clone());
        Ok(image)
    }

    fn images<'v, All: FromIterator<Value>>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> Result<All> {
        values.into_iter().map(|value| self.image(value)).collect()
    }

    fn rebuilt(&mut self, value: &Value) -> Result<Value> {
        let shape = match value {
            Value::Seq(items) => return self.images(items).map(Value::Seq),
            Value::Set(members) => return self.images(members).map(Value::Set),
            Value::Map(map) => {
                let entry = |(key, value)| Ok((self.image(key)?, self.image(value)?));
                return map
                    .domain()
                    .iter()
                    .zip(map.values())
                    .map(entry)
                    .collect::<Result<_>>()
                    .map(Value::from_entries);
            }
            Value::Lazy(lazy) => lazy.shape(),
            _ => return Ok(value.clone()),
        };
        Ok(Value::from(match shape {
            Range(..) | WideRange(..) | Naturals | Integers | Strings | Any => return Ok(value.clone()),
            PowerSet(base) => PowerSet(self.image(base)?),
            Sequences(base) => Sequences(self.image(base)?),
            Functions(domain, range) => Functions(self.image(domain)?, self.image(range)?),
            Records(fields, sets) => Records(fields.clone(), self.images(sets)?),
            Product(sets) => Product(self.images(sets)?),
            Union(left, right) => Union(self.image(left)?, self.image(right)?),
            Intersection(left, right) => Intersection(self.image(left)?, self.image(right)?),
            Difference(left, right) => Difference(self.image(left)?, self.image(right)?),
            // A formula may mention any model value.
            Filter(..) | Function(_) => {
                let listed = value.listed().map_err(|error| match error.kind() {
                    ErrorKind::Unlistable => {
                        Error::new(format!("SYMMETRY cannot permute {}, which has no listing", value.abridged(120)))
                    }
                    _ => error,
                })?;
                return self.image(listed);
            }
        }))
    }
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
    pub fn least(&mut self, state: &State, row: &Row) -> Result<State> {
        let mut tied: Vec<usize> = (0..self.group.len()).collect();
        let least_image = |(value, &id): (&Value, &Id)| {
            let (mut least, mut kept) = (None::<Value>, 0);
            for index in 0..tied.len() {
                let image = self.image(value, id, tied[index])?;
                match least.as_ref().map_or(Ordering::Less, |least| image.cmp(least)) {
                    Ordering::Less => (least, kept) = (Some(image.clone()), 0),
                    Ordering::Equal => {}
                    Ordering::Greater => continue,
                }
                tied[kept] = tied[index];
                kept += 1;
            }
            tied.truncate(kept);
            Ok(least.expect("a group has its identity"))
        };
        state.iter().zip(row).map(least_image).collect()
    }

    fn image(&mut self, value: &Value, id: Id, permutation: usize) -> Result<&Value> {
        let cached = &mut self.images[(id as usize).wrapping_mul(self.group.len()).wrapping_add(permutation) % CACHED];
        if (cached.0, cached.1) != (id, permutation) {
            let image = permuted(value, &self.group[permutation])?;
            *cached = (id, permutation, if image == *value { value.clone() } else { image });
        }
        Ok(&cached.2)
    }
}
