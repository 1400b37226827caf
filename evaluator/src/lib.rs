//! Syntax trees to a runnable model: names, levels, values, expressions and steps.
pub mod error;
pub mod limits;
pub mod value;
