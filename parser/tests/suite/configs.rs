//! Cfg files.

use tlatrace_parser::config::{Config, Constant, Setting, Value, ValueKind};
use tlatrace_parser::parse_config;

use crate::check;
use crate::sexpr::Show;

impl Show for Value {
    fn show(&self) -> String {
        match &self.kind {
            ValueKind::Integer(digits) => digits.clone(),
            ValueKind::String(text) => format!("'{text}'"),
            ValueKind::Boolean(truth) => truth.to_string(),
            ValueKind::ModelValue(name) => format!("${name}"),
            ValueKind::Set(values) => format!("{{{}}}", values.show()),
        }
    }
}

impl Show for Constant {
    fn show(&self) -> String {
        let setting = match &self.setting {
            Setting::Value { args, value } => format!("({}) {}", args.show(), value.show()),
            Setting::Replace(name) => name.show(),
        };
        format!("({} [{}] {setting})", self.name.text, self.module.show())
    }
}

fn names(config: &Config) -> String {
    let Config { init, next, specification, view, symmetry, alias, periodic, rl_reward, .. } = config;
    let Config { invariants, properties, constraints, action_constraints, postconditions, possible, .. } = config;
    let single = [init, next, specification, view, symmetry, alias, periodic, rl_reward].map(Show::show);
    let lists = [invariants, properties, constraints, action_constraints, postconditions, possible].map(Show::show);
    format!("{} {} {:?}", single.join(","), lists.join(","), config.check_deadlock)
}

#[test]
fn keywords() {
    let all = "INIT a NEXT b SPECIFICATION c VIEW d SYMMETRY e ALIAS f _PERIODIC g _RL_REWARD h (* no *) \
               INVARIANT i j PROPERTIES k CONSTRAINT l ACTION_CONSTRAINTS m POSTCONDITION n _POSSIBLE o \
               INVARIANTS p PROPERTY CHECK_DEADLOCK FALSE \\* no";
    let cases = [(all, "a,b,c,d,e,f,g,h i j p,k,l,m,n,o Some(false)"), ("", ",,,,,,, ,,,,, None")];
    check(parse_config, |parsed| names(&parsed.tree), &cases);
}

#[test]
fn constants() {
    let cases = [
        (r#"CONSTANT S = {-1, "a\n", TRUE, m, {}}"#, r"(S [] () {-1 'a\n' true $m {}})"),
        ("CONSTANTS F(1, a) = 2 CONSTANT I!C = [M] NEW", "(F [] (1 $a) 2) (I!C [M] () $NEW)"),
        (r"CONSTANT Nat <- [M] Small \circ <- Join", r"(Nat [M] Small) (\o [] Join)"),
    ];
    check(parse_config, |parsed| parsed.tree.constants.show(), &cases);
}

#[test]
fn only_values_are_words() {
    let cases = [(r#"INIT a CONSTANT b = {z, "y"} F(x) = z c <- d"#, "z y x")];
    check(parse_config, |parsed| parsed.words.join(" "), &cases);
}

#[test]
fn errors() {
    let cases = [
        ("INIT a\nINIT b", "2:1 `INIT` is given twice"),
        ("NEXT", "1:5 expected a name, found the end of the text"),
        ("INVARIANT a, b", "1:12 expected a name, found `,` (a cfg puts only spaces between entries)"),
        ("CHECK_DEADLOCK no", "1:16 expected `TRUE` or `FALSE`, found `no`"),
        ("CONSTANT S = {a b}", "1:17 expected `}` to close the `{` at 1:14, found `b`"),
        ("INIT a; INVARIANT b", "1:7 unexpected character `;` (TLA+ puts nothing between statements; delete it)"),
        (
            "Init a",
            "1:1 expected a keyword such as `CONSTANT`, `SPECIFICATION` or `INVARIANT`, found `Init` (write `INIT`)",
        ),
    ];
    check(parse_config, |parsed| names(&parsed.tree), &cases);
}
