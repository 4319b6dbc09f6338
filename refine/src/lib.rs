//! Proofs by abstraction: the refinement loop, and what it needs to learn from a path that is not real.

mod boolean;
mod cegar;
mod conflict;
mod eliminate;
mod induction;
mod invariants;
mod learn;
pub mod liveness;
mod predicates;
mod procedures;
mod proof;
mod prophecy;
mod quantity;
mod safety;
mod saved;
mod summaries;
#[cfg(test)]
mod tests;
mod trace;

use cverify_model::{Budget, Stop};

pub use boolean::{boolean_model, boolean_text};
pub use proof::{Rejection, check_proof};
pub use safety::{Options, check};
pub use saved::SavedProof;
pub use summaries::by_summaries;

/// Gives a task a share of the budget. `None` if it needs more than that.
fn within<T>(budget: &Budget, work: u64, task: impl FnOnce(&Budget) -> Result<T, Stop>) -> Result<Option<T>, Stop> {
    match task(&budget.with_work(work)) {
        Ok(result) => Ok(Some(result)),
        Err(_) => budget.check().map(|()| None),
    }
}
