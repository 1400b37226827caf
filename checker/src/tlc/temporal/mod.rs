//! Temporal properties, decided on the state graph.
//!
//! A property is violated if some behaviour satisfies its negation and the specification's fairness. Conjuncts such
//! as `WF`, `SF`, `[]<>P` and `<>[]P` become conditions on the cycle that the behaviour ends in. The others go into a
//! tableau, whose product with the state graph is searched for such a cycle.

mod atom;
mod cycle;
mod formula;
mod graph;
mod product;
mod tableau;
mod translate;

use atom::Atoms;
use formula::{Formula, Formulas, Shape};
pub use graph::Graph;
use tlatrace_evaluator::error::Error;
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::Part;
use translate::Translator;

use super::finding::{Checked, Finding, Status};

/// The ways in which a model's temporal properties can be violated.
pub struct Properties {
    atoms: Atoms,
    formulas: Formulas,
    branches: Vec<Branch>,
}

/// One disjunct of a property's negation, together with the fairness.
struct Branch {
    name: &'static str,
    /// The conjuncts that the tableau follows.
    duties: Vec<Formula>,
    conditions: Vec<Condition>,
}

/// `<>[]always \/ []<>often`, where neither has a temporal operator.
#[derive(Clone, Copy)]
struct Condition {
    always: Formula,
    often: Formula,
}

impl Properties {
    /// None if the model has no property that needs the state graph.
    pub fn new(model: &Model) -> Checked<Option<Self>> {
        let spec = model.spec;
        let temporal: Vec<_> = spec.properties.iter().filter(|property| property.part == Part::Temporal).collect();
        let Some(first) = temporal.first() else { return Ok(None) };
        let mut translator = Translator::new(model);
        let fairness = spec.fairness.iter().map(|conjunct| translator.translate(conjunct, true));
        let fairness = fairness.collect::<Result<Vec<_>, _>>().map_err(|error| refusal(&first.name, error))?;
        let mut branches = Vec::new();
        for property in temporal {
            let negation =
                translator.translate(property.expr, false).map_err(|error| refusal(&property.name, error))?;
            let formulas = &mut translator.formulas;
            for disjunct in formulas.operands(negation, false) {
                let whole = formulas.junction(true, fairness.iter().copied().chain([disjunct]).collect());
                let mut branch = Branch { name: &property.name, duties: Vec::new(), conditions: Vec::new() };
                for conjunct in formulas.operands(whole, true) {
                    match Condition::of(formulas, conjunct) {
                        Some(condition) => branch.conditions.push(condition),
                        None => branch.duties.push(conjunct),
                    }
                }
                branches.push(branch);
            }
        }
        let Translator { mut atoms, formulas, .. } = translator;
        for &duty in branches.iter().flat_map(|branch| &branch.duties) {
            formulas.for_each_atom(duty, &mut |atom| atoms.follow(atom));
        }
        Ok(Some(Properties { atoms, formulas, branches }))
    }
}

fn refusal(property: &str, error: Error) -> Box<Finding> {
    let mut finding = Finding::failure(Status::Config, property, error);
    if finding.status == Status::Config {
        finding.headline = format!("Temporal property {property} cannot be checked.");
    }
    finding
}

impl Condition {
    fn of(formulas: &mut Formulas, formula: Formula) -> Option<Self> {
        let (mut always, mut often) = (Vec::new(), Vec::new());
        for disjunct in formulas.operands(formula, false) {
            let (Shape::Always(inner) | Shape::Eventually(inner)) = formulas.shape(disjunct) else { return None };
            match (formulas.shape(disjunct), formulas.shape(*inner)) {
                (Shape::Always(_), &Shape::Eventually(test)) if !formulas.is_temporal(test) => often.push(test),
                (Shape::Eventually(_), &Shape::Always(test)) if !formulas.is_temporal(test) => always.push(test),
                _ => return None,
            }
        }
        // `[]<>` distributes over a disjunction, and `<>[]` does not.
        (always.len() <= 1)
            .then(|| Condition { always: formulas.junction(false, always), often: formulas.junction(false, often) })
    }
}
