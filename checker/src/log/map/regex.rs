//! Regular expressions. jaq's own keep to no limit, and leave out the groups that took no part in a match.

use std::cell::RefCell;
use std::rc::Rc;

use cpu_time::ThreadTime;
use jaq_core::{Cv, Error, ValR};
use jaq_std::ValT as _;
use regex_lite::{Captures, Match, Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::budget::{self, MAX_PATTERN_BYTES, MAX_SEARCH, MAX_WEIGHT, Stop};
use super::run::Mapping;
use super::value::{Value, character_starts};

/// What a state of a compiled pattern takes.
const BYTES_FOR_EACH_STATE: usize = 32;
/// Copying the places of this many groups takes as long as visiting a state.
const GROUPS_FOR_EACH_VISIT: usize = 4;
const NANOSECONDS_FOR_EACH_STEP: u128 = 16;

/// How many patterns a thread keeps, and up to what weight.
const MAX_KEPT: usize = 256;
const MAX_KEPT_WEIGHT: usize = 4096;

thread_local! {
    /// By text and flags.
    static KEPT: RefCell<FxHashMap<(String, String), Rc<Pattern>>> = RefCell::default();
}

/// Which parts of a string are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Parts {
    Matches,
    Gaps,
    Both,
}

/// An array of those parts of the input, in order. The arguments are a pattern and its flags.
pub fn parts(mut cv: Cv<Mapping>, wanted: Parts) -> ValR<Value> {
    let (flags, pattern) = (cv.0.pop_var(), cv.0.pop_var());
    let (text, flags) = (utf8(&cv.1)?, if flags == Value::Null { "" } else { utf8(&flags)? });
    let pattern = Pattern::of(utf8(&pattern)?, flags)?;
    let matches = pattern.matches(text).filter(|groups| !(flags.contains('n') && groups[0].is_empty()));
    let (mut parts, mut end, mut offset) = (Vec::new(), 0, 0);
    for groups in matches.take(if flags.contains('g') { usize::MAX } else { 1 }) {
        let Some(whole) = groups.get(0) else { continue };
        let gap = &text[end..whole.start()];
        offset += characters(gap);
        parts.extend((wanted != Parts::Matches).then(|| Value::string(gap)));
        parts.extend((wanted != Parts::Gaps).then(|| pattern.describe(&groups, whole, offset)));
        (end, offset) = (whole.end(), offset + characters(whole.as_str()));
    }
    parts.extend((wanted != Parts::Matches).then(|| Value::string(&text[end..])));
    Ok(parts.into_iter().collect())
}

fn utf8(value: &Value) -> ValR<&str, Value> {
    str::from_utf8(value.try_as_bytes()?).map_err(|_| Error::str("a regular expression needs UTF-8"))
}

fn characters(text: &str) -> usize {
    character_starts(text.as_bytes()).count()
}

struct Pattern {
    regex: Regex,
    /// The most work that a search does for one byte, in visits to states. It bounds the search's memory too.
    weight: usize,
}

impl Pattern {
    fn of(text: &str, flags: &str) -> ValR<Rc<Pattern>, Value> {
        let key = (text.to_owned(), flags.to_owned());
        if let Some(known) = KEPT.with_borrow(|kept| kept.get(&key).cloned()) {
            return Ok(known);
        }
        let pattern = Rc::new(Pattern::compile(text, flags)?);
        if pattern.weight + text.len() + flags.len() <= MAX_KEPT_WEIGHT {
            KEPT.with_borrow_mut(|kept| {
                if kept.len() == MAX_KEPT {
                    kept.clear();
                }
                kept.insert(key, pattern.clone());
            });
        }
        Ok(pattern)
    }

    fn compile(text: &str, flags: &str) -> ValR<Pattern, Value> {
        if let Some(flag) = flags.chars().find(|flag| !"gnimslxp".contains(*flag)) {
            return Err(Error::str(format_args!("invalid regex flag: {flag}")));
        } else if text.len() > MAX_PATTERN_BYTES {
            Stop::Pattern.raise();
        }
        let mut builder = RegexBuilder::new(text);
        builder
            .case_insensitive(flags.contains('i'))
            .multi_line(flags.contains(['m', 'p']))
            .dot_matches_new_line(flags.contains(['s', 'p']))
            .swap_greed(flags.contains('l'))
            .ignore_whitespace(flags.contains('x'));
        // The library tells the size of a pattern only by refusing it.
        let mut states = 8;
        let regex = loop {
            budget::steps(4 * (states + text.len()));
            match builder.size_limit(states * BYTES_FOR_EACH_STATE).build() {
                Ok(regex) => break regex,
                Err(error) if states < MAX_WEIGHT && error.to_string().contains("size limit") => states *= 2,
                Err(_) if states >= MAX_WEIGHT => Stop::Pattern.raise(),
                Err(error) => return Err(Error::str(format_args!("invalid regex: {error}"))),
            }
        };
        let weight = states.saturating_mul(1 + regex.captures_len() / GROUPS_FOR_EACH_VISIT);
        if weight > MAX_WEIGHT { Stop::Pattern.raise() } else { Ok(Pattern { regex, weight }) }
    }

    /// A search cannot be interrupted, so one that could take too long is not begun. Nor does it tell how far past its
    /// match it has read, which may be to the end each time, so it counts by CPU time, up to its worst case.
    fn matches<'t>(&self, text: &'t str) -> impl Iterator<Item = Captures<'t>> {
        let worst = self.weight.saturating_mul(text.len() + 1);
        if worst > MAX_SEARCH {
            Stop::Search.raise();
        }
        let mut matches = self.regex.captures_iter(text);
        std::iter::from_fn(move || {
            let (start, found) = (ThreadTime::now(), matches.next());
            budget::steps((start.elapsed().as_nanos() / NANOSECONDS_FOR_EACH_STEP).min(worst as u128) as usize);
            found
        })
    }

    /// An object for a match that is `offset` characters into the string, and one for each of its groups.
    fn describe(&self, groups: &Captures, whole: Match, offset: usize) -> Value {
        let describe = |(index, (group, name)): (usize, (Option<Match>, Option<&str>))| {
            let start = |group: Match| offset + characters(&whole.as_str()[..group.start() - whole.start()]);
            let members = [
                ("offset", group.map_or(Value::from(-1isize), |group| start(group).into())),
                ("length", group.map_or(0, |group| characters(group.as_str())).into()),
                ("string", group.map(|group| Value::string(group.as_str())).unwrap_or_default()),
            ];
            let name = (index > 0).then(|| ("name", name.map(Value::string).unwrap_or_default()));
            Value::object(members.into_iter().chain(name).map(|(key, value)| (Value::string(key), value)).collect())
        };
        groups.iter().zip(self.regex.capture_names()).enumerate().map(describe).collect()
    }
}
