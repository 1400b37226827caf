//! The tests of the library and of the program.

mod cases;
mod command_line;
mod commands;
#[cfg(unix)]
mod docs;
mod explanations;
mod files;
mod library;
mod limits;
mod logs;
mod mid_run;
mod program;
mod properties;
mod reports;
mod saved;
mod simulate;
mod tlc;
mod verdicts;
