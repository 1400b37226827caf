//! Text to syntax trees: TLA+ modules and TLC `.cfg` files.
//!
//! The entry points:
//!
//! ```text
//! pub fn parse_module(file: FileId, text: &str) -> Result<Parsed<ast::Module>, Diagnostic>
//! pub fn parse_expression(file: FileId, text: &str) -> Result<Parsed<ast::Expr>, Diagnostic>
//! pub fn parse_config(file: FileId, text: &str) -> Result<Parsed<config::Config>, Diagnostic>
//! ```

pub mod ast;
pub mod config;
mod span;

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
    /// Each identifier and decoded string literal, once, in order of first appearance. TLC orders strings this way.
    pub words: Vec<String>,
}
