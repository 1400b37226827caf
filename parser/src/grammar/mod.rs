//! The grammar of TLA+, over tokens.

mod binders;
mod brackets;
mod definitions;
mod modules;
mod names;
mod operators;
mod primary;
mod proofs;

pub use modules::module;
pub use operators::expression;
pub use primary::is_bullet;
