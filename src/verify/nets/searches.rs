//! The searches that visit a net's markings one at a time, for one question.

use std::sync::Arc;

use cverify_checker::explicit;
use cverify_model::interpreter::{Claim, replay};
use cverify_model::{Fairness, Outcome, Query, Run, Stop, System};
use cverify_petri::{Answer, Group, Net, Rules, search};

use super::Asked;

impl Asked<'_> {
    fn seed(&self) -> u64 {
        let mut board = self.known.board();
        let searches = &mut board.case(&self.query).searches;
        *searches += 1;
        *searches
    }

    fn options(&self) -> explicit::Options {
        explicit::Options { reductions: self.job.options.reductions, workers: 1, is_for_proofs: false }
    }

    /// The net with places as narrow as their known bounds allow, and the query and fairness over those.
    fn narrowed(&self) -> (Net, Query, Fairness) {
        let (whole, bounds) = (&self.known.net, self.known.board().bounds.clone());
        let net = bounds.map_or_else(|| whole.clone(), |bounds| whole.narrowed(&bounds));
        let recurring = self.known.fairness.recurring.iter().map(|&atom| net.adopt(atom)).collect();
        let query = self.query.map_atoms(&mut |atom| net.adopt(atom));
        (net, query, Fairness { recurring, weak: false })
    }
}

/// With stubborn sets and covering steps.
pub fn breadth_first(asked @ Asked { known, query, budget, .. }: &Asked) -> Result<Answer, Stop> {
    budget.spend(20 * known.size)?;
    if known.is_fair(query) {
        let (net, query, fairness) = asked.narrowed();
        return Ok(explicit::check(&System { fairness, ..net.to_system() }, &query, &asked.options(), budget).into());
    }
    let simplified = known.simplified(query);
    let (reduced, bounds) = (known.reduced(query, &simplified.query)?, known.board().bounds.clone());
    let narrowed =
        bounds.map(|bounds| reduced.net.narrowed(&Vec::from_iter(reduced.origins.iter().map(|&it| bounds[it]))));
    let net = narrowed.as_ref().unwrap_or(&reduced.net);
    let outcome =
        explicit::check(&net.to_system(), &reduced.query.map_atoms(&mut |it| net.adopt(it)), &asked.options(), budget);
    Ok(known.lift(&reduced, outcome).into())
}

pub fn on_the_fly(asked @ Asked { known, query, budget, .. }: &Asked) -> Result<Answer, Stop> {
    budget.spend(2 * known.size)?;
    let (simplified, seed) = (known.simplified(query), asked.seed());
    let mut violations = simplified.violations.clone();
    // Reduction can wait until it is a small part of the work.
    if !known.origin.is_exact() || budget.work_left().is_some_and(|work| work < 8 * known.size) {
        return Ok(search(&known.net, known.origin.rules(), &simplified.query, violations, seed, budget));
    }
    let reduced = known.reduced(query, &simplified.query)?;
    violations.iter_mut().flat_map(|it| &mut it.atoms).for_each(|atom| *atom = reduced.adopt(*atom));
    Ok(known
        .lift(&reduced, search(&reduced.net, Rules::Plain, &reduced.query, violations, seed, budget).outcome)
        .into())
}

/// One marking for each class of symmetric ones.
pub fn by_classes(asked @ Asked { known, query, budget, .. }: &Asked) -> Result<Answer, Stop> {
    budget.spend(4 * known.size)?;
    let (coloured, earlier) =
        (known.origin.coloured.as_ref().expect("it suits the job"), known.board().case(query).group.clone());
    let group = earlier
        .map_or_else(|| Ok(Group::of(&known.net, coloured, &query.atoms(), budget)?.map(Arc::new)), Ok::<_, Stop>)?;
    known.board().case(query).group = Some(group.clone());
    let Some(group) = group else {
        return Ok(Outcome::unknown("the net and the property tell all colours apart").into());
    };
    // What is simplified has the same value in every reachable marking, and so the same symmetries.
    let simplified = known.simplified(query);
    Ok(search(
        &known.net,
        Rules::Symmetric(&group),
        &simplified.query,
        simplified.violations.clone(),
        asked.seed(),
        budget,
    ))
}

/// Searches nets that lose the tokens past ever greater caps, for a loop that fills a place and refutes the formula.
pub fn find_pump(asked @ Asked { known, budget, .. }: &Asked) -> Result<Answer, Stop> {
    if known.board().is_bounded.ok_or(Stop::Work)? {
        return Ok(Outcome::unknown("the net is bounded").into());
    }
    let (net, query, fairness) = asked.narrowed();
    let Query::Ltl(formula) = &query else { unreachable!("the strategy suits only LTL") };
    let model = System { fairness: fairness.clone(), ..net.to_system() }.to_model();
    let atoms = [formula.atoms(), fairness.recurring.clone()].concat();
    let refutes = |run: &Run| {
        net.repeating(run, &atoms).is_some_and(|run| replay(&model, &run.to_witness(), Claim::Refutes(formula)).is_ok())
    };
    for cap in (0..u32::BITS).map(|power| 1 << power) {
        let system = System { fairness: fairness.clone(), ..net.to_capped_system(cap) };
        let outcome = explicit::check(&system, &query, &asked.options(), budget);
        if !outcome.is_decided() || outcome.run().is_some_and(refutes) {
            return Ok(outcome.into());
        }
    }
    Ok(Outcome::unknown("no loop that fills a place refutes the formula").into())
}
