//! Expressions and steps as formulas. This is the only crate that sees Z3.
//!
//! A [`Solver`] takes the model's own expressions, in which every variable, input and symbol is a free constant.
//! [`Path`] executes one sequence of edges symbolically; an [`Executor`] executes many at once, merging them where
//! they meet. Both lead from a [`Solution`] back to the steps of a run.

mod algebra;
mod arrays;
mod circuit;
mod encode;
mod executor;
mod floats;
mod guard;
mod horn;
mod integers;
mod native;
mod naturals;
mod once;
mod path;
mod polynomial;
mod prover;
mod relax;
mod session;
mod solution;
mod solver;
mod state;
#[cfg(test)]
mod tests;
mod tuning;
mod walk;
mod watchdog;

pub use arrays::Reader;
pub use circuit::{Gates, Incremental, Netlist, Wire, Words, blast};
pub use executor::{Branch, Executor, Flow};
pub use floats::has_floats;
pub use horn::{Application, Clause, Horn};
pub use naturals::{Constraint, NaturalSolver};
pub use once::{Solved, solve_once};
pub use path::Path;
pub use polynomial::inverse_of_odd;
pub use prover::{Prover, has_products};
pub use session::Session;
pub use solution::Solution;
pub use solver::{Answer, Solver};
pub use state::{State, Symbols};
pub use walk::{parts, rewrite};

/// The version of the Z3 library that is loaded, such as `5.5.0.0`.
pub fn z3_version() -> &'static str {
    z3::full_version().trim_start_matches("Z3 ")
}
