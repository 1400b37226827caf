//! Syntax errors, with their places.

use tlatrace_parser::{parse_expression, parse_module};

use crate::sexpr::Show;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let cases: Vec<_> = cases.iter().map(|&(body, error)| (crate::module(body), error)).collect();
    crate::check(parse_module, |parsed| parsed.tree.show(), &cases);
}

#[test]
fn characters() {
    check(&[
        ("a == “x”", "2:6 unexpected character U+201C (this is a typographic quote; write a plain `\"`)"),
        ("a ==\u{a0}1", "2:5 unexpected character U+00A0 (this is a non-breaking space; write a plain space)"),
        ("\u{fffd}", "2:1 unexpected character U+FFFD (save the file as UTF-8)"),
        ("a == \"caf\u{fffd}\"", "2:6 this string has an unreadable character (save the file as UTF-8)"),
        ("a == \"x", "2:6 this string is never closed (a string ends with `\"` on the line where it starts)"),
        (r#"a == "é\é""#, r#"2:8 unknown escape in a string (the escapes are \", \\, \n, \t, \r and \f)"#),
        ("(* (* *)", "2:1 this comment is never closed (comments nest, so each `(*` needs a `*)` of its own)"),
    ]);
}

#[test]
fn slips() {
    check(&[
        ("Init = x = 0", "2:6 expected `==`, found `=` (a definition is written with `==`)"),
        ("a == IF b THEN c\nd == 1", "3:1 expected `ELSE`, found `d` (every `IF` needs an `ELSE`)"),
        ("a == b != c", "2:8 `!=` is not an operator (write `/=` or `#`)"),
        ("a == F(1, 2", "3:1 expected `)` to close the `(` at 2:7, found `====`"),
        ("a == LET b == 1", "3:1 expected `IN` or a definition, found `====`"),
        ("VARIABLE STATE", "2:10 expected a name, found the keyword `STATE`"),
        (r"a == [x \in S -> 1]", "2:15 expected `|->`, found `->` (a function or a record is written with `|->`)"),
        (
            "a == /\\ b /\\\nc == 1",
            "3:1 expected an expression, found `c` \
             (this ends the list item whose bullet is in column 6; all of an item must be right of its bullet)",
        ),
        (
            "a == /\\ (b\n     /\\ c)",
            "3:6 expected `)` to close the `(` at 2:9, found `/\\` \
             (this ends the list item whose bullet is in column 6; all of an item must be right of its bullet)",
        ),
        (
            "THEOREM p\n<1>1. q\na == 1",
            "4:1 expected a step of level <1>, found `a` (each level of a proof ends with `QED`)",
        ),
    ]);
}

#[test]
fn precedence_conflicts() {
    check(&[
        (
            r"a == b /\ c \/ d",
            "2:13 `/\\` and `\\/` cannot be mixed: neither has the higher precedence \
             (add parentheses, or write a bulleted list whose bullets line up)",
        ),
        ("a == b = c = d", "2:12 `=` cannot be chained (add parentheses to say which applies first)"),
        (
            "a == b % c + d",
            "2:12 `%` and `+` cannot be mixed: neither has the higher precedence \
             (add parentheses to say which applies first)",
        ),
        (
            "a == b * l :: c + d",
            "2:10 the label `l` would change how this expression groups (put the label and what it names in parentheses)",
        ),
    ]);
}

#[test]
fn ends() {
    let modules = [
        ("\u{fffd}\u{fffd}-\0-\0", "1:1 expected a module, but found no header (save the file as UTF-8)"),
        ("---- MODULE M ----\na == 1\n", "2:7 module `M` is never closed (end it with a line of `====`)"),
        (
            "",
            "1:1 expected a module, but found no header (a module starts with a line such as `---- MODULE Name ----`)",
        ),
    ];
    crate::check(parse_module, |parsed| parsed.tree.show(), &modules);
    let expressions = [
        ("", "1:1 expected an expression, found the end of the text"),
        ("1 2", "1:3 expected an operator or the end of the text, found `2`"),
    ];
    crate::check(parse_expression, |parsed| parsed.tree.show(), &expressions);
}
