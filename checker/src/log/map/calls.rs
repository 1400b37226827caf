//! Keeps a filter from piling up closures where no limit sees them.
//!
//! A call passes a filter as a closure over the caller's own, and jaq drops such a chain by recursion. A tail call
//! takes no stack, so it could make the chain as long as memory allows.

use jaq_core::load::Lexer;
use jaq_core::load::lex::{StrPart, Tok, Token};

/// The code with `| .` after each definition that takes a filter, so that those make no tail calls.
pub fn without_tail_calls_on_filters(code: &str) -> String {
    let mut ends = Vec::new();
    find_ends(&Lexer::new(code).lex().unwrap_or_default(), &mut ends);
    let mut code_with_pipes = code.to_owned();
    for end in ends.iter().rev() {
        code_with_pipes.insert_str(end.as_ptr().addr() - code.as_ptr().addr(), " | .");
    }
    code_with_pipes
}

/// Finds the `;` that ends each such definition, in order.
fn find_ends<'a>(tokens: &[Token<&'a str>], ends: &mut Vec<&'a str>) {
    let mut open = Vec::new();
    for (index, Token(text, kind)) in tokens.iter().enumerate() {
        match (*text, kind) {
            ("def", Tok::Word) => open.push(matches!(
                tokens.get(index + 2),
                Some(Token(_, Tok::Block(parameters))) if parameters.iter().any(|token| matches!(token.1, Tok::Word))
            )),
            (";", Tok::Sym) if open.pop() == Some(true) => ends.push(text),
            (_, Tok::Block(inner)) => find_ends(inner, ends),
            (_, Tok::Str(parts)) => parts.iter().for_each(|part| {
                if let StrPart::Term(term) = part {
                    find_ends(std::slice::from_ref(term), ends);
                }
            }),
            _ => {}
        }
    }
}
