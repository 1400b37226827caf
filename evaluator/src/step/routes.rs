//! An index of the routes through a spec's formulas, built once: what each node can reach, bind and do to the variables.

use std::sync::OnceLock;

use crate::ir::{DefId, Expr, Kind, Level, LocalId, Node, VarId};
use crate::library::{Builtin, Role};
use crate::limits::with_stack;
use crate::spec::Spec;
use crate::value::Name;

/// A union of [`Routes::keeping`] and [`Routes::lengthening`]. Variables past the 64th take no part.
pub(super) type Effects = u128;

/// What is known of a spec's formulas before any log is read.
pub struct Routes {
    spec: &'static Spec,
    /// The names that some `\E` binds. A name's place is its bit in `binds`; those past the last bit share it.
    bound_names: Vec<Name>,
    /// By node: the names that an `\E` in it may bind.
    binds: Vec<u64>,
    /// By node: what it does on every route.
    effects: Vec<Effects>,
    /// By definition.
    targets: Vec<OnceLock<Target>>,
    actions: Vec<DefId>,
    /// By node: 1 if a step can go through one of the actions there.
    acts: OnceLock<Vec<u64>>,
}

/// The routes to one operator.
pub(super) struct Target {
    pub definition: DefId,
    pub parameters: Vec<Name>,
    /// By node: whether a step can go through the operator there.
    reaches: Vec<bool>,
    /// By `\E` node: the parameter that its variable is passed as, on every route to the operator.
    pins: Vec<Option<u8>>,
}

impl Target {
    #[inline]
    pub fn reaches(&self, expr: Expr) -> bool {
        self.reaches[expr.id as usize]
    }

    #[inline]
    pub fn pin(&self, exists: Expr) -> Option<Name> {
        self.pins[exists.id as usize].map(|index| self.parameters[usize::from(index)])
    }

    /// Like `pin`, for one variable of `\E <<a, b>>`. It is not indexed.
    pub fn pin_component(&self, spec: &Spec, body: Expr, local: LocalId) -> Option<Name> {
        let index = self.reaches(body).then(|| passed_as(spec, self, body, local, &mut 1000)).flatten()?;
        Some(self.parameters[usize::from(index)])
    }
}

impl Routes {
    /// Indexes the spec's initial predicate, its next-state action and its properties.
    pub fn new(spec: &'static Spec) -> Self {
        let mut bound_names = Vec::new();
        let binds = spread(spec, |expr| {
            let Kind::Exists(binder, _) = &expr.kind else { return 0 };
            let locals = &spec.locals[binder.locals.first.0 as usize..][..binder.locals.count as usize];
            locals.iter().fold(0, |bits, local| {
                if !bound_names.contains(&local.name) {
                    bound_names.push(local.name);
                }
                bits | bit_of(&bound_names, local.name)
            })
        });
        let mut effects = vec![None; spec.node_count as usize];
        for root in roots(spec) {
            effects_of(spec, root, lengthened_by, &mut effects);
        }
        let mut actions = Vec::new();
        if let Some(next) = spec.next {
            let body = if let Kind::Call(root, _) = next.kind { spec.definition(root).body } else { next };
            collect_actions(spec, body, true, &mut vec![[false; 2]; spec.node_count as usize], &mut actions);
            if let (Kind::Call(root, _), []) = (&next.kind, &actions[..]) {
                actions.push(*root);
            }
        }
        let effects = effects.into_iter().map(Option::unwrap_or_default).collect();
        let targets = spec.definitions.iter().map(|_| OnceLock::new()).collect();
        Routes { spec, bound_names, binds, effects, targets, actions, acts: OnceLock::new() }
    }

    /// The actions of `Next`: the operators that are its alternatives, at any depth, as opposed to parts of a step.
    pub fn actions(&self) -> &[DefId] {
        &self.actions
    }

    /// Whether a step of `Next` could go through this operator.
    pub fn next_reaches(&self, definition: DefId) -> bool {
        self.spec.next.is_some_and(|next| self.target(definition).reaches(next))
    }

    /// The variables that no step of `Next` changes, other than by `Append`.
    pub fn only_appended_to(&self) -> Vec<VarId> {
        let mut known = vec![None; self.spec.node_count as usize];
        let as_if_kept = |formula| appended_by(formula).map_or(0, |(variable, _)| Routes::keeping(variable));
        let kept = self.spec.next.map_or(0, |next| effects_of(self.spec, next, as_if_kept, &mut known));
        (0..self.spec.variables.len() as u32)
            .map(VarId)
            .filter(|&variable| kept & Routes::keeping(variable) != 0)
            .collect()
    }

    /// Whether a step can go through one of the [`actions`](Self::actions) in a formula.
    pub(super) fn has_action(&self, formula: Expr) -> bool {
        let is_action = |expr: Expr| match &expr.kind {
            Kind::Call(called, _) | Kind::Operator(called) => u64::from(self.actions.contains(called)),
            _ => 0,
        };
        self.acts.get_or_init(|| spread(self.spec, is_action))[formula.id as usize] != 0
    }

    #[inline]
    pub(super) fn bit_of(&self, name: Name) -> u64 {
        bit_of(&self.bound_names, name)
    }

    #[inline]
    pub(super) fn binds(&self, expr: Expr) -> u64 {
        self.binds[expr.id as usize]
    }

    #[inline]
    pub(super) fn effects(&self, expr: Expr) -> Effects {
        self.effects[expr.id as usize]
    }

    /// The effect of leaving a variable unchanged.
    #[inline]
    pub(super) fn keeping(variable: VarId) -> Effects {
        1u64.checked_shl(variable.0).unwrap_or(0).into()
    }

    /// The effect of appending to a variable.
    #[inline]
    pub(super) fn lengthening(variable: VarId) -> Effects {
        Self::keeping(variable) << u64::BITS
    }

    #[inline]
    pub(super) fn target(&self, definition: DefId) -> &Target {
        self.targets[definition.0 as usize].get_or_init(|| self.index(definition))
    }

    fn index(&self, definition: DefId) -> Target {
        let spec = self.spec;
        let mut quantifiers = Vec::new();
        let marks = spread(spec, |expr| match &expr.kind {
            Kind::Call(called, _) | Kind::Operator(called) => u64::from(*called == definition),
            Kind::Exists(binder, body) if !binder.tuple => {
                quantifiers.push((expr, binder.locals.first, *body));
                0
            }
            _ => 0,
        });
        let parameters = spec.definition(definition).parameters;
        let parameters = &spec.locals[parameters.first.0 as usize..][..parameters.count as usize];
        let mut target = Target {
            definition,
            parameters: parameters.iter().map(|local| local.name).collect(),
            reaches: marks.iter().map(|&mark| mark != 0).collect(),
            pins: vec![None; marks.len()],
        };
        for (exists, local, body) in quantifiers {
            if target.reaches(body) {
                target.pins[exists.id as usize] = passed_as(spec, &target, body, local, &mut 1000);
            }
        }
        target
    }
}

fn bit_of(names: &[Name], name: Name) -> u64 {
    names.iter().position(|&other| other == name).map_or(0, |index| 1 << index.min(63))
}

fn roots(spec: &Spec) -> impl Iterator<Item = Expr> {
    spec.init.into_iter().chain(spec.next).chain(spec.properties.iter().map(|property| property.expr))
}

/// The parts of a formula that a step goes through, not counting calls.
pub(super) fn branches(expr: Expr) -> Vec<Expr> {
    match &expr.kind {
        Kind::And(parts) | Kind::Or(parts) => parts.to_vec(),
        Kind::Exists(_, body) | Kind::Forall(_, body) | Kind::Let(_, _, body) | Kind::Implies(_, body) => vec![body],
        Kind::StepOrStutter(action, _) | Kind::RealStep(action, _) => vec![action],
        Kind::If(_, first, second) | Kind::Compose(first, second) => vec![first, second],
        Kind::Case(arms, other) => arms.iter().map(|(_, arm)| *arm).chain(*other).collect(),
        _ => Vec::new(),
    }
}

/// By node: the union of `own` over every node that a step can go through from it. A parameter gets the marks of
/// every argument that is passed for it anywhere, so there may be too many marks but never too few.
fn spread(spec: &Spec, mut own: impl FnMut(Expr) -> u64) -> Vec<u64> {
    let nodes = spec.node_count as usize;
    let of_local = |local: LocalId, offset: usize| nodes + local.0 as usize + offset;
    // The operators that are passed as arguments share one more slot, for the arguments of every call of one.
    let indirect = nodes + spec.locals.len();
    let mut marks = vec![0; indirect + 1];
    let mut flows = Vec::new();
    let mut seen = vec![false; nodes];
    let mut pending: Vec<Expr> = roots(spec).collect();
    while let Some(expr) = pending.pop() {
        let node = expr.id as usize;
        if std::mem::replace(&mut seen[node], true) {
            continue;
        }
        marks[node] = own(expr);
        let mut parts: Vec<_> = branches(expr).into_iter().map(|part| (part, node)).collect();
        match &expr.kind {
            Kind::Call(definition, args) => {
                let definition = spec.definition(*definition);
                parts.push((definition.body, node));
                parts
                    .extend(args.iter().enumerate().map(|(at, &arg)| (arg, of_local(definition.parameters.first, at))));
            }
            Kind::Operator(definition) => {
                let definition = spec.definition(*definition);
                parts.push((definition.body, node));
                let parameters = definition.parameters;
                flows.extend((0..parameters.count as usize).map(|at| (indirect, of_local(parameters.first, at))));
            }
            Kind::CallLocal(local, args) => {
                flows.push((of_local(*local, 0), node));
                parts.extend(args.iter().map(|&arg| (arg, indirect)));
            }
            Kind::Local(local) => flows.push((of_local(*local, 0), node)),
            Kind::Let(locals, values, _) => {
                parts.extend(values.iter().enumerate().map(|(at, &value)| (value, of_local(locals.first, at))));
            }
            _ => {}
        }
        for (part, into) in parts {
            flows.push((part.id as usize, into));
            pending.push(part);
        }
    }
    flows.sort_unstable();
    let mut changed: Vec<_> = (0..nodes).filter(|&node| marks[node] != 0).collect();
    while let Some(from) = changed.pop() {
        let outgoing = &flows[flows.partition_point(|flow| flow.0 < from)..];
        for &(_, into) in outgoing.iter().take_while(|flow| flow.0 == from) {
            if marks[from] & !marks[into] != 0 {
                marks[into] |= marks[from];
                changed.push(into);
            }
        }
    }
    marks.truncate(nodes);
    marks
}

/// The effects that every route has. `also` gives those of a conjunct other than `UNCHANGED`.
fn effects_of(spec: &Spec, expr: Expr, also: fn(Expr) -> Effects, known: &mut [Option<Effects>]) -> Effects {
    if let Some(effects) = known[expr.id as usize] {
        return effects;
    }
    // A recursive call finds this, and so promises nothing.
    known[expr.id as usize] = Some(0);
    let parts = match expr.kind {
        Kind::Call(definition, _) => vec![spec.definition(definition).body],
        _ => branches(expr),
    };
    let of_parts: Vec<_> = parts.iter().map(|part| with_stack(|| effects_of(spec, part, also, known))).collect();
    let effects = match &expr.kind {
        Kind::Keep(variables) => variables.iter().fold(0, |all, variable| all | Routes::keeping(*variable)),
        Kind::And(_) | Kind::Call(..) | Kind::Exists(..) | Kind::Let(..) | Kind::RealStep(..) => {
            of_parts.iter().fold(0, |all, effects| all | effects)
        }
        Kind::Or(_) | Kind::If(..) | Kind::Case(..) => of_parts.iter().fold(Effects::MAX, |all, effects| all & effects),
        _ => also(expr),
    };
    known[expr.id as usize] = Some(effects);
    effects
}

fn lengthened_by(formula: Expr) -> Effects {
    appended_by(formula).filter(|&(_, items)| items > 0).map_or(0, |(variable, _)| Routes::lengthening(variable))
}

/// The variable of `v' = v` or `v' = Append(v, e)`, and how many items it gains.
fn appended_by(formula: Expr) -> Option<(VarId, usize)> {
    let Kind::Equal(Node { kind: Kind::Prime(Node { kind: Kind::Variable(variable), .. }), .. }, mut new) =
        formula.kind
    else {
        return None;
    };
    let mut items = 0;
    while let Kind::Builtin(Builtin { role: Role::Append, .. }, args) = &new.kind {
        (new, items) = (args[0], items + 1);
    }
    matches!(new.kind, Kind::Variable(old) if old == *variable).then_some((*variable, items))
}

/// The parameter of the target that `local` is passed as, on every route from `expr` to it.
fn passed_as(spec: &Spec, target: &Target, expr: Expr, local: LocalId, budget: &mut u32) -> Option<u8> {
    *budget = budget.checked_sub(1)?;
    if let Kind::Call(called, args) = &expr.kind {
        let definition = spec.definition(*called);
        let index = args.iter().position(|arg| matches!(arg.kind, Kind::Local(passed) if passed == local))?;
        if args.iter().any(|arg| target.reaches(arg)) {
            return None;
        } else if *called == target.definition {
            return u8::try_from(index).ok().filter(|_| !target.reaches(definition.body));
        }
        return passed_as(spec, target, definition.body, LocalId(definition.parameters.first.0 + index as u32), budget);
    }
    let mut routes = branches(expr).into_iter().filter(|part| target.reaches(part));
    let first = passed_as(spec, target, routes.next()?, local, budget)?;
    routes.all(|part| passed_as(spec, target, part, local, budget) == Some(first)).then_some(first)
}

/// `whole` says that `expr` is an alternative, or all of one but for its guards.
fn collect_actions(spec: &Spec, expr: Expr, whole: bool, seen: &mut [[bool; 2]], actions: &mut Vec<DefId>) {
    if expr.level != Level::Action || std::mem::replace(&mut seen[expr.id as usize][usize::from(whole)], true) {
        return;
    }
    with_stack(|| match &expr.kind {
        Kind::Call(definition, _) if whole => {
            if !actions.contains(definition) {
                actions.push(*definition);
            }
            collect_actions(spec, spec.definition(*definition).body, true, seen, actions);
        }
        Kind::Call(definition, _) => collect_actions(spec, spec.definition(*definition).body, false, seen, actions),
        kind => {
            let parts = branches(expr);
            let acting = parts.iter().filter(|part| part.level == Level::Action).count();
            let whole = matches!(kind, Kind::Or(_) | Kind::Compose(..))
                || (whole && (acting == 1 || !matches!(kind, Kind::And(_))));
            parts.into_iter().for_each(|part| collect_actions(spec, part, whole, seen, actions));
        }
    });
}
