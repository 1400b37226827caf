//! A log that a program hands over.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use crate::log::{self, LogOptions, Trace};
use crate::outcome::{Failure, LogOutcome, Verdict};

/// One trace: events, raw lines or a file.
#[derive(Clone, Debug)]
#[must_use]
pub struct Log {
    content: Content,
    options: LogOptions,
}

#[derive(Clone, Debug)]
enum Content {
    Bytes(Arc<[u8]>),
    File(PathBuf),
    /// Why an event could not be serialized.
    Refused(String),
}

/// What reports call a log that is no file.
const NAME: &str = "log";

impl Log {
    /// Events, each of which serializes to what would be one line of a log.
    pub fn events(events: impl IntoIterator<Item: Serialize>) -> Log {
        let mut bytes = Vec::new();
        for (number, event) in (1_u64..).zip(events) {
            if let Err(error) = serde_json::to_writer(&mut bytes, &event) {
                return Log::of(Content::Refused(format!("item {number} cannot be written as JSON: {error}")));
            }
            bytes.push(b'\n');
        }
        Log::lines(bytes)
    }

    /// The text of a log.
    pub fn lines(text: impl AsRef<[u8]>) -> Log {
        Log::of(Content::Bytes(text.as_ref().into()))
    }

    /// A file, which may be compressed.
    pub fn file(path: impl Into<PathBuf>) -> Log {
        Log::of(Content::File(path.into()))
    }

    /// Sets a jq filter from one raw record to zero or more events, as `--map` does.
    pub fn map(mut self, filter: impl Into<String>) -> Log {
        self.options.map = Some(filter.into());
        self
    }

    /// Passes over lines of plain text, as `--skip-text` does.
    pub fn skip_text(mut self) -> Log {
        self.options.skip_text = true;
        self
    }

    /// Says that the order of the events is only partly known, as `--concurrent` does.
    pub fn concurrent(mut self) -> Log {
        self.options.concurrent = true;
        self
    }

    fn of(content: Content) -> Log {
        Log { content, options: LogOptions::default() }
    }

    /// The trace, or the outcome of a log that has none.
    pub(super) fn trace(self) -> Result<Trace, Box<LogOutcome>> {
        let refusal =
            |name: &str, message: String| Box::new(LogOutcome::failed(name, Verdict::Error, 0, Failure::new(message)));
        match self.content {
            Content::Bytes(bytes) => Ok(Trace::from_bytes(NAME, bytes, &self.options)),
            Content::Refused(message) => Err(refusal(NAME, message)),
            Content::File(path) => {
                let name = path.display().to_string();
                let traces = log::traces(&[path], &self.options).map_err(|error| refusal(&name, error.to_string()))?;
                let [trace] = traces.try_into().map_err(|_| refusal(&name, "it holds several traces".to_owned()))?;
                Ok(trace)
            }
        }
    }
}
