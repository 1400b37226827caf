//! The tests of the evaluator.

mod compile;
mod library;
