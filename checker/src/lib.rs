//! Checks that logs are behaviours of a TLA+ spec.

pub mod files;
pub mod log;
pub mod outcome;
pub mod report;
