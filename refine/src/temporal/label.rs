//! Three-valued CTL on a partition (Bruns and Godefroid, 1999).
//!
//! Invariant: a formula is true in every reachable state of its `sure` regions, and false in every reachable state
//! outside its `possible` regions. Transitions and ranking functions bound what is possible; strategies show what is
//! sure.

use cverify_model::{Ctl, Expr, Stop};
use indexmap::IndexSet;

use super::force::{Forcing, Strategy};
use super::partition::{Partition, Regions, Transition};
use super::ranking::{Measure, on_fair_cycles};
use crate::oracle::Oracle;

pub struct Label<'a> {
    pub formula: &'a Ctl,
    pub operands: Vec<Label<'a>>,
    pub sure: Regions,
    pub possible: Regions,
    /// How to show an `E` formula from its sure regions; for `EG`, how to raise each mark.
    pub strategies: Vec<Strategy>,
}

pub struct Labeller<'a> {
    pub partition: &'a Partition<'a>,
    pub oracle: &'a mut Oracle,
    /// The most measures of a strategy.
    pub levels: usize,
    pub rankings: IndexSet<Vec<Measure>>,
}

impl Label<'_> {
    pub fn open(&self) -> Regions {
        &self.possible - &self.sure
    }

    pub fn is_surely(&self, truth: bool, region: usize) -> bool {
        if truth { self.sure.contains(&region) } else { !self.possible.contains(&region) }
    }
}

pub fn entering(regions: &Regions) -> impl Fn(&Transition) -> Expr {
    |transition| Expr::bool(regions.contains(&transition.to))
}

pub fn raising(partition: &Partition, mark: usize, regions: &Regions) -> impl Fn(&Transition) -> Expr {
    move |transition| entering(regions)(transition).and(partition.block(transition).marks[mark])
}

impl Labeller<'_> {
    pub fn label<'f>(&mut self, formula: &'f Ctl) -> Result<Label<'f>, Stop> {
        let operands = formula.operands().into_iter().map(|it| self.label(it)).collect::<Result<Vec<_>, _>>()?;
        let (partition, all) = (self.partition, self.partition.all());
        let mut strategies = Vec::new();
        let (sure, possible) = match (formula, &operands[..]) {
            (Ctl::Atom(atom), _) => (&all - &self.meeting(!*atom)?, self.meeting(*atom)?),
            (Ctl::Not(_), [inner]) => (&all - &inner.possible, &all - &inner.sure),
            (Ctl::And(..), [left, right]) => (&left.sure & &right.sure, &left.possible & &right.possible),
            (Ctl::Or(..), [left, right]) => (&left.sure | &right.sure, &left.possible | &right.possible),
            (Ctl::ExistsNext(_), [next]) => {
                let ways = partition.leaving(&all).filter(|transition| next.possible.contains(&transition.to));
                let possible: Regions = ways.map(|transition| transition.from).collect();
                let (goal, mut strategy) = (entering(&next.sure), Strategy::new());
                for &region in &possible {
                    let tactic = Forcing::towards(partition, &goal).tactic(region, &Strategy::new(), self.oracle)?;
                    strategy.extend(tactic.map(|tactic| (region, tactic)));
                }
                strategies.push(strategy);
                (strategies[0].keys().copied().collect(), possible)
            }
            (Ctl::ExistsUntil(..), [held, goal]) => {
                let way = &partition.leading_to(goal.sure.clone(), &held.sure) - &goal.sure;
                strategies.push(Forcing::towards(partition, &entering(&goal.sure)).solve(
                    &way,
                    self.levels,
                    self.oracle,
                )?);
                let sure = strategies[0].keys().chain(&goal.sure).copied().collect();
                (sure, partition.leading_to(goal.possible.clone(), &held.possible))
            }
            (_, [held]) => {
                let cycles = on_fair_cycles(partition, &held.possible, &mut self.rankings, self.oracle)?;
                let possible = partition.leading_to(cycles, &held.possible);
                (self.recurrent_set(&possible & &held.sure, &mut strategies)?, possible)
            }
            _ => unreachable!("each formula has its operands"),
        };
        Ok(Label { formula, operands, sure, possible, strategies })
    }

    /// The regions in which the condition may be true.
    fn meeting(&mut self, condition: Expr) -> Result<Regions, Stop> {
        let mut meeting = Regions::new();
        for (number, region) in self.partition.regions.iter().enumerate() {
            let here = self.partition.machine.at(region.point, condition);
            meeting.extend((here.is_true() || self.oracle.may_hold(region.condition.and(here))?).then_some(number));
        }
        Ok(meeting)
    }

    /// The largest part of `regions` in which each state can raise each mark without leaving (Emerson and Lei, 1986;
    /// with no marks, a recurrent set in the sense of Gupta, Henzinger, Majumdar, Rybalchenko and Xu, 2008).
    fn recurrent_set(&mut self, mut regions: Regions, strategies: &mut Vec<Strategy>) -> Result<Regions, Stop> {
        let (partition, marks) = (self.partition, self.partition.machine.product.marks.len().max(1));
        while strategies.len() < marks {
            let strategy = Forcing::towards(partition, &raising(partition, strategies.len(), &regions)).solve(
                &regions,
                self.levels,
                self.oracle,
            )?;
            if strategy.len() == regions.len() {
                strategies.push(strategy);
            } else {
                regions = strategy.into_keys().collect();
                strategies.clear();
            }
        }
        Ok(regions)
    }
}
