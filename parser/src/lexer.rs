//! Text to tokens.

use std::borrow::Cow;
use std::collections::HashSet;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till, take_while, take_while1};
use nom::character::complete::{char, digit1, hex_digit1, multispace1, oct_digit1, one_of, space0};
use nom::combinator::{not, opt, recognize, value};
use nom::multi::many0_count;
use nom::{IResult, Parser};

use crate::symbols::{self, Operator};
use crate::{Diagnostic, FileId, Span};

const TAB_WIDTH: u32 = 8;

/// The token that opens a module. Any longer row of dashes reads as this.
pub const MODULE_START: &str = "---- MODULE";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Identifier,
    Number,
    Decimal,
    String,
    /// A proof step's number, such as `<1>a.`.
    Step,
    /// A keyword or a punctuation mark.
    Reserved,
    Operator(Operator),
    /// Nothing more to read.
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// The canonical spelling. A string keeps its quotes, so this alone tells a symbol from any other token.
    pub text: &'a str,
    pub written: &'a str,
    pub span: Span,
    /// Counted from 1 in characters, with tab stops as in SANY.
    pub column: u32,
}

impl<'a> Token<'a> {
    /// Whether this is an identifier or a keyword.
    pub fn is_word(&self) -> bool {
        self.kind == Kind::Identifier || self.written.starts_with(|c: char| c.is_ascii_alphabetic())
    }

    /// What a string token has between its quotes.
    pub fn quoted(&self) -> &'a str {
        &self.text[1..self.text.len() - 1]
    }

    /// The value of a string token.
    pub fn unescaped(&self) -> Cow<'a, str> {
        if !self.text.contains('\\') {
            return self.quoted().into();
        }
        let mut chars = self.quoted().chars();
        let unescape = |escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            'f' => '\x0c',
            other => other,
        };
        std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next().map(unescape) } else { Some(c) }))
            .collect()
    }
}

/// How much of a text is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// From the first module header to its `====`.
    Module,
    Whole,
}

/// The tokens of `source`. The last is always [`Kind::End`].
pub fn tokenize(file: FileId, source: &str, extent: Extent) -> Result<Vec<Token<'_>>, Diagnostic> {
    if u32::try_from(source.len()).is_err() {
        return Err(Diagnostic::new("the text is longer than the limit of 4 GiB"));
    }
    let mut lexer = Lexer { file, source, rest: source.trim_start_matches('\u{feff}'), column: 1 };
    if extent == Extent::Module {
        lexer.skip_to_header()?;
    }
    let mut tokens = Vec::new();
    let mut open_modules = 0_isize;
    let mut end = lexer.span(0);
    while let Some(token) = lexer.next_token()? {
        tokens.push(token);
        end = lexer.span(0);
        open_modules += isize::from(token.text == MODULE_START) - isize::from(token.text == "====");
        if extent == Extent::Module && open_modules == 0 {
            break;
        }
    }
    tokens.push(Token { kind: Kind::End, text: "", written: "", span: end, column: u32::MAX });
    Ok(tokens)
}

/// Each identifier, keyword and number among `tokens`, once, in order.
pub fn words(tokens: &[Token]) -> Vec<String> {
    let words = tokens.iter().filter(|token| token.is_word() || token.kind == Kind::Number);
    distinct(words.map(|token| if token.kind == Kind::Identifier { token.text } else { token.written }.into()))
}

/// Each string literal among `tokens`, decoded, once, in order.
pub fn strings(tokens: &[Token]) -> Vec<String> {
    distinct(tokens.iter().filter(|token| token.kind == Kind::String).map(Token::unescaped))
}

/// The first occurrence of each of `words`.
pub fn distinct<'a>(words: impl Iterator<Item = Cow<'a, str>>) -> Vec<String> {
    let mut seen = HashSet::new();
    words.filter(|word| seen.insert(word.clone())).map(Cow::into_owned).collect()
}

struct Lexer<'a> {
    file: FileId,
    source: &'a str,
    rest: &'a str,
    column: u32,
}

impl<'a> Lexer<'a> {
    /// The next `length` bytes.
    fn span(&self, length: usize) -> Span {
        let start = self.source.len() - self.rest.len();
        Span { file: self.file, start: start as u32, end: (start + length) as u32 }
    }

    fn advance(&mut self, length: usize) {
        let (passed, rest) = self.rest.split_at(length);
        let (column, line) = passed.rfind(['\n', '\r']).map_or((self.column, passed), |at| (1, &passed[at + 1..]));
        self.column = line.chars().fold(column, |column, c| {
            let last = if c == '\t' { column.checked_next_multiple_of(TAB_WIDTH) } else { Some(column) };
            last.map_or(u32::MAX, |last| last.saturating_add(1))
        });
        self.rest = rest;
    }

    fn skip_to_header(&mut self) -> Result<(), Diagnostic> {
        let usual = "a module starts with a line such as `---- MODULE Name ----`";
        let missing = Diagnostic::at(self.span(0), "expected a module, but found no header")
            .with_help(if self.rest.starts_with(char::REPLACEMENT_CHARACTER) { NOT_UTF8 } else { usual });
        while let Some(at) = self.rest.find("----") {
            self.advance(at);
            if module_start(self.rest).is_ok() {
                return Ok(());
            }
            self.advance(self.rest.len() - self.rest.trim_start_matches('-').len());
        }
        Err(missing)
    }

    fn next_token(&mut self) -> Result<Option<Token<'a>>, Diagnostic> {
        loop {
            if let Ok((rest, _)) = blank(self.rest) {
                self.advance(self.rest.len() - rest.len());
            } else if self.rest.starts_with("(*") {
                self.advance(self.block_comment()?);
            } else {
                break;
            }
        }
        let Some(first) = self.rest.chars().next() else { return Ok(None) };
        let (kind, text, length) = self.classify(first)?;
        let token = Token { kind, text, written: &self.rest[..length], span: self.span(length), column: self.column };
        self.advance(length);
        Ok(Some(token))
    }

    /// The next token's kind, canonical spelling and length.
    fn classify(&self, first: char) -> Result<(Kind, &'a str, usize), Diagnostic> {
        let rest = self.rest;
        let literal = |kind| move |text: &'a str| (kind, text, text.len());
        let spelt = |kind, text| move |written: &str| (kind, text, written.len());
        let found = match first {
            '"' => return self.string().map(literal(Kind::String)),
            '-' => alt((
                module_start.map(spelt(Kind::Reserved, MODULE_START)),
                rule("----").map(spelt(Kind::Reserved, "----")),
            ))
            .parse(rest),
            '=' => rule("====").map(spelt(Kind::Reserved, "====")).parse(rest),
            '<' => step.map(literal(Kind::Step)).parse(rest),
            '\\' => based_number.map(literal(Kind::Number)).parse(rest),
            _ => alt((
                identifier.map(literal(Kind::Identifier)),
                recognize((digit1, char('.'), digit1)).map(literal(Kind::Decimal)),
                digit1.map(literal(Kind::Number)),
                alt((value("Nat", char('ℕ')), value("Int", char('ℤ')), value("Real", char('ℝ'))))
                    .map(|name| (Kind::Identifier, name, first.len_utf8())),
            ))
            .parse(rest),
        };
        if let Ok((_, token)) = found {
            return Ok(token);
        }
        let symbol = symbols::longest_prefix(rest).ok_or_else(|| self.stray(first))?;
        Ok((symbol.operator.map_or(Kind::Reserved, Kind::Operator), symbol.canonical, symbol.spelling.len()))
    }

    /// The length of the comment ahead, with those nested in it.
    fn block_comment(&self) -> Result<usize, Diagnostic> {
        let bytes = self.rest.as_bytes();
        let (mut depth, mut at) = (1, 2);
        while depth > 0 {
            match bytes.get(at..at + 2) {
                Some(b"(*") => (depth, at) = (depth + 1, at + 2),
                Some(b"*)") => (depth, at) = (depth - 1, at + 2),
                Some(_) => at += 1,
                None => {
                    return Err(Diagnostic::at(self.span(2), "this comment is never closed")
                        .with_help("comments nest, so each `(*` needs a `*)` of its own"));
                }
            }
        }
        Ok(at)
    }

    fn string(&self) -> Result<&'a str, Diagnostic> {
        let rest = open_string(self.rest).map_or(self.rest, |(rest, _)| rest);
        let length = self.rest.len() - rest.len();
        match rest.chars().next() {
            // Comments may be in any encoding, but strings that differ must not come out equal.
            _ if self.rest[..length].contains(char::REPLACEMENT_CHARACTER) => {
                Err(Diagnostic::at(self.span(length), "this string has an unreadable character").with_help(NOT_UTF8))
            }
            Some('"') => Ok(&self.rest[..=length]),
            Some('\\') => {
                let span = self.span(length + 1);
                Err(Diagnostic::at(Span { start: span.end - 1, ..span }, "unknown escape in a string")
                    .with_help(r#"the escapes are \", \\, \n, \t, \r and \f"#))
            }
            _ => Err(Diagnostic::at(self.span(length), "this string is never closed")
                .with_help("a string ends with `\"` on the line where it starts")),
        }
    }

    fn stray(&self, c: char) -> Diagnostic {
        let help = match c {
            '“' | '”' | '„' => "this is a typographic quote; write a plain `\"`",
            '‘' | '’' | '′' => "this is a typographic apostrophe; write a plain `'`",
            '–' | '—' | '−' => "this is a typographic dash; write a plain `-`",
            '\u{a0}' | '\u{202f}' => "this is a non-breaking space; write a plain space",
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => "this character is invisible; delete it",
            char::REPLACEMENT_CHARACTER => NOT_UTF8,
            ';' => "TLA+ puts nothing between statements; delete it",
            _ if c.is_whitespace() => "write a plain space",
            _ if c.is_alphanumeric() => "a name is made of ASCII letters, digits and `_`",
            _ => "it is allowed only in a comment or a string",
        };
        let shown = if c.is_ascii_graphic() { format!("`{c}`") } else { format!("U+{:04X}", u32::from(c)) };
        Diagnostic::at(self.span(c.len_utf8()), format!("unexpected character {shown}")).with_help(help)
    }
}

/// The help for U+FFFD, which stands where a file's bytes were not UTF-8.
const NOT_UTF8: &str = "save the file as UTF-8";

type Lexed<'a> = IResult<&'a str, &'a str, ()>;

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn blank(text: &str) -> Lexed<'_> {
    alt((multispace1, recognize((tag("\\*"), take_till(|c| c == '\n' || c == '\r'))))).parse(text)
}

/// `shortest`, or a longer row of the same character.
fn rule<'a>(shortest: &'static str) -> impl Parser<&'a str, Output = &'a str, Error = ()> {
    recognize((tag(shortest), take_while(move |c| shortest.starts_with(c))))
}

fn module_start(text: &str) -> Lexed<'_> {
    recognize((rule("----"), space0, tag("MODULE"))).parse(text)
}

/// A name: it has a letter somewhere, and is not a keyword.
fn identifier(text: &str) -> Lexed<'_> {
    let (rest, word) = take_while1(is_name_char)(text)?;
    let reserved = word.starts_with("WF_")
        || word.starts_with("SF_")
        || symbols::longest_prefix(word).is_some_and(|symbol| symbol.spelling == word);
    if reserved || !word.contains(|c: char| c.is_ascii_alphabetic()) {
        Err(nom::Err::Error(()))
    } else {
        Ok((rest, word))
    }
}

fn based_number(text: &str) -> Lexed<'_> {
    let binary = take_while1(|c| c == '0' || c == '1');
    let digits = alt(((one_of("bB"), binary), (one_of("oO"), oct_digit1), (one_of("hH"), hex_digit1)));
    recognize((char('\\'), digits)).parse(text)
}

fn step(text: &str) -> Lexed<'_> {
    // `<<a<1>>` holds a comparison.
    let level = (char('<'), alt((digit1, tag("+"), tag("*"))), char('>'), not(char('>')));
    let name = alt((take_while1(is_name_char), tag("*"), tag("-")));
    recognize((level, opt(name), take_while(|c| c == '.'))).parse(text)
}

/// A string up to its closing quote, or as far as it is well formed.
fn open_string(text: &str) -> Lexed<'_> {
    let escape = recognize((char('\\'), one_of("ntrf\\\"")));
    recognize((char('"'), many0_count(alt((is_not("\"\\\n\r"), escape))))).parse(text)
}
