//! A path's constraints, and one sample that satisfies them all. Both are persistent, so a fork copies nothing.

use std::rc::Rc;

use cverify_model::{Expr, Kind, Value};
use indexmap::IndexSet;
use rpds::{List, RedBlackTreeMap};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::ranges::{Ranges, is_unknown, solutions};

/// A value for each symbol; zero for those that are left out.
#[derive(Clone, Default)]
pub struct Sample(RedBlackTreeMap<Expr, Value>);

impl Sample {
    pub fn value(&self, expr: Expr) -> Value {
        expr.evaluate(&mut |leaf| self.0.get(&leaf).cloned().unwrap_or_else(|| Value::zero(leaf.sort())))
    }

    pub fn satisfies(&self, condition: Expr) -> bool {
        self.value(condition).scalar() == 1
    }

    pub fn set(&mut self, unknown: Expr, value: Value) {
        let Kind::Select(array, index) = unknown.kind() else { return self.0.insert_mut(unknown, value) };
        let mut whole = self.value(array);
        whole.array_mut().set(index.as_const().expect("an unknown cell is fixed"), value.scalar());
        self.0.insert_mut(array, whole);
    }
}

/// A condition that is no set of ranges, with its unknowns.
#[derive(Clone)]
pub struct Relation {
    pub condition: Expr,
    unknowns: Rc<[Expr]>,
}

#[derive(Clone, Default)]
pub struct Constraints {
    ranges: RedBlackTreeMap<Expr, Ranges>,
    relations: List<Relation>,
    pub sample: Sample,
}

/// The constraints that bear on some unknowns; the others are independent of them.
pub struct Slice {
    pub unknowns: Vec<Expr>,
    ranges: Vec<(Expr, Ranges)>,
    /// The newest first.
    pub relations: Vec<Relation>,
}

impl Slice {
    pub fn conditions(&self) -> impl Iterator<Item = Expr> {
        let ranges = self.ranges.iter().map(|(unknown, values)| values.to_expr(*unknown));
        ranges.chain(self.relations.iter().map(|relation| relation.condition))
    }
}

impl Constraints {
    pub fn range_of(&self, unknown: Expr) -> Ranges {
        self.ranges.get(&unknown).cloned().unwrap_or_else(|| Ranges::all(unknown.width()))
    }

    /// The truth of the condition, where ranges alone decide it.
    pub fn decide(&self, condition: Expr) -> Option<bool> {
        let (unknown, values) = solutions(condition)?;
        let possible = self.range_of(unknown);
        let both = possible.intersect(&values);
        (both.is_empty() || both == possible).then_some(!both.is_empty())
    }

    /// Adds a condition that the sample satisfies. Returns the unknowns that it leaves with one value.
    pub fn add(&mut self, condition: Expr) -> Vec<(Expr, u128)> {
        debug_assert!(self.sample.satisfies(condition));
        let mut fixed = Vec::new();
        for conjunct in condition.conjuncts() {
            match solutions(conjunct) {
                Some((unknown, values)) => {
                    let narrowed = self.range_of(unknown).intersect(&values);
                    fixed.extend(narrowed.only_value().map(|value| (unknown, value)));
                    self.ranges.insert_mut(unknown, narrowed);
                }
                None => {
                    self.relations.push_front_mut(Relation { condition: conjunct, unknowns: unknowns(conjunct).into() })
                }
            }
        }
        fixed
    }

    /// The size of what [`Constraints::slice`] has to look through.
    pub fn relation_count(&self) -> usize {
        self.relations.len()
    }

    pub fn slice(&self, seeds: impl IntoIterator<Item = Expr>) -> Slice {
        let mut related = Related::default();
        seeds.into_iter().for_each(|unknown| related.add(unknown));
        let mut taken = vec![false; self.relations.len()];
        let mut before = 0;
        while std::mem::replace(&mut before, related.members.len()) < related.members.len() {
            for (relation, taken) in self.relations.iter().zip(&mut taken).filter(|(_, taken)| !**taken) {
                *taken = relation.unknowns.iter().any(|&unknown| related.touches(unknown));
                relation.unknowns.iter().filter(|_| *taken).for_each(|&unknown| related.add(unknown));
            }
        }
        if related.members.iter().any(|unknown| unknown.sort().is_array()) {
            let cells: Vec<Expr> = self.ranges.keys().copied().filter(|&cell| related.touches(cell)).collect();
            for cell in cells {
                related.add(cell);
            }
        }
        let range = |&unknown: &Expr| Some((unknown, self.ranges.get(&unknown)?.clone()));
        let relations = self.relations.iter().zip(taken).filter(|(_, taken)| *taken);
        Slice {
            ranges: related.members.iter().filter_map(range).collect(),
            relations: relations.map(|(relation, _)| relation.clone()).collect(),
            unknowns: related.members.into_iter().collect(),
        }
    }

    /// Forgets all but the slice. The sample keeps the values that the forgotten constraints asked for.
    pub fn keep(&mut self, slice: &Slice) {
        if slice.relations.len() < self.relations.len() {
            self.relations = List::new();
            slice.relations.iter().rev().for_each(|relation| self.relations.push_front_mut(relation.clone()));
        }
        if slice.ranges.len() < self.ranges.size() {
            self.ranges = slice.ranges.iter().cloned().collect();
        }
    }
}

/// A set of unknowns, in which an array touches each of its cells.
#[derive(Default)]
struct Related {
    members: IndexSet<Expr, FxBuildHasher>,
    arrays_of_cells: FxHashSet<Expr>,
}

impl Related {
    fn add(&mut self, unknown: Expr) {
        self.members.insert(unknown);
        self.arrays_of_cells.extend(array_of(unknown));
    }

    fn touches(&self, unknown: Expr) -> bool {
        self.members.contains(&unknown)
            || self.arrays_of_cells.contains(&unknown)
            || array_of(unknown).is_some_and(|array| self.members.contains(&array))
    }
}

fn array_of(unknown: Expr) -> Option<Expr> {
    if let Kind::Select(array, _) = unknown.kind() { Some(array) } else { None }
}

pub fn unknowns(expr: Expr) -> Vec<Expr> {
    let mut found = Vec::new();
    expr.visit(|part| {
        found.extend(is_unknown(part).then_some(part));
        !is_unknown(part) && !part.is_closed()
    });
    found
}
