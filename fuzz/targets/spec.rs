//! Names, instances and levels. The input is a module, and after a zero byte its cfg.
#![no_main]

use tlatrace_fuzz::{compiled, model};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (module, config) = text.split_once('\0').unwrap_or((text, ""));
    if let Some(name) = module.split_whitespace().skip_while(|word| *word != "MODULE").nth(1) {
        compiled(&model(name, module, config));
    }
});
