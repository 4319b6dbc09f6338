//! Supporting invariants: for each region, ranges of variables and of some other terms.
//!
//! Ranges start as single samples and widen to the program's constants until the solver finds no step that leaves
//! them (Reps, Sagiv and Yorsh, "Symbolic implementation of the best transformer", 2004). A comparison is a term with
//! the values 0 and 1, so this includes Houdini.

use std::collections::{BTreeMap, BTreeSet};

use cverify_analysis::VarSet;
use cverify_analysis::intervals::Interval;
use cverify_model::{BinaryOp, Expr, Kind, Sort, Stop, VarId};
use cverify_smt::Solved;
use indexmap::{IndexMap, IndexSet};

use super::machine::Machine;
use super::partition::{Partition, Ranges, Transition};
use crate::oracle::Oracle;
use crate::quantity::{Quantity, comparisons};
use crate::tuning::temporal::{MOST_PAIRED, MOST_TERMS_OF_A_REGION, MOST_THRESHOLDS};

fn range_of(ranges: &Ranges, quantity: Quantity) -> Interval {
    ranges.get(&quantity).copied().unwrap_or_else(|| quantity.extremes())
}

fn inside(ranges: &Ranges) -> Expr {
    Expr::all(ranges.iter().map(|(quantity, &range)| quantity.between(range)))
}

pub struct Templates {
    /// For each quantity, its variables and the values that its bounds may widen to.
    thresholds: IndexMap<Quantity, (Vec<VarId>, BTreeSet<i128>)>,
}

impl Templates {
    pub fn new(machine: &Machine, atoms: &[Expr]) -> Templates {
        let system = machine.system();
        let compared =
            comparisons(atoms.iter().copied().chain(machine.blocks.iter().flat_map(|block| block.expressions())));
        let mut templates = Templates { thresholds: IndexMap::new() };
        let mut near: Vec<Vec<u128>> = vec![Vec::new(); system.variables.len()];
        for comparison in &compared {
            for constant in comparison.kind().operands().filter_map(Expr::as_const) {
                let around = [constant, constant.wrapping_sub(1), constant.wrapping_add(1)];
                comparison.variables().into_iter().for_each(|variable| near[variable].extend(around));
            }
        }
        for (variable, near) in VarId::range(near.len()).zip(near) {
            let quantity = Quantity::of_variable(system, variable);
            // Next to the extremes, a step of one does not wrap yet.
            let inner = quantity.map(Quantity::extremes).into_iter().flat_map(|all| [all.low + 1, all.high - 1]);
            templates.add(quantity, [0, 1, -1].into_iter().chain(inner).map(|it| it as u128).chain(near));
        }
        for &comparison in &compared {
            let Kind::Binary(op, left, right) = comparison.kind() else { continue };
            let is_about_one_variable =
                left.as_var().is_some() && right.is_closed() || right.as_var().is_some() && left.is_closed();
            let orders = match op {
                _ if is_about_one_variable => vec![],
                BinaryOp::Eq => vec![left.slt(right), right.slt(left), left.ult(right), right.ult(left)],
                _ => vec![Expr::binary(op, right, left)],
            };
            let kept = (op == BinaryOp::Eq || !is_about_one_variable).then_some(comparison);
            kept.into_iter().chain(orders).for_each(|predicate| templates.add(Quantity::new(predicate, false), []));
        }
        let mut pairs = IndexSet::new();
        for block in &machine.blocks {
            let is_counter = |&&(id, value): &&(VarId, Expr)| {
                matches!(value.sort(), Sort::Bits(_)) && value.variables().contains(&id)
            };
            let counters: Vec<Expr> =
                block.changes.iter().filter(is_counter).take(MOST_PAIRED).map(|it| system.var(it.0)).collect();
            for (at, &one) in counters.iter().enumerate() {
                templates.add(Quantity::new(one.extract(0, 1), false), []);
                for &other in counters[..at].iter().filter(|other| other.sort() == one.sort()) {
                    pairs.extend([one + other, one - other]);
                }
            }
        }
        pairs.iter().for_each(|&pair| templates.add(Quantity::new(pair, true), []));
        // What two counters keep between them may be the value of a third variable.
        for (variable, &pair) in VarId::range(system.variables.len())
            .flat_map(|id| pairs.iter().take(MOST_PAIRED).map(move |pair| (id, pair)))
        {
            if system.var(variable).sort() == pair.sort() && !pair.variables().contains(&variable) {
                templates.add(Quantity::new(pair.equals(system.var(variable)), false), []);
            }
        }
        templates
    }

    fn add(&mut self, quantity: Option<Quantity>, thresholds: impl IntoIterator<Item = u128>) {
        let Some(quantity) = quantity else { return };
        let known =
            &mut self.thresholds.entry(quantity).or_insert_with(|| (quantity.term.variables(), BTreeSet::new())).1;
        for threshold in thresholds {
            if known.len() < MOST_THRESHOLDS {
                known.insert(quantity.read(threshold));
            }
        }
    }

    fn at<'a>(&'a self, live: &'a VarSet) -> impl Iterator<Item = Quantity> + 'a {
        let alive = self.thresholds.iter().filter(|(_, (variables, _))| variables.iter().all(|&it| live.contains(it)));
        alive.map(|(&quantity, _)| quantity).take(MOST_TERMS_OF_A_REGION)
    }

    /// Widens each range to take in the values that `of` gives, but not past what is `known`.
    fn widen(&self, ranges: &mut Ranges, known: &Ranges, of: impl Fn(Quantity) -> Option<Interval>) {
        ranges.retain(|&quantity, range| {
            let new = of(quantity).unwrap_or(*range);
            *range = range.widened(new, &self.thresholds[&quantity].1, range_of(known, quantity));
            *range != quantity.extremes()
        });
    }

    /// Narrows the ranges of every region.
    pub fn strengthen(&self, partition: &mut Partition, oracle: &mut Oracle) -> Result<(), Stop> {
        let mut found: Vec<Option<Ranges>> = vec![None; partition.regions.len()];
        let mut pending = partition.initial();
        for &region in pending.iter() {
            found[region] = Some(Ranges::default());
        }
        while let Some(region) = pending.pop_first() {
            let source = found[region].clone().expect("a pending region has been reached");
            for transition in &partition.regions[region].transitions {
                let before = found[transition.to].clone();
                self.follow(partition, transition, &source, &mut found[transition.to], oracle)?;
                pending.extend((found[transition.to] != before).then_some(transition.to));
            }
        }
        for (region, ranges) in partition.regions.iter_mut().zip(found) {
            region.condition = ranges.as_ref().map_or(Expr::bool(false), |it| inside(it).and(region.definition()));
            region.ranges = ranges.unwrap_or_default();
        }
        partition.split(&BTreeMap::new(), oracle)
    }

    /// Widens the target's ranges until they hold all that the transition leads to from the source's.
    fn follow(
        &self,
        partition: &Partition,
        transition: &Transition,
        source: &Ranges,
        target: &mut Option<Ranges>,
        oracle: &mut Oracle,
    ) -> Result<(), Stop> {
        let (block, (from, to)) =
            (partition.block(transition), (&partition.regions[transition.from], &partition.regions[transition.to]));
        let tested = transition.condition.and(from.definition());
        let step = Expr::all([inside(source), tested, block.after(inside(&to.ranges))]);
        let tested = tested.variables();
        loop {
            let outside = target.as_ref().map_or(Expr::bool(true), |ranges| !block.after(inside(ranges)));
            let solution = match oracle.find_once(step.and(outside))? {
                Solved::Unsat => return Ok(()),
                Solved::Unknown => {
                    *target = Some(to.ranges.clone());
                    return Ok(());
                }
                Solved::Sat(solution) => solution,
            };
            let sample = |it: Quantity| Interval::point(it.in_solution(block.after(it.term), &solution));
            let live = &partition.machine.points[to.point].live;
            let ranges = target.get_or_insert_with(|| self.at(live).map(|it| (it, sample(it))).collect());
            self.widen(ranges, &to.ranges, |quantity| Some(sample(quantity)));
            // What the transition neither changes nor tests needs no more samples.
            let is_apart = |it: Quantity| {
                block.after(it.term) == it.term && !self.thresholds[&it].0.iter().any(|it| tested.contains(it))
            };
            self.widen(ranges, &to.ranges, |it| {
                (from.point != 0 && it.term.as_var().is_some() && is_apart(it)).then(|| range_of(source, it))
            });
        }
    }
}
