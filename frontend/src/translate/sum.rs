//! An offset in bytes as a constant plus scaled indices, so `a[i]` indexes its array by `i` and not by `4 * i / 4`.

use cverify_model::expr::signed;
use cverify_model::{BinaryOp, Expr, Kind, OFFSET_BITS};
use smallvec::SmallVec;

use super::operators::number;
use super::pattern::MAX_BYTES;

#[derive(Clone, Debug, Default)]
pub struct Sum {
    pub constant: i64,
    /// Signed indices of any width, with their strides.
    pub terms: SmallVec<[(Expr, i64); 2]>,
}

impl Sum {
    pub fn plus(&self, bytes: i64) -> Sum {
        Sum { constant: (self.constant + bytes).clamp(-2 * MAX_BYTES + 1, 2 * MAX_BYTES - 1), ..self.clone() }
    }

    pub fn plus_scaled(&self, index: Expr, stride: i64) -> Sum {
        let limit = i128::from(4 * MAX_BYTES);
        match index.as_const() {
            Some(value) => {
                self.plus(signed(value, index.width()).saturating_mul(stride.into()).clamp(-limit, limit) as i64)
            }
            None if stride == 0 => self.clone(),
            None => Sum { terms: self.terms.iter().copied().chain([(index, stride)]).collect(), ..*self },
        }
    }

    pub fn plus_sum(&self, other: &Sum) -> Sum {
        other.terms.iter().fold(self.plus(other.constant), |sum, &(index, stride)| sum.plus_scaled(index, stride))
    }

    pub fn map(&self, mut change: impl FnMut(Expr) -> Expr) -> Sum {
        let start = Sum::default().plus(self.constant);
        self.terms.iter().fold(start, |sum, &(index, stride)| sum.plus_scaled(change(index), stride))
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn bytes(&self) -> Expr {
        self.in_units(1, OFFSET_BITS)
    }

    /// The sum over `unit`, which divides it.
    pub fn in_units(&self, unit: i64, bits: u32) -> Expr {
        let scaled = |index: Expr, by: i64, bits| index.resize(bits, true) * number(by, bits);
        let (mut whole, mut rest) = (number(0, bits), number(self.constant, OFFSET_BITS));
        for &(index, stride) in &self.terms {
            if stride % unit == 0 {
                whole = whole + scaled(index, stride / unit, bits);
            } else {
                rest = rest + scaled(index, stride, OFFSET_BITS);
            }
        }
        let rest = if unit.count_ones() == 1 {
            rest.extract(unit.ilog2(), OFFSET_BITS - unit.ilog2())
        } else {
            Expr::binary(BinaryOp::SDiv, rest, number(unit, OFFSET_BITS))
        };
        whole + rest.resize(bits, true)
    }

    /// Whether the sum lies in `0..=last`.
    pub fn is_at_most(&self, last: Expr) -> Expr {
        let known = last.as_const().map(|last| signed(last, OFFSET_BITS) as i64);
        match (known, &self.terms[..]) {
            (Some(..0), _) => Expr::bool(false),
            (Some(last), &[(index, stride)]) => {
                is_between(index, -self.constant.div_euclid(stride), (last - self.constant).div_euclid(stride))
            }
            (Some(_), _) => self.is_exact().and(self.bytes().ule(last)),
            _ => self.is_exact().and(number(0, OFFSET_BITS).sle(self.bytes())).and(self.bytes().sle(last)),
        }
    }

    /// Whether no index is so large that its part of the sum wraps round.
    fn is_exact(&self) -> Expr {
        let fits = |&(index, stride): &(Expr, i64)| {
            let limit = 2 * MAX_BYTES / stride;
            is_between(index, -limit, limit)
        };
        Expr::all(self.terms.iter().map(fits))
    }
}

/// Whether a signed index lies in `low..=high`, tested at the width that it had before C widened it.
pub fn is_between(index: Expr, low: i64, high: i64) -> Expr {
    let (index, is_signed) = match index.kind() {
        Kind::SignExtend(narrow) => (narrow, true),
        Kind::ZeroExtend(narrow) => (narrow, false),
        _ => (index, true),
    };
    let bits = index.width();
    let (least, greatest) =
        if is_signed { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1_i128 << bits) - 1) };
    let (low, high) = (least.max(low.into()), greatest.min(high.into()));
    if low > high || (low, high) == (least, greatest) {
        return Expr::bool(low <= high);
    }
    (index - Expr::bits(low as u128, bits)).ult(Expr::bits((high - low + 1) as u128, bits))
}

#[cfg(test)]
mod tests {
    use cverify_model::{Sort, Value, VarId};

    use super::*;

    #[test]
    fn the_range_test_agrees_with_arithmetic() {
        let index = Expr::var(VarId(0), Sort::Bits(8));
        for (constant, stride, last) in [(0, 4, 36), (-6, 4, 20), (10, 3, 11), (5, 1, 1000), (0, 8, -4)] {
            let test = Sum::default().plus(constant).plus_scaled(index.sign_extend(64), stride);
            let test = test.is_at_most(number(last, OFFSET_BITS));
            for value in i8::MIN..=i8::MAX {
                let expected = (0..=last).contains(&(constant + i64::from(value) * stride));
                assert_eq!(test.holds(&mut |_| Value::Scalar((value as u8).into())), expected);
            }
        }
    }
}
