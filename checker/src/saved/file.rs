//! The form of a saved state on disk. Later releases must keep reading every version of it.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::identity::{Constant, Identity, digest};
use super::values::Entry;
use crate::files::write_atomically;

const FORMAT: &str = "tlatrace saved state";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Envelope<C> {
    format: String,
    version: u64,
    /// Of the content, so that a flipped digit cannot pass for another state.
    #[serde(default)]
    checksum: String,
    content: C,
}

/// Every number in it but `conjunct` is an index into `values`.
#[derive(Serialize, Deserialize)]
pub struct Content {
    pub spec: Identity,
    pub constants: BTreeMap<String, Constant>,
    /// The constants that only a header has set.
    pub header: BTreeMap<String, usize>,
    /// The invariants and properties that have been checked from the start.
    pub checked: Vec<String>,
    /// The order of the values in a state.
    pub variables: Vec<String>,
    pub ends: Vec<End>,
    pub values: Vec<Entry>,
}

/// One way in which the log may end.
#[derive(Serialize, Deserialize)]
pub struct End {
    pub state: Vec<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first: Option<Vec<usize>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub broken: Option<Broken>,
}

/// Where a behaviour broke an invariant or a property.
#[derive(Serialize, Deserialize)]
pub struct Broken {
    pub name: String,
    /// Which of the formulas with that name, from 0.
    pub conjunct: usize,
    /// Why it could not be evaluated, unless it was false.
    pub failure: Option<String>,
    pub from: Option<Vec<usize>>,
    pub state: Vec<usize>,
}

impl Content {
    /// Fails with the reason.
    pub fn read(path: &Path) -> Result<Content, String> {
        let bytes = fs::read(path).map_err(|error| error.to_string())?;
        let unreadable = |error| format!("it is damaged, or is not a saved state ({error})");
        let envelope: Envelope<Option<serde::de::IgnoredAny>> = serde_json::from_slice(&bytes).map_err(unreadable)?;
        if envelope.format != FORMAT {
            return Err("it is not a saved state".to_owned());
        } else if envelope.version != VERSION {
            return Err(format!("it has version {}, and this release reads version {VERSION}", envelope.version));
        }
        let Envelope { content, .. } = serde_json::from_slice(&bytes).map_err(unreadable)?;
        if digest(&content) == envelope.checksum {
            Ok(content)
        } else {
            Err("it is damaged (its checksum does not match)".to_owned())
        }
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        let envelope = Envelope { format: FORMAT.to_owned(), version: VERSION, checksum: digest(self), content: self };
        let mut json = serde_json::to_vec(&envelope)?;
        json.push(b'\n');
        write_atomically(path, &json)
    }
}
