//! Bit-vector terms read as numbers.

use cverify_analysis::intervals::Interval;
use cverify_model::expr::{mask, signed};
use cverify_model::{BinaryOp, Expr, Kind, Notation, Sort, System, VarId};
use cverify_smt::Solution;
use indexmap::IndexSet;

use crate::tuning::invariants::LARGEST_GUESS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quantity {
    pub term: Expr,
    pub is_signed: bool,
}

impl Quantity {
    /// `None` unless the term is a small function of the state whose values fit an `i128` with room to spare.
    pub fn new(term: Expr, is_signed: bool) -> Option<Quantity> {
        let is_fit = !term.sort().is_array() && term.width() <= 64 && is_guessable(term);
        is_fit.then(|| Quantity { term: if term.sort() == Sort::Bool { term.to_bits(1) } else { term }, is_signed })
    }

    pub fn of_variable(system: &System, variable: VarId) -> Option<Quantity> {
        Quantity::new(system.var(variable), system.variables[variable].notation == Notation::Signed)
    }

    /// The two sides of a comparison, read as it reads them; for an equation, the distances between them.
    pub fn compared_by(comparison: Expr) -> impl Iterator<Item = Quantity> {
        let sides = match comparison.kind() {
            Kind::Binary(BinaryOp::Eq, left, right) => vec![(left - right, false), (right - left, false)],
            Kind::Binary(op, left, right) => vec![(left, op == BinaryOp::Slt), (right, op == BinaryOp::Slt)],
            _ => Vec::new(),
        };
        sides.into_iter().filter_map(|(term, is_signed)| Quantity::new(term, is_signed))
    }

    pub fn read(self, bits: u128) -> i128 {
        let bits = bits & mask(self.term.width());
        if self.is_signed { signed(bits, self.term.width()) } else { bits as i128 }
    }

    /// The number that `term`, a form of this quantity's, is in a solution.
    pub fn in_solution(self, term: Expr, solution: &Solution) -> i128 {
        self.read(solution.scalar(term))
    }

    pub fn extremes(self) -> Interval {
        Interval::of_type(self.term.width(), self.is_signed)
    }

    pub fn less(self, left: Expr, right: Expr) -> Expr {
        if self.is_signed { left.slt(right) } else { left.ult(right) }
    }

    pub fn between(self, Interval { low, high }: Interval) -> Expr {
        let constant = |value: i128| Expr::bits(value as u128, self.term.width());
        if low == high {
            return self.term.equals(constant(low));
        }
        (!self.less(self.term, constant(low))).and(!self.less(constant(high), self.term))
    }

    pub fn is_negative(self) -> Expr {
        self.less(self.term, Expr::zero(self.term.sort()))
    }

    pub fn resized(self, width: u32) -> Expr {
        self.term.resize(width, self.is_signed)
    }

    pub fn less_than(self, other: Quantity) -> Expr {
        if (self.term.sort(), self.is_signed) == (other.term.sort(), other.is_signed) {
            return self.less(self.term, other.term);
        }
        let width = self.term.width().max(other.term.width()) + 1;
        self.resized(width).slt(other.resized(width))
    }

    /// The constant of the same type, if it has one with this value.
    pub fn constant(self, value: i128) -> Option<Quantity> {
        let bits = value as u128 & mask(self.term.width());
        (self.read(bits) == value).then(|| Quantity { term: Expr::bits(bits, self.term.width()), ..self })
    }
}

/// Whether it is a small function of the state.
pub fn is_guessable(term: Expr) -> bool {
    term.has_variables() && !term.has_symbols() && term.size() <= LARGEST_GUESS
}

/// The comparisons inside the expressions, outermost first.
pub fn comparisons(expressions: impl IntoIterator<Item = Expr>) -> IndexSet<Expr> {
    let (mut found, mut seen) = (IndexSet::new(), rustc_hash::FxHashSet::default());
    for expr in expressions {
        expr.visit(|part| {
            if let Kind::Binary(op, left, _) = part.kind() {
                found.extend((op.is_comparison() && matches!(left.sort(), Sort::Bits(_))).then_some(part));
            }
            seen.insert(part)
        });
    }
    found
}
