//! The terms that an abstraction keeps.

use std::collections::BTreeMap;

use cverify_model::{Expr, Kind, Sort};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use crate::tuning::{MOST_SPLITS, PLACES_TO_SPREAD};

/// A term is a predicate, or a bit-vector variable of at most 64 bits whose value is tracked while it is a constant.
#[derive(Clone, Debug, Default)]
pub struct Precision {
    everywhere: IndexSet<Expr>,
    local: BTreeMap<usize, IndexSet<Expr>>,
    /// Each term, with the number of places that it was added to.
    all: IndexMap<Expr, usize>,
}

impl Precision {
    /// Adds a term at one place, or everywhere, and says whether it is new there.
    pub fn add(&mut self, place: Option<usize>, term: Expr) -> bool {
        if self.everywhere.contains(&term) {
            return false;
        }
        let places = self.all.entry(term).or_default();
        if let Some(place) = place {
            if !self.local.entry(place).or_default().insert(term) {
                return false;
            }
            *places += 1;
            if *places < PLACES_TO_SPREAD {
                return true;
            }
        }
        self.local.values_mut().for_each(|terms| _ = terms.shift_remove(&term));
        self.everywhere.insert(term)
    }

    pub fn remove(&mut self, term: Expr) {
        self.all.shift_remove(&term);
        self.local.values_mut().chain([&mut self.everywhere]).for_each(|terms| _ = terms.shift_remove(&term));
    }

    /// Whether the term is kept at some place.
    pub fn contains(&self, term: Expr) -> bool {
        self.all.contains_key(&term)
    }

    pub fn at(&self, place: usize) -> impl Iterator<Item = Expr> + '_ {
        self.everywhere.iter().chain(self.local.get(&place).into_iter().flatten()).copied()
    }

    /// In the order in which they were first added.
    pub fn terms(&self) -> impl Iterator<Item = Expr> + '_ {
        self.all.keys().copied()
    }
}

/// The comparisons that decide a condition, with the choices inside them split into cases.
pub fn predicates_in(condition: Expr) -> Vec<Expr> {
    let mut predicates = IndexSet::new();
    for atom in condition.atoms() {
        let mut cases = IndexSet::from([atom]);
        let mut plain = Vec::new();
        let mut next = 0;
        while let Some(&case) = cases.get_index(next).filter(|_| next < MOST_SPLITS) {
            next += 1;
            match split_choice(case) {
                Some(split) => cases.extend(split.into_iter().flat_map(Expr::atoms)),
                None => plain.push(case),
            }
        }
        predicates.extend(if next == cases.len() { plain } else { vec![atom] });
    }
    predicates.into_iter().collect()
}

/// The condition of the first choice in a comparison, and the comparison in either case.
pub(crate) fn split_choice(atom: Expr) -> Option<[Expr; 3]> {
    let mut found = None;
    atom.visit(|part| {
        found = found.or(match (part.kind(), part.sort()) {
            (Kind::Ite(condition, then, otherwise), _) => Some((part, condition, then, otherwise)),
            (Kind::Select(array, index), Sort::Bits(_)) => match array.kind() {
                Kind::Store(before, at, element) => Some((part, at.equals(index), element, before.select(index))),
                _ => None,
            },
            _ => None,
        });
        found.is_none()
    });
    let (choice, condition, then, otherwise) = found?;
    let with = |case| {
        let rule = |part: Expr| (part.size() < choice.size()).then_some(part);
        replace(atom, &mut FxHashMap::from_iter([(choice, case)]), &rule)
    };
    Some([condition, with(then), with(otherwise)])
}

/// Replaces the outermost parts for which `done` or the rule has an expression.
pub(crate) fn replace(expr: Expr, done: &mut FxHashMap<Expr, Expr>, rule: &impl Fn(Expr) -> Option<Expr>) -> Expr {
    if let Some(&result) = done.get(&expr) {
        return result;
    }
    let result = rule(expr).unwrap_or_else(|| expr.map_operands(|operand| replace(operand, done, rule)));
    done.insert(expr, result);
    result
}
