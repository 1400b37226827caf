//! Modules and their statements.

use nom::Parser;
use nom::sequence::delimited;

use super::definitions::{declaration, definition, instance, recursive};
use super::operators::expression;
use super::proofs::{proof, statement, usage};
use crate::Diagnostic;
use crate::ast::{Definition, Module, Name, Unit};
use crate::input::{Input, Outcome, commas, fail, identifier, introduced, nested, symbol, word};
use crate::lexer::{Kind, MODULE_START};

pub fn module(start: Input) -> Outcome<Module> {
    let header = delimited(symbol(MODULE_START), word, symbol("----"));
    let (mut input, (name, extends)) = (header, introduced("EXTENDS", commas(word))).parse(start)?;
    let mut units = Vec::new();
    while !input.at("====") {
        input = match input.peek().text {
            "----" => input.skip(),
            "USE" | "HIDE" => usage(input)?.0,
            _ if input.peek().kind == Kind::End => {
                let error = Diagnostic::at(input.peek().span, format!("module `{}` is never closed", name.text));
                return fail(error.with_help("end it with a line of `====`"));
            }
            _ => {
                let (rest, unit) = unit(input)?;
                units.push(unit);
                rest
            }
        };
    }
    let rest = input.skip();
    Ok((rest, Module { name, extends: extends.unwrap_or_default(), units, span: rest.since(start) }))
}

fn unit(input: Input) -> Outcome<Unit> {
    let (token, rest) = (input.peek(), input.skip());
    match token.text {
        "CONSTANT" => commas(declaration).map(Unit::Constants).parse(rest),
        "VARIABLE" => commas(identifier).map(Unit::Variables).parse(rest),
        "RECURSIVE" => recursive(input),
        "LOCAL" => definition_or_instance(rest, true),
        "ASSUME" | "ASSUMPTION" | "AXIOM" => (optional_name, expression)
            .map(|(name, body)| Unit::Assume { name, body, axiom: token.text == "AXIOM" })
            .parse(rest),
        "THEOREM" => {
            (optional_name, statement, proof).map(|(name, statement, ())| Unit::Theorem { name, statement }).parse(rest)
        }
        MODULE_START => nested(input, module).map(|(rest, module)| (rest, Unit::Module(module))),
        "EXTENDS" => fail(
            Diagnostic::at(token.span, "`EXTENDS` must come right after the module's header")
                .with_help("list every module in one `EXTENDS`"),
        ),
        _ => definition_or_instance(input, false),
    }
}

fn definition_or_instance(input: Input, local: bool) -> Outcome<Unit> {
    if input.at("INSTANCE") {
        instance.map(|instance| Unit::Instance { local, instance }).parse(input)
    } else {
        definition.map(|definition| Unit::Definition(Definition { local, ..definition })).parse(input)
    }
}

/// `Name ==`, or nothing.
fn optional_name(input: Input) -> Outcome<Option<Name>> {
    match input.skip().after("==") {
        Some(rest) => Ok((rest, Some(identifier(input)?.1))),
        None => Ok((input, None)),
    }
}
