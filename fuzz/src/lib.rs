//! What the fuzz targets share. A finding is a panic, a hang, or memory that runs out.

use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use tlatrace::check::{CheckOptions, Checker};
use tlatrace::log::{LogOptions, Trace};
use tlatrace::outcome::{Outcome, Problem};
use tlatrace::report::{self, Colour, Format};
use tlatrace_evaluator::spec::{Spec, SpecOptions, compile};

/// How long one input may be evaluated.
pub const PATIENCE: Duration = Duration::from_millis(100);

/// The spec that cfgs, paths and logs are read against.
pub const SHOP: &str = include_str!("Shop.tla");
const SHOP_CONFIG: &str = "CONSTANTS Clerks = {c1, c2} Nobody = Nobody INVARIANT TypeOK";

const FORMATS: [Format; 6] = [Format::Human, Format::Json, Format::Junit, Format::Github, Format::Html, Format::Dot];

/// The options for a module and its cfg, in a folder that does not exist.
pub fn model(name: &str, module: &str, config: &str) -> SpecOptions {
    let path = |extension| format!("absent/{name}.{extension}").into();
    let files = vec![(path("tla"), module.to_owned()), (path("cfg"), config.to_owned())];
    SpecOptions { path: Some(path("tla")), files, ..SpecOptions::default() }
}

/// Compiles a spec, or renders its error. Nothing is evaluated, so no input can write a file.
pub fn compiled(options: &SpecOptions) -> Option<&'static Spec> {
    compile(options).map_err(|error| show(&error.into())).ok()
}

/// Renders an error, which takes every place in it to be valid.
pub fn show(problem: &Problem) {
    Format::Human.problem(problem, Colour::Off);
}

/// Checks a log against [`SHOP`], and renders its report in each format.
pub fn check(log: &[u8], reading: &LogOptions, from_snapshot: bool) {
    static CHECKERS: LazyLock<[Checker; 2]> = LazyLock::new(|| {
        [false, true].map(|from_snapshot| {
            let options = CheckOptions { from_snapshot, max_states: 200, ..CheckOptions::default() };
            Checker::new(&model("Shop", SHOP, SHOP_CONFIG), options).expect("the spec is valid")
        })
    });
    let trace = Trace::from_bytes("log", log.into(), reading);
    let log = CHECKERS[usize::from(from_snapshot)].check(trace, false, &AtomicU64::default());
    let outcome = Outcome::new("Shop", vec![log]);
    for format in FORMATS {
        let text = format.outcome(&outcome, Colour::Off);
        assert!(format != Format::Json || report::read("report", text.as_bytes()).is_ok(), "{text}");
    }
}
