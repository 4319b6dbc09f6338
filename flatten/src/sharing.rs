//! Which variables processes can use at the same time.

use cverify_analysis::{FlowGraph, Usage};

use crate::Flat;
use cverify_model::{Edge, LocationId, NodeKind, Process, ProcessId, VarId};

pub struct Sharing {
    /// The nodes of the first process at which no other process has been started.
    alone: Vec<bool>,
    /// Of the steps that can overlap with another process's.
    usage: Usage,
    /// The process to which each variable belongs. A parent sets such a local only before its child starts.
    owners: Vec<Option<ProcessId>>,
}

impl Sharing {
    pub fn of(flat: &Flat) -> Sharing {
        let processes = &flat.system.processes;
        let mut is_spawned = vec![false; processes.len()];
        flat.system.edges().flat_map(Edge::started_processes).for_each(|child| is_spawned[child] = true);
        flat.replicated.iter().for_each(|&[first, replica]| is_spawned[replica] = is_spawned[first]);
        let starts_alone = ProcessId::enumerate(processes).skip(1).all(|(id, process)| {
            is_spawned[id] || (process.edges.is_empty() && process.nodes[0].kind == NodeKind::Idle)
        });
        let alone = if starts_alone { before_any_spawn(&processes[0]) } else { vec![false; processes[0].nodes.len()] };
        let usage = Usage::of_edges(&flat.system, |id, edge| id != ProcessId(0) || !alone[edge.from]);
        let mut owners = vec![None; flat.system.variables.len()];
        for (id, process) in ProcessId::enumerate(processes) {
            process.locals.iter().for_each(|&local| owners[local] = Some(id));
        }
        Sharing { alone, usage, owners }
    }

    pub fn is_alone(&self, process: ProcessId, node: LocationId) -> bool {
        process == ProcessId(0) && self.alone[node]
    }

    pub fn is_written_by_others(&self, process: ProcessId, variable: VarId) -> bool {
        self.owners[variable] != Some(process) && self.usage.is_written_by_others(variable, process)
    }

    /// Whether another process can tell that the edge was taken.
    pub fn affects_others(&self, process: ProcessId, edge: &Edge) -> bool {
        let is_shared = |variable: VarId| {
            self.usage.is_read_by_others(variable, process) || self.is_written_by_others(process, variable)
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
    let spawning = process.edges.iter().filter(|edge| edge.started_processes().next().is_some());
    process.reached_from(spawning.map(|edge| edge.to)).into_iter().map(|is_later| !is_later).collect()
}
