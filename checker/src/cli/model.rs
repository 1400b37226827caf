//! The options that say which model is meant.

use std::path::PathBuf;

use clap::Args;
use tlatrace_evaluator::spec::{ConfigChoice, SpecOptions};

/// What gives the names of a module their meaning.
#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct Scope {
    /// A TLC .cfg [default: the one beside the spec, if there is one]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Set or override a constant, or a definition without parameters (repeatable)
    #[arg(long = "const", value_name = "NAME=EXPR")]
    constants: Vec<String>,
    /// One more folder of modules (repeatable)
    #[arg(long = "lib", value_name = "DIR")]
    libs: Vec<PathBuf>,
}

impl Scope {
    /// The options for the module at `path`, or for the default modules.
    pub fn options(&self, path: Option<PathBuf>) -> SpecOptions {
        SpecOptions {
            path,
            config: self.config.clone().map_or(ConfigChoice::Beside, ConfigChoice::File),
            constants: self.constants.clone(),
            libs: self.libs.clone(),
            ..SpecOptions::default()
        }
    }
}
