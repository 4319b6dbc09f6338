//! One process in place of all threads, with one interleaving for each class of runs that differ only in the order of
//! commuting steps (Farzan, Klumpp and Podelski, PLDI 2022).
//!
//! The kept runs often have far simpler invariants than all runs do: the threads follow each other, or go round their
//! loops in step. Critical sections become atomic first ([`sections`]); sleep sets then choose the runs ([`product`]).
//!
//! Invariant: a run to an error becomes a kept one by moving steps past others that they [commute](movers) with.

mod movers;
mod product;
mod sections;

use cverify_model::system::Origin;
use cverify_model::{Budget, Expr, Goal, NodeKind, ProcedureId, Run, Stop, System, TransitionId, VarId};

use crate::tuning::MAX_EDGES_TO_COMMUTE;
use crate::{Flat, Source, merge, slice};
use movers::Movers;
pub use movers::Refutes;

/// Which of two commuting steps comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preference {
    /// That of the thread that comes first.
    Sequential,
    /// The threads take turns at the heads of their loops.
    Lockstep,
}

impl Flat {
    /// `None` unless the goal is an error, and the result is of a fair size.
    pub fn sequentialised(
        &self,
        preference: Preference,
        refutes: Refutes,
        budget: &Budget,
    ) -> Result<Option<Flat>, Stop> {
        let is_small = self.system.edges().count() <= MAX_EDGES_TO_COMMUTE;
        if !self.query_is(Goal::Error) || !self.replicated.is_empty() || !is_small {
            return Ok(None);
        }
        let (mut flat, mut movers) = (self.as_its_own_model(), Movers::new(refutes, budget));
        if sections::make_atomic(&mut flat, &mut movers)? {
            merge::merge_steps(&mut flat, budget)?;
            slice::remove_dead_assignments(&mut flat, budget)?;
        }
        let Some(process) = product::reduce(&flat, preference, &mut movers, budget)? else { return Ok(None) };
        (flat.system.processes, flat.started, flat.is_sequentialised) = (vec![process], vec![None], true);
        flat.simplify(false, budget)?;
        Ok(Some(flat))
    }

    /// The run of the threads, for one of the system that was made of them.
    pub fn run_of_threads(&self, threads: &System, run: &Run) -> Run {
        self.witness(&threads.to_model(), run).into_run()
    }

    /// A copy whose origins are the edges of this one. Whether a process waits makes no difference to an error.
    fn as_its_own_model(&self) -> Flat {
        let mut flat = self.clone();
        flat.sources = VarId::range(flat.sources.len()).map(|variable| Some(Source { variable, cell: None })).collect();
        for (procedure, process) in (0..).map(ProcedureId).zip(&mut flat.system.processes) {
            for (transition, edge) in (0..).map(TransitionId).zip(&mut process.edges) {
                let inputs = (0..).zip(&edge.inputs).map(|(number, &sort)| Expr::input(number, sort)).collect();
                let span = edge.spans().first().copied().unwrap_or_default();
                let origin = Origin { procedure, transition, span, inputs, starts: None };
                let starts = edge.started_processes().map(|child| Origin { starts: Some(child), ..origin.clone() });
                edge.origin = starts.chain([origin.clone()]).collect();
                edge.optional = false;
            }
            let waiting = process.nodes.iter_mut().filter(|it| matches!(it.kind, NodeKind::Waiting | NodeKind::Idle));
            waiting.for_each(|node| node.kind = NodeKind::Plain);
        }
        flat
    }
}
