//! Says what is weak about an execution, from its shortest cycle that no sequentially consistent run has.

use std::collections::BTreeSet;

use cverify_model::Order;

use crate::graph::{Graph, INITIAL, Kind};

/// An event in the user's terms.
#[derive(Clone, Debug, Default)]
pub struct Label {
    pub location: String,
    pub value: String,
    pub place: String,
}

fn verb(graph: &Graph, event: usize) -> &'static str {
    if graph.events[event].kind == Kind::Write { "write" } else { "read" }
}

pub fn race(graph: &Graph, labels: &[Label], (first, second): (usize, usize)) -> String {
    let side = |event: usize| {
        format!("thread {} {}s it at {}", graph.events[event].thread, verb(graph, event), labels[event].place)
    };
    format!("data race on {}: {} and {}, and nothing orders the two", labels[first].location, side(first), side(second))
}

/// Of those with the fewest pairs that lack an order, since that is the way on which the program means to synchronise.
pub(crate) fn shortest_cycle(graph: &Graph) -> Option<Vec<usize>> {
    let (basics, size) = (graph.basics(), graph.events.len());
    let accesses = &basics.reads | &basics.writes;
    let edges = (&accesses * basics.po * &accesses) | basics.rf | basics.co | basics.fr;
    let closed = edges.plus();
    let mut next = vec![Vec::new(); size];
    for (from, to) in edges.pairs().filter(|&(from, to)| closed.has(to, from)) {
        let is_unordered = graph.events[from].thread == graph.events[to].thread && !is_kept_in_order(graph, from, to);
        next[from].push((to, if is_unordered { size } else { 1 }));
    }
    let through = |start: usize| {
        let (mut paths, mut is_reached) = (BTreeSet::from([(0, vec![start])]), vec![false; size]);
        loop {
            let (cost, mut path) = paths.pop_first()?;
            let last = *path.last()?;
            if last == start && cost > 0 {
                path.pop();
                return Some((cost, path));
            }
            if !std::mem::replace(&mut is_reached[last], true) {
                let open = next[last].iter().filter(|it| it.0 == start || !is_reached[it.0]);
                paths.extend(open.map(|&(to, more)| (cost + more, [&path[..], &[to]].concat())));
            }
        }
    };
    // It is best told from the access that misses a write.
    let misses = |&it: &usize| next[it].iter().any(|&(to, _)| to < it && graph.events[to].kind == Kind::Write);
    let starts = (0..size).rev().filter(misses).chain((0..size).find(|&it| closed.has(it, it)));
    starts.filter_map(through).min_by_key(|it| it.0).map(|it| it.1)
}

/// Whether the program asks for two accesses of one thread to stay in order.
fn is_kept_in_order(graph: &Graph, first: usize, second: usize) -> bool {
    let (earlier, later) = (&graph.events[first], &graph.events[second]);
    let is_buffered = (earlier.kind, later.kind) == (Kind::Write, Kind::Read);
    let orders = |fence: Order| match fence {
        Order::Sequential => true,
        Order::ReadBarrier => (earlier.kind, later.kind) == (Kind::Read, Kind::Read),
        Order::WriteBarrier => (earlier.kind, later.kind) == (Kind::Write, Kind::Write),
        _ => (fence.acquires() && earlier.kind == Kind::Read) || (fence.releases() && later.kind == Kind::Write),
    };
    let dependencies = &later.dependencies;
    let before_write = dependencies.data.iter().chain(&dependencies.control).filter(|_| later.kind == Kind::Write);
    earlier.location == later.location
        || dependencies.address.iter().chain(before_write).any(|&it| it == first)
        || (earlier.order, later.order) == (Order::Sequential, Order::Sequential)
        || (!is_buffered
            && ((earlier.kind == Kind::Read && earlier.order.acquires())
                || (later.kind == Kind::Write && later.order.releases())))
        || graph.events[first..second]
            .iter()
            .any(|it| (it.thread, it.kind) == (earlier.thread, Kind::Fence) && orders(it.order))
}

/// Which read sees which older write, and which accesses lack an order. Nothing for a sequentially consistent graph.
pub fn reordering(graph: &Graph, labels: &[Label]) -> Vec<String> {
    let (cycle, events) = (shortest_cycle(graph).unwrap_or_default(), &graph.events);
    let (mut seen, mut unordered) = (Vec::new(), Vec::new());
    let write = |it: usize| match events[it].thread {
        INITIAL => format!("its first value, {}", labels[it].value),
        thread => format!("the {} that thread {thread} writes at {}", labels[it].value, labels[it].place),
    };
    for (&from, &to) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
        let (thread, Label { location, place, .. }) = (events[from].thread, &labels[from]);
        let access = |it: usize| format!("{} of {} at {}", verb(graph, it), labels[it].location, labels[it].place);
        match (events[from].kind, events[from].source) {
            _ if thread == events[to].thread && is_kept_in_order(graph, from, to) => {}
            _ if thread == events[to].thread => {
                unordered.push(format!("nothing orders thread {thread}'s {} before its {}", access(from), access(to)))
            }
            (Kind::Read, Some(source)) => seen.push(format!(
                "thread {thread} reads {location} at {place} and sees {}, not {}",
                write(source),
                write(to)
            )),
            _ if events[to].kind == Kind::Write => {
                seen.push(format!("in {location}, {} is overwritten by {}", write(from), write(to)))
            }
            _ if location.is_empty() => {}
            _ => seen.push(format!(
                "thread {} reads {location} at {} and sees {}",
                events[to].thread,
                labels[to].place,
                write(from)
            )),
        }
    }
    [seen, unordered].concat()
}
