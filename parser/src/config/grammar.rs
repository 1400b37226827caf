//! The grammar of a cfg, over the tokens of TLA+.

use nom::Parser;
use nom::sequence::terminated;

use super::{Config, Constant, Setting, Value, ValueKind};
use crate::Diagnostic;
use crate::ast::Name;
use crate::input::{Input, Outcome, bracketed, fail, introduced, nested, symbol, word};
use crate::lexer::Kind;

/// Where a keyword puts what follows it.
enum Section<'c> {
    Constants(&'c mut Vec<Constant>),
    One(&'c mut Option<Name>),
    Many(&'c mut Vec<Name>),
    Flag(&'c mut Option<bool>),
}

fn section<'c>(config: &'c mut Config, keyword: &str) -> Option<Section<'c>> {
    Some(match keyword {
        "CONSTANT" | "CONSTANTS" => Section::Constants(&mut config.constants),
        "INIT" => Section::One(&mut config.init),
        "NEXT" => Section::One(&mut config.next),
        "SPECIFICATION" => Section::One(&mut config.specification),
        "VIEW" => Section::One(&mut config.view),
        "SYMMETRY" => Section::One(&mut config.symmetry),
        "ALIAS" => Section::One(&mut config.alias),
        "_PERIODIC" => Section::One(&mut config.periodic),
        "_RL_REWARD" => Section::One(&mut config.rl_reward),
        "INVARIANT" | "INVARIANTS" => Section::Many(&mut config.invariants),
        "PROPERTY" | "PROPERTIES" => Section::Many(&mut config.properties),
        "CONSTRAINT" | "CONSTRAINTS" => Section::Many(&mut config.constraints),
        "ACTION_CONSTRAINT" | "ACTION_CONSTRAINTS" => Section::Many(&mut config.action_constraints),
        "POSTCONDITION" | "POSTCONDITIONS" => Section::Many(&mut config.postconditions),
        "_POSSIBLE" => Section::Many(&mut config.possible),
        "CHECK_DEADLOCK" => Section::Flag(&mut config.check_deadlock),
        _ => return None,
    })
}

fn is_keyword(text: &str) -> bool {
    section(&mut Config::default(), text).is_some()
}

pub fn config(mut input: Input) -> Outcome<Config> {
    let mut config = Config::default();
    while input.peek().kind != Kind::End {
        let keyword = input.peek().written;
        input = match section(&mut config, keyword) {
            Some(Section::Constants(constants)) => entries(input, constant, constants)?.0,
            Some(Section::Many(names)) => entries(input, name, names)?.0,
            Some(Section::One(slot)) => once(input, name, slot)?.0,
            Some(Section::Flag(slot)) => once(input, boolean, slot)?.0,
            None => {
                let error = input.unexpected("a keyword such as `CONSTANT`, `SPECIFICATION` or `INVARIANT`");
                let capitals = keyword.to_ascii_uppercase();
                return fail(if is_keyword(&capitals) {
                    error.with_help(format!("write `{capitals}`"))
                } else {
                    error
                });
            }
        };
    }
    Ok((input, config))
}

/// A keyword, and every `entry` up to the next keyword.
fn entries<'a, T>(keyword: Input<'a>, entry: fn(Input<'a>) -> Outcome<'a, T>, list: &mut Vec<T>) -> Outcome<'a, ()> {
    let mut input = keyword.skip();
    while input.peek().kind != Kind::End && !is_keyword(input.peek().written) {
        if input.at(",") {
            return fail(input.unexpected("a name").with_help("a cfg puts only spaces between entries"));
        }
        let (rest, found) = entry(input)?;
        list.push(found);
        input = rest;
    }
    Ok((input, ()))
}

/// A keyword that may occur once, and its one `entry`.
fn once<'a, T>(keyword: Input<'a>, entry: fn(Input<'a>) -> Outcome<'a, T>, slot: &mut Option<T>) -> Outcome<'a, ()> {
    if slot.is_some() {
        return fail(Diagnostic::at(keyword.peek().span, format!("`{}` is given twice", keyword.peek().written)));
    }
    let (rest, found) = entry(keyword.skip())?;
    *slot = Some(found);
    Ok((rest, ()))
}

fn boolean(input: Input) -> Outcome<bool> {
    match input.peek().text {
        "TRUE" | "FALSE" => Ok((input.skip(), input.at("TRUE"))),
        _ => fail(input.unexpected("`TRUE` or `FALSE`")),
    }
}

/// `Op`, `I!Op` or an operator symbol.
fn name(start: Input) -> Outcome<Name> {
    let part = |input| match Input::peek(input).kind {
        Kind::Operator(_) => Ok(input.take_name()),
        _ => word(input),
    };
    let (mut input, Name { mut text, .. }) = part(start)?;
    while let Some(next) = input.after("!") {
        let (rest, next) = part(next)?;
        text.extend(["!", &next.text]);
        input = rest;
    }
    Ok((input, Name { text, span: input.since(start) }))
}

fn constant(start: Input) -> Outcome<Constant> {
    let module = || introduced("[", terminated(word, symbol("]")));
    let (input, target) = name(start)?;
    let (rest, (module, setting)) = if let Some(input) = input.after("<-") {
        (module(), name.map(Setting::Replace)).parse(input)?
    } else {
        let (input, args) = if input.at("(") { bracketed(input, value, ")")? } else { (input, Vec::new()) };
        let Some(input) = input.after("=") else {
            let error = input.unexpected(&format!("`=` or `<-` after `{}`", target.text));
            return fail(error.with_help(VALUES));
        };
        let (rest, (module, value)) = (module(), value).parse(input)?;
        (rest, (module, Setting::Value { args, value }))
    };
    Ok((rest, Constant { name: target, module, setting, span: rest.since(start) }))
}

const VALUES: &str = "a cfg gives `C = v`, where `v` is a number, a string, a model value or a set of them; \
                      for anything else, define `Op` in the spec and write `C <- Op`";

fn value(input: Input) -> Outcome<Value> {
    let (token, rest) = (input.peek(), input.skip());
    let is_integer = |input: Input| input.peek().kind == Kind::Number && !input.peek().text.starts_with('\\');
    let (rest, kind) = match token.text {
        "TRUE" | "FALSE" => boolean.map(ValueKind::Boolean).parse(input)?,
        "{" if rest.at("}") => (rest.skip(), ValueKind::Set(Vec::new())),
        "{" => nested(input, |input| bracketed(input, value, "}")).map(|(rest, set)| (rest, ValueKind::Set(set)))?,
        "-" if is_integer(rest) => (rest.skip(), ValueKind::Integer(format!("-{}", rest.peek().text))),
        digits if is_integer(input) => (rest, ValueKind::Integer(digits.to_owned())),
        // TLC does not decode escapes here.
        _ if token.kind == Kind::String => (rest, ValueKind::String(token.quoted().to_owned())),
        _ if token.is_word() => (rest, ValueKind::ModelValue(token.written.to_owned())),
        _ => return fail(input.unexpected("a value").with_help(VALUES)),
    };
    Ok((rest, Value { kind, span: rest.since(input) }))
}
