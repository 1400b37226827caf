//! `tlatrace parse`.

use std::path::PathBuf;

use clap::Args;
use tlatrace::outcome::Problem;
use tlatrace::report::Format;
use tlatrace_evaluator::spec::check_file;

use super::output;

#[derive(Args)]
pub struct Parse {
    /// Modules, and .cfg files, of which only the syntax is checked
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Check the syntax alone, and load no imports
    #[arg(long)]
    syntax_only: bool,
    /// One more folder of modules (repeatable)
    #[arg(long = "lib", value_name = "DIR")]
    libs: Vec<PathBuf>,
    /// How to print each file's first error
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Parse {
    pub fn run(self) -> u8 {
        // The other formats are one document, which holds one error.
        let limit = if matches!(self.format, Format::Human | Format::Github) { usize::MAX } else { 1 };
        let problems =
            self.files.iter().filter_map(|path| check_file(path, &self.libs, self.syntax_only).err()).take(limit);
        problems.map(|problem| output::fail(self.format, &Problem::from(problem))).max().unwrap_or(0)
    }
}
