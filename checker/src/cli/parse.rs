//! `tlatrace parse`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use tlatrace::outcome::Problem;
use tlatrace::report::Format;
use tlatrace_parser::{Sources, parse_config, parse_module};

use super::{output, unreadable};

#[derive(Args)]
pub struct Parse {
    /// Modules, and .cfg files, of which only the syntax is checked
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Check the syntax alone, and load no imports
    #[arg(long, required = true)]
    syntax_only: bool,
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
        let is_config = path.extension().is_some_and(|extension| extension == "cfg");
        let bytes = fs::read(path).map_err(|error| unreadable(path, error))?;
        let mut sources = Sources::default();
        let file = sources.add(path.display().to_string(), String::from_utf8_lossy(&bytes));
        let text = sources.text(file);
        let parsed = if is_config { parse_config(file, text).map(drop) } else { parse_module(file, text).map(drop) };
        parsed.map_err(|diagnostic| Problem::of(&diagnostic, &sources))
    }
}
