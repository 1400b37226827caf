//! The built-in modules. Each `ASSUME` of the modules in this folder must be TRUE, unless its first line ends in
//! `\* fails: TEXT`: then it must fail with that text in its message. Those after `Beyond TLC` are where we differ.

use std::path::Path;
use std::sync::{Arc, Mutex};

use tlatrace_evaluator::library::{self, Host, Quiet};
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::{Spec, SpecOptions, compile};
use tlatrace_evaluator::value::Value;

/// Compiles `text` as the module `name`, beside the `others`.
fn spec(name: &str, text: &str, others: &[(&str, &str)], constants: Vec<String>) -> &'static Spec {
    let file = |&(name, text): &(&str, &str)| (format!("{name}.tla").into(), text.to_owned());
    let files = others.iter().chain([&(name, text)]).map(file).collect();
    let options = SpecOptions { path: Some(format!("{name}.tla").into()), files, constants, ..Default::default() };
    compile(&options).unwrap_or_else(|error| panic!("{error}"))
}

fn check(spec: &'static Spec, host: Arc<dyn Host>) {
    let model = Model::new(spec, Vec::new(), host).unwrap();
    assert!(!spec.assumptions.is_empty());
    let mut faults = String::new();
    for assumption in &spec.assumptions {
        let span = assumption.expr.span;
        let line = spec.sources.text(span.file)[span.start as usize..].lines().next().unwrap();
        match (model.constant_value(assumption.expr), line.split_once("\\* fails: ")) {
            (Ok(Value::True), None) => {}
            (Err(error), Some((_, expected))) if error.message().contains(expected) => {}
            (outcome, _) => faults += &format!("{line}\n    gave {:?}\n", outcome.map_err(|error| error.to_string())),
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

macro_rules! modules {
    ($($test:ident: $module:literal,)*) => {$(
        #[test]
        fn $test() {
            check(spec($module, include_str!(concat!($module, ".tla")), &[], Vec::new()), Arc::new(Quiet::default()));
        }
    )*};
}

modules! {
    arithmetic: "Arithmetic",
    collections: "Collections",
    lists: "Lists",
    networks: "Networks",
    proofs: "Proofs",
    tools: "Tools",
}

#[test]
fn texts_and_files() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("library-{}", std::process::id()));
    std::fs::create_dir(&folder).unwrap();
    let constant = format!("Folder={:?}", folder.join(""));
    check(spec("Texts", include_str!("Texts.tla"), &[], vec![constant]), Arc::new(Quiet::default()));
    std::fs::remove_dir_all(folder).unwrap();
}

#[test]
fn a_users_copy_keeps_the_definitions_that_tlc_does_not_override() {
    let copy = "---- MODULE Functions ----\nRange(f) == \"mine\"\nIsInjective(f) == \"mine\"\n====";
    let root = "---- MODULE Root ----\nEXTENDS Functions\nASSUME Range(<<1>>) = \"mine\" /\\ IsInjective(<<1>>)\n====";
    check(spec("Root", root, &[("Functions", copy)], Vec::new()), Arc::new(Quiet::default()));
}

/// A built-in definition is resolved only when it is used, so this uses each.
#[test]
fn every_definition_resolves() {
    for name in library::module_names() {
        let mut root = format!("---- MODULE Root ----\nEXTENDS {name}\n");
        let headers = library::module(name).unwrap().source.lines().filter_map(|line| line.split_once(" =="));
        for (header, _) in headers.filter(|(header, _)| !header.split('(').next().unwrap().contains(' ')) {
            root += &format!("Use{header} == {}\n", header.replace("(_, _)", "").replace("(_)", ""));
        }
        spec("Root", &(root + "===="), &[], Vec::new());
    }
}

#[test]
fn print_breaks_wide_values_into_lines() {
    #[derive(Default)]
    struct Page(Mutex<Vec<String>>);
    impl Host for Page {
        fn print(&self, line: &str) {
            self.0.lock().unwrap().push(line.to_owned());
        }
    }
    let page = Arc::new(Page::default());
    check(spec("Printing", include_str!("Printing.tla"), &[], Vec::new()), page.clone());
    assert_eq!(page.0.lock().unwrap().join("\n") + "\n", include_str!("Printing.txt"));
}
