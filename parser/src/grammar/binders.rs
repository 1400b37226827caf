//! Bound names: `x, y \in S` and `<<x, y>> \in S`.

use nom::Parser;
use nom::sequence::separated_pair;

use super::operators::expression;
use crate::ast::{Binder, Bound};
use crate::input::{Input, Outcome, bracketed, commas, identifier, symbol};

pub fn binder(input: Input) -> Outcome<Binder> {
    if input.at("<<") {
        bracketed(input, identifier, ">>").map(|(rest, names)| (rest, Binder::Tuple(names)))
    } else {
        identifier.map(Binder::Name).parse(input)
    }
}

pub fn bounds(input: Input) -> Outcome<Vec<Bound>> {
    commas(separated_pair(binders, symbol("\\in"), expression).map(|(binders, set)| Bound { binders, set }))(input)
}

fn binders(input: Input) -> Outcome<Vec<Binder>> {
    if input.at("<<") {
        binder.map(|tuple| vec![tuple]).parse(input)
    } else {
        commas(identifier.map(Binder::Name))(input)
    }
}

/// The input after `x, y, z`, if such a list is next.
pub fn unbounded_names(mut input: Input) -> Option<Input> {
    while input.at_identifier() {
        match input.skip().after(",") {
            Some(rest) => input = rest,
            None => return Some(input.skip()),
        }
    }
    None
}

/// Whether `x \in` or `<<x, y>> \in` is next.
pub fn starts_membership(input: Input) -> bool {
    let rest = match input.after("<<") {
        Some(names) => unbounded_names(names).and_then(|rest| rest.after(">>")),
        None => input.at_identifier().then(|| input.skip()),
    };
    rest.is_some_and(|rest| rest.at("\\in"))
}
