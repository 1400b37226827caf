//! Declaring a module: the table of its names.

use tlatrace_parser::ast::{self, DefinitionBody, Name, Unit};
use tlatrace_parser::{Diagnostic, Span};

use super::definitions::{Body, Pending, Text};
use super::scope::{Entry, Scope, Table};
use super::{Env, Resolver, Symbol};
use crate::compile::draft::LevelCheck;
use crate::compile::load::File;
use crate::compile::{Result, grow};
use crate::ir::{ConstId, DefId, Level, VarId};
use crate::library::{self, Builtin};
use crate::spec::{Constant, Variable};

/// How many times modules may be declared, counting each module of each instance.
const MAX_SCOPES: usize = 20_000;

/// The context of modules that are declared by themselves, under no substitution.
const ALONE: usize = 0;

/// A module, and the place that it is nested in.
#[derive(Clone, Copy)]
pub struct ModuleRef<'a> {
    pub syntax: &'a ast::Module,
    pub parent: Option<Env>,
    pub builtin: bool,
}

impl<'a> ModuleRef<'a> {
    pub fn file(file: &'a File) -> Self {
        Self { syntax: &file.module, parent: None, builtin: file.builtin }
    }

    /// The natives of the built-in module of this name. They also stand in for a user's text, as TLC's Java does.
    fn natives(self) -> &'static [Builtin] {
        library::module(&self.syntax.name.text).filter(|_| self.parent.is_none()).map_or(&[], |module| module.natives)
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn declare_alone(&mut self, module: ModuleRef<'a>) -> Result<Env> {
        self.declare(module, ALONE).map(|scope| self.end_of(scope))
    }

    /// The end of the module that a cfg names in brackets.
    pub fn end_of_module(&mut self, name: &Name, root: Env) -> Result<Env> {
        let module = self
            .module(name, root)
            .map_err(|_| Diagnostic::at(name.span, format!("the spec imports no module `{}`", name.text)))?;
        self.declare_alone(module)
    }

    pub(super) fn module(&self, name: &Name, env: Env) -> Result<ModuleRef<'a>> {
        let mut nested = self.enclosing(env).flat_map(|env| &self.scopes[env.scope].nested[..env.nested]).copied();
        let found = nested.find(|module| module.syntax.name.text == name.text);
        found.or_else(|| self.files.get(&name.text).map(ModuleRef::file)).ok_or_else(|| self.missing_module(name))
    }

    /// Whether no substitution can change the module, so that all its instances share one scope.
    pub(super) fn is_parameter_free(&mut self, module: ModuleRef<'a>) -> bool {
        if module.parent.is_some() {
            return false;
        }
        let (syntax, files) = (module.syntax, self.files);
        if let Some(&known) = self.parameter_free.get(syntax.name.text.as_str()) {
            return known;
        }
        let free = !syntax.units.iter().any(|unit| matches!(unit, Unit::Constants(_) | Unit::Variables(_)))
            && syntax.extends.iter().all(|name| {
                files.get(&name.text).is_some_and(|file| grow(|| self.is_parameter_free(ModuleRef::file(file))))
            });
        self.parameter_free.insert(&syntax.name.text, free);
        free
    }

    /// The scope of `module` in `context`, which is made the first time that it is asked for.
    pub(super) fn declare(&mut self, module: ModuleRef<'a>, context: usize) -> Result<usize> {
        let context = if self.is_parameter_free(module) { ALONE } else { context };
        let name = &module.syntax.name;
        if let Some(&scope) = self.contexts[context].scopes.get(&name.span) {
            return Ok(scope);
        }
        let scope = self.scopes.len();
        if scope >= MAX_SCOPES {
            return Err(Diagnostic::at(
                name.span,
                format!("the spec needs more than {MAX_SCOPES} instances of modules"),
            ));
        }
        let checked = context == ALONE && !module.builtin;
        self.scopes.push(Scope {
            module,
            context,
            checked,
            table: Table::default(),
            nested: Vec::new(),
            assumptions: Vec::new(),
        });
        grow(|| self.declare_units(module, scope))?;
        self.contexts[context].scopes.insert(name.span, scope);
        Ok(scope)
    }

    fn declare_units(&mut self, module: ModuleRef<'a>, scope: usize) -> Result<()> {
        for name in &module.syntax.extends {
            self.extend(name, scope)?;
        }
        if module.builtin {
            for native in module.natives() {
                self.add_native(native, module.syntax.name.span, false, scope);
            }
        }
        let mut pending = Pending::default();
        for unit in &module.syntax.units {
            self.declare_unit(unit, scope, &mut pending)?;
        }
        pending.finish()
    }

    fn extend(&mut self, name: &'a Name, scope: usize) -> Result<()> {
        let module = self.module(name, self.end_of(scope))?;
        let extended = self.declare(module, self.scopes[scope].context)?;
        for index in 0..self.scopes[extended].table.entries.len() {
            let (text, entry) = self.scopes[extended].table.entries[index];
            // Of two definitions, or two declarations, SANY keeps the first and only warns.
            if !entry.private
                && let Some(first) = self.scopes[scope].table.add(text, entry)
                && first.declared != entry.declared
            {
                return Err(self.taken(text, name.span, first));
            }
        }
        let Scope { nested, assumptions, .. } = &self.scopes[extended];
        let (nested, mut assumptions) = (nested.clone(), assumptions.clone());
        let own = &mut self.scopes[scope];
        for module in nested {
            if !own.nested.iter().any(|known| std::ptr::eq(known.syntax, module.syntax)) {
                own.nested.push(module);
            }
        }
        assumptions.retain(|assumption| !own.assumptions.contains(assumption));
        own.assumptions.extend(assumptions);
        Ok(())
    }

    fn declare_unit(&mut self, unit: &'a Unit, scope: usize, pending: &mut Pending<'a>) -> Result<()> {
        let env = self.end_of(scope);
        let Scope { module, checked, .. } = self.scopes[scope];
        let native = |name: &Name, arity| {
            let mut overriding = module.natives().iter().filter(|native| native.overrides);
            overriding.find(|native| native.name == name.text && native.parameters.len() == arity)
        };
        match unit {
            Unit::Constants(all) => {
                all.iter().try_for_each(|one| self.declare_parameter(&one.name, one.arity, Level::Constant, scope))?
            }
            Unit::Variables(all) => {
                all.iter().try_for_each(|name| self.declare_parameter(name, 0, Level::State, scope))?
            }
            Unit::Recursive(declarations) => {
                for ast::Declaration { name, arity } in declarations {
                    if let Some(native) = native(name, *arity) {
                        self.add_native(native, name.span, false, scope);
                        continue;
                    }
                    let id = self.announce(name, *arity, self.prefixed(&name.text, env), pending);
                    self.add(name, Symbol::Definition(id), true, scope)?;
                }
            }
            Unit::Definition(definition) => match native(&definition.name, definition.params.len()) {
                Some(native) => self.add_native(native, definition.name.span, definition.local, scope),
                None => self.declare_definition(definition, scope, pending)?,
            },
            Unit::Instance { local, instance } => self.import(instance, *local, scope)?,
            Unit::Assume { name, body, axiom } => {
                let id = self.declare_statement(name.as_ref(), Body::Operator(body), body.span, scope)?;
                if !axiom {
                    self.scopes[scope].assumptions.push(id);
                }
                if checked {
                    let expr = self.apply(Symbol::Definition(id), Vec::new(), body.span);
                    self.draft.checks.push(LevelCheck { expr, limit: Level::Constant, what: "an assumption".into() });
                }
            }
            Unit::Theorem { name, statement: Some(statement) } if checked || name.is_some() => {
                self.declare_statement(name.as_ref(), Body::Operator(statement), statement.span, scope)?;
            }
            Unit::Theorem { name: Some(name), .. } => {
                self.declare_statement(
                    Some(name),
                    Body::Unsupported("ASSUME ... PROVE has no value"),
                    name.span,
                    scope,
                )?;
            }
            Unit::Theorem { .. } => {}
            Unit::Module(syntax) => {
                if checked && self.module(&syntax.name, env).is_ok_and(|first| first.parent.is_some()) {
                    return Err(Diagnostic::at(
                        syntax.name.span,
                        format!("there is already a module `{}`", syntax.name.text),
                    ));
                }
                let nested = ModuleRef { syntax, parent: Some(env), builtin: module.builtin };
                self.scopes[scope].nested.push(nested);
                self.unchecked.extend(checked.then_some(nested));
            }
        }
        Ok(())
    }

    fn add(&mut self, name: &'a Name, symbol: Symbol, private: bool, scope: usize) -> Result<()> {
        self.refuse_taken(name, self.end_of(scope))?;
        self.scopes[scope].table.add(&name.text, Entry::defined(symbol, name.span, private));
        Ok(())
    }

    fn add_native(&mut self, native: &'static Builtin, span: Span, private: bool, scope: usize) {
        // An override replaces the body of a definition, so a native that will be overridden gets one.
        let symbol = match self.overridden.contains_key(native.name) {
            true => Symbol::Definition(self.wrap_native(native, span, self.end_of(scope))),
            false => Symbol::Native(native),
        };
        self.scopes[scope].table.add(native.name, Entry::defined(symbol, span, private));
    }

    /// `name` as the root module would write it.
    pub(super) fn prefixed(&self, name: &str, env: Env) -> String {
        format!("{}{name}", self.contexts[self.scopes[env.scope].context].prefix)
    }

    fn declare_definition(
        &mut self,
        definition: &'a ast::Definition,
        scope: usize,
        pending: &mut Pending<'a>,
    ) -> Result<()> {
        let (name, env) = (&definition.name, self.end_of(scope));
        if let DefinitionBody::Instance(instance) = &definition.body {
            let symbol = self.name_instance(definition, instance, env)?;
            return self.add(name, symbol, definition.local, scope);
        }
        let announced = pending.take(definition)?;
        let id = self.define(name, self.prefixed(&name.text, env), Text::of(definition, env), announced);
        if self.scopes[scope].checked {
            self.require(id);
        }
        if announced.is_none() {
            return self.add(name, Symbol::Definition(id), definition.local, scope);
        }
        self.scopes[scope].table.add(&name.text, Entry::defined(Symbol::Definition(id), name.span, definition.local));
        Ok(())
    }

    /// An assumption or a theorem is a definition, whether it has a name or not.
    fn declare_statement(&mut self, name: Option<&'a Name>, body: Body<'a>, span: Span, scope: usize) -> Result<DefId> {
        let env = self.end_of(scope);
        let shown = name.map_or_else(|| "ASSUME".to_string(), |name| self.prefixed(&name.text, env));
        let unnamed = Name { text: shown.clone(), span };
        let id = self.define(name.unwrap_or(&unnamed), shown, Text { params: &[], body, env }, None);
        if self.scopes[scope].checked {
            self.require(id);
        }
        if let Some(name) = name {
            self.add(name, Symbol::Definition(id), false, scope)?;
        }
        Ok(id)
    }

    /// Declares a constant, or with `Level::State`, a variable.
    fn declare_parameter(&mut self, name: &'a Name, arity: usize, level: Level, scope: usize) -> Result<()> {
        let env = self.end_of(scope);
        // SANY only warns about a second declaration that is like the first.
        if let Some(first) = self.scopes[scope].table.get(&name.text).filter(|first| first.declared) {
            let alike = self.arities(first.symbol).len() == arity
                && matches!(first.symbol, Symbol::Variable(_)) == (level == Level::State);
            if alike || !self.scopes[scope].checked {
                return Ok(());
            }
        }
        let context = self.scopes[scope].context;
        let redeclared = self.scopes[scope].table.get(&name.text).is_none()
            && self
                .enclosing(env)
                .any(|env| self.scopes[env.scope].table.get(&name.text).is_some_and(|first| first.declared));
        if !redeclared {
            self.refuse_taken(name, env)?;
        }
        let (interned, span) = (self.draft.names.intern(&name.text), name.span);
        let symbol = if context != ALONE {
            self.substitute(name, arity, level, context)?
        } else if level == Level::State {
            self.draft.variables.push(Variable { name: interned, span });
            Symbol::Variable(VarId(self.draft.variables.len() as u32 - 1))
        } else if arity == 0 {
            self.draft.constants.push(Constant { name: interned, span, value: None });
            Symbol::Constant(ConstId(self.draft.constants.len() as u32 - 1))
        } else {
            let id = self.operator_constant(name, arity);
            self.operator_constants.push(id);
            Symbol::Definition(id)
        };
        self.scopes[scope].table.add(&name.text, Entry { symbol, span, private: false, declared: true });
        Ok(())
    }
}
