//! How deep the calls of firmware go, which bounds its stack. Every call that the model has counts, taken or not.

use std::fmt;

use cverify_analysis::CallGraph;
use cverify_frontend::HANDLER;
use cverify_model::{Action, Model, ProcedureId};
use serde::{Deserialize, Serialize};

use super::text::count;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallDepth {
    /// The functions that can call themselves. With any, there is no bound.
    pub recursive: Vec<String>,
    /// The longest chain of calls in `main` or a task.
    pub deepest: Vec<String>,
    /// That of each interrupt handler, which comes on top.
    pub handlers: Vec<Vec<String>>,
}

impl CallDepth {
    pub fn of(model: &Model) -> CallDepth {
        let (graph, mut depth) = (CallGraph::of(model), CallDepth::default());
        let name = |id: ProcedureId| Some(&model.procedures[id]).filter(|it| !it.library).map(|it| it.name.clone());
        let mut chains = vec![Vec::new(); model.procedures.len()];
        for (members, is_recursive) in graph.components() {
            depth.recursive.extend(members.iter().filter(|_| is_recursive).filter_map(|&id| name(id)));
            for id in members {
                let longest = graph.callees(id).map(|callee| &chains[callee]).max_by_key(|chain| chain.len());
                chains[id] = name(id).into_iter().chain(longest.into_iter().flatten().cloned()).collect();
            }
        }
        let spawned = model
            .transitions()
            .filter_map(|it| if let Action::Spawn { procedure, .. } = it.action { Some(procedure) } else { None });
        for root in model.processes.iter().copied().chain(spawned) {
            if model.procedures[root].name.starts_with(HANDLER) {
                depth.handlers.push(chains[root].clone());
            } else if chains[root].len() > depth.deepest.len() {
                depth.deepest = chains[root].clone();
            }
        }
        depth
    }
}

impl fmt::Display for CallDepth {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !self.recursive.is_empty() {
            return write!(out, "no bound, since there is recursion in {}", self.recursive.join(", "));
        }
        write!(out, "{} ({})", self.deepest.len(), self.deepest.join(" > "))?;
        let Some(longest) = self.handlers.iter().max_by_key(|chain| chain.len()) else { return Ok(()) };
        write!(out, ", and {} more in a handler ({})", longest.len(), longest.join(" > "))?;
        if self.handlers.len() > 1 {
            let all: usize = self.handlers.iter().map(Vec::len).sum();
            write!(out, ", or {all} more if all {} nest", count(self.handlers.len(), "handler"))?;
        }
        Ok(())
    }
}
