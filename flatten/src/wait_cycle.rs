//! Threads that wait in a cycle for each other's locks or ends, whatever the other threads do.
//!
//! Such a cycle is also one of the lock order: of the graph with an edge from each lock that a process may hold to
//! each that it may then wait for. The ends of threads are one more vertex. Most programs have no cycle there, and so
//! need no search.

use cverify_model::{Expr, LockEventKind, Model, Process, System};
use petgraph::algo::is_cyclic_directed;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashSet;

use crate::inline::{Notes, START};
use crate::tuning::MAX_HELD;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Resource {
    Lock(u128),
    /// One whose address is no constant.
    AnyLock,
    ThreadEnd,
}

fn lock_at(address: Expr) -> Resource {
    address.as_const().map_or(Resource::AnyLock, Resource::Lock)
}

/// False only if no run has a cycle of waits. `notes` are by process, then by node.
pub fn is_possible(model: &Model, system: &System, notes: &[Vec<Notes>]) -> bool {
    let mut order = Vec::new();
    for (number, (process, notes)) in system.processes.iter().zip(notes).enumerate() {
        let Some(waits) = waits_while_holding(model, process, notes) else { return true };
        // Whoever joins the first thread is another, and so gives the ends an edge to themselves.
        order.extend(waits.into_iter().filter(|(held, _)| *held != Resource::ThreadEnd || number > 0));
    }
    let is_blurred = order.iter().any(|&(held, wanted)| held == Resource::AnyLock || wanted == Resource::AnyLock);
    let vertex = |resource| if is_blurred && resource != Resource::ThreadEnd { Resource::AnyLock } else { resource };
    is_cyclic_directed(
        &order.into_iter().map(|(held, wanted)| (vertex(held), vertex(wanted))).collect::<DiGraphMap<_, ()>>(),
    )
}

/// What the process may hold, with what it may then wait for. It holds its own end throughout.
fn waits_while_holding(model: &Model, process: &Process, notes: &[Notes]) -> Option<FxHashSet<(Resource, Resource)>> {
    let (outgoing, mut waits) = (process.outgoing(), FxHashSet::default());
    let (mut seen, mut pending) = (FxHashSet::default(), vec![(START, Vec::new())]);
    while let Some((node, held)) = pending.pop() {
        if !seen.insert((node, held.clone())) {
            continue;
        }
        if let Some(awaited) = notes.get(node.index()).and_then(|notes| notes.awaited) {
            let wanted = awaited.lock.map_or(Resource::ThreadEnd, lock_at);
            waits.extend(held.iter().chain(&[Resource::ThreadEnd]).map(|&held| (held, wanted)));
        }
        for edge in outgoing[node].iter().map(|&edge| &process.edges[edge]) {
            let mut held: Vec<Resource> = held.clone();
            let steps = edge.origin.iter().map(|it| &model.procedures[it.procedure].transitions[it.transition]);
            for event in steps.filter_map(|step| step.lock.as_ref()) {
                match (event.kind, lock_at(event.lock)) {
                    (LockEventKind::Release, lock) => release(&mut held, lock),
                    (_, lock) => held.push(lock),
                }
            }
            if held.len() > MAX_HELD {
                return None;
            }
            pending.push((edge.to, held));
        }
    }
    Some(waits)
}

fn release(held: &mut Vec<Resource>, lock: Resource) {
    match held.iter().rposition(|&it| it == lock && lock != Resource::AnyLock) {
        Some(position) => _ = held.remove(position),
        None => *held = vec![Resource::AnyLock; held.len().saturating_sub(1)],
    }
}

/// For each process, that it is on a cycle with later processes only. `awaits` says when one awaits another.
///
/// This is Warshall's closure from the last process to the first.
pub fn cycles_by_first_member(mut awaits: Vec<Vec<Expr>>) -> Vec<Expr> {
    for through in (0..awaits.len()).rev() {
        for (from, to) in (0..through).flat_map(|from| (0..through).map(move |to| (from, to))) {
            awaits[from][to] = awaits[from][to].or(awaits[from][through].and(awaits[through][to]));
        }
    }
    awaits.iter().enumerate().map(|(process, row)| row[process]).collect()
}
