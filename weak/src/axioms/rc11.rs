//! RC11, after definition 1 of "Repairing sequential consistency in C/C++11".

use cverify_model::Order;

use crate::graph::{Basics, Graph, Kind};
use crate::relation::Relation;

/// With `always`, every atomic access acquires and releases.
pub fn happens_before(graph: &Graph, Basics { po, rf, rmw, reads, writes, .. }: &Basics, always: bool) -> Relation {
    let (atomic, fences) = (graph.set(|it| it.order != Order::Plain), graph.set(|it| it.kind == Kind::Fence));
    let releasing = if always { atomic.clone() } else { graph.set(|it| it.order.releases()) };
    let acquiring = if always { atomic.clone() } else { graph.set(|it| it.order.acquires()) };
    let release_sequence = writes * graph.at_one_location(po).optional() * (writes & &atomic) * (rf * rmw).star();
    let released = releasing * (&fences * po).optional() * release_sequence;
    (po | (released * rf * (reads & &atomic) * (po * &fences).optional() * acquiring)).plus()
}

pub fn is_consistent(graph: &Graph, basics @ Basics { po, rf, co, fr, .. }: &Basics) -> bool {
    let (hb, eco) = (happens_before(graph, basics, false), (rf | co | fr).plus());
    (po | rf).is_acyclic()
        && (&hb * eco.optional()).is_irreflexive()
        && partial_sc(graph, basics, &hb, &eco).is_acyclic()
}

fn partial_sc(graph: &Graph, Basics { po, co, fr, .. }: &Basics, hb: &Relation, eco: &Relation) -> Relation {
    let all = graph.set(|it| it.order == Order::Sequential);
    let fences = &all & graph.set(|it| it.kind == Kind::Fence);
    let elsewhere = po - graph.at_one_location(po);
    let before = po | (&elsewhere * hb * &elsewhere) | graph.at_one_location(hb) | co | fr;
    let base = (&all | (&fences * hb)) * before * (&all | (hb * &fences));
    base | (&fences * (hb | (hb * eco * hb)) * &fences)
}
