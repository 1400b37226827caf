//! Matching, narrowing and editing.

mod updates;

use crate::value::lazy::any_set;
use crate::value::{NAMES, any_value, seeded, value};
use proptest::prelude::*;
use serde_json::Value as Json;
use tlatrace_evaluator::error::{ErrorKind, Result};
use tlatrace_evaluator::pattern::{Clue, Key, Pattern, Reading, narrow, readings};
use tlatrace_evaluator::value::{Shape, Value};

fn reading() -> Reading {
    Reading { names: &NAMES, nulls: vec![value("n"), value("{}")] }
}

fn from_json(json: &Json) -> Pattern {
    let items = |array: &Json| array.as_array().unwrap().iter().map(from_json).collect();
    match json {
        Json::Null => Pattern::Null,
        Json::Number(number) if number.to_string().contains('.') => Pattern::Fraction(number.to_string().into()),
        Json::Number(number) => Pattern::Exact(value(&number.to_string())),
        Json::Bool(truth) => Pattern::Exact((*truth).into()),
        Json::String(text) => Pattern::Text(NAMES.string(text)),
        Json::Array(_) => Pattern::Array(items(json)),
        Json::Object(entries) => match entries.iter().next().map(|(key, inner)| (key.as_str(), inner)) {
            Some(("#set", inner)) => Pattern::Set(items(inner)),
            Some(("#tup", inner)) => Pattern::Tuple(items(inner)),
            Some(("#map", Json::Array(pairs))) => {
                Pattern::Map(pairs.iter().map(|pair| (from_json(&pair[0]), from_json(&pair[1]))).collect())
            }
            _ => {
                Pattern::Object(entries.iter().map(|(key, inner)| (Key::new(key, &NAMES), from_json(inner))).collect())
            }
        },
    }
}

fn pattern(json: &str) -> Pattern {
    from_json(&serde_json::from_str(json).unwrap())
}

/// A way to log a value. The seed picks among tags, nulls and exact parts.
fn logged(value: &Value, seed: u64) -> Pattern {
    let inner = |part: &Value| logged(part, seed / 4 + part.digest() % 64);
    match (value, seed % 4) {
        (_, 0) if seed.is_multiple_of(3) => Pattern::Exact(value.clone()),
        (_, 0 | 1) if Pattern::Null.matches(value, &reading()).unwrap() => Pattern::Null,
        (Value::Set(set), 1) => Pattern::Set(set.iter().rev().map(inner).collect()),
        (Value::Set(set), _) => Pattern::Array(set.iter().rev().map(inner).collect()),
        (Value::Seq(seq), 1) => Pattern::Tuple(seq.iter().map(inner).collect()),
        (Value::Seq(_) | Value::Map(_), 2) => {
            Pattern::Map(value.entries().unwrap().map(|(key, part)| (inner(&key), inner(part))).collect())
        }
        _ => pattern(&Pattern::of(value).to_string()),
    }
}

fn narrowed(set: &Value, clues: &[Clue]) -> Result<Vec<Value>> {
    narrow(set, clues, &reading())?.collect()
}

#[test]
fn patterns_match_just_their_readings() {
    let rows: [(&str, &str, &str); 17] = [
        (r#""m""#, r#"m; "m""#, r#"n; "a"; 1"#),
        ("1", "1", r#""1"; TRUE; {1}"#),
        (
            "[1, 2]",
            "<<1, 2>>; {1, 2}; 1..2; (5 :> 1 @@ 6 :> 2)",
            "<<2, 1>>; {1}; 1..3; (0 :> 1 @@ 2 :> 2); [b |-> 1, a |-> 2]",
        ),
        ("[1, 1]", "<<1, 1>>", "{1}; {1, 2}"),
        (r#"["m", "m"]"#, r#"{m, "m"}"#, "{m, n}; {m}"),
        ("[]", "{}; <<>>", r#"{1}; ""; n"#),
        ("{}", "{}; <<>>", "[a |-> 1]"),
        ("null", "n; {}; <<>>", r#"m; "n"; 0"#),
        (r#"[null, "n"]"#, r#"{n, <<>>}; {n, "n"}"#, "{{}, <<>>}; {m, n}"),
        (r#"{"a": 1}"#, "[a |-> 1]", "[a |-> 2]; [a |-> 1, b |-> 1]; [b |-> 1]; <<1>>"),
        (r#"{"2": 6, "1": 5}"#, r#"<<5, 6>>; ("1" :> 5 @@ "2" :> 6)"#, "<<6, 5>>; {5, 6}"),
        (r#"{"1": 5, "01": 5}"#, r#"("1" :> 5 @@ "01" :> 5)"#, "<<5, 5>>"),
        (
            r#"{"<<1,m>>": 0, "1..2": 1, "[a |-> {}]": 2}"#,
            "(<<1, m>> :> 0 @@ {1, 2} :> 1 @@ [a |-> {}] :> 2)",
            "<<0, 1, 2>>",
        ),
        (r##"{"#set": [1]}"##, "{1}", "<<1>>"),
        (r##"{"#tup": [1]}"##, "<<1>>", "{1}; (0 :> 1)"),
        (r##"{"#map": [["m", 2], ["m", 1]]}"##, r#"(m :> 1 @@ "m" :> 2)"#, r#"(m :> 1 @@ "m" :> 1)"#),
        (r##"[[1, 2], {"#tup": [1, 2]}]"##, "{<<1, 2>>, {1, 2}}", "{<<2, 1>>, {1, 2}}; {<<1, 2>>, <<2, 1>>}"),
    ];
    for (json, matching, others) in rows {
        for (values, expected) in [(matching, true), (others, false)] {
            for text in values.split("; ") {
                assert_eq!(pattern(json).matches(&value(text), &reading()).unwrap(), expected, "{json} against {text}");
            }
        }
    }
}

#[test]
fn fractions_and_meaningless_nulls_are_errors() {
    let reading = Reading { nulls: Vec::new(), ..reading() };
    for (json, text, mention) in [("1.5", "1", "1.5"), ("[1.5]", "{1}", "1.5"), ("[null]", "{1}", "--null")] {
        assert!(pattern(json).matches(&value(text), &reading).unwrap_err().message().contains(mention));
    }
}

#[test]
fn infinite_sets_are_read_in_their_shape() {
    let naturals = || Value::from(Shape::Naturals);
    let functions = Value::function_set(value("{m, n}"), Value::power_set(naturals()));
    for (set, path, json, expected) in [
        (naturals(), None, "7", Ok("<<7>>")),
        (naturals(), None, "[7]", Ok("<<>>")),
        (Shape::Sequences(naturals()).into(), None, "[2, 1]", Ok("<<<<2, 1>>>>")),
        (functions.clone(), None, r#"{"n": [], "m": [4, 3]}"#, Ok("<<(m :> {3, 4} @@ n :> {})>>")),
        (functions.clone(), Some("n"), "[-1]", Ok("<<>>")),
        (functions, Some("n"), "[1]", Err(ErrorKind::Unlistable)),
    ] {
        let path = Vec::from_iter(path.map(|step| Key::new(step, &NAMES)));
        let found = narrowed(&set, &[Clue { path: &path, pattern: &pattern(json) }]);
        assert_eq!(found.map(Value::tuple).map_err(|error| error.kind()), expected.map(value), "{json} in {set}");
    }
}

#[test]
fn a_header_gives_sets_and_model_values() {
    let constant = pattern(r#"{"a": ["m", "z"], "1": null}"#).constant(&reading()).unwrap();
    assert_eq!(constant, value(r#"("a" :> {m, "z"} @@ 1 :> n)"#));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_logged_value_matches_its_readings(value in any_value(), seed in 0..4096u64) {
        let pattern = logged(&value, seed);
        prop_assert!(pattern.matches(&value, &reading()).unwrap(), "{pattern}");
        for other in readings(&pattern, &reading(), 200).unwrap_or_default() {
            prop_assert!(pattern.matches(&other, &reading()).unwrap(), "{pattern} against {other}");
        }
    }

    #[test]
    fn narrowing_is_filtering(set in any_set(), stranger in any_value(), picks in proptest::collection::vec((0..999usize, 0..4096u64), 1..3)) {
        let members: Vec<_> = set.members().unwrap().map(Result::unwrap).collect();
        let observations: Vec<_> = picks.iter().map(|&(pick, seed)| {
            let member = members.get(pick % (members.len() + 1)).unwrap_or(&stranger);
            match member.key_at(pick % 3) {
                Some(key) => (vec![Key::new(&Key::exact(key.clone()).to_string(), &NAMES)], logged(member.get(&key).unwrap(), seed)),
                None => (Vec::new(), logged(member, seed)),
            }
        }).collect();
        let clues: Vec<_> = observations.iter().map(|(path, pattern)| Clue { path, pattern }).collect();
        let holds = |clues: &[Clue], member: &Value| clues.iter().all(|clue| clue.holds(member, &reading()).unwrap());
        let expected: Vec<_> = members.into_iter().filter(|member| holds(&clues, member)).collect();
        prop_assert_eq!(&narrowed(&set, &clues).unwrap(), &expected);
        prop_assert_eq!(&narrowed(set.listed().unwrap(), &clues).unwrap(), &expected);
        for (key, part) in expected.iter().filter_map(|member| member.entries().ok()).flatten() {
            let mut below = Vec::new();
            clues.iter().for_each(|clue| clue.below(&key, &reading(), &mut below));
            prop_assert!(holds(&below, part));
        }
    }
}
