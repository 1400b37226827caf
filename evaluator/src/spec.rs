//! A compiled spec: its modules and its cfg, with every name resolved.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use tlatrace_parser::{Diagnostic, FileId, Sources, Span};

pub use crate::compile::{check_file, compile};
use crate::ir::{ConstId, DefId, Definition, Expr, Kind, Local, LocalId, VarId};
use crate::library::{Builtin, Effect, Role};
use crate::suggest::nearest;
use crate::value::{Name, Names};

/// Which model is meant.
#[derive(Clone, Debug, Default)]
pub struct SpecOptions {
    /// The root module. Without one, Integers, Sequences, FiniteSets, Bags and TLC are in scope.
    pub path: Option<PathBuf>,
    /// The cfg.
    pub config: ConfigChoice,
    /// Each `NAME=EXPR`. They beat the cfg.
    pub constants: Vec<String>,
    /// The initial predicate, instead of the cfg's.
    pub init: Option<String>,
    /// The next-state action, instead of the cfg's.
    pub next: Option<String>,
    /// Invariants beyond the cfg's.
    pub invariants: Vec<String>,
    /// What `SPECIFICATION` says besides `Init`, `Next` and liveness, such as `\A k \in S : []P(k)`, is a property.
    pub whole_specification: bool,
    /// Folders to search for modules, after the root's own.
    pub libs: Vec<PathBuf>,
    /// What a log's `null` may mean.
    pub nulls: Vec<String>,
    /// A constant expression to compile in the root module's scope.
    pub expression: Option<String>,
    /// Files in memory, which are looked at before the disk.
    pub files: Vec<(PathBuf, String)>,
}

/// Where the cfg is.
#[derive(Clone, Debug, Default)]
pub enum ConfigChoice {
    /// `SPEC.cfg` beside the root module, if there is one.
    #[default]
    Beside,
    /// This file.
    File(PathBuf),
    /// There is none.
    None,
}

/// Why a spec does not compile.
#[derive(Debug)]
pub struct SpecError {
    /// What is wrong, and where.
    pub diagnostic: Diagnostic,
    /// The files that it points into.
    pub sources: Sources,
    /// The fault is in the cfg or a flag, not in a module.
    pub in_config: bool,
}

impl fmt::Display for SpecError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(span) = self.diagnostic.span {
            let (line, column) = self.sources.line_column(span);
            write!(formatter, "{}:{line}:{column}: ", self.sources.path(span.file))?;
        }
        self.diagnostic.fmt(formatter)
    }
}

impl std::error::Error for SpecError {}

/// A `VARIABLE` of the root module.
#[derive(Clone, Debug)]
pub struct Variable {
    /// What it is called.
    pub name: Name,
    /// Where it is declared.
    pub span: Span,
}

/// A `CONSTANT` of the root module that takes no arguments. One that does is a definition.
#[derive(Clone, Debug)]
pub struct Constant {
    /// What it is called.
    pub name: Name,
    /// Where it is declared.
    pub span: Span,
    /// Its value, whose span is the place that set it. Without one, a log's header must set it.
    pub value: Option<Expr>,
}

/// An assumption, or an entry of the cfg.
#[derive(Clone, Debug)]
pub struct Formula {
    /// What reports call it.
    pub name: String,
    /// What must hold.
    pub expr: Expr,
}

/// One conjunct of a `PROPERTY`.
#[derive(Clone, Debug)]
pub struct Property {
    /// The name in the cfg.
    pub name: String,
    /// When `expr` must hold.
    pub part: Part,
    /// It only says what happens eventually. Another `Part::Temporal` may be refuted by a finite run.
    pub is_liveness: bool,
    /// What must hold.
    pub expr: Expr,
}

/// The kinds of conjunct of a temporal formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A state predicate `P`, which speaks of the first state.
    Initial,
    /// The `P` of `[]P`.
    Always,
    /// The `[A]_v` of `[][A]_v`.
    Step,
    /// Any other formula, whole.
    Temporal,
}

/// A compiled spec. It lives until the process ends, as its nodes do.
#[derive(Clone)]
pub struct Spec {
    /// The root module's name.
    pub name: String,
    /// Every file that a span may point into.
    pub sources: Sources,
    /// The strings and model values of the spec and the cfg.
    pub names: &'static Names,
    /// The variables, in order of declaration.
    pub variables: Vec<Variable>,
    /// The constants, in order of declaration.
    pub constants: Vec<Constant>,
    /// Every definition that the root module can name or reach.
    pub definitions: Vec<Definition>,
    /// Every parameter, bound variable and `LET` value.
    pub locals: Vec<Local>,
    /// One more than the highest node id.
    pub node_count: u32,
    /// One more than the highest number of a `Once`.
    pub once_count: u32,
    /// The `ASSUME`s of the root module and of those that it extends. As in TLC, an instance's are not among them.
    pub assumptions: Vec<Formula>,
    /// The initial predicate: a call, where it has a name.
    pub init: Option<Expr>,
    /// The next-state action: a call, where it has a name.
    pub next: Option<Expr>,
    /// Neither the cfg nor a flag names a behaviour, so `init` and `next` are only the defaults, which TLC would not run.
    pub default_behaviour: bool,
    /// The other temporal conjuncts of `SPECIFICATION`.
    pub fairness: Vec<Expr>,
    /// `INVARIANT`s and `--invariant`s.
    pub invariants: Vec<Formula>,
    /// The conjuncts of each `PROPERTY`.
    pub properties: Vec<Property>,
    /// `CONSTRAINT`s.
    pub constraints: Vec<Formula>,
    /// `ACTION_CONSTRAINT`s.
    pub action_constraints: Vec<Formula>,
    /// `POSTCONDITION`s.
    pub postconditions: Vec<Formula>,
    /// `VIEW`.
    pub view: Option<Expr>,
    /// `SYMMETRY`.
    pub symmetry: Option<Expr>,
    /// `ALIAS`.
    pub alias: Option<Expr>,
    /// `CHECK_DEADLOCK`.
    pub check_deadlock: bool,
    /// Each `--null`, or else the cfg's only self-named model value.
    pub nulls: Vec<Expr>,
    /// [`SpecOptions::expression`], compiled.
    pub expression: Option<Expr>,
    /// The user's modules.
    pub modules: Vec<Span>,
    /// The entries of the cfg and the flags that replace a definition, in the order in which they apply.
    pub replacements: Vec<Span>,
    pub(crate) operators: BTreeMap<String, DefId>,
    pub(crate) builtin_files: Vec<FileId>,
}

impl Spec {
    /// Whether an expression may use one of some locals, outside the parts that are `exempt`.
    pub(crate) fn may_use(
        &self,
        expr: Expr,
        is_sought: &dyn Fn(LocalId) -> bool,
        exempt: &mut dyn FnMut(Expr) -> bool,
    ) -> bool {
        // Nodes are shared, so a walk could take exponential time.
        const MAX_VISITED: usize = 2000;
        let (mut open, mut visited) = (vec![expr], 0);
        while let Some(expr) = open.pop() {
            visited += 1;
            match expr.kind {
                _ if visited > MAX_VISITED => return true,
                _ if exempt(expr) => {}
                Kind::Local(local) | Kind::CallLocal(local, _) if is_sought(local) => return true,
                Kind::Call(called, _) | Kind::Operator(called) if self.definition(called).outer.is_some() => {
                    return true;
                }
                _ => expr.kind.for_each_child(|child| open.push(child)),
            }
        }
        false
    }

    /// The definition with this id.
    #[inline]
    pub fn definition(&self, id: DefId) -> &Definition {
        &self.definitions[id.0 as usize]
    }

    /// The variable with this name.
    pub fn variable(&self, name: &str) -> Option<VarId> {
        self.variables.iter().position(|variable| variable.name.text() == name).map(|index| VarId(index as u32))
    }

    /// The constant with this name.
    pub fn constant(&self, name: &str) -> Option<ConstId> {
        self.constants.iter().position(|constant| constant.name.text() == name).map(|index| ConstId(index as u32))
    }

    /// The operator that a log means by `Op` or `Inst!Op`. The name of the instance may be left out if only one fits.
    pub fn operator(&self, name: &str) -> Result<DefId, String> {
        if let Some(&id) = self.operators.get(name) {
            return Ok(id);
        }
        let suffix = format!("!{name}");
        let fitting: Vec<_> = self.operators.iter().filter(|(full, _)| full.ends_with(&suffix)).collect();
        match fitting.first() {
            Some(&(_, id)) if fitting.iter().all(|&(_, other)| other == id) => Ok(*id),
            Some(_) => {
                let choices: Vec<_> = fitting.iter().map(|(full, _)| format!("`{full}`")).collect();
                Err(format!("`{name}` is ambiguous: it may be {}", choices.join(" or ")))
            }
            None => {
                let known = self.operators.keys().flat_map(|full| full.rsplit('!').take(1).chain([full.as_str()]));
                let hint = nearest(name, known).map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
                Err(format!("{} defines no operator `{name}`{hint}", self.name))
            }
        }
    }

    /// Whether checking a log may draw at random or use a register, and so change what the next log would meet.
    pub fn keeps_state(&self) -> bool {
        let mut open: Vec<Expr> = self.init.into_iter().chain(self.next).collect();
        open.extend(self.assumptions.iter().chain(&self.invariants).map(|formula| formula.expr));
        open.extend(self.properties.iter().map(|property| property.expr));
        open.extend(self.constants.iter().filter_map(|constant| constant.value));
        self.reachable(open).any(|expr| {
            matches!(
                expr.kind,
                Kind::Builtin(
                    Builtin { role: Role::RandomElement | Role::RandomSets, .. }
                        | Builtin { effect: Effect::Always, .. },
                    _
                )
            )
        })
    }

    /// The variables that an expression mentions, through the definitions that it uses.
    pub(crate) fn variables_in(&self, expr: Expr) -> BTreeSet<VarId> {
        let mentioned = |expr: Expr| match &expr.kind {
            Kind::Variable(variable) => std::slice::from_ref(variable),
            Kind::Keep(variables) => variables,
            _ => &[],
        };
        self.reachable(vec![expr]).flat_map(mentioned).copied().collect()
    }

    /// Each node of some expressions and of the definitions that they use, once.
    fn reachable(&self, mut open: Vec<Expr>) -> impl Iterator<Item = Expr> {
        let mut seen = FxHashSet::default();
        std::iter::from_fn(move || {
            let expr = std::iter::from_fn(|| open.pop()).find(|&expr| seen.insert(std::ptr::from_ref(expr)))?;
            if let Kind::Call(id, _) | Kind::Operator(id) = expr.kind {
                open.push(self.definition(id).body);
            }
            expr.kind.for_each_child(|child| open.push(child));
            Some(expr)
        })
    }

    /// Whether `span` is in a built-in module, not in one of the user's files.
    pub fn is_builtin(&self, span: Span) -> bool {
        self.builtin_files.contains(&span.file)
    }
}
