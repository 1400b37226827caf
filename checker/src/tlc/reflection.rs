//! The records in which `TLCGet` describes the spec and the tool.

use tlatrace_evaluator::ir::Expr;
use tlatrace_evaluator::library::record;
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::{Formula, Part, Spec};
use tlatrace_evaluator::value::{Names, Set, Value};

use super::actions::{Action, Location};

/// `TLCGet("spec")`.
pub fn description(model: &Model) -> Value {
    let spec = model.spec;
    let set = |actions: Vec<Action>| Value::from(actions.iter().map(|action| action.value(spec)).collect::<Set>());
    let split = |formula: Option<Expr>| set(formula.map(|formula| Action::all(model, formula)).unwrap_or_default());
    let formulas = |formulas: &[Formula]| -> Vec<_> {
        formulas.iter().map(|formula| Action::named(spec, &formula.name, formula.expr)).collect()
    };
    let properties = |part| -> Vec<_> {
        let parts = spec.properties.iter().filter(|property| property.part == part);
        parts.map(|property| Action::named(spec, &property.name, property.expr)).collect()
    };
    let fields = [
        ("inits", split(spec.init)),
        ("actions", split(spec.next)),
        ("temporals", set(spec.fairness.iter().map(|formula| Action::unnamed(spec, formula)).collect())),
        ("invariants", set([formulas(&spec.invariants), properties(Part::Always)].concat())),
        ("impliedinits", set(properties(Part::Initial))),
        ("impliedactions", set(properties(Part::Step))),
        ("impliedtemporals", set(properties(Part::Temporal))),
        ("variables", set(variables(spec))),
        ("constraints", set(formulas(&spec.constraints))),
        ("actionconstraints", set(formulas(&spec.action_constraints))),
    ];
    record(spec.names, fields)
}

fn variables(spec: &Spec) -> Vec<Action> {
    spec.variables.iter().map(|variable| Action::new(variable.name.text(), variable.span)).collect()
}

/// `TLCGet("action")`, which TLC knows only when it simulates.
pub fn unnamed_action(names: &Names) -> Value {
    let nowhere = Location { module: "--TLA+ BUILTINS--", begin: (0, 0), end: (0, 0) };
    record(names, [("name", names.string(Action::UNNAMED)), ("location", nowhere.value(names))])
}

/// `TLCGet("revision")`.
pub fn revision(names: &Names) -> Value {
    let version = names.string(env!("CARGO_PKG_VERSION"));
    let fields = [
        ("count", Value::Int(0)),
        ("timestamp", Value::Int(0)),
        ("date", names.string("1970-01-01T00:00:00.0Z")),
        ("tag", version.clone()),
        ("calver", version),
    ];
    record(names, fields)
}
