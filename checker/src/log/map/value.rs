//! Records as jaq's values. jaq's own parser takes more than JSON, and lets a duplicate key hide another.

use std::borrow::Cow;

use jaq_core::{Error, ValR};
use jaq_json::{Map, Num, Val};
use jaq_std::ValT;
use serde::de::{DeserializeSeed, MapAccess, SeqAccess};

use crate::log::error::Problem;
use crate::log::json::{self, Parser, Reader, SeenKeys, Text};

pub struct Value;

impl<'de> Reader<'de> for Value {
    type Output = Val;
    const WANTED: &'static str = "a JSON value is expected here";
    const NUMBERS: bool = true;

    fn null(self) -> Result<Val, Problem> {
        Ok(Val::Null)
    }

    fn boolean(self, value: bool) -> Result<Val, Problem> {
        Ok(Val::Bool(value))
    }

    fn integer(self, value: i64) -> Result<Val, Problem> {
        Ok(Val::Num(Num::from_integral(value)))
    }

    fn number(self, text: &str) -> Result<Val, Problem> {
        json::check_digits(text.len())?;
        Ok(Val::Num(Num::from_str_radix(text, 10).unwrap_or_else(|| Num::Dec(text.to_owned().into()))))
    }

    fn string(self, text: Cow<'de, str>) -> Result<Val, Problem> {
        Ok(Val::from(text.into_owned()))
    }

    fn array<A: SeqAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<Val, A::Error> {
        std::iter::from_fn(|| input.next_element_seed(parser.seed(Value)).transpose()).collect()
    }

    fn object<A: MapAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<Val, A::Error> {
        let (mut members, mut seen) = (Map::default(), SeenKeys::default());
        while let Some(key) = input.next_key::<Text>()? {
            parser.lift(seen.add(&key))?;
            members.insert(Val::from(key.0.into_owned()), input.next_value_seed(parser.seed(Value))?);
        }
        Ok(Val::obj(members))
    }
}

/// `fromjson`. jaq's own has no limit on nesting, so a string in a log could overflow the stack.
pub fn from_json(text: &Val) -> ValR<Val> {
    let text = text.as_utf8_bytes().and_then(|bytes| str::from_utf8(bytes).ok());
    let (text, parser) = (text.ok_or_else(|| Error::str("fromjson needs a string"))?, Parser::default());
    let value = parser.read(text.trim_ascii(), |input| parser.seed(Value).deserialize(input));
    value.map_err(|problem| Error::str(format!("fromjson: {}", problem.in_record("", 0, b"").message)))
}
