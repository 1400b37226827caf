//! Reads a value from the text that TLC prints for it. Keys are read for every event, so this makes no syntax tree.

use tlatrace_parser::MAX_NESTING;

use crate::limits::with_stack;
use crate::value::{Names, Set, Value};

/// The value that the whole text spells, if it spells one.
pub(super) fn read(text: &str, names: &Names) -> Option<Value> {
    let mut reader = Reader { rest: text, names, depth: 0 };
    reader.function().filter(|_| reader.rest.trim_start().is_empty())
}

struct Reader<'a> {
    rest: &'a str,
    names: &'a Names,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn word(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        let word;
        (word, self.rest) =
            text.split_at(text.find(|next: char| next != '_' && !next.is_alphanumeric()).unwrap_or(text.len()));
        (!word.is_empty()).then_some(word)
    }

    /// `a :> b @@ c :> d`, or anything that binds tighter.
    fn function(&mut self) -> Option<Value> {
        let mut operand = self.interval()?;
        let mut entries = Vec::new();
        loop {
            if self.eat(":>") {
                entries.push((operand, self.interval()?));
            } else if entries.is_empty() && !self.rest.trim_start().starts_with("@@") {
                return Some(operand);
            } else {
                entries.extend(operand.entries().ok()?.map(|(key, value)| (key, value.clone())));
            }
            if !self.eat("@@") {
                return Some(Value::from_entries(entries));
            }
            operand = self.interval()?;
        }
    }

    fn interval(&mut self) -> Option<Value> {
        let low = self.nested_atom()?;
        if self.eat("..") { Value::range(&low, &self.nested_atom()?).ok() } else { Some(low) }
    }

    /// Each level takes stack, so text that nests deeper than a module may spells no value.
    fn nested_atom(&mut self) -> Option<Value> {
        self.depth += 1;
        let atom = if self.depth > MAX_NESTING { None } else { with_stack(|| self.atom()) };
        self.depth -= 1;
        atom
    }

    fn list<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Some(items)
    }

    fn field(&mut self) -> Option<(Value, Value)> {
        let name = self.names.string(self.word()?);
        self.expect("|->")?;
        Some((name, self.function()?))
    }

    fn atom(&mut self) -> Option<Value> {
        if self.eat("<<") {
            self.list(">>", Self::function).map(Value::tuple)
        } else if self.eat("{") {
            self.list("}", Self::function).map(|members| Set::from_iter(members).into())
        } else if self.eat("[") {
            let fields = self.list("]", Self::field)?;
            let count = fields.len();
            Some(Value::from_entries(fields))
                .filter(|record| matches!(record, Value::Map(map) if map.domain().len() == count))
        } else if self.eat("(") {
            self.function().filter(|_| self.eat(")"))
        } else if self.eat("\"") {
            self.string()
        } else if self.eat("-") {
            Some((-integer(self.word()?)?.to_big().ok()?).into())
        } else {
            match self.word()? {
                "TRUE" => Some(Value::True),
                "FALSE" => Some(Value::False),
                word => integer(word).or_else(|| self.names.model_value(word)),
            }
        }
    }

    fn string(&mut self) -> Option<Value> {
        let (mut text, mut characters) = (String::new(), self.rest.chars());
        loop {
            text.push(match characters.next()? {
                '"' => break,
                '\\' => match characters.next()? {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    'f' => '\x0c',
                    quoted @ ('"' | '\\') => quoted,
                    _ => return None,
                },
                plain => plain,
            });
        }
        self.rest = characters.as_str();
        Some(self.names.string(&text))
    }
}

fn integer(word: &str) -> Option<Value> {
    if !word.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    crate::library::parse_integer(word, 10)
}
