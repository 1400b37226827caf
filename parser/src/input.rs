//! The grammar's input, and the parsers and errors that every part of it shares.
//!
//! The grammar decides by looking ahead and never backtracks, so every error is a [`nom::Err::Failure`].

use nom::error::{ErrorKind, ParseError};
use nom::{IResult, Parser};

use crate::ast::Name;
use crate::lexer::{Kind, Token};
use crate::span::line_column;
use crate::{Diagnostic, MAX_DEPTH, MAX_NESTING, Span};

/// An error at any depth drops the tree built so far, so there must always be room to drop the tallest.
const STACK_RESERVE: usize = 1536 << 10;
const STACK_SEGMENT: usize = 8 << 20;

/// A place in the tokens, with what the grammar must know there.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    source: &'a str,
    tokens: &'a [Token<'a>],
    position: u32,
    /// The column of the innermost bullet, or 0. A token at or left of it ends that bullet's item.
    pub fence: u32,
    /// Whether a step's number may stand for an expression.
    pub in_proof: bool,
    nesting: u16,
    /// The height of the tallest tree finished since the innermost [`nested`] began.
    height: u16,
}

pub struct Error(Box<Diagnostic>);

pub type Failure = nom::Err<Error>;
pub type Outcome<'a, T> = IResult<Input<'a>, T, Error>;

impl ParseError<Input<'_>> for Error {
    fn from_error_kind(input: Input, _: ErrorKind) -> Self {
        Error(Box::new(input.unexpected("something else")))
    }

    fn append(_: Input, _: ErrorKind, other: Self) -> Self {
        other
    }
}

pub fn fail<T>(diagnostic: Diagnostic) -> Result<T, Failure> {
    Err(nom::Err::Failure(Error(Box::new(diagnostic))))
}

/// Runs `parser`, which must take all of `tokens`.
pub fn run<'a, T>(
    source: &'a str,
    tokens: &'a [Token<'a>],
    parser: impl FnOnce(Input<'a>) -> Outcome<'a, T>,
) -> Result<T, Diagnostic> {
    let input = Input { source, tokens, position: 0, fence: 0, in_proof: false, nesting: 0, height: 0 };
    stacker::maybe_grow(STACK_RESERVE, STACK_SEGMENT, || match parser(input) {
        Ok((rest, tree)) if rest.peek().kind == Kind::End => Ok(tree),
        Ok((rest, _)) => Err(rest.unexpected("an operator or the end of the text")),
        Err(nom::Err::Error(error) | nom::Err::Failure(error)) => Err(*error.0),
        Err(nom::Err::Incomplete(_)) => Err(Diagnostic::new("the text ends too soon")),
    })
}

impl<'a> Input<'a> {
    /// The next token, whatever its column.
    pub fn unfenced(self) -> &'a Token<'a> {
        &self.tokens[(self.position as usize).min(self.tokens.len() - 1)]
    }

    /// The next token, or the end if it lies outside the current list item.
    pub fn peek(self) -> &'a Token<'a> {
        let token = self.unfenced();
        if token.column > self.fence { token } else { &self.tokens[self.tokens.len() - 1] }
    }

    /// The input after the next token.
    pub fn skip(self) -> Self {
        Self { position: self.position + 1, ..self }
    }

    pub fn at(self, symbol: &str) -> bool {
        self.peek().text == symbol
    }

    pub fn at_identifier(self) -> bool {
        self.peek().kind == Kind::Identifier
    }

    /// The input after `symbol`, if that is next.
    pub fn after(self, symbol: &str) -> Option<Self> {
        self.at(symbol).then(|| self.skip())
    }

    /// The input after `symbol` if that is next, else the same input.
    pub fn past(self, symbol: &str) -> Self {
        self.after(symbol).unwrap_or(self)
    }

    /// From the next token of `start` to the last token taken.
    pub fn since(self, start: Self) -> Span {
        start.unfenced().span.to(self.tokens[self.position as usize - 1].span)
    }

    /// The next token as a name, in its canonical spelling.
    pub fn take_name(self) -> (Self, Name) {
        (self.skip(), Name { text: self.peek().text.to_owned(), span: self.peek().span })
    }

    /// Counts a new node above all that this level has parsed.
    pub fn taller(self) -> Result<Self, Failure> {
        if usize::from(self.height) >= MAX_DEPTH {
            let message = format!("this expression is more than {MAX_DEPTH} operators deep");
            return fail(Diagnostic::at(self.unfenced().span, message).with_help("split it into several definitions"));
        }
        Ok(Self { height: self.height + 1, ..self })
    }

    /// An error at the next token.
    pub fn unexpected(self, expected: &str) -> Diagnostic {
        let token = self.unfenced();
        let found = match token.kind {
            Kind::End => "the end of the text".to_owned(),
            Kind::String => "a string".to_owned(),
            Kind::Reserved if token.is_word() => format!("the keyword `{}`", token.written),
            Kind::Reserved => format!("`{}`", token.text),
            _ => format!("`{}`", token.written),
        };
        let error = Diagnostic::at(token.span, format!("expected {expected}, found {found}"));
        if token.column <= self.fence && token.text != "====" {
            return error.with_help(format!(
                "this ends the list item whose bullet is in column {}; all of an item must be right of its bullet",
                self.fence
            ));
        }
        match (token.text, expected) {
            ("=", "`==`") => error.with_help("a definition is written with `==`"),
            (_, "`ELSE`") => error.with_help("every `IF` needs an `ELSE`"),
            ("==", _) => error.with_help("`==` makes a definition: compare with `=`, or finish what comes before it"),
            ("->" | "=" | ":", "`|->`") => error.with_help("a function or a record is written with `|->`"),
            ("LAMBDA", _) => error.with_help("a `LAMBDA` can only be an argument of an operator"),
            _ => error,
        }
    }
}

/// Runs `parser` one level deeper. Every cycle in the grammar goes through here.
pub fn nested<'a, T>(input: Input<'a>, parser: impl FnOnce(Input<'a>) -> Outcome<'a, T>) -> Outcome<'a, T> {
    if usize::from(input.nesting) >= MAX_NESTING {
        return fail(Diagnostic::at(
            input.unfenced().span,
            format!("this is nested more than {MAX_NESTING} levels deep"),
        ));
    }
    let inner = Input { nesting: input.nesting + 1, height: 0, ..input };
    let (rest, tree) = stacker::maybe_grow(STACK_RESERVE, STACK_SEGMENT, || parser(inner))?;
    let rest = rest.taller()?;
    Ok((Input { nesting: input.nesting, height: rest.height.max(input.height), ..rest }, tree))
}

/// The keyword or symbol whose canonical spelling is `text`.
pub fn symbol<'a>(text: &'static str) -> impl Fn(Input<'a>) -> Outcome<'a, ()> {
    move |input| match input.after(text) {
        Some(rest) => Ok((rest, ())),
        None => fail(input.unexpected(&format!("`{text}`"))),
    }
}

/// The bracket `text`, which closes the one that is next in `open`.
pub fn closing<'a>(open: Input<'a>, text: &'static str) -> impl Fn(Input<'a>) -> Outcome<'a, ()> {
    move |input| match input.after(text) {
        Some(rest) => Ok((rest, ())),
        None => {
            let bracket = open.unfenced();
            let (line, column) = line_column(input.source, bracket.span.start);
            fail(input.unexpected(&format!("`{text}` to close the `{}` at {line}:{column}", bracket.written)))
        }
    }
}

/// The bracket that is next, one or more of `item`, and `close`.
pub fn bracketed<'a, T>(
    input: Input<'a>,
    item: impl Parser<Input<'a>, Output = T, Error = Error>,
    close: &'static str,
) -> Outcome<'a, Vec<T>> {
    nom::sequence::terminated(commas(item), closing(input, close)).parse(input.skip())
}

/// One or more of `item`, with commas between.
pub fn commas<'a, T>(
    mut item: impl Parser<Input<'a>, Output = T, Error = Error>,
) -> impl FnMut(Input<'a>) -> Outcome<'a, Vec<T>> {
    move |mut input| {
        let mut items = Vec::new();
        loop {
            let (rest, next) = item.parse(input)?;
            items.push(next);
            match rest.after(",") {
                Some(rest) => input = rest,
                None => return Ok((rest, items)),
            }
        }
    }
}

/// `parser` after the symbol `text`, or nothing if that symbol is not next.
pub fn introduced<'a, T>(
    text: &'static str,
    mut parser: impl Parser<Input<'a>, Output = T, Error = Error>,
) -> impl FnMut(Input<'a>) -> Outcome<'a, Option<T>> {
    move |input| match input.after(text) {
        Some(rest) => parser.parse(rest).map(|(rest, found)| (rest, Some(found))),
        None => Ok((input, None)),
    }
}

pub fn identifier(input: Input) -> Outcome<Name> {
    if input.at_identifier() { Ok(input.take_name()) } else { fail(input.unexpected("a name")) }
}

/// The name of a field or a module, which may be a keyword.
pub fn word(input: Input) -> Outcome<Name> {
    match input.peek() {
        token if token.kind != Kind::Identifier && token.is_word() => {
            Ok((input.skip(), Name { text: token.written.to_owned(), span: token.span }))
        }
        _ => identifier(input),
    }
}
