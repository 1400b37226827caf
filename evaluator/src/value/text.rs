//! The representations of strings.

use super::Value;
use std::ops::Deref;
use triomphe::ThinArc;

/// A string that is no name and does not fit a word.
#[derive(Clone)]
pub struct Text(ThinArc<(), u8>);

impl Text {
    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        &self.0.slice
    }
}

/// The value of a string that is no name.
#[inline]
pub(super) fn unnamed(text: &str) -> Value {
    let bytes = text.as_bytes();
    if bytes.len() > 8 || bytes.contains(&0) {
        return Value::Text(Text(ThinArc::from_header_and_slice((), bytes)));
    }
    Value::Short(bytes.iter().enumerate().fold(0, |word, (index, &byte)| word | u64::from(byte) << (56 - 8 * index)))
}

/// The characters of a string value. It dereferences to `str`.
#[derive(Clone, Copy)]
pub struct TextView<'a>(Storage<'a>);

#[derive(Clone, Copy)]
enum Storage<'a> {
    Borrowed(&'a [u8]),
    Padded([u8; 8]),
}

impl TextView<'_> {
    pub(super) fn bytes(&self) -> &[u8] {
        match &self.0 {
            Storage::Borrowed(bytes) => bytes,
            Storage::Padded(bytes) => &bytes[..8 - u64::from_be_bytes(*bytes).trailing_zeros() as usize / 8],
        }
    }
}

impl Deref for TextView<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        str::from_utf8(self.bytes()).expect("a string value is made from a str")
    }
}

impl Value {
    /// The characters of a string. A model value is not one.
    pub fn as_text(&self) -> Option<TextView<'_>> {
        Some(TextView(match self {
            Value::Name(name) => Storage::Borrowed(name.text().as_bytes()),
            Value::Short(word) => Storage::Padded(word.to_be_bytes()),
            Value::Text(text) => Storage::Borrowed(text.bytes()),
            _ => return None,
        }))
    }
}
