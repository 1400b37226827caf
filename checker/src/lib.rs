//! Checks that logs are behaviours of a TLA+ spec.

pub mod outcome;
