//! The tests of the evaluator.

mod compile;
mod library;
mod pattern;
mod value;
