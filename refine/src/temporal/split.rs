//! Chooses how to split the regions that keep a formula open.
//!
//! A region in which only some states can make progress is split by their precondition. That alone would unroll a loop
//! iteration by iteration, so regions on cycles are also split by guesses at what decides the loop's fate.

use std::collections::{BTreeMap, BTreeSet};

use cverify_analysis::intervals::Interval;
use cverify_model::{BinaryOp, Ctl, Expr, Kind, Sort, Stop};
use cverify_smt::Solution;
use indexmap::IndexSet;

use super::force::{Forcing, Strategy, either};
use super::label::{Label, entering, raising};
use super::partition::{Partition, Regions, sources};
use crate::oracle::Oracle;
use crate::quantity::{Quantity, comparisons, is_guessable};
use crate::tuning::temporal::{MOST_GUESSES, MOST_LITERALS};

/// The literals by which to split some regions.
pub fn choose(
    partition: &Partition,
    label: &Label,
    prefers_guesses: bool,
    oracle: &mut Oracle,
) -> Result<BTreeMap<usize, Vec<Expr>>, Stop> {
    let most = 4 + partition.regions.len() / 4;
    let mut splitter = Splitter { partition, oracle, prefers_guesses, most, splits: BTreeMap::new() };
    splitter.explain(label, &partition.initial())?;
    Ok(splitter.splits)
}

struct Splitter<'a> {
    partition: &'a Partition<'a>,
    oracle: &'a mut Oracle,
    prefers_guesses: bool,
    /// The most regions to split for one subformula.
    most: usize,
    splits: BTreeMap<usize, Vec<Expr>>,
}

impl Splitter<'_> {
    /// Looks for the reasons why the formula is open in the `wanted` regions.
    fn explain(&mut self, label: &Label, wanted: &Regions) -> Result<(), Stop> {
        let (partition, open) = (self.partition, label.open());
        let mut area = wanted & &open;
        if area.is_empty() {
            return Ok(());
        }
        match (label.formula, &label.operands[..]) {
            (Ctl::Atom(atom), _) => {
                let here = |region: usize| partition.machine.at(partition.regions[region].point, *atom);
                self.splits.extend(area.iter().map(|&region| (region, vec![here(region)])));
            }
            (Ctl::ExistsNext(_), [next]) => {
                self.by_preconditions(&Forcing::towards(partition, &entering(&next.sure)), &area, &Strategy::new())?;
                area = partition.leaving(&area).map(|transition| transition.to).collect();
            }
            (Ctl::ExistsUntil(..) | Ctl::ExistsGlobally(_), _) => {
                area = partition.reached_from(area, &open);
                let count = self.splits.len();
                if self.prefers_guesses {
                    self.by_guesses(&area)?;
                }
                if self.splits.len() == count {
                    self.towards_progress(label, &area)?;
                }
                if self.splits.len() == count {
                    self.by_guesses(&area)?;
                }
            }
            _ => {}
        }
        label.operands.iter().try_for_each(|operand| self.explain(operand, &area))
    }

    fn towards_progress(&mut self, label: &Label, area: &Regions) -> Result<(), Stop> {
        let partition = self.partition;
        if let Ctl::ExistsUntil(..) = label.formula {
            return self.by_preconditions(&Forcing::towards(partition, &entering(&label.sure)), area, &Strategy::new());
        }
        for mark in 0..label.strategies.len() {
            let goal = raising(partition, mark, &label.possible);
            let forcing = Forcing::towards(partition, &goal);
            let mut joined = forcing.solve(area, 0, self.oracle)?;
            joined.extend(label.sure.iter().map(|&region| (region, Default::default())));
            self.by_preconditions(&forcing, area, &joined)?;
        }
        Ok(())
    }

    fn by_preconditions(&mut self, forcing: &Forcing, area: &Regions, joined: &Strategy) -> Result<(), Stop> {
        let most = self.splits.len() + self.most;
        for &region in area.iter().filter(|region| !joined.contains_key(region)) {
            if self.splits.len() >= most || self.splits.contains_key(&region) {
                continue;
            }
            let states = self.partition.regions[region].condition;
            let cover = self.oracle.cover(states, either(&forcing.progress(region, joined)))?;
            let Some(solution) = self.oracle.find(states.and(cover.states))?.solution().filter(|_| !cover.is_whole)
            else {
                continue;
            };
            let mut literals = implicant(cover.states, &solution);
            for at in (0..literals.len()).rev() {
                let literal = literals.remove(at);
                let escapes = Expr::all(literals.iter().copied()).and(states).and(!cover.states);
                if !self.oracle.find_once(escapes)?.is_unsat() {
                    literals.insert(at, literal);
                }
            }
            literals.truncate(MOST_LITERALS);
            self.splits.insert(region, literals);
        }
        Ok(())
    }

    fn by_guesses(&mut self, area: &Regions) -> Result<(), Stop> {
        let most = self.splits.len() + self.most;
        for region in sources(&self.partition.loops(area).concat()) {
            let states = self.partition.regions[region].condition;
            for guess in self.guesses(region, area) {
                if self.splits.len() >= most || self.splits.contains_key(&region) {
                    break;
                }
                if self.oracle.may_divide(states, guess)? {
                    self.splits.insert(region, vec![guess]);
                }
            }
        }
        Ok(())
    }

    /// What the region's blocks test; the direction of each step; which side of an equation is greater; whether a
    /// counter can meet its bound at all.
    fn guesses(&self, region: usize, area: &Regions) -> Vec<Expr> {
        let (system, region) = (self.partition.machine.system(), &self.partition.regions[region]);
        let staying = region.transitions.iter().filter(|transition| area.contains(&transition.to));
        let blocks = || staying.clone().map(|transition| self.partition.block(transition));
        let tests = comparisons(blocks().flat_map(|block| block.expressions()).chain(region.literals.first().copied()));
        let (mut guesses, mut strides) = (tests.clone(), IndexSet::new());
        for &(variable, value) in blocks().flat_map(|block| &block.changes) {
            value.visit(|part| {
                strides.extend(match part.kind() {
                    Kind::Binary(BinaryOp::Add | BinaryOp::Sub, left, right) if left.as_var() == Some(variable) => {
                        Some((left, right))
                    }
                    Kind::Binary(BinaryOp::Add, left, right) if right.as_var() == Some(variable) => Some((right, left)),
                    _ => None,
                });
                matches!(part.kind(), Kind::Ite(..))
            });
        }
        for &(_, stride) in &strides {
            let zero = Expr::zero(stride.sort());
            guesses.extend([zero.slt(stride), stride.equals(zero)]);
        }
        for test in tests {
            let Kind::Binary(op, left, right) = test.kind() else { continue };
            if op == BinaryOp::Eq {
                let evens = strides.iter().filter(|it| left == it.0 || right == it.0).filter_map(|it| it.1.as_const());
                let bits = evens.map(u128::trailing_zeros).filter(|bits| (1..left.width()).contains(bits));
                guesses.extend(bits.map(|bits| left.extract(0, bits).equals(right.extract(0, bits))));
                let quantity = left.as_var().and_then(|variable| Quantity::of_variable(system, variable));
                guesses.extend(quantity.map(|quantity| quantity.less(left, right)));
            } else {
                for bound in
                    Quantity::compared_by(test).filter(|it| blocks().all(|block| block.after(it.term) == it.term))
                {
                    let extreme = if bound.term == left { bound.extremes().high } else { bound.extremes().low };
                    guesses.insert(bound.between(Interval::point(extreme)));
                }
            }
        }
        guesses.into_iter().filter(|&guess| is_guessable(guess)).take(MOST_GUESSES).collect()
    }
}

/// Literals that are true in the solution and imply the condition, in ascending order.
fn implicant(condition: Expr, solution: &Solution) -> Vec<Expr> {
    fn resolve(
        expr: Expr,
        solution: &Solution,
        literals: &mut BTreeSet<Expr>,
        done: &mut BTreeMap<Expr, Expr>,
    ) -> Expr {
        if let Some(&known) = done.get(&expr) {
            return known;
        }
        let mut of = |operand| resolve(operand, solution, literals, done);
        let mut resolved = match expr.kind() {
            Kind::Ite(condition, then, otherwise) => {
                let chosen = if of(condition).is_true() { then } else { otherwise };
                of(chosen)
            }
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if expr.sort() == Sort::Bool => {
                let decides = |operand: &Expr| solution.holds(*operand) == (op == BinaryOp::Or);
                match [left, right].into_iter().find(decides) {
                    Some(decisive) => of(decisive),
                    None => expr.map_operands(of),
                }
            }
            _ => expr.map_operands(of),
        };
        if resolved.sort() == Sort::Bool && !resolved.is_closed() {
            let is_true = solution.holds(resolved);
            literals.insert(if is_true { resolved } else { !resolved });
            resolved = Expr::bool(is_true);
        }
        done.insert(expr, resolved);
        resolved
    }
    let mut literals = BTreeSet::new();
    resolve(condition, solution, &mut literals, &mut BTreeMap::new());
    Vec::from_iter(literals)
}
