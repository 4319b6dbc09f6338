//! Which procedures call which. Starting a thread is no call.

use cverify_model::{Action, Model, ProcedureId};
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};

pub struct CallGraph(DiGraphMap<ProcedureId, ()>);

impl CallGraph {
    pub fn of(model: &Model) -> CallGraph {
        let mut graph = DiGraphMap::new();
        for (caller, procedure) in ProcedureId::enumerate(&model.procedures) {
            graph.add_node(caller);
            for step in &procedure.transitions {
                if let Action::Call { procedure: callee, .. } = step.action {
                    graph.add_edge(caller, callee, ());
                }
            }
        }
        CallGraph(graph)
    }

    pub fn callees(&self, caller: ProcedureId) -> impl Iterator<Item = ProcedureId> {
        self.0.neighbors(caller)
    }

    /// The roots, and all that a call of one can run.
    pub fn run_by(&self, roots: impl IntoIterator<Item = ProcedureId>) -> impl Iterator<Item = ProcedureId> {
        Dfs { stack: roots.into_iter().collect(), ..Dfs::empty(&self.0) }.iter(&self.0)
    }

    /// The strongly connected components, callees first, each with whether it is recursive.
    pub fn components(&self) -> impl Iterator<Item = (Vec<ProcedureId>, bool)> {
        tarjan_scc(&self.0).into_iter().map(|members| {
            let is_recursive = members.len() > 1 || self.0.contains_edge(members[0], members[0]);
            (members, is_recursive)
        })
    }

    pub fn has_recursion(&self) -> bool {
        petgraph::algo::is_cyclic_directed(&self.0)
    }
}
