//! A record's text without the values of its ignored keys, so that records which differ only in a timestamp are alike.
//!
//! The values are found by searching for their keys, which is quick and may be wrong. So the text of a decoded record
//! counts only if the parser has ignored every value that was cut. Any record with the same rest then means the same.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::value::RawValue;
use smallvec::SmallVec;

const MAX_KEYS: usize = 8;
/// Stands for a value. It is in no text.
const BLANK: u8 = 0xff;

/// The keys that the parser has ignored in a record, each with the text of its value.
pub type Ignored<'a> = SmallVec<[(Cow<'a, str>, &'a str); 4]>;

#[derive(Default)]
pub struct Blanks {
    /// Each finds a key in its quotes, and the colon.
    keys: Vec<Finder<'static>>,
    /// What was cut from the last record.
    cut: Vec<Range<usize>>,
    rest: Vec<u8>,
}

impl Blanks {
    /// Looks for the values to cut from a record.
    #[inline]
    pub fn cut(&mut self, json: &str) {
        self.cut.clear();
        self.cut.extend(self.keys.iter().filter_map(|key| {
            let after = &json[key.find(json.as_bytes())? + key.needle().len()..];
            let value = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(after)).ok()?;
            Some(place(value.get(), json))
        }));
        if self.cut.is_empty() {
            return;
        }
        self.cut.sort_unstable_by_key(|value| value.start);
        self.cut.dedup_by(|inner, outer| inner.start < outer.end);
        self.rest.clear();
        let mut kept = 0;
        for value in &self.cut {
            self.rest.extend_from_slice(&json.as_bytes()[kept..value.start]);
            self.rest.push(BLANK);
            kept = value.end;
        }
        self.rest.extend_from_slice(&json.as_bytes()[kept..]);
    }

    /// What is left of the record that was last cut.
    #[inline]
    pub fn rest<'a>(&'a self, json: &'a str) -> &'a [u8] {
        if self.cut.is_empty() { json.as_bytes() } else { &self.rest }
    }

    /// Whether only ignored values were cut from that record. Its ignored keys are looked for from now on.
    #[inline]
    pub fn confirm(&mut self, json: &str, ignored: &Ignored) -> bool {
        for (key, _) in ignored {
            let finds = |known: &Finder| known.needle()[1..known.needle().len() - 2] == *key.as_bytes();
            if self.keys.len() < MAX_KEYS && !self.keys.iter().any(finds) {
                self.keys.push(Finder::new(&format!("\"{key}\":")).into_owned());
            }
        }
        self.cut.iter().all(|cut| ignored.iter().any(|(_, value)| place(value, json) == *cut))
    }
}

fn place(part: &str, whole: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
