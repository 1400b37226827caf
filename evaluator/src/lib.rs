//! Syntax trees to a runnable model: names, levels, values, expressions and steps.

mod compile;
pub mod demand;
pub mod error;
pub mod eval;
pub mod explain;
pub mod inputs;
pub mod ir;
pub mod library;
pub mod limits;
pub mod machine;
pub mod model;
pub mod monitor;
pub mod pattern;
pub mod replay;
pub mod snapshot;
pub mod spec;
pub mod state;
pub mod step;
pub mod suggest;
pub mod value;
