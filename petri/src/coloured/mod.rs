//! Symmetric nets (ISO/IEC 15909-2), whose tokens have colours from finite sets.

mod expand;
mod read;
mod term;

pub use expand::expand;
pub use read::{ArcNode, read};
use term::{Bag, Colours, Condition, Sort, Term};

use crate::net::ArcKind;

/// The colours of a net whose places and transitions are known. An offset is a place in the file.
pub struct Colouring {
    colours: Colours,
    /// Each with its name.
    variables: Vec<(String, Sort)>,
    places: Vec<(Sort, Bag)>,
    transitions: Vec<Transition>,
}

struct Transition {
    offset: usize,
    /// All must hold.
    guards: Vec<Condition>,
    /// One for each summand of an inscription.
    arcs: Vec<Arc>,
}

struct Arc {
    offset: usize,
    kind: ArcKind,
    place: usize,
    tokens: Term,
}
