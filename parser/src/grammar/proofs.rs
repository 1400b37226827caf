//! Proofs. They are parsed to find their errors and their end, and leave no tree.

use nom::Parser;
use nom::combinator::value;

use super::binders::{bounds, unbounded_names};
use super::definitions::{declaration, definition, instance, starts_definition};
use super::names::{argument, label};
use super::operators::expression;
use super::primary::{body, starts_expression};
use crate::ast::Expr;
use crate::input::{Input, Outcome, commas, fail, introduced, nested, word};
use crate::lexer::Kind;

/// What a theorem or a step asserts, unless it is an `ASSUME .. PROVE`.
pub fn statement(input: Input) -> Outcome<Option<Expr>> {
    let unlabelled = label(input).map_or(input, |(rest, _)| rest);
    if !matches!(unlabelled.peek().text, "ASSUME" | "[]ASSUME") {
        return expression.map(Some).parse(input);
    }
    let (input, _) = nested(unlabelled.skip(), commas(assumption))?;
    if !matches!(input.peek().text, "PROVE" | "[]PROVE") {
        return fail(input.unexpected("`PROVE`"));
    }
    expression.map(|_| None).parse(input.skip())
}

fn assumption(input: Input) -> Outcome<()> {
    let declared = input.past("NEW");
    match declared.peek().text {
        "VARIABLE" | "STATE" | "ACTION" | "TEMPORAL" => declaration.map(drop).parse(declared.skip()),
        text if text == "CONSTANT" || input.at("NEW") => {
            (declaration, introduced("\\in", expression)).map(drop).parse(declared.past("CONSTANT"))
        }
        _ => statement.map(drop).parse(input),
    }
}

/// `USE`, `HIDE` or `BY`, with its facts and definitions.
pub fn usage(input: Input) -> Outcome<()> {
    let mut input = input.skip().past("ONLY");
    if input.at("MODULE") || starts_expression(input) {
        input = commas(cited)(input)?.0;
    }
    introduced("DEF", commas(cited)).map(drop).parse(input)
}

fn cited(input: Input) -> Outcome<()> {
    match input.after("MODULE") {
        Some(rest) => word.map(drop).parse(rest),
        None => argument.map(drop).parse(input),
    }
}

/// The level of a step, as written.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Number(u64),
    /// `<*>`.
    Same,
    /// `<+>`.
    Deeper,
}

fn level(input: Input) -> Option<Level> {
    let token = input.peek();
    if token.kind != Kind::Step {
        return None;
    }
    match token.text[1..].split('>').next()? {
        "*" => Some(Level::Same),
        "+" => Some(Level::Deeper),
        digits => digits.parse::<u32>().ok().map(|number| Level::Number(number.into())),
    }
}

/// A theorem's proof, if it has one.
pub fn proof(mut input: Input) -> Outcome<()> {
    input.in_proof = true;
    let (mut rest, ()) = proof_below(input, None)?;
    rest.in_proof = false;
    Ok((rest, ()))
}

/// The proof, if there is one, of a step at level `outer`.
fn proof_below(start: Input, outer: Option<u64>) -> Outcome<()> {
    let input = start.past("PROOF");
    let (explicit, next_level) = (start.at("PROOF"), outer.map_or(0, |outer| outer + 1));
    match (input.peek().text, level(input)) {
        ("BY", _) => usage(input),
        ("OBVIOUS" | "OMITTED", _) => Ok((input.skip(), ())),
        (_, Some(Level::Number(number))) if number >= next_level => nested(input, |input| steps(input, number)),
        (_, Some(Level::Deeper)) => nested(input, |input| steps(input, next_level)),
        (_, Some(Level::Same)) if explicit || outer.is_none() => nested(input, |input| steps(input, next_level)),
        _ if explicit => fail(input.unexpected("`BY`, `OBVIOUS`, `OMITTED` or the first step of a proof")),
        _ => Ok((input, ())),
    }
}

/// The steps of one level, through its `QED`.
fn steps(mut input: Input, number: u64) -> Outcome<()> {
    while !input.skip().at("QED") {
        let (rest, provable) = step(input.skip())?;
        input = if provable { proof_below(rest, Some(number))?.0 } else { rest };
        if !level(input).is_some_and(|level| level == Level::Same || level == Level::Number(number)) {
            let error = input.unexpected(&format!("a step of level <{number}>"));
            let help =
                if provable { "each level of a proof ends with `QED`" } else { "the step before takes no proof" };
            return fail(error.with_help(help));
        }
    }
    proof_below(input.skip().skip(), Some(number))
}

/// One step after its number. Tells whether it may have a proof.
fn step(input: Input) -> Outcome<bool> {
    let rest = input.skip();
    match input.peek().text {
        "USE" | "HIDE" => value(false, usage).parse(input),
        "INSTANCE" => value(false, instance).parse(input),
        "DEFINE" => value(false, definitions).parse(rest),
        "HAVE" | "WITNESS" => value(false, commas(expression)).parse(rest),
        "TAKE" => value(false, new_names).parse(rest),
        "PICK" => value(true, (new_names, body)).parse(rest),
        "CASE" => value(true, expression).parse(rest),
        _ if starts_definition(input) => value(false, definitions).parse(input),
        _ => value(true, statement).parse(input.past("SUFFICES")),
    }
}

fn definitions(mut input: Input) -> Outcome<()> {
    loop {
        input = definition(input)?.0;
        if !starts_definition(input) {
            return Ok((input, ()));
        }
    }
}

fn new_names(input: Input) -> Outcome<()> {
    match unbounded_names(input) {
        Some(rest) if !rest.at("\\in") => Ok((rest, ())),
        _ => bounds.map(drop).parse(input),
    }
}
