//! The evaluator, with the modules that use no files.
#![no_main]

use std::sync::Arc;
use std::time::Instant;

use tlatrace_evaluator::library::Quiet;
use tlatrace_evaluator::limits::{self, Limits};
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::SpecOptions;
use tlatrace_fuzz::{PATIENCE, compiled};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(spec) = compiled(&SpecOptions { expression: Some(text.to_owned()), ..SpecOptions::default() }) else {
        return;
    };
    let _limits = limits::enforce(Limits { deadline: Some(Instant::now() + PATIENCE), max_memory: None });
    let model = Model::new(spec, Vec::new(), Arc::new(Quiet::default())).expect("there is no constant");
    if let Ok(value) = model.constant_value(spec.expression.expect("the options give one")) {
        value.abridged(1000);
    }
});
