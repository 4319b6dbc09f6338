//! Removes the nodes and accesses that cannot bear on the answer.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Flat;
use crate::sharing::Sharing;
use cverify_analysis::FlowGraph;
use cverify_model::{Access, Edge, Expr, Goal, LocationId, NodeKind, Process, ProcessId, Query};

pub fn remove_useless_nodes(flat: &mut Flat) {
    flat.system.processes.iter_mut().for_each(remove_unreachable);
    if flat.query_is(Goal::Race) {
        remove_harmless_accesses(flat);
    }
    let ignores_progress = flat.query_is(Goal::Error) || flat.query_is(Goal::Race);
    if !ignores_progress {
        return;
    }
    let sharing = Sharing::of(flat);
    for id in ProcessId::range(flat.system.processes.len()) {
        let process = &mut flat.system.processes[id];
        process.edges.retain(|edge| edge.from != edge.to || !edge.assignments.is_empty());
        let matters =
            can_matter(process, |edge| sharing.affects_others(id, edge) || edge.started_processes().next().is_some());
        // A process may as well stay where it is, unless it has to leave an atomic section first.
        let nodes = &process.nodes;
        let lets_others_run = |edge: &Edge| nodes[edge.from].exclusive && !sharing.is_alone(id, edge.from);
        process.edges.retain(|edge| matters[edge.to] || sharing.affects_others(id, edge) || lets_others_run(edge));
        remove_unreachable(process);
    }
}

/// For each node, whether the process can go on from it to an error, a cut, an access or an edge that matters.
fn can_matter(process: &Process, matters: impl Fn(&Edge) -> bool) -> Vec<bool> {
    let wanted = LocationId::enumerate(&process.nodes)
        .filter(|(_, node)| node.kind == NodeKind::Error || node.cut.is_some() || !node.accesses.is_empty())
        .map(|(id, _)| id);
    process.leading_to(process.edges.iter().filter(|edge| matters(edge)).map(|edge| edge.from).chain(wanted))
}

/// Also numbers the nodes in topological order.
pub fn remove_unreachable(process: &mut Process) {
    process.edges.retain(|edge| !edge.guard.is_false());
    let order = process.reverse_postorder();
    let mut new = vec![None; process.nodes.len()];
    LocationId::enumerate(&order).for_each(|(id, &old)| new[old] = Some(id));
    process.nodes = order.iter().map(|&old| std::mem::take(&mut process.nodes[old])).collect();
    process.edges.retain_mut(|edge| new[edge.from].zip(new[edge.to]).map(|ends| (edge.from, edge.to) = ends).is_some());
    process.edges.sort_by_key(|edge| edge.from);
}

/// Keeps the accesses that another process has a rival for.
fn remove_harmless_accesses(flat: &mut Flat) {
    let sharing = Sharing::of(flat);
    let mut rivals: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
    let outline = |access: &Access| (access.index.filter(|index| index.is_closed()), access.writes, access.atomic);
    for (id, process) in ProcessId::range(flat.system.processes.len()).zip(&mut flat.system.processes) {
        for (location, node) in LocationId::range(process.nodes.len()).zip(&mut process.nodes) {
            node.accesses.retain(|access| !access.condition.is_false() && !sharing.is_alone(id, location));
            node.accesses
                .iter()
                .for_each(|access| _ = rivals.entry(access.variable).or_default().insert((id, outline(access))));
        }
    }
    for (id, process) in ProcessId::range(flat.system.processes.len()).zip(&mut flat.system.processes) {
        for node in &mut process.nodes {
            node.accesses.retain(|access| {
                rivals[&access.variable].iter().any(|&(other, (index, writes, atomic))| {
                    let rival =
                        Access { index, writes, atomic, condition: Expr::bool(true), name: String::new(), ..*access };
                    other != id && !access.races_with(&rival).is_false()
                })
            });
        }
    }
}

impl Flat {
    pub(super) fn query_is(&self, goal: Goal) -> bool {
        matches!(self.query, Query::Safety(asked) if asked == goal)
    }
}
