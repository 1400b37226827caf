//! Taking JSON apart one level at a time, into slices of its text.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess};
use serde_json::value::RawValue;

use super::{Parser, Reader, SeenKeys, Text, duplicate};
use crate::log::error::{LogError, Problem};

/// An object's keys, each with the text of its value.
type Members<'a> = Vec<(Cow<'a, str>, &'a str)>;

/// The members of an object, in order.
pub fn members(json: &str) -> Result<Members<'_>, Problem> {
    struct Object;
    impl<'de> Reader<'de> for Object {
        type Output = Members<'de>;
        const WANTED: &'static str = "a JSON object is expected here";

        fn object<A: MapAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<Self::Output, A::Error> {
            let (mut members, mut seen) = (Vec::new(), SeenKeys::default());
            while let Some((key, value)) = input.next_entry::<Text, &RawValue>()? {
                parser.lift(seen.add(&key))?;
                members.push((key.0, value.get()));
            }
            Ok(members)
        }
    }
    let parser = Parser::default();
    parser.read(json, |input| parser.seed(Object).deserialize(input))
}

/// The value of one of `members`.
pub fn member<'a>(members: &Members<'a>, key: &str) -> Option<&'a str> {
    members.iter().find(|(name, _)| name == key).map(|(_, value)| *value)
}

/// The items of an array, or `None` for anything else.
pub fn items(json: &str) -> Option<Vec<&str>> {
    Some(serde_json::from_str::<Vec<&RawValue>>(json).ok()?.into_iter().map(RawValue::get).collect())
}

/// The contents of a string, or `None` for anything else.
pub fn string(json: &str) -> Option<Cow<'_, str>> {
    json.starts_with('"').then(|| serde_json::from_str::<Text>(json).ok())?.map(|text| text.0)
}

/// A JSON pointer (RFC 6901).
#[derive(Clone)]
pub struct Pointer {
    text: String,
    steps: Vec<String>,
}

impl Pointer {
    pub fn new(flag: &str, text: &str) -> Result<Pointer, LogError> {
        let Some(path) = text.strip_prefix('/') else {
            let meant = text.trim_start_matches('.').replace('.', "/");
            return Err(LogError::new(format!("{flag} takes a JSON pointer, which starts with `/`"))
                .with_help(format!("did you mean `{flag} /{meant}`?")));
        };
        if path.split('~').skip(1).any(|escaped| !escaped.starts_with(['0', '1'])) {
            return Err(LogError::new(format!("{flag} takes a JSON pointer, in which `~` is `~0` and `/` is `~1`")));
        }
        let steps = path.split('/').map(|step| step.replace("~1", "/").replace("~0", "~")).collect();
        Ok(Pointer { text: text.to_owned(), steps })
    }

    /// The text of the value that this points at, unless it is absent or `null`.
    pub fn find<'a>(&self, mut json: &'a str) -> Result<Option<&'a str>, Problem> {
        let parser = Parser::default();
        for step in &self.steps {
            if !json.starts_with(['{', '[']) {
                return Ok(None);
            }
            match parser.read(json, |input| parser.seed(Step(step)).deserialize(input))? {
                Some(value) => json = value.get(),
                None => return Ok(None),
            }
        }
        Ok(Some(json).filter(|json| *json != "null"))
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

struct Step<'a>(&'a str);

impl<'de> Reader<'de> for Step<'_> {
    type Output = Option<&'de RawValue>;
    const WANTED: &'static str = "an object or an array is expected here";

    fn array<A: SeqAccess<'de>>(self, _: &Parser, mut input: A) -> Result<Self::Output, A::Error> {
        // An index has no sign and no leading zero.
        let wanted = self.0.parse::<usize>().ok().filter(|_| self.0 == "0" || !self.0.starts_with(['+', '0']));
        let (mut index, mut found) = (0, None);
        while let Some(item) = input.next_element()? {
            if wanted == Some(index) {
                found = Some(item);
            }
            index += 1;
        }
        Ok(found)
    }

    fn object<A: MapAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<Self::Output, A::Error> {
        let mut found = None;
        while let Some(Text(key)) = input.next_key()? {
            if key != self.0 {
                input.next_value::<IgnoredAny>()?;
            } else if found.replace(input.next_value()?).is_some() {
                return Err(parser.fail(duplicate(&key)));
            }
        }
        Ok(found)
    }
}
