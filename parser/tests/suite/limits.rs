//! Deep and long input, on a thread with a small stack.

use tlatrace_parser::{FileId, MAX_DEPTH, MAX_NESTING, parse_config, parse_expression, parse_module};

use crate::{Parse, module};

const TOO_NESTED: Option<&str> = Some("this is nested more than 1000 levels deep");
const TOO_TALL: Option<&str> = Some("this expression is more than 5000 operators deep");

/// Parses `text` and drops its tree.
#[track_caller]
fn check<T>(parse: Parse<T>, text: &str, error: Option<&str>) {
    let message = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(2 << 20);
        thread.spawn_scoped(scope, || parse(FileId(0), text).err().map(|error| error.message)).unwrap().join().unwrap()
    });
    assert_eq!(message.as_deref(), error, "for {text:.60}");
}

fn nest(open: &str, middle: &str, close: &str, times: usize) -> String {
    open.repeat(times) + middle + &close.repeat(times)
}

#[test]
fn nesting() {
    let forms = [
        ("(", ")"),
        ("~", ""),
        ("{x \\in ", "}"),
        ("[x \\in ", " |-> 1]"),
        ("F(LAMBDA x : ", ")"),
        ("[A]_(", ")"),
        ("WF_v(", ")"),
        ("/\\ ", ""),
        ("l :: ", ""),
        ("IF a THEN b ELSE ", ""),
        ("LET a == ", " IN a"),
    ];
    for (open, close) in forms {
        check(parse_expression, &nest(open, "1", close, MAX_NESTING / 2 - 1), None);
        check(parse_expression, &nest(open, "1", close, 10 * MAX_NESTING), TOO_NESTED);
    }
    check(parse_module, &nest("---- MODULE M ----\n", "", "====\n", 2 * MAX_NESTING), TOO_NESTED);
    check(parse_module, &module(&format!("THEOREM p {}", "<+> p ".repeat(2 * MAX_NESTING))), TOO_NESTED);
    check(parse_module, &module(&format!("THEOREM {}", "ASSUME ".repeat(2 * MAX_NESTING))), TOO_NESTED);
    check(parse_config, &format!("CONSTANT C = {}", nest("{", "1", "}", MAX_NESTING)), None);
    check(parse_config, &format!("CONSTANT C = {}", nest("{", "1", "}", MAX_NESTING + 1)), TOO_NESTED);
}

#[test]
fn chains() {
    for link in [" + 1", " @@ a :> 1", "'", ".f", "[1]"] {
        check(parse_expression, &nest("", "x", link, MAX_DEPTH - 10), None);
        check(parse_expression, &nest("", "x", link, 100_000), TOO_TALL);
    }
    for link in [" /\\ x", " \\/ x = 1", "!x"] {
        check(parse_expression, &nest("", "x", link, 100_000), None);
    }
    // Short chains add up when each is the first operand of the next.
    check(parse_expression, &nest("(", "x", &(" + 1".repeat(100) + ")"), 100), TOO_TALL);
}

#[test]
fn an_error_at_any_depth_can_drop_a_tall_tree() {
    let broken = nest("", "x", " + 1", MAX_DEPTH - 10) + " +";
    for depth in (0..MAX_NESTING - 10).step_by(45) {
        check(
            parse_expression,
            &nest("(", &broken, "", depth),
            Some("expected an expression, found the end of the text"),
        );
    }
}
