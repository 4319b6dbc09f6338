//! Proofs by abstraction: the refinement loop, and what it needs to learn from a path that is not real.

mod boolean;
mod cegar;
mod conflict;
mod eliminate;
mod learn;
pub mod liveness;
mod predicates;
mod proof;
#[cfg(test)]
mod tests;
mod trace;

pub use boolean::boolean_model;
pub use cegar::{Options, check};
pub use proof::{Rejection, check_proof};
