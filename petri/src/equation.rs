//! What linear algebra says about every reachable marking, on Z3.
//!
//! A reachable marking is the initial one plus the effects of some number of firings of each transition. That state
//! equation implies every place invariant. Where it admits a bad marking, a trap that the marking leaves empty rules
//! it out, as in Esparza and Melzer (2000): once marked, a trap stays marked.

use std::collections::BTreeMap;

use cverify_checker::symbolic::Linear;
use cverify_model::expr::mask;
use cverify_model::{BinaryOp, Budget, Expr, Kind, Sort, Stop, VarId};
use cverify_smt::{Answer, Constraint, NaturalSolver};
use indexmap::IndexSet;

use crate::net::{ArcKind, Net};

/// Sums of this many tokens do not wrap, so a comparison means what it does on integers.
const MANY_TOKENS: u64 = 1 << 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exclusion {
    /// No bad marking is reachable; the proof needs this many traps.
    Proved {
        traps: u64,
    },
    /// So many firings of each transition would lead to one, if some order of them is possible.
    Solved(Vec<u64>),
    Inconclusive,
}

/// What the equation must leave open.
#[derive(Clone, Default)]
pub struct Slack {
    /// Places whose tokens the effects do not account for.
    pub loose: Vec<VarId>,
    /// Places that may start with more tokens.
    pub growing: Vec<VarId>,
    /// For each place, the one of the skeleton that it is merged into. Empty to merge nothing.
    pub families: Vec<usize>,
}

/// The tokens that a transition takes, and those that it gives.
type Column = [Vec<(usize, u64)>; 2];

/// A net's matrix, or its skeleton's.
struct Matrix {
    initial: Vec<u64>,
    is_loose: Vec<bool>,
    columns: Vec<Column>,
}

pub struct Equation {
    matrix: Matrix,
    sorts: Vec<Sort>,
    families: Vec<usize>,
    sizes: Vec<usize>,
    solver: NaturalSolver,
}

impl Matrix {
    fn new(net: &Net, slack: &Slack) -> Matrix {
        let family = |place: VarId| slack.families.get(place.index()).copied().unwrap_or(place.index());
        let count = slack.families.iter().max().map_or(net.places.len(), |last| last + 1);
        let (mut initial, mut is_loose) = (vec![0; count], vec![false; count]);
        for ((id, place), is_reset) in VarId::enumerate(&net.places).zip(net.reset_places()) {
            initial[family(id)] += place.tokens;
            is_loose[family(id)] |= is_reset;
        }
        slack.loose.iter().for_each(|&place| is_loose[family(place)] = true);
        let columns = net.transitions.iter().map(|transition| {
            [ArcKind::Input, ArcKind::Output].map(|kind| {
                let mut weights = BTreeMap::new();
                transition
                    .arcs()
                    .filter(|arc| arc.0 == kind)
                    .for_each(|arc| *weights.entry(family(arc.1)).or_default() += arc.2);
                Vec::from_iter(weights)
            })
        });
        let columns = if slack.families.is_empty() {
            columns.collect()
        } else {
            Vec::from_iter(IndexSet::<_>::from_iter(columns))
        };
        Matrix { initial, is_loose, columns }
    }

    /// What each transition adds to the places that are accounted for.
    fn effects(&self) -> impl Iterator<Item = Vec<(usize, i128)>> {
        self.columns.iter().map(|[taken, given]| {
            let mut effects = BTreeMap::from_iter(taken.iter().map(|&(place, weight)| (place, -i128::from(weight))));
            for &(place, weight) in given {
                *effects.entry(place).or_default() += i128::from(weight);
            }
            effects.into_iter().filter(|&(place, effect)| effect != 0 && !self.is_loose[place]).collect()
        })
    }

    /// The largest set of the candidates into which every transition that takes from it also gives.
    fn largest_trap(&self, mut is_inside: Vec<bool>, budget: &Budget) -> Result<Vec<usize>, Stop> {
        let mut has_shrunk = true;
        while std::mem::take(&mut has_shrunk) {
            budget.spend(1 + self.columns.len() as u64 / 32)?;
            for [taken, given] in self.columns.iter().chain(self.columns.iter().rev()) {
                if !given.iter().any(|arc| is_inside[arc.0]) {
                    for arc in taken {
                        has_shrunk |= std::mem::take(&mut is_inside[arc.0]);
                    }
                }
            }
        }
        Ok((0..is_inside.len()).filter(|&place| is_inside[place]).collect())
    }

    /// A part of a marked trap that is one too, grown from a marked place. A small one rules out more.
    fn small_trap(&self, trap: &[usize]) -> Option<Vec<usize>> {
        let (mut is_allowed, mut takers) = (vec![false; self.initial.len()], vec![Vec::new(); self.initial.len()]);
        for &place in trap {
            is_allowed[place] = true;
        }
        self.columns.iter().for_each(|column| column[0].iter().for_each(|arc| takers[arc.0].push(&column[1])));
        let mut places = IndexSet::<_>::from_iter([*trap.iter().find(|&&place| self.initial[place] > 0)?]);
        let mut next = 0;
        while let Some(&place) = places.get_index(next) {
            for given in &takers[place] {
                if !given.iter().any(|arc| places.contains(&arc.0)) {
                    places.insert(given.iter().find(|arc| is_allowed[arc.0])?.0);
                }
            }
            next += 1;
        }
        Some(places.into_iter().collect())
    }
}

impl Equation {
    /// The work of making one.
    pub fn cost(net: &Net) -> u64 {
        10 * (net.places.len() + net.transitions.len()) as u64
    }

    pub fn new(net: &Net, slack: &Slack) -> Equation {
        let matrix = Matrix::new(net, slack);
        let places = matrix.initial.len();
        let mut solver = NaturalSolver::new(places + matrix.columns.len());
        let mut rows: Vec<Vec<(usize, i128)>> = (0..places).map(|place| vec![(place, -1)]).collect();
        for (number, effects) in matrix.effects().enumerate() {
            for (place, effect) in effects {
                rows[place].push((places + number, effect));
            }
        }
        let families = if slack.families.is_empty() { (0..places).collect() } else { slack.families.clone() };
        for (place, row) in rows.into_iter().enumerate().filter(|&(place, _)| !matrix.is_loose[place]) {
            let tokens = i128::from(matrix.initial[place]);
            if !slack.growing.iter().any(|&it| families[it] == place) {
                solver
                    .assert(&Constraint::AtMostZero(row.iter().map(|&(at, weight)| (at, -weight)).collect(), -tokens));
            }
            solver.assert(&Constraint::AtMostZero(row, tokens));
        }
        let mut sizes = vec![0; places];
        for &family in &families {
            sizes[family] += 1;
        }
        Equation { matrix, sorts: net.places.iter().map(|place| place.sort).collect(), families, sizes, solver }
    }

    /// Tries to show that no reachable marking meets the condition. The traps that it finds stay for later calls.
    pub fn exclude(&mut self, bad: Expr, budget: &Budget) -> Result<Exclusion, Stop> {
        // Constraints are trees, so shared subexpressions are written out.
        budget.spend(u64::from(bad.size()))?;
        let bad = implied_by(bad, true, &self.sorts, &|sum| self.merged(sum));
        let mut traps = Vec::new();
        self.solver.push();
        self.solver.assert(&bad);
        let exclusion = self.refine(&mut traps, budget);
        self.solver.pop();
        for trap in &traps {
            self.solver.assert(trap);
        }
        exclusion
    }

    fn refine(&mut self, traps: &mut Vec<Constraint>, budget: &Budget) -> Result<Exclusion, Stop> {
        loop {
            let values = match self.solver.check(budget)? {
                Answer::Unsat => return Ok(Exclusion::Proved { traps: traps.len() as u64 }),
                Answer::Sat => self.solver.values(),
                Answer::Unknown => None,
            };
            let Some(mut marking) = values else { return Ok(Exclusion::Inconclusive) };
            budget.spend(2 * marking.len() as u64)?;
            let counts = marking.split_off(self.sizes.len());
            let empty = marking.iter().zip(&self.matrix.is_loose).map(|(&tokens, is_loose)| tokens == 0 && !is_loose);
            let Some(trap) = self.matrix.small_trap(&self.matrix.largest_trap(empty.collect(), budget)?) else {
                return Ok(Exclusion::Solved(counts));
            };
            traps.push(Constraint::AtMostZero(trap.into_iter().map(|place| (place, -1)).collect(), 1));
            self.solver.assert(&traps[traps.len() - 1]);
        }
    }

    /// A sum over the skeleton that is never greater: each place of it has the least weight of its members.
    fn merged(&self, sum: Vec<(usize, i128)>) -> Vec<(usize, i128)> {
        let mut least = BTreeMap::new();
        for (place, weight) in sum {
            let (members, known) = least.entry(self.families[place]).or_insert((0, weight));
            (*members, *known) = (*members + 1, weight.min(*known));
        }
        let weight = |(family, (members, least)): (usize, (usize, i128))| {
            (family, if members < self.sizes[family] { least.min(0) } else { least })
        };
        least.into_iter().map(weight).filter(|term| term.1 != 0).collect()
    }
}

type Terms = Vec<(usize, i128)>;

/// A constraint on the marking that holds wherever the condition has this truth. `lower` makes a sum no greater.
pub fn implied_by(condition: Expr, truth: bool, sorts: &[Sort], lower: &dyn Fn(Terms) -> Terms) -> Constraint {
    let ranges = |place: VarId| (0, (mask(sorts[place].width()) as u64).min(MANY_TOKENS));
    let of = |part, truth| implied_by(part, truth, sorts, lower);
    match condition.kind() {
        Kind::Const(value) => joined((value == 1) == truth, []),
        Kind::Not(inner) => of(inner, !truth),
        Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if left.sort() == Sort::Bool => {
            joined((op == BinaryOp::And) == truth, [of(left, truth), of(right, truth)])
        }
        _ => {
            let Some(sums) = Linear::of_comparison(condition, &ranges) else { return joined(true, []) };
            let sign = if truth { 1 } else { -1 };
            let constraint = |sum: Linear| {
                let terms =
                    lower(sum.weights.into_iter().map(|(place, weight)| (place.index(), sign * weight)).collect());
                let constant = sign * sum.constant + i128::from(!truth);
                if terms.is_empty() { joined(constant <= 0, []) } else { Constraint::AtMostZero(terms, constant) }
            };
            joined(truth, sums.into_iter().map(constraint))
        }
    }
}

/// The conjunction or the disjunction, flat and without repeats.
fn joined(is_all: bool, parts: impl IntoIterator<Item = Constraint>) -> Constraint {
    let mut flat = Vec::new();
    for part in parts {
        match (part, is_all) {
            (Constraint::All(inner), true) | (Constraint::Any(inner), false) => flat.extend(inner),
            (Constraint::All(inner) | Constraint::Any(inner), _) if inner.is_empty() => return joined(!is_all, []),
            (part, _) => flat.push(part),
        }
    }
    flat.sort();
    flat.dedup();
    match flat.len() {
        1 => flat.remove(0),
        _ if is_all => Constraint::All(flat),
        _ => Constraint::Any(flat),
    }
}

/// Whether every run ends, as shown by weights under which each transition makes a marking lighter.
pub fn terminates(net: &Net, slack: &Slack, budget: &Budget) -> Result<bool, Stop> {
    let matrix = Matrix::new(net, slack);
    budget.spend(10 * matrix.columns.len() as u64)?;
    let mut solver = NaturalSolver::new(matrix.initial.len());
    matrix.effects().for_each(|effects| solver.assert(&Constraint::AtMostZero(effects, 1)));
    Ok(solver.check(budget)? == Answer::Sat)
}

/// A bound for every place, from positive weights under which no transition adds to the weight of a marking.
/// `None` if there are no such weights.
pub fn structural_bounds(net: &Net, budget: &Budget) -> Result<Option<Vec<u64>>, Stop> {
    budget.spend(10 * (net.places.len() + net.transitions.len()) as u64)?;
    let mut solver = NaturalSolver::new(net.places.len());
    (0..net.places.len()).for_each(|place| solver.assert(&Constraint::AtMostZero(vec![(place, -1)], 1)));
    let is_reset = net.reset_places();
    let mut greatest: Vec<u64> = net.places.iter().map(|place| place.tokens).collect();
    for rule in net.transitions.iter().map(|transition| &transition.rule) {
        if rule.effects.keys().any(|&place| is_reset[place]) {
            return Ok(None);
        }
        let terms = rule.effects.iter().map(|(place, &effect)| (place.index(), effect.into()));
        solver.assert(&Constraint::AtMostZero(terms.collect(), 0));
        rule.resets.iter().for_each(|(&place, &value)| greatest[place] = greatest[place].max(value));
    }
    let Some(weights) = (solver.check(budget)? == Answer::Sat).then(|| solver.values()).flatten() else {
        return Ok(None);
    };
    let weighed = net.places.iter().zip(&weights).map(|(place, &weight)| u128::from(place.tokens) * u128::from(weight));
    let total = weighed.fold(0, u128::saturating_add);
    let bound = |place: usize| match is_reset[place] {
        true => Some(greatest[place]),
        false => (total / u128::from(weights[place])).try_into().ok(),
    };
    Ok((0..net.places.len()).map(bound).collect())
}
