//! Standard output and standard error.

use std::env;
use std::io::{self, ErrorKind, IsTerminal, Write};

use tlatrace::outcome::Problem;
use tlatrace::report::Colour;

/// Writes `text` to standard output.
pub fn print(text: impl AsRef<[u8]>) -> Result<(), Problem> {
    let mut stdout = io::stdout().lock();
    written(stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()))
}

/// Writes `text` to standard error. If that fails, there is nowhere left to say so.
pub fn complain(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// A reader that has seen enough, as `head` does, is no error: the exit status is still the verdict's.
pub fn written(result: io::Result<()>) -> Result<(), Problem> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Problem::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Whether `stream` is a terminal that understands escape sequences.
pub fn is_interactive(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// The colour for what is written to `stream`.
pub fn colour(stream: &impl IsTerminal) -> Colour {
    let refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    if is_interactive(stream) && !refused { Colour::On } else { Colour::Off }
}
