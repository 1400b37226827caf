//! The values in an expression that are worth showing.

use super::{Basis, Fact, Part, path_text};
use crate::eval::{Env, Eval};
use crate::ir::{Expr, Kind};
use crate::limits::with_stack;
use crate::value::Value;

/// How many facts are kept, and how many nodes are visited for them.
const FACTS: usize = 12;
const NODES: u32 = 400;
/// How many characters of an argument are shown.
const ARGUMENT: usize = 40;

/// The values in an expression, and then those in the definitions that it uses.
pub(super) fn of(eval: &Eval, expr: Expr, env: &Env) -> Vec<Fact> {
    let mut collector = Collector { facts: Vec::new(), budget: NODES, root: expr };
    collector.visit(eval, expr, env, Context { direct: true, in_scope: true, primed: false });
    collector.facts.sort_by_key(|fact| !fact.direct);
    collector.facts.truncate(FACTS);
    collector.facts
}

/// A call with the values of its arguments, such as `Lock(t1, p3)`.
pub(crate) fn call_text(eval: &Eval, call: Expr, env: &Env) -> Option<String> {
    let (Kind::Call(_, args) | Kind::CallLocal(_, args)) = &call.kind else { return None };
    let name = &eval.model.spec.definition(Eval::callee(call, env)?.0).name;
    let argument =
        |arg: &Expr| eval.lazy_value(arg, env).map_or_else(|_| text(eval, arg), |arg| arg.abridged(ARGUMENT));
    let args: Vec<_> = args.iter().map(argument).collect();
    Some(if args.is_empty() { name.clone() } else { format!("{name}({})", args.join(", ")) })
}

/// An expression as it is written, on one line.
fn text(eval: &Eval, expr: Expr) -> String {
    eval.model.spec.sources.snippet(expr.span).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The part of the state that an expression stands for.
pub(super) fn part(eval: &Eval, expr: Expr, env: &Env) -> Option<Part> {
    let (expr, env) = env.resolve(expr);
    let (whole, key) = match &expr.kind {
        Kind::Variable(variable) => return Some(Part { variable: *variable, path: Vec::new(), member: None }),
        Kind::Apply(function, key) => (*function, eval.value(key, env).ok()?),
        Kind::Builtin(builtin, args) if builtin.name == "Head" => (args[0], Value::Int(1)),
        _ => return None,
    };
    let mut part = with_stack(|| part(eval, whole, env))?;
    part.path.push(key);
    Some(part)
}

pub(super) fn part_text(eval: &Eval, part: &Part) -> String {
    path_text(eval.model.spec.variables[part.variable.0 as usize].name.text(), &part.path)
}

#[derive(Clone, Copy)]
struct Context {
    /// In the expression itself.
    direct: bool,
    /// In the same definition, so that its bound variables mean something to the reader.
    in_scope: bool,
    primed: bool,
}

struct Collector {
    facts: Vec<Fact>,
    budget: u32,
    root: Expr,
}

impl Collector {
    fn add(&mut self, name: String, value: Value, basis: Basis, context: Context) {
        let (name, basis) = match basis {
            Basis::State(_) | Basis::Derived if context.primed => (name + "'", Basis::Derived),
            basis => (name, basis),
        };
        // `NoThread = NoThread` says nothing.
        if value.abridged(name.len() + 3).trim_matches('"') == name {
            return;
        }
        match self.facts.iter_mut().find(|fact| fact.name == name) {
            Some(known) => known.direct |= context.direct,
            None => self.facts.push(Fact { name, value, basis, direct: context.direct }),
        }
    }

    fn visit(&mut self, eval: &Eval, expr: Expr, env: &Env, context: Context) {
        let Some(budget) = self.budget.checked_sub(1) else { return };
        self.budget = budget;
        let spec = eval.model.spec;
        let inner = Context { direct: false, ..context };
        let value = || eval.lazy_value(expr, env).ok();
        let shown = context.direct && !std::ptr::eq(expr, self.root) && !spec.is_builtin(expr.span);
        if let Some(part) = part(eval, expr, env)
            && let Some(value) = value()
        {
            return self.add(part_text(eval, &part), value, Basis::State(part), context);
        }
        match &expr.kind {
            Kind::Constant(constant) => {
                let name = spec.constants[constant.0 as usize].name.text().to_owned();
                value()
                    .into_iter()
                    .for_each(|value| self.add(name.clone(), value, Basis::Constant(*constant), context));
            }
            Kind::Local(local) => {
                let alias = env.alias(*local);
                let defined = alias.filter(|(_, scope)| scope.alias(*local).is_some());
                if let Some(value) = value().filter(|_| context.in_scope || defined.is_some()) {
                    let basis = defined.map_or(Basis::Derived, |(body, _)| Basis::Let(body.span));
                    self.add(spec.locals[local.0 as usize].name.text().to_owned(), value, basis, context);
                }
                let inner = Context { in_scope: context.in_scope && defined.is_some(), ..inner };
                alias.into_iter().for_each(|(body, scope)| self.visit(eval, body, scope, inner));
            }
            Kind::Once(_, body) => self.visit(eval, body, env, context),
            Kind::Prime(body) => self.visit(&eval.primed(), body, env, Context { primed: true, ..context }),
            Kind::Call(..) | Kind::CallLocal(..) => {
                if shown && let Some((name, value)) = call_text(eval, expr, env).zip(value()) {
                    self.add(name, value, Basis::Derived, context);
                }
                let inner = Context { in_scope: false, ..inner };
                let _ = eval.unfold(expr, env, |body, env| self.visit(eval, body, env, inner));
            }
            Kind::Let(..) => drop(eval.unfold(expr, env, |body, env| self.visit(eval, body, env, context))),
            Kind::If(test, ..) if let Ok(arm) = eval.arm(expr, env) => {
                [*test, arm].into_iter().for_each(|part| self.visit(eval, part, env, context));
            }
            Kind::In(member, set)
                if let (Some(part), Ok(value), false) =
                    (part(eval, set, env), eval.value(member, env), context.primed)
                    && let Ok(holds) = eval.truth(expr, env) =>
            {
                self.visit(eval, member, env, context);
                let name = format!("({} \\in {})", value.abridged(ARGUMENT), part_text(eval, &part));
                self.add(name, holds.into(), Basis::State(Part { member: Some(value), ..part }), inner);
                self.visit(eval, set, env, inner);
            }
            // What a field or a size is taken from may be large, and matters less.
            Kind::Apply(..) | Kind::Builtin(..)
                if is_projection(expr)
                    && let Some(value) = value() =>
            {
                if shown {
                    self.add(text(eval, expr), value, Basis::Derived, context);
                }
                let context = if shown { inner } else { context };
                expr.kind.for_each_child(|child| self.visit(eval, child, env, context));
            }
            kind => kind.for_each_child(|child| self.visit(eval, child, env, context)),
        }
    }
}

fn is_projection(expr: Expr) -> bool {
    !matches!(&expr.kind, Kind::Builtin(_, args) if args.len() != 1)
}
