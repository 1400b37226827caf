//! Doing again what a program did, without running it.
//!
//! A program is pure, so two runs that read the same values do the same. A `Tape` notes which parts of the state one
//! run read, and how it edited each variable. A `Book` keeps the results of such runs in decision trees over those
//! reads. An action that reads `pc[p]` and one key of `queue` is then run once for each pair of values.

mod book;
mod page;
mod probe;
mod room;
mod test;
mod tree;
mod write;

pub(crate) use book::Book;
pub(crate) use probe::{Look, Probe};
pub use room::Room;
pub(crate) use write::{Edit, Write};
