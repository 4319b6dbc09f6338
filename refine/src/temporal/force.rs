//! The cells from every state of which some run surely gets to take a goal link.
//!
//! A cell joins when each of its states has a step to the goal or to cells that have joined (a must hyper-transition:
//! Shoham and Grumberg, "Monotonic abstraction-refinement for CTL", 2004). A whole loop joins when each of its states
//! can get out, or else to a state of the loop with a lower measure.

use std::collections::BTreeMap;

use cverify_model::{Expr, Stop};

use super::partition::{Cells, Link, Partition, components};
use super::ranking::{Measure, changing_quantities};
use crate::oracle::Oracle;

const MOST_MEASURES: usize = 12;

/// What to do in each cell.
pub type Strategy = BTreeMap<usize, Tactic>;

#[derive(Default)]
pub struct Tactic {
    /// Links, with the condition under which each makes progress.
    pub moves: Vec<(Link, Expr)>,
    /// Unsigned numbers that fall lexicographically with each move that is not yet the goal.
    pub rank: Vec<Expr>,
}

/// The rank of what joins next.
fn turn(joined: &Strategy) -> Expr {
    Expr::bits(joined.len() as u128, u32::BITS)
}

type Condition<'a> = &'a dyn Fn(&Link) -> Expr;

pub struct Forcing<'a> {
    pub partition: &'a Partition<'a>,
    /// When a link is a goal.
    pub goal: Condition<'a>,
    /// When a link may be taken on the way.
    pub allowed: Condition<'a>,
}

impl Forcing<'_> {
    /// The cell's links that reach the goal or a cell that has joined.
    pub fn progress(&self, cell: usize, joined: &Strategy) -> Vec<(Link, Expr)> {
        let helps = |link: &Link| {
            let goal = (self.goal)(link);
            if joined.contains_key(&link.to) { goal.or((self.allowed)(link)) } else { goal }
        };
        let links = self.partition.cells[cell].links.iter().map(|link| (*link, link.condition.and(helps(link))));
        links.filter(|(_, condition)| !condition.is_false()).collect()
    }

    /// `levels` is the most measures that loops inside each other may need.
    pub fn solve(&self, within: &Cells, levels: usize, oracle: &mut Oracle) -> Result<Strategy, Stop> {
        let mut joined = Strategy::new();
        loop {
            let count = joined.len();
            for &cell in within.iter().rev() {
                if !joined.contains_key(&cell) {
                    let moves = self.progress(cell, &joined);
                    if oracle.cover(self.partition.cells[cell].condition, either(&moves))?.is_whole {
                        joined.insert(cell, Tactic { moves, rank: vec![turn(&joined)] });
                    }
                }
            }
            if joined.len() == count && levels > 0 {
                let rest: Cells = within.iter().copied().filter(|cell| !joined.contains_key(cell)).collect();
                for links in components(&self.partition.links_within(&rest)) {
                    joined.append(&mut self.leave_loop(&links, &joined, levels, oracle)?);
                }
            }
            if joined.len() == count {
                return Ok(joined);
            }
        }
    }

    fn leave_loop(
        &self,
        links: &[Link],
        joined: &Strategy,
        levels: usize,
        oracle: &mut Oracle,
    ) -> Result<Strategy, Stop> {
        let partition = self.partition;
        let cells: Cells = links.iter().map(|link| link.from).collect();
        if cells.iter().all(|&cell| self.progress(cell, joined).is_empty()) {
            return Ok(Strategy::new());
        }
        for measure in Measure::simple(&changing_quantities(partition, links)).take(MOST_MEASURES) {
            let mut kept = cells.clone();
            while !kept.is_empty() {
                let goal = |link: &Link| {
                    let gains = match link.to {
                        to if joined.contains_key(&to) => Expr::bool(true),
                        to if kept.contains(&to) => measure.falls(partition.arc(link)),
                        _ => return (self.goal)(link),
                    };
                    (self.goal)(link).or(gains.and((self.allowed)(link)))
                };
                let allowed = |link: &Link| (self.allowed)(link).and(!measure.rises(partition.arc(link)));
                let mut strategy =
                    Forcing { partition, goal: &goal, allowed: &allowed }.solve(&kept, levels - 1, oracle)?;
                if strategy.len() == kept.len() {
                    let outer = [turn(joined), measure.unsigned()];
                    strategy.values_mut().for_each(|tactic| tactic.rank = [&outer[..], &tactic.rank].concat());
                    return Ok(strategy);
                }
                kept = strategy.into_keys().collect();
            }
        }
        Ok(Strategy::new())
    }
}

/// That one of the moves is made.
pub fn either(moves: &[(Link, Expr)]) -> Expr {
    Expr::any(moves.iter().map(|&(_, condition)| condition))
}
