//! Logged values, read straight into patterns.

use std::borrow::Cow;

use num_bigint::BigInt;
use serde::de::{MapAccess, SeqAccess};
use tlatrace_evaluator::pattern::{Key, Pattern};
use tlatrace_evaluator::value::{Names, Value};

use crate::log::error::{Problem, excerpt};
use crate::log::json::{self, Decimal, Parser, Reader, SeenKeys, Text};

/// Reads any value.
#[derive(Clone, Copy)]
pub struct AnyValue(pub &'static Names);

impl<'de> Reader<'de> for AnyValue {
    type Output = Pattern;
    const WANTED: &'static str = "a JSON value is expected here";
    const NUMBERS: bool = true;

    fn null(self) -> Result<Pattern, Problem> {
        Ok(Pattern::Null)
    }

    #[inline]
    fn boolean(self, value: bool) -> Result<Pattern, Problem> {
        Ok(Pattern::Exact(value.into()))
    }

    #[inline]
    fn integer(self, value: i64) -> Result<Pattern, Problem> {
        Ok(Pattern::Exact(Value::Int(value)))
    }

    fn number(self, text: &str) -> Result<Pattern, Problem> {
        let Decimal { negative, digits, exponent } = Decimal::new(text);
        let Ok(zeros) = usize::try_from(exponent) else { return Ok(Pattern::Fraction(text.into())) };
        json::check_digits(digits.len() + zeros).map_err(|problem| problem.at(text))?;
        whole_number(&format!("{}0{digits}{}", if negative { "-" } else { "" }, "0".repeat(zeros)))
    }

    #[inline]
    fn string(self, text: Cow<'de, str>) -> Result<Pattern, Problem> {
        Ok(Pattern::Text(self.0.string(&text)))
    }

    fn array<A: SeqAccess<'de>>(self, parser: &Parser, input: A) -> Result<Pattern, A::Error> {
        List(self).array(parser, input).map(|items| Pattern::Array(items.into()))
    }

    fn object<A: MapAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<Pattern, A::Error> {
        let (mut members, mut seen) = (Vec::new(), SeenKeys::default());
        while let Some(key) = input.next_key::<Text>()? {
            parser.lift(seen.add(&key))?;
            if let "#set" | "#tup" | "#map" | "#bigint" | "#unserializable" = &*key.0 {
                let tagged = self.tagged(&key.0, parser, &mut input)?;
                if !members.is_empty() || input.next_key::<Text>()?.is_some() {
                    let message = format!("`{}` must be the only key of its object", key.0);
                    return Err(parser.fail(Problem::new(message).at(&*key.0)));
                }
                return Ok(tagged);
            }
            members.push((Key::new(&key.0, self.0), input.next_value_seed(parser.seed(self))?));
        }
        Ok(Pattern::Object(members.into()))
    }
}

impl AnyValue {
    fn tagged<'de, A: MapAccess<'de>>(self, tag: &str, parser: &Parser, input: &mut A) -> Result<Pattern, A::Error> {
        let wrong = |wanted: &str| Problem::new(format!("`{tag}` {wanted}")).at(tag);
        let pattern = match tag {
            "#unserializable" => Err(wrong("stands for a value that the trace does not give")),
            "#bigint" => {
                let digits = json::string(input.next_value::<&serde_json::value::RawValue>()?.get());
                digits.ok_or_else(|| wrong("takes a string of digits")).and_then(|digits| whole_number(&digits))
            }
            _ => match (tag, input.next_value_seed(parser.seed(self))?) {
                ("#set", Pattern::Array(items)) => Ok(Pattern::Set(items)),
                ("#tup", Pattern::Array(items)) => Ok(Pattern::Tuple(items)),
                (_, Pattern::Array(items)) => {
                    let pairs = items.into_iter().map(pair).collect::<Option<_>>();
                    pairs.map(Pattern::Map).ok_or_else(|| wrong("takes an array of `[key, value]` pairs"))
                }
                _ => Err(wrong("takes an array")),
            },
        };
        parser.lift(pattern)
    }
}

fn pair(pattern: Pattern) -> Option<(Pattern, Pattern)> {
    let Pattern::Array(items) = pattern else { return None };
    <[Pattern; 2]>::try_from(items.into_vec()).ok().map(Into::into)
}

fn whole_number(text: &str) -> Result<Pattern, Problem> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    json::check_digits(digits.trim_start_matches('0').len())?;
    let value = || text.parse::<i64>().map(Value::Int).ok().or_else(|| text.parse::<BigInt>().ok().map(Value::from));
    let value = digits.bytes().all(|digit| digit.is_ascii_digit()).then(value).flatten();
    value.map(Pattern::Exact).ok_or_else(|| Problem::new(format!("`{}` is not an integer", excerpt(text))).at(text))
}

/// Reads an array of values.
pub struct List(pub AnyValue);

impl<'de> Reader<'de> for List {
    type Output = Vec<Pattern>;
    const WANTED: &'static str = "an array is expected here";

    fn array<A: SeqAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<Vec<Pattern>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = input.next_element_seed(parser.seed(self.0))? {
            items.push(item);
        }
        Ok(items)
    }
}
