//! Syntax trees to a runnable model: names, levels, values, expressions and steps.
mod compile;
pub mod error;
pub mod ir;
pub mod library;
pub mod limits;
pub mod pattern;
pub mod spec;
pub mod suggest;
pub mod value;
