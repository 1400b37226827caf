//! Which members of the set of an `\E` are worth an attempt.

use std::cell::LazyCell;

use super::trail::{Bound, GUARD, Site, Then, Trail, further_parts};
use super::{Choice, Probe};
use crate::demand::Observation;
use crate::error::Result;
use crate::eval::{Env, Eval, Spare};
use crate::explain::{Field, Finding, Flaw, Mismatch, mismatches};
use crate::ir::{Binder, Expr, LocalId};
use crate::limits;
use crate::pattern::{self, Clue};
use crate::step::hints::Hints;
use crate::step::lookahead::Lookahead;
use crate::value::Value;

/// Every member of a set this small is tried, whatever the event points to.
const SMALL: u64 = 8;
/// How many of an event's observations are tried on their own.
const RELAXED: usize = 16;
/// How many members are searched for the one that is most like an argument.
const COMPARED: usize = 1000;

impl<'a> Probe<'a> {
    pub(super) fn exists(
        &self,
        expr: Expr,
        binder: &'static Binder,
        body: Expr,
        site: Site,
        trail: Trail,
        then: Then,
    ) -> Result<()> {
        let set = match self.walk.eval.range_of(binder, site.env, &Spare::default()) {
            Ok(set) => set.clone(),
            Err(error) => return self.spoil(trail, error),
        };
        let (range, name) =
            (binder.set.unwrap_or(expr), self.steps.model.spec.locals[binder.locals.first.0 as usize].name);
        let given = self.given_arguments(expr, binder, body, site, &trail);
        let clues: Vec<_> = given.iter().map(|&(_, clue)| clue).collect();
        let whole = clues.iter().find(|clue| clue.path.is_empty());
        let choice = Choice { name: name.text(), span: range.span, members: set.size() };
        let choice = Some(choice).filter(|choice| whole.is_none() && choice.members != Some(1));
        let attempt = |member: Value, trail: Trail| {
            let bound = Eval::bind(binder, member, site.env, |env| {
                self.bind(binder.locals.iter(), range, choice.clone(), env, trail, &|trail| {
                    self.formula(body, Site { env, ..site }, trail, then)
                })
            });
            bound.unwrap_or_else(|error| self.spoil(trail, error))
        };

        let reading = self.steps.model.reading();
        let mut pointed = if whole.is_some() { Vec::new() } else { self.pointed_to(&set, binder, body, site, &trail) };
        pointed.retain(|member| clues.iter().all(|clue| matches!(clue.holds(member, reading), Ok(true))));
        pointed.iter().try_for_each(|member| attempt(member.clone(), trail))?;
        if !pointed.is_empty() && set.size().is_none_or(|size| size > SMALL) {
            return Ok(());
        }
        let members = match pattern::narrow(&set, &clues, reading) {
            Ok(members) => members,
            Err(error) => {
                // The choice is what an inconclusive verdict has to name.
                let open = Bound { name, value: set.clone(), quantifier: range, choice, earlier: trail.bound };
                let describe =
                    || Finding { flaw: Flaw::Unlisted(name.text()), span: Some(range.span), ..self.finding(site) };
                return self.spoil(Trail { bound: Some(&open), ..trail }.failing(u16::MAX.into(), &describe), error);
            }
        };
        let mut tried = 0;
        for member in members {
            if tried == self.width.get() || self.is_beaten(&trail) {
                self.cut.set(self.cut.get() || !self.is_beaten(&trail));
                return Ok(());
            }
            tried += 1;
            match member {
                Ok(member) if pointed.contains(&member) => {}
                Ok(member) => attempt(member, trail)?,
                Err(error) => return self.spoil(trail, error),
            }
        }
        if tried > 0 {
            return Ok(());
        }

        // Of two routes that fail here, the nearer is that whose set has a member more like the arguments.
        let nearest = LazyCell::new(|| self.outside(&given, &set));
        let further = match (whole, &given[..]) {
            (None, [_, _, ..]) if nearest.1.is_empty() => further_parts(given.len()),
            (None, [_, ..]) => further_parts(nearest.1.len()),
            _ => 0,
        };
        let describe = || {
            let flaw = match given[..] {
                [] => Flaw::Empty(name.text()),
                _ => Flaw::Outside(Field::Argument(nearest.0), nearest.1.clone()),
            };
            let mut finding = Finding { flaw, ..self.finding(site) };
            finding.move_to(&self.walk.eval, range, site.env);
            finding
        };
        let trail = trail.failing(GUARD + further, &describe);
        // The logged value shows how much else would match.
        let logged = whole.and_then(|clue| pattern::readings(clue.pattern, reading, 16).ok()?.into_iter().next());
        logged.map_or(Ok(()), |logged| attempt(logged, trail))?;
        self.abandon(trail);
        Ok(())
    }

    /// Notes the variables of an `\E` on the trail.
    fn bind(
        &self,
        mut locals: impl Iterator<Item = LocalId>,
        quantifier: Expr,
        choice: Option<Choice>,
        env: &Env,
        trail: Trail,
        then: Then,
    ) -> Result<()> {
        let Some(local) = locals.next() else { return then(trail) };
        let value = match self.walk.eval.local_view(local, env, &Spare::default()) {
            Ok(value) => value.clone(),
            Err(error) => return self.spoil(trail, error),
        };
        let name = self.steps.model.spec.locals[local.0 as usize].name;
        let bound = Bound { name, value, quantifier, choice, earlier: trail.bound };
        self.bind(locals, quantifier, None, env, Trail { bound: Some(&bound), ..trail }, then)
    }

    /// The event's arguments that are about the variable of an `\E`, each with its place among them.
    fn given_arguments(
        &self,
        expr: Expr,
        binder: &Binder,
        body: Expr,
        site: Site,
        trail: &Trail,
    ) -> Vec<(usize, Clue<'a>)> {
        let Some(goal) = self.goal.filter(|_| !binder.tuple) else { return Vec::new() };
        let own = self.steps.model.spec.locals[binder.locals.first.0 as usize].name;
        let own = Some(own).filter(|&own| goal.wants(own) && goal.routes.binds(body) & goal.routes.bit_of(own) == 0);
        let passed = goal.target.pin(expr).filter(|_| !trail.claimed && !site.may_claim);
        let args = goal.args.iter().enumerate().filter(|(_, argument)| [own, passed].contains(&Some(argument.name)));
        args.map(|(index, argument)| (index, Clue { path: &argument.path, pattern: &argument.pattern })).collect()
    }

    /// The members that the event points to. Since some observation may be wrong, those that only a part of them
    /// point to come after.
    fn pointed_to(&self, set: &Value, binder: &Binder, body: Expr, site: Site, trail: &Trail) -> Vec<Value> {
        let goal = self.goal.filter(|_| !trail.claimed && !site.may_claim);
        let all = self.observed;
        let relaxed = 0..if all.len() > 1 { all.len().min(RELAXED) } else { 0 };
        let mut members = Vec::new();
        let mut look = |observed: &[Observation]| {
            let hints = self.hints(observed);
            let lookahead = Lookahead::new(&self.walk.eval, &hints, set, self.walk.assigning, true);
            let found = lookahead.candidates(binder, body, site.env, goal).unwrap_or_default();
            for member in found.into_iter().take(RELAXED) {
                if !members.contains(&member) {
                    members.push(member);
                }
            }
            !members.is_empty()
        };
        let found = relaxed.clone().fold(look(all), |_, index| look(&all[index..=index]));
        let _ = found || relaxed.into_iter().any(|index| look(&all[..index]) || look(&all[index + 1..])) || look(&[]);
        members
    }

    /// Hints that rule out no formula for what it does to a variable, since that may be the very fault.
    pub(super) fn hints<'h>(&'h self, observed: &'h [Observation]) -> Hints<'h> {
        Hints::new(self.steps.routes, observed, self.walk.draft.before).excluding(0)
    }

    /// No member fits the arguments. If one fits a part of them, this says where that one differs.
    fn outside(&self, given: &[(usize, Clue)], set: &Value) -> (usize, Vec<Mismatch>) {
        let compare = |member: Value| -> Option<(usize, Vec<Mismatch>)> {
            member.values()?;
            let each = given.iter().map(|&(index, clue)| {
                (index, mismatches(self.demand.args[index].name.text(), clue, &member, self.steps.model.reading()))
            });
            each.filter(|(_, found)| !found.is_empty())
                .reduce(|(index, first), (_, more)| (index, [first, more].concat()))
        };
        let members = set.members().into_iter().flatten().take(COMPARED).take_while(|_| limits::poll().is_ok());
        members.flatten().filter_map(compare).min_by_key(|(_, found)| found.len()).unwrap_or((given[0].0, Vec::new()))
    }
}
