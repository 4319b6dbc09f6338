//! Proofs by abstraction: the refinement loops, what they learn from a path that is not real, and the proof checker.

mod boolean;
pub mod cegar;
mod conflict;
mod eliminate;
mod feasibility;
mod induction;
mod invariants;
mod lazy;
mod learn;
mod oracle;
mod predicates;
mod procedures;
pub mod proof;
mod prophecy;
mod quantity;
pub mod safety;
mod saved;
mod summaries;
pub mod temporal;
#[cfg(test)]
mod tests;
mod trace;
mod tuning;

use std::sync::Arc;

use cverify_model::{Budget, Expr, Stop, System};

pub use boolean::boolean_model;
pub use saved::SavedProof;
pub use summaries::{Summaries, find_summaries};

const NO_PROGRESS: &str = "refinement found no predicate that removes a spurious path";

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether each round that checks a whole boolean program keeps its text.
    pub keep_boolean_programs: bool,
    /// Kept from the first round on, besides the query's.
    pub first_predicates: Vec<Expr>,
    /// Conditions to try first.
    pub earlier_proof: Option<Arc<SavedProof>>,
}

impl Options {
    fn hints_for(&self, system: &System) -> Vec<Expr> {
        let earlier = self.earlier_proof.iter().flat_map(|proof| proof.conditions_for(system));
        self.first_predicates.iter().copied().chain(earlier).collect()
    }
}

/// Gives a task a share of the budget. `None` if it needs more than that.
fn within<T>(budget: &Budget, work: u64, task: impl FnOnce(&Budget) -> Result<T, Stop>) -> Result<Option<T>, Stop> {
    match task(&budget.with_work(work)) {
        Ok(result) => Ok(Some(result)),
        Err(_) => budget.check().map(|()| None),
    }
}
