//! One copy of each state and of each value of a variable, for a search that has come to hold very many.
//!
//! Behaviours that branch reach the same values by different steps, and each step builds its own.

use hashbrown::HashTable;
use tlatrace_evaluator::state::State;
use tlatrace_evaluator::value::Value;

#[derive(Default)]
pub(super) struct Pool {
    /// Each with its digest, so that growing reads none of them.
    states: HashTable<(u64, State)>,
    values: HashTable<(u64, Value)>,
}

impl Pool {
    /// The pool's copy of a state that follows `from`.
    pub fn share(&mut self, state: &State, from: &State) -> State {
        let value = |(new, old): (&Value, &Value)| match new.is_inline() || new.is(old) {
            true => new.clone(),
            false => only_copy(&mut self.values, new.digest(), new, || new.clone()),
        };
        only_copy(&mut self.states, state.digest(), state, || state.iter().zip(from.iter()).map(value).collect())
    }
}

fn only_copy<T: Clone + Eq>(known: &mut HashTable<(u64, T)>, digest: u64, item: &T, copy: impl FnOnce() -> T) -> T {
    let entry = known.entry(digest, |(other, known)| *other == digest && known == item, |(digest, _)| *digest);
    entry.or_insert_with(|| (digest, copy())).get().1.clone()
}
