//! Lazy values, against their listings.

use super::{any_value, seeded, value};
use proptest::prelude::*;
use std::sync::Arc;
use tlatrace_evaluator::error::ErrorKind;
use tlatrace_evaluator::value::{Set, Shape, Value};

/// Small sets of every finite shape.
pub fn any_set() -> impl Strategy<Value = Value> {
    let listed = proptest::collection::vec(any_value(), 0..4).prop_map(|members| Value::Set(Set::from_iter(members)));
    let simple = proptest::sample::select(["0..1", "1..2", "{m, \"m\"}", "{n, {}, <<>>}"].map(value).to_vec());
    let sets = prop_oneof![listed, simple].prop_recursive(2, 4, 2, |inner| {
        (0..8, inner.clone(), inner).prop_map(|(shape, left, right)| match shape {
            0 => Value::power_set(left),
            1 => Value::function_set(left, right),
            2 => Value::record_set(value("{\"b\", \"a\"}").as_set().unwrap(), vec![left, right]),
            3 => Value::product(vec![left, right]),
            4 => Shape::Union(left, right).into(),
            5 => Shape::Difference(left, right).into(),
            6 => Shape::Intersection(left, right).into(),
            _ => Value::lazy_filter(left, Arc::new(|member| Ok(member.digest() % 3 > 0))),
        })
    });
    sets.prop_filter("small", |set| set.size_bound().is_some_and(|size| size <= 300))
}

#[test]
fn huge_sets_are_counted_but_not_listed() {
    let naturals = || Value::from(Shape::Naturals);
    for (set, member, cardinality) in [
        (Value::power_set(value("1..100")), "{2, 99}", Some("1267650600228229401496703205376")),
        (value("0..18446744073709551615"), "9223372036854775808", Some("18446744073709551616")),
        (value("1..100000000").difference(&value("{0, 1}")).unwrap(), "2", Some("99999999")),
        (naturals().difference(&value("{0}")).unwrap(), "1", None),
        (Value::function_set(value("1..2"), naturals()), "<<3, 4>>", None),
        (Shape::Sequences(naturals()).into(), "<<>>", None),
    ] {
        assert!(set.contains(&value(member)).unwrap() && !set.contains(&value("m")).unwrap());
        assert!(set.contains(&Value::True).is_err());
        assert_eq!(set.cardinality().ok(), cardinality.map(value));
        assert_eq!(set.as_set().unwrap_err().kind(), ErrorKind::Unlistable);
        assert!(!set.equals(&value("{}")).unwrap());
    }
}

#[test]
fn a_lazy_function_recurses_and_checks_its_domain() {
    let rule = |itself: &Value, key: &Value| match key.as_int()? {
        0 => Ok(Value::Int(0)),
        key => Ok(Value::Int(key + itself.apply(&Value::Int(key - 1))?.as_int()?)),
    };
    let sums = Value::lazy_function(Shape::Naturals.into(), Arc::new(rule));
    assert_eq!(sums.apply(&value("50000")).unwrap(), value("1250025000"));
    assert_eq!(sums.except(&value("2"), Value::True).unwrap().apply(&value("2")).unwrap(), Value::True);
    assert!(sums.apply(&value("-1")).is_err());
    assert_eq!(
        Value::lazy_function(value("0..1"), Arc::new(rule)).settled().unwrap().to_string(),
        "(0 :> 0 @@ 1 :> 1)"
    );
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_lazy_set_is_its_listing(set in any_set(), other in any_set()) {
        let list = |set: &Value| set.members().unwrap().collect::<Result<Vec<_>, _>>().unwrap();
        let (members, others) = (list(&set), list(&other));
        prop_assert!(members.is_sorted_by(|left, right| left < right));
        prop_assert_eq!(set.cardinality().unwrap(), members.len().into());
        for candidate in members.iter().chain(&others) {
            prop_assert_eq!(set.has(candidate).unwrap(), members.contains(candidate));
        }
        prop_assert_eq!(matches!(set.is_subset(&other), Ok(true)), members.iter().all(|member| others.contains(member)));
        prop_assert_eq!(matches!(set.equals(&other), Ok(true)), members == others);
        let listed = Value::Set(Set::from_sorted(members));
        prop_assert!(set == listed && set.digest() == listed.digest() && set.equals(&listed).unwrap());
    }
}
