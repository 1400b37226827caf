//! The tests of the library and of the program.

mod command_line;
mod program;
mod reports;
