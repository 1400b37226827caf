//! The cfg parser, and the overrides that a cfg makes.
#![no_main]

use tlatrace::outcome::Problem;
use tlatrace_fuzz::{SHOP, compiled, model, show};
use tlatrace_parser::{Sources, parse_config};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut sources = Sources::default();
    let file = sources.add("Shop.cfg", String::from_utf8_lossy(bytes));
    match parse_config(file, sources.text(file)) {
        Ok(_) => _ = compiled(&model("Shop", SHOP, sources.text(file))),
        Err(diagnostic) => show(&Problem::of(&diagnostic, &sources)),
    }
});
