//! Interval analysis that keeps cases apart (after Mauborgne and Rival, "Trace partitioning in abstract interpretation
//! based static analyzers", 2005), for one process.
//!
//! A box has an interval for each variable, and is split where a guard tells its states apart. Boxes at a node are joined
//! only if their bounds lie alike among the constants with which the variables are compared. So the modes of a state machine
//! stay exact, and its data is known to the range that matters, at the cost of no solver.
//!
//! Invariant: each successor of a state in a settled box lies in a box, or on the way from a pending one.

use std::collections::{BTreeSet, VecDeque};

use cverify_analysis::intervals::{Bounds, Interval, is_signed};
use cverify_analysis::{Liveness, VarSet};
use cverify_model::system::Control;
use cverify_model::{
    BinaryOp, Budget, EdgeId, Expr, Kind, LocationId, Outcome, Process, Query, Sort, Stop, System, VarId,
};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::tuning::boxes::{JOINS_BEFORE_WIDENING, LARGEST_GUARD, MOST_CASES, MOST_INTERVALS};

/// Proves a safety query or gives up, at the first box that may violate it.
pub fn check(system: &System, query: &Query, budget: &Budget) -> Outcome {
    let (Query::Safety(goal), [process]) = (query, &system.processes[..]) else {
        return Outcome::unknown("it decides the safety of one thread");
    };
    let bad = LocationId::range(process.nodes.len()).map(|node| Control::exact(system, &[node]).violates(*goal));
    let Some(bad) = bad.collect() else { return Outcome::unknown("it does not look for leaks") };
    Search::new(system, bad, budget).and_then(Search::run).unwrap_or_else(Outcome::from)
}

/// For each live variable, how many of its cuts each bound has reached.
type Key = (LocationId, Box<[[u16; 2]]>);

struct Kept<'a> {
    bounds: Bounds<'a>,
    joins: u32,
    is_pending: bool,
}

struct Search<'a> {
    system: &'a System,
    process: &'a Process,
    outgoing: Vec<Vec<EdgeId>>,
    /// By node.
    bad: Vec<Expr>,
    live: Vec<VarSet>,
    is_join: Vec<bool>,
    /// By variable and in order: the least value of each range that its comparisons mark off.
    cuts: Vec<Vec<i128>>,
    powers: BTreeSet<i128>,
    kept: IndexMap<Key, Kept<'a>, FxBuildHasher>,
    pending: VecDeque<usize>,
    budget: &'a Budget,
}

impl<'a> Search<'a> {
    fn new(system: &'a System, bad: Vec<Expr>, budget: &'a Budget) -> Result<Search<'a>, Stop> {
        let process = &system.processes[0];
        let mut liveness = Liveness::of_process(process, |_| false);
        LocationId::enumerate(&bad).for_each(|(node, &bad)| liveness.read(node, [bad]));
        let mut entries = vec![0; process.nodes.len()];
        entries[0] = 2;
        for edge in &process.edges {
            entries[edge.to] += 1;
        }
        Ok(Search {
            system,
            process,
            outgoing: process.outgoing(),
            live: liveness.solve(LocationId(0), budget)?,
            is_join: entries.into_iter().map(|count| count > 1).collect(),
            cuts: cuts(system, process.edges.iter().map(|edge| edge.guard).chain(bad.iter().copied())),
            bad,
            powers: (0..64).flat_map(|bits| [-1 << bits, (1 << bits) - 1]).collect(),
            kept: IndexMap::default(),
            pending: VecDeque::new(),
            budget,
        })
    }

    fn run(mut self) -> Result<Outcome, Stop> {
        self.keep(LocationId(0), Bounds::initial(&self.system.variables));
        while let Some(number) = self.pending.pop_front() {
            if self.kept.len() * self.system.variables.len() > MOST_INTERVALS {
                return Ok(Outcome::unknown("there are too many cases to keep apart"));
            }
            let ((node, _), kept) = self.kept.get_index_mut(number).expect("it was kept");
            kept.is_pending = false;
            // Up to the next joins, the nodes form a tree.
            let mut open = vec![(*node, kept.bounds.clone())];
            while let Some((node, bounds)) = open.pop() {
                if !cases(&bounds, self.bad[node]).is_empty() {
                    return Ok(Outcome::unknown("intervals do not rule a violation out"));
                }
                for at in 0..self.outgoing[node].len() {
                    let edge = &self.process.edges[self.outgoing[node][at]];
                    let cases = cases(&bounds, edge.guard);
                    self.budget.spend(1 + cases.len() as u64 * (1 + bounds.intervals.len() as u64 / 64))?;
                    for after in cases.into_iter().map(|case| case.assigned(edge)) {
                        if self.is_join[edge.to] { self.keep(edge.to, after) } else { open.push((edge.to, after)) }
                    }
                }
            }
        }
        Ok(Outcome { statistics: vec![("boxes", self.kept.len() as u64)], ..Outcome::holds() })
    }

    fn keep(&mut self, node: LocationId, mut bounds: Bounds<'a>) {
        let mut ranges = Vec::new();
        for (id, variable) in VarId::enumerate(&self.system.variables) {
            let Interval { low, high } = bounds.intervals[id];
            if self.live[node].contains(id) {
                ranges.push([low, high].map(|bound| self.cuts[id].partition_point(|&cut| cut <= bound) as u16));
            } else {
                bounds.intervals[id] = Interval::of_type(variable.sort.width(), is_signed(variable));
            }
        }
        let entry = self.kept.entry((node, ranges.into()));
        let (number, mut is_new) = (entry.index(), false);
        let kept = entry.or_insert_with(|| {
            is_new = true;
            Kept { bounds: bounds.clone(), joins: 0, is_pending: false }
        });
        bounds.join(&kept.bounds);
        if !is_new && bounds.intervals == kept.bounds.intervals {
            return;
        }
        kept.joins += u32::from(!kept.is_pending);
        for (id, variable) in VarId::enumerate(&self.system.variables).filter(|_| kept.joins > JOINS_BEFORE_WIDENING) {
            let (cuts, new) = (&self.cuts[id], bounds.intervals[id]);
            let whole = Interval::of_type(variable.sort.width(), is_signed(variable));
            let low = cuts.iter().copied().rfind(|&cut| cut <= new.low).map_or(whole.low, |cut| cut.max(whole.low));
            let high = cuts.iter().find(|&&cut| cut > new.high).map_or(whole.high, |cut| whole.high.min(cut - 1));
            bounds.intervals[id] = kept.bounds.intervals[id].widened(new, &self.powers, Interval { low, high });
        }
        kept.bounds = bounds;
        if !std::mem::replace(&mut kept.is_pending, true) {
            self.pending.push_back(number);
        }
    }
}

fn cuts(system: &System, conditions: impl Iterator<Item = Expr>) -> Vec<Vec<i128>> {
    let flag = |it: &cverify_model::Variable| BTreeSet::from_iter((it.sort == Sort::Bool).then_some(1));
    let mut cuts = Vec::from_iter(system.variables.iter().map(flag));
    let bounds = Bounds::initial(&system.variables);
    for atom in conditions.flat_map(Expr::atoms) {
        let Kind::Binary(op, left, right) = atom.kind() else { continue };
        for (term, limit, is_left) in [(left, right, true), (right, left, false)] {
            let plain = if let Kind::ZeroExtend(of) | Kind::SignExtend(of) = term.kind() { of } else { term };
            let Some(variable) = plain.as_var().filter(|_| limit.as_const().is_some()) else { continue };
            let limit = bounds.fitted(variable, bounds.of(limit)).low;
            cuts[variable].extend((is_left || op == BinaryOp::Eq).then_some(limit));
            cuts[variable].extend((!is_left || op == BinaryOp::Eq).then(|| limit.saturating_add(1)));
        }
    }
    cuts.into_iter().map(Vec::from_iter).collect()
}

/// The truth of a condition in the whole box, or else the first atom that leaves it open.
fn decide(bounds: &Bounds, condition: Expr) -> Result<bool, Expr> {
    match condition.kind() {
        Kind::Not(of) => decide(bounds, of).map(|truth| !truth),
        Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if condition.size() <= LARGEST_GUARD => {
            let settling = op == BinaryOp::Or;
            match decide(bounds, left) {
                Ok(truth) if truth == settling => Ok(settling),
                Ok(_) => decide(bounds, right),
                Err(atom) => decide(bounds, right).ok().filter(|&truth| truth == settling).ok_or(atom),
            }
        }
        _ => bounds.truth(condition).ok_or(condition),
    }
}

/// Parts of the box that cover it, in each of which the atom is decided.
fn split<'a>(bounds: &Bounds<'a>, atom: Expr) -> Option<Vec<Bounds<'a>>> {
    let under = |sides: &[Expr]| {
        let parts = sides.iter().filter_map(|&side| {
            let mut part = bounds.clone();
            part.assume(side).map(|()| part)
        });
        Some(Vec::from_iter(parts)).filter(|parts| parts.iter().all(|part| part.truth(atom).is_some()))
    };
    under(&[atom, !atom]).or_else(|| match atom.kind() {
        Kind::Binary(BinaryOp::Eq, left, right) if matches!(left.sort(), Sort::Bits(_)) => {
            under(&[left.slt(right), atom, right.slt(left)])
                .or_else(|| under(&[left.ult(right), atom, right.ult(left)]))
        }
        _ => None,
    })
}

/// Parts of the box that cover its states in which the condition is true.
fn cases<'a>(bounds: &Bounds<'a>, condition: Expr) -> Vec<Bounds<'a>> {
    if decide(bounds, condition) == Ok(false) {
        return Vec::new();
    }
    let (mut open, mut cases, mut splits) = (vec![bounds.clone()], Vec::new(), 0..MOST_CASES);
    while let Some(mut part) = open.pop() {
        match decide(&part, condition) {
            Ok(truth) => cases.extend(truth.then_some(part)),
            Err(atom) => match splits.next().and_then(|_| split(&part, atom)) {
                Some(parts) => open.extend(parts),
                None => cases.extend(part.assume(condition).map(|()| part)),
            },
        }
    }
    cases
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Case, Logic, Shape};

    #[test]
    fn it_proves_only_what_holds_and_most_of_that() {
        let (mut holding, mut proofs) = (0, 0);
        for seed in 0..2000 {
            let case = Case::random(seed, Logic::Safety, &Shape { most_processes: 1, ..Shape::default() });
            let outcome = check(&case.system, &case.query, &Budget::default());
            case.assert_sound(&outcome);
            holding += usize::from(case.holds);
            proofs += usize::from(outcome.is_decided());
        }
        assert!(holding > 300 && proofs * 4 > holding * 3, "{proofs} of {holding}");
    }
}
