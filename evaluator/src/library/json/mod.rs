//! Json.

mod read;
mod write;

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use self::read::Reader;
pub use self::write::to_json;
use super::arguments::{function_len, sequence, wrong};
use super::files::{self, ensure_writable, open, read, unreadable, unwritable};
use super::{Builtin, Call, Effect};
use crate::error::{Error, Result};
use crate::limits;
use crate::value::Value;

pub(super) static JSON: &[Builtin] = &[
    Builtin::general("ToJson", &[0], |call| Ok(call.string(&to_json(&call.value(0)?)?))),
    Builtin::general("ToJsonArray", &[0], to_array),
    Builtin::general("ToJsonObject", &[0], to_object),
    Builtin::general("JsonSerialize", &[0, 0], serialize).effect(Effect::Once),
    Builtin::general("ndJsonSerialize", &[0, 0], serialize_lines).effect(Effect::Once),
    Builtin::general("JsonDeserialize", &[0], deserialize).effect(Effect::Once),
    Builtin::general("ndJsonDeserialize", &[0], deserialize_lines).effect(Effect::Once),
];

/// One line for each element of a sequence.
pub(super) fn lines(operator: &str, elements: &Value) -> Result<String> {
    sequence(operator, elements)?.iter().map(|element| Ok(to_json(element)? + "\n")).collect()
}

fn to_array(call: &dyn Call) -> Result<Value> {
    let value = call.value(0)?;
    if !matches!(value, Value::Seq(_) | Value::Map(_) | Value::Set(_)) {
        return Err(wrong("ToJsonArray", "a sequence or a finite set", &value));
    }
    Ok(call.string(&to_json(&value)?))
}

/// The keys of a sequence count from 0.
fn to_object(call: &dyn Call) -> Result<Value> {
    let value = call.value(0)?;
    function_len("ToJsonObject", &value)?;
    let Value::Seq(seq) = &value else { return Ok(call.string(&to_json(&value)?)) };
    let members = seq.iter().enumerate().map(|(offset, element)| Ok(format!("\"{offset}\":{}", to_json(element)?)));
    Ok(call.string(&format!("{{{}}}", members.collect::<Result<Vec<_>>>()?.join(","))))
}

fn save(path: &str, contents: &str) -> Result<Value> {
    ensure_writable(path)?;
    Path::new(path).parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| unwritable(path, error))?;
    files::write(fs::File::options().write(true).create(true).truncate(true), path, contents).map(|()| Value::True)
}

fn serialize(call: &dyn Call) -> Result<Value> {
    let value = call.value(1)?;
    function_len("JsonSerialize", &value)?;
    save(&call.text("JsonSerialize", 0)?, &to_json(&value)?)
}

fn serialize_lines(call: &dyn Call) -> Result<Value> {
    save(&call.text("ndJsonSerialize", 0)?, &lines("ndJsonSerialize", &call.value(1)?)?)
}

fn deserialize(call: &dyn Call) -> Result<Value> {
    let path = call.text("JsonDeserialize", 0)?;
    Reader::new(call.names()).document(&read(&path)?).map_err(|error| malformed(&path, 0, &error))
}

/// Blank lines are skipped. Any other line that is not JSON, such as a last one cut short, is an error.
fn deserialize_lines(call: &dyn Call) -> Result<Value> {
    let path = call.text("ndJsonDeserialize", 0)?;
    let mut file = BufReader::new(open(&path)?);
    let (mut reader, mut line, mut values) = (Reader::new(call.names()), String::new(), Vec::new());
    for lines_before in 0.. {
        limits::poll()?;
        line.clear();
        let length = file.by_ref().take(files::MAX_READ_BYTES + 1).read_line(&mut line);
        if length.map_err(|error| unreadable(&path, error))? == 0 {
            break;
        }
        files::check_read(&path, &line)?;
        let text = line.trim_ascii_end();
        if !text.is_empty() {
            values.push(reader.document(text).map_err(|error| malformed(&path, lines_before, &error))?);
        }
    }
    Ok(Value::tuple(values))
}

fn malformed(path: &str, lines_before: usize, error: &serde_json::Error) -> Error {
    let message = error.to_string();
    let reason = message.rsplit_once(" at line ").map_or(message.as_str(), |(reason, _)| reason);
    let (line, column) = (lines_before + error.line(), error.column());
    Error::new(format!("cannot read the JSON in {path:?}, at line {line}, column {column}: {reason}"))
}
