//! Takes an action apart, down to its choices and its leaves.

use super::Probe;
use super::trail::{Call, GUARD, Site, Then, Trail};
use crate::error::Result;
use crate::eval::Eval;
use crate::ir::{Expr, Kind};
use crate::limits::{self, with_stack};

impl Probe<'_> {
    /// Whether the call that the event names is still sought, and may be in a formula.
    pub(super) fn may_claim_in(&self, expr: Expr, trail: &Trail) -> bool {
        !trail.claimed && self.goal.is_some_and(|goal| goal.may_claim_in(expr))
    }

    pub(super) fn formula(&self, expr: Expr, site: Site, trail: Trail, then: Then) -> Result<()> {
        limits::poll()?;
        let may_claim = self.may_claim_in(expr, &trail);
        if self.is_beaten(&trail) || !(trail.claimed || may_claim || site.may_claim) {
            return Ok(());
        }
        let binds_argument = self.goal.is_some_and(|goal| trail.claimed && goal.routes.binds(expr) & goal.wanted != 0);
        if !may_claim && !binds_argument && expr.level.max(site.env.level) < self.walk.assigning {
            return self.leaf(expr, site, trail, then);
        }
        with_stack(|| match &expr.kind {
            Kind::And(parts) => self.conjunction(parts, site, trail, then),
            Kind::Or(parts) => parts.iter().try_for_each(|part| self.formula(part, site, trail, then)),
            Kind::StepOrStutter(action, unchanged) => {
                [unchanged, action].into_iter().try_for_each(|part| self.formula(part, site, trail, then))
            }
            Kind::Exists(binder, body) => self.exists(expr, binder, body, site, trail, then),
            Kind::If(test, first, second) => {
                self.given(test, true, site, trail, &|trail| self.formula(first, site, trail, then))?;
                self.given(test, false, site, trail, &|trail| self.formula(second, site, trail, then))
            }
            Kind::Implies(test, consequence) => {
                self.given(test, true, site, trail, &|trail| self.formula(consequence, site, trail, then))?;
                if matches!(self.walk.eval.truth(test, site.env), Ok(false)) { then(trail) } else { Ok(()) }
            }
            Kind::Case(arms, _) => {
                match self.walk.eval.arm(expr, site.env) {
                    Ok(taken) => self.formula(taken, site, trail, then)?,
                    Err(error) => self.spoil(trail, error)?,
                }
                let mut untaken =
                    arms.iter().filter(|(test, _)| matches!(self.walk.eval.truth(test, site.env), Ok(false)));
                untaken.try_for_each(|(test, arm)| {
                    self.given(test, true, site, trail, &|trail| self.formula(arm, site, trail, then))
                })
            }
            Kind::RealStep(action, unchanged) => {
                self.formula(action, site, trail, &|trail| self.given(unchanged, false, site, trail, then))
            }
            _ if Eval::can_unfold(expr, site.env) => self.call(expr, site, trail, then),
            _ => self.leaf(expr, site, Trail { claimed: trail.claimed || may_claim, ..trail }, then),
        })
    }

    fn conjunction(&self, parts: &'static [Expr], site: Site, trail: Trail, then: Then) -> Result<()> {
        let [first, rest @ ..] = parts else { return then(trail) };
        let may_claim = site.may_claim || rest.iter().any(|part| self.may_claim_in(part, &trail));
        self.formula(first, Site { may_claim, ..site }, trail, &|trail| self.conjunction(rest, site, trail, then))
    }

    /// Goes on as though a test had the value `wanted`. It is a fault if it has not.
    pub(super) fn given(&self, test: Expr, wanted: bool, site: Site, trail: Trail, then: Then) -> Result<()> {
        let describe = || {
            let mut finding = self.finding(site);
            finding.follow(&self.walk.eval, test, site.env, !wanted);
            finding
        };
        match self.walk.eval.truth(test, site.env) {
            Ok(is) if is == wanted => then(trail.passing()),
            Ok(_) => then(trail.failing(GUARD, &describe)),
            Err(error) => self.spoil(trail, error),
        }
    }

    /// A call, a `LET`, or a name for a formula.
    fn call(&self, expr: Expr, site: Site, trail: Trail, then: Then) -> Result<()> {
        let is_call = matches!(expr.kind, Kind::Call(..) | Kind::CallLocal(..));
        let called = Eval::callee(expr, site.env).map(|(definition, _)| definition).filter(|_| is_call);
        let target = self.goal.map(|goal| goal.target.definition);
        let named = !trail.claimed && called.is_some() && called == target;
        let call = Call { expr, site };
        let is_action = match target {
            Some(_) => named,
            None => called.is_some_and(|called| self.steps.routes.actions().contains(&called)),
        };
        let trail = if is_action { Trail { action: Some(&call), ..trail } } else { trail };
        let route = if is_call { Some(&call) } else { site.route };
        let entered = self.walk.eval.unfold(expr, site.env, |body, env| {
            let inside = Site { env, route, ..site };
            if named {
                self.claim(expr, body, inside, trail, then)?;
            }
            self.formula(body, inside, trail, then)
        });
        entered.unwrap_or_else(|error| self.spoil(trail, error))
    }
}
