//! Deciding the properties of a Petri net, and describing its behaviour.

mod methods;
mod portfolio;
mod survey;

use cverify_model::{Budget, Stop};
use cverify_petri::{Coverage, Net, cover, structural_bounds};

pub(crate) use portfolio::decide;
pub use survey::{Survey, survey};

/// The work of each method in the first round.
const FIRST_ROUND: u64 = 15_000;

/// The work of each round, for as long as the budget lasts.
fn rounds(budget: &Budget) -> impl Iterator<Item = u64> {
    std::iter::successors(Some(FIRST_ROUND), |work| Some(work.saturating_mul(3))).take_while(|_| budget.check().is_ok())
}

/// What is known about the numbers of tokens.
#[derive(Default)]
struct Boundedness {
    /// `None` until Z3 has said whether the structure alone bounds every place.
    structural: Option<Option<Vec<u64>>>,
    coverage: Coverage,
}

impl Boundedness {
    /// Learns what the budget allows.
    fn examine(&mut self, net: &Net, budget: &Budget) -> Result<(), Stop> {
        if self.structural.is_none() {
            self.structural = Some(structural_bounds(net, budget)?);
        }
        if self.bounds().is_none() && self.coverage.complete.is_none() {
            self.coverage = cover(net, budget);
        }
        Ok(())
    }

    fn bounds(&self) -> Option<&[u64]> {
        self.structural.as_ref()?.as_deref()
    }
}
