//! Graphs, UndirectedGraphs and Relation: whatever is about reachability.

use petgraph::algo::{kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};

use super::arguments::{check_count, set_of, wrong};
use super::{Builtin, Call};
use crate::error::{Error, Result};
use crate::limits;
use crate::value::{SHOWN, Set, Value};

pub(super) static GRAPHS: &[Builtin] = &[
    Builtin::general("SimplePath", &[0], |call| Graph::of(call, 0, pair)?.simple_paths()),
    Builtin::general("AreConnectedIn", &[0, 0, 0], |call| are_connected(call, pair)),
    Builtin::general("IsStronglyConnected", &[0], |call| {
        Ok((kosaraju_scc(&Graph::of(call, 0, pair)?.arcs).len() <= 1).into())
    }),
    Builtin::general("ConnectionsIn", &[0], |call| Graph::of(call, 0, pair)?.closure(true)).for_speed(),
    // Unlike petgraph's own test for a cycle, its sort does not recurse.
    Builtin::general("HasCycle", &[0], |call| Ok(toposort(&Graph::of(call, 0, pair)?.arcs, None).is_err().into()))
        .for_speed(),
    Builtin::general("Descendants", &[0, 0], |call| relatives(call, "Descendants", false)).for_speed(),
    Builtin::general("Ancestors", &[0, 0], |call| relatives(call, "Ancestors", true)).for_speed(),
];

pub(super) static UNDIRECTED_GRAPHS: &[Builtin] = &[
    Builtin::general("SimplePath", &[0], |call| Graph::of(call, 0, both_ways)?.simple_paths()),
    Builtin::general("AreConnectedIn", &[0, 0, 0], |call| are_connected(call, both_ways)),
    Builtin::general("ConnectedComponents", &[0], |call| {
        let graph = Graph::of(call, 0, both_ways)?;
        set_of(kosaraju_scc(&graph.arcs).into_iter().map(|component| graph.set(component)))
    }),
];

pub(super) static RELATION: &[Builtin] = &[Builtin::binary("TransitiveClosure", transitive_closure).lazy().for_speed()];

/// The arcs that an edge stands for. As in TLC, a malformed edge stands for none.
type Arcs = fn(&Value) -> Vec<(&Value, &Value)>;

fn pair(edge: &Value) -> Vec<(&Value, &Value)> {
    match edge {
        Value::Seq(ends) if ends.len() == 2 => ends.get(0).zip(ends.get(1)).into_iter().collect(),
        _ => Vec::new(),
    }
}

fn both_ways(edge: &Value) -> Vec<(&Value, &Value)> {
    match edge {
        Value::Set(ends) if ends.len() == 2 => {
            ends.get(0).zip(ends.get(1)).into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).collect()
        }
        _ => Vec::new(),
    }
}

/// A node's index is its position in `nodes`.
struct Graph {
    nodes: Set,
    arcs: DiGraph<Value, ()>,
}

impl Graph {
    fn without_arcs(nodes: &Set) -> Self {
        let mut arcs = DiGraph::new();
        for node in nodes.iter() {
            arcs.add_node(node.clone());
        }
        Self { nodes: nodes.clone(), arcs }
    }

    /// The graph that is an argument, without the edges that leave its nodes.
    fn of(call: &dyn Call, argument: usize, arcs: Arcs) -> Result<Self> {
        let record = call.value(argument)?;
        let Some((nodes, edges)) = record.get(&call.string("node")).zip(record.get(&call.string("edge"))) else {
            return Err(Error::new(format!(
                "expected a graph, with `node` and `edge`, but got {}",
                record.abridged(SHOWN)
            )));
        };
        let mut graph = Self::without_arcs(nodes.as_set()?);
        for (from, to) in edges.as_set()?.iter().flat_map(arcs) {
            limits::poll()?;
            if let Some((from, to)) = graph.index(from)?.zip(graph.index(to)?) {
                graph.arcs.add_edge(from, to, ());
            }
        }
        Ok(graph)
    }

    fn index(&self, node: &Value) -> Result<Option<NodeIndex>> {
        Ok(self.nodes.position_of_same(node)?.map(NodeIndex::new))
    }

    fn set(&self, nodes: impl IntoIterator<Item = NodeIndex>) -> Value {
        nodes.into_iter().map(|node| self.arcs[node].clone()).collect::<Set>().into()
    }

    /// The nodes that one or more arcs lead to from `start`.
    fn beyond(&self, start: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        let mut search = Dfs::empty(&self.arcs);
        search.stack.extend(self.arcs.neighbors(start));
        search.iter(&self.arcs)
    }

    /// For each pair of nodes, whether arcs lead from the first to the second.
    fn closure(&self, reflexive: bool) -> Result<Value> {
        let count = self.nodes.len();
        let nodes = Value::from(self.nodes.clone());
        let pairs = Value::product(vec![nodes.clone(), nodes]);
        let pairs = pairs.as_set()?;
        let mut connected = vec![false; count * count];
        for from in self.arcs.node_indices() {
            for to in self.beyond(from).chain(reflexive.then_some(from)) {
                limits::poll()?;
                connected[from.index() * count + to.index()] = true;
            }
        }
        Ok(Value::function(pairs, connected.into_iter().map(Value::from)))
    }

    fn simple_paths(&self) -> Result<Value> {
        let mut paths = Vec::new();
        let mut pending: Vec<Vec<NodeIndex>> = self.arcs.node_indices().map(|node| vec![node]).collect();
        while let Some(path) = pending.pop() {
            limits::poll()?;
            paths.push(Value::tuple(path.iter().map(|node| self.arcs[*node].clone())));
            check_count("SimplePath", paths.len() as u64)?;
            let onward = self.arcs.neighbors(path[path.len() - 1]).filter(|next| !path.contains(next));
            pending.extend(onward.map(|next| [&path[..], &[next]].concat()));
        }
        set_of(paths)
    }
}

fn are_connected(call: &dyn Call, arcs: Arcs) -> Result<Value> {
    let graph = Graph::of(call, 2, arcs)?;
    let ends = graph.index(&call.value(0)?)?.zip(graph.index(&call.value(1)?)?);
    Ok(ends.is_some_and(|(from, to)| from == to || graph.beyond(from).any(|node| node == to)).into())
}

fn relatives(call: &dyn Call, operator: &str, against_arcs: bool) -> Result<Value> {
    let (mut graph, node) = (Graph::of(call, 0, pair)?, call.value(1)?);
    if against_arcs {
        graph.arcs.reverse();
    }
    match graph.index(&node)? {
        Some(start) => Ok(graph.set(graph.beyond(start))),
        None if graph.nodes.is_empty() => set_of([]),
        None => Err(wrong(operator, "a node of the graph", &node)),
    }
}

fn transitive_closure(relation: &Value, set: &Value) -> Result<Value> {
    let mut graph = Graph::without_arcs(set.as_set()?);
    check_count("TransitiveClosure", (graph.nodes.len() as u64).saturating_pow(2))?;
    for from in graph.arcs.node_indices() {
        for to in graph.arcs.node_indices() {
            limits::poll()?;
            if relation.apply(&Value::tuple([graph.arcs[from].clone(), graph.arcs[to].clone()]))?.as_bool()? {
                graph.arcs.add_edge(from, to, ());
            }
        }
    }
    graph.closure(false)
}
