//! Declarations, definitions and instances.

use nom::Parser;
use nom::sequence::{preceded, separated_pair, terminated};

use super::binders::bounds;
use super::names::argument;
use super::operators::expression;
use crate::ast::{Declaration, Definition, DefinitionBody, Instance, Name, Unit};
use crate::input::{Input, Outcome, bracketed, closing, commas, fail, identifier, introduced, symbol, word};
use crate::lexer::Kind;
use crate::symbols::Fixity;

fn fixity(input: Input) -> Option<Fixity> {
    match input.peek().kind {
        Kind::Operator(operator) => Some(operator.fixity),
        _ => None,
    }
}

/// `x`, `F(_, _)`, `-. _`, `_ + _` or `_ ^+`.
pub fn declaration(input: Input) -> Outcome<Declaration> {
    let (rest, name, arity) = if let Some(input) = input.after("_") {
        let (rest, name) = input.take_name();
        match fixity(input) {
            Some(Fixity::Postfix) => (rest, name, 1),
            Some(Fixity::Infix | Fixity::LeftAssociative) => (symbol("_")(rest)?.0, name, 2),
            _ => return fail(input.unexpected("an infix or postfix operator")),
        }
    } else if fixity(input) == Some(Fixity::Prefix) {
        let (rest, name) = input.take_name();
        (symbol("_")(rest)?.0, name, 1)
    } else {
        let (rest, name) = identifier(input)?;
        let (rest, holes) = if rest.at("(") { bracketed(rest, symbol("_"), ")")? } else { (rest, Vec::new()) };
        (rest, name, holes.len())
    };
    Ok((rest, Declaration { name, arity }))
}

pub fn recursive(input: Input) -> Outcome<Unit> {
    preceded(symbol("RECURSIVE"), commas(declaration)).map(Unit::Recursive).parse(input)
}

/// The input after the `( )` or `[ ]` that is next, with all that it holds.
pub fn after_brackets(mut input: Input) -> Option<Input> {
    let mut depth = 0_usize;
    loop {
        match input.peek().text {
            "(" | "[" => depth += 1,
            _ if depth == 0 || input.peek().kind == Kind::End => return None,
            ")" | "]" | "]_" if depth == 1 => return Some(input.skip()),
            ")" | "]" | "]_" => depth -= 1,
            _ => {}
        }
        input = input.skip();
    }
}

/// Whether the left side of a definition and its `==` are next.
pub fn starts_definition(input: Input) -> bool {
    let second = input.skip();
    let after_name = |input: Input| input.at_identifier() && input.skip().at("==");
    if !input.at_identifier() {
        return fixity(input) == Some(Fixity::Prefix) && after_name(second);
    }
    match fixity(second) {
        Some(Fixity::Postfix) => second.skip().at("=="),
        Some(Fixity::Prefix) => false,
        Some(_) => after_name(second.skip()),
        None => after_brackets(second).unwrap_or(second).at("=="),
    }
}

pub fn definition(start: Input) -> Outcome<Definition> {
    let (input, (name, params)) = left_side(start)?;
    let (rest, body) = if params.is_empty() && input.at("[") {
        separated_pair(terminated(bounds, closing(input, "]")), symbol("=="), expression)
            .map(|(bounds, body)| DefinitionBody::Function { bounds, body })
            .parse(input.skip())?
    } else {
        let (input, ()) = symbol("==")(input)?;
        if input.at("INSTANCE") {
            instance.map(DefinitionBody::Instance).parse(input)?
        } else {
            expression.map(DefinitionBody::Operator).parse(input)?
        }
    };
    Ok((rest, Definition { local: false, name, params, body, span: rest.since(start) }))
}

fn left_side(input: Input) -> Outcome<(Name, Vec<Declaration>)> {
    let plain = |name| Declaration { name, arity: 0 };
    if fixity(input) == Some(Fixity::Prefix) {
        let (rest, name) = input.take_name();
        let (rest, operand) = identifier(rest)?;
        return Ok((rest, (name, vec![plain(operand)])));
    }
    if !input.at_identifier() {
        return fail(input.unexpected("a definition"));
    }
    let (second, first) = input.take_name();
    if second.at("(") {
        return bracketed(second, declaration, ")").map(|(rest, params)| (rest, (first, params)));
    }
    // Without a `==` to follow, the operator in `Init = x` is a slip, and is where the error belongs.
    if fixity(second).is_none() || !starts_definition(input) {
        return Ok((second, (first, Vec::new())));
    }
    let (rest, name) = second.take_name();
    if rest.at("==") {
        return Ok((rest, (name, vec![plain(first)])));
    }
    let (rest, last) = identifier(rest)?;
    Ok((rest, (name, vec![plain(first), plain(last)])))
}

pub fn instance(start: Input) -> Outcome<Instance> {
    let substitution = separated_pair(substituted, symbol("<-"), argument);
    let (rest, (module, substitutions)) =
        preceded(symbol("INSTANCE"), (word, introduced("WITH", commas(substitution)))).parse(start)?;
    Ok((rest, Instance { module, substitutions: substitutions.unwrap_or_default(), span: rest.since(start) }))
}

fn substituted(input: Input) -> Outcome<Name> {
    if fixity(input).is_some() { Ok(input.take_name()) } else { identifier(input) }
}
