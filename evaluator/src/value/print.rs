//! Values as TLA+ text, the way TLC prints them.

use super::{Map, Seq, Set, Shape, Value};
use crate::limits::with_stack;
use std::fmt::{self, Display, Formatter, Write};

/// A lazy value that may have more members than this is printed as its description.
const MAX_EXPANDED: u64 = 2000;

impl Value {
    /// The value's text, cut after `max_chars` characters. The rest is never visited.
    pub fn abridged(&self, max_chars: usize) -> String {
        abridge(self, max_chars)
    }
}

/// The start of anything's text, with an ellipsis if there is more.
pub(crate) fn abridge(shown: &dyn Display, max_chars: usize) -> String {
    struct Bounded(String, usize);
    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for character in text.chars() {
                self.1 = self.1.checked_sub(1).ok_or(fmt::Error)?;
                self.0.push(character);
            }
            Ok(())
        }
    }
    let mut out = Bounded(String::new(), max_chars);
    if write!(out, "{shown}").is_err() {
        out.0.push_str("...");
    }
    out.0
}

/// Writes items between an opening and a closing text, with a separator between them.
pub(crate) fn write_list<T>(
    out: &mut Formatter<'_>,
    [open, separator, close]: [&str; 3],
    items: impl IntoIterator<Item = T>,
    mut write_item: impl FnMut(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    out.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        out.write_str(if index == 0 { "" } else { separator })?;
        with_stack(|| write_item(out, item))?;
    }
    out.write_str(close)
}

fn write_values<'a>(
    out: &mut Formatter<'_>,
    marks: [&str; 3],
    values: impl IntoIterator<Item = &'a Value>,
) -> fmt::Result {
    write_list(out, marks, values, |out, value| write!(out, "{value}"))
}

fn write_fields<'a>(
    out: &mut Formatter<'_>,
    fields: &Set,
    arrow: &str,
    values: impl IntoIterator<Item = &'a Value>,
) -> fmt::Result {
    write_list(out, ["[", ", ", "]"], fields.iter().zip(values), |out, (field, value)| {
        write!(out, "{}{arrow}{value}", field.as_text().as_deref().unwrap_or_default())
    })
}

fn write_string(out: &mut Formatter<'_>, text: &str) -> fmt::Result {
    out.write_char('"')?;
    for character in text.chars() {
        match character {
            '"' => out.write_str("\\\""),
            '\\' => out.write_str("\\\\"),
            '\t' => out.write_str("\\t"),
            '\n' => out.write_str("\\n"),
            '\r' => out.write_str("\\r"),
            '\x0c' => out.write_str("\\f"),
            _ => out.write_char(character),
        }?;
    }
    out.write_char('"')
}

fn is_field_name(key: &Value) -> bool {
    key.as_text().is_some_and(|text| {
        text.chars().all(|character| character == '_' || character.is_alphanumeric())
            && text.chars().any(char::is_alphabetic)
            && !text.starts_with("WF_")
            && !text.starts_with("SF_")
    })
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Value::False => out.write_str("FALSE"),
            Value::True => out.write_str("TRUE"),
            Value::Int(number) => write!(out, "{number}"),
            Value::Big(number) => write!(out, "{}", **number),
            Value::Model(name) => out.write_str(name.text()),
            Value::Name(_) | Value::Short(_) | Value::Text(_) => {
                write_string(out, self.as_text().as_deref().unwrap_or_default())
            }
            Value::Seq(seq) => seq.fmt(out),
            Value::Map(map) => map.fmt(out),
            Value::Set(set) => set.fmt(out),
            Value::Lazy(lazy) => {
                let expands = !matches!(lazy.shape(), Shape::Range(..)) && lazy.extent().is_within(MAX_EXPANDED);
                match expands.then(|| self.listed()) {
                    Some(Ok(listed)) => listed.fmt(out),
                    _ => lazy.shape().fmt(out),
                }
            }
        }
    }
}

impl Display for Seq {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write_values(out, ["<<", ", ", ">>"], self)
    }
}

impl Display for Set {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write_values(out, ["{", ", ", "}"], self)
    }
}

impl Display for Map {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if self.is_record() && self.domain().iter().all(is_field_name) {
            return write_fields(out, self.domain(), " |-> ", self.values());
        }
        let entries = self.domain().iter().zip(self.values());
        write_list(out, ["(", " @@ ", ")"], entries, |out, (key, value)| write!(out, "{key} :> {value}"))
    }
}

impl Display for Shape {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Shape::Range(low, high) => write!(out, "{low}..{high}"),
            Shape::WideRange(low, high) => write!(out, "{low}..{high}"),
            Shape::Naturals => out.write_str("Nat"),
            Shape::Integers => out.write_str("Int"),
            Shape::Strings => out.write_str("STRING"),
            Shape::Any => out.write_str("ANY"),
            Shape::PowerSet(base) => write_values(out, ["SUBSET (", "", ")"], [base]),
            Shape::Functions(domain, range) => write_values(out, ["[", " -> ", "]"], [domain, range]),
            Shape::Records(fields, sets) => write_fields(out, fields, ": ", sets),
            Shape::Product(sets) => write_values(out, ["(", " \\X ", ")"], sets),
            Shape::Sequences(items) => write_values(out, ["Seq(", "", ")"], [items]),
            Shape::Union(left, right) => write_values(out, ["(", " \\cup ", ")"], [left, right]),
            Shape::Intersection(left, right) => write_values(out, ["(", " \\cap ", ")"], [left, right]),
            Shape::Difference(left, right) => write_values(out, ["(", " \\ ", ")"], [left, right]),
            Shape::Filter(base, _) => write_values(out, ["{x \\in ", "", " : ...}"], [base]),
            Shape::Function(function) => write_values(out, ["[x \\in ", "", " |-> ...]"], [function.domain()]),
        }
    }
}

macro_rules! debug_as_display {
    ($($name:ty),*) => {$(
        impl fmt::Debug for $name {
            fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
                Display::fmt(self, out)
            }
        }
    )*};
}

debug_as_display!(Value, Seq, Set, Map, Shape);
