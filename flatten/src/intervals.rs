//! Interval analysis (Cousot and Cousot, 1977), which decides the comparisons that are the same on every run: most
//! checks of bounds and overflow.
//!
//! Invariant: the bounds at a node hold whenever its process is there. A variable that other processes write is only
//! known to lie in the hull of all that is ever assigned to it, which is found by iteration.

use std::collections::{BTreeMap, BTreeSet};

use cverify_analysis::FlowGraph;
use cverify_analysis::intervals::{Bounds, Interval, is_signed};
use cverify_model::{Budget, Edge, Expr, Kind, Process, ProcessId, Sort, Stop, System, VarId};

use crate::Flat;
use crate::inline::START;
use crate::sharing::Sharing;
use crate::tuning::{MAX_INTERVALS, MAX_SIMPLIFIED_SIZE, MAX_WIDENINGS};

type Table<'a> = Vec<Option<Bounds<'a>>>;

/// Returns whether any edge changed.
pub fn decide_comparisons(flat: &mut Flat, budget: &Budget) -> Result<bool, Stop> {
    let nodes: usize = flat.system.processes.iter().map(|process| process.nodes.len()).sum();
    if nodes * flat.system.variables.len() > MAX_INTERVALS || flat.system.counter_rules().is_some() {
        tracing::info!(nodes, variables = flat.system.variables.len(), "interval analysis is skipped");
        return Ok(false);
    }
    let sharing = Sharing::of(flat);
    let system = &flat.system;
    let mut analysis =
        Analysis { system, sharing, thresholds: thresholds(system), ever: Bounds::initial(&system.variables), budget };
    let tables = analysis.solve()?;
    let rewritten = |(process, table): (&Process, &Table)| -> Vec<Edge> {
        let possible = process.edges.iter().filter_map(|edge| {
            let bounds = table[edge.from].as_ref()?;
            bounds.clone().assume(edge.guard)?;
            let mut edge = edge.clone();
            edge.map_expressions(&mut |expr| simplify(expr, bounds));
            Some(edge)
        });
        possible.collect()
    };
    let edges: Vec<Vec<Edge>> = system.processes.iter().zip(&tables).map(rewritten).collect();
    let before = flat.size();
    flat.system.processes.iter_mut().zip(edges).for_each(|(process, edges)| process.edges = edges);
    Ok(flat.size() != before)
}

fn simplify(expr: Expr, bounds: &Bounds) -> Expr {
    if expr.size() > MAX_SIMPLIFIED_SIZE || expr.is_closed() {
        return expr;
    }
    let expr = expr.map_operands(|operand| simplify(operand, bounds));
    let is_comparison = matches!(expr.kind(), Kind::Binary(op, ..) if op.is_comparison());
    if is_comparison { bounds.truth(expr).map_or(expr, Expr::bool) } else { expr }
}

/// For each variable, the values near those that it is compared with. Widening tries them first.
fn thresholds(system: &System) -> Vec<BTreeSet<i128>> {
    let mut thresholds = vec![BTreeSet::from([0]); system.variables.len()];
    for atom in system.edges().flat_map(|edge| edge.guard.atoms()) {
        let Kind::Binary(_, left, right) = atom.kind() else { continue };
        for (term, limit) in [(left, right), (right, left)] {
            let Some(limit) = limit.as_const().filter(|_| term.sort() != Sort::Bool) else { continue };
            let limit = cverify_model::expr::signed(limit, term.width());
            for variable in term.variables() {
                thresholds[variable].extend([limit.saturating_sub(1), limit, limit.saturating_add(1)]);
            }
        }
    }
    thresholds
}

struct Analysis<'a> {
    system: &'a System,
    sharing: Sharing,
    thresholds: Vec<BTreeSet<i128>>,
    /// What each variable is assumed to lie in at all times.
    ever: Bounds<'a>,
    budget: &'a Budget,
}

impl<'a> Analysis<'a> {
    fn solve(&mut self) -> Result<Vec<Table<'a>>, Stop> {
        for round in 0.. {
            let mut assigned = self.ever.clone();
            let ids = ProcessId::range(self.system.processes.len());
            let tables = ids.map(|id| self.solve_process(id, &mut assigned)).collect::<Result<Vec<_>, _>>()?;
            if tables.len() == 1 || assigned.intervals == self.ever.intervals {
                return Ok(tables);
            }
            // Rounds are dear, so these bounds give up sooner.
            self.ever = self.widened(&self.ever, assigned, round * MAX_WIDENINGS / 3);
        }
        unreachable!("widening ends")
    }

    fn solve_process(&self, id: ProcessId, assigned: &mut Bounds<'a>) -> Result<Table<'a>, Stop> {
        let process = &self.system.processes[id];
        let (outgoing, heads) = (process.outgoing(), process.loop_heads());
        let variables = || VarId::range(self.system.variables.len());
        let foreign: Vec<VarId> = variables().filter(|&it| self.sharing.is_written_by_others(id, it)).collect();
        let mut table: Table = vec![None; process.nodes.len()];
        let is_first = self.sharing.is_alone(id, START);
        table[START] = Some(if is_first { Bounds::initial(&self.system.variables) } else { self.ever.clone() });
        // Nodes are numbered in topological order.
        let (mut pending, mut changes) = (BTreeSet::from([START]), BTreeMap::new());
        while let Some(node) = pending.pop_first() {
            self.budget.spend(outgoing[node].len() as u64 * (4 + self.thresholds.len() as u64 / 64))?;
            for edge in outgoing[node].iter().map(|&edge| &process.edges[edge]) {
                let Some(mut after) = table[node].clone().and_then(|before| before.after(edge)) else { continue };
                edge.writes().for_each(|to| assigned.intervals[to] = assigned.intervals[to].hull(after.intervals[to]));
                if !process.nodes[edge.to].exclusive && !self.sharing.is_alone(id, edge.to) {
                    for &variable in foreign.iter() {
                        after.intervals[variable] = self.ever.intervals[variable];
                    }
                }
                if let Some(old) = &table[edge.to] {
                    after.join(old);
                    if after.intervals == old.intervals {
                        continue;
                    }
                    if heads[edge.to] {
                        let count = changes.entry(edge.to).or_insert(0);
                        *count += 1;
                        after = if edge.to <= node { self.widened(old, after, *count / 2) } else { after };
                    }
                }
                table[edge.to] = Some(after);
                pending.insert(edge.to);
            }
        }
        Ok(table)
    }

    fn widened(&self, old: &Bounds, mut new: Bounds<'a>, times: u32) -> Bounds<'a> {
        for (id, variable) in VarId::enumerate(&self.system.variables) {
            let whole = Interval::of_type(variable.sort.width(), is_signed(variable));
            let thresholds = if times < MAX_WIDENINGS { &self.thresholds[id] } else { &BTreeSet::new() };
            new.intervals[id] = old.intervals[id].widened(new.intervals[id], thresholds, whole);
        }
        new
    }
}
