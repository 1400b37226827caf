//! How TLC lays out a value that does not fit on one line.

use super::sequences::MAX_BYTES;
use crate::value::Value;

const WIDTH: usize = 80;

/// What is indented further than this stays on one line, which also bounds the recursion.
const MAX_INDENT: usize = 4 * WIDTH;

/// How much further than its key a value is indented, if it starts a line.
const HANG: usize = 4;

/// The value as `Print` shows it: a collection that is too wide has one item to a line. It is cut at the limit on text.
pub fn pretty(value: &Value) -> String {
    let mut text = String::new();
    lay_out(&mut text, value, 0, 0);
    text
}

/// Whether the value fits on a line of which `taken` columns are used otherwise.
fn fits(value: &Value, taken: usize) -> bool {
    taken + value.abridged(WIDTH + 1).chars().count() <= WIDTH
}

/// `after` is how many columns follow the value on its last line.
fn lay_out(text: &mut String, value: &Value, indent: usize, after: usize) {
    let broken = indent <= MAX_INDENT && !fits(value, indent + after);
    match value {
        Value::Seq(seq) if broken => items(text, ["<< ", ",", " >>"], seq.iter(), indent, after, lay_out),
        Value::Set(set) if broken => items(text, ["{ ", ",", " }"], set.iter(), indent, after, lay_out),
        Value::Map(map) if broken => {
            let is_record = value.abridged(2).starts_with('[');
            let marks = if is_record { ["[ ", ",", " ]"] } else { ["( ", " @@", " )"] };
            items(text, marks, map.domain().iter().zip(map.values()), indent, after, |text, entry, indent, after| {
                lay_out_entry(text, entry, is_record, indent, after);
            });
        }
        _ => text.push_str(&value.abridged(MAX_BYTES)),
    }
}

fn lay_out_entry(text: &mut String, (key, value): (&Value, &Value), is_field: bool, indent: usize, after: usize) {
    let label = match key.as_text() {
        Some(field) if is_field => format!("{} |->", &*field),
        _ => format!("{} :>", key.abridged(MAX_BYTES)),
    };
    let label_end = indent + label.chars().count();
    if is_field || label_end <= WIDTH {
        text.push_str(&label);
    } else {
        lay_out(text, key, indent, " :>".len());
        text.push_str(" :>");
    }
    if fits(value, label_end + 1 + after) {
        text.extend([" ", &value.to_string()]);
    } else {
        new_line(text, indent + HANG);
        lay_out(text, value, indent + HANG, after);
    }
}

fn items<T>(
    text: &mut String,
    [open, separator, close]: [&str; 3],
    items: impl Iterator<Item = T>,
    indent: usize,
    after: usize,
    lay_out_item: impl Fn(&mut String, T, usize, usize),
) {
    let (indent, mut items) = (indent + open.len(), items.peekable());
    text.push_str(open);
    while let Some(item) = items.next() {
        if text.len() > MAX_BYTES {
            text.push_str("...");
            break;
        } else if items.peek().is_some() {
            lay_out_item(text, item, indent, separator.len());
            text.push_str(separator);
            new_line(text, indent);
        } else {
            lay_out_item(text, item, indent, after + close.len());
        }
    }
    text.push_str(close);
}

fn new_line(text: &mut String, indent: usize) {
    text.push('\n');
    text.extend(std::iter::repeat_n(' ', indent));
}
