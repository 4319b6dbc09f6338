//! What is known of a Petri net whatever is asked: its bounds, its state space and its behaviour.

mod survey;

use cverify_checker::symbolic::StateSpace;
use cverify_model::{Budget, Stop, System};
use cverify_petri::{Coverage, Net, cover, structural_bounds};

use crate::tuning::FIRST_NET_ROUND;

pub use survey::{Survey, survey};

/// The work of each round, for as long as the budget lasts.
pub(crate) fn rounds(budget: &Budget) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(FIRST_NET_ROUND), |work| Some(work.saturating_mul(3)))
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
