//! Splits expressions into groups that share no leaf, which can then be solved apart.

use std::collections::hash_map::Entry;

use cverify_model::Expr;
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The positions of each group's members, in ascending order.
pub fn independent_groups(expressions: &[Expr]) -> Vec<Vec<usize>> {
    let mut sets = UnionFind::new(expressions.len());
    let mut first_user = FxHashMap::default();
    let mut pending = Vec::new();
    for (position, &expr) in expressions.iter().enumerate() {
        pending.push(expr);
        while let Some(part) = pending.pop() {
            match first_user.entry(part) {
                _ if part.is_closed() => {}
                Entry::Occupied(user) => _ = sets.union(*user.get(), position),
                Entry::Vacant(user) => {
                    user.insert(position);
                    pending.extend(part.kind().operands());
                }
            }
        }
    }
    let mut groups: IndexMap<usize, Vec<usize>, FxBuildHasher> = IndexMap::default();
    (0..expressions.len()).for_each(|position| groups.entry(sets.find_mut(position)).or_default().push(position));
    groups.into_values().collect()
}
