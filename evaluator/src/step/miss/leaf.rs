//! Tests and assignments, and the comparison of what they assign with the event.

use std::cell::Cell;

use super::Probe;
use super::trail::{GUARD, Site, Then, Trail, VALUE, further_parts};
use crate::demand::{Derived, Term};
use crate::error::Result;
use crate::eval::Eval;
use crate::explain::{Field, Finding, Flaw, Mismatch, mismatches};
use crate::ir::{Expr, Kind, Level, VarId};
use crate::pattern::Clue;
use crate::state::Slot;
use crate::step::assign::assigned_variable;
use crate::step::walk::{self, Halt, Walk};
use crate::step::{clue, term};
use crate::value::Value;

impl Probe<'_> {
    pub(super) fn leaf(&self, expr: Expr, site: Site, trail: Trail, then: Then) -> Result<()> {
        let (eval, draft) = (&self.walk.eval, self.walk.draft);
        let open: Vec<_> = (0..self.observed.len()).filter(|&at| draft.is_open(self.observed[at].variable)).collect();
        let ways = Cell::new(0);
        let go_on = || {
            if ways.replace(ways.get() + 1) == self.width.get() {
                self.cut.set(true);
                return Err(Halt::Enough);
            }
            self.compare(&open, Some(expr), site, trail, then).map_err(Halt::Error)
        };
        let run = |walk: Walk| walk.walk(expr, site.env, &walk::Then::finally(&go_on));
        let choice = match expr.kind {
            Kind::In(left, set) | Kind::SubsetEq(left, set) => Some((left, set)),
            Kind::Equal(left, right) => right.kind.drawn_from().map(|set| (left, set)),
            _ => None,
        };
        let chosen = choice.and_then(|(left, set)| {
            let variable = assigned_variable(eval, left, site.env, self.walk.assigning)?;
            open.iter().find(|&&at| self.observed[at].variable == variable).map(|&at| (at, set))
        });
        // A leaf that chooses is first asked for what the event wants.
        let chooses = chosen.is_some() || matches!(expr.kind, Kind::Forall(..) | Kind::Compose(..)) && !open.is_empty();
        let mut flow = Ok(());
        if chooses {
            flow = run(Walk { hints: Some(&self.hints(self.observed)), ..self.walk });
        }
        if ways.get() == 0 && flow.is_ok() && chosen.is_none() {
            flow = run(self.walk);
        }
        match flow {
            Err(Halt::Error(error)) => return self.spoil(trail, error),
            _ if ways.get() > 0 => return Ok(()),
            _ => {}
        }
        let describe = || {
            let mut finding = self.finding(site);
            match chosen {
                Some((at, set)) => {
                    finding.flaw = Flaw::Outside(Field::Observation(at), Vec::new());
                    finding.move_to(eval, set, site.env);
                }
                None => finding.follow(eval, expr, site.env, false),
            }
            finding
        };
        let is_guard = expr.level.max(site.env.level) < Level::Action && chosen.is_none();
        then(trail.failing(if is_guard { GUARD } else { VALUE }, &describe))
    }

    /// A step that changes nothing.
    pub(super) fn stutter(&self, site: Site, then: Then) -> Result<()> {
        let draft = self.walk.draft;
        (0..draft.before.len() as u32).for_each(|variable| draft.put(VarId(variable), Slot::Same));
        let all: Vec<_> = (0..self.observed.len()).collect();
        self.compare(&all, None, site, Trail { claimed: true, ..Trail::default() }, then)
    }

    /// Compares those of some observations whose variables `source` has just assigned.
    fn compare(
        &self,
        observations: &[usize],
        source: Option<Expr>,
        site: Site,
        trail: Trail,
        then: Then,
    ) -> Result<()> {
        let (model, draft) = (self.steps.model, self.walk.draft);
        let (mut first, mut found) = (None, Vec::new());
        for &at in observations {
            let observation = &self.observed[at];
            if let Some(value) = draft.get(observation.variable) {
                let name = model.spec.variables[observation.variable.0 as usize].name.text();
                found.extend(mismatches(name, clue(observation), &value, model.reading()));
                first = first.or((!found.is_empty()).then_some(at));
            }
        }
        let Some(first) = first else { return then(trail.passing()) };
        let assignment =
            source.and_then(|source| if let Kind::Equal(_, value) = source.kind { Some(value) } else { None });
        let is_kept = source.is_none_or(|source| matches!(source.kind, Kind::Keep(_) | Kind::Unchanged(_)));
        let describe = || {
            let mut finding = Finding { span: source.map(|source| source.span), ..self.finding(site) };
            let computed =
                assignment.map_or(!is_kept, |value| finding.trace(&self.walk.eval, value, site.env, &found[0].path));
            if !computed {
                finding.facts.retain(|fact| fact.value.values().is_none());
            }
            let flaw = if computed { Flaw::Computed } else { Flaw::Kept };
            Finding { flaw: flaw(Field::Observation(first), found.clone()), ..finding }
        };
        then(trail.failing(VALUE + u32::from(is_kept) + further_parts(found.len()), &describe))
    }

    /// Ends an attempt that has run through the whole formula.
    pub(super) fn finish(&self, trail: Trail) -> Result<()> {
        match self.walk.draft.finish() {
            _ if !trail.claimed => {}
            Ok(state) => return self.derived_state(&state, 0, trail),
            Err(_) => self.abandon(trail),
        }
        Ok(())
    }

    fn derived_state(&self, state: &[Value], index: usize, trail: Trail) -> Result<()> {
        let Some(derived) = self.demand.rare.as_ref().and_then(|rare| rare.derived_state.get(index)) else {
            self.offer(trail, true);
            return Ok(());
        };
        let found = match term::value_of(&Eval::new(self.steps.model, Some(state), None), &derived.term, &|_| Ok(None))
        {
            Ok(value) => self.derived_mismatches(derived, value),
            Err(error) => return self.spoil(trail, error),
        };
        let describe = || {
            let spec = self.steps.model.spec;
            let defined =
                if let Term::Call(operator, _) = derived.term { Some(spec.definition(operator).span) } else { None };
            let action = trail.action.map(|call| call.expr.span);
            let route = self.route(trail.action);
            let flaw = Flaw::Computed(Field::DerivedState(index), found.clone());
            Finding {
                span: defined.filter(|&span| !spec.is_builtin(span)).or(action),
                flaw,
                route,
                ..Finding::default()
            }
        };
        self.derived_state(state, index + 1, if found.is_empty() { trail } else { trail.failing(VALUE, &describe) })
    }

    /// `value` is None if a path in the term does not exist.
    pub(super) fn derived_mismatches(&self, derived: &Derived, value: Option<Value>) -> Vec<Mismatch> {
        let Derived { key, pattern, .. } = derived;
        match value {
            Some(value) => mismatches(key, Clue::whole(pattern), &value, self.steps.model.reading()),
            None => {
                let (name, logged) = (key.to_string(), Some(pattern.to_string()));
                vec![Mismatch { name, path: Vec::new(), children: Vec::new(), member: false, computed: None, logged }]
            }
        }
    }
}
