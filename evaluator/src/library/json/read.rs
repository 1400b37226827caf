//! JSON to values: arrays are sequences and objects are records. As in TLC, a fraction loses what follows its point,
//! and `null` is an error.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashMap;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::write::MAX_DEPTH;
use crate::library::parse_integer;
use crate::value::{Names, Set, Value};

/// Reads documents, so that records with the same keys share one domain.
pub(super) struct Reader {
    names: &'static Names,
    key_ids: FxHashMap<Box<str>, u32>,
    keys: Vec<Value>,
    layouts: FxHashMap<Box<[u32]>, Layout>,
    /// The keys of the objects being read.
    open_keys: Vec<u32>,
    /// The elements and field values of the arrays and objects being read.
    open_values: Vec<Value>,
}

/// The record for some keys in the order written.
struct Layout {
    domain: Set,
    /// For each member of the domain, where it was written. The last of a repeated key counts.
    sources: Vec<usize>,
}

impl Reader {
    pub(super) fn new(names: &'static Names) -> Self {
        let (key_ids, layouts) = Default::default();
        Self { names, key_ids, keys: Vec::new(), layouts, open_keys: Vec::new(), open_values: Vec::new() }
    }

    pub(super) fn document(&mut self, text: &str) -> serde_json::Result<Value> {
        let text = text.trim_start_matches('\u{feff}');
        self.quickly(text).or_else(|error| self.exactly(text.trim_ascii(), 0).ok_or(error))
    }

    fn quickly(&mut self, text: &str) -> serde_json::Result<Value> {
        let mut parser = serde_json::Deserializer::from_str(text);
        let value = self.deserialize(&mut parser)?;
        parser.end().map(|()| value)
    }

    /// serde_json rounds an integer past 64 bits, so this takes the text apart to get at the digits.
    fn exactly(&mut self, text: &str, depth: usize) -> Option<Value> {
        let names = self.names;
        let mut part = |part: &RawValue| self.exactly(part.get(), depth + 1);
        match text.as_bytes().first().filter(|_| depth < MAX_DEPTH)? {
            b'[' => {
                let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
                items.into_iter().map(part).collect::<Option<Vec<_>>>().map(Value::tuple)
            }
            b'{' => {
                let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
                let entries = fields.into_iter().map(|(key, value)| Some((names.string(&key), part(value)?)));
                entries.collect::<Option<_>>().map(Value::from_entries)
            }
            _ => parse_integer(serde_json::from_str::<&RawValue>(text).ok()?.get(), 10)
                .or_else(|| self.quickly(text).ok()),
        }
    }

    /// The record of the last `count` keys and values.
    fn close_record(&mut self, count: usize) -> Value {
        let (first_key, first_value) = (self.open_keys.len() - count, self.open_values.len() - count);
        let (ids, values) = (&self.open_keys[first_key..], &self.open_values[first_value..]);
        let layout = match self.layouts.get(ids) {
            Some(layout) => layout,
            None => {
                let sources: BTreeMap<_, _> = ids.iter().map(|id| self.keys[*id as usize].clone()).zip(0..).collect();
                let (domain, sources) = sources.into_iter().unzip();
                self.layouts.entry(ids.into()).or_insert(Layout { domain: Set::from_sorted(domain), sources })
            }
        };
        let record = Value::function(&layout.domain, layout.sources.iter().map(|source| values[*source].clone()));
        self.open_keys.truncate(first_key);
        self.open_values.truncate(first_value);
        record
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reader {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Reader {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Err(E::custom("`null` has no TLA+ value"))
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E: Error>(self, n: i64) -> Result<Value, E> {
        Ok(Value::Int(n))
    }

    fn visit_u64<E: Error>(self, n: u64) -> Result<Value, E> {
        Ok(i64::try_from(n).map_or_else(|_| num_bigint::BigInt::from(n).into(), Value::Int))
    }

    fn visit_f64<E: Error>(self, n: f64) -> Result<Value, E> {
        if n.abs() >= (1_u64 << f64::MANTISSA_DIGITS) as f64 {
            return Err(E::custom("the number is too large to read exactly"));
        }
        Ok(Value::Int(n as i64))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(self.names.string(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Value, A::Error> {
        let first = self.open_values.len();
        while let Some(element) = array.next_element_seed(&mut *self)? {
            self.open_values.push(element);
        }
        Ok(Value::tuple(self.open_values.drain(first..)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let mut count = 0;
        while let Some(id) = object.next_key_seed(Key(self))? {
            let value = object.next_value_seed(&mut *self)?;
            self.open_keys.push(id);
            self.open_values.push(value);
            count += 1;
        }
        Ok(self.close_record(count))
    }
}

/// Reads a key as its index in [`Reader::keys`].
struct Key<'a>(&'a mut Reader);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = u32;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<u32, D::Error> {
        parser.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = u32;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<u32, E> {
        let Key(reader) = self;
        if let Some(id) = reader.key_ids.get(text) {
            return Ok(*id);
        }
        let id = reader.keys.len() as u32;
        reader.keys.push(reader.names.string(text));
        reader.key_ids.insert(text.into(), id);
        Ok(id)
    }
}
