//! A spec with some variables forgotten. It allows every step that the whole spec does, and usually more.
//!
//! Each part of `Next` that depends on a forgotten variable is taken to be true. That can only weaken it, since a step
//! goes through no negation. If it leaves another variable without a value, the step cannot be evaluated, so a slice
//! proves nothing once it has met any trouble.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::routes::Routes;
use super::taint::Taint;
use crate::demand::{Argument, Demand, Derived, Route, Term};
use crate::ir::{Binder, DefId, Expr, Kind, Level, Node, VarId};
use crate::limits::with_stack;
use crate::spec::{Part, Spec};
use crate::state::State;
use crate::value::{Name, Set, Value};

/// The slices of one spec. Each is made once, since its nodes live until the process ends.
#[derive(Default)]
pub struct Slices(Mutex<FxHashMap<Vec<bool>, Arc<Slice>>>);

impl Slices {
    /// The slice without the variables that are marked, and those whose next values come from them.
    pub fn without(&self, spec: &'static Spec, routes: &Routes, forgotten: Vec<bool>) -> Arc<Slice> {
        let mut slices = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slice = |forgotten: &Vec<bool>| Arc::new(Slice::new(spec, routes, forgotten.clone()));
        slices.entry(forgotten).or_insert_with_key(slice).clone()
    }
}

/// A spec in which some variables are always `FALSE`, and the way to put states and events in its terms.
pub struct Slice {
    /// Its invariants are those that depend on nothing forgotten. Its initial predicate must not be used.
    pub spec: &'static Spec,
    /// The index of that spec.
    pub routes: Routes,
    taint: Taint,
    /// By definition: some step through it may no longer go through it.
    lost_calls: Vec<bool>,
    /// The names that an `\E` may no longer bind as it did.
    lost_names: Vec<Name>,
}

impl Slice {
    fn new(whole: &'static Spec, routes: &Routes, forgotten: Vec<bool>) -> Slice {
        let taint = Taint::new(whole, forgotten);
        let mut spec = whole.clone();
        let mut cutter = Cutter { taint: &taint, cut: FxHashMap::default(), dropped: Vec::new(), spec: &mut spec };
        for &entered in &taint.entered {
            cutter.spec.definitions[entered.0 as usize].body = cutter.or_true(whole.definition(entered).body);
        }
        if let Some(next) = whole.next {
            let forgotten = (0..).map(VarId).zip(&taint.variables).filter(|(_, forgotten)| **forgotten);
            let keep = cutter.node(Kind::Keep(forgotten.map(|(variable, _)| variable).collect()), next, Level::Action);
            let parts = [keep, cutter.or_true(next)];
            cutter.spec.next = Some(cutter.node(Kind::And(parts.into()), next, Level::Action));
        }
        let dropped = cutter.dropped;
        spec.invariants.retain(|invariant| !taint.is_in(invariant.expr));
        spec.properties.retain(|property| property.part == Part::Always && !taint.is_in(property.expr));

        let unbound = dropped.iter().fold(0, |names, part| names | routes.binds(part));
        let locals = whole.locals.iter().zip(&taint.locals);
        let lost_locals = locals.filter(|(local, tainted)| **tainted || routes.bit_of(local.name) & unbound != 0);
        let lost_names = lost_locals.map(|(local, _)| local.name).collect();
        let lost_calls = called_in(whole, dropped);
        let spec: &'static Spec = Box::leak(Box::new(spec));
        Slice { spec, routes: Routes::new(spec), taint, lost_calls, lost_names }
    }

    /// By variable.
    pub fn forgotten(&self) -> &[bool] {
        &self.taint.variables
    }

    /// The state of the slice that stands for a state.
    pub fn state(&self, state: &State) -> State {
        let kept = |(value, &forgotten): (&Value, &bool)| if forgotten { Value::False } else { value.clone() };
        state.iter().zip(self.forgotten()).map(kept).collect()
    }

    /// What a demand still asks of the slice.
    pub fn demand<'d>(&self, demand: &'d Demand) -> Cow<'d, Demand> {
        let is_kept = |variable: VarId| !self.forgotten()[variable.0 as usize];
        let route = demand.route;
        let is_lost = matches!(route, Route::Through(action) if self.lost_calls[action.0 as usize]);
        let is_known = |argument: &Argument| !is_lost && self.knows_argument(route, argument.name);
        if !is_lost
            && demand.rare.is_none()
            && demand.args.iter().all(is_known)
            && demand.state.iter().all(|observation| is_kept(observation.variable))
        {
            return Cow::Borrowed(demand);
        }
        let mut demand = demand.clone();
        if is_lost {
            demand.route = Route::Any;
        }
        demand.args.retain(|argument| is_known(argument));
        demand.state.retain(|observation| is_kept(observation.variable));
        if let Some(rare) = &mut demand.rare {
            rare.derived_args.retain(|Derived { term, .. }| !is_lost && self.knows(route, term));
            rare.derived_state.retain(|Derived { term, .. }| self.knows(route, term));
            rare.edits.retain(|(variable, _)| is_kept(*variable));
        }
        Cow::Owned(demand)
    }

    fn knows_argument(&self, route: Route, name: Name) -> bool {
        let Route::Through(action) = route else { return false };
        let mut parameters = self.spec.definition(action).parameters.iter().map(|local| local.0 as usize);
        match parameters.find(|&local| self.spec.locals[local].name == name) {
            Some(parameter) => !self.taint.locals[parameter],
            None => !self.lost_names.contains(&name),
        }
    }

    fn knows(&self, route: Route, term: &Term) -> bool {
        match term {
            Term::Variable(variable) => !self.forgotten()[variable.0 as usize],
            Term::Argument(name) => self.knows_argument(route, *name),
            Term::Key(_) => true,
            Term::Index(function, _) => self.knows(route, function),
            Term::Call(called, args) => {
                !self.taint.is_in_definition(*called) && args.iter().all(|arg| self.knows(route, arg))
            }
        }
    }
}

/// By definition: whether these formulas may call it. Where one is a parameter, it could stand for any call.
fn called_in(spec: &Spec, mut open: Vec<Expr>) -> Vec<bool> {
    let (mut called, mut seen) = (vec![false; spec.definitions.len()], FxHashSet::default());
    while let Some(expr) = open.pop() {
        match expr.kind {
            _ if !seen.insert(expr.id) => {}
            Kind::Local(_) | Kind::CallLocal(..) => return vec![true; called.len()],
            Kind::Call(DefId(definition), _) => {
                called[definition as usize] = true;
                open.push(spec.definitions[definition as usize].body);
            }
            _ => open.extend(super::routes::branches(expr)),
        }
    }
    called
}

/// Rewrites the formulas that a step goes through.
struct Cutter<'a> {
    taint: &'a Taint,
    /// By node.
    cut: FxHashMap<u32, Option<Expr>>,
    /// The parts that are taken to be true.
    dropped: Vec<Expr>,
    spec: &'a mut Spec,
}

impl Cutter<'_> {
    fn node(&mut self, kind: Kind, place: Expr, level: Level) -> Expr {
        self.spec.node_count += 1;
        Box::leak(Box::new(Node { kind, span: place.span, id: self.spec.node_count - 1, level, impure: false }))
    }

    fn literal(&mut self, value: Value, place: Expr) -> Expr {
        self.node(Kind::Literal(value), place, Level::Constant)
    }

    fn or_true(&mut self, formula: Expr) -> Expr {
        self.formula(formula).unwrap_or_else(|| self.literal(Value::True, formula))
    }

    /// None if nothing is left of it.
    fn formula(&mut self, formula: Expr) -> Option<Expr> {
        if !self.taint.is_in(formula) || matches!(formula.kind, Kind::Keep(_)) || Taint::enters(formula) {
            return Some(formula);
        } else if let Some(&cut) = self.cut.get(&formula.id) {
            return cut;
        }
        let cut = with_stack(|| self.kind(formula)).map(|kind| self.node(kind, formula, formula.level));
        self.dropped.extend(cut.is_none().then_some(formula));
        self.cut.insert(formula.id, cut);
        cut
    }

    fn kind(&mut self, formula: Expr) -> Option<Kind> {
        let is_known = |binder: &Binder| binder.set.is_none_or(|set| !self.taint.is_in(set));
        match &formula.kind {
            Kind::And(parts) => {
                let parts: Box<[_]> = parts.iter().filter_map(|part| self.formula(part)).collect();
                (!parts.is_empty()).then_some(Kind::And(parts))
            }
            Kind::Or(parts) => self.any_of(parts),
            Kind::StepOrStutter(action, unchanged) => self.any_of(&[action, unchanged]),
            Kind::RealStep(action, _) => self.any_of(&[action]),
            Kind::Let(locals, values, body) => Some(Kind::Let(*locals, values.clone(), self.formula(body)?)),
            Kind::Forall(binder, body) if is_known(binder) => Some(Kind::Forall(*binder, self.formula(body)?)),
            Kind::Exists(binder, body) if is_known(binder) => Some(Kind::Exists(*binder, self.formula(body)?)),
            // Nothing reads its variables now, but operators that are defined inside it look for their frame.
            Kind::Exists(binder, body) => {
                let components = Value::Seq(binder.locals.iter().map(|_| Value::False).collect());
                let set = Some(self.literal(Set::from_iter([components]).into(), formula));
                Some(Kind::Exists(Binder { set, ..*binder }, self.formula(body)?))
            }
            kind => {
                let (arms, mut other) = kind.arms()?;
                if let Kind::Implies(..) = kind {
                    other = Some(self.literal(Value::True, formula));
                }
                if arms.iter().any(|(test, _)| self.taint.is_in(test)) {
                    return self.any_of(&arms.iter().map(|&(_, arm)| arm).chain(other).collect::<Vec<_>>());
                }
                let arms = arms.into_iter().map(|(test, arm)| (test, self.or_true(arm))).collect();
                Some(Kind::Case(arms, other.map(|other| self.or_true(other))))
            }
        }
    }

    fn any_of(&mut self, parts: &[Expr]) -> Option<Kind> {
        let is_left = parts.iter().any(|part| self.formula(part).is_some());
        is_left.then(|| Kind::Or(parts.iter().map(|part| self.or_true(part)).collect()))
    }
}
