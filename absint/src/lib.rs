//! A thread-modular abstract interpreter, which closes the sites of all built-in checks in one run.
//!
//! Each thread is run alone ([`fixpoint`]) on intervals, known bits and pointers with offsets ([`value`]), under what the
//! others may do ([`rely`]), until that no longer changes ([`threads`]). A separate pass confirms the invariants, and lists
//! what they leave open ([`check`]). No proof rests on the order of two accesses that do not synchronise, so it stands
//! under a weak memory model.

mod bound;
mod check;
mod deadlocks;
mod effects;
mod evaluate;
mod fixpoint;
mod guarantee;
mod induction;
mod leaks;
mod lengths;
mod memory;
mod number;
mod partition;
mod privacy;
mod program;
mod progress;
mod protocol;
mod races;
mod rely;
mod state;
mod step;
mod store;
#[cfg(test)]
mod tests;
mod threads;
mod tuning;
mod value;
mod variant;

use std::cell::RefCell;

use cverify_model::{Budget, LocationId, Model, ProcedureId, Stop};

pub use check::Sites;
pub use tuning::{PRECISIONS, Precision};

pub type Place = (ProcedureId, LocationId);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GaveUp {
    #[error(transparent)]
    Stopped(#[from] Stop),
    #[error("{0} is recursive")]
    Recursion(String),
    #[error("atomic sections nest too deeply")]
    Nesting,
    #[error("what the threads do to each other does not settle")]
    Rounds,
    /// A fault of the analysis, which the check has caught.
    #[error("its invariants are not inductive: {0}")]
    Rejected(&'static str),
}

/// With `is_sequentially_consistent`, threads may synchronise by relaxed and plain accesses too.
pub fn analyse(
    model: &Model,
    is_sequentially_consistent: bool,
    precision: Precision,
    budget: &Budget,
) -> Result<Sites, GaveUp> {
    let tied = precision.ties_cursors.then(|| induction::with_tied_cursors(model));
    let model = tied.as_ref().unwrap_or(model);
    let (program, protocol) = (program::Program::new(model, is_sequentially_consistent, precision), RefCell::default());
    check::check(&threads::solve(&program, &protocol, budget)?, budget)
}
