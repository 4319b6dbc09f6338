//! Nets in which some places start with any number of tokens.
//!
//! The parameterised reachability graph counts each place up to a threshold, and past that only knows "at least so many".
//! It has every run of every instance, so a goal that none of its nodes can meet is never reached. Otherwise the
//! instances are searched, the smallest first, while the thresholds grow.

use cverify_model::{Budget, Expr, Goal, Outcome, Query, Stop, VarId};
use cverify_smt::Constraint;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::coverability::{OMEGA, cover, fire};
use crate::equation::{Equation, Exclusion, Slack, implied_by};
use crate::game::{Answer, Rules};
use crate::local::search;
use crate::net::{MOST_TOKENS, Net};
use crate::reduce::reduce;
use crate::tuning::{MOST_PARAMETERISED_MARKINGS, WORK_FOR_THRESHOLDS};

pub struct ParameterisedGraph {
    /// By place. A count that equals it stands for that many tokens or more.
    pub thresholds: Vec<u64>,
    /// The first so many are initial.
    pub nodes: IndexSet<Vec<u64>, FxBuildHasher>,
    pub initial: usize,
    /// From a node, by a transition, to a node.
    pub arcs: Vec<[usize; 3]>,
}

/// Every vector with a value from each range.
fn combinations(first: Vec<u64>, ranges: impl IntoIterator<Item = (VarId, u64, u64)>) -> Option<Vec<Vec<u64>>> {
    ranges.into_iter().try_fold(vec![first], |all, (place, least, most)| {
        ((most - least + 1).saturating_mul(all.len() as u64) <= MOST_PARAMETERISED_MARKINGS as u64).then_some(())?;
        let with =
            |marking: &Vec<u64>, count| [&marking[..place.index()], &[count], &marking[place.index() + 1..]].concat();
        Some(all.iter().flat_map(|marking| (least..=most).map(move |count| with(marking, count))).collect())
    })
}

impl ParameterisedGraph {
    /// The `growing` places start with their tokens or more. A place without a bound is counted at least up to `precision`.
    /// `None` if the graph is too large.
    pub fn new(net: &Net, growing: &[VarId], precision: u64, budget: &Budget) -> Result<Option<Self>, Stop> {
        let mut limit = net.clone();
        for &place in growing {
            limit.places[place].tokens = OMEGA;
        }
        let bounds = cover(&limit, &budget.with_work(WORK_FOR_THRESHOLDS * precision)).complete.map(|it| it.0);
        let threshold = |place: VarId| match &bounds {
            Some(bounds) => bounds[place].map_or(precision, |bound| bound + 1),
            None if growing.contains(&place) => precision,
            None => precision + net.places[place].tokens.max(1),
        };
        let mut thresholds = Vec::from_iter(VarId::range(net.places.len()).map(threshold));
        // A test must give one answer for all the counts of a node.
        for (place, test) in net.transitions.iter().flat_map(|transition| &transition.rule.tests) {
            thresholds[*place] = thresholds[*place].max(test.at_least).max(test.below.unwrap_or(0));
        }
        let capped = |marking: Vec<u64>| {
            Vec::from_iter(marking.into_iter().zip(&thresholds).map(|(count, &most)| count.min(most)))
        };
        let first = capped(net.places.iter().map(|place| place.tokens).collect());
        let Some(starts) = combinations(first.clone(), growing.iter().map(|&it| (it, first[it], thresholds[it])))
        else {
            return Ok(None);
        };
        let (initial, mut nodes, mut arcs) = (starts.len(), IndexSet::from_iter(starts), Vec::new());
        for from in 0..MOST_PARAMETERISED_MARKINGS {
            let Some(marking): Option<Vec<u64>> = nodes.get_index(from).cloned() else {
                return Ok(Some(ParameterisedGraph { thresholds, nodes, initial, arcs }));
            };
            budget.spend(1 + net.transitions.len() as u64 / 32)?;
            for (number, transition) in net.transitions.iter().enumerate() {
                let Some(next) = fire(transition, &marking).map(capped) else { continue };
                let lowered = transition.rule.effects.keys().filter(|&&it| marking[it] == thresholds[it]);
                let ranges = Vec::from_iter(lowered.map(|&it| (it, next[it], thresholds[it])));
                let Some(targets) = combinations(next, ranges) else { return Ok(None) };
                budget.spend(targets.len() as u64 * (1 + marking.len() as u64 / 64))?;
                arcs.extend(targets.into_iter().map(|to| [from, number, nodes.insert_full(to).0]));
            }
        }
        Ok(None)
    }

    /// Whether the constraint may hold in some marking of the node.
    fn may_meet(&self, node: &[u64], constraint: &Constraint) -> bool {
        match constraint {
            Constraint::All(parts) => parts.iter().all(|part| self.may_meet(node, part)),
            Constraint::Any(parts) => parts.iter().any(|part| self.may_meet(node, part)),
            Constraint::AtMostZero(terms, constant) => {
                terms.iter().any(|&(place, weight)| weight < 0 && node[place] == self.thresholds[place])
                    || terms.iter().map(|&(place, weight)| weight * i128::from(node[place])).sum::<i128>() + constant
                        <= 0
            }
        }
    }

    /// The markings of the nodes that may meet the condition.
    pub(crate) fn suspects(&self, net: &Net, bad: Expr) -> Expr {
        let bad = implied_by(bad, true, &Vec::from_iter(net.places.iter().map(|place| place.sort)), &|sum| sum);
        let count = |(place, &count): (VarId, &u64)| {
            let (tokens, own) = (net.tokens(place), Expr::constant(count.into(), net.places[place].sort));
            if count == self.thresholds[place] { own.ule(tokens) } else { tokens.equals(own) }
        };
        Expr::any(
            self.nodes
                .iter()
                .filter(|node| self.may_meet(node, &bad))
                .map(|node| Expr::all(VarId::enumerate(node).map(count))),
        )
    }
}

/// The ways to share so many tokens among places.
fn shares(tokens: u64, places: usize) -> Box<dyn Iterator<Item = Vec<u64>>> {
    if places == 1 {
        return Box::new(std::iter::once(vec![tokens]));
    }
    Box::new(
        (0..=tokens)
            .flat_map(move |last| shares(tokens - last, places - 1).map(move |rest| [rest, vec![last]].concat())),
    )
}

/// Decides whether the goal is out of reach however many more tokens the `growing` places, at least one, start with.
pub fn for_any_tokens(net: &Net, growing: &[VarId], goal: Goal, budget: &Budget) -> Result<Answer, Stop> {
    let (bad, mut equation) =
        (net.meets(goal), Equation::new(net, &Slack { growing: growing.to_vec(), ..Slack::default() }));
    let turn = || budget.with_work(budget.work_left().map_or(u64::MAX, |work| work / 4));
    let mut excludes = |condition| matches!(equation.exclude(condition, &turn()), Ok(Exclusion::Proved { .. }));
    if excludes(bad) {
        return Ok(Outcome::holds().into());
    }
    let mut is_smallest = true;
    for extra in 0..MOST_TOKENS {
        budget.check()?;
        for shares in shares(extra, growing.len()) {
            let mut instance = net.clone();
            growing.iter().zip(shares).for_each(|(&place, share)| instance.places[place].tokens += share);
            let outcome = decide_instance(&instance, goal, &turn());
            budget.check()?;
            if outcome.claim() == Ok(false) {
                let counts =
                    growing.iter().map(|&it| format!("{} = {}", instance.places[it].name, instance.places[it].tokens));
                let rest = if is_smallest { "the fewest tokens that do" } else { "fewer tokens are not ruled out" };
                let explanation = Some(format!("it fails with {}: {rest}", Vec::from_iter(counts).join(", ")));
                return Ok(Answer { outcome: Outcome { explanation, ..outcome }, instance: Some(instance) });
            }
            // With more work the smaller instance may be decided too, unless it is unbounded.
            if !outcome.is_decided() && cover(&instance, &turn()).pump.is_none() {
                budget.stop(Stop::Work);
                return Err(Stop::Work);
            }
            is_smallest &= outcome.is_decided();
        }
        if let Some(Ok(Some(graph))) =
            (extra + 1).is_power_of_two().then(|| ParameterisedGraph::new(net, growing, extra + 1, &turn()))
            && excludes(bad.and(graph.suspects(net, bad)))
        {
            let statistics = vec![("parameterised markings", graph.nodes.len() as u64)];
            return Ok(Outcome { statistics, ..Outcome::holds() }.into());
        }
    }
    Ok(Outcome::unknown("no instance fails, and there is no proof").into())
}

fn decide_instance(net: &Net, goal: Goal, budget: &Budget) -> Outcome {
    let decide = || {
        let reduced = reduce(net, &Query::Safety(goal), budget)?;
        let Query::Safety(own) = reduced.query else { unreachable!("reduction keeps the kind of query") };
        let half = budget.with_work(budget.work_left().map_or(u64::MAX, |work| work / 2));
        if let Ok(Exclusion::Proved { .. }) =
            Equation::new(&reduced.net, &Slack::default()).exclude(reduced.net.meets(own), &half)
        {
            return Ok(Outcome::holds());
        }
        Ok(search(&reduced.net, Rules::Plain, &reduced.query, None, 0, budget)
            .outcome
            .map_run(|run| reduced.expand(net, run)))
    };
    decide().unwrap_or_else(|stop: Stop| stop.into())
}
