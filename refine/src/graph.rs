//! Reachability in a graph that is given by its arcs.

use std::collections::BTreeSet;

use petgraph::graphmap::{DiGraphMap, NodeTrait};
use petgraph::visit::{Dfs, Walker};

/// The sources, and the nodes to which arcs lead from them.
pub fn reached<N: NodeTrait>(
    sources: impl IntoIterator<Item = N>,
    arcs: impl IntoIterator<Item = (N, N)>,
) -> BTreeSet<N> {
    let graph: DiGraphMap<N, ()> = arcs.into_iter().collect();
    Dfs { stack: sources.into_iter().collect(), ..Dfs::empty(&graph) }.iter(&graph).collect()
}
