//! Names with `!`: the definitions of instances, labels and subexpressions.
//!
//! A subexpression is resolved again where it is named, inside frames that give values to the names bound around it.

use tlatrace_parser::ast::{self, ExprKind, Name, Selector};
use tlatrace_parser::{Diagnostic, Span};

use super::apply::refuse_instance;
use super::definitions::{Body, Text};
use super::{Env, Resolver, Symbol};
use crate::compile::draft::Frame;
use crate::compile::syntax::{binding, bound_names, operands, selector_arguments};
use crate::compile::{Result, grow};
use crate::ir::{Expr, Kind, Locals};

/// How many subexpression names may lead one to another. More are taken to be a cycle.
const MAX_SELECTING: usize = 2 * tlatrace_parser::MAX_NESTING;

/// What the selectors so far have named.
enum Focus<'a> {
    /// An operator or an instance, with its arguments.
    Named(Symbol, &'a Name, Vec<Expr>),
    /// The whole right side of a definition.
    Body(Body<'a>, Env),
    /// The first operands of a chain `a /\ b /\ c`, which nests to the left.
    Chain(&'a [ast::Expr], fn(Box<[Expr]>) -> Kind, Env),
    /// Several operands that count as one, as the guard and the value of an arm of a `CASE` do.
    Group(Vec<&'a ast::Expr>, Env),
    Resolved(Expr),
}

/// The progress along one path.
struct Walk<'s> {
    frames: Vec<Frame>,
    /// If the path is passed as an operator: its parameters, which stand in for arguments that are not written.
    spare: &'s mut Vec<Expr>,
    /// Where the path is written.
    env: Env,
    span: Span,
}

impl Walk<'_> {
    fn names_nothing(&self) -> Diagnostic {
        Diagnostic::at(self.span, "there is no such subexpression")
    }
}

fn at(expr: &ast::Expr, env: Env) -> Focus<'_> {
    Focus::Body(Body::Operator(expr), env)
}

/// Finds the label `name` in `expr`, outside other labels, and pushes it and each expression around it onto `route`.
fn find_label<'a>(expr: &'a ast::Expr, name: &str, route: &mut Vec<&'a ast::Expr>) -> bool {
    let found = match &expr.kind {
        ExprKind::Label { name: label, .. } => label.text == name,
        _ => operands(expr)
            .into_iter()
            .chain(binding(expr).map(|(_, body)| body))
            .any(|part| grow(|| find_label(part, name, route))),
    };
    route.extend(found.then_some(expr));
    found
}

impl<'a> Resolver<'a> {
    pub(super) fn path(
        &mut self,
        selectors: &'a [Selector],
        span: Span,
        spare: &mut Vec<Expr>,
        env: Env,
    ) -> Result<Expr> {
        if self.selecting >= MAX_SELECTING {
            return Err(Diagnostic::at(span, "this subexpression is defined in terms of itself"));
        }
        self.selecting += 1;
        let resolved = self.walk(selectors, Walk { frames: Vec::new(), spare, env, span });
        self.selecting -= 1;
        resolved
    }

    fn walk(&mut self, selectors: &'a [Selector], mut walk: Walk) -> Result<Expr> {
        let [Selector::Name { name, args }, rest @ ..] = selectors else { return Err(walk.names_nothing()) };
        let symbol = self.lookup(name, true, walk.env)?;
        let mut focus = self.named(symbol, name, args, &mut walk)?;
        for selector in rest {
            focus = self.select(focus, selector, &mut walk)?;
        }
        let body = match focus {
            Focus::Named(symbol, name, arguments) => {
                refuse_instance(symbol, name)?;
                self.apply(symbol, arguments, walk.span)
            }
            Focus::Body(body, env) => {
                let parameters = self.frame([]);
                self.body(body, parameters, walk.span, env)?
            }
            Focus::Chain(all, make, env) => {
                let all = all.iter().map(|one| self.expression(one, env)).collect::<Result<_>>()?;
                self.draft.node(make(all), walk.span)
            }
            Focus::Group(..) => return Err(walk.names_nothing()),
            Focus::Resolved(expr) => expr,
        };
        Ok(self.draft.within(walk.frames, body, walk.span))
    }

    fn path_arguments(
        &mut self,
        name: &Name,
        arities: &[usize],
        args: &'a [ast::Expr],
        walk: &mut Walk,
    ) -> Result<Vec<Expr>> {
        if args.is_empty() && walk.spare.len() >= arities.len() && arities.iter().all(|&arity| arity == 0) {
            return Ok(walk.spare.drain(..arities.len()).collect());
        }
        self.arguments(name, arities, args, walk.env)
    }

    fn named(&mut self, symbol: Symbol, name: &'a Name, args: &'a [ast::Expr], walk: &mut Walk) -> Result<Focus<'a>> {
        Ok(Focus::Named(symbol, name, self.path_arguments(name, &self.arities(symbol), args, walk)?))
    }

    fn enter(&mut self, locals: Locals, values: Vec<Expr>, walk: &mut Walk) {
        self.draft.values.extend(locals.iter().zip(values.iter().copied()));
        walk.frames.push((locals, values));
    }

    fn select(&mut self, focus: Focus<'a>, selector: &'a Selector, walk: &mut Walk) -> Result<Focus<'a>> {
        match (focus, selector) {
            (Focus::Named(Symbol::Instance(index), _, arguments), Selector::Name { name, args }) => {
                walk.frames.push((self.instances[index].parameters, arguments));
                let symbol = self.member(index, name)?;
                self.named(symbol, name, args, walk)
            }
            (Focus::Named(symbol, name, arguments), _) => {
                let text = match symbol {
                    Symbol::Definition(id) => self.signatures[id.0 as usize].text,
                    Symbol::Local(local, _) => self.value_texts.get(&local).copied(),
                    _ => None,
                };
                let Some(Text { params, body, env }) = text.filter(|text| !matches!(text.body, Body::Native(..)))
                else {
                    return Err(Diagnostic::at(
                        name.span,
                        format!("`{}` is not an instance or a definition, so `!` cannot follow it", name.text),
                    ));
                };
                let (locals, env) = self.bind_parameters(params, env)?;
                self.enter(locals, arguments, walk);
                self.select(Focus::Body(body, env), selector, walk)
            }
            (focus @ (Focus::Body(Body::Unsupported(_), _) | Focus::Resolved(_)), _) | (focus, Selector::Colon(_)) => {
                Ok(focus)
            }
            (Focus::Body(Body::Operator(expr), env), Selector::Name { name, args }) => {
                self.select_name(expr, name, args, env, walk)
            }
            (Focus::Body(Body::Operator(ast::Expr { kind: ExprKind::Label { body, .. }, .. }), env), _) => {
                grow(|| self.select(at(body, env), selector, walk))
            }
            (Focus::Body(body, env), Selector::Args(..) | Selector::At(_)) => {
                let (names, body) = match body {
                    Body::Operator(expr) => binding(expr).ok_or_else(|| walk.names_nothing())?,
                    Body::Function(_, bounds, body) => (bound_names(bounds), body),
                    _ => return Err(walk.names_nothing()),
                };
                let subject = Name { text: self.sources.snippet(walk.span).to_string(), span: walk.span };
                let args = selector_arguments(selector);
                let values = self.path_arguments(&subject, &vec![0; names.len()], args, walk)?;
                let (locals, env) = self.bind_values(names, env)?;
                self.enter(locals, values, walk);
                Ok(at(body, env))
            }
            (focus, _) => {
                let mut parts = self.parts(focus, walk)?;
                let index = match *selector {
                    Selector::Operand(number, _) => number.checked_sub(1),
                    Selector::Left(_) => Some(0),
                    Selector::Right(_) if parts.len() == 2 => Some(1),
                    _ => None,
                };
                index
                    .filter(|&index| index < parts.len())
                    .map(|index| parts.swap_remove(index))
                    .ok_or_else(|| walk.names_nothing())
            }
        }
    }

    /// What `!1`, `!2` and so on select.
    fn parts(&mut self, focus: Focus<'a>, walk: &mut Walk) -> Result<Vec<Focus<'a>>> {
        let (expr, mut env) = match focus {
            Focus::Body(Body::Operator(expr), env) => (expr, env),
            Focus::Body(Body::Function(_, bounds, _), env) => {
                return Ok(bounds.iter().map(|bound| at(&bound.set, env)).collect());
            }
            Focus::Group(all, env) => return Ok(all.into_iter().map(|one| at(one, env)).collect()),
            Focus::Chain([first, last], _, env) => return Ok(vec![at(first, env), at(last, env)]),
            Focus::Chain([front @ .., last], make, env) => {
                return Ok(vec![Focus::Chain(front, make, env), at(last, env)]);
            }
            _ => return Ok(Vec::new()),
        };
        match &expr.kind {
            ExprKind::And(all) if self.is_chain(expr, all) => {
                return self.parts(Focus::Chain(all, Kind::And, env), walk);
            }
            ExprKind::Or(all) if self.is_chain(expr, all) => return self.parts(Focus::Chain(all, Kind::Or, env), walk),
            ExprKind::Case { arms, other } => {
                let arms = arms
                    .iter()
                    .map(|(guard, value)| vec![guard, value])
                    .chain(other.iter().map(|other| vec![&**other; 2]));
                return Ok(arms.map(|arm| Focus::Group(arm, env)).collect());
            }
            ExprKind::Field { record, field } => {
                let text = self.draft.string(&field.text);
                return Ok(vec![at(record, env), Focus::Resolved(self.draft.node(Kind::Literal(text), field.span))]);
            }
            ExprKind::Index { function, args } if args.len() > 1 => {
                return Ok(vec![at(function, env), Focus::Chain(args, Kind::Tuple, env)]);
            }
            ExprKind::Let { units, .. } => env = self.enter_let(units, env, walk)?,
            _ => {}
        }
        Ok(operands(expr).into_iter().map(|operand| at(operand, env)).collect())
    }

    /// Whether a conjunction or a disjunction is written between its operands, not as a bulleted list.
    fn is_chain(&self, expr: &ast::Expr, all: &[ast::Expr]) -> bool {
        let before = all.first().map_or("", |first| self.sources.snippet(Span { end: first.span.start, ..expr.span }));
        all.len() > 1 && !before.contains(['\\', '∧', '∨'])
    }

    fn enter_let(&mut self, units: &'a [ast::Unit], env: Env, walk: &mut Walk) -> Result<Env> {
        let (frame, inner) = self.let_definitions(units, env)?;
        walk.frames.push(frame);
        Ok(inner)
    }

    /// A label within `expr`, or a definition of the `LET` that `expr` is.
    fn select_name(
        &mut self,
        expr: &'a ast::Expr,
        name: &'a Name,
        args: &'a [ast::Expr],
        mut env: Env,
        walk: &mut Walk,
    ) -> Result<Focus<'a>> {
        let missing = || Diagnostic::at(name.span, format!("there is no label or LET definition `{}` here", name.text));
        let mut route = Vec::new();
        find_label(expr, &name.text, &mut route);
        let Some(ExprKind::Label { params, body, .. }) = route.first().map(|label| &label.kind) else {
            if let ExprKind::Label { body, .. } = &expr.kind {
                return grow(|| self.select_name(body, name, args, env, walk));
            }
            let ExprKind::Let { units, .. } = &expr.kind else { return Err(missing()) };
            let inner = self.enter_let(units, env, walk)?;
            let symbol =
                self.find(&name.text, inner).filter(|_| self.find(&name.text, env).is_none()).ok_or_else(missing)?;
            return self.named(symbol, name, args, walk);
        };
        let values = self.path_arguments(name, &vec![0; params.len()], args, walk)?;
        let locals;
        (locals, env) = self.bind_values(params, env)?;
        self.enter(locals, values, walk);
        for around in route.iter().rev() {
            if let ExprKind::Let { units, .. } = &around.kind {
                env = self.enter_let(units, env, walk)?;
            }
        }
        Ok(at(body, env))
    }
}
