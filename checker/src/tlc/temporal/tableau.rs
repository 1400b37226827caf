//! An automaton for temporal formulas, built as far as a behaviour leads it.
//!
//! Its state is a set of duties: formulas that the rest of the behaviour has to satisfy. A behaviour satisfies them
//! if the automaton can follow it forever without keeping any `<>` among its duties from some point on.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tlatrace_evaluator::error::{Error, Result};
use tlatrace_evaluator::limits::{self, with_stack};

use super::formula::{Formula, Formulas, Shape};
use super::graph::{Letters, Reading};

/// In how many ways a set of duties may be carried on at one step.
const MAX_WAYS: usize = 2048;

/// The number of a set of duties.
pub type Duties = u32;

/// Sorted sets of formulas, none of which includes another.
type Ways = Vec<Vec<Formula>>;

pub struct Tableau<'a> {
    formulas: &'a Formulas,
    sets: IndexSet<Vec<Formula>, FxBuildHasher>,
    moves: FxHashMap<(Duties, Reading), Arc<[Duties]>>,
}

impl<'a> Tableau<'a> {
    /// The duties that it starts with.
    pub const START: Duties = 0;

    pub fn new(formulas: &'a Formulas, duties: Vec<Formula>) -> Self {
        Tableau { formulas, sets: IndexSet::from_iter([duties]), moves: FxHashMap::default() }
    }

    pub fn is_done(&self, duties: Duties) -> bool {
        self.sets[duties as usize].is_empty()
    }

    /// The `<>` formulas that have been put off.
    pub fn promises(&self, duties: Duties) -> impl Iterator<Item = Formula> {
        let is_promise = |&formula: &Formula| matches!(self.formulas.shape(formula), Shape::Eventually(_));
        self.sets[duties as usize].iter().copied().filter(is_promise)
    }

    /// The duties that may be left after a step.
    pub fn after(&mut self, duties: Duties, reading: Reading, letters: &Letters) -> Result<Arc<[Duties]>> {
        if let Some(known) = self.moves.get(&(duties, reading)) {
            return Ok(known.clone());
        }
        let ways = self.all(&self.sets[duties as usize], &letters.truth(reading))?;
        let after: Arc<[_]> = ways.into_iter().map(|way| self.sets.insert_full(way).0 as Duties).collect();
        self.moves.insert((duties, reading), after.clone());
        Ok(after)
    }

    fn ways(&self, formula: Formula, is_true: &impl Fn(usize) -> bool) -> Result<Ways> {
        with_stack(|| match self.formulas.shape(formula) {
            Shape::Atom(atom, truth) => Ok(if is_true(*atom) == *truth { vec![Vec::new()] } else { Vec::new() }),
            Shape::And(parts) => self.all(parts, is_true),
            Shape::Or(parts) => {
                let each = parts.iter().map(|&part| self.ways(part, is_true)).collect::<Result<Vec<_>>>()?;
                least(each.into_iter().flatten())
            }
            Shape::Always(inner) => least(self.ways(*inner, is_true)?.iter().map(|way| union(way, &[formula]))),
            Shape::Eventually(inner) => least(self.ways(*inner, is_true)?.into_iter().chain([vec![formula]])),
        })
    }

    fn all(&self, parts: &[Formula], is_true: &impl Fn(usize) -> bool) -> Result<Ways> {
        parts.iter().try_fold(vec![Vec::new()], |so_far, &part| {
            let ways = self.ways(part, is_true)?;
            least(so_far.iter().flat_map(|left| ways.iter().map(|right| union(left, right))))
        })
    }
}

fn union(left: &[Formula], right: &[Formula]) -> Vec<Formula> {
    let mut union = [left, right].concat();
    union.sort_unstable();
    union.dedup();
    union
}

/// A behaviour that meets some duties meets any part of them, so only the least sets are worth following.
fn least(candidates: impl Iterator<Item = Vec<Formula>>) -> Result<Ways> {
    let is_within = |part: &[Formula], whole: &[Formula]| part.iter().all(|duty| whole.binary_search(duty).is_ok());
    let mut ways = Ways::new();
    for candidate in candidates {
        limits::poll()?;
        if !ways.iter().any(|way| is_within(way, &candidate)) {
            ways.retain(|way| !is_within(&candidate, way));
            ways.push(candidate);
        }
        if ways.len() > MAX_WAYS {
            return Err(Error::new(format!("its tableau branches in more than {MAX_WAYS} ways at one step")));
        }
    }
    Ok(ways)
}
