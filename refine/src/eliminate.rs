//! Guesses what a conjunction says without its inputs: by solving equations for them, or else by putting in the
//! bounds that comparisons give them (Loos and Weispfenning's virtual substitution).

use cverify_abstraction::predicates_in;
use cverify_model::{BinaryOp, Expr, Kind};

use crate::tuning::predicates::{MOST_BOUNDS, MOST_CONDITIONS};

pub fn eliminate_inputs(conditions: Vec<Expr>) -> Vec<Expr> {
    let (mut open, mut done): (Vec<Expr>, Vec<Expr>) =
        conditions.into_iter().flat_map(Expr::conjuncts).partition(|condition| condition.has_inputs());
    let inputs: Vec<Expr> = Expr::all(open.clone()).leaves().into_iter().filter(|leaf| leaf.has_inputs()).collect();
    for solves_only in [true, false] {
        for &input in &inputs {
            let values = match open.iter().find_map(|&condition| definition(input, condition)) {
                Some(value) => vec![value],
                None if solves_only || open.len() > MOST_CONDITIONS => continue,
                None => bounds(input, &open),
            };
            let put_in = |value: Expr, condition: Expr| condition.substitute(|leaf| (leaf == input).then_some(value));
            if !values.is_empty() {
                open = values.iter().flat_map(|&value| open.iter().map(move |&it| put_in(value, it))).collect();
            }
        }
    }
    for condition in open {
        let parts = if condition.has_inputs() { predicates_in(condition) } else { vec![condition] };
        done.extend(parts.into_iter().filter(|part| !part.has_inputs()));
    }
    done
}

/// The value that an equation gives to a leaf.
fn definition(leaf: Expr, equation: Expr) -> Option<Expr> {
    let Kind::Binary(BinaryOp::Eq, left, right) = equation.kind() else { return None };
    isolate(leaf, left, right).or_else(|| isolate(leaf, right, left))
}

/// The value of the leaf for which `side`, where it occurs once, equals `other`.
fn isolate(leaf: Expr, side: Expr, other: Expr) -> Option<Expr> {
    let mentions = |expr: Expr| expr.leaves().contains(&leaf);
    match side.kind() {
        _ if side == leaf => (!mentions(other)).then_some(other),
        Kind::Binary(BinaryOp::Add, left, right) if mentions(left) => isolate(leaf, left, other - right),
        Kind::Binary(BinaryOp::Add, left, right) => isolate(leaf, right, other - left),
        Kind::Binary(BinaryOp::Sub, left, right) if mentions(left) => isolate(leaf, left, other + right),
        Kind::Binary(BinaryOp::Sub, left, right) => isolate(leaf, right, left - other),
        Kind::ZeroExtend(of) | Kind::SignExtend(of) => isolate(leaf, of, other.extract(0, of.width())),
        _ => None,
    }
}

/// The least values that the conditions allow the leaf, or the greatest if they set no lower bound.
fn bounds(leaf: Expr, conditions: &[Expr]) -> Vec<Expr> {
    let (mut lower, mut upper) = (Vec::new(), Vec::new());
    for &condition in conditions {
        let (less, greater, gap) = match (condition.kind(), (!condition).kind()) {
            (Kind::Binary(BinaryOp::Ult | BinaryOp::Slt, less, greater), _) => (less, greater, 1),
            (_, Kind::Binary(BinaryOp::Ult | BinaryOp::Slt, greater, less)) => (less, greater, 0),
            _ => continue,
        };
        let gap = Expr::bits(gap, less.width());
        lower.extend(isolate(leaf, greater, less + gap));
        upper.extend(isolate(leaf, less, greater - gap));
    }
    let mut values = if lower.is_empty() { upper } else { lower };
    values.truncate(MOST_BOUNDS);
    values
}
