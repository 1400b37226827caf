//! From the JSON of one record to a header or an event, checked against the spec.

mod action;
mod blanks;
mod key;
mod lexicon;
mod pattern;
mod repeats;
mod sections;
mod updates;

use std::borrow::Cow;
use std::sync::Arc;

use serde::de::{DeserializeSeed, MapAccess};
use serde_json::value::RawValue;
use tlatrace_evaluator::demand::{Argument, Demand, Route};
use tlatrace_evaluator::ir::ConstId;
use tlatrace_evaluator::pattern::Pattern;
use tlatrace_evaluator::spec::Spec;

use self::blanks::Ignored;
use self::key::Section;
use self::lexicon::{Lexicon, Word, Words};
use self::repeats::Repeats;
use self::sections::{ActionName, Keys, Repeat};
use super::batch::Event;
use super::error::{Problem, excerpt};
use super::json::{self, Parser, Reader, SeenKeys, Text};
use super::notes::Notes;
use super::options::InputKind;

/// The JSON of the keys that `--concurrent` reads. A `null` is the same as no key.
#[derive(Default)]
pub(super) struct Timing<'a> {
    pub process: Option<&'a str>,
    pub clock: Option<&'a str>,
    pub start: Option<&'a str>,
    pub end: Option<&'a str>,
}

/// What a record turns out to be.
pub(super) enum Decoded {
    Header(Constants),
    Event(Event),
}

type Constants = Vec<(ConstId, Pattern)>;

pub(super) struct Decoder {
    parser: Parser,
    lexicon: Lexicon,
    has_updates: bool,
    /// None if records say when they happened, and so never repeat.
    repeats: Option<Repeats>,
    /// An array of arguments, until the action is known. It is kept for its storage.
    positional: Vec<Pattern>,
}

impl Decoder {
    pub fn new(spec: &'static Spec, kind: Option<InputKind>, concurrent: bool) -> Decoder {
        Decoder {
            parser: Parser::default(),
            lexicon: Lexicon::new(spec, kind, concurrent),
            has_updates: kind == Some(InputKind::Updates),
            repeats: (!concurrent).then(Repeats::new),
            positional: Vec::new(),
        }
    }

    /// Decodes one record.
    #[inline]
    pub fn decode<'a>(&mut self, json: &'a str, timing: &mut Timing<'a>) -> Result<Decoded, Problem> {
        let hash = match self.repeats.as_mut().map_or(Err(None), |repeats| repeats.find(json)) {
            Ok(known) => return Ok(Decoded::Event(known.clone())),
            Err(hash) => hash,
        };
        // A demand is large, so it is built in place.
        let (mut demand, mut repeat) = (Arc::<Demand>::default(), false);
        let mut ignored = Ignored::new();
        if let Some(constants) = self.parse(json, (Arc::make_mut(&mut demand), &mut repeat), timing, &mut ignored)? {
            return Ok(Decoded::Header(constants));
        }
        let mut event = Event { demand, repeat, number: None, entry: 0 };
        if let (Some(repeats), Some(hash)) = (&mut self.repeats, hash) {
            repeats.note(json, hash, &ignored, &mut event);
        }
        Ok(Decoded::Event(event))
    }

    /// Fills in an event's parts, or gives a header's constants.
    #[inline]
    fn parse<'a>(
        &mut self,
        json: &'a str,
        (demand, repeat): (&mut Demand, &mut bool),
        timing: &mut Timing<'a>,
        ignored: &mut Ignored<'a>,
    ) -> Result<Option<Constants>, Problem> {
        let Decoder { parser, lexicon, positional, has_updates, .. } = self;
        let mut is_retry = false;
        let decoded = parser.read(json, |input| {
            if std::mem::replace(&mut is_retry, true) {
                (*demand, *repeat) = Default::default();
            }
            positional.clear();
            ignored.clear();
            parser
                .seed(Record { lexicon, positional, demand, repeat, timing, ignored, has_updates: *has_updates })
                .deserialize(input)
        });
        decoded.map_err(|problem| match other_kind(json).filter(|_| !*has_updates) {
            Some(kind) => problem.help(format!("this looks like a log for `--input {kind}`")),
            None => problem,
        })
    }

    /// The keys that have been ignored since the last call.
    pub fn take_notes(&mut self) -> Notes {
        std::mem::take(&mut self.lexicon.notes)
    }
}

/// The `--input` that a record which is no event was probably written for.
#[cold]
fn other_kind(record: &str) -> Option<&'static str> {
    let members = json::members(record).ok()?;
    let has = |name| json::member(&members, name).is_some();
    let is_update = |item| json::members(item).is_ok_and(|update| json::member(&update, "op").is_some());
    let holds_updates = |value| json::items(value).is_some_and(|items| items.into_iter().any(is_update));
    if has("states") && (has("vars") || has("#meta")) {
        Some("itf")
    } else if has("counterexample") {
        Some("tlc")
    } else if !has("action") && (has("event_args") || members.iter().any(|(_, value)| holds_updates(value))) {
        Some("updates")
    } else {
        None
    }
}

struct Record<'a, 'de> {
    lexicon: &'a mut Lexicon,
    positional: &'a mut Vec<Pattern>,
    demand: &'a mut Demand,
    repeat: &'a mut bool,
    timing: &'a mut Timing<'de>,
    ignored: &'a mut Ignored<'de>,
    has_updates: bool,
}

/// What is known of a record once all its keys have been read.
#[derive(Default)]
struct Found<'de> {
    words: Words,
    action: Option<Cow<'de, str>>,
    /// The key `args`, if its value is an array.
    positional: Option<Cow<'de, str>>,
    constants: Constants,
    /// Ignored keys that are one edit away from a word.
    suspects: Vec<(Cow<'de, str>, &'static str, Word)>,
}

impl<'de> Reader<'de> for Record<'_, 'de> {
    type Output = Option<Constants>;
    const WANTED: &'static str = "an event must be a JSON object";

    #[inline]
    fn object<A: MapAccess<'de>>(self, parser: &Parser, mut input: A) -> Result<Self::Output, A::Error> {
        let (mut found, mut other_keys) = (Found::default(), None::<SeenKeys>);
        let spec = self.lexicon.spec;
        while let Some(key) = input.next_key::<Text>()? {
            let Some(word) = self.lexicon.word(&key.0) else {
                parser.lift(other_keys.get_or_insert_default().add(&key))?;
                let mut is_collection = true;
                if !self.has_updates {
                    let value = input.next_value::<&RawValue>()?.get();
                    is_collection = value.starts_with(['{', '[']);
                    self.ignored.push((key.0.clone(), value));
                } else if updates::read(&key.0, spec, self.demand, parser, &mut input)? {
                    continue;
                }
                // `lock` and `block` are ordinary keys, unless they hold what a clock would.
                let near =
                    parser.lift(self.lexicon.ignore(&key.0))?.filter(|(_, word)| is_collection || *word != Word::Clock);
                found.suspects.extend(near.map(|(spelling, word)| (key.0, spelling, word)));
                continue;
            };
            if found.words.has(word) {
                return Err(parser.fail(json::duplicate(&key.0)));
            }
            found.words = found.words | word;
            let mut raw = || input.next_value::<Option<&RawValue>>().map(|value| value.map(RawValue::get));
            match word {
                Word::Process => self.timing.process = raw()?,
                Word::Clock => self.timing.clock = raw()?,
                Word::Start => self.timing.start = raw()?,
                Word::End => self.timing.end = raw()?,
                Word::Action => found.action = Some(input.next_value_seed(parser.seed(ActionName))?),
                Word::Repeat => *self.repeat = input.next_value_seed(parser.seed(Repeat))?,
                Word::Constants => found.constants = input.next_value_seed(parser.seed(sections::Constants(spec)))?,
                Word::State => {
                    let keys = Keys { lexicon: self.lexicon, demand: self.demand, section: Section::State };
                    input.next_value_seed(parser.seed(keys))?;
                }
                Word::Args => {
                    let keys = Keys { lexicon: self.lexicon, demand: self.demand, section: Section::Args };
                    if input.next_value_seed(parser.seed(sections::Args { keys, positional: self.positional }))? {
                        found.positional = Some(key.0);
                    }
                }
            }
        }
        parser.lift(self.finish(found))
    }
}

impl Record<'_, '_> {
    #[inline]
    fn finish(self, found: Found) -> Result<Option<Constants>, Problem> {
        let Found { words, action, positional, constants, suspects } = found;
        // A key that orders events is missed only where its absence would loosen the order.
        let is_missed = |word| {
            !words.has(word)
                && match word {
                    Word::Start => words.has(Word::End),
                    Word::End => words.has(Word::Start),
                    Word::Process => false,
                    _ => true,
                }
        };
        if let Some((key, spelling, _)) = suspects.iter().find(|(_, _, word)| is_missed(*word)) {
            let message = format!("`{}` is one edit away from `{spelling}`, which this record lacks", excerpt(key));
            let help = format!("did you mean `{spelling}`? If not, drop the key with --map");
            return Err(Problem::new(message).help(help).at(&**key));
        }
        let demand = self.demand;
        let observes = !demand.state.is_empty() || demand.rare.is_some();
        if words.has(Word::Constants) {
            if observes || [Word::Action, Word::Args, Word::State, Word::Repeat].into_iter().any(|word| words.has(word))
            {
                return Err(Problem::new("`constants` is a header, and must be on a line of its own"));
            }
            return Ok(Some(constants));
        }
        let Some(name) = action else {
            return if words.has(Word::Args) {
                Err(Problem::new("the event has arguments and names no action"))
            } else if observes {
                Ok(None)
            } else {
                Err(Problem::new("the event has no action and observes no value")
                    .help("--map turns other records into events, or leaves them out"))
            };
        };
        if self.has_updates && name == "__exception" {
            demand.rare.get_or_insert_default().impossible = Some("the program logged an exception".to_owned());
            return Ok(None);
        }
        let action = self.lexicon.action(&name)?;
        demand.route = action.route;
        if let Some(key) = positional {
            action::check_arity(&name, action.parameters.len(), self.positional.len())
                .map_err(|problem| problem.help("an object may give some of them, by name").at(&*key))?;
            for (parameter, pattern) in action.parameters.iter().zip(self.positional.drain(..)) {
                demand.args.push(Argument { name: parameter.name, path: Box::default(), pattern });
            }
        }
        let rare = demand.rare.as_deref();
        let has_args = || !demand.args.is_empty() || rare.is_some_and(|rare| !rare.derived_args.is_empty());
        let complaint = match action.route {
            Route::Initial | Route::Stutter if has_args() => "takes no arguments",
            Route::Initial if *self.repeat => "is the initial state, and cannot repeat",
            Route::Initial if rare.is_some_and(|rare| !rare.edits.is_empty()) => "has no previous value to update",
            _ => return Ok(None),
        };
        Err(Problem::new(format!("`{name}` {complaint}")).at(&*name))
    }
}
