//! Replaces reads of variables by the constants that they hold, and drops the edges that this disables.
//!
//! A process keeps track of the variables that no other one writes while it runs, starting from what its parent knew.

use rustc_hash::FxHashMap;

use crate::Flat;
use crate::inline::START;
use crate::known::{self, Graph, Known};
use crate::sharing::Sharing;
use cverify_analysis::FlowGraph;
use cverify_model::{Budget, Edge, EdgeId, Expr, Kind, LocationId, Process, ProcessId, Stop, VarId};

pub fn propagate(flat: &mut Flat, budget: &Budget) -> Result<(), Stop> {
    fold_unchanging(flat);
    let sharing = Sharing::of(flat);
    let variables = flat.system.variables.len();
    let mut initial = Known::default();
    VarId::enumerate(&flat.system.variables).for_each(|(id, variable)| initial.set(id, variable.initial));
    let mut inherited: Vec<Option<Known>> = vec![None; flat.system.processes.len()];
    // Parents come before their children.
    for id in ProcessId::range(inherited.len()) {
        let process = &flat.system.processes[id];
        let rank = process.positions();
        let mut view = View { id, process, outgoing: process.outgoing(), rank, sharing: &sharing, variables, budget };
        let mut start = inherited[id].take().unwrap_or_else(|| initial.clone());
        if !sharing.is_alone(id, START) {
            view.forget_foreign(&mut start);
        }
        let table = known::solve(&mut view, start)?;
        for edge in process.edges.iter().filter(|edge| edge.started_processes().next().is_some()) {
            let before = table.get(edge.from.index()).and_then(Option::as_ref);
            let Some(after) = before.and_then(|known| known.after(edge, |_| true)) else { continue };
            for child in edge.started_processes().flat_map(|child| flat.with_replica(child)) {
                let known = inheritance(flat, child, edge, after.clone());
                inherited[child].get_or_insert_with(|| known.clone()).meet(&known);
            }
        }
        known::apply(&table, &mut flat.system.processes[id]);
    }
    Ok(())
}

/// What a child knows at its start, given what its parent knows after the edge that starts it.
fn inheritance(flat: &Flat, child: ProcessId, spawn: &Edge, mut known: Known) -> Known {
    for &local in &flat.system.processes[child].locals {
        if flat.started[child] == Some(local) {
            // The child waits at its start while this is still false.
            known.set(local, None);
        } else if spawn.assigned(local).is_none() {
            known.set(local, flat.system.variables[local].initial);
        }
    }
    known
}

struct View<'a> {
    id: ProcessId,
    process: &'a Process,
    outgoing: Vec<Vec<EdgeId>>,
    rank: Vec<usize>,
    sharing: &'a Sharing,
    variables: usize,
    budget: &'a Budget,
}

impl View<'_> {
    fn forget_foreign(&self, known: &mut Known) {
        let foreign =
            VarId::range(self.variables).filter(|&variable| self.sharing.is_written_by_others(self.id, variable));
        foreign.for_each(|variable| known.set(variable, None));
    }
}

impl Graph for View<'_> {
    type Rank = usize;
    type Error = Stop;

    fn rank(&self, node: LocationId) -> usize {
        self.rank[node]
    }

    fn outgoing(&mut self, node: LocationId) -> Result<Vec<EdgeId>, Stop> {
        self.budget.spend(10).map(|()| self.outgoing[node].clone())
    }

    fn follow(&self, edge: EdgeId, known: &Known) -> Option<(LocationId, Known)> {
        let edge = &self.process.edges[edge];
        let stays_alone = self.sharing.is_alone(self.id, edge.to);
        let mut known =
            known.after(edge, |variable| stays_alone || !self.sharing.is_written_by_others(self.id, variable))?;
        if !stays_alone && self.sharing.is_alone(self.id, edge.from) {
            self.forget_foreign(&mut known);
        }
        Some((edge.to, known))
    }
}

/// Replaces the variables that are only ever assigned the value that they start with.
fn fold_unchanging(flat: &mut Flat) {
    let mut values: Vec<Option<Expr>> = flat.system.variables.iter().map(|variable| variable.initial).collect();
    for &(variable, value) in flat.system.edges().flat_map(|edge| &edge.assignments) {
        let initial = values[variable];
        values[variable] =
            initial.filter(|&it| value.substitute_variables(|read| initial.filter(|_| read == variable)) == it);
    }
    let mut done = FxHashMap::default();
    flat.map_expressions(&mut |expr| fold(expr, &values, &mut done));
}

/// A table stays a variable where its index is not constant: engines look it up faster than a chain of stores.
fn fold(expr: Expr, values: &[Option<Expr>], done: &mut FxHashMap<Expr, Expr>) -> Expr {
    if !expr.has_variables() {
        return expr;
    }
    if let Some(&folded) = done.get(&expr) {
        return folded;
    }
    let folded = expr.map_operands(|operand| fold(operand, values, done));
    let folded = match folded.kind() {
        Kind::Var(variable) => values[variable].filter(|value| !matches!(value.kind(), Kind::Store(..))),
        Kind::Select(table, index) if index.is_closed() => {
            table.as_var().and_then(|it| Some(values[it]?.select(index)))
        }
        _ => None,
    }
    .unwrap_or(folded);
    done.insert(expr, folded);
    folded
}
