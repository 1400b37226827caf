//! The tests of the library and of the program.

mod command_line;
mod logs;
mod program;
mod reports;
