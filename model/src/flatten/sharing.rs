//! Which variables processes can use at the same time.

use fixedbitset::FixedBitSet;

use super::Flat;
use crate::{Edge, LocationId, NodeKind, Process, ProcessId, VarId};

pub struct Sharing {
    /// The nodes of the first process at which no other process has been started.
    alone: Vec<bool>,
    /// By process: what other processes may write, and may read, while it runs.
    foreign_writes: Vec<FixedBitSet>,
    foreign_reads: Vec<FixedBitSet>,
}

impl Sharing {
    pub fn of(flat: &Flat) -> Sharing {
        let (processes, variables) = (&flat.system.processes, flat.system.variables.len());
        let mut is_spawned = vec![false; processes.len()];
        flat.system.edges().flat_map(Edge::started_processes).for_each(|child| is_spawned[child] = true);
        flat.replicated.iter().for_each(|&[first, twin]| is_spawned[twin] = is_spawned[first]);
        let starts_alone = ProcessId::enumerate(processes).skip(1).all(|(id, process)| {
            is_spawned[id] || (process.edges.is_empty() && process.nodes[0].kind == NodeKind::Idle)
        });
        let alone = if starts_alone { before_any_spawn(&processes[0]) } else { vec![false; processes[0].nodes.len()] };
        let empty = vec![FixedBitSet::with_capacity(variables); processes.len()];
        let mut sharing = Sharing { alone, foreign_writes: empty.clone(), foreign_reads: empty };
        for (id, process) in ProcessId::enumerate(processes) {
            let (mut writes, mut reads) =
                (FixedBitSet::with_capacity(variables), FixedBitSet::with_capacity(variables));
            for edge in process.edges.iter().filter(|edge| !sharing.is_alone(id, edge.from)) {
                writes.extend(edge.writes().map(VarId::index));
                reads.extend(edge.reads().into_iter().map(VarId::index));
            }
            let accesses = process.nodes.iter().flat_map(|node| &node.accesses).flat_map(crate::Access::expressions);
            reads.extend(accesses.flat_map(|expr| expr.variables()).map(VarId::index));
            for other in ProcessId::range(processes.len()).filter(|&other| other != id) {
                sharing.foreign_writes[other].union_with(&writes);
                sharing.foreign_reads[other].union_with(&reads);
            }
        }
        // A parent sets a process's locals only before it starts.
        for (id, process) in ProcessId::enumerate(processes) {
            process.locals.iter().for_each(|local| sharing.foreign_writes[id].remove(local.index()));
        }
        sharing
    }

    pub fn is_alone(&self, process: ProcessId, node: LocationId) -> bool {
        process == ProcessId(0) && self.alone[node]
    }

    pub fn is_written_by_others(&self, process: ProcessId, variable: VarId) -> bool {
        self.foreign_writes[process][variable.index()]
    }

    /// Whether another process can tell that the edge was taken.
    pub fn affects_others(&self, process: ProcessId, edge: &Edge) -> bool {
        let is_shared = |variable: VarId| {
            self.foreign_reads[process][variable.index()] || self.is_written_by_others(process, variable)
        };
        !self.is_alone(process, edge.to) && edge.writes().any(is_shared)
    }

    /// Whether the edge commutes with every step of the other processes.
    pub fn is_local(&self, process: ProcessId, edge: &Edge) -> bool {
        !self.affects_others(process, edge)
            && (self.is_alone(process, edge.from)
                || !edge.reads().into_iter().any(|variable| self.is_written_by_others(process, variable)))
    }
}

fn before_any_spawn(process: &Process) -> Vec<bool> {
    let outgoing = process.outgoing();
    let mut alone = vec![true; process.nodes.len()];
    let spawning = process.edges.iter().filter(|edge| edge.started_processes().next().is_some());
    let mut pending: Vec<LocationId> = spawning.map(|edge| edge.to).collect();
    while let Some(node) = pending.pop() {
        if std::mem::replace(&mut alone[node], false) {
            pending.extend(outgoing[node].iter().map(|&edge| process.edges[edge].to));
        }
    }
    alone
}
