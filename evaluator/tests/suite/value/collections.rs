//! Sequences, sets, functions and their diffs, against the standard library's collections.

use super::seeded;
use proptest::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use tlatrace_evaluator::value::{Seq, Set, Value, changed_entries, changed_members, dropped_front};

/// A starting size, and edits: each an operation and two numbers.
fn script() -> impl Strategy<Value = (usize, Vec<(u8, usize, usize)>)> {
    (
        prop_oneof![0..4usize, 0..80usize, 0..1500usize],
        proptest::collection::vec((0..6u8, 0..9999usize, 0..9999usize), 40),
    )
}

/// Checks a value against an equal one whose tree has another shape.
fn check_same(edited: Value, built: Value) {
    assert!(edited == built && edited.cmp(&built).is_eq() && edited.equals(&built).unwrap());
    assert_eq!(edited.digest(), built.digest());
}

fn check_changed_entries(old: &Value, new: &Value) {
    let model = |function: &Value| function.entries().unwrap().map(|(key, value)| (key, value.clone())).collect();
    let (before, after): (BTreeMap<_, _>, BTreeMap<_, _>) = (model(old), model(new));
    let keys: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let changes = keys.into_iter().map(|key| (key.clone(), before.get(key), after.get(key)));
    let mut seen = Vec::new();
    changed_entries(old, new, |key, old, new| seen.push((key.clone(), old, new)));
    assert_eq!(seen, changes.filter(|change| change.1 != change.2).collect::<Vec<_>>());
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn sequences_are_vectors((size, edits) in script()) {
        let mut model: Vec<Value> = (0..size).map(|item| (item % 7).into()).collect();
        let mut seq: Seq = model.iter().cloned().collect();
        for (op, first, second) in edits {
            let (old, before, len) = (seq.clone(), model.clone(), model.len());
            let (low, high) = ((first % (len + 1)).min(second % (len + 1)), (first % (len + 1)).max(second % (len + 1)));
            (seq, model) = match op {
                0 if len > 0 => (seq.slice(1..len), model[1..].to_vec()),
                1 => (seq.slice(low..high), model[low..high].to_vec()),
                2 if len < 3000 => (seq.concat(&seq.slice(low..len)), [&model, &model[low..]].concat()),
                3 if len < 3000 => (seq.slice(low..high).concat(&seq), [&model[low..high], &model].concat()),
                4 if low < len => {
                    model[low] = second.into();
                    (Value::Seq(seq).with_value_at(low, second.into()).as_seq().unwrap().clone(), model)
                }
                _ => (seq.push(first.into()), [model, vec![first.into()]].concat()),
            };
            prop_assert!(seq.iter().eq(&model) && seq.iter().rev().eq(model.iter().rev()) && seq.iter().skip(low).eq(model.iter().skip(low)));
            prop_assert_eq!(seq.get(high), model.get(high));
            prop_assert_eq!(seq.starts_with(&old), model.starts_with(&before));
            prop_assert_eq!(dropped_front(&old, &seq), (1..=len.min(8)).find(|dropped| model.starts_with(&before[*dropped..])));
            let (old, new) = (Value::Seq(old), Value::Seq(seq.clone()));
            prop_assert_eq!(old.cmp(&new), (len, &before).cmp(&(model.len(), &model)));
            check_changed_entries(&old, &new);
            check_same(new, Value::tuple(model.clone()));
        }
    }

    #[test]
    fn sets_are_ordered_sets((size, edits) in script()) {
        let mut model: BTreeSet<Value> = (0..size).map(|member| (2 * member).into()).collect();
        let mut set = Value::Set(model.iter().cloned().collect());
        for (op, first, second) in edits {
            let (old, before) = (set.clone(), model.clone());
            let start = first % (2 * size + 2);
            let run: BTreeSet<Value> = (start..=start + second % [1, 40, 400][second % 3]).map(Value::from).collect();
            let operand = Value::Set(run.iter().cloned().collect());
            (set, model) = match op {
                0 | 1 => (set.union(&operand).unwrap(), &model | &run),
                2 if second % 8 == 0 => (set.intersection(&operand).unwrap(), &model & &run),
                _ => (set.difference(&operand).unwrap(), &model - &run),
            };
            let listed = set.as_set().unwrap();
            prop_assert!(listed.iter().eq(&model));
            prop_assert_eq!(listed.position(&start.into()), model.iter().position(|member| *member == start.into()));
            prop_assert_eq!(old.is_subset(&set).unwrap(), before.is_subset(&model));
            let mut seen = Vec::new();
            changed_members(old.as_set().unwrap(), listed, |member, added| seen.push((member, added)));
            prop_assert!(seen.into_iter().eq(before.symmetric_difference(&model).map(|member| (member, model.contains(member)))));
            check_same(set.clone(), Set::from_sorted(model.iter().cloned().collect()).into());
        }
    }

    #[test]
    fn functions_are_ordered_maps((size, edits) in script()) {
        let mut model: BTreeMap<Value, Value> = (1..=size).map(|key| (key.into(), Value::True)).collect();
        let mut function = Value::tuple(model.values().cloned());
        for (op, first, second) in edits {
            let (old, key, value) = (function.clone(), Value::from(first % (size + 2)), Value::from(second % 3));
            function = match op {
                0 | 1 => (function.with_entry(key.clone(), value.clone()), model.insert(key.clone(), value)).0,
                2 | 3 => (function.without_entry(&key), model.remove(&key)).0,
                _ => (function.except(&key, value.clone()), model.entry(key.clone()).and_modify(|old| *old = value)).0,
            }.unwrap();
            prop_assert_eq!(function.get(&key), model.get(&key));
            prop_assert_eq!(matches!(function, Value::Seq(_)), model.keys().cloned().eq((1..=model.len()).map(Value::from)));
            check_changed_entries(&old, &function);
            check_same(function.clone(), Value::from_entries(model.clone().into_iter().collect()));
        }
    }
}
