//! The layers that the search still holds: those back to the oldest open choice, and a few more for the report.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use tlatrace_evaluator::ir::DefId;

use super::conclusion::{EventRef, Moment};
use super::layer::{Arrival, Layer, Node};

/// The steps of each action of `Next`, in the order of `Routes::actions`.
pub(super) type Tally = Vec<u64>;

/// Layers are numbered from the start of the search, whatever has been dropped since.
pub(super) struct Window {
    /// They are boxed because one is added and one dropped on every event.
    layers: VecDeque<Box<Layer>>,
    pub oldest: usize,
    /// For each node of the oldest layer, the steps that led to it.
    tallies: Vec<Tally>,
    /// By definition: its place in a tally.
    places: Vec<Option<u32>>,
    spare: Option<Box<Layer>>,
    /// How many nodes there are in all.
    pub nodes: usize,
}

impl Window {
    pub fn new(root: Node, actions: &[DefId], definitions: usize) -> Self {
        let mut places = vec![None; definitions];
        for (place, action) in (0..).zip(actions) {
            places[action.0 as usize] = Some(place);
        }
        let mut layer = Box::<Layer>::default();
        layer.add(root);
        Window {
            layers: [layer].into(),
            oldest: 0,
            tallies: vec![vec![0; actions.len()]],
            places,
            spare: None,
            nodes: 1,
        }
    }

    /// The number after that of the newest layer.
    #[inline]
    pub fn end(&self) -> usize {
        self.oldest + self.layers.len()
    }

    #[inline]
    pub fn grow(&mut self) {
        self.layers.push_back(self.spare.take().unwrap_or_default());
    }

    /// Drops every layer, and begins again with one node. `tally` counts the steps before the one to it.
    pub fn restart(&mut self, layer: usize, node: Node, mut tally: Tally) {
        self.count(&node.calls, &mut tally);
        let mut only = Box::<Layer>::default();
        only.add(node);
        (self.layers, self.oldest, self.tallies, self.nodes) = ([only].into(), layer, vec![tally], 1);
    }

    /// Adds a step that went through these operators to a tally.
    #[inline]
    pub fn count(&self, calls: &[DefId], tally: &mut Tally) {
        count(&self.places, calls, tally);
    }

    /// Drops the oldest layer, whatever work is left in it. There must be another.
    #[inline]
    pub fn drop_oldest(&mut self) {
        let Some(mut dropped) = self.layers.pop_front() else { return };
        // Unlogged steps may have added nodes to it since it became the oldest.
        extend(&self.places, &mut self.tallies, &[], &dropped);
        self.oldest += 1;
        self.nodes -= dropped.nodes.len();
        if let ([only], [tally]) = (&self.layers[0].nodes[..], &mut self.tallies[..]) {
            count(&self.places, &only.calls, tally);
        } else {
            let before = std::mem::take(&mut self.tallies);
            extend(&self.places, &mut self.tallies, &before, &self.layers[0]);
        }
        dropped.clear();
        self.spare = Some(dropped);
    }

    /// The behaviour that leads to a node, as far back as it is held, and its steps from the very start.
    pub fn behaviour(&self, mut layer: usize, mut number: u32) -> (Vec<Moment>, Tally) {
        let mut lineage = Vec::new();
        loop {
            let node = &self[layer].nodes[number as usize];
            lineage.push((layer, node));
            if layer == self.oldest && (number as usize) < self.tallies.len() {
                break;
            }
            layer -= usize::from(node.arrival != Arrival::Unlogged);
            number = node.parent;
        }
        let mut tally = self.tallies[number as usize].clone();
        lineage.iter().rev().skip(1).for_each(|(_, node)| self.count(&node.calls, &mut tally));
        let moments = lineage.iter().rev().filter(|(layer, _)| *layer > 0).map(|&(layer, node)| Moment {
            state: node.position.state.clone(),
            calls: node.calls.to_vec(),
            event: match node.arrival {
                Arrival::Event(index) if layer > self.oldest => self.event(layer - 1, index),
                _ => None,
            },
        });
        (moments.collect(), tally)
    }

    /// An event of a layer's batch, as the one that is taken from that layer.
    pub fn event(&self, layer: usize, index: u32) -> Option<EventRef> {
        Some(EventRef { index: index as usize, ..self[layer].event.clone()? })
    }
}

/// Adds the tallies that a layer's nodes lack, given those of the layer before.
#[inline]
fn extend(places: &[Option<u32>], tallies: &mut Vec<Tally>, before: &[Tally], layer: &Layer) {
    for node in &layer.nodes[tallies.len()..] {
        let parents = if node.arrival == Arrival::Unlogged { &tallies[..] } else { before };
        let mut tally = parents[node.parent as usize].clone();
        count(places, &node.calls, &mut tally);
        tallies.push(tally);
    }
}

/// A step counts once for each action that it goes through.
#[inline]
fn count(places: &[Option<u32>], calls: &[DefId], tally: &mut Tally) {
    for (index, called) in calls.iter().enumerate() {
        if let Some(place) = places[called.0 as usize].filter(|_| !calls[..index].contains(called)) {
            tally[place as usize] += 1;
        }
    }
}

impl Index<usize> for Window {
    type Output = Layer;

    #[inline]
    fn index(&self, layer: usize) -> &Layer {
        &self.layers[layer - self.oldest]
    }
}

impl IndexMut<usize> for Window {
    #[inline]
    fn index_mut(&mut self, layer: usize) -> &mut Layer {
        &mut self.layers[layer - self.oldest]
    }
}
