//! Unrolls short loops whose counters index arrays, so that the indices become constants and the arrays can be split.
//!
//! The counter's value becomes part of the node wherever the counter is live.

use std::collections::BTreeSet;

use cverify_analysis::Liveness;
use cverify_model::{Budget, Edge, EdgeId, Expr, Kind, LocationId, Process, ProcessId, Stop, VarId};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::Flat;
use crate::inline::START;
use crate::known::Known;
use crate::sharing::Sharing;
use crate::tuning::{MAX_EDGES, MAX_SIMPLIFIED_SIZE, MAX_TRIPS};

/// Returns whether any loop was unrolled.
pub fn unroll_counted_loops(flat: &mut Flat, budget: &Budget) -> Result<bool, Stop> {
    let sharing = Sharing::of(flat);
    let mut changed = false;
    for (id, process) in ProcessId::range(flat.system.processes.len()).zip(&mut flat.system.processes) {
        if process.edges.len() >= MAX_EDGES {
            continue;
        }
        let mut live = None;
        for counter in counters(process).into_iter().filter(|&counter| !sharing.is_written_by_others(id, counter)) {
            budget.spend(process.edges.len() as u64 / 4)?;
            let known = match live.take() {
                Some(known) => known,
                None => Liveness::of_process(process, |_| true).solve(LocationId(0), budget)?,
            };
            // What a spawned process's variable starts with is up to its parent.
            let initial = flat.system.variables[counter].initial.filter(|_| id == ProcessId(0));
            match copies(process, counter, initial, |node| known[node].contains(counter)) {
                Some(copies) => (*process, changed) = (unroll(process, counter, copies), true),
                None => live = Some(known),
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

/// The nodes of the unrolled process, each with the counter's value and with the edges that leave it and their targets.
type Copies = IndexMap<(LocationId, Option<Expr>), Vec<(EdgeId, LocationId)>, FxBuildHasher>;

fn knowing(counter: VarId, value: Option<Expr>) -> Known {
    let mut known = Known::default();
    known.set(counter, value);
    known
}

/// `None` unless the counter is a constant wherever it is live, with few values. Most counters are not, so this looks
/// only at the small guards and at the counter itself.
fn copies(
    process: &Process,
    counter: VarId,
    initial: Option<Expr>,
    is_live: impl Fn(LocationId) -> bool,
) -> Option<Copies> {
    let key = |node, value: Option<Expr>| match is_live(node) {
        true => value.filter(|value| value.as_const().is_some()).map(|value| (node, Some(value))),
        false => Some((node, None)),
    };
    let outgoing = process.outgoing();
    let tests =
        Vec::from_iter(process.edges.iter().map(|edge| {
            Expr::all(edge.guard.conjuncts().into_iter().filter(|part| part.size() <= MAX_SIMPLIFIED_SIZE))
        }));
    let mut copies = Copies::from_iter([(key(START, initial)?, Vec::new())]);
    let (mut values, mut edges, mut next) = (BTreeSet::new(), 0, 0);
    while let Some((&(old, value), _)) = copies.get_index(next) {
        let known = knowing(counter, value);
        for &id in &outgoing[old] {
            let edge = &process.edges[id];
            let assignments = Vec::from_iter(edge.assigned(counter).map(|value| (counter, value)));
            let mut bare = Edge { guard: tests[id.index()], assignments, ..Edge::new(edge.from, edge.to) };
            if known.specialise(&mut bare) {
                let target = copies.entry(key(edge.to, bare.assigned(counter).or(value))?);
                let to = LocationId::new(target.index());
                target.or_default();
                copies[next].push((id, to));
                edges += 1;
            }
        }
        values.extend(value);
        next += 1;
        if values.len() > MAX_TRIPS + 1 || edges > MAX_EDGES {
            return None;
        }
    }
    Some(copies)
}

fn unroll(process: &Process, counter: VarId, copies: Copies) -> Process {
    let mut unrolled = Process { name: process.name.clone(), locals: process.locals.clone(), ..Process::default() };
    for ((old, value), edges) in copies {
        let (known, from) =
            (knowing(counter, value), LocationId::push(&mut unrolled.nodes, process.nodes[old].clone()));
        for (id, to) in edges {
            let mut edge = Edge { from, to, ..process.edges[id].clone() };
            unrolled.edges.extend((value.is_none() || known.specialise(&mut edge)).then_some(edge));
        }
    }
    unrolled
}
