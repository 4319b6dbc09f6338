//! Abstract states of the data, and sets of them.

use cverify_model::Expr;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

/// A value for each of a list of terms; `None` is any value.
pub type Cube = Vec<Option<u64>>;

/// The terms to which the cube gives values, with those values.
pub fn facts_of<'a>(terms: &'a [Expr], cube: &'a [Option<u64>]) -> impl Iterator<Item = (Expr, u64)> + 'a {
    terms.iter().zip(cube).filter_map(|(&term, &value)| Some((term, value?)))
}

/// That each term has its value.
pub fn condition_of(facts: impl IntoIterator<Item = (Expr, u64)>) -> Expr {
    Expr::all(facts.into_iter().map(|(term, value)| term.equals(Expr::constant(value.into(), term.sort()))))
}

/// A union of cubes over one list of terms. They are grouped by the terms that they know, so that testing whether a
/// cube is covered takes one look-up a group.
#[derive(Clone, Default)]
pub struct Cubes {
    groups: IndexMap<Vec<usize>, IndexSet<Vec<u64>, FxBuildHasher>, FxBuildHasher>,
}

impl Cubes {
    /// Adds the cube unless a member covers it, and says whether it did.
    pub fn insert(&mut self, cube: &[Option<u64>]) -> bool {
        let covers = |(known, members): (&Vec<usize>, &IndexSet<Vec<u64>, FxBuildHasher>)| {
            known.iter().map(|&at| cube[at]).collect::<Option<Vec<u64>>>().is_some_and(|part| members.contains(&part))
        };
        if self.groups.iter().any(covers) {
            return false;
        }
        let known = (0..cube.len()).filter(|&at| cube[at].is_some()).collect();
        self.groups.entry(known).or_default().insert(cube.iter().flatten().copied().collect())
    }

    /// The union as a decision tree, so that substituting values into it visits little of it.
    pub fn condition(&self, terms: &[Expr]) -> Expr {
        Expr::any(self.groups.iter().map(|(known, members)| {
            let terms: Vec<Expr> = known.iter().map(|&at| terms[at]).collect();
            let mut members: Vec<&[u64]> = members.iter().map(Vec::as_slice).collect();
            members.sort_unstable();
            decision_tree(&terms, &members, 0)
        }))
    }
}

/// `members` are sorted and agree on the terms before `depth`.
fn decision_tree(terms: &[Expr], members: &[&[u64]], depth: usize) -> Expr {
    let (first, last) = (members[0], members[members.len() - 1]);
    let fork = (depth..terms.len()).find(|&at| first[at] != last[at]).unwrap_or(terms.len());
    let agreed = condition_of((depth..fork).map(|at| (terms[at], first[at])));
    if fork == terms.len() {
        return agreed;
    }
    let branches = members.chunk_by(|one, other| one[fork] == other[fork]);
    agreed.and(Expr::any(branches.map(|branch| decision_tree(terms, branch, fork))))
}
