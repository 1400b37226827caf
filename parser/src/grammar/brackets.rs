//! The forms in `{ }`, `[ ]` and `<< >>`, and the subscripts that follow some of them.

use nom::Parser;
use nom::sequence::{preceded, separated_pair, terminated};

use super::binders::{binder, bounds, starts_membership};
use super::definitions::after_brackets;
use super::names::{arguments, path};
use super::operators::{boxed, expression};
use super::primary::primary;
use crate::Diagnostic;
use crate::ast::{Access, Binder, Bound, Expr, ExprKind, Update};
use crate::input::{Failure, Input, Outcome, bracketed, closing, commas, fail, introduced, nested, symbol, word};

pub fn braces(open: Input) -> Outcome<ExprKind> {
    let inside = open.skip();
    if let Some(rest) = inside.after("}") {
        return Ok((rest, ExprKind::Set(Vec::new())));
    }
    let (input, first) = expression(inside)?;
    let (input, kind) = match input.after(":") {
        Some(input) => match as_bound(inside, first)? {
            Ok((binder, set)) => {
                let (rest, predicate) = boxed(input)?;
                (rest, ExprKind::Filter { binder, set: Box::new(set), predicate })
            }
            Err(element) => {
                let (rest, bounds) = bounds(input)?;
                (rest, ExprKind::Map { element: Box::new(element), bounds })
            }
        },
        None => {
            let (rest, others) = introduced(",", commas(expression))(input)?;
            (rest, ExprKind::Set(prepend(first, others)))
        }
    };
    Ok((closing(open, "}")(input)?.0, kind))
}

fn prepend<T>(first: T, others: Option<Vec<T>>) -> Vec<T> {
    std::iter::once(first).chain(others.into_iter().flatten()).collect()
}

/// Takes `expr`, which was parsed at `start`, apart as `x \in S`, or gives it back.
/// Only what follows it tells the two apart, and parsing it twice would take exponential time.
fn as_bound(start: Input, mut expr: Expr) -> Result<Result<(Binder, Expr), Expr>, Failure> {
    if starts_membership(start)
        && let ExprKind::Apply { name, args } = &mut expr.kind
        && name.text == "\\in"
        && let Some(set) = args.pop()
    {
        return Ok(Ok((binder(start)?.1, set)));
    }
    Ok(Err(expr))
}

pub fn squares(open: Input) -> Outcome<ExprKind> {
    let inside = open.skip();
    let fields = |separator| commas(separated_pair(word, symbol(separator), expression));
    let (input, kind) = match inside.skip().peek().text {
        "|->" if inside.peek().is_word() => fields("|->").map(ExprKind::Record).parse(inside)?,
        ":" if inside.peek().is_word() => fields(":").map(ExprKind::RecordSet).parse(inside)?,
        "," if inside.at_identifier() => {
            let (rest, bounds) = bounds(inside)?;
            function(rest, bounds)?
        }
        _ => {
            let (input, first) = expression(inside)?;
            if let Some(input) = input.after("]_") {
                let (rest, subscript) = subscript(input)?;
                return Ok((rest, ExprKind::BoxAction { action: Box::new(first), subscript }));
            }
            after_first_expression(inside, input, first)?
        }
    };
    Ok((closing(open, "]")(input)?.0, kind))
}

fn after_first_expression<'a>(inside: Input<'a>, input: Input<'a>, first: Expr) -> Outcome<'a, ExprKind> {
    if let Some(input) = input.after("EXCEPT") {
        let (rest, updates) = commas(update)(input)?;
        return Ok((rest, ExprKind::Except { base: Box::new(first), updates }));
    }
    match as_bound(inside, first)? {
        Ok((binder, set)) => {
            let (rest, others) = introduced(",", bounds)(input)?;
            function(rest, prepend(Bound { binders: vec![binder], set }, others))
        }
        Err(domain) if input.at("->") => {
            let (rest, range) = boxed(input.skip())?;
            Ok((rest, ExprKind::FunctionSet { domain: Box::new(domain), range }))
        }
        Err(_) => fail(input.unexpected("`->`, `EXCEPT` or `]_`")),
    }
}

fn function(input: Input, bounds: Vec<Bound>) -> Outcome<ExprKind> {
    let (rest, body) = preceded(symbol("|->"), boxed).parse(input)?;
    Ok((rest, ExprKind::Function { bounds, body }))
}

fn update(start: Input) -> Outcome<Update> {
    let (mut input, ()) = symbol("!")(start)?;
    let mut path = Vec::new();
    loop {
        let (rest, access) = match input.peek().text {
            "." => word.map(Access::Field).parse(input.skip())?,
            "[" => bracketed(input, expression, "]").map(|(rest, args)| (rest, Access::Index(args)))?,
            _ if path.is_empty() => return fail(input.unexpected("`[` or `.`")),
            _ => break,
        };
        path.push(access);
        input = rest;
    }
    let (rest, value) = preceded(symbol("="), expression).parse(input)?;
    Ok((rest, Update { path, value, span: rest.since(start) }))
}

pub fn angles(open: Input) -> Outcome<ExprKind> {
    if let Some(rest) = open.skip().after(">>") {
        return Ok((rest, ExprKind::Tuple(Vec::new())));
    }
    let (input, items) = commas(expression)(open.skip())?;
    if let Some(input) = input.after(">>_") {
        let Ok([action]) = <[Expr; 1]>::try_from(items) else {
            return fail(Diagnostic::at(input.since(open), "`<<A>>_v` takes one action, not a list"));
        };
        let (rest, subscript) = subscript(input)?;
        return Ok((rest, ExprKind::AngleAction { action: Box::new(action), subscript }));
    }
    Ok((closing(open, ">>")(input)?.0, ExprKind::Tuple(items)))
}

pub fn fairness(input: Input) -> Outcome<ExprKind> {
    let strong = input.at("SF_");
    let (open, subscript) = reduced(input.skip(), fairness_name)?;
    let (rest, action) = preceded(symbol("("), terminated(boxed, closing(open, ")"))).parse(open)?;
    Ok((rest, ExprKind::Fairness { strong, subscript, action }))
}

/// The name in `WF_I(x)!v(y)(A)`. The last parentheses are left, since they hold the action.
fn fairness_name(input: Input) -> Outcome<ExprKind> {
    path(input, |input| {
        let more = after_brackets(input).is_some_and(|rest| rest.at("(") || rest.at("!"));
        if more { arguments(input) } else { Ok((input, Vec::new())) }
    })
}

fn subscript(input: Input) -> Outcome<Box<Expr>> {
    reduced(input, |input| path(input, arguments))
}

/// A name or a bracketed form, which no operator extends.
fn reduced<'a>(start: Input<'a>, name: fn(Input<'a>) -> Outcome<'a, ExprKind>) -> Outcome<'a, Box<Expr>> {
    let (rest, kind) = match start.peek().text {
        "(" | "{" | "[" | "<<" => nested(start, primary)?,
        _ if start.at_identifier() => nested(start, name)?,
        _ => return fail(start.unexpected("a subscript, such as `vars` or `<<x, y>>`")),
    };
    Ok((rest, Box::new(Expr { kind, span: rest.since(start) })))
}
