//! Groups the arcs of a graph by the cycles that they lie on.

use std::collections::BTreeMap;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

/// The arcs inside each strongly connected component that has any.
pub fn cyclic_parts<T>(arcs: Vec<T>, ends: impl Fn(&T) -> (usize, usize)) -> Vec<Vec<T>> {
    let components = tarjan_scc(&arcs.iter().map(&ends).collect::<DiGraphMap<usize, ()>>());
    let component_of: FxHashMap<usize, usize> =
        components.iter().enumerate().flat_map(|(at, nodes)| nodes.iter().map(move |&node| (node, at))).collect();
    let mut parts: BTreeMap<usize, Vec<T>> = BTreeMap::new();
    for arc in arcs {
        let (from, to) = ends(&arc);
        if component_of[&from] == component_of[&to] {
            parts.entry(component_of[&from]).or_default().push(arc);
        }
    }
    parts.into_values().collect()
}
