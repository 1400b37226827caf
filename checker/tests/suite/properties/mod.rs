//! Every shortcut against the plain way, on generated specs, states and logs.
//!
//! `TLATRACE_CASES=50` runs fifty times as many cases, and `TLATRACE_SEED=N` starts from the case with that seed.

mod events;
mod grammar;
mod invariants;
mod logs;
mod messages;
mod orders;
mod reference;
mod replays;
mod resumed;
mod sparse;
mod steps;
mod strides;
mod surveys;
mod temporal;
mod terms;

use std::collections::BTreeMap;
use std::io::Cursor;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use fastrand::Rng;
use tlatrace::log::{LogOptions, Trace};
use tlatrace_evaluator::library::Quiet;
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::{SpecOptions, compile};
use tlatrace_evaluator::step::{Routes, Steps};

/// How often each kind of outcome was met.
#[derive(Default)]
struct Census(BTreeMap<&'static str, u64>);

impl Census {
    fn note(&mut self, kind: &'static str) {
        *self.0.entry(kind).or_default() += 1;
    }
}

/// Runs a property on seeded cases. Each of the `expected` outcomes must occur, so that it cannot pass idly.
fn check(cases: u64, expected: &[&str], property: impl Fn(&mut Rng, &mut Census)) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let (first, cases) = (setting("TLATRACE_SEED").unwrap_or(0), cases * setting("TLATRACE_CASES").unwrap_or(1));
    let mut census = Census::default();
    for seed in first..first + cases {
        let passed = panic::catch_unwind(AssertUnwindSafe(|| property(&mut Rng::with_seed(seed), &mut census)));
        assert!(passed.is_ok(), "failed with TLATRACE_SEED={seed}");
    }
    println!("{cases} cases: {:?}", census.0);
    for kind in expected {
        assert!(census.0.contains_key(kind), "no case was {kind}");
    }
}

/// A generated spec, compiled.
struct Subject {
    text: String,
    options: SpecOptions,
    model: Arc<Model>,
    routes: Routes,
}

impl Subject {
    /// `text` is the module `Subject`, and after its last line, its cfg.
    fn new(text: String) -> Subject {
        let (module, config) = text.rsplit_once("====\n").unwrap();
        let files = vec![("Subject.tla".into(), format!("{module}====")), ("Subject.cfg".into(), config.into())];
        let options = SpecOptions { path: Some("Subject.tla".into()), files, ..SpecOptions::default() };
        let spec = compile(&options).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let model = Model::new(spec, Vec::new(), Arc::new(Quiet::default())).unwrap();
        Subject { text, options, model, routes: Routes::new(spec) }
    }

    fn steps(&self, plain: bool) -> Steps<'_> {
        Steps { model: &self.model, routes: &self.routes, plain }
    }
}

fn trace(lines: &[String], options: &LogOptions) -> Trace {
    Trace::from_reader("log", Box::new(Cursor::new(lines.join("\n") + "\n")), options)
}
