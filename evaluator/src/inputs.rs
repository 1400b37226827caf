//! The files that the process reads, so that no output replaces one.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;

struct Registry {
    /// Modules, cfgs, logs and the like, as [`is_among`] takes them.
    protected: BTreeSet<PathBuf>,
    /// What a spec may write to, as far as it has asked since `protected` last grew.
    writable: BTreeSet<PathBuf>,
    /// Every file that a spec has opened to read, by its canonical path. The spec itself may write to these.
    data: BTreeSet<PathBuf>,
    read_only: bool,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
        protected: BTreeSet::new(),
        writable: BTreeSet::new(),
        data: BTreeSet::new(),
        read_only: false,
    });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps every spec from writing to this input.
pub fn protect(path: &Path) {
    let mut registry = registry();
    if registry.protected.insert(path.to_owned()) {
        registry.writable.clear();
    }
}

/// Keeps every spec from writing to any file.
pub fn protect_everything() {
    registry().read_only = true;
}

/// Fails if a spec may not write to this path.
pub(crate) fn ensure_writable(path: &Path) -> io::Result<()> {
    let mut registry = registry();
    if registry.read_only {
        return Err(io::Error::other("--read-only forbids it"));
    }
    if !registry.writable.contains(path) && is_among(path, &registry.protected) {
        return Err(io::Error::other("it is an input"));
    }
    // A path through a folder that is not there yet may turn out to lead to an input.
    if path.exists() {
        registry.writable.insert(path.to_owned());
    }
    Ok(())
}

/// Notes that a spec reads this file.
pub(crate) fn note_data(path: &Path) {
    registry().data.extend(path.canonicalize());
}

/// Whether a spec has read the file at this canonical path.
pub fn is_data(path: &Path) -> bool {
    registry().data.contains(path)
}

/// Whether there is a file at `path` that is one of `inputs`, under any name.
/// An input that is a folder stands for what is in it, and `-` for standard input.
pub fn is_among<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> bool {
    let (Some(file), Ok(target)) = (handle(path), path.canonicalize()) else { return false };
    inputs.into_iter().any(|input| {
        if input == Path::new("-") {
            Handle::stdin().is_ok_and(|stdin| stdin == file)
        } else if input.is_dir() {
            input.canonicalize().is_ok_and(|folder| target.starts_with(folder))
        } else {
            handle(input).is_some_and(|input| input == file)
        }
    })
}

/// The identity of a regular file. Opening a named pipe would block.
pub fn handle(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}
