//! Compares the call that an event names with the event's arguments.

use super::Probe;
use super::trail::{ARGUMENT, Site, Then, Trail};
use crate::demand::Derived;
use crate::error::Result;
use crate::eval::Spare;
use crate::explain::{Field, Finding, Flaw, mismatches};
use crate::ir::{Expr, Kind};
use crate::pattern::Clue;
use crate::step::term;
use crate::value::{Name, Value};

impl Probe<'_> {
    /// Runs the body of a call as the one that the event names. `site` is inside the call.
    pub(super) fn claim(&self, call: Expr, body: Expr, site: Site, trail: Trail, then: Then) -> Result<()> {
        let leave = |trail: Trail| {
            self.arguments(0, true, call, site, trail, &|trail| {
                let derived = self.demand.rare.as_ref().map_or(&[][..], |rare| &rare.derived_args);
                self.derived_arguments(derived, 0, call, site, trail, then)
            })
        };
        let enter = |trail: Trail| self.formula(body, site, trail, &leave);
        self.arguments(0, false, call, site, Trail { claimed: true, ..trail }, &enter)
    }

    /// The place and the value of a parameter of the call.
    fn parameter(&self, name: Name, site: Site) -> Option<(usize, Result<Value>)> {
        let target = self.goal?.target;
        let index = target.parameters.iter().position(|&parameter| parameter == name)?;
        let local = self.steps.model.spec.definition(target.definition).parameters.iter().nth(index)?;
        Some((index, self.walk.eval.local_view(local, site.env, &Spare::default()).cloned()))
    }

    /// Compares the arguments from `index` on: the parameters, or once the call has `ended`, the bound variables.
    fn arguments(&self, index: usize, ended: bool, call: Expr, site: Site, trail: Trail, then: Then) -> Result<()> {
        let Some(argument) = self.demand.args.get(index) else { return then(trail) };
        let rest = |trail: Trail| self.arguments(index + 1, ended, call, site, trail, then);
        let (field, name) = (Field::Argument(index), argument.name);
        let (place, value) = match (self.parameter(name, site), ended) {
            (Some((position, Ok(value))), false) => {
                (if let Kind::Call(_, args) = &call.kind { args[position] } else { call }, value)
            }
            (None, true) => match trail.bounds().find(|bound| bound.name == name) {
                Some(bound) => (bound.quantifier, bound.value.clone()),
                None => {
                    let flaw = Flaw::Unbound(field, name.text());
                    let describe = || Finding { span: Some(call.span), flaw: flaw.clone(), ..self.finding(site) };
                    return rest(trail.failing(ARGUMENT, &describe));
                }
            },
            _ => return rest(trail),
        };
        let clue = Clue { path: &argument.path, pattern: &argument.pattern };
        let found = mismatches(name.text(), clue, &value, self.steps.model.reading());
        let describe = || {
            let mut finding = Finding { flaw: Flaw::Passed(field, found.clone()), ..self.finding(site) };
            match site.route.filter(|_| !ended) {
                Some(call) => finding.move_to(&self.walk.eval, place, call.site.env),
                None => finding.span = Some(place.span),
            }
            finding
        };
        rest(if found.is_empty() { trail } else { trail.failing(ARGUMENT, &describe) })
    }

    fn derived_arguments(
        &self,
        all: &[Derived],
        index: usize,
        call: Expr,
        site: Site,
        trail: Trail,
        then: Then,
    ) -> Result<()> {
        let Some(derived) = all.get(index) else { return then(trail) };
        let value = term::value_of(&self.walk.eval, &derived.term, &|name| match self.parameter(name, site) {
            Some((_, value)) => value.map(Some),
            None => Ok(trail.bounds().find(|bound| bound.name == name).map(|bound| bound.value.clone())),
        });
        let found = match value {
            Ok(value) => self.derived_mismatches(derived, value),
            Err(error) => return self.spoil(trail, error),
        };
        let flaw = || Flaw::Passed(Field::DerivedArgument(index), found.clone());
        let describe = || Finding { span: Some(call.span), flaw: flaw(), ..self.finding(site) };
        let trail = if found.is_empty() { trail } else { trail.failing(ARGUMENT, &describe) };
        self.derived_arguments(all, index + 1, call, site, trail, then)
    }
}
