//! The keys of `state` and `args`.
#![no_main]

use serde_json::json;
use tlatrace::log::LogOptions;

libfuzzer_sys::fuzz_target!(|key: &str| {
    for event in [json!({"action": "Init", "state": {key: 0}}), json!({"action": "Join", "args": {key: 1}})] {
        tlatrace_fuzz::check(event.to_string().as_bytes(), &LogOptions::default(), false);
    }
});
