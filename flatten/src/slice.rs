//! Removes the assignments and variables that reach no guard and nothing observed.
//!
//! Every guard stays, so the runs stay the same, those that never end included.

use cverify_analysis::{Liveness, Usage};

use crate::Flat;
use crate::inline::START;
use cverify_model::expr::Substitution;
use cverify_model::{Budget, Edge, Expr, Kind, Process, ProcessId, Stop, VarId};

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
    let mut renumbered = |(&sort, used): (&cverify_model::Sort, bool)| {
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
    let usage = Usage::of(&flat.system);
    let roots = flat.system.heap.as_ref().map_or(Vec::new(), |heap| heap.roots.clone());
    for id in ProcessId::range(flat.system.processes.len()) {
        if !roots.is_empty() {
            let is_own = |it: VarId| (!observed[it] || roots.contains(&it)) && !usage.is_read_by_others(it, id);
            null_unread_pointers(&mut flat.system.processes[id], &is_own, budget)?;
        }
        let is_private = |variable: VarId| !observed[variable] && !usage.is_read_by_others(variable, id);
        let process = &mut flat.system.processes[id];
        let live = Liveness::of_process(process, |variable| !is_private(variable)).solve(START, budget)?;
        for edge in &mut process.edges {
            edge.assignments.retain(|&(variable, _)| !is_private(variable) || live[edge.to].contains(variable));
            remove_unused_inputs(edge);
        }
        for (variable, declared) in VarId::range(observed.len()).zip(&mut flat.system.variables) {
            if is_private(variable) && !usage.readers[variable].is_empty() && !live[START].contains(variable) {
                declared.initial.get_or_insert(Expr::zero(declared.sort));
            }
        }
    }
    Ok(())
}

/// An arbitrary value that no step reads can only keep a block from being lost, so null stands for all of them.
fn null_unread_pointers(process: &mut Process, is_own: &dyn Fn(VarId) -> bool, budget: &Budget) -> Result<(), Stop> {
    let live = Liveness::of_process(process, |variable| !is_own(variable)).solve(START, budget)?;
    for edge in process.edges.iter_mut().filter(|edge| !edge.inputs.is_empty()) {
        let leaves: Vec<Expr> = edge.expressions().filter(|expr| expr.has_inputs()).flat_map(Expr::leaves).collect();
        for (variable, value) in &mut edge.assignments {
            let is_free =
                matches!(value.kind(), Kind::Input(_)) && leaves.iter().filter(|&leaf| leaf == value).count() == 1;
            if is_free && is_own(*variable) && !live[edge.to].contains(*variable) {
                *value = Expr::zero(value.sort());
            }
        }
    }
    Ok(())
}
