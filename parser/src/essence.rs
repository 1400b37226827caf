//! A text without its comments and its layout, for telling whether an edit can have changed its meaning.

use crate::FileId;
use crate::grammar::is_bullet;
use crate::lexer::{Extent, tokenize};

/// The tokens of a module, an expression or a cfg's entry, one to a line. Two texts that give the same mean the same.
///
/// Saved states hold a digest of this, so it must not change between releases.
pub fn essence(file: FileId, text: &str) -> String {
    let Ok(tokens) = tokenize(file, text, Extent::Whole) else { return text.to_owned() };
    let mut essence = String::new();
    // The columns of the junctions that may still be open. They increase, and only they give layout a meaning.
    let mut junctions: Vec<u32> = Vec::new();
    for token in tokens {
        while let Some(column) = junctions.pop_if(|column| *column >= token.column) {
            essence.push_str(if column == token.column { "\t" } else { " " });
        }
        if is_bullet(&token) {
            junctions.push(token.column);
        }
        essence.extend([token.text, "\n"]);
    }
    essence
}
