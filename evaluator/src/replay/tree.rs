//! Decision trees over tests of a state.

use rustc_hash::FxHashMap;

use super::Probe;
use super::test::Test;
use crate::value::Value;

/// The children of a node for its test's first few outcomes are in the node itself.
const NEAR: usize = 6;

/// The number of no node.
pub(super) const NONE: u32 = u32::MAX;

/// A test's number and an outcome of it.
pub(super) type Reading = (u32, u32);

#[derive(Clone, Copy)]
pub(super) enum Node {
    Read { test: u32, near: [u32; NEAR] },
    End { result: u32, cost: u32 },
}

#[derive(Default)]
pub(super) struct Forest {
    nodes: Vec<Node>,
    /// The other children, by parent and outcome.
    far: FxHashMap<(u32, u32), u32>,
    tests: Vec<Test>,
    test_of: FxHashMap<Probe, u32>,
    /// Counts the states that have been asked about.
    pub turn: u64,
}

impl Forest {
    /// Goes down from a node as a state says, for as long as `goes_on`, which is shown each reading. None where the
    /// tree has no branch for it.
    #[inline(always)]
    pub fn descend(&mut self, mut at: u32, state: &[Value], mut goes_on: impl FnMut(Reading) -> bool) -> Option<&Node> {
        while let Node::Read { test, near } = self.nodes.get(at as usize)? {
            let outcome = self.tests[*test as usize].outcome(self.turn, state)?;
            at = *near.get(outcome as usize).or_else(|| self.far.get(&(at, outcome)))?;
            if !goes_on((*test, outcome)) {
                break;
            }
        }
        self.nodes.get(at as usize)
    }

    /// The reading for a probe that gives a value, and about how many bytes learning it took.
    pub fn learn(&mut self, probe: &Probe, value: Value) -> (Reading, usize) {
        let known = self.tests.len();
        let test = *self.test_of.entry(probe.clone()).or_insert_with(|| {
            self.tests.push(Test::new(probe.clone()));
            known as u32
        });
        let (outcome, is_new) = self.tests[test as usize].learn(value);
        let bytes = (self.tests.len() - known) * size_of::<Test>() + usize::from(is_new) * size_of::<Value>();
        ((test, outcome), 2 * bytes)
    }

    /// Adds a path to a tree, and says about how many bytes that took.
    pub fn insert(&mut self, root: &mut u32, path: &[Reading], end: Node) -> usize {
        let (known, mut place) = (self.nodes.len(), None);
        for &(test, outcome) in path {
            let at = self.node_at(root, place, Node::Read { test, near: [NONE; NEAR] });
            // A part of a variable may be missing in one state and not in another, and the two are then read differently.
            if !matches!(self.nodes[at as usize], Node::Read { test: other, .. } if other == test) {
                return 0;
            }
            place = Some((at, outcome));
        }
        self.node_at(root, place, end);
        (self.nodes.len() - known) * 2 * size_of::<Node>()
    }

    /// The child of a node for an outcome, or else the root. It is `fresh` if there was none.
    fn node_at(&mut self, root: &mut u32, place: Option<(u32, u32)>, fresh: Node) -> u32 {
        let next = self.nodes.len() as u32;
        let link = match place {
            None => root,
            Some((parent, outcome)) => match &mut self.nodes[parent as usize] {
                Node::Read { near, .. } if (outcome as usize) < NEAR => &mut near[outcome as usize],
                _ => self.far.entry((parent, outcome)).or_insert(NONE),
            },
        };
        if *link != NONE {
            return *link;
        }
        *link = next;
        self.nodes.push(fresh);
        next
    }
}
