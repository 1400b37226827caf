//! A filter's values from JSON text, and back. jaq's own parser takes more than JSON, and lets one key hide another.

use std::borrow::Cow;
use std::fmt;
use std::io::Write;

use jaq_json::Num;
use serde::de::{DeserializeSeed, MapAccess, SeqAccess};

use super::budget;
use super::value::{Members, Value, counted};
use crate::log::error::Problem;
use crate::log::json::{self, Parser, Reader, Text};

/// Reads one JSON value by the rules of a record.
pub fn read(parser: &Parser, text: &str) -> Result<Value, Problem> {
    parser.read(text, |input| parser.seed(AnyValue).deserialize(input))
}

/// An integer, or a fraction that keeps its digits until something computes with it.
pub fn number(text: &str) -> Value {
    let number = Num::from_str_radix(text, 10).unwrap_or_else(|| Num::Dec(text.to_owned().into()));
    count_conversion(&number);
    Value::Number(number)
}

/// Converting between binary and decimal takes quadratic time.
fn count_conversion(number: &Num) {
    if let Num::BigInt(big) = counted(number) {
        budget::steps((big.bits() as usize / 256).pow(2));
    }
}

struct AnyValue;

impl<'de> Reader<'de> for AnyValue {
    type Output = Value;
    const WANTED: &'static str = "a JSON value is expected here";
    const NUMBERS: bool = true;

    fn null(self) -> Result<Value, Problem> {
        Ok(Value::Null)
    }

    fn boolean(self, value: bool) -> Result<Value, Problem> {
        Ok(value.into())
    }

    fn integer(self, value: i64) -> Result<Value, Problem> {
        Ok(Value::Number(Num::from_integral(value)))
    }

    fn number(self, text: &str) -> Result<Value, Problem> {
        json::check_digits(text.len()).map(|()| number(text))
    }

    fn string(self, text: Cow<'de, str>) -> Result<Value, Problem> {
        Ok(text.into_owned().into())
    }

    fn array<A: SeqAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| input.next_element_seed(parser.seed(AnyValue)).transpose()).collect()
    }

    fn object<A: MapAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<Value, A::Error> {
        // Most records have a few keys, and growing twice on the way there is slow.
        let mut members = Members::with_capacity_and_hasher(7, Default::default());
        while let Some(Text(key)) = input.next_key()? {
            if members.insert(Value::string(key.as_bytes()), input.next_value_seed(parser.seed(AnyValue))?).is_some() {
                return Err(parser.fail(json::duplicate(&key)));
            }
        }
        Ok(Value::object(members))
    }
}

/// Adds a value's JSON to `out`, whose bytes from `start` on count towards the limit on a text.
pub fn write(value: &Value, out: &mut Vec<u8>, start: usize) {
    budget::text(out.len() - start, if let Value::String(bytes) = value { bytes.len() } else { 0 });
    match value {
        Value::Null => out.extend(b"null"),
        Value::Boolean(truth) => out.extend(if *truth { &b"true"[..] } else { b"false" }),
        Value::Number(Num::Int(number)) => serde_json::to_writer(out, number).expect(INFALLIBLE),
        Value::Number(number) => {
            count_conversion(number);
            write!(out, "{number}").expect(INFALLIBLE);
        }
        Value::String(bytes) => match str::from_utf8(bytes) {
            Ok(text) => serde_json::to_writer(out, text).expect(INFALLIBLE),
            // No reader takes these bytes, so nothing in them needs an escape.
            Err(_) => out.extend([b"\"", &bytes[..], b"\""].concat()),
        },
        Value::Array(items) => list(out, *b"[]", items.iter(), |out, item| write(item, out, start)),
        Value::Object(members) => list(out, *b"{}", members.iter(), |out, (key, value)| {
            write(key, out, start);
            out.push(b':');
            write(value, out, start);
        }),
    }
}

const INFALLIBLE: &str = "writing to memory cannot fail";

fn list<T>(out: &mut Vec<u8>, [open, close]: [u8; 2], items: impl Iterator<Item = T>, write: impl Fn(&mut Vec<u8>, T)) {
    out.push(open);
    for (index, item) in items.enumerate() {
        out.extend((index > 0).then_some(b','));
        write(out, item);
    }
    out.push(close);
}

pub fn to_json(value: &Value) -> Vec<u8> {
    let mut text = Vec::new();
    write(value, &mut text, 0);
    text
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&String::from_utf8_lossy(&to_json(self)))
    }
}
