//! A spec whose names are resolved, before levels are known and constants are folded.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use tlatrace_parser::{Diagnostic, Span};

use crate::ir::{DefId, Expr, Kind, Level, Local, LocalId, Locals, Node};
use crate::spec::{Constant, Variable};
use crate::value::{Name, Names, Value};

/// A definition, whose body is resolved only once something needs it.
pub struct DraftDefinition {
    pub name: String,
    /// The place and the name that define it. Every instance of one definition has the same.
    pub source: (Span, Name),
    pub parameters: Locals,
    pub body: Option<Expr>,
    /// It is what an instance exports, and the instance itself calls the original. A cfg may override either.
    pub exported_copy: bool,
}

/// An expression whose level is limited by the place that it is in.
pub struct LevelCheck {
    pub expr: Expr,
    pub limit: Level,
    /// The subject of the error message.
    pub what: String,
}

/// The nodes of a draft have the IR's form, but their `level` and `impure` mean nothing.
#[derive(Default)]
pub struct Draft {
    pub names: Names,
    pub variables: Vec<Variable>,
    pub constants: Vec<Constant>,
    pub definitions: Vec<DraftDefinition>,
    pub locals: Vec<Local>,
    /// What each `LET` value stands for.
    pub values: FxHashMap<LocalId, Expr>,
    /// The ids of the `Unsupported` nodes that are temporal formulas.
    pub temporal: FxHashSet<u32>,
    pub checks: Vec<LevelCheck>,
    /// Each `f[a, b, ...]`: the function, the number of arguments, and the place.
    pub applications: Vec<(Expr, usize, Span)>,
    /// The operators that `RECURSIVE` declares.
    pub recursive: Vec<DefId>,
    node_count: Cell<u32>,
}

impl Draft {
    pub fn new(names: Names) -> Self {
        Self { names, ..Self::default() }
    }

    pub fn node(&self, kind: Kind, span: Span) -> Expr {
        let id = self.node_count.replace(self.node_count.get() + 1);
        Box::leak(Box::new(Node { kind, span, id, level: Level::Constant, impure: false }))
    }

    pub fn node_count(&self) -> usize {
        self.node_count.get() as usize
    }

    pub fn string(&mut self, text: &str) -> Value {
        Value::Name(self.names.intern(text))
    }

    /// A new frame. Frames are numbered from the outside in, so the innermost of several has the highest ids.
    pub fn frame<'n>(&mut self, names: impl IntoIterator<Item = (&'n str, Span)>) -> Locals {
        let first = self.locals.len();
        for (name, span) in names {
            self.locals.push(Local { name: self.names.intern(name), span });
        }
        Locals { first: LocalId(first as u32), count: (self.locals.len() - first) as u32 }
    }

    /// A new frame for parameters that are not written anywhere.
    pub fn unnamed_frame(&mut self, count: usize, span: Span) -> Locals {
        let names: Vec<_> = (1..=count).map(|number| format!("_{number}")).collect();
        self.frame(names.iter().map(|name| (name.as_str(), span)))
    }

    /// A use of each local of a frame.
    pub fn uses(&self, locals: Locals, span: Span) -> Vec<Expr> {
        locals.iter().map(|local| self.node(Kind::Local(local), span)).collect()
    }

    /// `body` inside each of `frames`, the first of which is the outermost.
    pub fn within(&self, frames: Vec<Frame>, body: Expr, span: Span) -> Expr {
        let frames = frames.into_iter().rev().filter(|(locals, _)| locals.count > 0);
        frames.fold(body, |body, (locals, values)| self.node(Kind::Let(locals, values.into(), body), span))
    }

    pub fn definition(&self, id: DefId) -> &DraftDefinition {
        &self.definitions[id.0 as usize]
    }

    pub fn definition_mut(&mut self, id: DefId) -> &mut DraftDefinition {
        &mut self.definitions[id.0 as usize]
    }

    /// Refuses `f[a, b]` where `f` is defined with another number of parameters. A single one may be a tuple.
    pub fn check_applications(&self) -> Result<(), Diagnostic> {
        for &(function, given, span) in &self.applications {
            let definition = match &function.kind {
                Kind::Call(id, _) => self.definition(*id).body,
                Kind::Local(local) => self.values.get(local).copied(),
                _ => None,
            };
            if let Some(Kind::Function { binders, defined: true, .. }) = definition.map(|body| &body.kind)
                && ![1, given].contains(&binders.len())
            {
                let message = format!("this function has {} parameters, but is given {given} arguments", binders.len());
                return Err(Diagnostic::at(span, message));
            }
        }
        Ok(())
    }

    /// The body of a definition that some node mentions.
    pub fn body(&self, id: DefId) -> Expr {
        self.definition(id).body.expect("a definition is resolved once it is mentioned")
    }
}

/// The locals of a `Let`, and their values.
pub type Frame = (Locals, Vec<Expr>);
