//! Which processes read and write each variable of a system.

use cverify_model::{Edge, Expr, ProcessId, System, VarId};

/// Each list is in ascending order. What a node's accesses evaluate counts as read.
pub struct Usage {
    pub readers: Vec<Vec<ProcessId>>,
    pub writers: Vec<Vec<ProcessId>>,
}

impl Usage {
    pub fn of(system: &System) -> Usage {
        Usage::of_edges(system, |_, _| true)
    }

    pub fn of_edges(system: &System, counts: impl Fn(ProcessId, &Edge) -> bool) -> Usage {
        let nobody = vec![Vec::new(); system.variables.len()];
        let mut usage = Usage { readers: nobody.clone(), writers: nobody };
        for (id, process) in ProcessId::enumerate(&system.processes) {
            let add = |users: &mut Vec<ProcessId>| users.extend((users.last() != Some(&id)).then_some(id));
            for edge in process.edges.iter().filter(|edge| counts(id, edge)) {
                edge.reads().into_iter().for_each(|variable| add(&mut usage.readers[variable]));
                edge.writes().for_each(|variable| add(&mut usage.writers[variable]));
            }
            let accessing = process.access_expressions().flat_map(Expr::variables);
            accessing.for_each(|variable| add(&mut usage.readers[variable]));
        }
        usage
    }

    pub fn is_read_by_others(&self, variable: VarId, process: ProcessId) -> bool {
        self.readers[variable].iter().any(|&reader| reader != process)
    }

    pub fn is_written_by_others(&self, variable: VarId, process: ProcessId) -> bool {
        self.writers[variable].iter().any(|&writer| writer != process)
    }

    /// Whether more than one process uses it.
    pub fn is_shared(&self, variable: VarId) -> bool {
        let mut users = self.readers[variable].iter().chain(&self.writers[variable]);
        users.next().is_some_and(|first| users.any(|other| other != first))
    }
}
