//! The expressions that operators join: literals, bulleted lists, and the forms that a keyword opens.

use nom::Parser;
use nom::sequence::{preceded, separated_pair, terminated};

use super::binders::{binder, bounds, unbounded_names};
use super::brackets::{angles, braces, fairness, squares};
use super::definitions::{definition, recursive, starts_definition};
use super::names::reference;
use super::operators::{boxed, expression};
use crate::ast::{Expr, ExprKind, Quantifier, Unit};
use crate::input::{Input, Outcome, closing, commas, fail, identifier, introduced, symbol};
use crate::lexer::{Kind, Token};

/// The keywords and punctuation that [`primary`] starts at.
const OPENERS: [&str; 15] =
    ["(", "{", "[", "<<", "@", "IF", "CASE", "LET", "CHOOSE", "\\A", "\\E", "\\AA", "\\EE", "WF_", "SF_"];

pub fn starts_expression(input: Input) -> bool {
    let token = input.peek();
    match token.kind {
        Kind::End => false,
        Kind::Reserved => OPENERS.contains(&token.text),
        Kind::Step => is_step_reference(input),
        _ => !starts_definition(input),
    }
}

fn is_step_reference(input: Input) -> bool {
    input.in_proof && !input.peek().text.ends_with(['>', '.', '*', '-']) && !input.peek().text.starts_with("<+")
}

/// `\land` and `\lor` are not bullets.
pub fn is_bullet(token: &Token) -> bool {
    matches!(token.written, "/\\" | "\\/" | "∧" | "∨")
}

pub fn primary(input: Input) -> Outcome<ExprKind> {
    let (token, rest) = (input.peek(), input.skip());
    match (token.kind, token.text) {
        (Kind::Identifier, _) => reference(input),
        (Kind::Number, text) => Ok((rest, number(text))),
        (Kind::Decimal, text) => Ok((rest, ExprKind::Decimal(text.to_owned()))),
        (Kind::String, _) => Ok((rest, ExprKind::String(token.unescaped().into_owned()))),
        (Kind::Step, _) if is_step_reference(input) => reference(input),
        (Kind::Operator(_), _) if is_bullet(token) => bulleted_list(input),
        (Kind::Operator(_), _) if rest.at("(") || rest.at("!") => reference(input),
        (_, "@") => Ok((rest, ExprKind::At)),
        (_, "(") => terminated(expression, closing(input, ")")).map(|inner| inner.kind).parse(rest),
        (_, "{") => braces(input),
        (_, "[") => squares(input),
        (_, "<<") => angles(input),
        (_, "WF_" | "SF_") => fairness(input),
        (_, "IF") => (boxed, preceded(symbol("THEN"), boxed), preceded(symbol("ELSE"), boxed))
            .map(|(condition, then, otherwise)| ExprKind::If { condition, then, otherwise })
            .parse(rest),
        (_, "CASE") => case(rest),
        (_, "LET") => let_in(rest),
        (_, "CHOOSE") => (binder, introduced("\\in", boxed), body)
            .map(|(binder, set, body)| ExprKind::Choose { binder, set, body })
            .parse(rest),
        (_, "\\A" | "\\AA") => quantified(rest, Quantifier::Forall, token.text == "\\AA"),
        (_, "\\E" | "\\EE") => quantified(rest, Quantifier::Exists, token.text == "\\EE"),
        _ => fail(input.unexpected("an expression")),
    }
}

fn number(text: &str) -> ExprKind {
    let (radix, digits) = match text.as_bytes() {
        [b'\\', b'b' | b'B', ..] => (2, &text[2..]),
        [b'\\', b'o' | b'O', ..] => (8, &text[2..]),
        [b'\\', ..] => (16, &text[2..]),
        _ => (10, text),
    };
    ExprKind::Number { radix, digits: digits.to_owned() }
}

fn bulleted_list(mut input: Input) -> Outcome<ExprKind> {
    let (bullet, outer_fence) = (input.peek(), input.fence);
    let is_next_bullet = |token: &Token| token.column == bullet.column && token.text == bullet.text && is_bullet(token);
    let mut items = Vec::new();
    input.fence = bullet.column;
    while is_next_bullet(input.unfenced()) {
        let (rest, item) = expression(input.skip())?;
        items.push(item);
        input = rest;
    }
    input.fence = outer_fence;
    Ok((input, if bullet.text == "/\\" { ExprKind::And(items) } else { ExprKind::Or(items) }))
}

/// `: e`.
pub fn body(input: Input) -> Outcome<Box<Expr>> {
    preceded(symbol(":"), boxed).parse(input)
}

fn quantified(input: Input, quantifier: Quantifier, temporal: bool) -> Outcome<ExprKind> {
    if temporal || unbounded_names(input).is_some_and(|rest| rest.at(":")) {
        (commas(identifier), body)
            .map(|(names, body)| ExprKind::Unbounded { quantifier, temporal, names, body })
            .parse(input)
    } else {
        (bounds, body).map(|(bounds, body)| ExprKind::Quantified { quantifier, bounds, body }).parse(input)
    }
}

fn case(mut input: Input) -> Outcome<ExprKind> {
    let mut arms = Vec::new();
    loop {
        let (rest, arm) = separated_pair(expression, symbol("->"), expression).parse(input)?;
        arms.push(arm);
        match rest.after("[]") {
            Some(next) if !next.at("OTHER") => input = next,
            _ => {
                let (rest, other) = introduced("[]", preceded((symbol("OTHER"), symbol("->")), boxed))(rest)?;
                return Ok((rest, ExprKind::Case { arms, other }));
            }
        }
    }
}

fn let_in(mut input: Input) -> Outcome<ExprKind> {
    let mut units = Vec::new();
    while units.is_empty() || !input.at("IN") {
        let (rest, unit) = match input.peek().kind {
            Kind::Identifier | Kind::Operator(_) => definition.map(Unit::Definition).parse(input)?,
            _ if input.at("RECURSIVE") => recursive(input)?,
            _ => return fail(input.unexpected(if units.is_empty() { "a definition" } else { "`IN` or a definition" })),
        };
        units.push(unit);
        input = rest;
    }
    let (rest, body) = boxed(input.skip())?;
    Ok((rest, ExprKind::Let { units, body }))
}
