//! Removes the assignments and variables that reach no guard and nothing observed.
//!
//! Every guard stays, so the runs stay the same, those that never end included.

use fixedbitset::FixedBitSet;

use super::Flat;
use super::inline::START;
use crate::expr::Substitution;
use crate::{Access, Budget, Edge, Expr, Kind, Process, ProcessId, Stop, VarId};

/// Drops the variables on which nothing depends anywhere, and numbers the rest afresh.
pub fn remove_irrelevant_variables(flat: &mut Flat) {
    let mut relevant = flat.observed();
    let mut assigned: Vec<Vec<Expr>> = vec![Vec::new(); relevant.len()];
    flat.system
        .edges()
        .flat_map(|edge| &edge.assignments)
        .for_each(|&(variable, value)| assigned[variable].push(value));
    let mut pending: Vec<Expr> =
        flat.system.edges().map(|edge| edge.guard).chain(flat.expressions_outside_edges()).collect();
    for variable in VarId::range(relevant.len()).filter(|&variable| relevant[variable]) {
        pending.append(&mut assigned[variable]);
    }
    while let Some(expr) = pending.pop() {
        expr.for_each_leaf(&mut |leaf| {
            if let Some(variable) = leaf.as_var() {
                relevant[variable] = true;
                pending.append(&mut assigned[variable]);
            }
        });
    }
    let mut kept = relevant.clone();
    for process in &mut flat.system.processes {
        for edge in &mut process.edges {
            edge.assignments.retain(|&(variable, value)| relevant[variable] && value.as_var() != Some(variable));
            remove_unused_inputs(edge);
        }
        // An access names its variable even when no step needs the value.
        for access in process.nodes.iter().flat_map(|node| &node.accesses).filter(|access| !relevant[access.variable]) {
            let variable = &mut flat.system.variables[access.variable];
            (variable.initial, variable.length) =
                (Some(Expr::zero(variable.sort)), variable.sort.is_array().then_some(1));
            kept[access.variable] = true;
        }
    }
    if kept.contains(&false) {
        renumber(flat, &kept);
    }
}

fn renumber(flat: &mut Flat, kept: &[bool]) {
    let mut fresh = VarId::range(kept.len());
    let new: Vec<Option<VarId>> = kept.iter().map(|&kept| if kept { fresh.next() } else { None }).collect();
    let renumber_all = |ids: &mut Vec<VarId>| *ids = ids.iter().filter_map(|&id| new[id]).collect();
    let renumber = |id: &mut VarId| *id = new[*id].expect("a variable in use is kept");
    let mut renaming = Substitution::new(|leaf: Expr| Some(Expr::var(new[leaf.as_var()?]?, leaf.sort())));
    flat.map_expressions(&mut |expr| renaming.apply(expr));
    for process in &mut flat.system.processes {
        renumber_all(&mut process.locals);
        process.edges.iter_mut().flat_map(|edge| &mut edge.assignments).for_each(|(variable, _)| renumber(variable));
        process.nodes.iter_mut().flat_map(|node| &mut node.accesses).for_each(|access| renumber(&mut access.variable));
    }
    if let Some(heap) = &mut flat.system.heap {
        renumber(&mut heap.blocks);
        renumber_all(&mut heap.roots);
        renumber_all(&mut heap.regions);
    }
    renumber_all(&mut flat.pinned);
    flat.started.iter_mut().for_each(|started| *started = started.and_then(|id| new[id]));
    let (mut keep_variable, mut keep_source) = (kept.iter(), kept.iter());
    flat.system.variables.retain(|_| keep_variable.next() == Some(&true));
    flat.sources.retain(|_| keep_source.next() == Some(&true));
}

/// The original transitions get zero for an input that no longer matters.
pub fn remove_unused_inputs(edge: &mut Edge) {
    if edge.inputs.is_empty() {
        return;
    }
    let mut used = vec![false; edge.inputs.len()];
    for leaf in edge.expressions().filter(|expr| expr.has_inputs()).flat_map(Expr::leaves) {
        if let Kind::Input(number) = leaf.kind() {
            used[number as usize] = true;
        }
    }
    if !used.contains(&false) {
        return;
    }
    let mut sorts = Vec::new();
    let mut renumbered = |(&sort, used): (&crate::Sort, bool)| {
        if !used {
            return Expr::zero(sort);
        }
        sorts.push(sort);
        Expr::input(sorts.len() as u32 - 1, sort)
    };
    let new: Vec<Expr> = edge.inputs.iter().zip(used).map(&mut renumbered).collect();
    let mut renaming =
        Substitution::new(|leaf: Expr| if let Kind::Input(old) = leaf.kind() { Some(new[old as usize]) } else { None });
    edge.map_expressions(&mut |expr| renaming.apply(expr));
    edge.origin.iter_mut().flat_map(|origin| &mut origin.inputs).for_each(|input| *input = renaming.apply(*input));
    edge.inputs = sorts;
}

/// Drops a process's assignments whose values it overwrites or never reads, and that nothing else reads.
pub fn remove_dead_assignments(flat: &mut Flat, budget: &Budget) -> Result<(), Stop> {
    let observed = flat.observed();
    let mut readers: Vec<Vec<ProcessId>> = vec![Vec::new(); observed.len()];
    for (id, process) in ProcessId::enumerate(&flat.system.processes) {
        let accesses = process.nodes.iter().flat_map(|node| &node.accesses).flat_map(Access::expressions);
        for variable in process.edges.iter().flat_map(Edge::reads).chain(accesses.flat_map(Expr::variables)) {
            if readers[variable].last() != Some(&id) {
                readers[variable].push(id);
            }
        }
    }
    let roots = flat.system.heap.as_ref().map_or(Vec::new(), |heap| heap.roots.clone());
    for id in ProcessId::range(flat.system.processes.len()) {
        if !roots.is_empty() {
            let is_own = |variable: VarId| {
                (!observed[variable] || roots.contains(&variable))
                    && readers[variable].iter().all(|&reader| reader == id)
            };
            null_unread_pointers(&mut flat.system.processes[id], observed.len(), &is_own, budget)?;
        }
        let is_private = |variable: VarId| !observed[variable] && readers[variable].iter().all(|&reader| reader == id);
        let process = &mut flat.system.processes[id];
        let live = liveness(process, observed.len(), &is_private, budget)?;
        for edge in &mut process.edges {
            edge.assignments.retain(|&(variable, _)| !is_private(variable) || live[edge.to][variable.index()]);
            remove_unused_inputs(edge);
        }
        for (variable, declared) in VarId::range(observed.len()).zip(&mut flat.system.variables) {
            if is_private(variable) && !readers[variable].is_empty() && !live[START][variable.index()] {
                declared.initial.get_or_insert(Expr::zero(declared.sort));
            }
        }
    }
    Ok(())
}

/// An arbitrary value that no step reads can only keep a block from being lost, so null stands for all of them.
fn null_unread_pointers(
    process: &mut Process,
    variables: usize,
    is_own: &dyn Fn(VarId) -> bool,
    budget: &Budget,
) -> Result<(), Stop> {
    let live = liveness(process, variables, is_own, budget)?;
    for edge in process.edges.iter_mut().filter(|edge| !edge.inputs.is_empty()) {
        let leaves: Vec<Expr> = edge.expressions().filter(|expr| expr.has_inputs()).flat_map(Expr::leaves).collect();
        for (variable, value) in &mut edge.assignments {
            let is_free =
                matches!(value.kind(), Kind::Input(_)) && leaves.iter().filter(|&leaf| leaf == value).count() == 1;
            if is_free && is_own(*variable) && !live[edge.to][variable.index()] {
                *value = Expr::zero(value.sort());
            }
        }
    }
    Ok(())
}

/// At each node, the variables whose values may yet reach a guard, an access or a variable that is not private.
pub fn liveness(
    process: &Process,
    variables: usize,
    is_private: &dyn Fn(VarId) -> bool,
    budget: &Budget,
) -> Result<Vec<FixedBitSet>, Stop> {
    let reads = |expr: Expr| -> Vec<usize> { expr.variables().into_iter().map(VarId::index).collect() };
    let summaries: Vec<(Vec<usize>, Vec<Vec<usize>>)> = process
        .edges
        .iter()
        .map(|edge| (reads(edge.guard), edge.assignments.iter().map(|it| reads(it.1)).collect()))
        .collect();
    let mut live = vec![FixedBitSet::with_capacity(variables); process.nodes.len()];
    for (node, live) in process.nodes.iter().zip(&mut live) {
        live.extend(node.accesses.iter().flat_map(Access::expressions).flat_map(reads));
    }
    let (order, outgoing) = (process.topological_order(), process.outgoing());
    let mut changed = true;
    while std::mem::take(&mut changed) {
        budget.spend(process.edges.len() as u64)?;
        for &id in order.iter().rev().flat_map(|&node| &outgoing[node]) {
            let (edge, (guard, values)) = (&process.edges[id], &summaries[id]);
            let mut before = live[edge.to].clone();
            edge.writes().for_each(|variable| before.remove(variable.index()));
            let needed = edge.writes().zip(values).filter(|&(to, _)| !is_private(to) || live[edge.to][to.index()]);
            before.extend(needed.flat_map(|(_, reads)| reads).chain(guard).copied());
            if !before.is_subset(&live[edge.from]) {
                live[edge.from].union_with(&before);
                changed = true;
            }
        }
    }
    Ok(live)
}
