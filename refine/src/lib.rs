//! Proofs by abstraction: the refinement loops, what they learn from a path that is not real, and the proof checker.

mod boolean;
pub mod cegar;
mod conflict;
mod eliminate;
mod feasibility;
mod graph;
mod induction;
mod invariants;
mod lazy;
mod learn;
mod oracle;
pub mod pdr;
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

use cverify_model::text::Printer;
use cverify_model::{Budget, Expr, Stop, System, Variable};

pub use boolean::boolean_model;
pub use saved::SavedProof;
pub use summaries::{Summaries, find_summaries};

const NO_PROGRESS: &str = "refinement found no predicate that removes a spurious path";
const UNTESTED: &str = "the solver could not test an abstract path";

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

/// Gives a task a share of the budget. One that needs more has found nothing: `None` or `false`.
fn within<T: Default>(budget: &Budget, work: u64, task: impl FnOnce(&Budget) -> Result<T, Stop>) -> Result<T, Stop> {
    task(&budget.with_work(work)).or_else(|_| budget.check().map(|()| T::default()))
}

/// As a round lists them.
fn printed(variables: &[Variable], predicates: impl IntoIterator<Item = Expr>) -> Vec<String> {
    let printer = Printer::new(variables);
    predicates.into_iter().map(|predicate| printer.expression(predicate)).collect()
}
