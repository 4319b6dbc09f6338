//! Constructors for binary operations. A constant operand of a commutative operation stands on the right.

use std::ops::{Add, Mul, Neg, Sub};

use super::{BinaryOp, Expr, Kind, MAX_WIDTH, Sort, mask};

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, BinaryOp::Eq | BinaryOp::Ult | BinaryOp::Slt)
    }

    pub fn is_commutative(self) -> bool {
        self == BinaryOp::Eq || (self != BinaryOp::Sub && self.keeps_low_bits())
    }

    pub(super) fn keeps_low_bits(self) -> bool {
        matches!(self, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul)
    }
}

impl Expr {
    pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
        let sort = match op {
            BinaryOp::Concat => Sort::Bits(left.width() + right.width()),
            _ if op.is_comparison() => Sort::Bool,
            _ => left.sort(),
        };
        debug_assert!(op == BinaryOp::Concat || left.sort() == right.sort(), "{op:?}({left:?}, {right:?})");
        debug_assert!(sort.width() <= MAX_WIDTH);
        let (left, right) = match (left.as_const(), right.as_const()) {
            (Some(a), Some(b)) => return Expr::constant(op.apply(a, b, right.width()), sort),
            (Some(_), None) if op.is_commutative() => (right, left),
            _ => (left, right),
        };
        let simpler = match (left.kind(), right.kind()) {
            (Kind::Ite(condition, then, otherwise), Kind::Const(_)) if left.is_small_choice() => {
                Some(condition.ite(Expr::binary(op, then, right), Expr::binary(op, otherwise, right)))
            }
            (Kind::Const(_), Kind::Ite(condition, then, otherwise)) if right.is_small_choice() => {
                Some(condition.ite(Expr::binary(op, left, then), Expr::binary(op, left, otherwise)))
            }
            _ if op.is_comparison() => super::compare::simplify(op, left, right),
            _ if op == BinaryOp::Concat => simplify_concat(left, right),
            (_, Kind::Const(constant)) => simplify_with_constant(op, left, constant),
            _ => simplify(op, left, right),
        };
        simpler.unwrap_or_else(|| Expr::intern(Kind::Binary(op, left, right), sort))
    }

    /// Splits `base + constant`; the constant is 0 for any other expression.
    pub fn split_offset(self) -> (Expr, u128) {
        match self.kind() {
            Kind::Binary(BinaryOp::Add, base, offset) => offset.as_const().map_or((self, 0), |offset| (base, offset)),
            _ => (self, 0),
        }
    }
}

fn simplify_with_constant(op: BinaryOp, left: Expr, constant: u128) -> Option<Expr> {
    use BinaryOp::*;
    let (sort, width) = (left.sort(), left.width());
    let of_sort = |value| Expr::constant(value, sort);
    Some(match (op, left.kind()) {
        (Or | Xor | Add | Sub | Shl | LShr | AShr, _) if constant == 0 => left,
        (And | Mul, _) if constant == 0 => of_sort(0),
        (Mul | UDiv | SDiv, _) if constant == 1 => left,
        (URem | SRem, _) if constant == 1 => of_sort(0),
        (And, _) if constant == mask(width) => left,
        (Or, _) if constant == mask(width) => of_sort(constant),
        (Xor, _) if constant == mask(width) => !left,
        (Shl | LShr, _) if constant >= u128::from(width) => of_sort(0),
        (Sub, _) => left + of_sort(constant.wrapping_neg()),
        (_, Kind::Binary(inner, base, first)) if inner == op && op.is_commutative() && first.as_const().is_some() => {
            Expr::binary(op, base, Expr::binary(op, first, of_sort(constant)))
        }
        (Mul, Kind::Binary(Add, base, offset)) if offset.as_const().is_some() => {
            base * of_sort(constant) + offset * of_sort(constant)
        }
        _ => return None,
    })
}

fn simplify(op: BinaryOp, left: Expr, right: Expr) -> Option<Expr> {
    use BinaryOp::*;
    let sort = left.sort();
    let opposite = left.kind() == Kind::Not(right) || right.kind() == Kind::Not(left);
    let ((left_base, left_offset), (right_base, right_offset)) = (left.split_offset(), right.split_offset());
    Some(match (op, left.kind(), right.kind()) {
        (And | Or, ..) if left == right => left,
        (Xor | Sub, ..) if left == right => Expr::zero(sort),
        (And, ..) if opposite => Expr::zero(sort),
        (Or | Xor, ..) if opposite => !Expr::zero(sort),
        (And | Or, Kind::Binary(inner, a, b), _) if inner == op && (a == right || b == right) => left,
        // The two arms of a branch meet again.
        (Or, Kind::Binary(And, a, b), Kind::Binary(And, c, d)) if a == c && b == !d => a,
        (Add | Sub, ..) if left_offset != 0 || right_offset != 0 => {
            Expr::binary(op, left_base, right_base)
                + Expr::constant(op.apply(left_offset, right_offset, left.width()), sort)
        }
        (Sub, Kind::Binary(Add, a, b), _) if b == right => a,
        (Sub, Kind::Binary(Add, a, b), _) if a == right => b,
        (Add, Kind::Binary(Sub, a, b), _) if b == right => a,
        (Shl | LShr | AShr, Kind::Const(0), _) => left,
        _ => return None,
    })
}

fn simplify_concat(upper: Expr, lower: Expr) -> Option<Expr> {
    let width = upper.width() + lower.width();
    match (upper.kind(), lower.kind()) {
        (Kind::Const(0), _) => Some(lower.zero_extend(width)),
        (Kind::Extract(whole, high), Kind::Extract(same, low)) if whole == same && high == low + lower.width() => {
            Some(whole.extract(low, width))
        }
        _ => None,
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Expr {
            type Output = Expr;

            fn $method(self, other: Expr) -> Expr {
                Expr::binary(BinaryOp::$operator, self, other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul);

impl Neg for Expr {
    type Output = Expr;

    fn neg(self) -> Expr {
        Expr::zero(self.sort()) - self
    }
}
