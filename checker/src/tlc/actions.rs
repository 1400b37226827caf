//! The named actions that a formula is made of. The search records none: they are found again for a counterexample.

use std::fmt;
use std::path::Path;

use tlatrace_evaluator::eval::{Env, Eval, Spare};
use tlatrace_evaluator::ir::{Expr, Kind, Level, LocalId};
use tlatrace_evaluator::library::record;
use tlatrace_evaluator::limits::with_stack;
use tlatrace_evaluator::model::Model;
use tlatrace_evaluator::spec::Spec;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::value::{Name, Names, Value};
use tlatrace_parser::Span;

/// How many characters of an argument are shown.
const SHOWN: usize = 200;

/// A call of an operator.
#[derive(Clone)]
pub struct Action {
    name: String,
    span: Span,
    arguments: Vec<(Name, Value)>,
}

/// Looks at one alternative of a formula, and says whether it is the one sought.
type Visit<'a> = dyn FnMut(&Action, Expr, &Env) -> bool + 'a;

impl Action {
    pub const UNNAMED: &str = "UnnamedAction";

    pub fn new(name: &str, span: Span) -> Self {
        Action { name: name.to_owned(), span, arguments: Vec::new() }
    }

    /// A whole formula. If it is a call, it is at the definition's body.
    pub fn named(spec: &Spec, name: &str, formula: Expr) -> Self {
        let called = Eval::callee(formula, &Env::ROOT).map(|(called, _)| spec.definition(called).body);
        Action::new(name, called.unwrap_or(formula).span)
    }

    pub fn unnamed(spec: &Spec, formula: Expr) -> Self {
        let called = Eval::callee(formula, &Env::ROOT).map(|(called, _)| spec.definition(called).name.as_str());
        Action::named(spec, called.unwrap_or(Self::UNNAMED), formula)
    }

    /// The alternatives of a formula, as far as they can be told apart without a state.
    pub fn all(model: &Model, formula: Expr) -> Vec<Action> {
        let mut all = Vec::new();
        let eval = Eval::new(model, None, None);
        Action::unnamed(model.spec, formula).split(model.spec, &eval, formula, &Env::ROOT, &mut |action, _, _| {
            all.push(action.clone());
            false
        });
        all
    }

    /// The first alternative of a formula that is true of a state or of a step.
    pub fn taken(model: &Model, formula: Expr, from: &State, to: Option<&State>) -> Action {
        let eval = Eval::new(model, Some(from), to.map(|to| &**to));
        let whole = Action::unnamed(model.spec, formula);
        let mut taken = None;
        whole.split(model.spec, &eval, formula, &Env::ROOT, &mut |action, expr, env| {
            let holds = matches!(eval.truth(expr, env), Ok(true));
            if holds {
                taken = Some(action.clone());
            }
            holds
        });
        taken.unwrap_or(whole)
    }

    /// Visits the alternatives of `expr`, which is part of this action. What cannot be taken apart is visited whole.
    fn split(&self, spec: &Spec, eval: &Eval, expr: Expr, env: &Env, visit: &mut Visit) -> bool {
        let found = with_stack(|| match &expr.kind {
            Kind::Or(parts) => Some(parts.iter().any(|part| self.split(spec, eval, part, env, visit))),
            Kind::Exists(binder, body) => {
                let found = eval.find(binder, env, |env| Ok(self.split(spec, eval, body, env, visit)));
                found.ok().map(|member| member.is_some())
            }
            Kind::If(..) | Kind::Case(..) => {
                eval.arm(expr, env).ok().filter(|arm| is_choice(arm)).map(|arm| self.split(spec, eval, arm, env, visit))
            }
            // Where a conjunction assigns nothing itself, a choice inside it has the more telling name.
            Kind::And(parts) if !parts.iter().any(|part| assigns(part)) => Some(
                visit(self, expr, env) && {
                    let mut choices = parts.iter().filter(|part| part.level == Level::Action && is_choice(part));
                    choices.any(|part| self.split(spec, eval, part, env, visit));
                    true
                },
            ),
            _ if Eval::can_unfold(expr, env) => {
                let called = Eval::callee(expr, env).map(|(called, _)| spec.definition(called));
                let inside = |body: Expr, env: &Env| {
                    let Some(called) = called else { return self.split(spec, eval, body, env, visit) };
                    let argument = |local: LocalId| {
                        let value = eval.local_view(local, env, &Spare::default()).cloned().ok()?;
                        Some((spec.locals[local.0 as usize].name, value))
                    };
                    let arguments = called.parameters.iter().filter_map(argument).collect();
                    Action { arguments, ..Action::new(&called.name, body.span) }.split(spec, eval, body, env, visit)
                };
                eval.unfold(expr, env, inside).ok()
            }
            _ => None,
        });
        found.unwrap_or_else(|| visit(self, expr, env))
    }

    /// The record that TLC gives for an action.
    pub fn value(&self, spec: &Spec) -> Value {
        let names = spec.names;
        let (name, location) = (names.string(&self.name), self.location(spec).value(names));
        if self.arguments.is_empty() {
            return record(names, [("name", name), ("location", location)]);
        }
        let context: Vec<_> =
            self.arguments.iter().map(|(name, value)| (names.string(name.text()), value.clone())).collect();
        let parameters = Value::tuple(context.iter().map(|(name, _)| name.clone()));
        let context = Value::from_entries(context);
        record(names, [("name", name), ("location", location), ("context", context), ("parameters", parameters)])
    }

    pub fn location<'a>(&self, spec: &'a Spec) -> Location<'a> {
        Location::of(spec, self.span)
    }

    /// The call and where it is defined.
    pub fn text(&self, spec: &Spec) -> String {
        let arguments: Vec<_> = self.arguments.iter().map(|(_, value)| value.abridged(SHOWN)).collect();
        let arguments = if arguments.is_empty() { String::new() } else { format!("({})", arguments.join(",")) };
        format!("<{}{arguments} {}>", self.name, self.location(spec))
    }
}

fn is_choice(expr: Expr) -> bool {
    matches!(expr.kind, Kind::Or(_) | Kind::Exists(..))
}

fn assigns(expr: Expr) -> bool {
    expr.level == Level::Action && matches!(expr.kind, Kind::Equal(..) | Kind::In(..) | Kind::Keep(_))
}

/// A place in a module as TLC gives it: the line and the column of its first and its last character.
pub struct Location<'a> {
    pub module: &'a str,
    pub begin: (usize, usize),
    pub end: (usize, usize),
}

impl<'a> Location<'a> {
    fn of(spec: &'a Spec, span: Span) -> Self {
        let path = spec.sources.path(span.file);
        let (line, column) = spec.sources.line_column(Span { start: span.end, ..span });
        Location {
            module: Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or(path),
            begin: spec.sources.line_column(span),
            end: (line, column - 1),
        }
    }

    pub fn value(&self, names: &Names) -> Value {
        let fields = [
            ("beginLine", self.begin.0.into()),
            ("beginColumn", self.begin.1.into()),
            ("endLine", self.end.0.into()),
            ("endColumn", self.end.1.into()),
            ("module", names.string(self.module)),
        ];
        record(names, fields)
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Location { module, begin, end } = self;
        write!(formatter, "line {}, col {} to line {}, col {} of module {module}", begin.0, begin.1, end.0, end.1)
    }
}
