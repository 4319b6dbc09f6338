//! Removes the cycles that no run can follow for ever.
//!
//! A bit-vector has finitely many values, so a function that never rises on the transitions of a component is in the
//! end constant on any run that stays there. The transitions are restricted to keep it constant, and what is left is
//! treated alike; the functions together are a lexicographic ranking function. Candidates are small linear combinations
//! that fit the sample steps seen so far, and the solver confirms them bit-precisely.

use std::rc::Rc;

use cverify_model::text::Printer;
use cverify_model::{Expr, Notation, Stop};
use cverify_smt::Solution;
use indexmap::IndexSet;

use super::machine::Block;
use super::partition::{Partition, Regions, Transition, components, sources};
use crate::oracle::{Found, Oracle};
use crate::quantity::{Quantity, comparisons};
use crate::tuning::temporal::{MOST_COMBINED, MOST_LEVELS, MOST_QUANTITIES, MOST_REFUTED_COMBINATIONS};

/// A sum of quantities with their coefficients.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Measure(Vec<(i128, Quantity)>);

impl Measure {
    /// Each quantity, counting down and counting up.
    pub fn simple(quantities: &[Quantity]) -> impl Iterator<Item = Measure> + '_ {
        quantities.iter().flat_map(|&quantity| [1, -1].map(|sign| Measure(vec![(sign, quantity)])))
    }

    /// A quantity, and its forms before and after the block in the order in which a fall makes the first the lesser.
    fn sides(&self, block: &Block) -> (Quantity, Expr, Expr) {
        if let [(sign, quantity)] = self.0[..] {
            let (before, after) = (quantity.term, block.after(quantity.term));
            return if sign > 0 { (quantity, after, before) } else { (quantity, before, after) };
        }
        let width = self.0.iter().map(|(_, quantity)| quantity.term.width()).max().unwrap_or(1) + 4;
        let add = |sum: Expr, &(factor, quantity): &(i128, Quantity)| {
            let wide = quantity.resized(width);
            (0..factor.abs()).fold(sum, |sum, _| if factor > 0 { sum + wide } else { sum - wide })
        };
        let term = self.0.iter().fold(Expr::bits(0, width), add);
        (Quantity { term, is_signed: true }, block.after(term), term)
    }

    /// One quantity as an unsigned number that falls when the measure does.
    pub fn unsigned(&self) -> Expr {
        let (sign, quantity) = self.0[0];
        let offset = quantity.term - Expr::bits(quantity.extremes().low as u128, quantity.term.width());
        if sign > 0 { offset } else { !offset }
    }

    pub fn falls(&self, block: &Block) -> Expr {
        let (quantity, lesser, greater) = self.sides(block);
        quantity.less(lesser, greater)
    }

    pub fn rises(&self, block: &Block) -> Expr {
        let (quantity, lesser, greater) = self.sides(block);
        quantity.less(greater, lesser)
    }

    fn stays(&self, block: &Block) -> Expr {
        let (_, after, before) = self.sides(block);
        after.equals(before)
    }

    pub fn text(&self, printer: &Printer) -> String {
        let mut text = String::new();
        for &(factor, Quantity { term, is_signed }) in &self.0 {
            let value = printer.value(term, if is_signed { Notation::Signed } else { Notation::Unsigned });
            let is_bare = !value.contains(' ') || (self.0.len() == 1 && factor == 1);
            text += match (text.is_empty(), factor > 0) {
                (true, true) => "",
                (true, false) => "-",
                (false, true) => " + ",
                (false, false) => " - ",
            };
            text += &if factor.abs() == 1 { String::new() } else { format!("{} * ", factor.abs()) };
            text += &if is_bare { value } else { format!("({value})") };
        }
        text
    }
}

/// What the transitions change of the terms that they test and of the variables.
pub fn changing_quantities(partition: &Partition, transitions: &[Transition]) -> Vec<Quantity> {
    let numbers: IndexSet<usize> = transitions.iter().map(|transition| transition.block).collect();
    let blocks = || numbers.iter().map(|&number| &partition.machine.blocks[number]);
    let literals =
        transitions.iter().flat_map(|transition| partition.regions[transition.from].literals.iter().copied());
    let tests = comparisons(blocks().flat_map(Block::expressions).chain(literals));
    let changes = blocks().flat_map(|block| &block.changes);
    let variables = changes.filter_map(|&(variable, _)| Quantity::of_variable(partition.machine.system(), variable));
    let all: IndexSet<Quantity> = variables.chain(tests.into_iter().flat_map(Quantity::compared_by)).collect();
    let is_changed = |it: &Quantity| blocks().any(|block| block.after(it.term) != it.term);
    all.into_iter().filter(is_changed).take(MOST_QUANTITIES).collect()
}

/// The regions of `within` on cycles that a fair run may follow for ever. Adds the ranking functions that removed
/// others.
pub fn on_fair_cycles(
    partition: &Partition,
    within: &Regions,
    rankings: &mut IndexSet<Vec<Measure>>,
    oracle: &mut Oracle,
) -> Result<Regions, Stop> {
    let mut remaining = Regions::new();
    let mut pending: Vec<_> =
        partition.loops(within).into_iter().map(|transitions| (transitions, Vec::new())).collect();
    while let Some((transitions, steady)) = pending.pop() {
        let mut component = Component { partition, transitions, steady };
        let measure = match component.may_be_fair(oracle)? {
            true if component.steady.len() < MOST_LEVELS => component.find_measure(oracle)?,
            true => None,
            false => {
                rankings.extend((!component.steady.is_empty()).then_some(component.steady));
                continue;
            }
        };
        let Some(measure) = measure else {
            remaining.extend(sources(&component.transitions));
            continue;
        };
        component.steady.push(measure);
        let mut left = Vec::new();
        for transition in &component.transitions {
            left.extend(oracle.may_hold(component.step(transition))?.then_some(*transition));
        }
        let parts = components(&left);
        rankings.extend(parts.is_empty().then(|| component.steady.clone()));
        pending.extend(parts.into_iter().map(|transitions| (transitions, component.steady.clone())));
    }
    Ok(remaining)
}

struct Component<'a> {
    partition: &'a Partition<'a>,
    transitions: Vec<Transition>,
    /// The measures that its transitions are restricted to keep.
    steady: Vec<Measure>,
}

impl Component<'_> {
    fn step(&self, transition: &Transition) -> Expr {
        let block = self.partition.block(transition);
        let taken = self.partition.regions[transition.from].condition.and(transition.condition);
        self.steady.iter().fold(taken, |step, measure| step.and(measure.stays(block)))
    }

    /// The first transition that may be taken with the condition true.
    fn find(
        &self,
        condition: impl Fn(&Block) -> Expr,
        oracle: &mut Oracle,
    ) -> Result<Option<(Transition, Found)>, Stop> {
        for transition in &self.transitions {
            match oracle.find(self.step(transition).and(condition(self.partition.block(transition))))? {
                Found::Unsat => {}
                found => return Ok(Some((*transition, found))),
            }
        }
        Ok(None)
    }

    fn may_be_fair(&self, oracle: &mut Oracle) -> Result<bool, Stop> {
        for mark in 0..self.partition.block(&self.transitions[0]).marks.len() {
            if self.find(|block| block.marks[mark], oracle)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A measure that never rises and can fall.
    fn find_measure(&self, oracle: &mut Oracle) -> Result<Option<Measure>, Stop> {
        let quantities = changing_quantities(self.partition, &self.transitions);
        let changes = |transition: &Transition, solution: Rc<Solution>| -> Vec<i128> {
            let change = |it: &Quantity| {
                it.in_solution(self.partition.block(transition).after(it.term), &solution)
                    - it.in_solution(it.term, &solution)
            };
            quantities.iter().map(change).collect()
        };
        let mut samples = Vec::new();
        for transition in &self.transitions {
            samples
                .extend(oracle.find(self.step(transition))?.solution().map(|solution| changes(transition, solution)));
        }
        let mut refuted = 0;
        for factors in combinations(quantities.len()) {
            let change = |sample: &Vec<i128>| factors.iter().map(|&(factor, at)| factor * sample[at]).sum::<i128>();
            let falls = || samples.iter().any(|sample| change(sample) < 0);
            if samples.iter().any(|sample| change(sample) > 0) || (factors.len() > 1 && !falls()) {
                continue;
            }
            let measure = Measure(factors.iter().map(|&(factor, at)| (factor, quantities[at])).collect());
            match self.find(|block| measure.rises(block), oracle)? {
                None if falls()
                    || matches!(self.find(|block| measure.falls(block), oracle)?, Some((_, Found::Sat(_)))) =>
                {
                    return Ok(Some(measure));
                }
                None => {}
                Some((transition, found)) => {
                    samples.extend(found.solution().map(|solution| changes(&transition, solution)))
                }
            }
            refuted += usize::from(factors.len() > 1);
            if refuted > MOST_REFUTED_COMBINATIONS {
                break;
            }
        }
        Ok(None)
    }
}

/// Coefficients with the positions of their quantities, simplest first.
fn combinations(count: usize) -> impl Iterator<Item = Vec<(i128, usize)>> {
    let pairs = move || (0..count.min(MOST_COMBINED)).flat_map(|second| (0..second).map(move |first| (first, second)));
    let singles = (0..count).map(|only| vec![(1, only)]);
    let weighted = move |(one, other)| pairs().map(move |(first, second)| vec![(one, first), (other, second)]);
    let triples =
        pairs().flat_map(|(second, third)| (0..second).map(move |first| vec![(1, first), (1, second), (1, third)]));
    let with_signs = |terms: Vec<(i128, usize)>| {
        (0..1 << terms.len()).map(move |signs| {
            terms
                .iter()
                .enumerate()
                .map(|(bit, &(factor, at))| (if signs >> bit & 1 == 1 { -factor } else { factor }, at))
                .collect()
        })
    };
    singles.chain([(1, 1), (1, 2), (2, 1)].into_iter().flat_map(weighted)).chain(triples).flat_map(with_signs)
}
