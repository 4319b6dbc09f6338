//! The combinations of locations that the blocks of all processes can bring about, whatever the data.

use cverify_model::{EdgeId, LocationId, NodeKind, ProcessId};
use indexmap::IndexSet;

use crate::Blocks;

pub struct ControlGraph {
    /// The initial one is first.
    pub controls: IndexSet<Vec<LocationId>>,
    /// In the order of the control states that they leave.
    pub arcs: Vec<ControlArc>,
}

pub struct ControlArc {
    pub from: usize,
    /// `None` for an error.
    pub to: Option<usize>,
    pub process: ProcessId,
    pub edge: EdgeId,
}

impl ControlGraph {
    /// `None` if there are more than `most` control states.
    pub fn of(blocks: &Blocks, most: usize) -> Option<ControlGraph> {
        let system = &blocks.system;
        let outgoing: Vec<_> = system.processes.iter().map(|process| process.outgoing()).collect();
        let (mut controls, mut arcs, mut from) = (IndexSet::from([system.initial_control()]), Vec::new(), 0);
        while let Some(control) = controls.get_index(from).cloned() {
            let only = system.exclusive(&control);
            for process in ProcessId::range(control.len()).filter(|&process| only.is_none_or(|only| only == process)) {
                for &edge in &outgoing[process][control[process]] {
                    let mut target = control.clone();
                    target[process] = system.edge(process, edge).to;
                    let is_error = system.processes[process].nodes[target[process]].kind == NodeKind::Error;
                    arcs.push(ControlArc {
                        from,
                        to: (!is_error).then(|| controls.insert_full(target).0),
                        process,
                        edge,
                    });
                }
            }
            if controls.len() > most {
                return None;
            }
            from += 1;
        }
        Some(ControlGraph { controls, arcs })
    }
}
