//! Syntax trees to a runnable model: names, levels, values, expressions and steps.
pub mod error;
pub mod library;
pub mod limits;
pub mod value;
