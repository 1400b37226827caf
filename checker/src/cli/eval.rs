//! `tlatrace eval`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use tlatrace::explain;
use tlatrace::outcome::Problem;
use tlatrace::report::harmless;
use tlatrace_evaluator::error::Result as Evaluated;
use tlatrace_evaluator::library::{Host, Quiet, whole_text};
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::{SpecOptions, compile};
use tlatrace_evaluator::value::{Names, Value};

use super::model::Scope;
use super::terminal;

#[derive(Args)]
pub struct Eval {
    /// A constant TLA+ expression
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: String,
    /// The module whose names are in scope [default: Integers, Sequences, FiniteSets, Bags and TLC]
    #[arg(long, value_name = "SPEC.tla")]
    spec: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
}

impl Eval {
    pub fn run(self) -> Result<u8, Problem> {
        let spec = compile(&SpecOptions { expression: Some(self.expression), ..self.scope.options(self.spec) })?;
        let expression = spec.expression.expect("the options give an expression");
        let model = Model::new(spec, Vec::new(), Arc::new(Printing::default()));
        let text = model.and_then(|model| {
            let value = model.constant_value(expression)?;
            let text = whole_text("eval", &value)?;
            value.expect_comparable().map(|()| text)
        });
        let text = text.map_err(|error| explain::problem(spec, &error.at(expression.span)))?;
        terminal::print(harmless(&(text + "\n"))).map(|()| 0)
    }
}

/// Shows `Print` on standard error, so that standard output is the value alone.
#[derive(Default)]
struct Printing(Quiet);

impl Host for Printing {
    fn print(&self, line: &str) {
        terminal::complain(&harmless(&format!("{line}\n")));
    }

    fn get(&self, key: &Value, names: &'static Names) -> Evaluated<Value> {
        self.0.get(key, names)
    }

    fn set(&self, key: &Value, value: Value) -> Evaluated<()> {
        self.0.set(key, value)
    }
}
