//! The engines that need no predicates. They know no C, and work on a flat system or, as lock sets, shapes and the
//! symbolic execution of recursion do, on the model itself.

pub mod accelerate;
mod answers;
pub mod automaton;
pub mod bounded;
pub mod boxes;
pub mod explicit;
pub mod guided;
pub mod lockset;
pub mod paths;
pub mod symbolic;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
mod tuning;
mod witness;
