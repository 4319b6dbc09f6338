//! Selects the vectors of a set whose weighted sum is at most a bound.

use rustc_hash::FxHashMap;

use super::table::{EMPTY, Table};
use crate::symbolic::diagram::{Diagram, Ref};
use crate::symbolic::meter::Fallible;

struct Filter<'a> {
    weights: &'a [i128],
    /// No level below this one has a weight.
    lowest: usize,
    extremes: FxHashMap<Ref, (i128, i128)>,
    known: FxHashMap<(Ref, i128), Ref>,
}

impl Diagram<Table> {
    /// The vectors whose sum is at most the bound. There is a weight for each level, from the unused level 0 up.
    pub fn at_most(&self, weights: &[i128], bound: i128) -> Fallible<Self> {
        let lowest = weights.iter().position(|&weight| weight != 0).unwrap_or(usize::MAX);
        let (extremes, known) = Default::default();
        self.manager.run(|table| Filter { weights, lowest, extremes, known }.apply(table, self.root, bound))
    }
}

impl Filter<'_> {
    /// The least and the greatest sum in a set.
    fn extremes(&mut self, table: &Table, set: Ref) -> Fallible<(i128, i128)> {
        let level = table.level(set);
        if level < self.lowest {
            return Ok((0, 0));
        }
        if let Some(&known) = self.extremes.get(&set) {
            return Ok(known);
        }
        let mut extremes = (i128::MAX, i128::MIN);
        table.meter.charge(1 + table.branches(set).len() as u64 / 2)?;
        for &(value, child) in table.branches(set) {
            let (own, below) = (self.weights[level] * i128::from(value), self.extremes(table, child)?);
            extremes = (extremes.0.min(own + below.0), extremes.1.max(own + below.1));
        }
        self.extremes.insert(set, extremes);
        Ok(extremes)
    }

    fn apply(&mut self, table: &mut Table, set: Ref, at_most: i128) -> Fallible<Ref> {
        let (least, greatest) = self.extremes(table, set)?;
        if greatest <= at_most || least > at_most {
            return Ok(if least > at_most { EMPTY } else { set });
        }
        if let Some(&known) = self.known.get(&(set, at_most)) {
            return Ok(known);
        }
        let (level, start) = (table.level(set), table.scratch.len());
        table.meter.charge(table.range(set).len() as u64 / 2)?;
        for at in table.range(set) {
            let (value, child) = table.branch(at);
            let kept = self.apply(table, child, at_most - self.weights[level] * i128::from(value))?;
            if kept != EMPTY {
                table.scratch.push((value, kept));
            }
        }
        let result = table.finish(level, start)?;
        self.known.insert((set, at_most), result);
        Ok(result)
    }
}
