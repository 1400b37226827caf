//! Turns a finding into marks on the log and the spec, and a list of values.

use tlatrace_evaluator::demand::Demand;
use tlatrace_evaluator::explain::{self, Basis, Difference, Fact, Finding, Flaw, Mismatch, path_text};
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::value::Value;

use super::Explainer;
use crate::log::{Field, locate};
use crate::outcome::{Binding, Change, Failure, Place};

/// How many characters of a value are shown: in a list, and in a mark's label.
pub(super) const VALUE: usize = 160;
const LABELLED: usize = 48;
/// How many values a label names, and how many `LET` definitions are shown.
const IN_LABEL: usize = 3;
const DEFINITIONS: usize = 2;
/// In how many parts the sides of an equation are compared.
const SIDES: usize = 3;

impl Explainer<'_> {
    /// Adds a finding's place in the spec, and its values in `state`.
    pub(super) fn with_finding(&self, mut failure: Failure, finding: &Finding, state: Option<&State>) -> Failure {
        if let Some(span) = finding.span {
            failure = failure.blaming(self.excerpt(span, label(finding)));
            let defined = finding.facts.iter().filter_map(|fact| match fact.basis {
                Basis::Let(body) if fact.direct => Some((body, fact)),
                _ => None,
            });
            for (body, fact) in defined.take(DEFINITIONS) {
                failure = failure.blaming(self.excerpt(body, equation(fact)));
            }
        }
        let since = state.map(|state| self.since(&finding.facts, state)).unwrap_or_default();
        // The start of a large value says little, unless the formula is about that very value.
        let is_large = |fact: &Fact| !fact.direct && fact.value.abridged(2 * VALUE).len() > VALUE;
        let facts = finding.facts.iter().enumerate().filter(|(_, fact)| !is_witness(finding, fact) && !is_large(fact));
        failure.values = facts.map(|(at, fact)| self.binding(fact, since.get(at).cloned().flatten())).collect();
        failure.witness = finding.witness.iter().map(|fact| self.binding(fact, None)).collect();
        failure.route.clone_from(&finding.route);
        failure.values.extend(sides(finding, "left", |part| part.old.as_ref()));
        failure.values.extend(sides(finding, "right", |part| part.new.as_ref()));
        let mismatches = mismatches(&finding.flaw);
        if mismatches.len() > 1 || finding.span.is_none() || mismatches.iter().any(is_cut) {
            let change = |part: &Mismatch| Change {
                path: part.name.clone(),
                before: part.computed.as_ref().map(|value| value.abridged(VALUE)),
                after: part.logged.as_deref().map(|logged| cut(logged, VALUE)),
            };
            failure.differences = mismatches.iter().map(change).collect();
        }
        failure
    }

    fn binding(&self, fact: &Fact, since: Option<Place>) -> Binding {
        let set_at = match fact.basis {
            Basis::Constant(constant) => match self.spec.constants[constant.0 as usize].value {
                Some(value) => Some(Place::of(value.span, &self.spec.sources)),
                None => self.header.cloned(),
            },
            _ => None,
        };
        Binding { name: fact.name.clone(), value: fact.value.abridged(VALUE), since, set_at }
    }

    /// Marks the field of the event that a finding is about, or else its action with `otherwise`.
    pub(super) fn mark_event(&self, failure: &mut Failure, demand: &Demand, flaw: &Flaw, otherwise: &str) {
        let (at, parts) = match flaw {
            Flaw::Outside(at, parts) | Flaw::Computed(at, parts) | Flaw::Kept(at, parts) | Flaw::Passed(at, parts) => {
                (at, &parts[..])
            }
            Flaw::Unbound(at, _) => (at, &[][..]),
            _ => return mark(failure, &[Field::Action], otherwise),
        };
        let rare = demand.rare.as_deref();
        let field = match *at {
            explain::Field::Argument(index) => Some(Field::Argument(demand, index)),
            explain::Field::Observation(index) => Some(match rare.and_then(|rare| rare.edits.get(index)) {
                Some((variable, _)) => Field::Updates(self.spec.variables[variable.0 as usize].name.text()),
                None => Field::Observation(demand, index),
            }),
            explain::Field::DerivedArgument(index) => {
                rare.map(|rare| Field::DerivedArgument(&rare.derived_args[index].key))
            }
            explain::Field::DerivedState(index) => rare.map(|rare| Field::DerivedState(&rare.derived_state[index].key)),
        };
        let Some(field) = field else { return };
        let label = match (flaw, parts.first()) {
            (Flaw::Outside(..), None) => "the spec cannot choose this".to_owned(),
            (_, Some(Mismatch { name, logged: Some(logged), member: true, .. })) => {
                format!("the log has {} in {name}", cut(logged, LABELLED))
            }
            (_, Some(Mismatch { name, logged: Some(logged), .. })) => {
                format!("the log says {name} is {}", cut(logged, LABELLED))
            }
            (_, Some(Mismatch { name, computed: Some(computed), member: true, .. })) => {
                format!("the log lacks {} in {name}", computed.abridged(LABELLED))
            }
            (_, Some(Mismatch { name, .. })) => format!("the log has no {name}"),
            _ => "this step has no such argument".to_owned(),
        };
        let children =
            parts.first().filter(|_| !matches!(field, Field::Updates(_))).map_or(&[][..], |part| &part.children);
        mark(failure, &[Field::Part(&field, children), field, Field::Action], &label);
    }
}

/// Marks the first of some fields that the event's text has, or else all of it.
pub(super) fn mark(failure: &mut Failure, fields: &[Field], label: &str) {
    let excerpt = if failure.mapped.is_some() { &mut failure.mapped } else { &mut failure.record };
    *excerpt = excerpt.take().map(|excerpt| {
        let bytes = fields.iter().find_map(|field| locate(&excerpt.text, *field)).unwrap_or(0..excerpt.text.len());
        excerpt.marked(bytes, label)
    });
}

pub(super) fn mismatches(flaw: &Flaw) -> &[Mismatch] {
    match flaw {
        Flaw::Outside(_, parts) | Flaw::Computed(_, parts) | Flaw::Kept(_, parts) | Flaw::Passed(_, parts) => parts,
        _ => &[],
    }
}

/// What to say at a finding's place in the spec.
pub(super) fn label(finding: &Finding) -> String {
    let part = mismatches(&finding.flaw).first();
    let name = part.map_or("", |part| &part.name);
    let computed = part.and_then(|part| part.computed.as_ref()).map(|value| value.abridged(LABELLED));
    let is_member = part.is_some_and(|part| part.member);
    let verdict = match (&finding.flaw, computed) {
        (Flaw::False, _) => "this is FALSE".to_owned(),
        (Flaw::True, _) => "this is TRUE, and must not be".to_owned(),
        (Flaw::NoMember(name), _) => format!("no {name} makes this TRUE"),
        (Flaw::Unlisted(name), _) => return format!("no {name} from this set gives such a step"),
        (Flaw::Empty(name), _) => format!("this is empty, so there is no {name} to choose"),
        (Flaw::Outside(..), Some(computed)) if !is_member => {
            format!("no member of this set matches the log: the nearest has {computed} for {name}")
        }
        (Flaw::Outside(..), _) => "no member of this set matches the log".to_owned(),
        (Flaw::Unbound(_, name), _) => return format!("nothing on the way through this call is named {name}"),
        (Flaw::Kept(..), Some(computed)) if !is_member => return format!("the spec leaves {name} at {computed}"),
        (Flaw::Kept(..), None) if !is_member => return format!("the spec does not add {name}"),
        (Flaw::Kept(..), _) => return format!("the spec leaves {name} as it was"),
        (Flaw::Passed(..), Some(computed)) => format!("the spec passes {computed} as {name}"),
        (Flaw::Passed(..), None) => format!("what the spec passes does not have that {name}"),
        (Flaw::Computed(..), Some(computed)) if is_member => format!("the spec has {computed} in {name}"),
        (Flaw::Computed(..), Some(computed)) => format!("the spec computes {computed} for {name}"),
        (Flaw::Computed(..), None) if is_member => format!("the spec has no such member in {name}"),
        (Flaw::Computed(..), None) => format!("the spec has no {name} after this"),
    };
    let named = finding.facts.iter().filter(|fact| fact.direct && is_short(&fact.value));
    let named: Vec<_> = named.take(IN_LABEL).map(equation).collect();
    if named.is_empty() { verdict } else { format!("{verdict}, with {}", named.join(", ")) }
}

/// What one side of a false equation has where the two differ. The members of a set are listed together.
fn sides(finding: &Finding, side: &str, of: fn(&Difference) -> Option<&Value>) -> Vec<Binding> {
    let groups = finding.differences.chunk_by(|one, other| one.path == other.path).take(SIDES);
    let binding = |group: &[Difference]| {
        let values: Vec<_> = group.iter().filter_map(of).map(|value| value.abridged(VALUE)).collect();
        let (name, value) = match (&group[0].path[..], cut(&values.join(", "), VALUE)) {
            ([], members) => (format!("only on the {side}"), format!("{{{members}}}")),
            (path, value) => (path_text(&format!("({side} side)"), path), value),
        };
        (!values.is_empty()).then(|| Binding { name, value, ..Binding::default() })
    };
    groups.filter_map(binding).collect()
}

/// Whether a label cannot show both sides whole.
fn is_cut(part: &Mismatch) -> bool {
    !part.computed.iter().all(is_short) || part.logged.as_ref().is_some_and(|logged| logged.len() > LABELLED)
}

fn is_short(value: &Value) -> bool {
    value.abridged(2 * LABELLED).len() <= LABELLED
}

fn is_witness(finding: &Finding, fact: &Fact) -> bool {
    finding.witness.iter().any(|witness| witness.name == fact.name)
}

fn equation(fact: &Fact) -> String {
    format!("{} = {}", fact.name, fact.value.abridged(LABELLED))
}

/// At most `limit` characters of a text.
pub(super) fn cut(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
