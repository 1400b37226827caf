//! Text to syntax trees: TLA+ modules and TLC `.cfg` files.
//!
//! The entry points are [`parse_module`], [`parse_expression`] and [`parse_config`]. Each stops at the first error.
//! No name is resolved here, and no value is computed.

pub mod ast;
pub mod config;
mod essence;
mod grammar;
mod input;
mod lexer;
mod span;
mod symbols;

pub use essence::essence;
use lexer::{Extent, strings, tokenize, words};
pub use span::{Diagnostic, FileId, Sources, Span};

/// How deep expressions, modules, proofs and the sets of a cfg may nest.
pub const MAX_NESTING: usize = 1000;

/// How tall a tree may be, counting each link of a chain such as `a @@ b @@ c` as a level.
/// A recursive walk this deep needs a stack that grows.
pub const MAX_DEPTH: usize = 5000;

/// A tree, and the words of the text that it came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Parsed<T> {
    /// The syntax tree.
    pub tree: T,
    /// Each identifier, keyword and number, once, in order of first appearance. TLC orders strings this way.
    /// For a cfg, they are its strings and model values.
    pub words: Vec<String>,
    /// Likewise, the decoded string literals of a module or an expression, which TLC comes to later.
    pub strings: Vec<String>,
}

/// Parses the first module in `text`. What comes before its header or after its `====` is passed over.
pub fn parse_module(file: FileId, text: &str) -> Result<Parsed<ast::Module>, Diagnostic> {
    let tokens = tokenize(file, text, Extent::Module)?;
    Ok(Parsed { tree: input::run(text, &tokens, grammar::module)?, words: words(&tokens), strings: strings(&tokens) })
}

/// Parses all of `text` as one expression.
pub fn parse_expression(file: FileId, text: &str) -> Result<Parsed<ast::Expr>, Diagnostic> {
    let tokens = tokenize(file, text, Extent::Whole)?;
    Ok(Parsed {
        tree: input::run(text, &tokens, grammar::expression)?,
        words: words(&tokens),
        strings: strings(&tokens),
    })
}

/// Parses a TLC `.cfg` file.
pub fn parse_config(file: FileId, text: &str) -> Result<Parsed<config::Config>, Diagnostic> {
    let tokens = tokenize(file, text, Extent::Whole)?;
    let tree = input::run(text, &tokens, config::grammar::config)?;
    Ok(Parsed { words: tree.words(), strings: Vec::new(), tree })
}
