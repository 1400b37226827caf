//! The states just before a failure, the attempt that fails, and the steps that the spec allows in its place.

use tlatrace_evaluator::state::State;

use super::hints::{any_step, through};
use super::{Explainer, within};
use crate::outcome::{Candidate, Change, Failure, Fate, Graph, Transition};

/// How many earlier states are drawn, how many other actions, and how many changes of each.
const EARLIER: usize = 3;
const ALLOWED: usize = 12;
const CHANGES: usize = 4;
/// The work that finding a step of one action may take.
const WORK: u64 = 20_000;

impl Explainer<'_> {
    /// The graph around the step from `from` that fails. `rejected` says that it gives no state.
    pub(super) fn graph(&self, from: &State, failure: &Failure, rejected: bool) -> Graph {
        let mut graph = Graph::default();
        let end = self.history.iter().rposition(|moment| moment.state == *from).map_or(0, |at| at + 1);
        let mut last = None;
        for at in end.saturating_sub(EARLIER)..end {
            let moment = &self.history[at];
            let title = match &moment.event {
                Some(event) => format!("after event {}", event.number),
                None => if at == 0 { "the initial state" } else { "after an unlogged step" }.to_owned(),
            };
            let changes = at.checked_sub(1).map(|before| self.changes(&self.history[before].state, &moment.state));
            let label = describe(title, &changes.unwrap_or_default());
            last = Some(add(&mut graph, last, self.action(moment), label, Fate::Matched));
        }
        let before = format!("before event {}", self.event);
        let last = last.or_else(|| Some(add(&mut graph, None, String::new(), before, Fate::Matched)));

        let cause = failure
            .excerpts
            .first()
            .and_then(|cause| Some(format!("\n{}\n{}", cause.place(), cause.labels.first()?.text)));
        let label = describe(failure.message.clone() + &cause.unwrap_or_default(), &failure.changes);
        add(&mut graph, last, failure.action.clone().unwrap_or_default(), label, Fate::Failed);
        for &action in self.steps.routes.actions().iter().take(if rejected { ALLOWED } else { 0 }) {
            within(WORK, || {
                any_step(self.steps, (from, from), &through(action), |state, _| {
                    let label = describe("allowed, for example".to_owned(), &self.changes(from, state));
                    add(&mut graph, last, self.spec.definition(action).name.clone(), label, Fate::Possible);
                    true
                })
            });
        }
        graph
    }
}

fn add(graph: &mut Graph, from: Option<usize>, action: String, label: String, fate: Fate) -> usize {
    let to = graph.nodes.len();
    graph.nodes.push(Candidate { label, fate });
    graph.edges.extend(from.map(|from| Transition { from, to, label: action }));
    to
}

fn describe(title: String, changes: &[Change]) -> String {
    changes.iter().take(CHANGES).fold(title, |text, change| format!("{text}\n{change}"))
}
