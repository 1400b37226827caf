//! Values, against plain models of them.

mod collections;
pub mod lazy;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::sync::LazyLock;
use tlatrace_evaluator::limits::{self, Limits};
use tlatrace_evaluator::pattern::Key;
use tlatrace_evaluator::value::{Names, Set, Value};

/// The strings `b`, `a` and `m` in that order, and the model values `m`, `n`, `p_1` and `q_1`.
pub static NAMES: LazyLock<Names> = LazyLock::new(|| {
    let mut names = Names::default();
    for string in ["b", "a"] {
        names.intern(string);
    }
    for model in ["m", "n", "p_1", "q_1"] {
        names.add_model_value(model);
    }
    names
});

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// The value that a TLA+ literal spells.
pub fn value(text: &str) -> Value {
    Key::new(text, &NAMES).readings().remove(0)
}

/// Values from a universe so small that equal ones are common.
pub fn any_value() -> impl Strategy<Value = Value> {
    let scalars =
        ["0", "1", "2", "TRUE", "m", "n", "\"m\"", "\"a\"", "\"z\"", "\"a long string\"", "9999999999999999999"];
    proptest::sample::select(scalars.map(value).to_vec()).prop_recursive(3, 12, 3, |inner| {
        let some = || proptest::collection::vec(inner.clone(), 0..3);
        prop_oneof![
            some().prop_map(Value::tuple),
            some().prop_map(|members| Set::from_iter(members).into()),
            (some(), some()).prop_map(|(keys, values)| Value::from_entries(keys.into_iter().zip(values).collect())),
        ]
    })
}

#[test]
fn values_sort_and_print_as_in_tlc() {
    let sorted = r#"m; n; FALSE; TRUE; -99999999999999999999; -1; 2; 99999999999999999999; "b"; "a"; ""; "a long string"; "aa"; "q\"\n"; <<>>; (0 :> 9); <<2>>; [a |-> 1]; ("1" :> 1); <<1, 1>>; [b |-> 1, a |-> 2]; {}; {9}; {1, 2}"#;
    let values: Vec<_> = sorted.split("; ").map(value).collect();
    for (index, text) in sorted.split("; ").enumerate() {
        assert_eq!(values[index].to_string(), text);
        for (other, right) in values.iter().enumerate() {
            assert_eq!(values[index].cmp(right), index.cmp(&other), "{text} against {right}");
        }
    }
}

#[test]
fn equality_refuses_different_kinds() {
    for (left, right, expected) in [
        ("1", "\"a\"", None),
        ("{1}", "<<1>>", None),
        ("<<1, 1>>", "<<1, TRUE>>", None),
        ("<<2, 1>>", "<<1, TRUE>>", Some(false)),
        ("m", "{}", Some(false)),
        ("m", "\"m\"", Some(false)),
        ("p_1", "m", Some(false)),
        ("p_1", "q_1", None),
        ("p_1", "1", None),
        ("1..2", "{2, 1}", Some(true)),
        ("(1 :> 5 @@ 2 :> 6)", "<<5, 6>>", Some(true)),
    ] {
        assert_eq!(value(left).equals(&value(right)).ok(), expected, "{left} = {right}");
    }
}

#[test]
fn deep_values_do_not_overflow_the_stack() {
    let nest = |wrap: fn(Value) -> Value| {
        (0..100_000).fold(Value::from(Set::from_iter([Value::True])), |inner, _| wrap(inner))
    };
    let tuple = |inner| Value::tuple([inner]);
    let (left, right) = (nest(tuple), nest(tuple));
    assert!(left == right && left.cmp(&right).is_eq() && left.equals(&right).unwrap());
    assert_eq!((left.digest(), left.to_string().len()), (right.digest(), 400_006));
    assert_eq!(nest(Value::power_set).abridged(6), "SUBSET...");
}

#[test]
fn limits_stop_an_enumeration() {
    let count = || value("1..100000").members().unwrap().take_while(Result::is_ok).count();
    limits::limit_work(limits::polls() + 5000);
    assert_eq!(count(), 5000);
    limits::limit_work(u64::MAX);
    for limits in [
        Limits { deadline: Some(std::time::Instant::now()), max_memory: None },
        Limits { deadline: None, max_memory: Some(1) },
    ] {
        let _guard = limits::enforce(limits);
        assert!(count() < 100_000);
    }
    assert_eq!(count(), 100_000);
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn order_equality_and_digest_agree(mut values in proptest::collection::vec(any_value(), 6)) {
        values.sort();
        for (index, left) in values.iter().enumerate() {
            prop_assert_eq!(&value(&left.to_string()), left);
            for right in &values[index..] {
                prop_assert!(left <= right && left.cmp(right) == right.cmp(left).reverse());
                prop_assert_eq!(left == right, left.cmp(right).is_eq());
                prop_assert_eq!(left == right, left.digest() == right.digest());
                prop_assert_eq!(left == right, matches!(left.equals(right), Ok(true)));
            }
        }
    }
}
