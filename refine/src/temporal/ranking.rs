//! Removes the cycles that no run can follow for ever.
//!
//! A bit-vector has finitely many values, so a function that never rises on the links of a component is constant from
//! some point of any run that stays there. The links are restricted to keep it constant, and what is left is treated
//! alike; the functions together are a lexicographic ranking function. Candidates are small linear combinations that
//! fit the sample steps seen so far, and the solver confirms them bit-precisely.

use std::rc::Rc;

use cverify_model::text::Printer;
use cverify_model::{Expr, Notation, Stop};
use cverify_smt::Solution;
use indexmap::IndexSet;

use super::machine::Arc;
use super::partition::{Cells, Link, Partition, components};
use crate::oracle::{Found, Oracle};
use crate::quantity::Quantity;
use crate::quantity::comparisons;

const MOST_QUANTITIES: usize = 60;
const MOST_COMBINED: usize = 14;
const MOST_LEVELS: usize = 24;
const MOST_REFUTED_COMBINATIONS: usize = 12;

/// A sum of quantities with their coefficients.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Measure(Vec<(i128, Quantity)>);

impl Measure {
    /// Each quantity, counting down and counting up.
    pub fn simple(quantities: &[Quantity]) -> impl Iterator<Item = Measure> + '_ {
        quantities.iter().flat_map(|&quantity| [1, -1].map(|sign| Measure(vec![(sign, quantity)])))
    }

    /// A quantity, and its forms before and after the arc in the order in which a fall makes the first the lesser.
    fn sides(&self, arc: &Arc) -> (Quantity, Expr, Expr) {
        if let [(sign, quantity)] = self.0[..] {
            let (before, after) = (quantity.term, arc.after(quantity.term));
            return if sign > 0 { (quantity, after, before) } else { (quantity, before, after) };
        }
        let width = self.0.iter().map(|(_, quantity)| quantity.term.width()).max().unwrap_or(1) + 4;
        let add = |sum: Expr, &(factor, quantity): &(i128, Quantity)| {
            let wide = quantity.term.resize(width, quantity.is_signed);
            (0..factor.abs()).fold(sum, |sum, _| if factor > 0 { sum + wide } else { sum - wide })
        };
        let term = self.0.iter().fold(Expr::bits(0, width), add);
        (Quantity { term, is_signed: true }, arc.after(term), term)
    }

    /// One quantity as an unsigned number that falls when the measure does.
    pub fn unsigned(&self) -> Expr {
        let (sign, quantity) = self.0[0];
        let offset = quantity.term - Expr::bits(quantity.extremes().0 as u128, quantity.term.width());
        if sign > 0 { offset } else { !offset }
    }

    pub fn falls(&self, arc: &Arc) -> Expr {
        let (quantity, lesser, greater) = self.sides(arc);
        quantity.less(lesser, greater)
    }

    pub fn rises(&self, arc: &Arc) -> Expr {
        let (quantity, lesser, greater) = self.sides(arc);
        quantity.less(greater, lesser)
    }

    fn stays(&self, arc: &Arc) -> Expr {
        let (_, after, before) = self.sides(arc);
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

/// What the links change of the terms that they test and of the variables.
pub fn changing_quantities(partition: &Partition, links: &[Link]) -> Vec<Quantity> {
    let arcs: Vec<&Arc> = links
        .iter()
        .map(|link| link.arc)
        .collect::<IndexSet<_>>()
        .into_iter()
        .map(|arc| &partition.machine.arcs[arc])
        .collect();
    let literals = links.iter().flat_map(|link| partition.cells[link.from].literals.iter().copied());
    let tests = comparisons(arcs.iter().flat_map(|arc| arc.expressions()).chain(literals));
    let variables = arcs
        .iter()
        .flat_map(|arc| &arc.changes)
        .filter_map(|it| Quantity::of_variable(partition.machine.system(), it.0));
    let all: IndexSet<Quantity> = variables.chain(tests.into_iter().flat_map(Quantity::compared_by)).collect();
    all.into_iter().filter(|it| arcs.iter().any(|arc| arc.after(it.term) != it.term)).take(MOST_QUANTITIES).collect()
}

/// The cells of `within` on cycles that a fair run may follow for ever. Adds the ranking functions that removed others.
pub fn on_fair_cycles(
    partition: &Partition,
    within: &Cells,
    rankings: &mut IndexSet<Vec<Measure>>,
    oracle: &mut Oracle,
) -> Result<Cells, Stop> {
    let mut remaining = Cells::new();
    let mut pending: Vec<_> =
        components(&partition.links_within(within)).into_iter().map(|links| (links, Vec::new())).collect();
    while let Some((links, steady)) = pending.pop() {
        let mut component = Component { partition, links, steady };
        let measure = match component.may_be_fair(oracle)? {
            true if component.steady.len() < MOST_LEVELS => component.find_measure(oracle)?,
            true => None,
            false => {
                rankings.extend((!component.steady.is_empty()).then_some(component.steady));
                continue;
            }
        };
        let Some(measure) = measure else {
            remaining.extend(component.links.iter().map(|link| link.from));
            continue;
        };
        component.steady.push(measure);
        let mut left = Vec::new();
        for link in &component.links {
            left.extend(oracle.may_hold(component.step(link))?.then_some(*link));
        }
        let parts = components(&left);
        rankings.extend(parts.is_empty().then(|| component.steady.clone()));
        pending.extend(parts.into_iter().map(|links| (links, component.steady.clone())));
    }
    Ok(remaining)
}

struct Component<'a> {
    partition: &'a Partition<'a>,
    links: Vec<Link>,
    /// The measures that its links are restricted to keep.
    steady: Vec<Measure>,
}

impl Component<'_> {
    fn step(&self, link: &Link) -> Expr {
        let arc = self.partition.arc(link);
        self.steady.iter().fold(self.partition.step(link), |step, measure| step.and(measure.stays(arc)))
    }

    /// The first link that may be taken with the condition true.
    fn find(&self, condition: impl Fn(&Arc) -> Expr, oracle: &mut Oracle) -> Result<Option<(Link, Found)>, Stop> {
        for link in &self.links {
            match oracle.find(self.step(link).and(condition(self.partition.arc(link))))? {
                Found::Nothing => {}
                found => return Ok(Some((*link, found))),
            }
        }
        Ok(None)
    }

    fn may_be_fair(&self, oracle: &mut Oracle) -> Result<bool, Stop> {
        for mark in 0..self.partition.arc(&self.links[0]).marks.len() {
            if self.find(|arc| arc.marks[mark], oracle)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A measure that never rises and can fall.
    fn find_measure(&self, oracle: &mut Oracle) -> Result<Option<Measure>, Stop> {
        let quantities = changing_quantities(self.partition, &self.links);
        let changes = |link: &Link, solution: Rc<Solution>| -> Vec<i128> {
            let change = |it: &Quantity| {
                it.in_solution(self.partition.arc(link).after(it.term), &solution) - it.in_solution(it.term, &solution)
            };
            quantities.iter().map(change).collect()
        };
        let mut samples = Vec::new();
        for link in &self.links {
            samples.extend(oracle.find(self.step(link))?.sample().map(|solution| changes(link, solution)));
        }
        let mut refuted = 0;
        for factors in combinations(quantities.len()) {
            let change = |sample: &Vec<i128>| factors.iter().map(|&(factor, at)| factor * sample[at]).sum::<i128>();
            let falls = || samples.iter().any(|sample| change(sample) < 0);
            if samples.iter().any(|sample| change(sample) > 0) || (factors.len() > 1 && !falls()) {
                continue;
            }
            let measure = Measure(factors.iter().map(|&(factor, at)| (factor, quantities[at])).collect());
            match self.find(|arc| measure.rises(arc), oracle)? {
                None if falls()
                    || matches!(self.find(|arc| measure.falls(arc), oracle)?, Some((_, Found::Sample(_)))) =>
                {
                    return Ok(Some(measure));
                }
                None => {}
                Some((link, found)) => samples.extend(found.sample().map(|solution| changes(&link, solution))),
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
