//! `INSTANCE`: a module declared again, with something else in place of its constants and variables.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tlatrace_parser::ast::{self, Name};
use tlatrace_parser::{Diagnostic, Span};

use super::scope::{Entry, Table};
use super::unknown::not_among;
use super::{Env, Overrider, Resolver, Symbol};
use crate::compile::Result;
use crate::compile::draft::LevelCheck;
use crate::ir::{DefId, Expr, Instance, Kind, Level, Locals, Parameter};

/// Instances within instances multiply, so a log can name the operators of only this many, the outermost first.
const MAX_LISTED_INSTANCES: usize = 500;

/// One substitution, and the modules that have been declared under it.
#[derive(Default)]
pub struct Context<'a> {
    /// What the root module writes before the names of this context: `I!J!`.
    pub prefix: String,
    /// By the name in the module's header.
    pub scopes: FxHashMap<Span, usize>,
    instance: Option<(&'a ast::Instance, Env)>,
    /// Each parameter, what it became, and the level that it is declared with.
    substituted: Vec<(&'a str, Expr, Level)>,
}

/// `I(a) == INSTANCE M`. The module is declared when something first looks into it.
pub struct NamedInstance<'a> {
    pub parameters: Locals,
    pub definition: &'a ast::Definition,
    syntax: &'a ast::Instance,
    env: Env,
    exports: Option<Rc<Table<'a>>>,
}

impl<'a> Resolver<'a> {
    pub(super) fn name_instance(
        &mut self,
        definition: &'a ast::Definition,
        syntax: &'a ast::Instance,
        env: Env,
    ) -> Result<Symbol> {
        let (parameters, env) = self.bind_parameters(&definition.params, env)?;
        let index = self.instances.len();
        self.instances.push(NamedInstance { parameters, definition, syntax, env, exports: None });
        if self.scopes[env.scope].checked {
            self.exports(index)?;
        }
        Ok(Symbol::Instance(index))
    }

    fn exports(&mut self, index: usize) -> Result<Rc<Table<'a>>> {
        let NamedInstance { definition, syntax, env, ref exports, .. } = self.instances[index];
        if let Some(exports) = exports {
            return Ok(exports.clone());
        }
        let prefix = self.prefixed(&definition.name.text, env) + "!";
        let exports = Rc::new(self.instantiate(syntax, prefix, true, env)?);
        self.instances[index].exports = Some(exports.clone());
        Ok(exports)
    }

    /// What `I!name` means.
    pub(super) fn member(&mut self, instance: usize, name: &Name) -> Result<Symbol> {
        let exports = self.exports(instance)?;
        exports.get(&name.text).map(|entry| entry.symbol).ok_or_else(|| {
            let NamedInstance { definition, syntax, .. } = self.instances[instance];
            let message = format!(
                "`{}`, an instance of {}, has no definition `{}`",
                definition.name.text, syntax.module.text, name.text
            );
            not_among(name, message, exports.entries.iter().map(|&(name, _)| name))
        })
    }

    /// `INSTANCE M` with no name: its definitions become those of `scope`.
    pub(super) fn import(&mut self, syntax: &'a ast::Instance, private: bool, scope: usize) -> Result<()> {
        let env = self.end_of(scope);
        for (name, entry) in self.instantiate(syntax, self.prefixed("", env), private, env)?.entries {
            // Of two definitions that are alike, SANY keeps the first and only warns.
            if let Some(first) = self.scopes[scope].table.add(name, Entry { private, ..entry })
                && self.scopes[scope].checked
                && (first.declared || self.arities(first.symbol).len() != self.arities(entry.symbol).len())
            {
                return Err(self.taken(name, syntax.span, first));
            }
        }
        Ok(())
    }

    /// The definitions that an instance exports.
    ///
    /// TLC tells them from those that the module itself calls. That is how, after `Op <- MyOp`, `MyOp` can still
    /// reach the original as `I!Op`. Without `distinct`, it shares those of a module that has no parameters.
    fn instantiate(
        &mut self,
        syntax: &'a ast::Instance,
        prefix: String,
        distinct: bool,
        env: Env,
    ) -> Result<Table<'a>> {
        let module = self.module(&syntax.module, env)?;
        let context = self.contexts.len();
        self.contexts.push(Context { prefix, instance: Some((syntax, env)), ..Context::default() });
        let scope = self.declare(module, context)?;
        if self.scopes[env.scope].checked {
            self.check_substitutions(syntax, context)?;
        }
        let mut exports = Table::default();
        for index in 0..self.scopes[scope].table.entries.len() {
            let (name, mut entry) = self.scopes[scope].table.entries[index];
            if entry.private || entry.declared {
                continue;
            }
            if let Symbol::Definition(id) = entry.symbol
                && self.overridden.get(name) == Some(&Overrider::Config)
                && let Some(text) = self.signatures[id.0 as usize].text
                && (distinct || !self.is_parameter_free(self.scopes[text.env.scope].module))
            {
                entry.symbol = Symbol::Definition(self.exported_copy(id));
            }
            exports.add(name, entry);
        }
        Ok(exports)
    }

    fn check_substitutions(&mut self, syntax: &ast::Instance, context: usize) -> Result<()> {
        let substituted = &self.contexts[context].substituted;
        for (index, (name, _)) in syntax.substitutions.iter().enumerate() {
            if syntax.substitutions[..index].iter().any(|(earlier, _)| earlier.text == name.text) {
                return Err(Diagnostic::at(name.span, format!("`{}` is substituted twice", name.text)));
            }
            if !substituted.iter().any(|&(parameter, ..)| parameter == name.text) {
                let message = format!("{} declares no constant or variable `{}`", syntax.module.text, name.text);
                return Err(not_among(name, message, substituted.iter().map(|&(parameter, ..)| parameter)));
            }
        }
        // A module with no variables means the same in every state, so anything may replace its constants.
        let has_variables = substituted.iter().any(|&(.., level)| level == Level::State);
        self.draft.checks.extend(substituted.iter().map(|&(name, expr, level)| LevelCheck {
            expr,
            limit: if has_variables { level } else { Level::Temporal },
            what: format!("what is substituted for `{name}` of {}", syntax.module.text),
        }));
        Ok(())
    }

    /// What the instance of `context` puts in place of a constant or a variable.
    pub(super) fn substitute(&mut self, name: &'a Name, arity: usize, level: Level, context: usize) -> Result<Symbol> {
        let (syntax, env) = self.contexts[context].instance.expect("only the first context has no instance");
        let expr = match syntax.substitutions.iter().find(|(parameter, _)| parameter.text == name.text) {
            Some((_, value)) => self.argument(value, arity, env)?,
            None => {
                let symbol = self.find(&name.text, env).ok_or_else(|| {
                    let message = format!(
                        "this instance gives no value to `{}`, which {} declares",
                        name.text, syntax.module.text
                    );
                    Diagnostic::at(syntax.span, message)
                        .with_help(format!("define `{0}` first, or write `WITH {0} <- ...`", name.text))
                })?;
                self.by_name(symbol, &Name { text: name.text.clone(), span: syntax.span }, arity)?
            }
        };
        let parameter = Parameter { instance: context as u32, index: self.contexts[context].substituted.len() as u32 };
        // The instance's ENABLED can tell two of its variables apart, even if one variable replaces both.
        let is_taken = |id| {
            let mut earlier = self.contexts[context].substituted.iter();
            earlier.any(|(_, earlier, _)| matches!(earlier.kind, Kind::Variable(other) if other == id))
        };
        let is_plain = match expr.kind {
            Kind::Variable(id) => !is_taken(id),
            Kind::Local(_) => true,
            _ => false,
        } || level == Level::Constant;
        self.contexts[context].substituted.push((&name.text, expr, level));
        let expr = if is_plain { expr } else { self.draft.node(Kind::Substitute(parameter, expr), expr.span) };
        Ok(match &expr.kind {
            &Kind::Variable(id) => Symbol::Variable(id),
            &Kind::Constant(id) => Symbol::Constant(id),
            &Kind::Local(id) => Symbol::Local(id, arity),
            &Kind::Operator(id) => Symbol::Definition(id),
            Kind::Call(id, arguments) if arguments.is_empty() => Symbol::Definition(*id),
            _ => {
                let (shown, parameters) = (format!("{}{}", self.contexts[context].prefix, name.text), self.frame([]));
                Symbol::Definition(self.anonymous(shown, parameters, expr))
            }
        })
    }

    /// The instance that a place is in.
    pub(super) fn instance(&self, env: Env) -> Instance {
        let context = self.scopes[env.scope].context;
        Instance { id: context as u32, parameters: self.contexts[context].substituted.len() as u32 }
    }

    /// What a cfg means by `Op` or `I!Op`.
    pub fn qualified(&mut self, name: &Name, env: Env) -> Result<Symbol> {
        if let Some(symbol) = self.find(&name.text, env) {
            return Ok(symbol);
        }
        let mut parts = name.text.split('!').map(|part| Name { text: part.to_string(), span: name.span });
        let mut symbol =
            parts.next().and_then(|first| self.find(&first.text, env)).ok_or_else(|| self.unknown(name, env))?;
        for part in parts {
            symbol = match symbol {
                Symbol::Instance(index) if self.instances[index].parameters.count == 0 => self.member(index, &part)?,
                _ => return Err(self.unknown(name, env)),
            };
        }
        Ok(symbol)
    }

    /// Every operator that a log may name, by its full name.
    pub fn operators(&mut self, root: Env) -> Result<BTreeMap<String, DefId>> {
        let mut operators = BTreeMap::new();
        let mut natives = FxHashMap::default();
        let mut tables = VecDeque::from([(String::new(), self.scopes[root.scope].table.entries.clone())]);
        let mut listed = 0;
        while let Some((prefix, entries)) = tables.pop_front() {
            for (name, entry) in entries {
                let id = match entry.symbol {
                    Symbol::Definition(id) => id,
                    Symbol::Native(native) => *natives
                        .entry(std::ptr::from_ref(native))
                        .or_insert_with(|| self.wrap_native(native, entry.span, root)),
                    Symbol::Instance(index) if listed < MAX_LISTED_INSTANCES => {
                        listed += 1;
                        tables.push_back((format!("{prefix}{name}!"), self.exports(index)?.entries.clone()));
                        continue;
                    }
                    _ => continue,
                };
                self.require(id);
                operators.insert(format!("{prefix}{name}"), id);
            }
        }
        Ok(operators)
    }
}
