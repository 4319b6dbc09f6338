//! Bounds the contexts of a run (Qadeer and Rehof, 2005) inside the system, so that every engine keeps the bound.
//!
//! Two variables say which process stepped last and how many contexts have begun. A step that would begin one too many
//! leads to a cut. It stays enabled, so that the bound makes no deadlock.

use crate::Flat;
use crate::inline::bookkeeping;
use cverify_model::{BoundReached, Edge, Expr, LocationId, Node, NodeKind, Query, Sort};

pub fn limit(flat: &mut Flat, most: u32, cut_is_error: bool) {
    let processes = flat.system.processes.len() as u32;
    if processes == 1 && most > 0 {
        return;
    }
    let width_for = |largest: u32| largest.max(1).ilog2() + 1;
    let last_id = flat.add_variable(bookkeeping("last_thread", Sort::Bits(width_for(processes))), None);
    let begun_id = flat.add_variable(bookkeeping("contexts", Sort::Bits(width_for(most))), None);
    let (last, begun) = (flat.system.var(last_id), flat.system.var(begun_id));
    let kind = if cut_is_error && matches!(flat.query, Query::Safety(_)) { NodeKind::Error } else { NodeKind::Plain };
    for (number, process) in (1..).zip(&mut flat.system.processes) {
        let own = Expr::bits(number, last.width());
        let switches = !last.equals(own);
        let exceeds = switches.and(begun.equals(Expr::bits(most.into(), begun.width())));
        let cut = Node { kind, exclusive: true, cut: Some(BoundReached::Contexts), ..Node::default() };
        let cut = LocationId::push(&mut process.nodes, cut);
        let mut cut_off = Vec::new();
        for edge in &mut process.edges {
            let (inputs, guard) = (edge.inputs.clone(), edge.guard.and(exceeds));
            cut_off.push(Edge { inputs, guard, optional: edge.optional, ..Edge::new(edge.from, cut) });
            edge.guard = edge.guard.and(!exceeds);
            edge.assignments.extend([(last_id, own), (begun_id, begun + switches.to_bits(begun.width()))]);
        }
        process.edges.extend(cut_off);
    }
}
