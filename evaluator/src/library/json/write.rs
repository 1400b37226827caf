//! Values to JSON: sequences and sets are arrays, other functions are objects, and model values are strings.

use crate::error::{Error, Result};
use crate::library::sequences::{check_length, whole_text};
use crate::limits;
use crate::value::Value;

/// How deeply a value can nest. It is the reader's limit too.
pub(super) const MAX_DEPTH: usize = 128;

/// The JSON text of a value, as `ToJson` gives it.
pub fn to_json(value: &Value) -> Result<String> {
    let mut json = String::new();
    write(&mut json, value, 0)?;
    Ok(json)
}

fn write(json: &mut String, value: &Value, depth: usize) -> Result<()> {
    limits::poll()?;
    check_length("ToJson", json.len())?;
    if depth > MAX_DEPTH {
        return Err(Error::new(format!("a value nested more than {MAX_DEPTH} deep cannot be written as JSON")));
    }
    let element = |json: &mut String, element: &Value| write(json, element, depth + 1);
    match value {
        Value::False => json.push_str("false"),
        Value::True => json.push_str("true"),
        Value::Int(_) | Value::Big(_) => json.push_str(&value.to_string()),
        Value::Name(_) | Value::Short(_) | Value::Text(_) | Value::Model(_) => quote(json, value)?,
        Value::Seq(seq) => list(json, ['[', ']'], seq.iter(), element)?,
        Value::Set(_) | Value::Lazy(_) => list(json, ['[', ']'], value.as_set()?.iter(), element)?,
        Value::Map(_) => list(json, ['{', '}'], value.entries()?, |json, (key, value)| {
            quote(json, &key)?;
            json.push(':');
            element(json, value)
        })?,
    }
    Ok(())
}

/// A string's text, or how any other value is printed.
fn quote(json: &mut String, value: &Value) -> Result<()> {
    let text = value.as_text().map_or_else(|| whole_text("ToJson", value), |text| Ok(String::from(&*text)))?;
    json.push_str(&serde_json::Value::String(text).to_string());
    Ok(())
}

fn list<T>(
    json: &mut String,
    [open, close]: [char; 2],
    items: impl Iterator<Item = T>,
    write: impl Fn(&mut String, T) -> Result<()>,
) -> Result<()> {
    json.push(open);
    for (index, item) in items.enumerate() {
        if index > 0 {
            json.push(',');
        }
        write(json, item)?;
    }
    json.push(close);
    Ok(())
}
