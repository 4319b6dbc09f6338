//! Symbolic checking: fixpoints over decision diagrams.
//!
//! The algorithms (`product`, `ctl`, `ltl`, `evidence`) are written once, for any `Space` of state sets: binary
//! diagrams over the bits of any system (`bits`), or multi-valued ones for a system of counters (`counters`).

mod bdd;
mod bits;
mod cache;
mod counters;
mod ctl;
mod diagram;
mod evidence;
mod ltl;
mod mdd;
mod meter;
mod order;
mod product;
mod space;
#[cfg(test)]
mod tests;

use cverify_model::{Budget, Ctl, Outcome, Query, System};
use num_bigint::BigUint;

use bits::BitSpace;
use meter::Fallible;
use product::{Product, reaches};
use space::{Direction, Region, Space, StateSet};

pub use counters::{Linear, StateSpace};
pub use evidence::NO_SHORT_RUN;
pub use meter::Halt;

/// Decides a query exactly, or says why not.
pub fn check(system: &System, query: &Query, budget: &Budget) -> Outcome {
    budget.report("symbolic: computing fixpoints");
    let checked = BitSpace::new(system, &query.atoms(), budget).and_then(|space| {
        let mut outcome = decide(&space, query)?;
        outcome.statistics.push(("nodes", space.peak_nodes() as u64));
        Ok(outcome)
    });
    checked.unwrap_or_else(Outcome::from)
}

/// The exact number of reachable states.
pub fn count_states(system: &System, budget: &Budget) -> Result<BigUint, Halt> {
    let space = BitSpace::new(system, &[], budget)?;
    let product = Product::within(&space, &space.universe());
    Ok(space.count(&product.closure(&Region::single(&space.initial()), Direction::Forward)?.0[0]))
}

impl From<Halt> for Outcome {
    fn from(halt: Halt) -> Outcome {
        Outcome::unknown(halt.to_string())
    }
}

fn decide<S: Space>(space: &S, query: &Query) -> Fallible<Outcome> {
    let outcome = match query {
        Query::Safety(goal) => {
            let leaks = || Halt::Declined("the symbolic engine does not look for leaks".into());
            return never(space, &space.violating(*goal)?.ok_or_else(leaks)?);
        }
        Query::Ctl(formula) => match formula.as_invariant() {
            Some(invariant) => return never(space, &space.satisfying(&space.universe(), !invariant)?),
            None => ctl::check(space, formula)?,
        },
        Query::Ltl(formula) => ltl::check(space, formula)?,
    };
    Ok(if space.system().has_exact_fairness() || survives_lax_fairness(space.system(), query, &outcome) {
        outcome
    } else {
        Outcome::unknown("the answer depends on the fairness of a loop inside an atomic section")
    })
}

fn never<S: Space>(space: &S, bad: &S::Set) -> Fallible<Outcome> {
    let product = Product::within(space, &space.universe());
    let (start, bad) = (Region::single(&space.initial()), Region::single(bad));
    let is_reached = if space.is_explored() { !bad.is_empty() } else { reaches(&product, &start, &bad)? };
    if !is_reached {
        return Ok(Outcome::holds());
    }
    evidence::violation(space, start, |walk| walk.travel(&product, &bad))
}

/// Whether the outcome stands although some runs were taken for fair that are not.
fn survives_lax_fairness(system: &System, query: &Query, outcome: &Outcome) -> bool {
    /// Whether more fair runs can give the formula this truth.
    fn is_helped(formula: &Ctl, truth: bool) -> bool {
        let inner_truth = truth != matches!(formula, Ctl::Not(_));
        (truth && matches!(formula, Ctl::ExistsGlobally(_) | Ctl::ExistsPath(_)))
            || formula.operands().into_iter().any(|operand| is_helped(operand, inner_truth))
    }
    if let Query::Ctl(formula) = query {
        return !is_helped(formula, outcome.claim() == Ok(true));
    }
    outcome.run().is_none_or(|run| {
        let cycle = &run.steps[run.lasso.map_or(run.steps.len(), |lasso| lasso.start)..];
        cycle
            .iter()
            .all(|step| !system.processes[step.process].nodes[system.edge(step.process, step.edge).to].exclusive)
    })
}
