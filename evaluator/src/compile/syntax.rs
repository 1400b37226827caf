//! Walks over syntax trees.

use tlatrace_parser::ast::{self, Access, Binder, Bound, DefinitionBody, ExprKind, Name, Selector, Unit};

use super::grow;

/// The names that one binder binds.
pub fn binder_names(binder: &Binder) -> &[Name] {
    match binder {
        Binder::Name(name) => std::slice::from_ref(name),
        Binder::Tuple(names) => names,
    }
}

/// The operands of `expr`, as `!1`, `!2` and so on count them. The body of a binding form is not one.
pub fn operands(expr: &ast::Expr) -> Vec<&ast::Expr> {
    use ExprKind::*;
    match &expr.kind {
        Number { .. } | Decimal(_) | String(_) | At | Unbounded { .. } | Lambda { .. } => Vec::new(),
        Apply { args: all, .. } | And(all) | Or(all) | Product(all) | Set(all) | Tuple(all) => all.iter().collect(),
        Path(selectors) => selectors.iter().flat_map(selector_arguments).collect(),
        If { condition, then, otherwise } => vec![condition, then, otherwise],
        Case { arms, other } => arms.iter().flat_map(|(guard, value)| [guard, value]).chain(other.as_deref()).collect(),
        Let { body: only, .. } | Label { body: only, .. } | Filter { set: only, .. } | Field { record: only, .. } => {
            vec![only]
        }
        Quantified { bounds, .. } | Map { bounds, .. } | Function { bounds, .. } => {
            bounds.iter().map(|bound| &bound.set).collect()
        }
        Choose { set, .. } => set.as_deref().into_iter().collect(),
        FunctionSet { domain: left, range: right }
        | BoxAction { action: left, subscript: right }
        | AngleAction { action: left, subscript: right }
        | Fairness { subscript: left, action: right, .. } => vec![left, right],
        Index { function, args } => [&**function].into_iter().chain(args).collect(),
        Record(fields) | RecordSet(fields) => fields.iter().map(|(_, value)| value).collect(),
        Except { base, updates } => [&**base].into_iter().chain(updates.iter().map(|update| &update.value)).collect(),
    }
}

/// The arguments written after one part of a path.
pub fn selector_arguments(selector: &Selector) -> &[ast::Expr] {
    match selector {
        Selector::Name { args, .. } | Selector::Args(args, _) => args,
        _ => &[],
    }
}

/// The names that `bounds` bind, in order.
pub fn bound_names(bounds: &[Bound]) -> Vec<&Name> {
    bounds.iter().flat_map(|bound| &bound.binders).flat_map(binder_names).collect()
}

/// If `expr` binds names: those, and the body that sees them.
pub fn binding(expr: &ast::Expr) -> Option<(Vec<&Name>, &ast::Expr)> {
    use ExprKind::*;
    match &expr.kind {
        Quantified { bounds, body, .. } | Function { bounds, body } | Map { bounds, element: body } => {
            Some((bound_names(bounds), body))
        }
        Unbounded { names, body, .. } | Lambda { params: names, body } => Some((names.iter().collect(), body)),
        Choose { binder, body, .. } | Filter { binder, predicate: body, .. } => {
            Some((binder_names(binder).iter().collect(), body))
        }
        _ => None,
    }
}

/// The modules that a file mentions, in order.
#[derive(Default)]
pub struct Imports {
    /// After `EXTENDS`.
    pub extended: Vec<Name>,
    /// After `INSTANCE`, also within a `LET`.
    pub instantiated: Vec<Name>,
    nested: Vec<String>,
}

impl Imports {
    /// What `module` and the modules nested in it need from other files.
    pub fn of(module: &ast::Module) -> Self {
        let mut imports = Self::default();
        imports.module(module);
        imports
    }

    fn module(&mut self, module: &ast::Module) {
        self.extended.extend(module.extends.iter().filter(|name| !self.nested.contains(&name.text)).cloned());
        self.units(&module.units);
    }

    fn units(&mut self, units: &[Unit]) {
        for unit in units {
            match unit {
                Unit::Definition(definition) => match &definition.body {
                    DefinitionBody::Operator(body) => self.expression(body),
                    DefinitionBody::Function { bounds, body } => {
                        bounds.iter().map(|bound| &bound.set).chain([body]).for_each(|part| self.expression(part));
                    }
                    DefinitionBody::Instance(instance) => self.instance(instance),
                },
                Unit::Instance { instance, .. } => self.instance(instance),
                Unit::Assume { body, .. } | Unit::Theorem { statement: Some(body), .. } => self.expression(body),
                Unit::Module(module) => {
                    grow(|| self.module(module));
                    self.nested.push(module.name.text.clone());
                }
                _ => {}
            }
        }
    }

    fn instance(&mut self, instance: &ast::Instance) {
        if !self.nested.contains(&instance.module.text) {
            self.instantiated.push(instance.module.clone());
        }
        instance.substitutions.iter().for_each(|(_, value)| self.expression(value));
    }

    fn expression(&mut self, expr: &ast::Expr) {
        let mut parts = operands(expr);
        parts.extend(binding(expr).map(|(_, body)| body));
        match &expr.kind {
            ExprKind::Let { units, .. } => grow(|| self.units(units)),
            ExprKind::Except { updates, .. } => {
                for access in updates.iter().flat_map(|update| &update.path) {
                    if let Access::Index(keys) = access {
                        parts.extend(keys);
                    }
                }
            }
            _ => {}
        }
        parts.into_iter().for_each(|part| grow(|| self.expression(part)));
    }
}
