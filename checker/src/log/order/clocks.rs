//! Vector clocks. They may have gaps, so only comparing them tells their order.

use rustc_hash::FxHashMap;

use super::{Graph, MAX_WIDTH, Place, precede};
use crate::log::error::Problem;
use crate::log::json::{self, Decimal};

/// The components that are not zero, sorted.
#[derive(PartialEq)]
pub struct Clock(Box<[(usize, u64)]>);

impl Clock {
    /// A number that grows along the order of clocks.
    pub fn ticks(&self) -> u128 {
        self.0.iter().map(|&(_, count)| u128::from(count)).sum()
    }

    fn is_at_most(&self, other: &Clock) -> bool {
        let mut others = other.0.iter();
        self.0.iter().all(|&(component, count)| {
            others.find(|(other, _)| *other >= component).is_some_and(|other| other.0 == component && count <= other.1)
        })
    }
}

/// Reads clocks, and numbers their components.
#[derive(Default)]
pub struct Clocks(FxHashMap<String, usize>);

impl Clocks {
    pub fn read(&mut self, text: &str) -> Result<Clock, Problem> {
        let counts = match json::items(text) {
            Some(items) => {
                items.into_iter().enumerate().map(|(index, item)| (index.to_string().into(), item)).collect()
            }
            None if text.starts_with('{') => json::members(text)?,
            None => {
                let problem = Problem::new("`clock` must be a vector clock: an object or an array of counts");
                return Err(problem.help("--merge-by orders by a single number").at(text));
            }
        };
        let mut clock = Vec::with_capacity(counts.len());
        for (name, count) in counts {
            let count = natural(count).ok_or_else(|| Problem::new("a clock counts in natural numbers").at(count))?;
            let next = self.0.len();
            let component = self.0.get(&*name).copied().unwrap_or_else(|| *self.0.entry(name.into()).or_insert(next));
            clock.extend((count > 0).then_some((component, count)));
        }
        clock.sort_unstable();
        Ok(Clock(clock.into()))
    }
}

fn natural(text: &str) -> Option<u64> {
    text.parse().ok().or_else(|| {
        let Decimal { negative: false, digits, exponent } = json::is_number(text).then(|| Decimal::new(text))? else {
            return None;
        };
        format!("0{digits}").parse::<u64>().ok()?.checked_mul(10_u64.checked_pow(exponent.try_into().ok()?)?)
    })
}

/// Events whose clocks are in order, as those of one process are.
#[derive(Default)]
struct Lane<'a> {
    events: Vec<(usize, &'a Clock)>,
    /// For each lane, how many of its events precede the last of this one.
    seen: Vec<usize>,
}

/// Adds the order of the clocks to `graph`, with few edges. It fails with an event at which the order is too wide.
pub fn order(places: &[Place], graph: &mut Graph, successors: &mut [Option<usize>]) -> Result<(), usize> {
    let mut events: Vec<_> =
        (0..).zip(places).filter_map(|(index, place)| Some((index, place.clock.as_ref()?))).collect();
    events.sort_by_cached_key(|(_, clock)| clock.ticks());
    let mut lanes: Vec<Lane> = Vec::new();
    // For each component: the highest count so far, and the lane of the process that seems to own it.
    let mut components: FxHashMap<usize, (u64, Option<usize>)> = FxHashMap::default();
    for (index, clock) in events {
        // Equal clocks say nothing, but the events that a filter makes of one record stay in order.
        let precedes = |&(earlier, other): &(usize, &Clock)| {
            let (a, b) = (&places[earlier], &places[index]);
            other.is_at_most(clock) && (other != clock || (a.file, a.line) == (b.file, b.line))
        };
        // An event is the first to show its own count. Where several are new, the smallest jump is likeliest its own.
        let jumps = clock.0.iter().filter_map(|&(component, count)| {
            let highest = &mut components.entry(component).or_default().0;
            let jump = count.saturating_sub(*highest);
            *highest += jump;
            (jump > 0).then_some((jump, component))
        });
        let own = jumps.min().map(|(_, component)| component);
        let fits = |lane: &usize| lanes[*lane].events.last().is_some_and(precedes);
        let stalest =
            || (0..lanes.len()).filter(fits).min_by_key(|&lane| lanes[lane].events.last().map(|e| e.1.ticks()));
        let lane = own.and_then(|own| components[&own].1).filter(fits).or_else(stalest).unwrap_or(lanes.len());
        if lane == MAX_WIDTH {
            return Err(index);
        } else if lane == lanes.len() {
            lanes.push(Lane::default());
        }
        if let Some(own) = own {
            components.entry(own).or_default().1 = Some(lane);
        }
        if let Some(&(last, _)) = lanes[lane].events.last() {
            successors[last] = Some(index);
        }
        let mut seen = std::mem::take(&mut lanes[lane].seen);
        seen.resize(lanes.len(), 0);
        for (other, seen) in lanes.iter().zip(&mut seen) {
            let unseen = &other.events[*seen..];
            if unseen.first().is_some_and(precedes) {
                *seen += unseen.partition_point(precedes);
                precede(graph, other.events[*seen - 1].0, index);
            }
        }
        lanes[lane].seen = seen;
        lanes[lane].events.push((index, clock));
    }
    Ok(())
}
