//! What was in a log and took no part in the verdict.

/// At most this many different ignored keys are listed.
const LISTED_KEYS: usize = 64;

/// What a summary must say about the part of a log that has been read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    /// Keys of events that mean nothing here, in order of first appearance; at most 64.
    pub ignored_keys: Vec<String>,
    /// Lines that `--skip-text` passed over.
    pub text_lines: u64,
    /// Records for which `--map` gave nothing.
    pub records_without_event: u64,
    /// The file and line of each cut end that `--allow-cut-end` left out.
    pub cut_ends: Vec<(String, u64)>,
    /// What the log says and nothing checks, each as a phrase.
    pub not_checked: Vec<String>,
}

impl Notes {
    pub(super) fn ignore_key(&mut self, key: String) {
        if self.ignored_keys.len() < LISTED_KEYS && !self.ignored_keys.contains(&key) {
            self.ignored_keys.push(key);
        }
    }

    /// Adds the notes of a later part of the log, or of another log.
    pub fn absorb(&mut self, later: Notes) {
        later.ignored_keys.into_iter().for_each(|key| self.ignore_key(key));
        self.text_lines += later.text_lines;
        self.records_without_event += later.records_without_event;
        self.cut_ends.extend(later.cut_ends);
        self.not_checked.extend(later.not_checked);
    }
}
