//! Writing values and patterns the way a log has them.

use super::{Key, Pattern};
use crate::limits::with_stack;
use crate::value::{Value, abridge, write_list};
use std::fmt::{self, Display, Formatter};

impl Pattern {
    /// How a log would write this value. A lazy value that cannot be listed stays exact.
    pub fn of(value: &Value) -> Pattern {
        with_stack(|| match value.listed().unwrap_or(value) {
            Value::Model(name) => Pattern::Text(Value::Name(*name)),
            string @ (Value::Name(_) | Value::Short(_) | Value::Text(_)) => Pattern::Text(string.clone()),
            Value::Seq(seq) => Pattern::Array(seq.iter().map(Pattern::of).collect()),
            Value::Set(set) => Pattern::Array(set.iter().map(Pattern::of).collect()),
            Value::Map(map) => {
                let keys = map.domain().iter().cloned().map(Key::exact);
                Pattern::Object(keys.zip(map.values().iter().map(Pattern::of)).collect())
            }
            other => Pattern::Exact(other.clone()),
        })
    }

    /// The pattern's JSON, cut after `max_chars` characters.
    pub fn abridged(&self, max_chars: usize) -> String {
        abridge(self, max_chars)
    }
}

fn write_string(out: &mut Formatter<'_>, text: &str) -> fmt::Result {
    out.write_str(&serde_json::to_string(text).map_err(|_| fmt::Error)?)
}

fn write_object<K: Display, T>(
    out: &mut Formatter<'_>,
    entries: impl Iterator<Item = (K, T)>,
    write_value: fn(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    write_list(out, ["{", ", ", "}"], entries, |out, (key, value)| {
        write_string(out, &key.to_string())?;
        out.write_str(": ")?;
        write_value(out, value)
    })
}

fn write_exact(out: &mut Formatter<'_>, value: &Value) -> fmt::Result {
    match value.listed().unwrap_or(value) {
        Value::False | Value::True => write!(out, "{}", value.is(&Value::True)),
        Value::Int(_) | Value::Big(_) => write!(out, "{value}"),
        Value::Seq(seq) => write_list(out, ["[", ", ", "]"], seq, write_exact),
        Value::Set(set) => write_list(out, ["[", ", ", "]"], set, write_exact),
        Value::Map(map) => {
            write_object(out, map.domain().iter().cloned().map(Key::exact).zip(map.values()), write_exact)
        }
        _ => match value.as_text() {
            Some(text) => write_string(out, &text),
            None => write_string(out, &value.to_string()),
        },
    }
}

fn write_pattern(out: &mut Formatter<'_>, pattern: &Pattern) -> fmt::Result {
    match pattern {
        Pattern::Exact(value) | Pattern::Text(value) => write_exact(out, value),
        Pattern::Null => out.write_str("null"),
        Pattern::Fraction(text) => out.write_str(text),
        Pattern::Array(items) => write_list(out, ["[", ", ", "]"], items, write_pattern),
        Pattern::Object(entries) => write_object(out, entries.iter().map(|(key, value)| (key, value)), write_pattern),
        Pattern::Set(items) => write_list(out, ["{\"#set\": [", ", ", "]}"], items, write_pattern),
        Pattern::Tuple(items) => write_list(out, ["{\"#tup\": [", ", ", "]}"], items, write_pattern),
        Pattern::Map(entries) => {
            write_list(out, ["{\"#map\": [", ", ", "]}"], entries, |out, (key, value)| write!(out, "[{key}, {value}]"))
        }
        Pattern::Length(length) => write!(out, "{{\"#length\": {length}}}"),
        // JSON cannot tell the readings of one edit apart.
        Pattern::OneOf(choices) => write_pattern(out, choices.first().unwrap_or(&Pattern::Null)),
    }
}

impl Display for Pattern {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write_pattern(out, self)
    }
}
