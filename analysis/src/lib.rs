//! The static analyses that the front end, flattening and the engines share, one of each.

pub mod allocations;
mod calls;
pub mod classes;
mod graph;
pub mod intervals;
mod liveness;
mod tuning;
mod usage;
mod widths;

pub use calls::CallGraph;
pub use graph::{FlowGraph, Loops};
pub use liveness::{Liveness, VarSet};
pub use usage::Usage;
pub use widths::significant_bits;
