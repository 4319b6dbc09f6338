//! The exact solutions of conditions that compare one unknown with constants, which are most of a path's conditions.

use cverify_model::expr::mask;
use cverify_model::{BinaryOp, Expr, Kind, Sort};
use smallvec::SmallVec;

/// A set of unsigned values: inclusive intervals, ascending, that neither touch nor overlap.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ranges(SmallVec<[(u128, u128); 2]>);

impl Ranges {
    fn new(intervals: impl IntoIterator<Item = (u128, u128)>) -> Ranges {
        let mut sorted: SmallVec<[_; 4]> = intervals.into_iter().filter(|(low, high)| low <= high).collect();
        sorted.sort_unstable();
        let mut merged = SmallVec::new();
        for (low, high) in sorted {
            match merged.last_mut() {
                Some((_, end)) if low.saturating_sub(1) <= *end => *end = high.max(*end),
                _ => merged.push((low, high)),
            }
        }
        Ranges(merged)
    }

    pub fn all(width: u32) -> Ranges {
        Ranges::new([(0, mask(width))])
    }

    pub fn intervals(&self) -> impl Iterator<Item = (u128, u128)> + Clone + '_ {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn only_value(&self) -> Option<u128> {
        if let [(low, high)] = self.0[..] { (low == high).then_some(low) } else { None }
    }

    pub fn contains(&self, value: u128) -> bool {
        self.intervals().any(|(low, high)| (low..=high).contains(&value))
    }

    pub fn intersect(&self, other: &Ranges) -> Ranges {
        Ranges::new(self.intervals().flat_map(|(a, b)| other.intervals().map(move |(c, d)| (a.max(c), b.min(d)))))
    }

    fn complement(&self, width: u32) -> Ranges {
        let without = |(low, high): (u128, u128)| {
            let below = low.checked_sub(1).map(|end| (0, end));
            Ranges::new(below.into_iter().chain(high.checked_add(1).map(|start| (start, mask(width)))))
        };
        self.intervals().fold(Ranges::all(width), |rest, interval| rest.intersect(&without(interval)))
    }

    /// Each value plus `offset`, wrapping.
    fn shift(&self, offset: u128, width: u32) -> Ranges {
        let moved = |value: u128| value.wrapping_add(offset) & mask(width);
        Ranges::new(self.intervals().flat_map(|(low, high)| match (moved(low), moved(high)) {
            (low, high) if low <= high => [(low, high), (1, 0)],
            (low, high) => [(low, mask(width)), (0, high)],
        }))
    }

    fn invert_bits(&self, width: u32) -> Ranges {
        Ranges::new(self.intervals().map(|(low, high)| (mask(width) - high, mask(width) - low)))
    }

    /// That the unknown has one of the values.
    pub fn to_expr(&self, unknown: Expr) -> Expr {
        if unknown.sort() == Sort::Bool {
            return unknown.ite(Expr::bool(self.contains(1)), Expr::bool(self.contains(0)));
        }
        let bits = |value| Expr::constant(value, unknown.sort());
        Expr::any(self.intervals().map(|(low, high)| match low == high {
            true => unknown.equals(bits(low)),
            false => bits(low).ule(unknown).and(unknown.ule(bits(high))),
        }))
    }
}

/// A symbol, or a fixed cell of an array symbol.
pub fn is_unknown(expr: Expr) -> bool {
    match expr.kind() {
        Kind::Select(array, index) => array.is_free_leaf() && index.as_const().is_some(),
        _ => expr.is_free_leaf(),
    }
}

/// The one unknown of the condition and its values that make it true, if it has such a shape.
pub fn solutions(condition: Expr) -> Option<(Expr, Ranges)> {
    preimage(condition, Ranges::new([(1, 1)]))
}

/// The values of the term's one unknown that give the term one of `values`.
fn preimage(term: Expr, values: Ranges) -> Option<(Expr, Ranges)> {
    let width = term.width();
    match term.kind() {
        _ if is_unknown(term) => Some((term, values)),
        Kind::Not(of) => preimage(of, values.invert_bits(width)),
        Kind::ZeroExtend(of) => preimage(of, values.intersect(&Ranges::all(of.width()))),
        Kind::SignExtend(of) => {
            let half = 1 << (of.width() - 1);
            let from_zero = values.shift(half, width).intersect(&Ranges::all(of.width()));
            preimage(of, from_zero.shift(half, of.width()))
        }
        Kind::Binary(BinaryOp::Add, base, offset) => {
            preimage(base, values.shift(offset.as_const()?.wrapping_neg(), width))
        }
        Kind::Binary(BinaryOp::Sub, from, of) => {
            preimage(of, values.invert_bits(width).shift(from.as_const()?.wrapping_add(1), width))
        }
        Kind::Binary(op, left, right) if term.sort() == Sort::Bool && !left.sort().is_array() => {
            let truth = values.only_value()?;
            let (unknown, when_true) = where_true(op, left, right)?;
            Some((unknown, if truth == 1 { when_true } else { when_true.complement(unknown.width()) }))
        }
        _ => None,
    }
}

fn where_true(op: BinaryOp, left: Expr, right: Expr) -> Option<(Expr, Ranges)> {
    let width = left.width();
    // Signed order is unsigned order after adding half the range.
    let bias = if op == BinaryOp::Slt { 1 << (width - 1) } else { 0 };
    let at_least = |value: u128| Ranges::new([(value ^ bias, mask(width))]).shift(bias, width);
    let at_most = |value: u128| Ranges::new([(0, value ^ bias)]).shift(bias, width);
    match (op, left.as_const(), right.as_const()) {
        (BinaryOp::Eq, _, Some(value)) => preimage(left, Ranges::new([(value, value)])),
        (BinaryOp::Ult | BinaryOp::Slt, _, Some(limit)) => preimage(left, at_least(limit).complement(width)),
        (BinaryOp::Ult | BinaryOp::Slt, Some(limit), _) => preimage(right, at_most(limit).complement(width)),
        (BinaryOp::And | BinaryOp::Or, ..) if left.size().saturating_add(right.size()) < 200 => {
            let (unknown, first) = solutions(left)?;
            let (_, second) = solutions(right).filter(|(other, _)| *other == unknown)?;
            let either = || Ranges::new(first.intervals().chain(second.intervals()));
            Some((unknown, if op == BinaryOp::And { first.intersect(&second) } else { either() }))
        }
        _ => None,
    }
}
