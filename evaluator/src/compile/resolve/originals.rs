//! Replacements that build on what they replace, as in `Init <- MyInit` with `MyInit == Init /\ x > 0`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Resolver;
use crate::compile::Result;
use crate::ir::{DefId, Kind};

impl Resolver<'_> {
    /// Takes each definition and its replacement. As in TLC, all that a replacement reaches keeps the original.
    pub fn keep_originals(&mut self, replaced: &[(DefId, DefId)]) -> Result<()> {
        let mut originals: BTreeMap<u32, FxHashMap<DefId, DefId>> = BTreeMap::new();
        for &(target, replacement) in replaced {
            let mut reached = self.reached_from(replacement);
            if reached.remove(&target.0) {
                let original = self.exported_copy(target);
                for user in reached.into_iter().chain([original.0]) {
                    originals.entry(user).or_default().insert(target, original);
                }
            }
        }
        for (user, originals) in originals {
            if self.signatures[user as usize].text.is_some() {
                self.originals = originals;
                self.draft.definition_mut(DefId(user)).body = None;
                self.resolve_definition(DefId(user))?;
            }
        }
        self.originals.clear();
        self.drain()
    }

    /// The definition that a use of `id` stands for, which is now needed.
    pub(super) fn mention(&mut self, id: DefId) -> DefId {
        let id = self.originals.get(&id).copied().unwrap_or(id);
        self.require(id);
        id
    }

    /// The ids of `start` and of the definitions that it mentions, however indirectly.
    fn reached_from(&self, start: DefId) -> BTreeSet<u32> {
        let (mut reached, mut seen) = (BTreeSet::from([start.0]), FxHashSet::default());
        let mut pending = Vec::from_iter(self.draft.definition(start).body);
        while let Some(expr) = pending.pop() {
            if !seen.insert(expr.id) {
                continue;
            }
            if let Kind::Call(id, _) | Kind::Operator(id) = expr.kind {
                reached.insert(id.0);
                pending.extend(self.draft.definition(id).body);
            }
            expr.kind.for_each_child(|child| pending.push(child));
        }
        reached
    }
}
