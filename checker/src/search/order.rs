//! Which events may come next, where a batch's order is only partly known.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::conclusion::EventRef;

/// How many events of each chain of the batch a behaviour has taken. None at the start of a batch, and throughout
/// one that is wholly ordered.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Cut(Option<Rc<[u32]>>);

impl Cut {
    /// The events that may come next, likeliest first, each with the cut after it. `next` is the layer's event.
    #[inline]
    pub fn choices(&self, next: &EventRef) -> SmallVec<[(u32, Cut); 1]> {
        let Some(order) = &next.batch.order else { return smallvec![(next.index as u32, Cut(None))] };
        let taken = |chain: usize| self.0.as_ref().map_or(0, |counts| counts[chain]);
        let is_last = next.index + 1 == next.batch.events.len();
        let mut choices = SmallVec::<[(u32, Cut); 1]>::new();
        for (chain, events) in order.chains.iter().enumerate() {
            if let Some(&event) = events.get(taken(chain) as usize)
                && order.after[event as usize].iter().all(|&(other, count)| taken(other as usize) >= count)
            {
                let counts = || (0..order.chains.len()).map(|other| taken(other) + u32::from(other == chain)).collect();
                choices.push((event, Cut((!is_last).then(counts))));
            }
        }
        choices.sort_by_key(|&(event, _)| event);
        choices
    }
}
