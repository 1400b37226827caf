//! The tests of the library and of the program.

mod command_line;
mod commands;
mod logs;
mod program;
mod properties;
mod reports;
mod tlc;
mod verdicts;
