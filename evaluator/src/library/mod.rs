//! The built-in modules. Each is a TLA+ source in `modules/`, and the operators that are written in Rust.

mod arguments;
mod bags;
mod builtin;
mod drawing;
mod files;
mod finite_sets;
mod folds;
mod graphs;
mod host;
mod integers;
mod json;
mod language;
mod numbers;
mod ordering;
mod pretty;
mod random;
mod sequences;
mod sequences_ext;
mod tlc;
mod vector_clocks;

pub use arguments::record;
pub use builtin::{Builtin, Call, Effect, Role, Run};

pub use host::{Dice, Host, Quiet, Registers};
pub use integers::{MAX_INTEGER_BITS, parse_integer};
pub use json::to_json;
pub use language::{CORE, FUNCTION_SET};
pub use pretty::pretty;
pub use sequences::whole_text;

/// A built-in module.
#[derive(Debug)]
pub struct Module {
    /// The name that `EXTENDS` uses.
    pub name: &'static str,
    /// In scope before the source's first unit, and exported.
    pub natives: &'static [Builtin],
    /// The whole module, from its header to its closing line.
    pub source: &'static str,
}

/// The built-in module of this name.
pub fn module(name: &str) -> Option<&'static Module> {
    MODULES.iter().find(|module| module.name == name)
}

/// The name of every built-in module.
pub fn module_names() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|module| module.name)
}

macro_rules! modules {
    (@natives) => { &[] };
    (@natives $natives:path) => { $natives };
    ($($folder:literal: { $($name:ident $(= $natives:path)?,)* })*) => {
        &[$($(Module {
            name: stringify!($name),
            natives: modules!(@natives $($natives)?),
            source: include_str!(concat!("../../modules/", $folder, "/", stringify!($name), ".tla")),
        },)*)*]
    };
}

static MODULES: &[Module] = modules! {
    "standard": {
        Bags = bags::BAGS,
        FiniteSets = finite_sets::FINITE_SETS,
        Integers = integers::INTEGERS,
        Json = json::JSON,
        Naturals = integers::NATURALS,
        Randomization = random::RANDOMIZATION,
        RealTime,
        Reals = integers::REALS,
        Sequences = sequences::SEQUENCES,
        TLC = tlc::TLC,
        TLCExt = tlc::TLC_EXT,
        Toolbox = tlc::TOOLBOX,
    }
    "community": {
        Apalache = folds::APALACHE,
        BagsExt = bags::BAGS_EXT,
        Bitwise = numbers::BITWISE,
        CSV = files::CSV,
        Combinatorics = numbers::COMBINATORICS,
        DifferentialEquations = integers::DIFFERENTIAL_EQUATIONS,
        DyadicRationals,
        FiniteSetsExt = folds::FINITE_SETS_EXT,
        Folds = folds::FOLDS,
        Functions = folds::FUNCTIONS,
        GraphViz = drawing::GRAPH_VIZ,
        Graphs = graphs::GRAPHS,
        HTML,
        IOUtils = files::IO_UTILS,
        Quorum,
        Relation = graphs::RELATION,
        SVG = drawing::SVG,
        SequencesExt = sequences_ext::SEQUENCES_EXT,
        ShiViz = tlc::SHI_VIZ,
        Statistics = numbers::STATISTICS,
        UndirectedGraphs = graphs::UNDIRECTED_GRAPHS,
        VectorClocks = vector_clocks::VECTOR_CLOCKS,
    }
    "proofs": {
        BagsTheorems,
        FiniteSetTheorems,
        FiniteSetsExtTheorems,
        FoldsTheorems,
        FunctionTheorems,
        GraphTheorems,
        NaturalsInduction,
        QuorumTheorems,
        SequenceTheorems,
        SequencesExtTheorems,
        TLAPS,
        WellFoundedInduction,
    }
};
