//! The options that shape the stream of events.

use std::path::PathBuf;

use super::error::LogError;
use super::json::Pointer;
use super::map::Filter;

/// The format of a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum InputKind {
    /// One JSON object for each step
    Events,
    /// A trace from Apalache or Quint
    Itf,
    /// The states of TLC's `-dumpTrace json`
    Tlc,
    /// The lines of the trace_validation_tools library
    Updates,
}

impl InputKind {
    /// Whether a whole file is one JSON object.
    pub(super) fn is_document(self) -> bool {
        matches!(self, InputKind::Itf | InputKind::Tlc)
    }
}

/// How to turn files into traces of events.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct LogOptions {
    /// The format of the logs [default: itf for *.itf.json, else events]
    #[arg(long, value_name = "KIND")]
    pub input: Option<InputKind>,
    /// A jq filter from one raw record to zero or more events
    #[arg(long, value_name = "FILTER")]
    pub map: Option<String>,
    /// Read the filter of --map from a file
    #[arg(long, value_name = "FILE")]
    pub map_file: Option<PathBuf>,
    /// Pass over lines of plain text, and count them
    #[arg(long)]
    pub skip_text: bool,
    /// Leave out a last line that was cut short, and report it
    #[arg(long)]
    pub allow_cut_end: bool,
    /// One file holds many traces, told apart by this field (a JSON pointer into the raw record)
    #[arg(long, value_name = "POINTER")]
    pub split_by: Option<String>,
    /// The files are one trace, in the order given
    #[arg(long)]
    pub join: bool,
    /// The files are one trace, ordered by this field: a number, or an RFC 3339 time
    #[arg(long, value_name = "POINTER")]
    pub merge_by: Option<String>,
    /// The files are one trace, partly ordered by `clock`, or by `process`, `start` and `end`
    #[arg(long)]
    pub concurrent: bool,
}

/// How the files of a run relate.
#[derive(Default)]
pub(super) enum Combination {
    #[default]
    Separate,
    Joined,
    Merged(Pointer),
    Concurrent,
}

/// The options, checked and compiled once for all traces.
#[derive(Default)]
pub(super) struct Plan {
    pub input: Option<InputKind>,
    pub filter: Option<Filter>,
    pub skip_text: bool,
    pub allow_cut_end: bool,
    pub split_by: Option<Pointer>,
    pub combination: Combination,
}

impl Plan {
    pub fn new(options: &LogOptions) -> Result<Plan, LogError> {
        let combination = match (options.join, &options.merge_by, options.concurrent) {
            (false, None, false) => Combination::Separate,
            (true, None, false) => Combination::Joined,
            (false, Some(pointer), false) => Combination::Merged(Pointer::new("--merge-by", pointer)?),
            (false, None, true) => Combination::Concurrent,
            _ => return Err(LogError::new("give only one of --join, --merge-by and --concurrent")),
        };
        let filter = match (&options.map, &options.map_file) {
            (None, None) => None,
            (Some(code), None) => Some(Filter::compile("--map", code)?),
            (None, Some(path)) => Some(Filter::load(path)?),
            (Some(_), Some(_)) => return Err(LogError::new("give only one of --map and --map-file")),
        };
        if filter.is_some() && options.input.is_some_and(InputKind::is_document) {
            return Err(LogError::new("a filter gives events, so it does not go with --input itf or --input tlc")
                .with_help("leave out --input, and the filter gets the whole document as one record"));
        }
        Ok(Plan {
            input: options.input,
            filter,
            skip_text: options.skip_text,
            allow_cut_end: options.allow_cut_end,
            split_by: options.split_by.as_ref().map(|pointer| Pointer::new("--split-by", pointer)).transpose()?,
            combination,
        })
    }

    /// The format of the file with this name.
    pub fn kind_of(&self, name: &str) -> InputKind {
        let is_itf = [".itf.json", ".itf.json.gz", ".itf.json.zst"].iter().any(|suffix| name.ends_with(suffix));
        self.input.unwrap_or(if is_itf && self.filter.is_none() { InputKind::Itf } else { InputKind::Events })
    }
}
