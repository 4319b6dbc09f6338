//! Unrolls short loops whose counters index arrays, so that the indices become constants and the arrays can be split.
//!
//! The counter's value becomes part of the node wherever the counter is live.

use std::collections::BTreeSet;

use cverify_analysis::Liveness;
use cverify_model::{Budget, Edge, Expr, Kind, LocationId, Process, ProcessId, Stop, VarId};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::Flat;
use crate::inline::START;
use crate::known::Known;
use crate::sharing::Sharing;
use crate::tuning::{MAX_EDGES, MAX_TRIPS};

/// Returns whether any loop was unrolled.
pub fn unroll_counted_loops(flat: &mut Flat, budget: &Budget) -> Result<bool, Stop> {
    let sharing = Sharing::of(flat);
    let mut changed = false;
    for (id, process) in ProcessId::range(flat.system.processes.len()).zip(&mut flat.system.processes) {
        if process.edges.len() >= MAX_EDGES {
            continue;
        }
        for counter in counters(process).into_iter().filter(|&counter| !sharing.is_written_by_others(id, counter)) {
            let live = Liveness::of_process(process, |_| true).solve(LocationId(0), budget)?;
            // What a spawned process's variable starts with is up to its parent.
            let initial = flat.system.variables[counter].initial.filter(|_| id == ProcessId(0));
            if let Some(unrolled) = unroll(process, counter, initial, |node| live[node].contains(counter)) {
                *process = unrolled;
                changed = true;
            }
        }
    }
    Ok(changed)
}

/// The variables that step by a constant and occur in an index.
fn counters(process: &Process) -> Vec<VarId> {
    let mut in_index = BTreeSet::new();
    for expr in process.edges.iter().flat_map(Edge::expressions) {
        expr.visit(|part| {
            if let Kind::Select(_, index) | Kind::Store(_, index, _) = part.kind() {
                in_index.extend(index.variables());
            }
            part.has_variables()
        });
    }
    let assignments = || process.edges.iter().flat_map(|edge| &edge.assignments);
    // An index is often computed in a step before the access.
    let feeding: Vec<VarId> =
        assignments().filter(|(to, _)| in_index.contains(to)).flat_map(|(_, value)| value.variables()).collect();
    in_index.extend(feeding);
    let steps =
        |counter| assignments().any(|&(to, value)| to == counter && value.split_offset().0.as_var() == Some(counter));
    in_index.into_iter().filter(|&counter| steps(counter)).collect()
}

/// `None` unless the counter is a constant wherever it is live, with few values.
fn unroll(
    process: &Process,
    counter: VarId,
    initial: Option<Expr>,
    is_live: impl Fn(LocationId) -> bool,
) -> Option<Process> {
    let key = |node, value: Option<Expr>| match is_live(node) {
        true => value.filter(|value| value.as_const().is_some()).map(|value| (node, Some(value))),
        false => Some((node, None)),
    };
    let outgoing = process.outgoing();
    let mut keys: IndexSet<_, FxBuildHasher> = [key(START, initial)?].into_iter().collect();
    let mut values = BTreeSet::new();
    let mut unrolled = Process { name: process.name.clone(), locals: process.locals.clone(), ..Process::default() };
    while let Some(&(old, value)) = keys.get_index(unrolled.nodes.len()) {
        let mut known = Known::default();
        known.set(counter, value);
        let from = LocationId::push(&mut unrolled.nodes, process.nodes[old].clone());
        for mut edge in outgoing[old].iter().map(|&edge| process.edges[edge].clone()) {
            if known.specialise(&mut edge) {
                let (to, _) = keys.insert_full(key(edge.to, edge.assigned(counter).or(value))?);
                unrolled.edges.push(Edge { from, to: LocationId::new(to), ..edge });
            }
        }
        values.extend(value);
        if values.len() > MAX_TRIPS + 1 || unrolled.edges.len() > MAX_EDGES {
            return None;
        }
    }
    Some(unrolled)
}
