//! The memory models, as rules over whole relations. Nothing here is incremental or clever.
//!
//! `*` composes relations. Every rule only forbids cycles, so a graph that lacks some of its `rf` and `co` and breaks one
//! cannot be completed.

mod lkmm;
mod rc11;

use cverify_model::Order;

use crate::MemoryModel;
use crate::graph::{Basics, Graph, INITIAL, Kind};
use crate::relation::Relation;

pub fn is_consistent(graph: &Graph, model: MemoryModel) -> bool {
    let basics @ Basics { po, rf, co, fr, rmw, .. } = &graph.basics();
    let communication = rf | co | fr;
    let is_atomic = (rmw & (graph.external(fr) * graph.external(co))).is_empty();
    is_atomic
        && (graph.at_one_location(po) | &communication).is_acyclic()
        && match model {
            MemoryModel::Sequential => (po | communication).is_acyclic(),
            MemoryModel::Tso => (kept_by_x86(graph, basics) | graph.external(rf) | co | fr).is_acyclic(),
            MemoryModel::C11 => rc11::is_consistent(graph, basics),
            MemoryModel::Lkmm => lkmm::Derived::of(graph, basics).is_consistent(),
        }
}

/// All of program order but a store and a later load, unless a fence or a locked instruction is involved (Owens, Sarkar and
/// Sewell, TPHOLs 2009). Compilers follow a sequentially consistent store with a fence.
fn kept_by_x86(graph: &Graph, Basics { po, rmw, reads, writes, .. }: &Basics) -> Relation {
    let locked = Relation::of(graph.events.len(), rmw.pairs().flat_map(|(read, write)| [(read, read), (write, write)]));
    let flushing = graph.set(|it| it.kind != Kind::Read && it.order == Order::Sequential) | locked;
    let accesses = reads | writes;
    let kept = po - (writes * po * reads);
    &accesses * (kept | (po.optional() * flushing * po.optional())).filter(|from, to| from != to) * &accesses
}

/// The pairs of accesses that are data races, each once.
pub fn races(graph: &Graph, model: MemoryModel) -> Vec<(usize, usize)> {
    let (basics, events) = (&graph.basics(), &graph.events);
    if model == MemoryModel::Lkmm {
        return lkmm::Derived::of(graph, basics).races().pairs().collect();
    }
    let ordered = rc11::happens_before(graph, basics, model != MemoryModel::C11);
    let conflicts = |&(first, second): &(usize, usize)| {
        let pair = [&events[first], &events[second]];
        pair.iter().all(|it| it.kind != Kind::Fence && it.thread != INITIAL && it.location == pair[0].location)
            && pair.iter().any(|it| it.kind == Kind::Write)
            && pair.iter().any(|it| it.order == Order::Plain)
    };
    let pairs = (0..events.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs
        .filter(conflicts)
        .filter(|&(first, second)| !ordered.has(first, second) && !ordered.has(second, first))
        .collect()
}

pub fn is_race(graph: &Graph, model: MemoryModel, (first, second): (usize, usize)) -> bool {
    races(graph, model).into_iter().any(|pair| pair == (first, second) || pair == (second, first))
}

/// Whether the kernel's model has one marked access done before another.
pub fn executes_before(graph: &Graph, first: usize, second: usize) -> bool {
    lkmm::Derived::of(graph, &graph.basics()).executes_before().has(first, second)
}
