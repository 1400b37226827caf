//! Finding where an object starts and ends, without parsing it.

use super::window::{Stop, Window};

/// The offset of the first `{` that a key follows. Braces in the text before an object have none.
#[inline]
pub fn object_start(line: &[u8]) -> Option<usize> {
    if line.starts_with(b"{\"") {
        return Some(0);
    }
    memchr::memchr_iter(b'{', line).find(|&brace| line[brace + 1..].trim_ascii_start().starts_with(b"\""))
}

/// How an object ends.
pub enum Extent {
    /// Just before this offset.
    Closed(usize),
    /// It cannot be JSON, as the bytes before this offset show.
    Broken(usize),
    /// The stream ends inside it.
    Unfinished,
}

/// Follows the brackets of the object at `open`.
///
/// A torn record must not swallow the rest of the log, so this gives up at a line break in a string, and at a bracket
/// that opens where no value can.
pub fn extent(window: &mut Window, open: usize) -> Result<Extent, Stop> {
    let (mut at, mut depth, mut previous) = (open, 0_usize, b':');
    let (mut in_string, mut escaped) = (false, false);
    loop {
        for &byte in &window.bytes()[at..] {
            at += 1;
            if in_string {
                if byte == b'\n' {
                    return Ok(Extent::Broken(at));
                }
                in_string = escaped || byte != b'"';
                escaped = !escaped && byte == b'\\';
                continue;
            }
            match byte {
                b' ' | b'\t' | b'\r' | b'\n' => continue,
                b'"' => in_string = true,
                b'{' | b'[' if matches!(previous, b':' | b',' | b'[') => depth += 1,
                b'{' | b'[' => return Ok(Extent::Broken(at)),
                b'}' | b']' if depth == 1 => return Ok(Extent::Closed(at)),
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            previous = byte;
        }
        if !window.grow()? {
            return Ok(Extent::Unfinished);
        }
    }
}
