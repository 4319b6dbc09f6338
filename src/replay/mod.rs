//! Runs a counterexample or a generated test natively.
//!
//! A [`SavedRun`] holds a run's inputs and the order of its shared accesses, by source line. A [`Harness`] is the user's
//! C, built by gcc with the library's models and a small runtime that forces both.

mod assembly;
mod harness;
mod outcome;
mod record;
mod saved;

pub use harness::{Harness, Mode};
pub use outcome::Outcome;
pub use saved::SavedRun;

/// Why a run cannot be saved, read or replayed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ReplayError(String);

/// Turns any error into one that says what was being done.
fn failed<E: std::fmt::Display>(doing: impl std::fmt::Display) -> impl FnOnce(E) -> ReplayError {
    move |cause| ReplayError(format!("cannot {doing}: {cause}"))
}
