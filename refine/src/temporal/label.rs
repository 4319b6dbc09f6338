//! Three-valued CTL on a partition (Bruns and Godefroid, 1999).
//!
//! Invariant: a formula is true in every reachable state of its `sure` cells, and false in every reachable state
//! outside its `possible` cells. Links and ranking functions bound what is possible; strategies show what is sure.

use cverify_model::{Ctl, Expr, Stop};
use indexmap::IndexSet;

use super::force::{Forcing, Strategy, Tactic, either};
use super::partition::{Cells, Link, Partition};
use super::ranking::{Measure, on_fair_cycles};
use crate::oracle::Oracle;

pub struct Label<'a> {
    pub formula: &'a Ctl,
    pub operands: Vec<Label<'a>>,
    pub sure: Cells,
    pub possible: Cells,
    /// How to show an `E` formula from its sure cells; for `EG`, how to raise each mark.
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
    pub fn open(&self) -> Cells {
        &self.possible - &self.sure
    }

    pub fn is_surely(&self, truth: bool, cell: usize) -> bool {
        if truth { self.sure.contains(&cell) } else { !self.possible.contains(&cell) }
    }
}

pub fn anywhere(_: &Link) -> Expr {
    Expr::bool(true)
}

pub fn entering(cells: &Cells) -> impl Fn(&Link) -> Expr {
    |link| Expr::bool(cells.contains(&link.to))
}

pub fn raising(partition: &Partition, mark: usize, cells: &Cells) -> impl Fn(&Link) -> Expr {
    move |link| entering(cells)(link).and(partition.arc(link).marks[mark])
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
                let can_enter =
                    |&cell: &usize| partition.cells[cell].links.iter().any(|it| next.possible.contains(&it.to));
                let possible: Cells = all.into_iter().filter(can_enter).collect();
                let forcing = Forcing { partition, goal: &entering(&next.sure), allowed: &anywhere };
                let mut strategy = Strategy::new();
                for &cell in &possible {
                    let moves = forcing.progress(cell, &Strategy::new());
                    if self.oracle.cover(partition.cells[cell].condition, either(&moves))?.is_whole {
                        strategy.insert(cell, Tactic { moves, rank: Vec::new() });
                    }
                }
                strategies.push(strategy);
                (strategies[0].keys().copied().collect(), possible)
            }
            (Ctl::ExistsUntil(..), [held, goal]) => {
                let way = &partition.leading_to(goal.sure.clone(), &held.sure) - &goal.sure;
                let forcing = Forcing { partition, goal: &entering(&goal.sure), allowed: &anywhere };
                strategies.push(forcing.solve(&way, self.levels, self.oracle)?);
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

    /// The cells in which the condition may be true.
    fn meeting(&mut self, condition: Expr) -> Result<Cells, Stop> {
        let mut meeting = Cells::new();
        for (number, cell) in self.partition.cells.iter().enumerate() {
            let here = self.partition.machine.at(cell.place, condition);
            meeting.extend((here.is_true() || self.oracle.may_hold(cell.condition.and(here))?).then_some(number));
        }
        Ok(meeting)
    }

    /// The largest part of `cells` in which each state can raise each mark without leaving (Emerson and Lei, 1986;
    /// with no marks, a recurrent set in the sense of Gupta, Henzinger, Majumdar, Rybalchenko and Xu, 2008).
    fn recurrent_set(&mut self, mut cells: Cells, strategies: &mut Vec<Strategy>) -> Result<Cells, Stop> {
        let (partition, marks) = (self.partition, self.partition.machine.product.marks.len().max(1));
        while strategies.len() < marks {
            let strategy = {
                let forcing =
                    Forcing { partition, goal: &raising(partition, strategies.len(), &cells), allowed: &anywhere };
                forcing.solve(&cells, self.levels, self.oracle)?
            };
            if strategy.len() == cells.len() {
                strategies.push(strategy);
            } else {
                cells = strategy.into_keys().collect();
                strategies.clear();
            }
        }
        Ok(cells)
    }
}
