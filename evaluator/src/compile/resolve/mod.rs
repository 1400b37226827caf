//! Syntax trees to a draft: what each name means.
//!
//! A module is first *declared*, which fills a table of its names, and the bodies of its definitions are resolved
//! later, from a queue. Each of the user's modules is declared once by itself, and then all of it is resolved, to find
//! its errors. An instance declares its module again under the substitution, and only what is needed of it is resolved.

mod apply;
mod definitions;
mod expression;
mod instances;
mod modules;
mod originals;
mod scope;
mod select;
mod unknown;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use tlatrace_parser::{Sources, ast};

use self::definitions::{Signature, Text};
pub use self::expression::integer;
use self::instances::{Context, NamedInstance};
use self::modules::ModuleRef;
pub use self::scope::{Env, Fallback, Symbol};
use self::scope::{Link, Scope};
use super::Result;
use super::draft::Draft;
use super::load::Files;
use crate::ir::{DefId, Expr, LocalId};
use crate::spec::Formula;

/// Who overrides an operator.
#[derive(Clone, Copy, PartialEq)]
pub enum Overrider {
    Config,
    Flag,
}

/// The state of name resolution.
pub struct Resolver<'a> {
    pub draft: Draft,
    files: &'a Files,
    sources: &'a Sources,
    /// The last part of each name that will be overridden.
    overridden: FxHashMap<&'a str, Overrider>,
    scopes: Vec<Scope<'a>>,
    links: Vec<Link<'a>>,
    contexts: Vec<Context<'a>>,
    instances: Vec<NamedInstance<'a>>,
    /// One for each definition of the draft.
    signatures: Vec<Signature<'a>>,
    /// The text of each `LET` value, for subexpression names.
    value_texts: FxHashMap<LocalId, Text<'a>>,
    queue: VecDeque<DefId>,
    /// Modules that have yet to be declared by themselves.
    unchecked: Vec<ModuleRef<'a>>,
    parameter_free: FxHashMap<&'a str, bool>,
    /// How many subexpression names are being resolved, one within another.
    selecting: usize,
    /// While a replacement is resolved again: each definition that it replaces, and the original that it means by it.
    originals: FxHashMap<DefId, DefId>,
    /// The operators that a `CONSTANT` declares outside any instance.
    pub operator_constants: Vec<DefId>,
}

impl<'a> Resolver<'a> {
    pub fn new(
        draft: Draft,
        files: &'a Files,
        sources: &'a Sources,
        overridden: FxHashMap<&'a str, Overrider>,
    ) -> Self {
        Self {
            draft,
            files,
            sources,
            overridden,
            scopes: Vec::new(),
            links: Vec::new(),
            contexts: vec![Context::default()],
            instances: Vec::new(),
            signatures: Vec::new(),
            value_texts: FxHashMap::default(),
            queue: VecDeque::new(),
            unchecked: Vec::new(),
            parameter_free: FxHashMap::default(),
            selecting: 0,
            originals: FxHashMap::default(),
            operator_constants: Vec::new(),
        }
    }

    /// Resolves all of the user's modules, and returns what is visible at the end of the root.
    pub fn resolve_modules(&mut self) -> Result<Env> {
        let mut modules = self.files.all.iter();
        let root = modules.next().expect("the root module is loaded first");
        let root = self.declare_alone(ModuleRef::file(root))?;
        let own = (self.draft.variables.len(), self.draft.constants.len(), self.operator_constants.len());
        self.unchecked.extend(modules.filter(|file| !file.builtin).map(ModuleRef::file));
        while let Some(module) = self.unchecked.pop() {
            self.declare_alone(module)?;
        }
        self.drain()?;
        // What the other modules declare was only needed to check them.
        self.draft.variables.truncate(own.0);
        self.draft.constants.truncate(own.1);
        self.operator_constants.truncate(own.2);
        Ok(root)
    }

    /// Resolves an expression from the command line.
    pub fn flag(&mut self, expr: &'a ast::Expr, root: Env, fallback: Fallback) -> Result<Expr> {
        self.expression(expr, Env { fallback, ..root })
    }

    /// The assumptions that TLC would check.
    pub fn assumptions(&mut self, root: Env) -> Result<Vec<Formula>> {
        let assumptions = self.scopes[root.scope].assumptions.clone();
        assumptions.iter().for_each(|&id| self.require(id));
        self.drain()?;
        let formula = |id| Formula { name: self.draft.definition(id).name.clone(), expr: self.draft.body(id) };
        Ok(assumptions.into_iter().map(formula).collect())
    }
}
