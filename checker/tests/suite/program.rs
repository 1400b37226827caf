//! Runs the `tlatrace` binary in a folder of its own.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

/// A temporary folder, which is the program's working directory.
pub struct Folder(TempDir);

impl Folder {
    /// A folder that holds these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The program, with arguments that spaces separate.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tlatrace"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace()).stdin(Stdio::null());
        command
    }

    /// Runs the program, which must exit with `status` and print `mention`. Gives its standard output.
    #[track_caller]
    pub fn check(&self, arguments: &str, status: i32, mention: &str) -> String {
        expect(&mut self.command(arguments), status, mention)
    }
}

/// Runs `command`, which must exit with `status` and print `mention`. Gives its standard output.
#[track_caller]
pub fn expect(command: &mut Command, status: i32, mention: &str) -> String {
    let Output { status: exit, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let mentioned = stdout.contains(mention) || stderr.contains(mention);
    assert!(exit.code() == Some(status) && mentioned, "{command:?}: {exit}, wanted {mention:?}\n{stdout}{stderr}");
    stdout
}
