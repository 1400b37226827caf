//! The keys of `state` and `args`.
//!
//! ```text
//! key     = name ["(" operand {"," operand} ")"] {"." field | "[" literal "]"}
//! operand = key | literal
//! literal = a quoted string, or any text whose brackets balance
//! ```

use smallvec::SmallVec;
use tlatrace_evaluator::demand::Term;
use tlatrace_evaluator::ir::{DefId, Level, VarId};
use tlatrace_evaluator::pattern::Key;
use tlatrace_evaluator::spec::Spec;
use tlatrace_evaluator::suggest::nearest;
use tlatrace_evaluator::value::Name;

use crate::log::error::{Problem, excerpt};
use crate::log::json::{self, MAX_DEPTH};

const MAX_KEY_BYTES: usize = 64 << 10;

/// The object that a key is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Args,
    State,
}

/// What a key stands for.
pub enum Target {
    Variable(VarId, SmallVec<[Key; 2]>),
    Argument(Name, Box<[Key]>),
    Derived(Term),
}

pub fn parse(key: &str, section: Section, spec: &'static Spec) -> Result<Target, Problem> {
    if key.len() > MAX_KEY_BYTES {
        return Err(Problem::new(format!("a key is longer than the limit of {} KiB", MAX_KEY_BYTES >> 10)));
    }
    let mut grammar = Grammar { spec, section, parts: 0, observes: false, bare_name: None };
    let term = grammar.term(key.trim())?;
    // `Len(topc)` would be the length of a string, and the same in every state.
    if !grammar.observes
        && let Some(name) = grammar.bare_name
    {
        return Err(grammar.unknown(name));
    } else if !grammar.observes && section == Section::Args {
        return Err(Problem::new(format!("`{}` uses no argument", excerpt(key))).help("it may belong in `state`"));
    }
    let (mut root, mut path) = (&term, SmallVec::<[Key; 2]>::new());
    while let Term::Index(inner, key) = root {
        path.insert(0, key.clone());
        root = inner;
    }
    Ok(match *root {
        Term::Variable(variable) => Target::Variable(variable, path),
        Term::Argument(name) => Target::Argument(name, path.into_boxed_slice()),
        _ => Target::Derived(term),
    })
}

struct Grammar<'a> {
    spec: &'static Spec,
    section: Section,
    /// How many calls and steps the key has had so far. Terms are walked by recursion, so this has a limit.
    parts: u32,
    /// Whether the key depends on a variable or an argument, whichever its section is about.
    observes: bool,
    /// The first operand that looks like a name and was taken as a literal.
    bare_name: Option<&'a str>,
}

impl<'a> Grammar<'a> {
    fn term(&mut self, text: &'a str) -> Result<Term, Problem> {
        let malformed = |wanted: &str| {
            Problem::new(format!("`{}` is not a path or a call: {wanted} is expected", excerpt(text)))
                .help("keys look like `x`, `f[key].field`, `f[\"any text\"]` and `Len(f[key])`")
        };
        self.count_part()?;
        let (name, mut rest) = split_name(text);
        if name.is_empty() {
            return Err(malformed("a name"));
        }
        let mut term = if let Some(inside) = rest.strip_prefix('(') {
            let (operands, after) = until(inside, b')').ok_or_else(|| malformed("`)`"))?;
            rest = after;
            self.call(name, operands)?
        } else if let Some(root) = self.root(name) {
            self.observes = true;
            root
        } else if self.section == Section::State && self.spec.operator(name).is_ok() {
            self.call(name, "")?
        } else {
            return Err(self.unknown(name));
        };
        while !rest.is_empty() {
            self.count_part()?;
            let key;
            (key, rest) = if let Some(inside) = rest.strip_prefix('[') {
                let (literal, after) = until(inside, b']').ok_or_else(|| malformed("`]`"))?;
                (self.subscript(literal.trim())?, after)
            } else {
                let (field, after) = split_name(rest.strip_prefix('.').ok_or_else(|| malformed("`.` or `[`"))?);
                if field.is_empty() {
                    return Err(malformed("a field's name"));
                }
                (Key::new(field, self.spec.names), after)
            };
            term = Term::Index(Box::new(term), key);
        }
        Ok(term)
    }

    fn count_part(&mut self) -> Result<(), Problem> {
        self.parts += 1;
        if self.parts > MAX_DEPTH { Err(Problem::new(format!("a key has at most {MAX_DEPTH} parts"))) } else { Ok(()) }
    }

    fn root(&self, name: &str) -> Option<Term> {
        match self.section {
            Section::State => self.spec.variable(name).map(Term::Variable),
            Section::Args => {
                let name = self.spec.names.get(name)?;
                self.locals().any(|local| local == name).then_some(Term::Argument(name))
            }
        }
    }

    fn locals(&self) -> impl Iterator<Item = Name> + use<> {
        let spec = self.spec;
        spec.locals.iter().filter(|local| !spec.is_builtin(local.span)).map(|local| local.name)
    }

    fn call(&mut self, name: &str, mut text: &'a str) -> Result<Term, Problem> {
        let id = self.spec.operator(name).map_err(Problem::new)?;
        let definition = self.spec.definition(id);
        if definition.body.level > Level::State {
            return Err(Problem::new(format!("`{name}` is about steps, and a key must be about one state")));
        } else if definition.body.impure {
            return Err(Problem::new(format!("`{name}` has effects, and a key must be pure")));
        }
        self.observes |= self.section == Section::State && definition.body.level == Level::State;
        let mut operands = Vec::new();
        while let Some((operand, rest)) = until(text, b',') {
            operands.push(self.operand(operand.trim(), id)?);
            text = rest;
        }
        if !(operands.is_empty() && text.trim().is_empty()) {
            operands.push(self.operand(text.trim(), id)?);
        }
        super::action::check_arity(name, definition.parameters.count as usize, operands.len())?;
        Ok(Term::Call(id, operands))
    }

    fn operand(&mut self, text: &'a str, operator: DefId) -> Result<Term, Problem> {
        let (name, rest) = split_name(text);
        if !name.contains(char::is_alphabetic) || !(rest.is_empty() || rest.starts_with(['(', '[', '.'])) {
            return self.literal(text).map(Term::Key);
        }
        // A user's operator takes `Ready` as a key even if `Ready` is defined, but `Cardinality(Ready)` cannot mean that.
        let is_builtin = self.spec.is_builtin(self.spec.definition(operator).span);
        if !rest.is_empty() || self.root(name).is_some() || (is_builtin && self.spec.operator(name).is_ok()) {
            return self.term(text);
        }
        if is_builtin && self.spec.definition(operator).parameters.count == 1 {
            return Err(self.unknown(name));
        }
        self.bare_name.get_or_insert(name);
        self.literal(text).map(Term::Key)
    }

    /// What is between `[` and `]`. As in TLA+, `f[a, b]` is `f[<<a, b>>]`.
    fn subscript(&self, text: &str) -> Result<Key, Problem> {
        if until(text, b',').is_some() { self.literal(&format!("<<{text}>>")) } else { self.literal(text) }
    }

    fn literal(&self, text: &str) -> Result<Key, Problem> {
        match json::string(text) {
            Some(string) => Ok(Key::string(&string, self.spec.names)),
            None if text.is_empty() => Err(Problem::new("a key or an operand is missing")),
            None => Ok(Key::new(text, self.spec.names)),
        }
    }

    fn unknown(&self, name: &str) -> Problem {
        let (spec, shown) = (self.spec, excerpt(name));
        if self.section == Section::Args {
            return Problem::new(format!("{} has no parameter or bound variable `{shown}`", spec.name))
                .suggest(nearest(name, self.locals().map(Name::text)));
        }
        let variables = spec.variables.iter().map(|variable| variable.name.text());
        let operators = spec.definitions.iter().filter(|definition| definition.body.level == Level::State);
        Problem::new(format!("{} has no variable `{shown}`", spec.name))
            .suggest(nearest(name, variables.chain(operators.map(|definition| definition.name.as_str()))))
    }
}

/// The name that `text` starts with, and the rest.
fn split_name(text: &str) -> (&str, &str) {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '!';
    let (name, rest) = text.split_at(text.find(|letter| !is_in_name(letter)).unwrap_or(text.len()));
    (name, rest.trim_start())
}

/// The text on each side of the first `stop` that is outside all brackets and quotes.
fn until(text: &str, stop: u8) -> Option<(&str, &str)> {
    let (bytes, mut at, mut depth, mut quoted) = (text.as_bytes(), 0, 0_usize, false);
    while at < bytes.len() {
        match (quoted, &bytes[at..]) {
            (true, [b'\\', ..]) => at += 1,
            (_, [b'"', ..]) => quoted = !quoted,
            (true, _) => {}
            (_, [byte, ..]) if depth == 0 && *byte == stop => return Some((&text[..at], text[at + 1..].trim_start())),
            (_, [b'(' | b'[' | b'{', ..]) => depth += 1,
            (_, [b')' | b']' | b'}', ..]) => depth = depth.checked_sub(1)?,
            (_, [b'<', b'<', ..]) => (at, depth) = (at + 1, depth + 1),
            (_, [b'>', b'>', ..]) => (at, depth) = (at + 1, depth.checked_sub(1)?),
            _ => {}
        }
        at += 1;
    }
    None
}
