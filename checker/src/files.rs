//! Writing a file so that nobody sees half of it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tlatrace_evaluator::inputs;

/// Replaces the file at `path`, or leaves it as it was. A link is followed, and a pipe or a device is written to.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let path = resolved(path)?;
    if inputs::is_data(&path) {
        return Err(io::Error::other("it is an input, which the spec reads"));
    }
    let create = |temporary: &Path| fs::File::create_new(temporary);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    // Some file systems tell only now that the disk is full.
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}

/// The absolute path, with no links, of a file whose folder exists.
pub fn resolved(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let path = std::path::absolute(path)?;
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => Ok(folder.canonicalize()?.join(name)),
            _ => Err(error),
        }
    })
}
