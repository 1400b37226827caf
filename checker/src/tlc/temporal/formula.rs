//! Temporal formulas in which only atoms are negated.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use tlatrace_evaluator::limits::with_stack;

/// An index into [`Formulas`].
pub type Formula = u32;

/// The outermost operator of a formula.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shape {
    /// The atom with this index has this truth.
    Atom(usize, bool),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Always(Formula),
    Eventually(Formula),
}

/// Each formula once, with whether it has a temporal operator.
#[derive(Default)]
pub struct Formulas(IndexMap<Shape, bool, FxBuildHasher>);

impl Formulas {
    pub fn add(&mut self, shape: Shape) -> Formula {
        let temporal = match &shape {
            Shape::Atom(..) => false,
            Shape::And(parts) | Shape::Or(parts) => parts.iter().any(|&part| self.is_temporal(part)),
            Shape::Always(_) | Shape::Eventually(_) => true,
        };
        self.0.insert_full(shape, temporal).0 as Formula
    }

    /// `[]inner`, or `<>inner`.
    pub fn modal(&mut self, always: bool, inner: Formula) -> Formula {
        self.add(if always { Shape::Always(inner) } else { Shape::Eventually(inner) })
    }

    /// The conjunction of `parts`, or their disjunction, flattened.
    pub fn junction(&mut self, and: bool, parts: Vec<Formula>) -> Formula {
        let parts: Vec<_> = parts.into_iter().flat_map(|part| self.operands(part, and)).collect();
        match parts[..] {
            [only] => only,
            _ => self.add(if and { Shape::And(parts) } else { Shape::Or(parts) }),
        }
    }

    /// The conjuncts of a formula, or its disjuncts.
    pub fn operands(&self, formula: Formula, and: bool) -> Vec<Formula> {
        match (self.shape(formula), and) {
            (Shape::And(parts), true) | (Shape::Or(parts), false) => parts.clone(),
            _ => vec![formula],
        }
    }

    pub fn shape(&self, formula: Formula) -> &Shape {
        self.0.get_index(formula as usize).expect("only `add` makes formulas").0
    }

    pub fn is_temporal(&self, formula: Formula) -> bool {
        self.0[formula as usize]
    }

    /// Whether a formula holds of a behaviour whose atoms never change. With no temporal operator, that is its truth.
    pub fn holds(&self, formula: Formula, is_true: &impl Fn(usize) -> bool) -> bool {
        with_stack(|| match self.shape(formula) {
            Shape::Atom(atom, truth) => is_true(*atom) == *truth,
            Shape::And(parts) => parts.iter().all(|&part| self.holds(part, is_true)),
            Shape::Or(parts) => parts.iter().any(|&part| self.holds(part, is_true)),
            Shape::Always(inner) | Shape::Eventually(inner) => self.holds(*inner, is_true),
        })
    }

    /// Whether a finite run of states can make a formula true, whatever follows.
    pub fn can_finish(&self, formula: Formula) -> bool {
        with_stack(|| match self.shape(formula) {
            Shape::Atom(..) => true,
            Shape::And(parts) => parts.iter().all(|&part| self.can_finish(part)),
            Shape::Or(parts) => parts.iter().any(|&part| self.can_finish(part)),
            Shape::Always(_) => false,
            Shape::Eventually(inner) => self.can_finish(*inner),
        })
    }

    pub fn for_each_atom(&self, formula: Formula, visit: &mut impl FnMut(usize)) {
        with_stack(|| match self.shape(formula) {
            Shape::Atom(atom, _) => visit(*atom),
            Shape::And(parts) | Shape::Or(parts) => parts.iter().for_each(|&part| self.for_each_atom(part, visit)),
            Shape::Always(inner) | Shape::Eventually(inner) => self.for_each_atom(*inner, visit),
        })
    }
}
