//! Randomization, and TLC's `RandomElement`. The numbers come from the host, so a seed repeats a run.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::arguments::{check_count, natural, set_of, wrong};
use super::{Builtin, Call, Effect, Role};
use crate::error::Result;
use crate::limits;
use crate::value::{Set, Shape, Value};

pub(super) static RANDOMIZATION: &[Builtin] = &[
    Builtin::general("RandomSubset", &[0, 0], random_subset).role(Role::RandomSets).lazy().effect(Effect::Once),
    Builtin::general("RandomSetOfSubsets", &[0, 0, 0], random_set_of_subsets)
        .role(Role::RandomSets)
        .effect(Effect::Once),
];

pub(super) fn random_element(call: &dyn Call) -> Result<Value> {
    pick(&call.value(0)?, &mut Rng::with_seed(call.host().random()))
}

/// Any member, all equally likely. A lazy set is followed in its shape, so it can be of any size.
fn pick(set: &Value, rng: &mut Rng) -> Result<Value> {
    limits::poll()?;
    let mut pick_each = |sets: &mut dyn Iterator<Item = &Value>| -> Result<Vec<Value>> {
        sets.map(|set| limits::with_stack(|| pick(set, rng))).collect()
    };
    match set.shape() {
        Some(Shape::Range(low, high)) => Ok(Value::Int(rng.i64(*low..=*high))),
        Some(Shape::Product(sets)) => Ok(Value::tuple(pick_each(&mut sets.iter())?)),
        Some(Shape::Records(fields, sets)) => Ok(Value::function(fields, pick_each(&mut sets.iter())?)),
        Some(Shape::Functions(domain, range)) => {
            let domain = domain.as_set()?;
            Ok(Value::function(domain, pick_each(&mut std::iter::repeat_n(range, domain.len()))?))
        }
        Some(Shape::PowerSet(base)) => set_of(base.as_set()?.iter().filter(|_| rng.bool()).cloned()),
        _ => {
            let members = set.as_set()?;
            let member = members.get(rng.usize(..members.len().max(1)));
            member.cloned().ok_or_else(|| wrong("RandomElement", "a set that is not empty", set))
        }
    }
}

fn random_subset(call: &dyn Call) -> Result<Value> {
    let (count, set) = (natural("RandomSubset", &call.value(0)?)?, call.value(1)?);
    let mut rng = Rng::with_seed(call.host().random());
    // Picking until there are enough is quick only while most picks are new.
    if set.size().is_none_or(|size| size / 2 < count) {
        let mut members: Vec<Value> = set.as_set()?.iter().cloned().collect();
        rng.shuffle(&mut members);
        return set_of(members.into_iter().take(count as usize));
    }
    check_count("RandomSubset", count)?;
    let mut picked = BTreeSet::new();
    while (picked.len() as u64) < count {
        picked.insert(pick(&set, &mut rng)?);
    }
    set_of(picked)
}

/// As many different subsets as asked for, each with `average` members on average, or fewer if draws repeat.
fn random_set_of_subsets(call: &dyn Call) -> Result<Value> {
    const NAME: &str = "RandomSetOfSubsets";
    let (count, average, set) = (call.value(0)?, call.value(1)?, call.value(2)?);
    let (draws, expected, set) = (natural(NAME, &count)?, natural(NAME, &average)? as usize, set.as_set()?);
    if set.len() < 63 && draws > 1 << set.len() {
        return Err(wrong(NAME, "a count of at most the number of subsets", &count));
    }
    if expected > set.len() {
        return Err(wrong(NAME, "an average size of at most the set's", &average));
    }
    check_count(NAME, draws)?;
    let mut rng = Rng::with_seed(call.host().random());
    let subsets = (0..draws).map(|_| set_of(set.iter().filter(|_| rng.usize(..set.len()) < expected).cloned()));
    Ok(subsets.collect::<Result<Set>>()?.into())
}
