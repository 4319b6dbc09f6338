//! Place/transition nets, and coloured ones by their expansion: PNML to model and back, and reasoning about a net's structure.
//!
//! A net's model has a counter for each place and one process that waits at one location, with a transition for each
//! of the net's. The checkers need nothing else; the searches here are those that gain from arcs and colours.

mod atoms;
mod census;
mod coloured;
mod contest;
mod coverability;
mod dot;
mod equation;
mod examination;
mod facts;
mod game;
mod lasso;
mod local;
mod net;
mod parameters;
mod pnml;
mod program;
mod reduce;
mod symmetry;
#[cfg(test)]
mod tests;
mod tuning;
mod unfolding;
mod walk;
mod xml;

pub use atoms::{Vocabulary, settle_fluents};
pub use census::Census;
pub use coloured::Coloured;
pub use contest::{read_bounds, read_properties};
pub use coverability::{Coverage, Pump, cover};
pub use dot::{write_dot, write_markings, write_prefix};
pub use equation::{Equation, Exclusion, Slack, structural_bounds, terminates};
pub use examination::Examination;
pub use facts::{Facts, Simplified, Wish};
pub use game::{Answer, Halt, Rules};
pub use local::search;
pub use net::{ArcKind, MOST_TOKENS, Net, Place, Transition};
pub use parameters::{ParameterisedGraph, for_any_tokens};
pub use pnml::{read_net, read_pnml, write_pnml};
pub use program::control_net;
pub use reduce::{Reduced, reduce};
pub use symmetry::Group;
pub use tuning::{ARCS_WORTH_EXPANDING, MOST_EXPANDED_ARCS};
pub use unfolding::{NoPrefix, Prefix, unfold};
pub use walk::{Sighting, Walker};
