//! Model checking as TLC does it, for the wrappers and models that projects already have.

mod actions;
mod behaviour;
mod finding;
mod host;
mod queue;
mod reflection;
mod run;
mod search;
mod store;
mod symmetry;
mod table;
mod temporal;
mod worker;

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

pub use finding::Status;
pub use run::run;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};
use tlatrace_evaluator::limits::Limits;

use crate::outcome::Problem;

/// Where a run's output goes. Its text may come from the spec or a log.
pub trait Console: Send + Sync {
    /// What TLC would print. It lacks its final newline, and may have others.
    fn line(&self, text: &str);
    /// An error, with its place.
    fn problem(&self, problem: &Problem);
}

/// How to explore a model.
#[derive(Clone, Debug)]
pub struct TlcOptions {
    /// How many threads explore it.
    pub workers: NonZeroUsize,
    /// Expand the newest state first, as TLC's `StateDeque` does.
    pub depth_first: bool,
    /// A state with no successor is no error.
    pub allow_deadlock: bool,
    /// Go on after an invariant or an action property is violated.
    pub keep_going: bool,
    /// Show only what each step of a counterexample changes.
    pub differences: bool,
    /// The files that a counterexample is written to, as JSON.
    pub dumps: Vec<PathBuf>,
    /// Decides the random choices.
    pub seed: u64,
    /// The name and the value of each property that `TLCGet("-Dname")` reads.
    pub properties: Vec<(String, String)>,
    /// The most bytes that the process may hold.
    pub max_memory: Option<u64>,
}

impl Default for TlcOptions {
    fn default() -> Self {
        TlcOptions {
            workers: NonZeroUsize::MIN,
            depth_first: false,
            allow_deadlock: false,
            keep_going: false,
            differences: false,
            dumps: Vec::new(),
            seed: 0,
            properties: Vec::new(),
            max_memory: default_memory(),
        }
    }
}

impl TlcOptions {
    fn limits(&self) -> Limits {
        Limits { deadline: None, max_memory: self.max_memory.and_then(|bytes| bytes.try_into().ok()) }
    }
}

/// Two thirds of what the machine or the container has, which leaves room for a table to grow between two looks.
fn default_memory() -> Option<u64> {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    let total = Some(system.total_memory()).filter(|&total| total > 0)?;
    Some(system.cgroup_limits().map_or(total, |limits| limits.total_memory.min(total)) / 3 * 2)
}

/// How far a search got. It displays as TLC's summary line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Initial states and successors, each time that they were found.
    pub generated: u64,
    /// The states within the constraints, told apart by `VIEW` and `SYMMETRY`.
    pub distinct: u64,
    /// Those that have not been expanded.
    pub queue: u64,
    /// How many states the longest behaviour explored has.
    pub depth: u64,
}

impl fmt::Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Counts { generated, distinct, queue, .. } = self;
        write!(
            formatter,
            "{generated} states generated, {distinct} distinct states found, {queue} states left on queue."
        )
    }
}
