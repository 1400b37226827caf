//! The log reader. The bits of the first byte are options, and the rest is the log.
#![no_main]

use tlatrace::log::{InputKind, LogOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&flags, log)) = bytes.split_first() else { return };
    let bit = |index: u8| flags >> index & 1 == 1;
    let kinds = [InputKind::Events, InputKind::Updates, InputKind::Itf, InputKind::Tlc];
    let reading = LogOptions {
        input: Some(kinds[usize::from(flags & 3)]),
        skip_text: bit(2),
        allow_cut_end: bit(3),
        concurrent: bit(4),
        merge_by: bit(5).then(|| "/time".to_owned()),
        map: bit(6).then(|| ".".to_owned()),
        ..LogOptions::default()
    };
    tlatrace_fuzz::check(log, &reading, bit(7));
});
