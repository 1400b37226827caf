//! What is visible at a place, and what it means.

use rustc_hash::FxHashMap;
use tlatrace_parser::ast::Name;
use tlatrace_parser::{Diagnostic, Span};

use super::Resolver;
use super::apply::primitive;
use super::modules::ModuleRef;
use crate::compile::Result;
use crate::ir::{ConstId, DefId, Instance, LocalId, Locals, VarId};
use crate::library::{Builtin, CORE};

/// What a name means.
#[derive(Clone, Copy)]
pub enum Symbol {
    /// An operator that has a kind of node to itself, and its arity.
    Primitive(&'static str, usize),
    /// `ENABLED`, as it is written in an instance.
    Enabled(Instance),
    Native(&'static Builtin),
    Definition(DefId),
    Variable(VarId),
    Constant(ConstId),
    /// A parameter, a bound variable or a `LET` value, and its arity.
    Local(LocalId, usize),
    /// An index into the named instances.
    Instance(usize),
    ModelValue(crate::value::Name),
}

/// A name of a module.
#[derive(Clone, Copy)]
pub struct Entry {
    pub symbol: Symbol,
    pub span: Span,
    /// It is `LOCAL`.
    pub private: bool,
    /// It is a `CONSTANT` or a `VARIABLE`, whatever an instance has substituted for it.
    pub declared: bool,
}

impl Entry {
    pub fn defined(symbol: Symbol, span: Span, private: bool) -> Self {
        Self { symbol, span, private, declared: false }
    }
}

/// Names in order of definition.
#[derive(Default)]
pub struct Table<'a> {
    pub entries: Vec<(&'a str, Entry)>,
    positions: FxHashMap<&'a str, usize>,
}

impl<'a> Table<'a> {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub fn get(&self, name: &str) -> Option<Entry> {
        self.position(name).map(|position| self.entries[position].1)
    }

    /// Adds a name. If it is there already, the first meaning stays and is returned.
    pub fn add(&mut self, name: &'a str, entry: Entry) -> Option<Entry> {
        let position = *self.positions.entry(name).or_insert(self.entries.len());
        let Some((_, first)) = self.entries.get_mut(position) else {
            self.entries.push((name, entry));
            return None;
        };
        first.private &= entry.private;
        Some(*first)
    }
}

/// One module, declared by itself or under one instance's substitution.
pub struct Scope<'a> {
    pub module: ModuleRef<'a>,
    /// An index into the contexts.
    pub context: usize,
    /// All of it is resolved, and held to every rule. That is so of the user's modules, each by itself.
    pub checked: bool,
    pub table: Table<'a>,
    pub nested: Vec<ModuleRef<'a>>,
    pub assumptions: Vec<DefId>,
}

/// A name that is bound within an expression, and the one bound before it.
pub struct Link<'a> {
    pub name: &'a str,
    pub entry: Entry,
    pub previous: Option<usize>,
}

/// What to make of a name that the spec does not define.
#[derive(Clone, Copy, PartialEq)]
pub enum Fallback {
    Nothing,
    /// An operator of the standard modules, or a model value that exists.
    Known,
    /// An operator of the standard modules, or a model value, which may be new.
    NewModelValue,
}

/// A place in a module.
#[derive(Clone, Copy)]
pub struct Env {
    pub(super) scope: usize,
    /// How many of the scope's names come before this place.
    pub(super) visible: usize,
    /// How many of its nested modules do.
    pub(super) nested: usize,
    pub(super) innermost: Option<usize>,
    /// What `@` means.
    pub(super) old: Option<LocalId>,
    pub(super) fallback: Fallback,
}

/// The operators that every module has.
fn core(name: &str, instance: Instance) -> Option<Symbol> {
    if name == "ENABLED" {
        return Some(Symbol::Enabled(instance));
    }
    primitive(name).or_else(|| CORE.iter().find(|builtin| builtin.name == name).map(Symbol::Native))
}

impl<'a> Resolver<'a> {
    /// The place after all that `scope` has declared so far.
    pub(super) fn end_of(&self, scope: usize) -> Env {
        let Scope { table, nested, .. } = &self.scopes[scope];
        Env {
            scope,
            visible: table.entries.len(),
            nested: nested.len(),
            innermost: None,
            old: None,
            fallback: Fallback::Nothing,
        }
    }

    /// `env`, and the place of each module around it.
    pub(super) fn enclosing(&self, env: Env) -> impl Iterator<Item = Env> {
        std::iter::successors(Some(env), |env| self.scopes[env.scope].module.parent)
    }

    pub(super) fn bound(&self, env: Env) -> impl Iterator<Item = &Link<'a>> {
        let link = |index: Option<usize>| index.map(|index| &self.links[index]);
        std::iter::successors(link(env.innermost), move |inner| link(inner.previous))
    }

    fn entry(&self, name: &str, env: Env) -> Option<Entry> {
        self.bound(env).find(|link| link.name == name).map(|link| link.entry).or_else(|| {
            self.enclosing(env).find_map(|env| {
                let table = &self.scopes[env.scope].table;
                table
                    .position(name)
                    .filter(|&position| position < env.visible)
                    .map(|position| table.entries[position].1)
            })
        })
    }

    /// What `name` means at `env`, if anything.
    pub fn find(&self, name: &str, env: Env) -> Option<Symbol> {
        self.entry(name, env).map(|entry| entry.symbol).or_else(|| core(name, self.instance(env)))
    }

    /// TLA+ has no shadowing: a name can only be introduced where it has no meaning yet.
    pub(super) fn refuse_taken(&self, name: &Name, env: Env) -> Result<()> {
        if !self.scopes[env.scope].checked && env.fallback == Fallback::Nothing {
            return Ok(());
        }
        if let Some(first) = self.entry(&name.text, env) {
            return Err(self.taken(&name.text, name.span, first));
        }
        match core(&name.text, self.instance(env)) {
            Some(_) => {
                Err(Diagnostic::at(name.span, format!("`{}` is part of TLA+ and cannot be redefined", name.text)))
            }
            None => Ok(()),
        }
    }

    pub(super) fn taken(&self, name: &str, span: Span, first: Entry) -> Diagnostic {
        let verb = match first.symbol {
            _ if first.declared => "declared",
            Symbol::Local(local, _) if !self.value_texts.contains_key(&local) => "bound",
            _ => "defined",
        };
        Diagnostic::at(span, format!("`{name}` is already {verb}, {}", self.place(first.span)))
            .with_help("a name cannot be used again where its first meaning is in scope: rename one of them")
    }

    /// Where `span` is, in words.
    pub(super) fn place(&self, span: Span) -> String {
        match self.files.all.iter().find(|file| file.builtin && file.module.span.file == span.file) {
            Some(file) => format!("in the module {}", file.module.name.text),
            None => format!("at {}:{}", self.sources.path(span.file), self.sources.line_column(span).0),
        }
    }

    /// `env` with one more name.
    pub(super) fn bind(&mut self, name: &'a Name, symbol: Symbol, env: Env) -> Result<Env> {
        self.refuse_taken(name, env)?;
        self.links.push(Link {
            name: &name.text,
            entry: Entry::defined(symbol, name.span, true),
            previous: env.innermost,
        });
        Ok(Env { innermost: Some(self.links.len() - 1), ..env })
    }

    /// A new frame for `names`.
    pub(super) fn frame(&mut self, names: impl IntoIterator<Item = &'a Name>) -> Locals {
        self.draft.frame(names.into_iter().map(|name| (name.text.as_str(), name.span)))
    }

    /// `env` with each name, which has the arity given, bound to its slot of `locals`.
    pub(super) fn bind_frame(
        &mut self,
        locals: Locals,
        names: impl IntoIterator<Item = (&'a Name, usize)>,
        env: Env,
    ) -> Result<Env> {
        locals
            .iter()
            .zip(names)
            .try_fold(env, |env, (local, (name, arity))| self.bind(name, Symbol::Local(local, arity), env))
    }

    /// A new frame for `names`, which are plain values, and `env` with them bound.
    pub(super) fn bind_values(
        &mut self,
        names: impl IntoIterator<Item = &'a Name> + Clone,
        env: Env,
    ) -> Result<(Locals, Env)> {
        let locals = self.frame(names.clone());
        Ok((locals, self.bind_frame(locals, names.into_iter().map(|name| (name, 0)), env)?))
    }
}
