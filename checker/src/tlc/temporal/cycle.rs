//! Finding a cycle of a product that keeps every promise and meets every fairness condition.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{EdgeReference, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};
use rustc_hash::{FxHashMap, FxHashSet};
use tlatrace_evaluator::error::Result;
use tlatrace_evaluator::limits;

use super::formula::{Formula, Formulas};
use super::graph::{Letters, Reading};
use super::product::{Product, Witness};

type Edge<'a> = EdgeReference<'a, Reading>;

/// The behaviour that reaches such a cycle soonest.
///
/// Going round a whole strongly connected component does all that a cycle in it can do infinitely often. If that
/// still fails a condition's `often`, only steps that meet its `always` can be used: the rest go, and the components
/// are found again.
pub fn find(product: &Product, formulas: &Formulas, letters: &Letters) -> Result<Option<Witness>> {
    let graph = &product.graph;
    let mut search = Search { product, formulas, letters, usable: vec![true; graph.edge_count()] };
    let mut component_of = vec![0; graph.node_count()];
    loop {
        let components = kosaraju_scc(&EdgeFiltered::from_fn(graph, |edge| search.usable[edge.id().index()]));
        for (number, component) in components.iter().enumerate() {
            component.iter().for_each(|node| component_of[node.index()] = number);
        }
        for edge in graph.edge_references() {
            search.usable[edge.id().index()] &=
                component_of[edge.source().index()] == component_of[edge.target().index()];
        }
        let (mut fair, mut refined) = (Vec::new(), false);
        for component in &components {
            limits::poll()?;
            match search.judge(component) {
                Some(true) => fair.push(component),
                Some(false) => {}
                None => refined = true,
            }
        }
        if let Some(component) = fair.into_iter().min_by_key(|component| component.iter().min()) {
            return Ok(Some(search.lasso(component).expect("a component is strongly connected")));
        } else if !refined {
            return Ok(None);
        }
    }
}

struct Search<'a> {
    product: &'a Product<'a>,
    formulas: &'a Formulas,
    letters: &'a Letters,
    /// For each edge, whether it may still be on the cycle.
    usable: Vec<bool>,
}

impl<'a> Search<'a> {
    fn edges(&self, component: &[NodeIndex]) -> Vec<Edge<'a>> {
        let leaving = component.iter().flat_map(|&node| self.product.graph.edges(node));
        leaving.filter(|edge| self.usable[edge.id().index()]).collect()
    }

    fn holds(&self, formula: Formula, reading: Reading) -> bool {
        self.formulas.holds(formula, &self.letters.truth(reading))
    }

    fn puts_off(&self, node: NodeIndex, promise: Formula) -> bool {
        self.product.tableau.promises(self.product.graph[node].duties).any(|other| other == promise)
    }

    /// Whether going round a component is a witness. None if a part of it may be.
    fn judge(&mut self, component: &[NodeIndex]) -> Option<bool> {
        let (product, edges) = (self.product, self.edges(component));
        let mut promises = product.tableau.promises(product.graph[component[0]].duties);
        let hopeless =
            edges.is_empty() || promises.any(|promise| component.iter().all(|&node| self.puts_off(node, promise)));
        let mut allowed: FxHashMap<Reading, bool> = edges.iter().map(|edge| (*edge.weight(), !hopeless)).collect();
        for condition in &product.branch.conditions {
            if !allowed.keys().any(|&reading| self.holds(condition.often, reading)) {
                allowed.iter_mut().for_each(|(&reading, allowed)| *allowed &= self.holds(condition.always, reading));
            }
        }
        edges.iter().for_each(|edge| self.usable[edge.id().index()] = allowed[edge.weight()]);
        match allowed.values().filter(|&&allowed| allowed).count() {
            0 => Some(false),
            count => (count == allowed.len()).then_some(true),
        }
    }

    /// A way into a fair component and round it, through an edge for each thing that must happen.
    fn lasso(&self, component: &[NodeIndex]) -> Option<Witness> {
        let (product, edges) = (self.product, self.edges(component));
        let start = *component.iter().min()?;
        let mut cycle = Cycle { search: self, nodes: vec![start], readings: FxHashSet::default() };
        for condition in &product.branch.conditions {
            let meets = |edge: &Edge| self.holds(condition.often, *edge.weight());
            if !cycle.readings.iter().any(|&reading| self.holds(condition.often, reading)) && edges.iter().any(meets) {
                cycle.go_through(meets)?;
            }
        }
        for promise in product.tableau.promises(product.graph[start].duties) {
            if cycle.nodes.iter().all(|&node| self.puts_off(node, promise)) {
                cycle.go_through(|edge| !self.puts_off(edge.target(), promise))?;
            }
        }
        if cycle.nodes.len() == 1 || cycle.nodes.last() != Some(&start) {
            cycle.go_through(|edge| edge.target() == start)?;
        }
        let mut states = product.path(start);
        let back_to = states.len() - 1;
        states.extend(cycle.nodes.iter().map(|&node| product.graph[node].state));
        states.dedup();
        // The cycle ends where it began, and that state is shown once.
        states.truncate((states.len() - 1).max(back_to + 1));
        Some(Witness { states, back_to: Some(back_to) })
    }
}

/// A cycle in the making.
struct Cycle<'a> {
    search: &'a Search<'a>,
    nodes: Vec<NodeIndex>,
    /// Those of the edges that it was made to take.
    readings: FxHashSet<Reading>,
}

impl Cycle<'_> {
    /// Goes on by the shortest way through a wanted edge.
    fn go_through(&mut self, is_wanted: impl Fn(&Edge) -> bool) -> Option<()> {
        let Search { product, usable, .. } = self.search;
        let graph = EdgeFiltered::from_fn(&product.graph, |edge| usable[edge.id().index()]);
        let wanted = |node| self.search.edges(&[node]).into_iter().find(&is_wanted);
        let (_, path) = astar(&graph, *self.nodes.last()?, |node| wanted(node).is_some(), |_| 1, |_| 0)?;
        let edge = wanted(*path.last()?)?;
        self.nodes.extend(&path[1..]);
        self.nodes.push(edge.target());
        self.readings.insert(*edge.weight());
        Some(())
    }
}
