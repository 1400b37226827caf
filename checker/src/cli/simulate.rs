//! `tlatrace simulate`.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;
use tlatrace::check::{CheckOptions, Checker};
use tlatrace::outcome::Problem;
use tlatrace::report::harmless;
use tlatrace::simulate::simulate;

use super::model::ModelOptions;
use super::terminal;

#[derive(Args)]
pub struct Simulate {
    /// The spec
    #[arg(value_name = "SPEC.tla")]
    spec: PathBuf,
    /// How many steps to print after the initial state
    #[arg(long, value_name = "N", default_value_t = 20)]
    steps: u64,
    /// The same seed gives the same log
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    model: ModelOptions,
}

impl Simulate {
    pub fn run(self) -> Result<u8, Problem> {
        let checker = Checker::new(&self.model.options(self.spec), CheckOptions::default())?;
        let (mut stdout, mut written) = (BufWriter::new(io::stdout().lock()), Ok(()));
        let stop = simulate(&checker, self.steps, self.seed, &mut |event| {
            written = writeln!(stdout, "{event}");
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        terminal::written(written.and_then(|()| stdout.flush()))?;
        if let Some(note) = stop? {
            terminal::complain(&format!("note: {}\n", harmless(&note)));
        }
        Ok(0)
    }
}
