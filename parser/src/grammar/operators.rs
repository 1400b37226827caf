//! Prefix, infix and postfix operators, by their ranges of precedence.

use nom::Parser;

use super::names::label;
use super::primary::primary;
use crate::Diagnostic;
use crate::ast::{Expr, ExprKind, Name};
use crate::input::{Failure, Input, Outcome, bracketed, fail, nested, word};
use crate::lexer::{Kind, Token};
use crate::symbols::{Fixity, NEGATION, Operator};

/// An operator that is waiting for its right operand.
#[derive(Clone, Copy)]
struct Pending<'a> {
    token: &'a Token<'a>,
    operator: Operator,
}

pub fn expression(input: Input) -> Outcome<Expr> {
    operand(input, None)
}

pub fn boxed(input: Input) -> Outcome<Box<Expr>> {
    expression.map(Box::new).parse(input)
}

/// As much of an expression as binds tighter than `left`.
fn operand<'a>(input: Input<'a>, left: Option<Pending<'a>>) -> Outcome<'a, Expr> {
    nested(input, |start| {
        let (mut input, kind) = prefixed(start, left)?;
        let mut expr = Expr { kind, span: input.since(start) };
        // The operator that made `expr` in this loop: a parenthesised list or product is not extended.
        let mut last = "";
        loop {
            let token = input.peek();
            let (rest, kind) = match (token.kind, token.text) {
                (_, ".") => {
                    let (rest, field) = word(input.taller()?.skip())?;
                    (rest, ExprKind::Field { record: Box::new(expr), field })
                }
                (_, "[") => {
                    let (rest, args) = bracketed(input.taller()?, expression, "]")?;
                    (rest, ExprKind::Index { function: Box::new(expr), args })
                }
                (Kind::Operator(operator), _) if operator.fixity != Fixity::Prefix => {
                    let right = Pending { token, operator };
                    if !binds_tighter(right, left)? {
                        return Ok((input, expr));
                    }
                    suffixed(input, expr, right, last == token.text)?
                }
                _ => return Ok((input, expr)),
            };
            (input, expr, last) = (rest, Expr { kind, span: rest.since(start) }, token.text);
        }
    })
}

fn prefixed<'a>(input: Input<'a>, left: Option<Pending<'a>>) -> Outcome<'a, ExprKind> {
    let token = input.peek();
    let (text, pending) = match token.kind {
        Kind::Operator(_) if token.text == "-" => {
            // In `a * -b * c` the sign reaches no further than an operand of `*` would.
            let tighter = left.filter(|left| left.operator.low > NEGATION.high);
            ("-.", tighter.unwrap_or(Pending { token, operator: NEGATION }))
        }
        Kind::Operator(operator) if operator.fixity == Fixity::Prefix => (token.text, Pending { token, operator }),
        _ => {
            return match label(input) {
                Some((rest, (name, params))) => labelled(rest, name, params, left),
                None => primary(input),
            };
        }
    };
    let (rest, arg) = operand(input.skip(), Some(pending))?;
    Ok((rest, ExprKind::Apply { name: Name { text: text.to_owned(), span: token.span }, args: vec![arg] }))
}

fn labelled<'a>(input: Input<'a>, name: Name, params: Vec<Name>, left: Option<Pending<'a>>) -> Outcome<'a, ExprKind> {
    let (rest, body) = operand(input, left)?;
    // A label reaches as far right as it can, and that must not regroup the operators around it.
    let next = rest.peek();
    let same_junction = matches!(next.text, "/\\" | "\\/") && left.is_some_and(|left| left.token.text == next.text);
    if matches!(next.kind, Kind::Operator(operator) if operator.is_infix()) && !same_junction {
        return fail(
            Diagnostic::at(name.span, format!("the label `{}` would change how this expression groups", name.text))
                .with_help("put the label and what it names in parentheses"),
        );
    }
    Ok((rest, ExprKind::Label { name, params, body: Box::new(body) }))
}

/// Applies the infix or postfix operator that is next to `first`. `repeated` if the same operator made `first`.
fn suffixed<'a>(input: Input<'a>, mut first: Expr, pending: Pending<'a>, repeated: bool) -> Outcome<'a, ExprKind> {
    if repeated && let ExprKind::And(items) | ExprKind::Or(items) | ExprKind::Product(items) = &mut first.kind {
        let (rest, item) = operand(input.skip(), Some(pending))?;
        items.push(item);
        return Ok((rest, first.kind));
    }
    let (rest, name) = input.take_name();
    let (rest, args) = if pending.operator.is_infix() {
        let (rest, second) = operand(rest, Some(pending))?;
        (rest, vec![first, second])
    } else {
        (rest, vec![first])
    };
    Ok((rest.taller()?, application(name, args)))
}

/// `name` applied to `args`.
pub fn application(name: Name, args: Vec<Expr>) -> ExprKind {
    match (name.text.as_str(), args.len()) {
        ("/\\", 2) => ExprKind::And(args),
        ("\\/", 2) => ExprKind::Or(args),
        ("\\X", 2) => ExprKind::Product(args),
        _ => ExprKind::Apply { name, args },
    }
}

/// Whether the operand between `left` and `right` belongs to `right`.
fn binds_tighter(right: Pending, left: Option<Pending>) -> Result<bool, Failure> {
    let Some(left) = left else { return Ok(true) };
    let same = left.token.text == right.token.text;
    if left.operator.high < right.operator.low {
        return Ok(true);
    }
    if left.operator.low > right.operator.high || (same && left.operator.fixity == Fixity::LeftAssociative) {
        return Ok(false);
    }
    let (first, second) = (left.token.written, right.token.written);
    let message = if same {
        format!("`{second}` cannot be chained")
    } else {
        format!("`{first}` and `{second}` cannot be mixed: neither has the higher precedence")
    };
    let help = match (left.token.text, right.token.text) {
        ("/\\", "\\/") | ("\\/", "/\\") => "add parentheses, or write a bulleted list whose bullets line up",
        _ => "add parentheses to say which applies first",
    };
    fail(Diagnostic::at(right.token.span, message).with_help(help))
}
