//! What the cfg and `--const` set: constants, and definitions that they replace.

use tlatrace_parser::ast::{ExprKind, Name};
use tlatrace_parser::config::{self, Setting, ValueKind};
use tlatrace_parser::{Diagnostic, Span};

use super::draft::Draft;
use super::inputs::Settings;
use super::resolve::{Env, Fallback, Resolver, Symbol, integer};
use super::{Result, grow};
use crate::ir::{ConstId, DefId, Expr, Kind};
use crate::suggest::nearest;
use crate::value::{Set, Value};

/// What takes the place of a constant or a definition.
enum Replacement {
    /// This, whatever the arguments.
    Value(Expr),
    /// For each tuple of arguments, a value.
    Table(Vec<(Value, Expr)>),
    Operator(Symbol, Span),
}

struct Override {
    target: Symbol,
    /// It is written with `[Module]`, and so also replaces what instances export.
    everywhere: bool,
    replacement: Replacement,
}

/// The overrides of a spec. Of two for one name, the later wins.
pub struct Overrides {
    all: Vec<Override>,
    /// Each `Name = Name`.
    self_named: Vec<(Symbol, Expr)>,
    /// The entries that replace a definition, as they are written.
    pub replacements: Vec<Span>,
}

fn value(syntax: &config::Value, draft: &mut Draft) -> Result<Value> {
    Ok(match &syntax.kind {
        ValueKind::Integer(digits) => integer(digits, 10, syntax.span)?,
        ValueKind::String(text) => draft.string(text),
        ValueKind::Boolean(truth) => (*truth).into(),
        ValueKind::ModelValue(name) => draft.names.add_model_value(name),
        ValueKind::Set(members) => {
            members.iter().map(|member| grow(|| value(member, draft))).collect::<Result<Set>>()?.into()
        }
    })
}

fn same(left: Symbol, right: Symbol) -> bool {
    match (left, right) {
        (Symbol::Constant(left), Symbol::Constant(right)) => left == right,
        (Symbol::Definition(left), Symbol::Definition(right)) => left == right,
        _ => false,
    }
}

fn settable(symbol: Symbol, name: &Name) -> Result<Symbol> {
    match symbol {
        Symbol::Constant(_) | Symbol::Definition(_) => Ok(symbol),
        _ => Err(Diagnostic::at(
            name.span,
            format!("`{}` cannot be set: it is not a constant or a definition", name.text),
        )),
    }
}

impl Overrides {
    /// Resolves the names in the cfg's `CONSTANT` entries and in `--const`.
    pub fn resolve<'a>(settings: &'a Settings, resolver: &mut Resolver<'a>, root: Env) -> Result<Self> {
        let mut overrides = Self { all: Vec::new(), self_named: Vec::new(), replacements: Vec::new() };
        // As in TLC, `<-` beats `=`.
        let (values, operators): (Vec<_>, Vec<_>) =
            settings.config.constants.iter().partition(|entry| matches!(entry.setting, Setting::Value { .. }));
        for entry in values.iter().chain(&operators) {
            if let Setting::Replace(by) = &entry.setting {
                let module = |entry: &'a config::Constant| entry.module.as_ref().map(|module| &module.text);
                if operators.iter().any(|other| other.name.text == by.text && module(other) == module(entry)) {
                    return Err(Diagnostic::at(
                        by.span,
                        format!("`{}` is itself replaced, so it cannot replace anything", by.text),
                    ));
                }
            }
            overrides.add_entry(entry, resolver, root)?;
        }
        for (name, syntax) in &settings.constants {
            let target = settable(resolver.qualified(name, root)?, name)?;
            if !resolver.arities(target).is_empty() {
                return Err(Diagnostic::at(
                    name.span,
                    format!("--const cannot set `{}`, which takes arguments", name.text),
                )
                .with_help(format!("write `{} <- Op` in a cfg", name.text)));
            }
            let (expr, own_name) = match &syntax.kind {
                ExprKind::Apply { name: given, args } if given.text == name.text && args.is_empty() => {
                    let model = resolver.draft.names.add_model_value(&name.text);
                    (resolver.draft.node(Kind::Literal(model), syntax.span), true)
                }
                _ => (resolver.flag(syntax, root, Fallback::NewModelValue)?, false),
            };
            let new = Override { target, everywhere: false, replacement: Replacement::Value(expr) };
            overrides.add(new, own_name, name.span.to(syntax.span));
        }
        values.iter().try_for_each(|entry| overrides.refuse_misspelt(entry, resolver, root))?;
        Ok(overrides)
    }

    /// Fails if a value goes to no name of the spec, while a constant of nearly that name is left for a log to set.
    fn refuse_misspelt(&self, entry: &config::Constant, resolver: &Resolver, root: Env) -> Result<()> {
        let config::Constant { name, setting, .. } = entry;
        let names_itself =
            matches!(setting, Setting::Value { value, .. } if value.kind == ValueKind::ModelValue(name.text.clone()));
        let constants = (0..).map(ConstId).zip(&resolver.draft.constants);
        let unset = constants.filter(|(id, _)| !self.all.iter().any(|set| same(set.target, Symbol::Constant(*id))));
        match nearest(&name.text, unset.map(|(_, constant)| constant.name.text())) {
            Some(meant) if !names_itself && resolver.find(&name.text, root).is_none() => {
                Err(Diagnostic::at(name.span, format!("the spec has no `{}`, and `{meant}` has no value", name.text))
                    .with_help(format!("did you mean `{meant}`?")))
            }
            _ => Ok(()),
        }
    }

    fn add(&mut self, new: Override, own_name: bool, written: Span) {
        if let Symbol::Definition(_) = new.target {
            self.replacements.push(written);
        }
        self.self_named.retain(|&(earlier, _)| !same(earlier, new.target));
        if let (Replacement::Value(expr), true) = (&new.replacement, own_name) {
            self.self_named.push((new.target, expr));
        }
        self.all.push(new);
    }

    fn add_entry(&mut self, entry: &config::Constant, resolver: &mut Resolver, root: Env) -> Result<()> {
        let config::Constant { name, module, setting, span } = entry;
        let env = module.as_ref().map_or(Ok(root), |module| resolver.end_of_module(module, root))?;
        let target = match (resolver.qualified(name, env).and_then(|symbol| settable(symbol, name)), setting) {
            // TLC passes over a value for a name that the spec lacks. Cfgs rely on that to introduce model values.
            (Err(_), Setting::Value { value: given, .. }) => return value(given, &mut resolver.draft).map(drop),
            (target, _) => target?,
        };
        if module.is_some() && matches!(target, Symbol::Constant(id) if resolver.draft.constants.len() <= id.0 as usize)
        {
            return Err(Diagnostic::at(name.span, format!("`{}` is a constant, which its INSTANCE sets", name.text)));
        }
        let arities = resolver.arities(target);
        let mut own_name = false;
        let replacement = match setting {
            Setting::Replace(by) => {
                let symbol = resolver.qualified(by, root)?;
                if resolver.arities(symbol) != arities || matches!(symbol, Symbol::Instance(_)) {
                    return Err(Diagnostic::at(
                        by.span,
                        format!("`{}` cannot replace `{}`: they do not take the same arguments", by.text, name.text),
                    ));
                }
                Replacement::Operator(symbol, *span)
            }
            Setting::Value { args, value: given } => {
                own_name = matches!(&given.kind, ValueKind::ModelValue(model) if *model == name.text);
                let given = value(given, &mut resolver.draft)?;
                let given = resolver.draft.node(Kind::Literal(given), *span);
                if args.is_empty() {
                    Replacement::Value(given)
                } else if args.len() == arities.len() {
                    let key = Value::tuple(
                        args.iter().map(|arg| value(arg, &mut resolver.draft)).collect::<Result<Vec<_>>>()?,
                    );
                    let mut rows = match self.all.iter().rfind(|earlier| same(earlier.target, target)) {
                        Some(Override { replacement: Replacement::Table(rows), .. }) => rows.clone(),
                        _ => Vec::new(),
                    };
                    self.all.retain(|earlier| !same(earlier.target, target));
                    rows.push((key, given));
                    Replacement::Table(rows)
                } else {
                    return Err(Diagnostic::at(
                        *span,
                        format!("`{}` does not take {} arguments", name.text, args.len()),
                    ));
                }
            }
        };
        self.add(Override { target, everywhere: module.is_some(), replacement }, own_name, *span);
        Ok(())
    }

    /// What `null` means if no flag says: the only model value that is named after the constant that it is.
    pub fn default_null(&self) -> Option<Expr> {
        let (_, first) = self.self_named.first()?;
        let is_first = |other: Expr| matches!((&first.kind, &other.kind), (Kind::Literal(first), Kind::Literal(other)) if first == other);
        self.self_named.iter().all(|(_, other)| is_first(other)).then_some(first)
    }

    /// Fails if a constant that takes arguments has been given nothing. No log's header could set it.
    pub fn refuse_unset_operators(&self, resolver: &Resolver) -> Result<()> {
        let is_unset = |&&id: &&DefId| !self.all.iter().any(|set| same(set.target, Symbol::Definition(id)));
        let Some(unset) = resolver.operator_constants.iter().find(is_unset).map(|&id| resolver.draft.definition(id))
        else {
            return Ok(());
        };
        Err(Diagnostic::at(unset.source.0, format!("the constant `{}` has no value", unset.name))
            .with_help(format!("write `CONSTANT {} <- Op` in the cfg", unset.name)))
    }

    /// Puts the replacements in place. Every definition that the spec needs must have been resolved.
    pub fn apply(&self, resolver: &mut Resolver) -> Result<()> {
        let by_definition = |one: &Override| match (one.target, &one.replacement) {
            (Symbol::Definition(target), &Replacement::Operator(Symbol::Definition(by), _)) if !one.everywhere => {
                Some((target, by))
            }
            _ => None,
        };
        resolver.keep_originals(&self.all.iter().filter_map(by_definition).collect::<Vec<_>>())?;
        for Override { target, everywhere, replacement } in &self.all {
            match *target {
                Symbol::Constant(id) => {
                    resolver.draft.constants[id.0 as usize].value = Some(replacement.applied(Vec::new(), resolver))
                }
                Symbol::Definition(target) => {
                    for id in affected(target, *everywhere, &resolver.draft) {
                        let definition = resolver.draft.definition(id);
                        let arguments = resolver.draft.uses(definition.parameters, definition.source.0);
                        resolver.draft.definition_mut(id).body = Some(replacement.applied(arguments, resolver));
                    }
                }
                _ => {}
            }
        }
        resolver.drain()
    }
}

/// The definitions that TLC takes to be one with `target`: within an instance, its module still calls the original.
fn affected(target: DefId, everywhere: bool, draft: &Draft) -> Vec<DefId> {
    let target_definition = draft.definition(target);
    let is_affected = |&id: &DefId| {
        let definition = draft.definition(id);
        let both_original = !definition.exported_copy && !target_definition.exported_copy;
        id == target || definition.source == target_definition.source && (everywhere || both_original)
    };
    (0..draft.definitions.len() as u32).map(DefId).filter(is_affected).collect()
}

impl Replacement {
    fn applied(&self, arguments: Vec<Expr>, resolver: &mut Resolver) -> Expr {
        match self {
            Self::Value(expr) => expr,
            Self::Operator(symbol, span) => resolver.apply(*symbol, arguments, *span),
            Self::Table(rows) => {
                let (draft, span) = (&resolver.draft, rows[0].1.span);
                let given = draft.node(Kind::Tuple(arguments.into()), span);
                let guard =
                    |key: &Value| draft.node(Kind::Equal(given, draft.node(Kind::Literal(key.clone()), span)), span);
                let other =
                    draft.node(Kind::Unsupported("the cfg gives this operator no value for these arguments"), span);
                draft
                    .node(Kind::Case(rows.iter().map(|(key, value)| (guard(key), *value)).collect(), Some(other)), span)
            }
        }
    }
}
