//! The tests of the evaluator.

mod compile;
mod eval;
mod library;
mod pattern;
mod value;
