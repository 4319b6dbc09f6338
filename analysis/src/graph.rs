//! Orders and loops of control flow, for the IR's functions, the model's procedures and a system's processes alike.

use cverify_model::{Action, Id, LocationId, Procedure, Process};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

/// Results with an entry for each node are indexed by the node's number.
pub trait FlowGraph {
    type Node: Id;

    fn node_count(&self) -> usize;

    fn entry(&self) -> Self::Node;

    fn arcs(&self) -> impl Iterator<Item = (Self::Node, Self::Node)>;

    fn successors(&self) -> Vec<Vec<Self::Node>> {
        adjacency(self.node_count(), self.arcs())
    }

    /// The reachable nodes. An arc that does not go forward in this order closes a cycle.
    fn reverse_postorder(&self) -> Vec<Self::Node> {
        let (successors, entry) = (self.successors(), self.entry());
        let (mut seen, mut order) = (vec![false; successors.len()], Vec::new());
        seen[entry.index()] = true;
        let mut stack = vec![(entry, successors[entry.index()].iter())];
        while let Some((node, rest)) = stack.last_mut() {
            match rest.next_back() {
                Some(&next) if !std::mem::replace(&mut seen[next.index()], true) => {
                    stack.push((next, successors[next.index()].iter()));
                }
                Some(_) => {}
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// Each node's position in reverse postorder, or `usize::MAX` if it is unreachable.
    fn positions(&self) -> Vec<usize> {
        let mut positions = vec![usize::MAX; self.node_count()];
        for (position, node) in self.reverse_postorder().into_iter().enumerate() {
            positions[node.index()] = position;
        }
        positions
    }

    /// For each node, whether it is a loop head. Every reachable cycle passes one.
    fn loop_heads(&self) -> Vec<bool> {
        let (position, mut heads) = (self.positions(), vec![false; self.node_count()]);
        for (from, to) in self.arcs().filter(|(from, _)| position[from.index()] != usize::MAX) {
            heads[to.index()] |= position[to.index()] <= position[from.index()];
        }
        heads
    }

    fn loops(&self) -> Loops<Self::Node> {
        let (rank, nodes) = (self.positions(), self.reverse_postorder());
        let mut loops = Loops { order: Vec::new(), position: vec![usize::MAX; rank.len()], end: Vec::new() };
        loops.arrange(&nodes, &self.successors(), &rank);
        loops
    }

    /// For each node that is reached, whether a path leads back to it.
    fn on_cycles(&self) -> Vec<bool> {
        let (loops, mut is_on_cycle, mut outermost_end) = (self.loops(), vec![false; self.node_count()], 0);
        for (position, (node, end)) in loops.order.iter().zip(&loops.end).enumerate() {
            outermost_end = end.unwrap_or(0).max(outermost_end);
            is_on_cycle[node.index()] = position < outermost_end;
        }
        is_on_cycle
    }

    /// For each node, whether it is a source or some path leads to it from one.
    fn reached_from(&self, sources: impl IntoIterator<Item = Self::Node>) -> Vec<bool> {
        closure(&self.successors(), sources)
    }

    /// For each node, whether it is a target or some path leads from it to one.
    fn leading_to(&self, targets: impl IntoIterator<Item = Self::Node>) -> Vec<bool> {
        closure(&adjacency(self.node_count(), self.arcs().map(|(from, to)| (to, from))), targets)
    }
}

fn adjacency<N: Id>(count: usize, arcs: impl Iterator<Item = (N, N)>) -> Vec<Vec<N>> {
    let mut next = vec![Vec::new(); count];
    arcs.for_each(|(from, to)| next[from.index()].push(to));
    next
}

fn closure<N: Id>(next: &[Vec<N>], sources: impl IntoIterator<Item = N>) -> Vec<bool> {
    let (mut reached, mut pending) = (vec![false; next.len()], Vec::from_iter(sources));
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut reached[node.index()], true) {
            pending.extend(&next[node.index()]);
        }
    }
    reached
}

/// Nested loops as a weak topological order (Bourdoncle, "Efficient chaotic iteration strategies with widenings", 1993).
///
/// Invariant: an arc goes forward in the order, or to the head of a loop that holds it.
pub struct Loops<N = LocationId> {
    /// The reachable nodes. Each loop is a contiguous range that begins with its head.
    pub order: Vec<N>,
    pub position: Vec<usize>,
    /// For each position that heads a loop, the position after the loop's last node.
    pub end: Vec<Option<usize>>,
}

impl<N: Id> Loops<N> {
    fn arrange(&mut self, nodes: &[N], successors: &[Vec<N>], rank: &[usize]) {
        let mut graph: DiGraphMap<N, ()> = DiGraphMap::new();
        for &node in nodes {
            graph.add_node(node);
        }
        for &node in nodes {
            for &next in &successors[node.index()] {
                if graph.contains_node(next) {
                    graph.add_edge(node, next, ());
                }
            }
        }
        for mut component in kosaraju_scc(&graph).into_iter().rev() {
            component.sort_unstable_by_key(|node| rank[node.index()]);
            let (head, start) = (component[0], self.order.len());
            self.position[head.index()] = start;
            self.order.push(head);
            self.end.push(None);
            if component.len() > 1 || graph.contains_edge(head, head) {
                self.arrange(&component[1..], successors, rank);
                self.end[start] = Some(self.order.len());
            }
        }
    }
}

impl FlowGraph for Process {
    type Node = LocationId;

    fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn entry(&self) -> LocationId {
        LocationId(0)
    }

    fn arcs(&self) -> impl Iterator<Item = (LocationId, LocationId)> {
        self.edges.iter().map(|edge| (edge.from, edge.to))
    }
}

impl FlowGraph for Procedure {
    type Node = LocationId;

    fn node_count(&self) -> usize {
        self.locations.len()
    }

    fn entry(&self) -> LocationId {
        self.entry
    }

    fn arcs(&self) -> impl Iterator<Item = (LocationId, LocationId)> {
        let stays = self.transitions.iter().filter(|step| !matches!(step.action, Action::Return { .. }));
        stays.map(|step| (step.from, step.to))
    }
}
