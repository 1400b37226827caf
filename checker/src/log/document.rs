//! The `itf` and `tlc` kinds: one JSON document, whose states are rewritten as events.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use super::chunk::{CHUNK_BYTES, Chunk, Entry};
use super::error::{Problem, excerpt};
use super::json::{self, items, member, members};
use super::options::InputKind;

/// The events of a chunk's documents, in chunks of the usual size, so that they are not all decoded at once.
pub(super) fn unfold(mut documents: Chunk) -> Vec<Chunk> {
    let (mut full, mut events) = (Vec::new(), Chunk::new(&documents.files));
    for entry in &documents.entries {
        let text = documents.raw(entry);
        let mut writer = Writer {
            full: &mut full,
            events: &mut events,
            document: text,
            entry: entry.clone(),
            state: text,
            count: 0,
        };
        let outcome = documents.json(entry).and_then(|json| match documents.file(entry).kind {
            InputKind::Tlc => writer.tlc(json),
            _ => writer.itf(json),
        });
        if let Err(problem) = outcome {
            events.error = Some(problem.in_record(&documents.file(entry).path, writer.entry.line, writer.state));
            break;
        }
    }
    events.inherit(&mut documents);
    full.push(events);
    full
}

struct Writer<'a> {
    full: &'a mut Vec<Chunk>,
    events: &'a mut Chunk,
    /// The document, from the start of `state` on.
    document: &'a [u8],
    /// The state at hand, with the entry that gives its line.
    state: &'a [u8],
    entry: Entry,
    count: usize,
}

impl<'a> Writer<'a> {
    fn itf(&mut self, json: &'a str) -> Result<(), Problem> {
        let document = members(json)?;
        let states = member(&document, "states").and_then(items);
        let states = states.ok_or_else(|| Problem::new("an ITF trace has an array `states`"))?;
        let names = |key| {
            let names = member(&document, key)
                .map_or(Some(Vec::new()), |names| items(names)?.into_iter().map(json::string).collect());
            names.ok_or_else(|| Problem::new(format!("the `{key}` of an ITF trace are an array of names")))
        };
        let (parameters, declared) = (names("params")?, names("vars")?);
        let is_ignored = |name: &str| name == "#meta" || name.starts_with("mbt::");
        if member(&document, "loop").is_some_and(|index| index != "null") {
            self.events.notes.not_checked.push("the ITF trace's `loop`".to_owned());
        }
        let mut first_constants = Vec::new();
        for state in states {
            self.move_to(state);
            let values = members(state)?;
            if let Some(name) = declared.iter().find(|name| !is_ignored(name) && member(&values, name).is_none()) {
                return Err(Problem::new(format!("this state lacks `{}`, which is one of the `vars`", excerpt(name))));
            }
            let (constants, variables): (Vec<_>, Vec<_>) = values
                .into_iter()
                .filter(|(name, _)| !is_ignored(name))
                .partition(|(name, _)| parameters.contains(name));
            if self.count == 0 {
                if !constants.is_empty() {
                    let tagged = constants.iter().map(|(name, value)| (&**name, with_tuples(value, 0)));
                    self.write(format!("{{\"constants\":{}}}", object(tagged)));
                }
                first_constants = constants;
            } else if let Some((name, value)) =
                constants.iter().find(|(name, value)| !member(&first_constants, name).is_some_and(|v| same(v, value)))
            {
                return Err(Problem::new(format!("the parameter `{name}` differs from the first state's")).at(value));
            }
            self.write_state(&variables)?;
        }
        Ok(())
    }

    fn tlc(&mut self, json: &'a str) -> Result<(), Problem> {
        let mut document = members(json)?;
        if let Some(inner) = member(&document, "counterexample") {
            document = members(inner)?;
        }
        let states = member(&document, "state").and_then(items);
        let states = states.ok_or_else(|| Problem::new("TLC's `-dumpTrace json` has an array `state`"))?;
        if member(&document, "action").and_then(items).is_some_and(|steps| steps.len() >= states.len().max(1)) {
            self.events.notes.not_checked.push("the step that closes the trace's loop".to_owned());
        }
        for numbered in states {
            self.move_to(numbered);
            match items(numbered).as_deref() {
                Some(&[number, state]) if number.parse() == Ok(self.count + 1) => self.write_state(&members(state)?)?,
                _ => return Err(Problem::new(format!("`[{}, {{...}}]` is expected here", self.count + 1))),
            }
        }
        Ok(())
    }

    /// Goes on to a later part of the document.
    fn move_to(&mut self, state: &'a str) {
        let (passed, rest) = self.document.split_at(state.as_ptr().addr() - self.document.as_ptr().addr());
        self.entry.line += memchr::memchr_iter(b'\n', passed).count() as u64;
        (self.document, self.state) = (rest, state.as_bytes());
    }

    fn write_state(&mut self, variables: &[(Cow<str>, &str)]) -> Result<(), Problem> {
        if variables.is_empty() {
            return Err(Problem::new("this state has no variable"));
        }
        let action = if self.count == 0 { "\"action\":\"Init\"," } else { "" };
        let state = object(variables.iter().map(|(name, value)| (&**name, value)));
        self.write(format!("{{{action}\"state\":{state}}}"));
        self.count += 1;
        Ok(())
    }

    fn write(&mut self, event: String) {
        if self.events.text.len() >= CHUNK_BYTES {
            self.full.push(self.events.take());
        }
        let (raw, json) = (self.events.store(self.state), self.events.store(event.as_bytes()));
        self.events.entries.push(Entry { raw, json, ..self.entry });
    }
}

fn object<'a>(members: impl Iterator<Item = (&'a str, impl Display)>) -> String {
    let mut json = "{".to_owned();
    for (index, (name, value)) in members.enumerate() {
        let comma = if index == 0 { "" } else { "," };
        let _ = write!(json, "{comma}{}:{value}", serde_json::Value::from(name));
    }
    json + "}"
}

/// A value with its lists tagged, since they are sequences in ITF and sets in a header. The decoder refuses what is
/// malformed or too deep, so that is left as it is.
fn with_tuples(json: &str, depth: u32) -> String {
    let value = |json: &str| with_tuples(json, depth + 1);
    let field = |name: &str, json: &str| match name {
        "#set" | "#tup" => array(json, &value),
        "#map" => array(json, &|pair| array(pair, &value)),
        _ => value(json),
    };
    match json.as_bytes().first().filter(|_| depth <= json::MAX_DEPTH) {
        Some(b'[') => format!("{{\"#tup\":{}}}", array(json, &value)),
        Some(b'{') if let Ok(members) = members(json) => {
            object(members.iter().map(|(name, json)| (&**name, field(name, json))))
        }
        _ => json.to_owned(),
    }
}

/// Rewrites the items, if `json` is an array.
fn array(json: &str, item: &dyn Fn(&str) -> String) -> String {
    let Some(items) = items(json) else { return json.to_owned() };
    format!("[{}]", items.into_iter().map(item).collect::<Vec<_>>().join(","))
}

fn same(first: &str, second: &str) -> bool {
    let parse = |json| serde_json::from_str::<serde_json::Value>(json).ok();
    first == second || parse(first).is_some_and(|first| Some(first) == parse(second))
}
