//! Where the bytes of a log come from.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use super::error::LogError;

/// A file, or something that reads like one.
pub(super) enum Source {
    Path(PathBuf),
    Bytes(String, Arc<[u8]>),
    Reader(String, Box<dyn Read + Send>),
}

impl Source {
    pub fn name(&self) -> String {
        match self {
            Source::Path(path) => path.display().to_string(),
            Source::Bytes(name, _) | Source::Reader(name, _) => name.clone(),
        }
    }

    /// The same source, if it can be read twice. A pipe cannot, even one that has a path.
    pub fn again(&self) -> Option<Source> {
        match self {
            Source::Path(path) if path.is_file() => Some(Source::Path(path.clone())),
            Source::Bytes(name, bytes) => Some(Source::Bytes(name.clone(), bytes.clone())),
            _ => None,
        }
    }

    pub fn open(self) -> io::Result<Box<dyn Read + Send>> {
        let path = match self {
            Source::Path(path) => path,
            Source::Bytes(_, bytes) => return Ok(Box::new(io::Cursor::new(bytes))),
            Source::Reader(_, reader) => return Ok(reader),
        };
        let file = File::open(&path)?;
        Ok(match path.extension().and_then(|extension| extension.to_str()) {
            Some("gz") => Box::new(flate2::read::MultiGzDecoder::new(file)),
            Some("zst") => Box::new(zstd::Decoder::new(file)?),
            _ => Box::new(file),
        })
    }
}

/// The sources that the command line's `LOG` arguments stand for.
pub(super) fn expand(paths: &[PathBuf]) -> Result<Vec<Source>, LogError> {
    let standard_input = Path::new("-");
    if paths.iter().filter(|path| *path == standard_input).count() > 1 {
        return Err(LogError::new("`-` is given twice, and standard input can be read only once"));
    }
    let mut sources = Vec::new();
    for path in paths {
        if path == standard_input {
            sources.push(Source::Reader("-".to_owned(), Box::new(io::stdin())));
        } else if path.is_dir() {
            sources.extend(files_below(path)?.into_iter().map(Source::Path));
        } else {
            sources.push(Source::Path(path.clone()));
        }
    }
    for source in &sources {
        if let Source::Path(path) = source {
            tlatrace_evaluator::inputs::protect(path);
        }
    }
    if sources.is_empty() { Err(LogError::new("no log is given")) } else { Ok(sources) }
}

fn files_below(folder: &Path) -> Result<Vec<PathBuf>, LogError> {
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let mut files = Vec::new();
    let walk = WalkDir::new(folder).follow_links(true).into_iter();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            // A hidden link that leads nowhere, such as an editor's lock, fails before the filter sees it.
            Err(error) if error.depth() > 0 && error.path().is_some_and(is_hidden) => {}
            Err(error) => return Err(LogError::new(format!("cannot list {}: {error}", folder.display()))),
        }
    }
    if files.is_empty() {
        return Err(LogError::new(format!("the folder {} holds no log", folder.display())));
    }
    files.sort_by_cached_key(|path| (natural_key(path), path.clone()));
    Ok(files)
}

/// Bytes that sort as people sort paths: a folder's files stay together, and digits compare as numbers.
fn natural_key(path: &Path) -> Vec<u8> {
    let mut key = Vec::new();
    for component in path {
        for run in component.as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
            if run[0].is_ascii_digit() {
                let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
                key.extend([b'0', u8::try_from(digits.len()).unwrap_or(u8::MAX)]);
                key.extend(digits);
            } else {
                key.extend(run);
            }
        }
        key.push(0);
    }
    key
}
