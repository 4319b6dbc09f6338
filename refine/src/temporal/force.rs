//! The regions from every state of which some run surely gets to take a goal transition.
//!
//! A region joins when each of its states has a step to the goal or to regions that have joined (a must
//! hyper-transition: Shoham and Grumberg, "Monotonic abstraction-refinement for CTL", 2004). A whole loop joins when
//! each of its states can get out, or else to a state of the loop with a lower measure.

use std::collections::BTreeMap;

use cverify_model::{Expr, Stop};

use super::partition::{Partition, Regions, Transition, sources};
use super::ranking::{Measure, changing_quantities};
use crate::oracle::Oracle;
use crate::tuning::temporal::MOST_MEASURES;

/// What to do in each region.
pub type Strategy = BTreeMap<usize, Tactic>;

#[derive(Default)]
pub struct Tactic {
    /// Transitions, with the condition under which each makes progress.
    pub moves: Vec<(Transition, Expr)>,
    /// Unsigned numbers that fall lexicographically with each move that is not yet the goal.
    pub rank: Vec<Expr>,
}

/// The rank of what joins next.
fn turn(joined: &Strategy) -> Expr {
    Expr::bits(joined.len() as u128, u32::BITS)
}

type Condition<'a> = &'a dyn Fn(&Transition) -> Expr;

pub struct Forcing<'a> {
    partition: &'a Partition<'a>,
    /// When a transition is a goal.
    goal: Condition<'a>,
    /// When a transition may be taken on the way.
    allowed: Condition<'a>,
}

impl<'a> Forcing<'a> {
    /// With every transition allowed on the way.
    pub fn towards(partition: &'a Partition<'a>, goal: Condition<'a>) -> Forcing<'a> {
        Forcing { partition, goal, allowed: &|_| Expr::bool(true) }
    }

    /// The region's transitions that reach the goal or a region that has joined.
    pub fn progress(&self, region: usize, joined: &Strategy) -> Vec<(Transition, Expr)> {
        let helps = |transition: &Transition| {
            let goal = (self.goal)(transition);
            if joined.contains_key(&transition.to) { goal.or((self.allowed)(transition)) } else { goal }
        };
        let moves = self.partition.regions[region].transitions.iter().map(|it| (*it, it.condition.and(helps(it))));
        moves.filter(|(_, condition)| !condition.is_false()).collect()
    }

    /// The region's [`Forcing::progress`], if each of its states surely makes some.
    pub fn tactic(&self, region: usize, joined: &Strategy, oracle: &mut Oracle) -> Result<Option<Tactic>, Stop> {
        let moves = self.progress(region, joined);
        let cover = oracle.cover(self.partition.regions[region].condition, either(&moves))?;
        Ok(cover.is_whole.then(|| Tactic { moves, rank: vec![turn(joined)] }))
    }

    /// `levels` is the most measures that loops inside each other may need.
    pub fn solve(&self, within: &Regions, levels: usize, oracle: &mut Oracle) -> Result<Strategy, Stop> {
        let mut joined = Strategy::new();
        loop {
            let count = joined.len();
            for &region in within.iter().rev() {
                if !joined.contains_key(&region)
                    && let Some(tactic) = self.tactic(region, &joined, oracle)?
                {
                    joined.insert(region, tactic);
                }
            }
            if joined.len() == count && levels > 0 {
                let rest: Regions = within.iter().copied().filter(|region| !joined.contains_key(region)).collect();
                for transitions in self.partition.loops(&rest) {
                    joined.append(&mut self.leave_loop(&transitions, &joined, levels, oracle)?);
                }
            }
            if joined.len() == count {
                return Ok(joined);
            }
        }
    }

    fn leave_loop(
        &self,
        transitions: &[Transition],
        joined: &Strategy,
        levels: usize,
        oracle: &mut Oracle,
    ) -> Result<Strategy, Stop> {
        let (partition, regions) = (self.partition, sources(transitions));
        if regions.iter().all(|&region| self.progress(region, joined).is_empty()) {
            return Ok(Strategy::new());
        }
        for measure in Measure::simple(&changing_quantities(partition, transitions)).take(MOST_MEASURES) {
            let mut kept = regions.clone();
            while !kept.is_empty() {
                let goal = |transition: &Transition| {
                    let gains = match transition.to {
                        to if joined.contains_key(&to) => Expr::bool(true),
                        to if kept.contains(&to) => measure.falls(partition.block(transition)),
                        _ => return (self.goal)(transition),
                    };
                    (self.goal)(transition).or(gains.and((self.allowed)(transition)))
                };
                let allowed = |transition: &Transition| {
                    (self.allowed)(transition).and(!measure.rises(partition.block(transition)))
                };
                let mut strategy =
                    Forcing { partition, goal: &goal, allowed: &allowed }.solve(&kept, levels - 1, oracle)?;
                if strategy.len() == kept.len() {
                    let outer = [turn(joined), measure.unsigned()];
                    for tactic in strategy.values_mut() {
                        tactic.rank = [&outer[..], &tactic.rank].concat();
                    }
                    return Ok(strategy);
                }
                kept = strategy.into_keys().collect();
            }
        }
        Ok(Strategy::new())
    }
}

/// That one of the moves is made.
pub fn either(moves: &[(Transition, Expr)]) -> Expr {
    Expr::any(moves.iter().map(|&(_, condition)| condition))
}
