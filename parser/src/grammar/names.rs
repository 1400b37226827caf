//! Uses of names: calls, their arguments, `!` selectors and labels.

use nom::Parser;

use super::binders::unbounded_names;
use super::operators::{application, expression};
use super::primary::{body, is_bullet, starts_expression};
use crate::Diagnostic;
use crate::ast::{Expr, ExprKind, Name, Selector};
use crate::input::{Input, Outcome, bracketed, commas, fail, identifier, nested};
use crate::lexer::Kind;
use crate::symbols::Fixity;

type Arguments<'a> = fn(Input<'a>) -> Outcome<'a, Vec<Expr>>;

/// The name or operator symbol that is next, with its arguments and selectors.
pub fn reference(input: Input) -> Outcome<ExprKind> {
    path(input, arguments)
}

/// As [`reference()`], where `arguments` reads the arguments of each name.
pub fn path<'a>(input: Input<'a>, arguments: Arguments<'a>) -> Outcome<'a, ExprKind> {
    let (input, name) = input.take_name();
    let (mut input, args) = arguments(input)?;
    if !input.at("!") {
        return Ok((input, application(name, args)));
    }
    let mut selectors = vec![Selector::Name { name, args }];
    while let Some(next) = input.after("!") {
        if next.at("=") && next.peek().span.start == input.peek().span.end && !next.skip().at("(") {
            return fail(
                Diagnostic::at(next.skip().since(input), "`!=` is not an operator").with_help("write `/=` or `#`"),
            );
        }
        let (rest, selector) = selector(next, arguments)?;
        selectors.push(selector);
        input = rest;
    }
    Ok((input, ExprKind::Path(selectors)))
}

fn selector<'a>(input: Input<'a>, arguments: Arguments<'a>) -> Outcome<'a, Selector> {
    let (token, rest) = (input.peek(), input.skip());
    match (token.kind, token.text) {
        (Kind::Identifier | Kind::Operator(_), _) => {
            let (rest, name) = input.take_name();
            arguments(rest).map(|(rest, args)| (rest, Selector::Name { name, args }))
        }
        (Kind::Number, digits) => match digits.parse() {
            Ok(index) => Ok((rest, Selector::Operand(index, token.span))),
            Err(_) => fail(input.unexpected("an operand's position")),
        },
        (_, "<<") => Ok((rest, Selector::Left(token.span))),
        (_, ">>") => Ok((rest, Selector::Right(token.span))),
        (_, ":") => Ok((rest, Selector::Colon(token.span))),
        (_, "@") => Ok((rest, Selector::At(token.span))),
        (_, "(") => bracketed(input, argument, ")").map(|(rest, args)| (rest, Selector::Args(args, rest.since(input)))),
        _ => fail(input.unexpected("a name or a selector after `!`")),
    }
}

/// `(a, b)`, or nothing.
pub fn arguments(input: Input) -> Outcome<Vec<Expr>> {
    if input.at("(") { bracketed(input, argument, ")") } else { Ok((input, Vec::new())) }
}

/// An expression, a `LAMBDA`, or an operator symbol on its own.
pub fn argument(input: Input) -> Outcome<Expr> {
    let (rest, kind) = if let Some(rest) = input.after("LAMBDA") {
        let (rest, (params, body)) = nested(rest, |rest| (commas(identifier), body).parse(rest))?;
        (rest, ExprKind::Lambda { params, body })
    } else if is_bare_operator(input) {
        let (rest, name) = input.take_name();
        (rest, ExprKind::Apply { name, args: Vec::new() })
    } else {
        return expression(input);
    };
    Ok((rest, Expr { kind, span: rest.since(input) }))
}

fn is_bare_operator(input: Input) -> bool {
    let (token, rest) = (input.peek(), input.skip());
    match token.kind {
        Kind::Operator(operator) if operator.fixity == Fixity::Prefix || token.text == "-" || is_bullet(token) => {
            !starts_expression(rest)
        }
        Kind::Operator(_) => !rest.at("(") && !rest.at("!"),
        _ => false,
    }
}

/// `name ::` or `name(x, y) ::`, if that is next.
pub fn label(input: Input) -> Option<(Input, (Name, Vec<Name>))> {
    let open = input.at_identifier().then(|| input.skip())?;
    let (rest, params) = match open.after("(") {
        Some(names) => (unbounded_names(names)?.after(")")?.after("::")?, commas(identifier)(names).ok()?.1),
        None => (open.after("::")?, Vec::new()),
    };
    Some((rest, (input.take_name().1, params)))
}
