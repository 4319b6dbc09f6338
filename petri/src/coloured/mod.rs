//! Symmetric nets (ISO/IEC 15909-2), whose tokens have colours from finite sets.

mod bindings;
mod expand;
mod firings;
mod read;
mod skeleton;
mod term;

use cverify_model::VarId;
use cverify_model::text::TextError;
use indexmap::IndexSet;

pub use firings::Firings;
pub use read::{ArcNode, read};
pub use term::{Atom, Colour};
use term::{Bag, Colours, Condition, Sort, Term};

use crate::equation::Slack;
use crate::net::{ArcKind, Net};

/// How a place/transition net stands for a coloured one.
pub struct Coloured {
    colouring: Colouring,
    /// For each place of the expansion, the coloured one and its colour.
    pub(crate) instances: IndexSet<(usize, Colour)>,
    /// Why the net is not the expansion, but the [skeleton].
    pub refusal: Option<TextError>,
    loose: Vec<VarId>,
}

impl std::fmt::Debug for Coloured {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Coloured").field("refusal", &self.refusal).finish_non_exhaustive()
    }
}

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

/// `name(detail)`, or the name of what has no colours.
fn instance_name(name: &str, detail: &str) -> String {
    if detail.is_empty() { name.into() } else { format!("{name}({detail})") }
}

impl Colouring {
    /// The expansion, or else the skeleton. `names` has the coloured net's places and transitions.
    pub fn into_net(self, names: &Net, most_arcs: usize) -> Result<(Net, Coloured), TextError> {
        let (net, instances, refusal, loose) = match expand::expand(names, &self, most_arcs) {
            Ok((net, instances)) => (net, instances, None, Vec::new()),
            Err(expand::Refusal::Invalid(error)) => return Err(error),
            Err(expand::Refusal::TooLarge(error)) => {
                let (net, loose) = skeleton::skeleton(names, &self).ok_or_else(|| error.clone())?;
                (net, IndexSet::new(), Some(error), loose)
            }
        };
        Ok((net, Coloured { colouring: self, instances, refusal, loose }))
    }
}

impl Coloured {
    /// The number of colours in each basic set.
    pub(crate) fn set_sizes(&self) -> Vec<usize> {
        self.colouring.colours.sets.iter().map(Vec::len).collect()
    }

    /// What makes the state equation of the net that of the skeleton.
    pub fn skeleton(&self, net: &Net) -> Slack {
        if self.refusal.is_some() {
            return Slack { loose: self.loose.clone(), ..Slack::default() };
        }
        let families = self.instances.iter().map(|instance| instance.0).chain(self.colouring.places.len()..);
        Slack { families: families.take(net.places.len()).collect(), ..Slack::default() }
    }
}
