//! The `dot` format: the candidates around each failure, as one Graphviz graph.

use petgraph::dot::Dot;
use petgraph::graph::{DiGraph, NodeIndex};

use super::prose;
use super::text::{defused, line, one_line};
use crate::outcome::{Fate, LogOutcome, Outcome, Problem, Verdict};

/// How many steps lead up to a failure that has no graph of its own.
const RECENT_STEPS: usize = 4;

const HEADING: &str = "shape = note";
const MATCHED: &str = "shape = box, style = rounded";
const POSSIBLE: &str = "shape = box, style = \"rounded,dashed\", color = gray40";
const FAILED: &str = "shape = box, color = firebrick, fontcolor = firebrick";

struct Node {
    label: String,
    attributes: &'static str,
}

type Drawing = DiGraph<Node, String>;

pub(super) fn outcome(outcome: &Outcome) -> String {
    let mut drawing = Drawing::new();
    outcome.logs.iter().for_each(|log| draw(&mut drawing, log));
    if let Some(message) = prose::missing_coverage(outcome) {
        node(&mut drawing, &message, FAILED);
    }
    text(&drawing)
}

pub(super) fn problem(problem: &Problem) -> String {
    let mut drawing = Drawing::new();
    node(&mut drawing, &problem.message, FAILED);
    text(&drawing)
}

fn draw(drawing: &mut Drawing, log: &LogOutcome) {
    let heading = node(drawing, &format!("{}\n{}", line(&log.path), log.verdict.name()), HEADING);
    if let Some(graph) = log.failure.as_ref().and_then(|failure| failure.graph.as_ref()) {
        let attributes = |fate| match fate {
            Fate::Matched => MATCHED,
            Fate::Possible => POSSIBLE,
            Fate::Failed => FAILED,
        };
        let nodes: Vec<_> = graph.nodes.iter().map(|it| node(drawing, &it.label, attributes(it.fate))).collect();
        for edge in &graph.edges {
            if let (Some(&from), Some(&to)) = (nodes.get(edge.from), nodes.get(edge.to)) {
                drawing.add_edge(from, to, label(&edge.label));
            }
        }
        for root in nodes {
            if drawing.neighbors_directed(root, petgraph::Incoming).next().is_none() {
                drawing.add_edge(heading, root, String::new());
            }
        }
    } else if log.verdict != Verdict::Accepted {
        let mut last = heading;
        for step in &log.recent[log.recent.len().saturating_sub(RECENT_STEPS)..] {
            let changes = prose::changes(&step.changes, 3).join("\n");
            let next = node(drawing, &format!("after event {}\n{changes}", step.event), MATCHED);
            drawing.add_edge(last, next, label(&prose::action(step)));
            last = next;
        }
        let end = node(drawing, &prose::message(log), FAILED);
        let action = log.failure.as_ref().and_then(|failure| failure.action.as_deref());
        drawing.add_edge(last, end, label(action.unwrap_or_default()));
    }
}

fn node(drawing: &mut Drawing, text: &str, attributes: &'static str) -> NodeIndex {
    drawing.add_node(Node { label: label(text), attributes })
}

/// petgraph escapes quotes and backslashes. Graphviz also reads entities in a label.
fn label(text: &str) -> String {
    text.lines().take(20).map(|line| one_line(line, 120).replace('&', "&amp;") + "\n").collect()
}

fn text(drawing: &Drawing) -> String {
    let attributes = |_, (_, node): (_, &Node)| node.attributes.to_owned();
    defused(&Dot::with_attr_getters(drawing, &[], &|_, _| String::new(), &attributes).to_string())
}

impl std::fmt::Display for Node {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.label)
    }
}
