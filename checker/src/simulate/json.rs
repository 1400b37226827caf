//! How a value, and a path into one, is written in a log.

use tlatrace_evaluator::pattern::{Key, Pattern, Reading};
use tlatrace_evaluator::value::Value;

/// How deep a logged value may nest. A tag triples the depth of the JSON, of which a reader takes 100 levels.
const MAX_DEPTH: usize = 30;
/// The longest key that is written into a path.
const MAX_KEY: usize = 200;

/// Plain JSON, or with `tagged`, ITF's. None if the value has more than `room` parts, or no log can hold it.
pub fn pattern(value: &Value, tagged: bool, mut room: usize, reading: &Reading) -> Option<Pattern> {
    write(value, tagged, &mut room, MAX_DEPTH, reading)
}

fn write(value: &Value, tagged: bool, room: &mut usize, depth: usize, reading: &Reading) -> Option<Pattern> {
    *room = room.checked_sub(1)?;
    let mut part = |value: &Value| write(value, tagged, room, depth.checked_sub(1)?, reading);
    Some(match value {
        Value::Lazy(_) => return None,
        Value::Set(members) if tagged => Pattern::Set(members.iter().map(part).collect::<Option<_>>()?),
        Value::Set(members) => Pattern::Array(members.iter().map(part).collect::<Option<_>>()?),
        Value::Seq(items) if tagged => Pattern::Tuple(items.iter().map(part).collect::<Option<_>>()?),
        Value::Seq(items) => Pattern::Array(items.iter().map(part).collect::<Option<_>>()?),
        Value::Map(map) => {
            let values = map.values().iter().map(&mut part).collect::<Option<Vec<_>>>()?;
            let plain = |key: &Value| word(value, key, reading).filter(|_| !tagged || matches!(key, Value::Name(_)));
            match map.domain().iter().map(plain).collect::<Option<Vec<_>>>() {
                Some(keys) => Pattern::Object(keys.into_iter().zip(values).collect()),
                None => {
                    let keys = map.domain().iter().map(part).collect::<Option<Vec<_>>>()?;
                    Pattern::Map(keys.into_iter().zip(values).collect())
                }
            }
        }
        scalar => Pattern::of(scalar),
    })
}

/// A function's key as an unquoted text, if that is read back as the same key.
fn word(function: &Value, key: &Value, reading: &Reading) -> Option<Key> {
    let text = key.as_text().map_or_else(|| key.abridged(MAX_KEY), |text| text.to_string());
    let word = Key::new(&text, reading.names);
    (!text.starts_with('#') && word.key_in(function).as_ref() == Some(key)).then_some(word)
}

/// The step of a path that leads to a function's key, and its text.
pub fn step(function: &Value, key: &Value, reading: &Reading) -> Option<(Key, String)> {
    let is_field = |text: &str| {
        text.starts_with(|first: char| first.is_ascii_alphabetic())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    match (key.as_text(), word(function, key, reading)) {
        (Some(text), _) if text.len() > MAX_KEY => None,
        (Some(text), Some(word)) if is_field(&text) => Some((word, format!(".{}", &*text))),
        (Some(text), _) => Some((Key::exact(key.clone()), format!("[{}]", quoted(&text)))),
        (None, word) => word.map(|word| (word, format!("[{key}]"))),
    }
}

/// A JSON string.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
