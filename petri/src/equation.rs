//! What linear algebra says about every reachable marking, on Z3.
//!
//! A reachable marking is the initial one plus the effects of some number of firings of each transition. That state
//! equation implies every place invariant. Where it admits a bad marking, a trap that the marking leaves empty rules
//! it out, as in Esparza and Melzer (2000): once marked, a trap stays marked.

use cverify_checker::symbolic::Linear;
use cverify_model::expr::mask;
use cverify_model::{BinaryOp, Budget, Expr, Goal, Kind, Sort, Stop, VarId};
use cverify_smt::{Answer, Constraint, NaturalSolver};

use crate::net::{ArcKind, Net};

/// Sums of this many tokens do not wrap, so a comparison means what it does on integers.
const MANY_TOKENS: u64 = 1 << 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exclusion {
    /// No bad marking is reachable; the proof needs this many traps.
    Proved {
        traps: u64,
    },
    Inconclusive,
}

/// Tries to show that no reachable marking meets the goal.
pub fn exclude(net: &Net, goal: Goal, budget: &Budget) -> Result<Exclusion, Stop> {
    let bad = net.meets(goal);
    // Constraints are trees, so shared subexpressions would be written out.
    budget.spend(u64::from(bad.size()) + 10 * (net.places.len() + net.transitions.len()) as u64)?;
    let (places, is_reset) = (net.places.len(), net.reset_places());
    let mut solver = NaturalSolver::new(places + net.transitions.len());
    let mut rows: Vec<Vec<(usize, i128)>> = (0..places).map(|place| vec![(place, -1)]).collect();
    for (number, transition) in net.transitions.iter().enumerate() {
        transition.rule.effects.iter().for_each(|(&place, &effect)| rows[place].push((places + number, effect.into())));
    }
    for (place, row) in rows.into_iter().enumerate().filter(|&(place, _)| !is_reset[place]) {
        let tokens = i128::from(net.places[place].tokens);
        solver.assert(&Constraint::AtMostZero(row.iter().map(|&(at, weight)| (at, -weight)).collect(), -tokens));
        solver.assert(&Constraint::AtMostZero(row, tokens));
    }
    solver.assert(&implied_by(net, bad, true));
    for traps in 0.. {
        let marking = match solver.check(budget)? {
            Answer::Unsat => return Ok(Exclusion::Proved { traps }),
            Answer::Sat => solver.values(),
            Answer::Unknown => None,
        };
        let Some(marking) = marking else { break };
        let trap =
            largest_trap(net, (0..places).map(|place| marking[place] == 0 && !is_reset[place]).collect(), budget)?;
        if trap.iter().all(|&place| net.places[place].tokens == 0) {
            break;
        }
        solver.assert(&Constraint::AtMostZero(trap.into_iter().map(|place| (place, -1)).collect(), 1));
    }
    Ok(Exclusion::Inconclusive)
}

/// A constraint on the marking that holds wherever the condition has this truth.
fn implied_by(net: &Net, condition: Expr, truth: bool) -> Constraint {
    let join = |is_all, parts| if is_all { Constraint::All(parts) } else { Constraint::Any(parts) };
    let ranges = |place: VarId| (0, (mask(net.places[place].sort.width()) as u64).min(MANY_TOKENS));
    match condition.kind() {
        Kind::Const(value) => join((value == 1) == truth, Vec::new()),
        Kind::Not(inner) => implied_by(net, inner, !truth),
        Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if left.sort() == Sort::Bool => {
            join((op == BinaryOp::And) == truth, vec![implied_by(net, left, truth), implied_by(net, right, truth)])
        }
        _ => {
            let Some(sums) = Linear::of_comparison(condition, &ranges) else { return Constraint::All(Vec::new()) };
            let sign = if truth { 1 } else { -1 };
            let constraint = |sum: Linear| {
                let terms = sum.weights.into_iter().map(|(place, weight)| (place.index(), sign * weight));
                Constraint::AtMostZero(terms.collect(), sign * sum.constant + i128::from(!truth))
            };
            join(truth, sums.into_iter().map(constraint).collect())
        }
    }
}

/// The largest set of the candidates into which every transition that takes from it also gives.
fn largest_trap(net: &Net, mut is_inside: Vec<bool>, budget: &Budget) -> Result<Vec<usize>, Stop> {
    let mut has_shrunk = true;
    while std::mem::take(&mut has_shrunk) {
        budget.spend(1 + net.transitions.len() as u64 / 4)?;
        for transition in &net.transitions {
            if !transition.arcs().any(|(kind, place, _)| kind == ArcKind::Output && is_inside[place]) {
                for (_, place, _) in transition.arcs().filter(|arc| arc.0 == ArcKind::Input) {
                    has_shrunk |= std::mem::take(&mut is_inside[place]);
                }
            }
        }
    }
    Ok((0..is_inside.len()).filter(|&place| is_inside[place]).collect())
}

/// A bound for every place, from positive weights under which no transition adds to the weight of a marking.
/// `None` if there are no such weights.
pub fn structural_bounds(net: &Net, budget: &Budget) -> Result<Option<Vec<u64>>, Stop> {
    budget.spend(10 * (net.places.len() + net.transitions.len()) as u64)?;
    let mut solver = NaturalSolver::new(net.places.len());
    (0..net.places.len()).for_each(|place| solver.assert(&Constraint::AtMostZero(vec![(place, -1)], 1)));
    let is_reset = net.reset_places();
    let mut greatest: Vec<u64> = net.places.iter().map(|place| place.tokens).collect();
    for rule in net.transitions.iter().map(|transition| &transition.rule) {
        if rule.effects.keys().any(|&place| is_reset[place]) {
            return Ok(None);
        }
        let terms = rule.effects.iter().map(|(place, &effect)| (place.index(), effect.into()));
        solver.assert(&Constraint::AtMostZero(terms.collect(), 0));
        rule.resets.iter().for_each(|(&place, &value)| greatest[place] = greatest[place].max(value));
    }
    let Some(weights) = (solver.check(budget)? == Answer::Sat).then(|| solver.values()).flatten() else {
        return Ok(None);
    };
    let weighed = net.places.iter().zip(&weights).map(|(place, &weight)| u128::from(place.tokens) * u128::from(weight));
    let total = weighed.fold(0, u128::saturating_add);
    let bound = |place: usize| match is_reset[place] {
        true => Some(greatest[place]),
        false => (total / u128::from(weights[place])).try_into().ok(),
    };
    Ok((0..net.places.len()).map(bound).collect())
}
