//! The `itf` and `tlc` kinds: one JSON document, whose states are rewritten as events.

use std::borrow::Cow;
use std::fmt::{Display, Write};
use std::ops::Range;

use super::chunk::{CHUNK_BYTES, Chunk, Entry};
use super::error::{Problem, excerpt};
use super::json::{self, items, member, members};
use super::options::InputKind;

/// The events of a chunk's documents, in chunks of the usual size. Each is written only when it is wanted.
pub(super) fn unfold(mut documents: Chunk) -> impl Iterator<Item = Chunk> {
    let (mut entries, mut open) = (std::mem::take(&mut documents.entries).into_iter(), None::<Document>);
    let mut has_ended = false;
    std::iter::from_fn(move || {
        let mut events = (!has_ended).then(|| Chunk::new(&documents.files))?;
        while events.text.len() < CHUNK_BYTES && !has_ended {
            let outcome = if let Some(document) = open.as_mut().filter(|document| document.states.len() > 0) {
                document.write_next(&documents, &mut events)
            } else if let Some(entry) = entries.next() {
                open.insert(Document::new(entry)).find_states(&documents, &mut events)
            } else {
                has_ended = true;
                Ok(())
            };
            if let (Err(problem), Some(Document { entry, .. })) = (outcome, &open) {
                events.error = Some(problem.in_record(&documents.file(entry).path, entry.line, documents.raw(entry)));
                has_ended = true;
            }
        }
        if has_ended {
            events.inherit(&mut documents);
        }
        Some(events)
    })
}

/// A document that is being rewritten.
#[derive(Default)]
struct Document {
    /// The state at hand, or before the first, the whole.
    entry: Entry,
    /// Where the later states are in the chunk's text.
    states: std::vec::IntoIter<Range<usize>>,
    count: usize,
    /// The `params` and the `vars` of an ITF trace.
    parameters: Vec<String>,
    declared: Vec<String>,
    /// The parameters in its first state, each with its value.
    constants: Vec<(String, String)>,
}

impl Document {
    fn new(entry: Entry) -> Document {
        Document { entry, ..Document::default() }
    }

    fn find_states(&mut self, documents: &Chunk, events: &mut Chunk) -> Result<(), Problem> {
        let (json, not_checked) = (documents.json(&self.entry)?, &mut events.notes.not_checked);
        let states = match documents.file(&self.entry).kind {
            InputKind::Tlc => tlc_states(json, not_checked)?,
            _ => self.itf_states(json, not_checked)?,
        };
        let range = |state: &str| {
            let start = state.as_ptr().addr() - documents.text.as_ptr().addr();
            start..start + state.len()
        };
        self.states = states.into_iter().map(range).collect::<Vec<_>>().into_iter();
        Ok(())
    }

    fn itf_states<'a>(&mut self, json: &'a str, not_checked: &mut Vec<String>) -> Result<Vec<&'a str>, Problem> {
        let document = members(json)?;
        let states = member(&document, "states").and_then(items);
        let states = states.ok_or_else(|| Problem::new("an ITF trace has an array `states`"))?;
        let names = |key| {
            let name = |json| json::string(json).map(Cow::into_owned);
            let names =
                member(&document, key).map_or(Some(Vec::new()), |names| items(names)?.into_iter().map(name).collect());
            names.ok_or_else(|| Problem::new(format!("the `{key}` of an ITF trace are an array of names")))
        };
        (self.parameters, self.declared) = (names("params")?, names("vars")?);
        if member(&document, "loop").is_some_and(|index| index != "null") {
            not_checked.push("the ITF trace's `loop`".to_owned());
        }
        Ok(states)
    }

    fn write_next(&mut self, documents: &Chunk, events: &mut Chunk) -> Result<(), Problem> {
        let Some(range) = self.states.next() else { return Ok(()) };
        self.entry.line +=
            memchr::memchr_iter(b'\n', &documents.text[self.entry.raw.start..range.start]).count() as u64;
        (self.entry.raw, self.entry.json) = (range.clone(), range);
        let state = documents.json(&self.entry)?;
        let variables = match documents.file(&self.entry).kind {
            InputKind::Tlc => match items(state).as_deref() {
                Some(&[number, state]) if number.parse() == Ok(self.count + 1) => members(state)?,
                _ => return Err(Problem::new(format!("`[{}, {{...}}]` is expected here", self.count + 1))),
            },
            _ => self.itf_variables(state, events)?,
        };
        if variables.is_empty() {
            return Err(Problem::new("this state has no variable"));
        }
        let action = if self.count == 0 { "\"action\":\"Init\"," } else { "" };
        let values = object(variables.iter().map(|(name, value)| (&**name, value)));
        self.write(state, &format!("{{{action}\"state\":{values}}}"), events);
        self.count += 1;
        Ok(())
    }

    /// The parameters of the first state are written as a header, and those of the others are held to them.
    fn itf_variables<'a>(
        &mut self,
        state: &'a str,
        events: &mut Chunk,
    ) -> Result<Vec<(Cow<'a, str>, &'a str)>, Problem> {
        let is_ignored = |name: &str| name == "#meta" || name.starts_with("mbt::");
        let mut values = members(state)?;
        if let Some(name) = self.declared.iter().find(|name| !is_ignored(name) && member(&values, name).is_none()) {
            return Err(Problem::new(format!("this state lacks `{}`, which is one of the `vars`", excerpt(name))));
        }
        values.retain(|(name, _)| !is_ignored(name));
        let constants: Vec<_> =
            values.extract_if(.., |(name, _)| self.parameters.iter().any(|parameter| parameter == name)).collect();
        if self.count == 0 && !constants.is_empty() {
            let tagged = constants.iter().map(|(name, value)| (&**name, with_tuples(value, 0)));
            self.write(state, &format!("{{\"constants\":{}}}", object(tagged)), events);
            self.constants = constants.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        }
        let is_first = |name: &str, value| self.constants.iter().any(|first| first.0 == name && same(&first.1, value));
        match constants.iter().find(|(name, value)| !is_first(name, value)) {
            Some((name, value)) => {
                Err(Problem::new(format!("the parameter `{name}` differs from the first state's")).at(value))
            }
            None => Ok(values),
        }
    }

    fn write(&self, state: &str, event: &str, events: &mut Chunk) {
        let (raw, json) = (events.store(state.as_bytes()), events.store(event.as_bytes()));
        events.entries.push(Entry { raw, json, ..self.entry });
    }
}

fn tlc_states<'a>(json: &'a str, not_checked: &mut Vec<String>) -> Result<Vec<&'a str>, Problem> {
    let mut document = members(json)?;
    if let Some(inner) = member(&document, "counterexample") {
        document = members(inner)?;
    }
    let states = member(&document, "state").and_then(items);
    let states = states.ok_or_else(|| Problem::new("TLC's `-dumpTrace json` has an array `state`"))?;
    if member(&document, "action").and_then(items).is_some_and(|steps| steps.len() >= states.len().max(1)) {
        not_checked.push("the step that closes the trace's loop".to_owned());
    }
    Ok(states)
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
