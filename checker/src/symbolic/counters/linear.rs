//! Comparisons of machine words as inequalities over the integers, where the counters' ranges rule out wrapping.

use std::collections::BTreeMap;

use cverify_model::expr::signed;
use cverify_model::{BinaryOp, Expr, Kind, Sort, VarId};

/// A sum of multiples of counters, and a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub weights: BTreeMap<VarId, i128>,
    pub constant: i128,
}

/// The least and the greatest value of a counter.
pub type Ranges<'a> = &'a dyn Fn(VarId) -> (u64, u64);

impl Linear {
    /// For a comparison, or a boolean variable: sums that are all at most zero exactly when it is true.
    /// `None` if it is not linear, or might wrap.
    pub fn of_comparison(comparison: Expr, ranges: Ranges) -> Option<Vec<Linear>> {
        let (op, left, right) = match comparison.kind() {
            Kind::Var(flag) => return Some(vec![Linear { weights: [(flag, -1)].into(), constant: 1 }]),
            Kind::Binary(op, left, right) if op.is_comparison() && left.sort() != Sort::Bool => (op, left, right),
            _ => return None,
        };
        let sides = |is_signed| Linear::exact(left, is_signed, ranges).zip(Linear::exact(right, is_signed, ranges));
        let (left, right) =
            if op == BinaryOp::Eq { sides(true).or_else(|| sides(false)) } else { sides(op == BinaryOp::Slt) }?;
        let difference = left.plus(&right, -1)?;
        Some(match op {
            BinaryOp::Eq => vec![Linear::default().plus(&difference, -1)?, difference],
            _ => vec![Linear { constant: difference.constant + 1, ..difference }],
        })
    }

    fn plus(mut self, other: &Linear, times: i128) -> Option<Linear> {
        let add = |sum: i128, term: i128| sum.checked_add(term.checked_mul(times)?).filter(|it| it.abs() < 1 << 65);
        for (&counter, &weight) in &other.weights {
            let sum = self.weights.entry(counter).or_default();
            *sum = add(*sum, weight)?;
        }
        Some(Linear { constant: add(self.constant, other.constant)?, ..self })
    }

    /// The word's value as a signed or an unsigned number.
    fn exact(word: Expr, is_signed: bool, ranges: Ranges) -> Option<Linear> {
        let mut sum = Linear::congruent(word, ranges)?;
        let (mut least, mut greatest) = (sum.constant, sum.constant);
        for (&counter, &weight) in &sum.weights {
            let (low, high) = ranges(counter);
            let (low, high) = (weight.checked_mul(low.into())?, weight.checked_mul(high.into())?);
            (least, greatest) = (least.checked_add(low.min(high))?, greatest.checked_add(low.max(high))?);
        }
        let modulus = 1i128 << word.width();
        let wraps = |value: i128| (value + if is_signed { modulus / 2 } else { 0 }).div_euclid(modulus);
        sum.constant -= wraps(least) * modulus;
        (wraps(least) == wraps(greatest)).then_some(sum)
    }

    /// A sum that equals the word modulo two to its width.
    fn congruent(word: Expr, ranges: Ranges) -> Option<Linear> {
        let of = |operand| Linear::congruent(operand, ranges);
        match word.kind() {
            _ if word.width() > 64 => None,
            Kind::Const(value) => Some(Linear { constant: signed(value, word.width()), ..Linear::default() }),
            Kind::Var(counter) => Some(Linear { weights: [(counter, 1)].into(), constant: 0 }),
            Kind::Binary(BinaryOp::Add, left, right) => of(left)?.plus(&of(right)?, 1),
            Kind::Binary(BinaryOp::Sub, left, right) => of(left)?.plus(&of(right)?, -1),
            Kind::Binary(BinaryOp::Mul, left, right) => {
                Linear::default().plus(&of(left)?, signed(right.as_const()?, right.width()))
            }
            Kind::Not(inner) => Linear { constant: -1, ..Linear::default() }.plus(&of(inner)?, -1),
            Kind::ZeroExtend(inner) => Linear::exact(inner, false, ranges),
            Kind::SignExtend(inner) => Linear::exact(inner, true, ranges),
            _ => None,
        }
    }
}
