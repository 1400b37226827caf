//! A logged `Len(s)`, as a clue to which member of `Seq(S)` was chosen.

use crate::demand::{Argument, Demand, Derived, Observation, Term};
use crate::ir::Kind;
use crate::library::Role;
use crate::pattern::{Key, Pattern};
use crate::spec::Spec;
use crate::value::Value;

/// No longer sequence is built from its length.
const MAX_LENGTH: usize = 1 << 16;

/// The demand with `observed` as its state, and with a clue for each length that it gives. None if that is no news.
pub(super) fn with_lengths(spec: &Spec, demand: &Demand, observed: &[Observation]) -> Option<Demand> {
    let rare = demand.rare.as_ref()?;
    let mut patterns = demand.args.iter().map(|arg| &arg.pattern).chain(observed.iter().map(|seen| &seen.pattern));
    if patterns.any(|pattern| matches!(pattern, Pattern::Length(_))) {
        return None;
    }
    let mut fuller = Demand { state: observed.into(), ..demand.clone() };
    let lengths = rare.derived_args.iter().chain(&rare.derived_state).filter_map(|derived| length(spec, derived));
    for (root, path, pattern) in lengths {
        match *root {
            Term::Argument(name) => fuller.args.push(Argument { name, path: path.into(), pattern }),
            Term::Variable(variable) => fuller.state.push(Observation { variable, path: path.into(), pattern }),
            _ => {}
        }
    }
    (fuller.args.len() > demand.args.len() || fuller.state.len() > observed.len()).then_some(fuller)
}

/// Reads `Len(root[path]) = n`.
fn length<'d>(spec: &Spec, derived: &'d Derived) -> Option<(&'d Term, Vec<Key>, Pattern)> {
    let (Term::Call(operator, operands), Pattern::Exact(Value::Int(length))) = (&derived.term, &derived.pattern) else {
        return None;
    };
    let definition = spec.definition(*operator);
    let is_len = matches!(definition.body.kind, Kind::Builtin(builtin, _) if builtin.role == Role::Len);
    (is_len && spec.is_builtin(definition.span)).then_some(())?;
    let (mut root, mut path) = (operands.first()?, Vec::new());
    while let Term::Index(function, key) = root {
        path.insert(0, key.clone());
        root = function;
    }
    Some((root, path, Pattern::Length(usize::try_from(*length).ok().filter(|&length| length <= MAX_LENGTH)?)))
}
