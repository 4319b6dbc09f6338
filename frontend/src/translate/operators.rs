//! The IR's integer and logical operators as expressions of the model.

use cverify_model::{BinaryOp as Op, Expr, POINTER_BITS, Sort};

use crate::ir::{BinaryOp, Scalar};

pub fn sort_of(scalar: Scalar) -> Sort {
    match scalar {
        Scalar::Bool => Sort::Bool,
        Scalar::Int(bits) => Sort::Bits(bits),
        Scalar::Pointer => Sort::Bits(POINTER_BITS),
    }
}

pub fn number(value: i64, bits: u32) -> Expr {
    Expr::bits(i128::from(value) as u128, bits)
}

pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    let by_sign = |signed, if_signed, if_unsigned| if signed { if_signed } else { if_unsigned };
    let op = match op {
        BinaryOp::Add => Op::Add,
        BinaryOp::Subtract => Op::Sub,
        BinaryOp::Multiply => Op::Mul,
        BinaryOp::Divide { signed } => by_sign(signed, Op::SDiv, Op::UDiv),
        BinaryOp::Remainder { signed } => by_sign(signed, Op::SRem, Op::URem),
        BinaryOp::ShiftLeft => Op::Shl,
        BinaryOp::ShiftRight { signed } => by_sign(signed, Op::AShr, Op::LShr),
        BinaryOp::Float(operation) => Op::Float(operation),
        BinaryOp::And => Op::And,
        BinaryOp::Or => Op::Or,
        BinaryOp::Xor => Op::Xor,
        BinaryOp::Equal => Op::Eq,
        BinaryOp::Less { signed } => by_sign(signed, Op::Slt, Op::Ult),
        BinaryOp::LessOrEqual { signed } => return !binary(BinaryOp::Less { signed }, right, left),
        BinaryOp::AddOverflows => return sum_overflows(left, right),
        BinaryOp::SubtractOverflows => return difference_overflows(left, right),
        BinaryOp::MultiplyOverflows => return product_overflows(left, right),
    };
    Expr::binary(op, left, right)
}

/// The least and the greatest signed value, and zero.
fn limits(bits: u32) -> (Expr, Expr, Expr) {
    let least = Expr::bits(1 << (bits - 1), bits);
    (least, !least, Expr::bits(0, bits))
}

// These compare with limits instead of testing sign bits: with a constant operand, one linear comparison is left.
fn sum_overflows(left: Expr, right: Expr) -> Expr {
    let (left, right) = if left.is_closed() { (right, left) } else { (left, right) };
    let (least, greatest, zero) = limits(left.width());
    right.slt(zero).ite(left.slt(least - right), (greatest - right).slt(left))
}

fn difference_overflows(left: Expr, right: Expr) -> Expr {
    let (least, greatest, zero) = limits(left.width());
    right.slt(zero).ite((greatest + right).slt(left), left.slt(least + right))
}

fn product_overflows(left: Expr, right: Expr) -> Expr {
    let (left, right) = if left.is_closed() { (right, left) } else { (left, right) };
    let bits = left.width();
    if !right.is_closed() && bits <= 64 {
        let exact = left.sign_extend(2 * bits) * right.sign_extend(2 * bits);
        return !exact.equals(exact.extract(0, bits).sign_extend(2 * bits));
    }
    let (least, greatest, zero) = limits(bits);
    let (from_least, from_greatest) = (Expr::binary(Op::SDiv, least, right), Expr::binary(Op::SDiv, greatest, right));
    let by_positive = left.slt(from_least).or(from_greatest.slt(left));
    let by_negative = left.slt(from_greatest).or(from_least.slt(left).and(!right.equals(!zero)));
    right.is_nonzero().and(right.slt(zero).ite(by_negative, by_positive))
}

#[cfg(test)]
mod tests {
    use cverify_model::{Value, VarId};

    use super::*;

    #[test]
    fn overflow_tests_agree_with_checked_arithmetic() {
        type Checked = fn(i8, i8) -> Option<i8>;
        let operations: [(_, Checked); 3] = [
            (BinaryOp::AddOverflows, i8::checked_add),
            (BinaryOp::SubtractOverflows, i8::checked_sub),
            (BinaryOp::MultiplyOverflows, i8::checked_mul),
        ];
        let values = [-128, -127, -65, -64, -43, -3, -2, -1, 0, 1, 2, 3, 42, 43, 63, 64, 126, 127_i8];
        for (op, checked) in operations {
            for (left, right) in values.iter().flat_map(|left| values.map(|right| (*left, right))) {
                for operand in [number(right.into(), 8), Expr::var(VarId(0), Sort::Bits(8))] {
                    let test = binary(op, Expr::var(VarId(1), Sort::Bits(8)), operand);
                    let mut value =
                        |leaf: Expr| Value::Scalar([right, left][leaf.as_var().unwrap().index()] as u8 as u128);
                    assert_eq!(test.holds(&mut value), checked(left, right).is_none(), "{op:?} {left} {right}");
                }
            }
        }
    }
}
