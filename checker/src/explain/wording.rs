//! Turns a finding into marks on the log and the spec, and a list of values.

use tlatrace_evaluator::demand::Demand;
use tlatrace_evaluator::explain::{self, Basis, Fact, Finding, Flaw, Mismatch, path_text};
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
        let facts = finding.facts.iter().enumerate().filter(|(_, fact)| !is_witness(finding, fact));
        failure.values = facts.map(|(at, fact)| self.binding(fact, since.get(at).cloned().flatten())).collect();
        failure.witness = finding.witness.iter().map(|fact| self.binding(fact, None)).collect();
        failure.route.clone_from(&finding.route);
        for difference in &finding.differences {
            let sides = [("left", &difference.old), ("right", &difference.new)];
            failure.values.extend(sides.into_iter().filter_map(|(side, value)| {
                let name = path_text(&format!("({side} side)"), &difference.path);
                let name = if difference.path.is_empty() { format!("a member of the {side} side only") } else { name };
                Some(Binding { name, value: value.as_ref()?.abridged(VALUE), ..Binding::default() })
            }));
        }
        let mismatches = mismatches(&finding.flaw);
        if mismatches.iter().any(|part| mismatches.len() > 1 || part.computed.is_none() || !part.children.is_empty()) {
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
            (Flaw::Outside(..), _) => "the spec cannot choose this".to_owned(),
            (_, Some(Mismatch { name, logged: Some(logged), computed: None, .. })) => {
                format!("the log has {} in {name}", cut(logged, LABELLED))
            }
            (_, Some(Mismatch { name, logged: Some(logged), .. })) => {
                format!("the log says {name} is {}", cut(logged, LABELLED))
            }
            (_, Some(Mismatch { name, computed: Some(computed), .. })) => {
                format!("the log lacks {} in {name}", computed.abridged(LABELLED))
            }
            _ => "this step has no such argument".to_owned(),
        };
        let children =
            parts.first().filter(|_| !matches!(field, Field::Updates(_))).map_or(&[][..], |part| &part.children);
        mark(failure, &[Field::Part(&field, children), field, Field::Action], &label);
    }
}

/// Marks the first of some fields that the event's text has.
pub(super) fn mark(failure: &mut Failure, fields: &[Field], label: &str) {
    let excerpt = if failure.mapped.is_some() { &mut failure.mapped } else { &mut failure.record };
    *excerpt = excerpt.take().map(|excerpt| match fields.iter().find_map(|field| locate(&excerpt.text, *field)) {
        Some(bytes) => excerpt.marked(bytes, label),
        None => excerpt,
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
    let is_member = part.is_some_and(|part| part.logged.is_none());
    let verdict = match (&finding.flaw, computed) {
        (Flaw::False, _) => "this is FALSE".to_owned(),
        (Flaw::True, _) => "this is TRUE, and must not be".to_owned(),
        (Flaw::NoMember(name), _) => format!("no {name} makes this TRUE"),
        (Flaw::Empty(name), _) => format!("this is empty, so there is no {name} to choose"),
        (Flaw::Outside(..), _) => "no member of this set matches the log".to_owned(),
        (Flaw::Unbound(_, name), _) => return format!("nothing on the way through this call is named {name}"),
        (Flaw::Kept(..), Some(computed)) if !is_member => return format!("the spec leaves {name} at {computed}"),
        (Flaw::Kept(..), _) => return format!("the spec leaves {name} as it was"),
        (Flaw::Passed(..), Some(computed)) => format!("the spec passes {computed} as {name}"),
        (Flaw::Passed(..), None) => format!("what the spec passes does not have that {name}"),
        (Flaw::Computed(..), Some(computed)) if is_member => format!("the spec has {computed} in {name}"),
        (Flaw::Computed(..), Some(computed)) => format!("the spec computes {computed}"),
        (Flaw::Computed(..), None) => format!("the spec has no such value in {name}"),
    };
    let is_short = |value: &Value| value.abridged(2 * LABELLED).len() <= LABELLED;
    let named = finding.facts.iter().filter(|fact| fact.direct && is_short(&fact.value));
    let named: Vec<_> = named.take(IN_LABEL).map(equation).collect();
    if named.is_empty() { verdict } else { format!("{verdict}, with {}", named.join(", ")) }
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
