//! Place/transition nets, and coloured ones by their expansion: PNML to model and back, and reasoning about a net's structure.
//!
//! A net's model has a counter for each place and one process that waits at one location, with a transition for each
//! of the net's. The checkers need nothing else.

mod atoms;
mod coloured;
mod contest;
mod coverability;
mod dot;
mod equation;
mod lasso;
mod net;
mod pnml;
mod program;
mod reduce;
#[cfg(test)]
mod tests;
mod tuning;
mod unfolding;
mod xml;

pub use atoms::{Vocabulary, settle_fluents};
pub use contest::read_properties;
pub use coverability::{Coverage, Pump, cover};
pub use dot::{write_dot, write_prefix};
pub use equation::{Exclusion, exclude, structural_bounds};
pub use net::{ArcKind, Net, Place, Transition};
pub use pnml::{read_pnml, write_pnml};
pub use program::control_net;
pub use reduce::{Reduced, reduce};
pub use unfolding::{NoPrefix, Prefix, unfold};
