//! From a draft to the final nodes: levels filled in, constants folded, and only what can be reached.

use rustc_hash::FxHashSet;
use tlatrace_parser::Span;

use super::draft::Draft;
use super::grow;
use super::levels::Levels;
use crate::ir::{Binder, DefId, Definition, Expr, Kind, Level, LocalId, Node, Update, VarId};

/// Builds final nodes from those of a draft.
pub struct Finisher<'d> {
    draft: &'d Draft,
    levels: Levels<'d>,
    /// By the draft's node id, so that a shared node stays shared.
    built: Vec<Option<Expr>>,
    /// By the draft's definition id: the final one, and the `Once` that its calls share.
    renumbered: Vec<(Option<DefId>, Option<u32>)>,
    /// The draft's id of each final definition.
    reached: Vec<DefId>,
    pub node_count: u32,
    pub once_count: u32,
}

impl<'d> Finisher<'d> {
    pub fn new(draft: &'d Draft, levels: Levels<'d>) -> Self {
        let (built, renumbered) = (vec![None; draft.node_count()], vec![(None, None); draft.definitions.len()]);
        Self { draft, levels, built, renumbered, reached: Vec::new(), node_count: 0, once_count: 0 }
    }

    /// The final id of a definition, which [`Self::definitions`] will then include.
    pub fn reach(&mut self, id: DefId) -> DefId {
        *self.renumbered[id.0 as usize].0.get_or_insert_with(|| {
            self.reached.push(id);
            DefId(self.reached.len() as u32 - 1)
        })
    }

    /// Every definition reached so far, and all that those reach.
    pub fn definitions(&mut self) -> Vec<Definition> {
        let mut definitions = Vec::new();
        while let Some(&id) = self.reached.get(definitions.len()) {
            let draft = self.draft.definition(id);
            let facts = self.levels.of_definition(id);
            let mut body = self.expression(self.draft.body(id));
            if body.impure && draft.parameters.count == 0 && facts.is_closed_constant() {
                let slot = self.new_slot();
                body = self.once(slot, body);
            }
            let outer = facts.uses.last().map(|innermost| innermost.local);
            definitions.push(Definition {
                name: draft.name.clone(),
                span: draft.source.0,
                parameters: draft.parameters,
                outer,
                body,
            });
        }
        definitions
    }

    pub fn expression(&mut self, expr: Expr) -> Expr {
        self.folded(expr, false)
    }

    fn is_foldable(&mut self, expr: Expr) -> bool {
        let facts = self.levels.of(expr);
        facts.is_closed_constant() && !facts.is_impure()
    }

    fn folded(&mut self, expr: Expr, within_folded: bool) -> Expr {
        let built = self.unfolded(expr);
        let slot = match &expr.kind {
            Kind::Literal(_) | Kind::Constant(_) | Kind::Operator(_) | Kind::Unsupported(_) => return built,
            _ if !self.is_foldable(expr) => return built,
            Kind::Call(id, arguments) if arguments.is_empty() => {
                let slot = self.renumbered[id.0 as usize].1.unwrap_or_else(|| self.new_slot());
                *self.renumbered[id.0 as usize].1.insert(slot)
            }
            _ if within_folded => return built,
            _ => self.new_slot(),
        };
        self.once(slot, built)
    }

    fn new_slot(&mut self) -> u32 {
        self.once_count += 1;
        self.once_count - 1
    }

    fn once(&mut self, slot: u32, inner: Expr) -> Expr {
        self.node(Kind::Once(slot, inner), inner.span, Level::Constant, false)
    }

    fn node(&mut self, kind: Kind, span: Span, level: Level, impure: bool) -> Expr {
        self.node_count += 1;
        Box::leak(Box::new(Node { kind, span, id: self.node_count - 1, level, impure }))
    }

    /// The final form of `expr`, with no `Once` at its top.
    pub fn unfolded(&mut self, expr: Expr) -> Expr {
        if let Some(built) = self.built[expr.id as usize] {
            return built;
        }
        let facts = self.levels.of(expr);
        let kind = grow(|| self.kind(expr, facts.is_closed_constant() && !facts.is_impure()));
        let level = if facts.volatile { facts.level.max(Level::State) } else { facts.level };
        let built = self.node(kind, expr.span, level, facts.is_impure());
        self.built[expr.id as usize] = Some(built);
        built
    }

    fn each(&mut self, all: &[Expr], folded: bool) -> Box<[Expr]> {
        all.iter().map(|one| self.folded(one, folded)).collect()
    }

    fn binder(&mut self, binder: &Binder, folded: bool) -> Binder {
        Binder { set: binder.set.map(|set| self.folded(set, folded)), ..*binder }
    }

    fn binders(&mut self, binders: &[Binder], folded: bool) -> Box<[Binder]> {
        binders.iter().map(|binder| self.binder(binder, folded && binders.len() == 1)).collect()
    }

    fn if_used(&mut self, local: Option<LocalId>, by: Expr) -> Option<LocalId> {
        local.filter(|&local| self.levels.of(by).use_of(local).is_some())
    }

    /// The body of a binding form runs many times, so it is folded even if the whole is.
    fn kind(&mut self, expr: Expr, folded: bool) -> Kind {
        use Kind::*;
        let mut part = |part: Expr| self.folded(part, folded);
        match &expr.kind {
            Literal(value) => Literal(value.clone()),
            Constant(id) => Constant(*id),
            Variable(id) => Variable(*id),
            Local(id) => Local(*id),
            Unsupported(message) => Unsupported(message),
            Keep(variables) => Keep(variables.clone()),
            Once(slot, inner) => Once(*slot, part(inner)),
            Not(only) => Not(part(only)),
            Prime(only) => Prime(part(only)),
            Enabled(only, instance) => Enabled(part(only), *instance),
            Substitute(parameter, only) => Substitute(*parameter, part(only)),
            Always(only) => Always(part(only)),
            Eventually(only) => Eventually(part(only)),
            Implies(left, right) => Implies(part(left), part(right)),
            Equal(left, right) => Equal(part(left), part(right)),
            In(left, right) => In(part(left), part(right)),
            SubsetEq(left, right) => SubsetEq(part(left), part(right)),
            Apply(left, right) => Apply(part(left), part(right)),
            Compose(left, right) => Compose(part(left), part(right)),
            StepOrStutter(left, right) => StepOrStutter(part(left), part(right)),
            RealStep(left, right) => RealStep(part(left), part(right)),
            LeadsTo(left, right) => LeadsTo(part(left), part(right)),
            Fair { strong, step, enabled } => Fair { strong: *strong, step: part(step), enabled: part(enabled) },
            If(condition, then, otherwise) => If(part(condition), part(then), part(otherwise)),
            Case(arms, other) => {
                Case(arms.iter().map(|(guard, value)| (part(guard), part(value))).collect(), other.map(part))
            }
            Unchanged(only) => self.variables(only).map_or_else(|| Unchanged(self.expression(only)), Keep),
            Operator(id) => Operator(self.reach(*id)),
            Call(id, arguments) => Call(self.reach(*id), self.each(arguments, folded)),
            CallLocal(id, arguments) => CallLocal(*id, self.each(arguments, folded)),
            Builtin(native, arguments) => Builtin(native, self.each(arguments, folded)),
            Let(locals, values, body) => Let(*locals, self.each(values, folded), self.folded(body, folded)),
            And(all) => And(self.each(all, folded)),
            Or(all) => Or(self.each(all, folded)),
            Set(all) => Set(self.each(all, folded)),
            Product(all) => Product(self.each(all, folded)),
            Tuple(all) => Tuple(self.each(all, folded)),
            Record(fields, all) => Record(fields.clone(), self.each(all, folded)),
            RecordSet(fields, all) => RecordSet(fields.clone(), self.each(all, folded)),
            Forall(binder, body) => Forall(self.binder(binder, folded), self.expression(body)),
            Exists(binder, body) => Exists(self.binder(binder, folded), self.expression(body)),
            Choose(binder, body) => Choose(self.binder(binder, folded), self.expression(body)),
            Filter(binder, body) => Filter(self.binder(binder, folded), self.expression(body)),
            Image(binders, body) => Image(self.binders(binders, folded), self.expression(body)),
            Function { binders, body, defined, this } => Function {
                binders: self.binders(binders, folded),
                this: self.if_used(*this, body),
                body: self.expression(body),
                defined: *defined,
            },
            Except(base, updates) => {
                let base = part(base);
                let update = |update: &Update| Update {
                    path: self.each(&update.path, folded),
                    old: self.if_used(update.old, update.value),
                    value: self.folded(update.value, folded),
                };
                Except(base, updates.iter().map(update).collect())
            }
        }
    }

    /// The variables that `expr` is made of, each once, if it is made of nothing else.
    fn variables(&self, expr: Expr) -> Option<Box<[VarId]>> {
        let (mut variables, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![expr]);
        while let Some(expr) = stack.pop() {
            match &expr.kind {
                _ if !seen.insert(expr.id) => {}
                Kind::Variable(id) if variables.contains(id) => {}
                Kind::Variable(id) => variables.push(*id),
                Kind::Tuple(all) => stack.extend(all.iter().rev()),
                Kind::Call(id, arguments) if arguments.is_empty() => stack.push(self.draft.body(*id)),
                Kind::Local(local) => stack.push(self.draft.values.get(local)?),
                Kind::Let(.., body) => stack.push(body),
                _ => return None,
            }
        }
        Some(variables.into())
    }
}
