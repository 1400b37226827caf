//! Reading JSON with serde_json straight into the types that need it.

mod number;
mod raw;

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::de::StrRead;
use serde_json::value::RawValue;

pub(super) use self::number::{Decimal, MAX_DIGITS, check_digits};
pub(super) use self::raw::{Pointer, items, member, members, string};
use super::error::{Problem, excerpt};

/// How deeply arrays and objects may nest.
pub(super) const MAX_DEPTH: u32 = 100;

/// Makes something of one JSON value. A kind of value whose method is left out is an error.
pub(super) trait Reader<'de>: Sized {
    type Output;
    /// The error for a value of the wrong kind.
    const WANTED: &'static str;
    /// Whether it reads numbers, and so may need their text.
    const NUMBERS: bool = false;

    fn null(self) -> Result<Self::Output, Problem> {
        Err(Problem::new(Self::WANTED))
    }
    fn boolean(self, _: bool) -> Result<Self::Output, Problem> {
        Err(Problem::new(Self::WANTED))
    }
    fn integer(self, _: i64) -> Result<Self::Output, Problem> {
        Err(Problem::new(Self::WANTED))
    }
    /// Any number that `integer` does not get, as written.
    fn number(self, _: &str) -> Result<Self::Output, Problem> {
        Err(Problem::new(Self::WANTED))
    }
    fn string(self, _: Cow<'de, str>) -> Result<Self::Output, Problem> {
        Err(Problem::new(Self::WANTED))
    }
    fn array<A: SeqAccess<'de>>(self, parser: &Parser, _: A) -> Result<Self::Output, A::Error> {
        Err(parser.fail(Problem::new(Self::WANTED)))
    }
    fn object<A: MapAccess<'de>>(self, parser: &Parser, _: A) -> Result<Self::Output, A::Error> {
        Err(parser.fail(Problem::new(Self::WANTED)))
    }
}

/// Runs readers, and carries their problems past serde's own error type.
///
/// serde_json rounds a number that is not a 64-bit integer, and gives its text only if asked beforehand, which costs
/// a second pass. So the parser starts without asking, and starts again with `exact` once it meets such a number.
#[derive(Default)]
pub(super) struct Parser {
    exact: Cell<bool>,
    depth: Cell<u32>,
    problem: Cell<Option<Problem>>,
}

impl Parser {
    /// Reads all of `text` with `attempt`, which may run twice.
    #[inline]
    pub fn read<'de, T>(
        &self,
        text: &'de str,
        mut attempt: impl FnMut(&mut serde_json::Deserializer<StrRead<'de>>) -> serde_json::Result<T>,
    ) -> Result<T, Problem> {
        loop {
            let mut input = serde_json::Deserializer::from_str(text);
            let error = match attempt(&mut input).and_then(|output| input.end().map(|()| output)) {
                Ok(output) => return Ok(output),
                Err(error) => error,
            };
            let problem = self.problem.take();
            if self.exact.replace(true) {
                // A record that is not JSON at all says so, whatever its first half seems to mean.
                let malformed = syntax_problem(text.as_bytes());
                return Err(malformed.or(problem).unwrap_or_else(|| describe(text.as_bytes(), &error)));
            }
        }
    }

    /// What serde needs to run `reader` on the next value.
    pub fn seed<R>(&self, reader: R) -> Seed<'_, R> {
        Seed { parser: self, reader }
    }

    #[cold]
    pub fn fail<E: de::Error>(&self, problem: Problem) -> E {
        self.problem.set(Some(problem));
        E::custom("")
    }

    #[inline]
    pub fn lift<T, E: de::Error>(&self, result: Result<T, Problem>) -> Result<T, E> {
        result.map_err(|problem| self.fail(problem))
    }

    #[inline]
    fn nested<T, E: de::Error>(&self, read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let depth = self.depth.get();
        if depth == MAX_DEPTH {
            return Err(self.fail(too_deep()));
        }
        self.depth.set(depth + 1);
        let result = read();
        self.depth.set(depth);
        result
    }
}

pub(super) struct Seed<'p, R> {
    parser: &'p Parser,
    reader: R,
}

impl<'de, R: Reader<'de>> DeserializeSeed<'de> for Seed<'_, R> {
    type Value = R::Output;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<R::Output, D::Error> {
        if !(R::NUMBERS && self.parser.exact.get()) {
            return input.deserialize_any(self);
        }
        let text = <&RawValue>::deserialize(input)?.get();
        if !is_number(text) {
            return serde_json::Deserializer::from_str(text).deserialize_any(self).map_err(de::Error::custom);
        }
        self.parser.lift(match text.parse() {
            Ok(integer) => self.reader.integer(integer),
            Err(_) => self.reader.number(text),
        })
    }
}

impl<'de, R: Reader<'de>> Visitor<'de> for Seed<'_, R> {
    type Value = R::Output;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }
    fn visit_unit<E: de::Error>(self) -> Result<R::Output, E> {
        self.parser.lift(self.reader.null())
    }
    fn visit_bool<E: de::Error>(self, value: bool) -> Result<R::Output, E> {
        self.parser.lift(self.reader.boolean(value))
    }
    #[inline]
    fn visit_i64<E: de::Error>(self, value: i64) -> Result<R::Output, E> {
        self.parser.lift(self.reader.integer(value))
    }
    #[inline]
    fn visit_u64<E: de::Error>(self, value: u64) -> Result<R::Output, E> {
        match i64::try_from(value) {
            Ok(value) => self.visit_i64(value),
            Err(_) => self.parser.lift(self.reader.number(&value.to_string())),
        }
    }
    /// A reader of numbers gets here only on the first attempt.
    fn visit_f64<E: de::Error>(self, _: f64) -> Result<R::Output, E> {
        Err(self.parser.fail(Problem::new(R::WANTED)))
    }
    #[inline]
    fn visit_borrowed_str<E: de::Error>(self, value: &'de str) -> Result<R::Output, E> {
        self.parser.lift(self.reader.string(Cow::Borrowed(value)))
    }
    fn visit_str<E: de::Error>(self, value: &str) -> Result<R::Output, E> {
        self.parser.lift(self.reader.string(Cow::Owned(value.to_owned())))
    }
    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<R::Output, A::Error> {
        self.parser.nested(|| self.reader.array(self.parser, items))
    }
    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<R::Output, A::Error> {
        self.parser.nested(|| self.reader.object(self.parser, members))
    }
}

/// A string, borrowed unless it has escapes.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// The keys of one object so far, to refuse a duplicate.
#[derive(Default)]
pub(super) struct SeenKeys<'a> {
    /// Most objects have only a few keys, none with an escape, and these need no allocation.
    few: [&'a str; 8],
    count: usize,
    others: Option<FxHashSet<Cow<'a, str>>>,
}

impl<'a> SeenKeys<'a> {
    #[inline]
    pub fn add(&mut self, Text(key): &Text<'a>) -> Result<(), Problem> {
        let is_new = !self.few[..self.count].contains(&&**key)
            && match key {
                Cow::Borrowed(key) if self.count < self.few.len() && self.others.is_none() => {
                    self.few[self.count] = key;
                    self.count += 1;
                    true
                }
                _ => self.others.get_or_insert_default().insert(key.clone()),
            };
        if is_new { Ok(()) } else { Err(duplicate(key)) }
    }
}

pub(super) fn duplicate(key: &str) -> Problem {
    Problem::new(format!("the key `{}` appears twice", excerpt(key))).at(key)
}

fn too_deep() -> Problem {
    Problem::new(format!("the record nests more than {MAX_DEPTH} levels deep"))
}

pub(super) fn is_number(json: &str) -> bool {
    matches!(json.as_bytes().first(), Some(b'-' | b'0'..=b'9'))
}

#[inline]
pub(super) fn utf8(bytes: &[u8]) -> Result<&str, Problem> {
    str::from_utf8(bytes)
        .map_err(|error| Problem::new("the record is not UTF-8").at(&bytes[error.valid_up_to()..][..1]))
}

/// Why `text` is not one JSON value, if it is not.
pub(super) fn syntax_problem(text: &[u8]) -> Option<Problem> {
    serde_json::from_slice::<de::IgnoredAny>(text).err().map(|error| describe(text, &error))
}

/// Whether more text could make `text` a JSON value.
pub(super) fn is_cut_short(text: &[u8]) -> bool {
    // serde_json calls a number that ends at its sign, point or `e` invalid rather than unfinished.
    let ends_early = |text: &[u8]| serde_json::from_slice::<de::IgnoredAny>(text).is_err_and(|error| error.is_eof());
    ends_early(text) || ends_early(&[text, b"0"].concat())
}

pub(super) fn text_after_object() -> Problem {
    Problem::new("there is text after the record's object").help("a line may have text before its object only")
}

fn describe(text: &[u8], error: &serde_json::Error) -> Problem {
    if is_cut_short(text) {
        return Problem::new("the record is cut short").at(&text[text.len().saturating_sub(1)..]);
    }
    let lines = text.split_inclusive(|&byte| byte == b'\n').take(error.line().saturating_sub(1));
    let offset = (lines.map(<[u8]>::len).sum::<usize>() + error.column()).min(text.len());
    let start = offset.saturating_sub(1);
    if serde_json::from_slice::<de::IgnoredAny>(&text[..start]).is_ok() {
        return text_after_object().at(&text[start..]);
    }
    let message = error.to_string();
    let reason = message.split(" at line ").next().unwrap_or_default();
    Problem::new(format!("the record is not valid JSON: {reason}")).at(&text[start..offset])
}
