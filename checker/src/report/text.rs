//! Keeps untrusted text from acting on a terminal or on a CI runner.

use std::fmt::Write;

/// Whether showing `character` could move the cursor, start an escape sequence, reorder a line or break XML.
fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Appends `character`, as a JSON escape if it is active.
pub(super) fn push_visible(out: &mut String, character: char) {
    if is_active(character) {
        let _ = write!(out, "\\u{:04x}", character as u32);
    } else {
        out.push(character);
    }
}

/// `text` as one visible line of at most `limit` of its characters.
pub(super) fn one_line(text: &str, limit: usize) -> String {
    let mut out = String::new();
    let mut characters = text.chars();
    characters.by_ref().take(limit).for_each(|character| push_visible(&mut out, character));
    if characters.next().is_some() {
        out.push('…');
    }
    out
}

/// A path or a sentence as one visible line.
pub(super) fn line(text: &str) -> String {
    one_line(text, 2000)
}

/// A message that may have a few lines.
pub(super) fn paragraph(text: &str) -> String {
    text.lines().take(40).map(line).collect::<Vec<_>>().join("\n")
}

/// Breaks whatever a CI runner would take for a command: `::` at the start of a line, `##[` or `##vso[` anywhere.
pub(super) fn defused(text: &str) -> String {
    let text = text.replace("##[", "##\\[").replace("##vso[", "##vso\\[");
    let defuse =
        |line: &str| if line.trim_start().starts_with("::") { line.replacen("::", "\\::", 1) } else { line.into() };
    text.split_inclusive('\n').map(defuse).collect()
}

/// `text`, whole, in a form that is safe to print.
pub fn harmless(text: &str) -> String {
    defused(&escaped_lines(text))
}

/// The same JSON document, in a form that is safe to print. What is replaced can only be inside a string.
pub(super) fn inert_json(json: &str) -> String {
    escaped_lines(json).replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b")
}

fn escaped_lines(text: &str) -> String {
    text.split('\n').map(|line| one_line(line, usize::MAX)).collect::<Vec<_>>().join("\n")
}
