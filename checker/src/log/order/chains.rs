//! A partial order as a few chains, cut into successive batches.

use petgraph::graph::NodeIndex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Graph, MAX_WIDTH};
use crate::log::batch::PartialOrder;

/// The most events in a batch that joins stretches with only one order.
const STRETCH: usize = 4096;

/// A count of events for each chain.
type Past = SmallVec<[u32; 4]>;

struct Link {
    event: usize,
    chain: usize,
    /// How many events come before it in its chain.
    height: u32,
    /// The chains of which it needs more events than the one before it in its chain does, and how many.
    after: SmallVec<[(u32, u32); 2]>,
    /// The position of the first event that need not precede it.
    first_open: usize,
}

/// The events in their likeliest order, each in a chain.
pub struct Chains(Vec<Link>);

#[derive(Default)]
struct Chain {
    /// Positions in the likeliest order.
    members: Vec<usize>,
    /// How many events of each chain precede its last event.
    past: Past,
    /// The next event of the process that is using it.
    kept_for: Option<usize>,
}

impl Chains {
    /// Deals the events of `sorted` out. A process keeps its chain, and another gets it once that one has ended, so
    /// there are no more chains than processes. It fails with an event at which the order is too wide.
    pub fn new(graph: &Graph, sorted: &[usize], successors: &[Option<usize>]) -> Result<Chains, usize> {
        let (mut links, mut chains) = (Vec::with_capacity(successors.len()), Vec::<Chain>::new());
        // For each node, how many events of each chain are known to precede it.
        let mut pasts = vec![Past::new(); sorted.len()];
        for &node in sorted {
            let mut past = std::mem::take(&mut pasts[node]);
            if let Some(&successor) = successors.get(node) {
                past.resize(chains.len(), 0);
                let is_free =
                    |(chain, &count): (&Chain, &u32)| chain.kept_for.is_none() && chain.members.len() == count as usize;
                let kept = chains.iter().position(|chain| chain.kept_for == Some(node));
                let number = kept.or_else(|| chains.iter().zip(&past).position(is_free)).unwrap_or(chains.len());
                if number == MAX_WIDTH {
                    return Err(node);
                } else if number == chains.len() {
                    chains.push(Chain::default());
                    past.push(0);
                }
                let open = chains.iter().zip(&past).filter_map(|(chain, &count)| chain.members.get(count as usize));
                let first_open = open.min().copied().unwrap_or(links.len());
                let chain = &mut chains[number];
                let is_news = |&(other, count): &(u32, u32)| {
                    other as usize != number && count > chain.past.get(other as usize).copied().unwrap_or(0)
                };
                let after = (0..).zip(past.iter().copied()).filter(is_news).collect();
                chain.members.push(links.len());
                chain.past.clone_from(&past);
                chain.kept_for = successor;
                links.push(Link { event: node, chain: number, height: past[number], after, first_open });
                past[number] += 1;
            }
            for later in graph.neighbors(NodeIndex::new(node)) {
                let known = &mut pasts[later.index()];
                known.resize(known.len().max(past.len()), 0);
                known.iter_mut().zip(&past).for_each(|(known, &count)| *known = count.max(*known));
            }
        }
        Ok(Chains(links))
    }

    /// The event that is likeliest to be first.
    pub fn first(&self) -> Option<usize> {
        self.0.first().map(|link| link.event)
    }

    /// The batches: their events, and their order if there is more than one.
    pub fn cut(mut self, first_is_fixed: bool) -> Vec<(Vec<usize>, Option<PartialOrder>)> {
        // From here on, `first_open` speaks for all later events too.
        let mut first_open = usize::MAX;
        for link in self.0.iter_mut().rev() {
            first_open = first_open.min(link.first_open.max(usize::from(first_is_fixed)));
            link.first_open = first_open;
        }
        let (mut batches, mut start) = (Vec::<(Vec<usize>, Option<PartialOrder>)>::new(), 0);
        for end in (1..=self.0.len()).filter(|&end| self.0.get(end).is_none_or(|link| link.first_open >= end)) {
            match (&self.0[start..end], batches.last_mut()) {
                ([link], Some((events, None))) if events.len() < STRETCH => events.push(link.event),
                (links, _) => batches.push((links.iter().map(|link| link.event).collect(), order_of(links))),
            }
            start = end;
        }
        batches
    }
}

/// The order within a batch, which need not mention the events of earlier ones.
fn order_of(links: &[Link]) -> Option<PartialOrder> {
    if links.len() == 1 {
        return None;
    }
    let mut order = PartialOrder::default();
    // For each chain that has an event here: its number here, and how many of its events are in earlier batches.
    let mut local: FxHashMap<usize, (u32, u32)> = FxHashMap::default();
    for (index, link) in (0..).zip(links) {
        let (number, _) = *local.entry(link.chain).or_insert_with(|| {
            order.chains.push(Vec::new());
            (order.chains.len() as u32 - 1, link.height)
        });
        order.chains[number as usize].push(index);
        let here = |&(chain, count): &(u32, u32)| {
            let &(number, earlier) = local.get(&(chain as usize))?;
            (count > earlier).then(|| (number, count - earlier))
        };
        order.after.push(link.after.iter().filter_map(here).collect());
    }
    Some(order)
}
