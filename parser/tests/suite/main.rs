//! The parser, through its public entry points.

mod configs;
mod errors;
mod expressions;
mod limits;
mod modules;
mod sexpr;

use tlatrace_parser::{Diagnostic, FileId, Parsed, Sources};

type Parse<T> = fn(FileId, &str) -> Result<Parsed<T>, Diagnostic>;

/// Parses each text, and compares its tree as `show` prints it, or its error as `line:column message (help)`.
#[track_caller]
fn check<T>(parse: Parse<T>, show: fn(&Parsed<T>) -> String, cases: &[(impl AsRef<str>, &str)]) {
    for (text, expected) in cases {
        let mut sources = Sources::default();
        let file = sources.add("test", text.as_ref());
        let actual = match parse(file, sources.text(file)) {
            Ok(parsed) => show(&parsed),
            Err(error) => {
                let (line, column) = sources.line_column(error.span.expect("a syntax error has a place"));
                let help = error.help.map(|help| format!(" ({help})")).unwrap_or_default();
                format!("{line}:{column} {}{help}", error.message)
            }
        };
        assert_eq!(actual, *expected, "for {:.200}", text.as_ref());
    }
}

/// A module whose `body` starts on line 2.
fn module(body: &str) -> String {
    format!("---- MODULE M ----\n{body}\n====")
}
