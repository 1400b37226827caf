//! Which events may come next, where a batch's order is only partly known.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::conclusion::EventRef;

/// How many events of each chain of the batch a behaviour has taken. None at the start of a batch, and throughout
/// one that is wholly ordered.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Cut(Option<Rc<[u32]>>);

impl Cut {
    /// The events that may come next, likeliest first, each with its chain. `next` is the layer's event.
    #[inline]
    pub fn choices(&self, next: &EventRef) -> SmallVec<[(u32, u32); 4]> {
        let Some(order) = &next.batch.order else { return smallvec![(next.index as u32, 0)] };
        let mut choices = SmallVec::<[_; 4]>::new();
        for (chain, events) in (0..).zip(&order.chains) {
            if let Some(&event) = events.get(self.taken(chain) as usize)
                && order.after[event as usize].iter().all(|&(other, count)| self.taken(other) >= count)
            {
                choices.push((event, chain));
            }
        }
        choices.sort_unstable();
        choices
    }

    /// The cut after one more event of a chain.
    #[inline]
    pub fn after(&self, chain: u32, next: &EventRef) -> Cut {
        let order = next.batch.order.as_ref().filter(|_| next.index + 1 < next.batch.events.len());
        let count = |other| self.taken(other) + u32::from(other == chain);
        Cut(order.map(|order| (0..order.chains.len() as u32).map(count).collect()))
    }

    #[inline]
    fn taken(&self, chain: u32) -> u32 {
        self.0.as_ref().map_or(0, |counts| counts[chain as usize])
    }
}
