//! What changed between two values. The cost follows what they do not share.

use super::cursor::{Cursor, find_unshared};
use super::node::Rope;
use super::{Seq, Set, Value};
use rustc_hash::FxHashSet;
use std::cmp::Ordering;
use std::ops::Range;

/// The most items that [`dropped_front`] looks for.
const MAX_DROPPED: usize = 8;

/// Visits, in order, each member of only one set, with whether that is the new one and how many members of the old
/// set come before it.
fn merge<'a>(old: &'a Set, new: &'a Set, mut visit: impl FnMut(&'a Value, bool, usize)) {
    let (mut old, mut new) = (Cursor::new(&old.0, 0), Cursor::new(&new.0, 0));
    loop {
        if old.step_with(&mut new) {
            continue;
        }
        let next = |cursor: &Cursor<'a>| cursor.items.first().or_else(|| cursor.node.map(|node| node.least()));
        let (order, member) = match (next(&old), next(&new)) {
            (None, None) => return,
            (Some(gone), None) => (Ordering::Less, gone),
            (None, Some(added)) => (Ordering::Greater, added),
            (Some(left), Some(right)) if left.is(right) => (Ordering::Equal, left),
            (Some(left), Some(right)) => match left.cmp(right) {
                Ordering::Greater => (Ordering::Greater, right),
                order => (order, left),
            },
        };
        // A node is entered only once its first member is due, since until then the other side may yet reach it.
        if order.is_le() && old.node.is_some() {
            old.enter();
        } else if order.is_ge() && new.node.is_some() {
            new.enter();
        } else if order.is_eq() {
            let same = old.items.iter().zip(new.items).skip(1).take_while(|(left, right)| left.is(right)).count();
            old.advance(1 + same);
            new.advance(1 + same);
        } else {
            visit(member, order.is_gt(), old.position);
            if order.is_gt() { &mut new } else { &mut old }.advance(1);
        }
    }
}

/// Visits, in order, each member of only one of the sets, with whether it was added.
pub fn changed_members<'a>(old: &'a Set, new: &'a Set, mut visit: impl FnMut(&'a Value, bool)) {
    merge(old, new, |member, added, _| visit(member, added));
}

/// Visits, in order, each key whose value differs or is absent on one side, with its old and its new value.
/// Both functions must be a `Seq` or a `Map`.
pub fn changed_entries<'a>(
    old: &'a Value,
    new: &'a Value,
    mut visit: impl FnMut(&Value, Option<&'a Value>, Option<&'a Value>),
) {
    let (Some(old_values), Some(new_values)) = (old.values(), new.values()) else { return };
    let same_keys = match (old, new) {
        (Value::Map(old), Value::Map(new)) => old.domain().0.is(&new.domain().0),
        _ => false,
    };
    if same_keys && old_values.0.height() == 0 && new_values.0.height() == 0 {
        for (index, (before, after)) in old_values.0.slots().iter().zip(new_values.0.slots()).enumerate() {
            if !before.is(after)
                && before != after
                && let Some(key) = old.key_at(index)
            {
                visit(&key, Some(before), Some(after));
            }
        }
        return;
    }
    // Compares the values of the keys that both sides have, up to a position of the old function.
    let (mut old_done, mut new_done) = (0, 0);
    let mut reach = |old_end: usize, lone: Option<(&Value, bool)>| {
        let count = old_end - old_done;
        find_unshared((&old_values.0, old_done), (&new_values.0, new_done), count, |index, before, after| {
            if before != after
                && let Some(key) = old.key_at(old_done + index)
            {
                visit(&key, Some(before), Some(after));
            }
            None::<()>
        });
        (old_done, new_done) = (old_end, new_done + count);
        match lone {
            Some((key, true)) => {
                visit(key, None, new_values.get(new_done));
                new_done += 1;
            }
            Some((key, false)) => {
                visit(key, old_values.get(old_done), None);
                old_done += 1;
            }
            None => {}
        }
    };
    let (old_len, new_len) = (old_values.len(), new_values.len());
    match (old, new) {
        _ if same_keys => {}
        (Value::Seq(_), Value::Seq(_)) => {
            for index in old_len.min(new_len)..old_len.max(new_len) {
                reach(index.min(old_len), Some((&(index + 1).into(), index >= old_len)));
            }
        }
        _ => {
            let keys = |function: &Value, values: &Seq| match function {
                Value::Map(map) => map.domain().clone(),
                _ => values.indices(),
            };
            let (old_keys, new_keys) = (keys(old, old_values), keys(new, new_values));
            merge(&old_keys, &new_keys, |key, added, old_position| reach(old_position, Some((key, added))));
        }
    }
    reach(old_len, None);
}

/// Whether `visit` is true at each position that both sequences have, unless they have [the same](Value::is) item there.
#[inline(always)]
pub fn each_unshared<'a>(
    old: &'a Seq,
    new: &'a Seq,
    mut visit: impl FnMut(usize, &'a Value, &'a Value) -> bool,
) -> bool {
    let refuses = |position, old, new| (!visit(position, old, new)).then_some(());
    find_unshared((&old.0, 0), (&new.0, 0), old.len().min(new.len()), refuses).is_none()
}

/// The positions of `new` outside the leaves that it shares with `old`, wherever those are in either.
pub fn unshared_runs(old: &Seq, new: &Seq) -> Vec<Range<usize>> {
    fn each_leaf(rope: &Rope, visit: &mut impl FnMut(&[Value])) {
        match rope.height() {
            0 => visit(rope.slots()),
            _ => (0..rope.width()).for_each(|child| each_leaf(rope.child(child), visit)),
        }
    }
    let (mut shared, mut runs, mut end) = (FxHashSet::default(), Vec::new(), 0);
    each_leaf(&old.0, &mut |leaf| _ = shared.insert(leaf.as_ptr()));
    each_leaf(&new.0, &mut |leaf| {
        end += leaf.len();
        runs.extend((!shared.contains(&leaf.as_ptr())).then(|| end - leaf.len()..end));
    });
    runs
}

/// The least `d` from 1 to 8 such that `new` starts with what `old` has after its first `d` items.
pub fn dropped_front(old: &Seq, new: &Seq) -> Option<usize> {
    (1..=MAX_DROPPED.min(old.len())).find(|&dropped| new.starts_with_suffix(old, dropped))
}
