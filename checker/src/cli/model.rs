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

    /// Let the spec write no file, as JsonSerialize and CSVWrite would
    #[arg(long)]
    read_only: bool,
}

/// A scope, and the behaviours that are meant in it.
#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    #[command(flatten)]
    pub scope: Scope,
    /// The initial predicate [default: what the cfg names, else Init]
    #[arg(long, value_name = "EXPR")]
    init: Option<String>,
    /// The next-state action [default: what the cfg names, else Next]
    #[arg(long, value_name = "EXPR")]
    next: Option<String>,
    /// One more invariant (repeatable)
    #[arg(long = "invariant", value_name = "OP")]
    invariants: Vec<String>,
    /// What null in a log stands for (repeatable) [default: the cfg's only self-named model value]
    #[arg(long = "null", value_name = "EXPR", allow_negative_numbers = true)]
    nulls: Vec<String>,
}

impl Scope {
    /// The options for the module at `path`, or for the default modules. It puts `--read-only` into effect.
    pub fn options(&self, path: Option<PathBuf>) -> SpecOptions {
        if self.read_only {
            tlatrace_evaluator::inputs::protect_everything();
        }
        SpecOptions {
            path,
            config: self.config.clone().map_or(ConfigChoice::Beside, ConfigChoice::File),
            constants: self.constants.clone(),
            libs: self.libs.clone(),
            ..SpecOptions::default()
        }
    }
}

impl ModelOptions {
    /// The options for the spec at `path`.
    pub fn options(&self, path: PathBuf) -> SpecOptions {
        SpecOptions {
            init: self.init.clone(),
            next: self.next.clone(),
            invariants: self.invariants.clone(),
            nulls: self.nulls.clone(),
            ..self.scope.options(Some(path))
        }
    }
}
