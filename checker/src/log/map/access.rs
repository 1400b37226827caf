//! What jaq needs of a value: taking it apart, and updating its parts.

use std::iter::once;
use std::ops;

use jaq_core::box_iter::BoxIter;
use jaq_core::path::Opt;
use jaq_core::val::Range;
use jaq_core::{Error, ValR, ValT, ValX};
use jaq_json::Num;

use super::value::{Value, character_starts, counted};
use super::{budget, text};

const STEPS_FOR_A_TEXT: usize = 32;

const COLLECTION: &str = "an array or an object";

impl Value {
    fn integer(&self) -> ValR<isize, Value> {
        jaq_std::ValT::as_isize(self).ok_or_else(|| Error::typ(self.clone(), "an index"))
    }

    /// The value at a key or an index.
    pub fn get(&self, key: &Value) -> ValR<Option<&Value>, Value> {
        match (self, key) {
            (Value::Null, _) => Ok(None),
            (Value::Object(members), _) => Ok(members.get(key)),
            (Value::Array(items), Value::Number(index @ (Num::Int(_) | Num::BigInt(_)))) => {
                Ok(index.as_isize().and_then(|index| position(index, items.len())).map(|at| &items[at]))
            }
            _ => Err(Error::index(self.clone(), key.clone())),
        }
    }

    /// The items or bytes that a slice covers.
    fn span(&self, range: Range<&Value>) -> ValR<ops::Range<usize>, Value> {
        budget::step_in_place();
        match self {
            Value::Array(items) => clamped(range, items.len()),
            Value::String(bytes) => {
                let span = clamped(range, character_starts(bytes).count())?;
                let offset = |index| character_starts(bytes).nth(index).unwrap_or(bytes.len());
                Ok(offset(span.start)..offset(span.end))
            }
            _ => Err(Error::typ(self.clone(), "an array or a string")),
        }
    }

    /// The slice that `key` stands for, if this can be sliced and the key is an object.
    fn slice_named<'a>(&self, key: &'a Value) -> Option<Range<&'a Value>> {
        let (Value::Array(_) | Value::String(_), Value::Object(bounds)) = (self, key) else { return None };
        Some(bounds.get(&Value::string("start"))..bounds.get(&Value::string("end")))
    }

    fn part(&self, span: impl ops::RangeBounds<usize>) -> Value {
        let span = (span.start_bound().cloned(), span.end_bound().cloned());
        match self {
            Value::Array(items) => items[span].iter().cloned().collect(),
            Value::String(bytes) => Value::string(&bytes[span]),
            _ => Value::Null,
        }
    }
}

/// A negative index counts from the end.
fn position(index: isize, len: usize) -> Option<usize> {
    if index < 0 { len.checked_add_signed(index) } else { Some(index as usize).filter(|&at| at < len) }
}

fn clamped(range: Range<&Value>, len: usize) -> ValR<ops::Range<usize>, Value> {
    let bound = |bound: Option<&Value>, default| match bound {
        None | Some(Value::Null) => Ok(default),
        Some(bound) => bound.integer().map(|index| position(index, len).unwrap_or(if index < 0 { 0 } else { len })),
    };
    let start = bound(range.start, 0)?;
    Ok(start..bound(range.end, len)?.max(start))
}

impl ValT for Value {
    fn from_num(digits: &str) -> ValR<Value> {
        Ok(text::number(digits))
    }

    fn from_map<I: IntoIterator<Item = (Value, Value)>>(members: I) -> ValR<Value> {
        Ok(Value::object(members.into_iter().collect()))
    }

    fn key_values(self) -> BoxIter<'static, ValR<(Value, Value), Value>> {
        let counted = |entry| {
            budget::step();
            Ok(entry)
        };
        match self {
            Value::Array(items) => Box::new((0usize..).map(Value::from).zip(items.into_owned()).map(counted)),
            Value::Object(members) => Box::new(members.into_owned().into_iter().map(counted)),
            _ => Box::new(once(Err(Error::typ(self, COLLECTION)))),
        }
    }

    fn values(self) -> BoxIter<'static, ValR<Value>> {
        Box::new(self.key_values().map(|entry| entry.map(|(_, value)| value)))
    }

    fn index(self, key: &Value) -> ValR<Value> {
        match (&self, key, self.slice_named(key)) {
            (_, _, Some(range)) => self.range(range),
            (Value::Null, ..) => {
                budget::step_in_place();
                Ok(Value::Null)
            }
            (Value::Array(items), Value::Array(run), _) => {
                budget::step_in_place();
                Ok(starts_of(run, items).map(Value::from).collect())
            }
            _ => Ok(self.get(key)?.cloned().unwrap_or_default()),
        }
    }

    fn range(self, range: Range<&Value>) -> ValR<Value> {
        Ok(self.part(self.span(range)?))
    }

    fn map_values<'a, I: Iterator<Item = ValX<'a, Value>>>(
        self,
        opt: Opt,
        update: impl Fn(Value) -> I,
    ) -> ValX<'a, Value> {
        match self {
            Value::Array(items) => items.into_owned().into_iter().flat_map(update).collect(),
            Value::Object(members) => {
                let updated = |(key, value)| update(value).next().map(|value| value.map(|value| (key, value)));
                members.into_owned().into_iter().filter_map(updated).collect::<Result<_, _>>().map(Value::object)
            }
            _ => opt.fail(self, |value| Error::typ(value, COLLECTION).into()),
        }
    }

    // The old part is moved out first, so that it has one owner and can be edited where it is.
    fn map_index<'a, I: Iterator<Item = ValX<'a, Value>>>(
        mut self,
        key: &Value,
        opt: Opt,
        update: impl Fn(Value) -> I,
    ) -> ValX<'a, Value> {
        if let Some(range) = self.slice_named(key) {
            return self.map_range(range, opt, update);
        }
        match &mut self {
            Value::Object(members) => {
                let old = members.edit(0).get_mut(key).map(std::mem::take).unwrap_or_default();
                match update(old).next().transpose()? {
                    Some(new) => members.edit(new.depth().max(key.depth())).insert(key.clone(), new),
                    None => {
                        // The later keys move up, since `.[]` and `keys_unsorted` show their order.
                        budget::steps(members.get_index_of(key).map_or(0, |at| (members.len() - at) / 4));
                        members.edit(0).shift_remove(key)
                    }
                };
            }
            Value::Array(items) => {
                let outside = || Error::str(format_args!("the index {key} is out of bounds"));
                let at = match key.integer().and_then(|index| position(index, items.len()).ok_or_else(outside)) {
                    Ok(at) => at,
                    Err(error) => return opt.fail(self, |_| error.into()),
                };
                match update(std::mem::take(&mut items.edit(0)[at])).next().transpose()? {
                    Some(new) => {
                        let depth = new.depth();
                        items.edit(depth)[at] = new;
                    }
                    None => {
                        budget::steps((items.len() - at) / 32);
                        items.edit(0).remove(at);
                    }
                }
            }
            _ => return opt.fail(self, |value| Error::typ(value, COLLECTION).into()),
        }
        Ok(self)
    }

    fn map_range<'a, I: Iterator<Item = ValX<'a, Value>>>(
        self,
        range: Range<&Value>,
        opt: Opt,
        update: impl Fn(Value) -> I,
    ) -> ValX<'a, Value> {
        let span = match self.span(range) {
            Ok(span) => span,
            Err(error) => return opt.fail(self, |_| error.into()),
        };
        let middle = update(self.part(span.clone())).next().transpose()?.unwrap_or_default();
        Ok(((self.part(..span.start) + middle)? + self.part(span.end..))?)
    }

    fn as_bool(&self) -> bool {
        !matches!(self, Value::Null | Value::Boolean(false))
    }

    fn into_string(self) -> Value {
        if matches!(self, Value::String(_)) { self } else { Value::string(text::to_json(&self)) }
    }
}

/// Each position at which `items` has `run`, unless that is empty.
fn starts_of<'a>(run: &'a [Value], items: &'a [Value]) -> impl Iterator<Item = usize> {
    (0..items.len()).filter(move |&at| !run.is_empty() && items[at..].starts_with(run))
}

impl jaq_std::ValT for Value {
    fn into_seq<S: FromIterator<Value>>(self) -> Result<S, Value> {
        let Value::Array(items) = self else { return Err(self) };
        Ok(items.into_owned().into_iter().collect())
    }

    fn is_int(&self) -> bool {
        matches!(self, Value::Number(Num::Int(_) | Num::BigInt(_)))
    }

    fn as_isize(&self) -> Option<isize> {
        if let Value::Number(number) = self { number.as_isize() } else { None }
    }

    fn as_f64(&self) -> Option<f64> {
        let Value::Number(number) = self else { return None };
        jaq_json::Val::Num(counted(number).clone()).as_f64()
    }

    fn is_utf8_str(&self) -> bool {
        matches!(self, Value::String(_))
    }

    /// Whoever asks may build a value for each byte before any of them is counted.
    fn as_bytes(&self) -> Option<&[u8]> {
        let Value::String(bytes) = self else { return None };
        budget::steps(STEPS_FOR_A_TEXT + 4 * bytes.len());
        Some(bytes)
    }

    fn as_sub_str(&self, part: &[u8]) -> Value {
        Value::string(part)
    }

    fn from_utf8_bytes(bytes: impl AsRef<[u8]> + Send + 'static) -> Value {
        Value::string(bytes.as_ref())
    }
}
