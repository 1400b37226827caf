//! Names that have no meaning where they are used.

use tlatrace_parser::Diagnostic;
use tlatrace_parser::ast::Name;

use super::{Env, Fallback, Resolver, Symbol};
use crate::compile::Result;
use crate::library::{self, Module};
use crate::suggest::nearest;
use crate::value::Value;

/// The modules whose operators a flag may use even if the spec does not extend them.
const STANDARD: [&str; 5] = ["Naturals", "Integers", "Sequences", "FiniteSets", "TLC"];

/// The error for `name`, with the nearest of `candidates` as its help.
pub fn not_among<'c>(name: &Name, message: String, candidates: impl Iterator<Item = &'c str>) -> Diagnostic {
    let help = nearest(&name.text, candidates).map(|meant| format!("did you mean `{meant}`?"));
    Diagnostic { help, ..Diagnostic::at(name.span, message) }
}

fn defines(module: &Module, name: &str) -> bool {
    let starts_definition = |line: &str| {
        line.strip_prefix(name).is_some_and(|rest| rest.starts_with('(') || rest.trim_start().starts_with("=="))
    };
    module.natives.iter().any(|native| native.name == name) || module.source.lines().any(starts_definition)
}

impl Resolver<'_> {
    /// What `name` means at `env`. `applied` tells an operator from a value, for names that only a flag may use.
    pub(super) fn lookup(&mut self, name: &Name, applied: bool, env: Env) -> Result<Symbol> {
        if let Some(symbol) = self.find(&name.text, env) {
            return Ok(symbol);
        }
        if env.fallback != Fallback::Nothing {
            let mut natives = STANDARD.into_iter().filter_map(library::module).flat_map(|module| module.natives);
            if let Some(native) =
                natives.find(|native| native.name == name.text && native.parameters.is_empty() != applied)
            {
                return Ok(Symbol::Native(native));
            }
            if !applied && env.fallback == Fallback::NewModelValue {
                self.draft.names.add_model_value(&name.text);
            }
            if let Some(Value::Model(model)) = self.draft.names.model_value(&name.text) {
                return Ok(Symbol::ModelValue(model));
            }
        }
        Err(self.unknown(name, env))
    }

    /// The error for a name that means nothing at `env`.
    pub fn unknown(&self, name: &Name, env: Env) -> Diagnostic {
        let text = name.text.as_str();
        let table = &self.scopes[env.scope].table;
        if let Some(position) = table.position(text) {
            let error = Diagnostic::at(name.span, format!("`{text}` is used before it is defined"));
            let place = self.place(table.entries[position].1.span);
            return error.with_help(match position == env.visible {
                true => format!("to use `{text}` in its own definition, declare it RECURSIVE first"),
                false => format!("it is defined later, {place}: move that above this use"),
            });
        }
        let shown = if text == "-." { "prefix `-`".to_string() } else { format!("`{text}`") };
        let message = format!("{shown} is not defined");
        let mut builtin = STANDARD.into_iter().chain(library::module_names()).filter_map(library::module);
        if let Some(module) = builtin.find(|module| defines(module, text)) {
            return Diagnostic::at(name.span, message).with_help(format!("add {} to EXTENDS", module.name));
        }
        let mut in_modules = self.scopes.iter().filter(|scope| scope.checked).filter_map(|scope| scope.table.get(text));
        if let Some(entry) = in_modules.find(|entry| entry.private) {
            return Diagnostic::at(name.span, message)
                .with_help(format!("it is LOCAL to its module, {}", self.place(entry.span)));
        }
        let in_scope = self.enclosing(env).flat_map(|env| &self.scopes[env.scope].table.entries[..env.visible]);
        let candidates = self.bound(env).map(|link| link.name).chain(in_scope.map(|&(name, _)| name));
        not_among(name, message, candidates.chain(["TRUE", "FALSE", "BOOLEAN", "STRING"]))
    }

    /// The error for a module that is nowhere to be found.
    pub(super) fn missing_module(&self, name: &Name) -> Diagnostic {
        let message = format!("there is no module `{}`", name.text);
        let mut error = not_among(name, message, library::module_names());
        error
            .help
            .get_or_insert_with(|| format!("put {}.tla beside the spec, or give its folder with --lib", name.text));
        error
    }
}
