//! Enumerates the values of terms without a solver, where each leaf is a boolean or is only compared with constants.
//! The constants then cut a leaf's range into a few intervals, and one value stands for each.

use std::collections::BTreeSet;

use cverify_model::expr::{Substitution, mask};
use cverify_model::{Expr, Kind, Sort};
use indexmap::{IndexMap, IndexSet};

const MOST_LEAVES: usize = 16;
const MOST_CASES: usize = 400;

/// Every valuation of the terms under the condition, or `None` if this method does not suit.
pub fn valuations(condition: Expr, terms: &[Expr]) -> Option<Vec<Vec<u128>>> {
    let whole: Vec<Expr> = [condition].into_iter().chain(terms.iter().copied()).collect();
    let representatives = representatives(&whole)?;
    let mut cases = IndexSet::from([whole]);
    let mut rows = Vec::new();
    let mut next = 0;
    while let Some(case) = cases.get_index(next).cloned() {
        next += 1;
        let Some(open) = case.iter().find(|expr| expr.as_const().is_none()) else {
            rows.push(case[1..].iter().filter_map(|value| value.as_const()).collect());
            if terms.is_empty() {
                break;
            }
            continue;
        };
        let leaf = first_leaf(*open)?;
        for &value in representatives.get(&leaf)? {
            let value = Expr::constant(value, leaf.sort());
            let mut choose = Substitution::new(|other| (other == leaf).then_some(value));
            if !choose.apply(case[0]).is_false() {
                cases.insert(case.iter().map(|&expr| choose.apply(expr)).collect());
            }
        }
        if cases.len() > MOST_CASES {
            return None;
        }
    }
    Some(rows)
}

/// The leftmost one, which is the first that the program tests.
fn first_leaf(mut expr: Expr) -> Option<Expr> {
    while !expr.is_free_leaf() {
        expr = expr.kind().operands().find(|operand| !operand.is_closed())?;
    }
    Some(expr)
}

fn representatives(expressions: &[Expr]) -> Option<IndexMap<Expr, BTreeSet<u128>>> {
    let mut values: IndexMap<Expr, BTreeSet<u128>> = IndexMap::new();
    let mut seen = IndexSet::new();
    let mut pending = expressions.to_vec();
    while let Some(expr) = pending.pop() {
        if expr.is_closed() || !seen.insert(expr) {
            continue;
        }
        if let Some((leaf, constant)) = comparison(expr) {
            let width = leaf.width();
            let lowest_of_intervals = [0, 1 << (width - 1), constant, constant.wrapping_add(1) & mask(width)];
            values.entry(leaf).or_default().extend(lowest_of_intervals);
        } else if !expr.is_free_leaf() {
            pending.extend(expr.kind().operands());
        } else if expr.sort().width() == 1 && !expr.sort().is_array() {
            values.entry(expr).or_default().extend([0, 1]);
        } else {
            return None;
        }
    }
    (values.len() <= MOST_LEAVES).then_some(values)
}

fn comparison(expr: Expr) -> Option<(Expr, u128)> {
    let Kind::Binary(op, left, right) = expr.kind() else { return None };
    let (leaf, constant) = if left.is_closed() { (right, left) } else { (left, right) };
    let compares = op.is_comparison() && leaf.is_free_leaf() && matches!(leaf.sort(), Sort::Bits(_));
    constant.as_const().filter(|_| compares).map(|constant| (leaf, constant))
}
