//! Checks that logs are behaviours of a TLA+ spec.

pub mod check;
pub mod explain;
pub mod files;
pub mod log;
pub mod outcome;
pub mod report;
mod search;
pub mod tlc;
