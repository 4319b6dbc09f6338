//! The loops of a process, nested, as a weak topological order (Bourdoncle, "Efficient chaotic iteration strategies
//! with widenings", 1993). Invariant: an edge goes forward in the order, or to the head of a loop that holds it.

use cverify_model::{LocationId, Process};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

pub struct Loops {
    /// The reachable nodes. Each loop is a contiguous range that begins with its head.
    pub order: Vec<LocationId>,
    pub position: Vec<usize>,
    /// For each position that heads a loop, the position after the loop's last node.
    pub end: Vec<Option<usize>>,
}

impl Loops {
    pub fn of(process: &Process) -> Loops {
        let reachable = process.topological_order();
        let mut rank = vec![usize::MAX; process.nodes.len()];
        reachable.iter().enumerate().for_each(|(at, &node)| rank[node] = at);
        let mut successors = vec![Vec::new(); process.nodes.len()];
        process.edges.iter().for_each(|edge| successors[edge.from].push(edge.to));
        let mut loops = Loops { order: Vec::new(), position: vec![usize::MAX; process.nodes.len()], end: Vec::new() };
        loops.arrange(&reachable, &successors, &rank);
        loops
    }

    fn arrange(&mut self, nodes: &[LocationId], successors: &[Vec<LocationId>], rank: &[usize]) {
        let mut graph: DiGraphMap<LocationId, ()> = DiGraphMap::new();
        for &node in nodes {
            graph.add_node(node);
        }
        for &node in nodes {
            for &next in &successors[node] {
                if graph.contains_node(next) {
                    graph.add_edge(node, next, ());
                }
            }
        }
        for mut component in kosaraju_scc(&graph).into_iter().rev() {
            component.sort_unstable_by_key(|&node| rank[node]);
            let (head, start) = (component[0], self.order.len());
            self.position[head] = start;
            self.order.push(head);
            self.end.push(None);
            if component.len() > 1 || graph.contains_edge(head, head) {
                self.arrange(&component[1..], successors, rank);
                self.end[start] = Some(self.order.len());
            }
        }
    }
}
