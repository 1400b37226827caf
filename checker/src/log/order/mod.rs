//! `--concurrent`: the partial order of a whole trace, from clocks, processes and intervals.

mod chains;
mod clocks;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use tlatrace_evaluator::demand::Route;

use self::chains::Chains;
use self::clocks::{Clock, Clocks};
use super::batch::{Batch, Event};
use super::chunk::{Chunk, Entry};
use super::decode::Timing;
use super::error::{LogError, Problem};
use super::json;
use super::stamp::{Stamp, Stamps};

/// The most events that may be open at once. Work for each event grows with it.
const MAX_WIDTH: usize = 4096;

/// "Comes before". The first nodes are the events; the others are the instants at which intervals end.
type Graph = DiGraph<(), ()>;

/// Where an event says that it belongs.
struct Place {
    file: u32,
    line: u64,
    process: Option<Arc<str>>,
    clock: Option<Clock>,
    start: Option<Stamp>,
    end: Option<Stamp>,
}

/// The places of a trace's events, in the order of the files.
#[derive(Default)]
pub(super) struct Schedule {
    places: Vec<Place>,
    processes: FxHashSet<Arc<str>>,
    clocks: Clocks,
    stamps: Stamps,
}

impl Schedule {
    pub fn add(&mut self, entry: &Entry, timing: &Timing) -> Result<(), Problem> {
        let process = timing.process.map(|json| self.process(json)).transpose()?;
        let clock = timing.clock.map(|json| self.clocks.read(json)).transpose()?;
        let mut stamp = |json: Option<&str>| json.map(|json| self.stamps.read(json)).transpose();
        let (start, end) = (stamp(timing.start)?, stamp(timing.end)?);
        if end.is_some() && end < start {
            return Err(Problem::new("the event's `end` is before its `start`"));
        }
        self.places.push(Place { file: entry.file, line: entry.line, process, clock, start, end });
        Ok(())
    }

    fn process(&mut self, json: &str) -> Result<Arc<str>, Problem> {
        let name = json::string(json).or_else(|| json::is_number(json).then_some(json.into()));
        let name = name.ok_or_else(|| Problem::new("`process` must be a string or a number").at(json))?;
        Ok(self.processes.get(&*name).cloned().unwrap_or_else(|| {
            let name = Arc::<str>::from(name);
            self.processes.insert(name.clone());
            name
        }))
    }

    /// Sorts the events, and cuts them wherever everything before precedes everything after.
    pub fn batches(self, mut events: Vec<Event>, chunk: &Arc<Chunk>) -> Result<Vec<Batch>, LogError> {
        let blame = |index: usize, problem| chunk.blame(&chunk.entries[events[index].entry], problem);
        let too_wide = |index| blame(index, Problem::new(format!("more than {MAX_WIDTH} events are concurrent here")));
        let mut graph = Graph::with_capacity(events.len(), events.len());
        (0..events.len()).for_each(|_| _ = graph.add_node(()));
        // For each event, the next one of its process, as far as that is known.
        let mut successors = vec![None; events.len()];
        clocks::order(&self.places, &mut graph, &mut successors).map_err(too_wide)?;
        self.order_processes(&mut graph, &mut successors);
        self.order_intervals(&mut graph);
        let sorted = self.sort(&graph, &events).map_err(|index| {
            let problem = Problem::new("this event must come before itself");
            blame(index, problem.help("its clock, its process's order and the intervals contradict each other"))
        })?;
        // Each of these takes about as much memory as the log's text, so it goes as soon as it can.
        let mut processes: Vec<_> = self.places.iter().map(|place| place.process.clone()).collect();
        drop(self);
        let chains = Chains::new(&graph, &sorted, &successors).map_err(too_wide)?;
        drop((graph, sorted, successors));
        let starts_at_init = chains.first().is_some_and(|first| events[first].demand.route == Route::Initial);
        let cuts = chains.cut(starts_at_init);
        // One batch may hold nearly every event, so they are sorted where they are and then split off.
        arrange(&mut events, cuts.iter().flat_map(|(members, _)| members).copied().collect());
        let batch = |(members, order): (Vec<usize>, _)| {
            let mut taken = match events.len() - members.len() {
                0 => std::mem::take(&mut events),
                start => events.split_off(start),
            };
            taken.shrink_to_fit();
            let mut batch = Batch::new(taken, order, chunk);
            batch.processes = members.iter().map(|&index| processes[index].take()).collect();
            batch
        };
        let mut batches: Vec<_> = cuts.into_iter().rev().map(batch).collect();
        batches.reverse();
        Ok(batches)
    }

    /// An event without a clock keeps its place among all the events of its process.
    fn order_processes(&self, graph: &mut Graph, successors: &mut [Option<usize>]) {
        // For each process: its last event without a clock, and those with one since.
        let mut recent: FxHashMap<_, (Option<usize>, Vec<usize>)> = FxHashMap::default();
        for (index, place) in self.places.iter().enumerate() {
            let (last, clocked) = recent.entry(place.process.as_deref().ok_or(place.file)).or_default();
            last.iter().for_each(|&last| precede(graph, last, index));
            if place.clock.is_some() {
                clocked.push(index);
                continue;
            }
            clocked.drain(..).for_each(|earlier| precede(graph, earlier, index));
            if let Some(last) = last.replace(index) {
                successors[last] = Some(index);
            }
        }
    }

    /// Goes through a node for each instant, which takes three edges for an event instead of one for each pair.
    fn order_intervals(&self, graph: &mut Graph) {
        let mut instants: Vec<Stamp> = self.places.iter().filter_map(|place| place.end).collect();
        // The stable sort merges the runs that are in order already, as each file mostly is.
        instants.sort();
        instants.dedup();
        let first = graph.node_count();
        graph.reserve_exact_nodes(instants.len());
        graph.reserve_exact_edges(instants.len() + 2 * self.places.iter().filter(|place| place.end.is_some()).count());
        instants.iter().for_each(|_| _ = graph.add_node(()));
        (first + 1..graph.node_count()).for_each(|instant| precede(graph, instant - 1, instant));
        // An event is close in time to the one before it in its file, so the search widens from there.
        let mut near: usize = 0;
        let mut count_before = |stamp: Stamp| {
            let mut reach = 8;
            let (low, high) = loop {
                let (low, high) = (near.saturating_sub(reach), (near + reach).min(instants.len()));
                if (low == 0 || instants[low] < stamp) && instants.get(high).is_none_or(|instant| *instant >= stamp) {
                    break (low, high);
                }
                reach *= 16;
            };
            near = low + instants[low..high].partition_point(|instant| *instant < stamp);
            near
        };
        for (index, place) in self.places.iter().enumerate() {
            if let Some(end) = place.end {
                precede(graph, index, first + count_before(end));
            }
            if let Some(instant) = place.start.and_then(|start| count_before(start).checked_sub(1)) {
                precede(graph, first + instant, index);
            }
        }
    }

    /// Every node, in the likeliest legal order; or an event that is on a cycle.
    fn sort(&self, graph: &Graph, events: &[Event]) -> Result<Vec<usize>, usize> {
        // With nothing else to go by, files advance at the same pace.
        let files = self.places.chunk_by(|a, b| a.file == b.file);
        let pace = |count: u64| (0..count).map(move |index| (index << 32) / count);
        let progress: Vec<u64> = files.flat_map(|file| pace(file.len() as u64)).collect();
        let is_one_file = self.places.first().map(|place| place.file) == self.places.last().map(|place| place.file);
        let rank = |node: usize| {
            let likelihood = self.places.get(node).map(|place| {
                let ticks = place.clock.as_ref().filter(|_| !is_one_file).map(Clock::ticks);
                (events[node].demand.route != Route::Initial, place.start.or(place.end), ticks, progress[node])
            });
            Reverse((likelihood, node))
        };
        let mut waiting: Vec<_> =
            graph.node_indices().map(|node| graph.neighbors_directed(node, Incoming).count()).collect();
        let mut ready: BinaryHeap<_> = (0..waiting.len()).filter(|&node| waiting[node] == 0).map(rank).collect();
        let mut sorted = Vec::with_capacity(waiting.len());
        while let Some(Reverse((_, node))) = ready.pop() {
            sorted.push(node);
            for later in graph.neighbors(NodeIndex::new(node)).map(NodeIndex::index) {
                waiting[later] -= 1;
                ready.extend((waiting[later] == 0).then(|| rank(later)));
            }
        }
        if sorted.len() == waiting.len() {
            return Ok(sorted);
        }
        let cycles = petgraph::algo::kosaraju_scc(graph).into_iter().filter(|component| component.len() > 1);
        let last_event =
            |cycle: Vec<NodeIndex>| cycle.into_iter().map(NodeIndex::index).filter(|&n| n < events.len()).max();
        Err(cycles.filter_map(last_event).min().unwrap_or_default())
    }
}

/// Puts in each place the event that `sources` names for it.
fn arrange(events: &mut [Event], mut sources: Vec<usize>) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            events.swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
}

fn precede(graph: &mut Graph, earlier: usize, later: usize) {
    graph.add_edge(NodeIndex::new(earlier), NodeIndex::new(later), ());
}
