//! The attempt at a step that comes nearest to an event.
//!
//! A failed step is run again with every demand made soft: a false guard or a value that differs adds to the attempt's
//! cost, and the attempt goes on. The cheapest attempt wins, and of equal ones, that whose first fault comes last.
//! Only the choices are made here. `walk` runs every assignment and test, so that it need record nothing itself.

mod arguments;
mod choices;
mod formula;
mod leaf;
mod trail;

use std::cell::{Cell, RefCell};

use tlatrace_parser::Span;
use trail::{Site, Trail};

use super::Steps;
use super::goal::Goal;
use super::walk::Walk;
use crate::demand::{Demand, Observation, Route};
use crate::eval::Env;
use crate::explain::Finding;
use crate::ir::{Expr, Kind, VarId};
use crate::limits;
use crate::state::{Draft, Slot, State};

/// How many members of a set that the event does not narrow are tried, in one round after another.
const WIDTHS: [usize; 4] = [1, 4, 32, usize::MAX];

/// An attempt at a step.
#[derive(Clone, Debug, Default)]
pub struct Attempt {
    /// Its first fault. None if it is a step that matches.
    pub finding: Option<Finding>,
    /// How many faults it has.
    pub faults: u32,
    /// It ran to its end, so that it has no other faults than those.
    pub complete: bool,
    /// The calls from the formula to its action, with their arguments.
    pub route: Vec<String>,
    /// The `\E`s on the way for which the event gives no argument, outermost first.
    pub choices: Vec<Choice>,
    /// Lower is nearer to the event.
    pub rank: Rank,
}

/// The cost of an attempt's faults, and then how early the first one comes.
pub type Rank = (u32, std::cmp::Reverse<u32>);

/// An `\E` at which a step could go several ways.
#[derive(Clone, Debug)]
pub struct Choice {
    /// Its variable.
    pub name: &'static str,
    /// Its set.
    pub span: Span,
    /// The size of the set, if that is known.
    pub members: Option<u64>,
}

struct Probe<'a> {
    steps: Steps<'a>,
    walk: Walk<'a>,
    demand: &'a Demand,
    observed: &'a [Observation],
    /// It is only asked about routes and arguments: the trail knows whether its call has been found.
    goal: Option<&'a Goal<'a>>,
    best: RefCell<Option<Attempt>>,
    width: Cell<usize>,
    /// Some members were left out for the width.
    cut: Cell<bool>,
    /// The poll at which the round ends.
    until: Cell<u64>,
    work: u64,
}

impl Steps<'_> {
    /// The attempt that comes nearest to a demand: at a step from a state, given with its behaviour's first, or else
    /// at an initial state. It does a few times `work` at most, and leaves the thread with no limit on work.
    pub fn nearest(&self, from: Option<(&State, &State)>, demand: &Demand, work: u64) -> Option<Attempt> {
        let edited = match from {
            Some((from, first)) => self.after_edits(demand, from, first).ok()??,
            None => Vec::new(),
        };
        let observed = if edited.is_empty() { &demand.state[..] } else { &edited };
        let formula = if from.is_some() { self.model.spec.next } else { self.model.spec.init }?;
        self.probe(formula, from.map(|(from, _)| from), None, demand, observed, work)
    }

    /// The attempt of an action that comes nearest to a step of which it is false.
    pub fn nearest_between(&self, action: Expr, from: &State, to: &State, work: u64) -> Option<Attempt> {
        let action = if let Kind::StepOrStutter(action, _) = action.kind { action } else { action };
        self.probe(action, Some(from), Some(to), &Demand::default(), &Observation::of_changes(from, to), work)
    }

    fn probe(
        &self,
        formula: Expr,
        from: Option<&State>,
        to: Option<&State>,
        demand: &Demand,
        observed: &[Observation],
        work: u64,
    ) -> Option<Attempt> {
        let before = from.map_or(&[][..], |state| state);
        let draft = Draft::new(self.model.spec.variables.len(), before);
        for (variable, value) in (0..).map(VarId).zip(to.into_iter().flat_map(|state| state.iter())) {
            draft.put(variable, Slot::Set(value.clone()));
        }
        let (eval, assigning) = self.assigning(from, &draft);
        let goal = Goal::new(self.routes, demand);
        let probe = Probe {
            steps: *self,
            walk: Walk::unguided(eval, &draft, assigning),
            demand,
            observed,
            goal: goal.as_ref(),
            best: RefCell::default(),
            width: Cell::default(),
            cut: Cell::default(),
            until: Cell::default(),
            work,
        };
        for width in WIDTHS {
            probe.width.set(width);
            probe.until.set(limits::polls().saturating_add(work));
            limits::limit_work(probe.until.get());
            let (site, finish) =
                (Site { env: &Env::ROOT, route: None, may_claim: false }, |trail: Trail| probe.finish(trail));
            let ended = match demand.route {
                Route::Stutter => probe.stutter(site, &finish),
                _ => probe.formula(formula, site, Trail { claimed: goal.is_none(), ..Trail::default() }, &finish),
            };
            if ended.is_ok() && !probe.cut.take() {
                break;
            }
        }
        limits::limit_work(u64::MAX);
        probe.best.take()
    }
}
