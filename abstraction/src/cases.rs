//! Enumerates the values of terms without a solver, where each leaf is a boolean or is only compared with constants.
//! The constants then cut a leaf's range into a few intervals, and one value stands for each.

use cverify_analysis::classes::Survey;
use cverify_model::Expr;
use cverify_model::expr::Substitution;
use indexmap::IndexSet;

use crate::tuning::{MOST_CASES, MOST_LEAVES};

/// Every valuation of the terms under the condition, or `None` if this method does not suit.
pub fn valuations(condition: Expr, terms: &[Expr]) -> Option<Vec<Vec<u128>>> {
    let whole: Vec<Expr> = [condition].into_iter().chain(terms.iter().copied()).collect();
    let representatives = Survey::of(&whole).representatives().filter(|leaves| leaves.len() <= MOST_LEAVES)?;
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
            let value = Expr::constant(value.into(), leaf.sort());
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
