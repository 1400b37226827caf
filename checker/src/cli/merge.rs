//! `tlatrace merge`.

use std::fs;
use std::path::PathBuf;

use clap::Args;
use tlatrace::outcome::{Outcome, Problem};
use tlatrace::report;

use super::output::{self, Output};
use super::unreadable;

#[derive(Args)]
pub struct Merge {
    /// The JSON report of every shard, in any order
    #[arg(value_name = "REPORT.json", required = true)]
    parts: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
}

impl Merge {
    pub fn run(self, mut inputs: Vec<PathBuf>) -> u8 {
        inputs.extend_from_slice(&self.parts);
        match output::ensure_writable(self.output.files(), &inputs) {
            Ok(()) => self.output.deliver(self.merged()),
            Err(problem) => output::fail(self.output.format, &problem),
        }
    }

    fn merged(&self) -> Result<Outcome, Problem> {
        let read = |path: &PathBuf| {
            let name = path.display().to_string();
            let outcome = report::read(&name, &fs::read(path).map_err(|error| unreadable(path, error))?)?;
            Ok((name, outcome))
        };
        report::merge(self.parts.iter().map(read).collect::<Result<_, Problem>>()?)
    }
}
