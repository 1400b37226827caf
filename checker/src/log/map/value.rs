//! Records as jaq's values. jaq's own parser takes more than JSON, and lets a duplicate key hide another.

use std::borrow::Cow;

use jaq_json::{Map, Num, Val};
use serde::de::{MapAccess, SeqAccess};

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
