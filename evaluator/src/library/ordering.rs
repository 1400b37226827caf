//! Sorting by a user's operator, and listing orders.

use super::arguments::check_count;
use crate::error::Result;
use crate::limits;
use crate::value::{Set, Value};

/// Up to this many elements are sorted by insertion. That is how TLC sorts, so the results agree even if the
/// operator is no order. Merging agrees for every order that ranks all elements, strictly or not.
const SORTED_BY_INSERTION: usize = 64;

/// Sorts so that an element moves ahead of an earlier one if `before(element, earlier)`.
pub(super) fn sort(mut elements: Vec<Value>, before: &dyn Fn(&Value, &Value) -> Result<bool>) -> Result<Vec<Value>> {
    if elements.len() <= SORTED_BY_INSERTION {
        for next in 1..elements.len() {
            let mut at = next;
            while at > 0 && before(&elements[at], &elements[at - 1])? {
                elements.swap(at, at - 1);
                at -= 1;
            }
        }
        return Ok(elements);
    }
    let mut merged = Vec::with_capacity(elements.len());
    let mut later = sort(elements.split_off(elements.len() / 2), before)?.into_iter().peekable();
    for earlier in sort(elements, before)? {
        while let Some(element) = later.peek()
            && before(element, &earlier)?
        {
            merged.extend(later.next());
        }
        merged.push(earlier);
    }
    merged.extend(later);
    Ok(merged)
}

/// The set of `build(order)` for every order of the members of `set`.
pub(super) fn permutations(operator: &str, set: &Set, build: impl Fn(&[Value]) -> Value) -> Result<Value> {
    check_count(operator, (1..=set.len() as u64).fold(1, u64::saturating_mul))?;
    let mut order: Vec<Value> = set.iter().cloned().collect();
    let mut all = vec![build(&order)];
    // Lexicographic order, which is the order of the resulting set.
    while let Some(pivot) = order.windows(2).rposition(|pair| pair[0] < pair[1]) {
        limits::poll()?;
        let successor = pivot + order[pivot + 1..].partition_point(|member| *member > order[pivot]);
        order.swap(pivot, successor);
        order[pivot + 1..].reverse();
        all.push(build(&order));
    }
    Ok(Set::from_sorted(all).into())
}
