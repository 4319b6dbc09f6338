//! Predicate abstraction: a system and predicates give a boolean program.
//!
//! [`Blocks`] merges loop-free code into single edges. A [`Precision`] says which *terms* the abstraction keeps at
//! each place: predicates, and variables whose constant values are tracked. [`explore`] builds the reachable part of
//! the boolean program on the fly, from the [`Image`] of each abstract state; an [`Abstractor`] writes all of it
//! out as a system of its own. Terms may be any guesses: the abstraction is bit-precise whatever they are.

mod blocks;
mod boolean;
mod cases;
mod controls;
mod counting;
mod cubes;
mod equalities;
mod explore;
mod express;
mod groups;
mod image;
mod precision;
#[cfg(test)]
mod tests;
mod tuning;

pub use blocks::{Blocks, cut_points};
pub use boolean::{Abstractor, BooleanProgram};
pub use controls::{ControlArc, ControlGraph};
pub use counting::counter_abstraction;
pub use cubes::{Cube, Cubes, condition_of, facts_of};
pub use equalities::Equalities;
pub use explore::{AbstractState, Background, Counterexample, Exploration, Reachability, explore};
pub use image::Image;
pub use precision::{Precision, predicates_in};
