//! `tlatrace parse`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use tlatrace::outcome::Problem;
use tlatrace::report::Format;
use tlatrace_evaluator::spec::check_file;
use tlatrace_parser::{Sources, parse_config};

use super::{output, unreadable};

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
        let problems = self.files.iter().filter_map(|path| self.check(path).err()).take(limit);
        problems.map(|problem| output::fail(self.format, &problem)).max().unwrap_or(0)
    }

    fn check(&self, path: &Path) -> Result<(), Problem> {
        if path.extension().is_none_or(|extension| extension != "cfg") {
            return Ok(check_file(path, &self.libs, self.syntax_only)?);
        }
        let bytes = fs::read(path).map_err(|error| unreadable(path, error))?;
        let mut sources = Sources::default();
        let file = sources.add(path.display().to_string(), String::from_utf8_lossy(&bytes));
        parse_config(file, sources.text(file)).map(drop).map_err(|diagnostic| Problem::of(&diagnostic, &sources))
    }
}
