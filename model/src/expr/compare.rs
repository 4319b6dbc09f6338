//! Constructors for comparisons. Only `==` and `<` are nodes; the others are their negations.

use super::{BinaryOp, Expr, Kind, Sort, mask, signed};

impl Expr {
    pub fn equals(self, other: Expr) -> Expr {
        Expr::binary(BinaryOp::Eq, self, other)
    }

    pub fn ult(self, other: Expr) -> Expr {
        Expr::binary(BinaryOp::Ult, self, other)
    }

    pub fn ule(self, other: Expr) -> Expr {
        !other.ult(self)
    }

    pub fn slt(self, other: Expr) -> Expr {
        Expr::binary(BinaryOp::Slt, self, other)
    }

    pub fn sle(self, other: Expr) -> Expr {
        !other.slt(self)
    }

    /// Whether two bit-vectors differ whatever their leaves are. Builds nothing.
    pub fn surely_differs(self, other: Expr) -> bool {
        let ((base, offset), (other_base, other_offset)) = (self.split_offset(), other.split_offset());
        match (self.kind(), other.kind()) {
            (Kind::Const(a), Kind::Const(b)) => a != b,
            _ if base == other_base => offset != other_offset,
            (Kind::Binary(BinaryOp::Concat, a, b), Kind::Binary(BinaryOp::Concat, c, d)) if b.sort() == d.sort() => {
                a.surely_differs(c) || b.surely_differs(d)
            }
            (Kind::Binary(BinaryOp::Concat, upper, lower), Kind::Const(value))
            | (Kind::Const(value), Kind::Binary(BinaryOp::Concat, upper, lower)) => {
                upper.as_const().is_some_and(|upper| upper != value >> lower.width())
                    || lower.as_const().is_some_and(|low| low != value & mask(lower.width()))
            }
            (Kind::ZeroExtend(a), Kind::ZeroExtend(b)) | (Kind::SignExtend(a), Kind::SignExtend(b)) => {
                a.sort() == b.sort() && a.surely_differs(b)
            }
            _ => false,
        }
    }

    /// Bounds on the signed value that follow from the outermost operation.
    fn signed_range(self) -> (i128, i128) {
        let of_width = |width: u32| (signed(1 << (width - 1), width), (mask(width) >> 1) as i128);
        match self.kind() {
            Kind::Const(value) => (signed(value, self.width()), signed(value, self.width())),
            Kind::ZeroExtend(of) => (0, mask(of.width()) as i128),
            Kind::SignExtend(of) => of_width(of.width()),
            _ => of_width(self.width()),
        }
    }

    /// Bounds on the unsigned value that follow from the outermost operation.
    fn unsigned_range(self) -> (u128, u128) {
        match self.kind() {
            Kind::Const(value) => (value, value),
            Kind::ZeroExtend(of) => (0, of.unsigned_range().1),
            Kind::Binary(BinaryOp::And, _, bits) => (0, bits.as_const().unwrap_or(mask(self.width()))),
            Kind::Binary(BinaryOp::URem, _, divisor) => {
                (0, divisor.as_const().and_then(|divisor| divisor.checked_sub(1)).unwrap_or(mask(self.width())))
            }
            _ => (0, mask(self.width())),
        }
    }
}

pub(super) fn simplify(op: BinaryOp, left: Expr, right: Expr) -> Option<Expr> {
    if left == right {
        return Some(Expr::bool(op == BinaryOp::Eq));
    }
    match op {
        BinaryOp::Eq => simplify_equality(left, right),
        BinaryOp::Ult => decide_by_ranges(left.unsigned_range(), right.unsigned_range()),
        _ => decide_by_ranges(left.signed_range(), right.signed_range()),
    }
}

fn decide_by_ranges<T: Ord>(left: (T, T), right: (T, T)) -> Option<Expr> {
    (left.1 < right.0 || left.0 >= right.1).then(|| Expr::bool(left.1 < right.0))
}

fn simplify_equality(left: Expr, right: Expr) -> Option<Expr> {
    use BinaryOp::*;
    let ((left_base, left_offset), (right_base, right_offset)) = (left.split_offset(), right.split_offset());
    Some(match (left.kind(), right.kind()) {
        (_, Kind::Const(value)) if left.sort() == Sort::Bool => {
            if value == 1 {
                left
            } else {
                !left
            }
        }
        _ if left.surely_differs(right) => Expr::bool(false),
        (_, Kind::Const(value)) if value > left.unsigned_range().1 => Expr::bool(false),
        (_, Kind::Const(_)) if left_offset != 0 => left_base.equals(right - Expr::bits(left_offset, left.width())),
        _ if left_offset != 0 && left_offset == right_offset => left_base.equals(right_base),
        (Kind::Binary(Sub | Xor, a, b), Kind::Const(0)) | (Kind::Not(a), Kind::Not(b)) => a.equals(b),
        (Kind::ZeroExtend(of), Kind::Const(_)) => of.equals(right.extract(0, of.width())),
        (Kind::SignExtend(of), Kind::Const(_)) => {
            let narrow = right.extract(0, of.width());
            of.equals(narrow).and(narrow.sign_extend(left.width()).equals(right))
        }
        (Kind::ZeroExtend(a), Kind::ZeroExtend(b)) | (Kind::SignExtend(a), Kind::SignExtend(b))
            if a.sort() == b.sort() =>
        {
            a.equals(b)
        }
        (Kind::Binary(Concat, a, b), Kind::Binary(Concat, c, d)) if b.sort() == d.sort() => {
            a.equals(c).and(b.equals(d))
        }
        (Kind::Binary(Concat, upper, lower), Kind::Const(_)) => {
            upper.equals(right.extract(lower.width(), upper.width())).and(lower.equals(right.extract(0, lower.width())))
        }
        (Kind::Ite(a, ..), Kind::Ite(b, ..)) if left == a.to_bits(left.width()) && right == b.to_bits(left.width()) => {
            a.equals(b)
        }
        // One node for `a == b` and `b == a`.
        _ if right < left && right.as_const().is_none() => Expr::intern(Kind::Binary(Eq, right, left), Sort::Bool),
        _ => return None,
    })
}
