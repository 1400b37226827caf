//! VectorClocks.

use std::collections::BTreeMap;
use std::slice::from_ref;

use super::arguments::natural;
use super::{Builtin, Call};
use crate::error::{Error, Result};
use crate::limits;
use crate::value::{SHOWN, Value};

pub(super) static VECTOR_CLOCKS: &[Builtin] = &[
    Builtin::general("CausalOrder", &[0, 1, 1, 1], causal_order),
    Builtin::general("IsCausalOrder", &[0, 1], is_causal_order).for_speed(),
];

const NAME: &str = "CausalOrder";

struct Entry<'a> {
    value: &'a Value,
    own_time: u64,
    /// How many entries of each other node come before it.
    after: Vec<(Value, u64)>,
}

/// The nodes take turns to give their next entry, if all that it has seen is out. No entry is ever dropped: a log
/// that has no causal order is an error.
fn causal_order(call: &dyn Call) -> Result<Value> {
    let log = call.sequence(NAME, 0)?;
    let mut chains = BTreeMap::<Value, Vec<Entry>>::new();
    for value in log.iter() {
        let (clock, node) = (call.map(1, from_ref(value))?, call.map(2, from_ref(value))?);
        let time = |node: &Value| natural(NAME, &clock.apply(node)?);
        let nodes = call.map(3, from_ref(&clock))?;
        let others = nodes.as_set()?.iter().filter(|other| **other != node);
        let after = others.map(|other| Ok((other.clone(), time(other)?))).collect::<Result<_>>()?;
        let entry = Entry { value, own_time: time(&node)?, after };
        chains.entry(node).or_default().push(entry);
    }
    for chain in chains.values_mut() {
        chain.sort_by_key(|entry| entry.own_time);
    }
    let mut given = BTreeMap::<&Value, usize>::new();
    let mut ordered = Vec::with_capacity(log.len());
    loop {
        let (before, mut waiting) = (ordered.len(), None);
        for (node, chain) in &chains {
            limits::poll()?;
            let given_by = |node| given.get(node).copied().unwrap_or(0);
            let Some(entry) = chain.get(given_by(node)) else { continue };
            if entry.after.iter().all(|(other, count)| given_by(other) as u64 >= *count) {
                ordered.push(entry.value.clone());
                *given.entry(node).or_default() += 1;
            } else {
                waiting = Some(entry.value);
            }
        }
        match waiting {
            _ if ordered.len() > before => {}
            None => return Ok(Value::tuple(ordered)),
            Some(entry) => {
                let entry = entry.abridged(SHOWN);
                return Err(Error::new(format!(
                    "`{NAME}` found no order: {entry} waits for an entry that never comes"
                )));
            }
        }
    }
}

/// Whether each entry's clock is somewhere ahead of each earlier one's. A node that a clock lacks is at 0.
fn is_causal_order(call: &dyn Call) -> Result<Value> {
    let mut columns = BTreeMap::new();
    let mut earlier: Vec<Vec<u64>> = Vec::new();
    for entry in call.sequence("IsCausalOrder", 0)?.iter() {
        let mut times = Vec::new();
        for (node, time) in call.map(1, from_ref(entry))?.entries()? {
            let next = columns.len();
            let column = *columns.entry(node).or_insert(next);
            times.resize(columns.len(), 0);
            times[column] = natural("IsCausalOrder", time)?;
        }
        for before in &earlier {
            limits::poll()?;
            if times.iter().zip(before.iter().chain(std::iter::repeat(&0))).all(|(time, before)| time <= before) {
                return Ok(Value::False);
            }
        }
        earlier.push(times);
    }
    Ok(Value::True)
}
