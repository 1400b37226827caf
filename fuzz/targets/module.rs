//! The module parser.
#![no_main]

use tlatrace::outcome::Problem;
use tlatrace_parser::{Sources, parse_module};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut sources = Sources::default();
    let file = sources.add("Fuzz.tla", String::from_utf8_lossy(bytes));
    if let Err(diagnostic) = parse_module(file, sources.text(file)) {
        tlatrace_fuzz::show(&Problem::of(&diagnostic, &sources));
    }
});
