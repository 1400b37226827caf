//! The README's first command gives the report that the README shows.

use std::process::Command;

use crate::program::expect;

#[test]
fn the_first_command_gives_the_report_shown() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let readme = std::fs::read_to_string(format!("{root}/README.md")).unwrap();
    let arguments = readme.lines().find_map(|line| line.strip_prefix("cargo run --release -- ")).unwrap();
    let shown = readme.split("```text\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    expect(Command::new(env!("CARGO_BIN_EXE_tlatrace")).args(arguments.split_whitespace()).current_dir(root), 1, shown);
}
