//! Reads the verdict off a search that has ended.

use std::cmp::Reverse;

use tlatrace_evaluator::error::{ErrorKind, Result};

use super::conclusion::{Conclusion, DeadEnd, Ending, Fork, Standing};
use super::layer::{Arrival, Node};
use super::{Search, Stop};

/// How many dead ends and forks are handed on to be explained.
const DEAD_ENDS: usize = 64;
const FORKS: usize = 3;

impl Search<'_> {
    pub(super) fn conclude(mut self, stop: Stop) -> Conclusion {
        let last = self.last_layer();
        let mut witness = (self.frontier, self.window[self.frontier].first_sound.unwrap_or(0));
        let ending = match stop {
            Stop::EndOfLog => Ending::Accepted,
            Stop::Unreadable(error) => Ending::Unreadable(error),
            Stop::Error(reason) if matches!(reason.kind(), ErrorKind::Limit(_)) => {
                Ending::Undecided { reason, forks: self.forks() }
            }
            Stop::Error(error) => Ending::Failed(error),
            Stop::Exhausted | Stop::Refuted => {
                let lost = self.lost.as_ref().filter(|_| matches!(stop, Stop::Exhausted));
                match (lost, self.window[last + 1].nodes.first().and_then(|node| node.breach.clone())) {
                    (Some((reason, _)), _) => Ending::Undecided { reason: reason.clone(), forks: self.forks() },
                    (None, Some(breach)) => {
                        witness = (last + 1, 0);
                        Ending::Violated(breach)
                    }
                    (None, None) => {
                        // With no initial state, the first event is as far as the failure lets any behaviour get.
                        let layer = if self.window[last].nodes.is_empty() { self.frontier } else { last };
                        self.window[layer]
                            .failure
                            .clone()
                            .map_or_else(|| Ending::Rejected(self.dead_ends(layer)), Ending::Failed)
                    }
                }
            }
        };
        let (history, tally) = self.window.behaviour(witness.0, witness.1);
        let next = match self.window[witness.0].nodes[witness.1 as usize].arrival {
            Arrival::Event(index) if witness.0 > last => self.window.event(last, index),
            _ if let Ending::Rejected(dead_ends) = &ending => {
                dead_ends.first().and_then(|end| end.events.first().cloned())
            }
            _ if last < self.window.end() => self.window[last].event.clone(),
            _ => None,
        };
        let ends = (self.options.list_ends && matches!(ending, Ending::Accepted)).then(|| self.ends());
        let matched = self.frontier.saturating_sub(self.first_event) as u64;
        Conclusion { ending, matched, next, history, tally, observed: self.feed.observed, ends }
    }

    fn dead_ends(&self, layer: usize) -> Vec<DeadEnd> {
        let last = self.last_layer();
        let Some(next) = &self.window[last].event else { return Vec::new() };
        let mut nodes: Vec<_> = self.window[layer].nodes.iter().collect();
        nodes.sort_by_key(|node| node.breach.is_some());
        let dead_end = |node: &Node| DeadEnd {
            standing: (layer > 0).then(|| standing(node)),
            events: node
                .position
                .cut
                .choices(next)
                .iter()
                .filter_map(|(index, _)| self.window.event(last, *index))
                .collect(),
        };
        nodes.into_iter().take(DEAD_ENDS).map(dead_end).collect()
    }

    /// The events at which one state had the most successors.
    fn forks(&self) -> Vec<Fork> {
        let mut forks = Vec::new();
        for layer in self.window.oldest..self.window.end() - 1 {
            let Some(event) = self.window[layer.max(self.first_event)].event.clone() else { continue };
            let mut successors = vec![0; self.window[layer].nodes.len()];
            let unlogged = self.window[layer].nodes.iter().filter(|node| node.arrival == Arrival::Unlogged);
            let logged = self.window[layer + 1].nodes.iter().filter(|node| node.arrival != Arrival::Unlogged);
            unlogged.chain(logged).for_each(|node| successors[node.parent as usize] += 1);
            // A choice that could not be listed is the widest of all.
            let unlisted =
                self.lost.as_ref().is_some_and(|(why, at)| *at == layer && matches!(why.kind(), ErrorKind::Unlistable));
            let widest =
                self.window[layer].nodes.iter().zip(successors).min_by_key(|&(_, successors)| Reverse(successors));
            if let Some((node, successors)) = widest.filter(|&(_, successors)| successors > 1 || unlisted) {
                forks.push((unlisted, Fork { from: (layer > 0).then(|| standing(node)), event, successors }));
            }
        }
        forks.sort_by_key(|(unlisted, fork)| Reverse((*unlisted, fork.successors)));
        forks.into_iter().take(FORKS).map(|(_, fork)| fork).collect()
    }

    /// Every standing after the last event.
    fn ends(&mut self) -> Result<Vec<Standing>> {
        for layer in self.window.oldest..self.frontier {
            if self.lost.is_some() {
                break;
            }
            self.renew_limits();
            self.finish(layer)?;
            self.window.drop_oldest();
        }
        match &self.lost {
            Some((reason, _)) => Err(reason.clone()),
            None => Ok(self.window[self.frontier].nodes.iter().map(standing).collect()),
        }
    }
}

fn standing(node: &Node) -> Standing {
    Standing { state: node.position.state.clone(), first: node.position.first.clone(), breach: node.breach.clone() }
}
