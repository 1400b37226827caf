//! IOUtils and CSV. Paths are relative to the working directory, as in TLC.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;

use regex_lite::Regex;

use super::arguments::{record, sequence, text, wrong};
use super::builtin::refused;
use super::integers::parse_integer;
use super::sequences::whole_text;
use super::{Builtin, Call, Effect, json};
use crate::error::{Error, Result};
use crate::value::Value;
use crate::{inputs, limits};

/// The most of a file that is held as text: all of it, or a line of it.
pub(super) const MAX_READ_BYTES: u64 = 1 << 30;

pub(super) static IO_UTILS: &[Builtin] = &[
    Builtin::general("Serialize", &[0, 0, 0], serialize).effect(Effect::Once),
    Builtin::general("Deserialize", &[0, 0], deserialize).effect(Effect::Once),
    Builtin::general("IOEnv", &[], environment).effect(Effect::Once),
    Builtin::unary("atoi", atoi),
    refused!("IOSerialize", &[0, 0, 0], "it writes TLC's own binary format; `JsonSerialize` writes JSON"),
    refused!("IODeserialize", &[0, 0], "it reads TLC's own binary format; `JsonDeserialize` reads JSON"),
    refused!("IOExec", &[0], "a spec cannot run commands"),
    refused!("IOEnvExec", &[0, 0], "a spec cannot run commands"),
    refused!("IOExecTemplate", &[0, 0], "a spec cannot run commands"),
    refused!("IOEnvExecTemplate", &[0, 0, 0], "a spec cannot run commands"),
];

pub(super) static CSV: &[Builtin] = &[
    Builtin::general("CSVWrite", &[0, 0, 0], csv_write).effect(Effect::Once),
    Builtin::general("CSVWriteRecord", &[0, 0, 0, 0], csv_write_record).effect(Effect::Once),
    Builtin::general("CSVRead", &[0, 0, 0], csv_read).effect(Effect::Once),
    Builtin::general("CSVRecords", &[0], |call| Ok(csv_text(&call.text("CSVRecords", 0)?)?.lines().count().into()))
        .effect(Effect::Once),
];

pub(super) fn unreadable(path: &str, error: io::Error) -> Error {
    Error::new(format!("cannot read {path:?}: {error}"))
}

pub(super) fn unwritable(path: &str, error: io::Error) -> Error {
    Error::new(format!("cannot write {path:?}: {error}"))
}

fn environment(call: &dyn Call) -> Result<Value> {
    let string = |text: std::ffi::OsString| call.string(&text.to_string_lossy());
    Ok(Value::from_entries(std::env::vars_os().map(|(name, value)| (string(name), string(value))).collect()))
}

fn atoi(value: &Value) -> Result<Value> {
    parse_integer(&text("atoi", value)?, 10).ok_or_else(|| wrong("atoi", "an integer written in decimal", value))
}

/// The `format` of an options record, once its `charset` is known to be one that we write.
fn format_of(call: &dyn Call, operator: &str, options: &Value) -> Result<String> {
    let charset = options.apply(&call.string("charset"))?;
    if !["UTF-8", "UTF8"].contains(&text(operator, &charset)?.to_uppercase().as_str()) {
        return Err(wrong(operator, "the charset \"UTF-8\"", &charset));
    }
    text(operator, &options.apply(&call.string("format"))?)
}

/// Java's `StandardOpenOption`s.
fn open_options(names: &Value) -> Result<OpenOptions> {
    let mut options = OpenOptions::new();
    let names = sequence("Serialize", names)?;
    options.write(true).create(names.is_empty()).truncate(names.is_empty());
    for name in names.iter() {
        match text("Serialize", name)?.as_str() {
            "CREATE" => options.create(true),
            "CREATE_NEW" => options.create_new(true),
            "APPEND" => options.append(true),
            "TRUNCATE_EXISTING" => options.truncate(true),
            "WRITE" | "SPARSE" | "SYNC" | "DSYNC" => &mut options,
            _ => return Err(wrong("Serialize", "an option for opening a file to write", name)),
        };
    }
    Ok(options)
}

pub(super) fn ensure_writable(path: &str) -> Result<()> {
    inputs::ensure_writable(Path::new(path)).map_err(|error| unwritable(path, error))
}

pub(super) fn write(options: &OpenOptions, path: &str, contents: &str) -> Result<()> {
    ensure_writable(path)?;
    let written = options.open(path).and_then(|mut file| file.write_all(contents.as_bytes()));
    written.map_err(|error| unwritable(path, error))
}

/// The text formats report a failure in their result, as a command would.
fn exit_record(call: &dyn Call, outcome: Result<String>) -> Value {
    let (status, output, errors) = match &outcome {
        Ok(output) => (0, output.as_str(), ""),
        Err(error) => (1, "", error.message()),
    };
    let (output, errors) = (call.string(output), call.string(errors));
    record(call.names(), [("exitValue", Value::Int(status)), ("stdout", output), ("stderr", errors)])
}

fn serialize(call: &dyn Call) -> Result<Value> {
    const NAME: &str = "Serialize";
    let (payload, path, options) = (call.value(0)?, call.value(1)?, call.value(2)?);
    // A refusal must not hide in the result, as the failures of a text format do.
    ensure_writable(&text(NAME, &path)?)?;
    let write_out = |contents: &str| {
        write(&open_options(&options.apply(&call.string("openOptions"))?)?, &text(NAME, &path)?, contents)
    };
    match format_of(call, NAME, &options)?.as_str() {
        "NDJSON" => write_out(&json::lines(NAME, &payload)?).map(|()| Value::True),
        "TXT" => {
            let written = text(NAME, &payload).and_then(|contents| write_out(&contents));
            Ok(exit_record(call, written.map(|()| "Finish writing to the file with success!".into())))
        }
        other => Err(wrong(NAME, "the format \"TXT\" or \"NDJSON\"", &call.string(other))),
    }
}

fn deserialize(call: &dyn Call) -> Result<Value> {
    const NAME: &str = "Deserialize";
    let (path, format) = (call.value(0)?, format_of(call, NAME, &call.value(1)?)?);
    if format != "TXT" {
        return Err(wrong(NAME, "the format \"TXT\"", &call.string(&format)));
    }
    Ok(exit_record(call, text(NAME, &path).and_then(|path| read(&path))))
}

pub(super) fn open(path: &str) -> Result<File> {
    inputs::note_data(Path::new(path));
    File::open(path).map_err(|error| unreadable(path, error))
}

pub(super) fn read(path: &str) -> Result<String> {
    let text = io::read_to_string(open(path)?.take(MAX_READ_BYTES + 1)).map_err(|error| unreadable(path, error))?;
    check_read(path, &text).map(|()| text)
}

pub(super) fn check_read(path: &str, text: &str) -> Result<()> {
    if text.len() as u64 > MAX_READ_BYTES {
        return Err(unreadable(path, io::Error::other(format!("it passes the limit of {} GiB", MAX_READ_BYTES >> 30))));
    }
    Ok(())
}

fn append_line(path: &str, line: String) -> Result<Value> {
    write(OpenOptions::new().create(true).append(true), path, &(line + "\n")).map(|()| Value::True)
}

fn csv_write(call: &dyn Call) -> Result<Value> {
    let fields = call.sequence("CSVWrite", 1)?;
    let fields = fields.iter().map(|field| whole_text("CSVWrite", field)).collect::<Result<Vec<_>>>()?;
    let template = call.text("CSVWrite", 0)?;
    let unusable = || wrong("CSVWrite", "a template with `%s` or `%1$s` for its values", &call.string(&template));
    append_line(&call.text("CSVWrite", 2)?, fill(&template, &fields).ok_or_else(unusable)?)
}

/// The part of Java's `String.format` that templates use: `%s`, `%2$s`, `%n` and `%%`.
fn fill(mut template: &str, fields: &[String]) -> Option<String> {
    let (mut line, mut in_order) = (String::new(), fields.iter());
    while let Some((literal, rest)) = template.split_once('%') {
        let (directive, rest) = rest.split_at(rest.find(['s', 'n', '%'])? + 1);
        line += literal;
        line += match directive {
            "%" => "%",
            "n" => "\n",
            "s" => in_order.next()?,
            _ => fields.get(directive.strip_suffix("$s")?.parse::<usize>().ok()?.checked_sub(1)?)?,
        };
        template = rest;
    }
    Some(line + template)
}

fn csv_write_record(call: &dyn Call) -> Result<Value> {
    const NAME: &str = "CSVWriteRecord";
    let (record, delimiter, path) = (call.value(0)?, call.text(NAME, 1)?, call.text(NAME, 3)?);
    let header = record.entries()?.map(|(name, _)| text(NAME, &name)).collect::<Result<Vec<_>>>()?;
    if call.value(2)?.as_bool()? {
        append_line(&path, header.join(&delimiter))?;
    }
    let fields = record.entries()?.map(|(_, value)| whole_text(NAME, value)).collect::<Result<Vec<_>>>()?;
    append_line(&path, fields.join(&delimiter))
}

/// A file that does not exist yet has no records.
fn csv_text(path: &str) -> Result<String> {
    if Path::new(path).exists() { read(path) } else { Ok(String::new()) }
}

/// As in TLC, the delimiter is a regular expression and quotes mean nothing.
fn csv_read(call: &dyn Call) -> Result<Value> {
    const NAME: &str = "CSVRead";
    let (columns, delimiter, path) = (call.sequence(NAME, 0)?, call.value(1)?, call.text(NAME, 2)?);
    let delimiter =
        Regex::new(&text(NAME, &delimiter)?).map_err(|_| wrong(NAME, "a regular expression", &delimiter))?;
    let mut records = Vec::new();
    for (index, line) in csv_text(&path)?.lines().enumerate() {
        limits::poll()?;
        let fields: Vec<_> = columns.iter().cloned().zip(delimiter.split(line).map(|text| call.string(text))).collect();
        if fields.len() < columns.len() {
            return Err(Error::new(format!("line {} of {path:?} has fewer than {} fields", index + 1, columns.len())));
        }
        records.push(Value::from_entries(fields));
    }
    Ok(Value::tuple(records))
}
