//! What is known of a Petri net whatever is asked: its bounds, its state space and its behaviour.

mod bounds;
mod survey;

use std::sync::Arc;

use cverify_checker::symbolic::StateSpace;
use cverify_model::{Budget, Stop, System, VarId};
use cverify_petri::{Coloured, Coverage, Net, Rules, cover, structural_bounds};

use crate::tuning::FIRST_NET_ROUND;

pub use bounds::{Bound, bounds};
pub use survey::{Survey, survey};

/// What a net's model does not say about it.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub coloured: Option<Arc<Coloured>>,
    /// The places that may start with any number of tokens more than the model's.
    pub growing: Vec<VarId>,
}

impl Origin {
    /// The colours, if the model is only their skeleton.
    pub fn unexpanded(&self) -> Option<&Coloured> {
        self.coloured.as_deref().filter(|coloured| coloured.refusal.is_some())
    }

    pub fn rules(&self) -> Rules<'_> {
        self.unexpanded().map_or(Rules::Plain, Rules::Coloured)
    }

    /// Whether the model has just the runs of the net.
    pub fn is_exact(&self) -> bool {
        self.growing.is_empty() && self.unexpanded().is_none()
    }
}

/// The work of each round, for as long as the budget lasts.
pub(crate) fn rounds(budget: &Budget) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(FIRST_NET_ROUND), |work| Some(work.saturating_mul(2)))
        .take_while(|_| budget.check().is_ok())
}

pub(crate) fn state_space(system: &System) -> StateSpace<'_> {
    StateSpace::new(system).expect("a net's system is one of counters")
}

/// What is known about the numbers of tokens.
#[derive(Default)]
pub(crate) struct Boundedness {
    /// `None` until Z3 has said whether the structure alone bounds every place.
    structural: Option<Option<Vec<u64>>>,
    pub(crate) coverage: Coverage,
}

impl Boundedness {
    /// Learns what the budget allows.
    pub(crate) fn examine(&mut self, net: &Net, budget: &Budget) -> Result<(), Stop> {
        if self.structural.is_none() {
            self.structural = Some(structural_bounds(net, budget)?);
        }
        if self.bounds().is_none() && self.coverage.complete.is_none() {
            self.coverage = cover(net, budget);
        }
        Ok(())
    }

    pub(crate) fn bounds(&self) -> Option<&[u64]> {
        self.structural.as_ref()?.as_deref()
    }
}
