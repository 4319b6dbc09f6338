//! The bit-blaster: bit-vector operations as gates, least significant bit first, with SMT-LIB's meaning.
//!
//! C widens small operands before it multiplies or divides them; the circuits are built for the bits that can differ.

use cverify_model::float::Operation;
use cverify_model::{BinaryOp, Expr, Kind, Sort};
use rustc_hash::FxHashMap;

use super::gates::{FALSE, Gates, TRUE, Wire};
use crate::walk::BottomUp;

pub type Word = Vec<Wire>;

fn inverse(word: &[Wire]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

fn sign(word: &[Wire]) -> Wire {
    word[word.len() - 1]
}

fn extended(word: &[Wire], width: usize, fill: Wire) -> Word {
    (0..width).map(|bit| word.get(bit).copied().unwrap_or(fill)).collect()
}

/// The width without the upper bits that are `fill`.
fn significant(word: &[Wire], fill: Wire) -> usize {
    word.iter().rposition(|&bit| bit != fill).map_or(0, |highest| highest + 1)
}

/// The bits of an expression that is neither a free leaf nor about arrays, from those of its operands.
pub fn blast(gates: &mut impl Gates, expr: Expr, operands: &[&[Wire]]) -> Word {
    let width = expr.width() as usize;
    match (expr.kind(), operands) {
        (Kind::Const(value), _) => (0..width).map(|bit| if value >> bit & 1 == 1 { TRUE } else { FALSE }).collect(),
        (Kind::Not(_), [of]) => inverse(of),
        (Kind::Binary(op, ..), [left, right]) => gates.binary(op, left, right),
        (Kind::Ite(..), [condition, then, otherwise]) => gates.choose(condition[0], then, otherwise),
        (Kind::Extract(_, low), [of]) => of[low as usize..][..width].to_vec(),
        (Kind::ZeroExtend(_), [of]) => extended(of, width, FALSE),
        (Kind::SignExtend(_), [of]) => extended(of, width, sign(of)),
        _ => unreachable!("{expr:?} as a circuit"),
    }
}

impl<G: Gates> Words for G {}

pub trait Words: Gates + Sized {
    fn choose(&mut self, condition: Wire, then: &[Wire], otherwise: &[Wire]) -> Word {
        self.bitwise(then, otherwise, |gates, then, otherwise| gates.ite(condition, then, otherwise))
    }

    fn binary(&mut self, op: BinaryOp, left: &[Wire], right: &[Wire]) -> Word {
        let reversed = |word: &[Wire]| word.iter().rev().copied().collect::<Word>();
        let biased = |word: &[Wire]| extended(&word[..word.len() - 1], word.len(), !sign(word));
        match op {
            BinaryOp::And => self.bitwise(left, right, Self::and),
            BinaryOp::Or => self.bitwise(left, right, Self::or),
            BinaryOp::Xor => self.bitwise(left, right, Self::xor),
            BinaryOp::Add => self.sum(left, right, FALSE).0,
            BinaryOp::Sub => self.sum(left, &inverse(right), TRUE).0,
            BinaryOp::Mul => self.product(left, right),
            BinaryOp::UDiv => self.division(left, right).0,
            BinaryOp::URem => self.division(left, right).1,
            BinaryOp::SDiv | BinaryOp::SRem => {
                let (dividend, divisor) = (self.magnitude(left), self.magnitude(right));
                let (quotient, remainder) = self.division(&dividend, &divisor);
                let differ = self.xor(sign(left), sign(right));
                if op == BinaryOp::SDiv {
                    self.with_sign(&quotient, differ)
                } else {
                    self.with_sign(&remainder, sign(left))
                }
            }
            BinaryOp::Shl => reversed(&self.shifted_down(reversed(left), right, FALSE)),
            BinaryOp::LShr => self.shifted_down(left.to_vec(), right, FALSE),
            BinaryOp::AShr => self.shifted_down(left.to_vec(), right, sign(left)),
            BinaryOp::Float(operation) => self.float(operation, [left, right]),
            BinaryOp::Concat => [right, left].concat(),
            BinaryOp::Eq => {
                let differences = self.bitwise(left, right, Self::xor);
                vec![!self.any(&differences)]
            }
            BinaryOp::Ult => vec![self.is_less(left, right)],
            BinaryOp::Slt => vec![self.is_less(&biased(left), &biased(right))],
        }
    }

    /// Blasts the operation's expansion, in which an operand's constant bits fold away.
    fn float(&mut self, operation: Operation, operands: [&[Wire]; 2]) -> Word {
        let leaves = [0, 1].map(|number| Expr::symbol(number, Sort::Bits(operands[0].len() as u32)));
        let mut words: FxHashMap<Expr, Word> = leaves.into_iter().zip(operands.map(<[Wire]>::to_vec)).collect();
        let root = operation.expanded(leaves[0], leaves[1]);
        let mut parts = BottomUp::of(root);
        while let Some(expr) = parts.next(&words) {
            let word = blast(self, expr, &expr.kind().operands().map(|it| &words[&it][..]).collect::<Vec<_>>());
            words.insert(expr, word);
        }
        words.remove(&root).expect("the root is blasted last")
    }

    fn bitwise(&mut self, left: &[Wire], right: &[Wire], gate: impl Fn(&mut Self, Wire, Wire) -> Wire) -> Word {
        left.iter().zip(right).map(|(&one, &other)| gate(self, one, other)).collect()
    }

    fn any(&mut self, bits: &[Wire]) -> Wire {
        bits.iter().fold(FALSE, |so_far, &bit| self.or(so_far, bit))
    }

    fn is_less(&mut self, left: &[Wire], right: &[Wire]) -> Wire {
        left.iter().zip(right).fold(FALSE, |below, (&one, &other)| self.majority([!one, other, below]))
    }

    /// With the carry out of it.
    fn sum(&mut self, left: &[Wire], right: &[Wire], mut carry: Wire) -> (Word, Wire) {
        let digit = |(&one, &other): (&Wire, &Wire)| {
            let half = self.xor(one, other);
            let digit = self.xor(half, carry);
            carry = self.majority([one, other, carry]);
            digit
        };
        (left.iter().zip(right).map(digit).collect(), carry)
    }

    /// Negates if `is_negative`: flips the bits above the lowest one that is set.
    fn with_sign(&mut self, word: &[Wire], is_negative: Wire) -> Word {
        let mut has_lower_bit = FALSE;
        let digit = |&bit: &Wire| {
            let flips = self.and(is_negative, has_lower_bit);
            has_lower_bit = self.or(has_lower_bit, bit);
            self.xor(bit, flips)
        };
        word.iter().map(digit).collect()
    }

    fn magnitude(&mut self, word: &[Wire]) -> Word {
        let narrow = &word[..significant(word, sign(word)) + 1];
        extended(&self.with_sign(narrow, sign(word)), word.len(), FALSE)
    }

    fn product(&mut self, left: &[Wire], right: &[Wire]) -> Word {
        let rows = |word: &[Wire]| word.iter().filter(|&&bit| bit != FALSE).count();
        // The order is canonical, so that `a * b` and `b * a` are one circuit.
        let (left, right) = if (rows(left), left) < (rows(right), right) { (right, left) } else { (left, right) };
        if sign(right) == TRUE && rows(&inverse(right)) + 2 < rows(right) {
            let positive = self.with_sign(right, TRUE);
            if sign(&positive) == FALSE {
                let product = self.product(left, &positive);
                return self.with_sign(&product, TRUE);
            }
        }
        let width = left.len().min(significant(left, sign(left)) + significant(right, sign(right)) + 2);
        let mut product = vec![FALSE; width];
        for (shift, &bit) in right[..width].iter().enumerate().filter(|(_, bit)| **bit != FALSE) {
            let row: Word = left[..width - shift].iter().map(|&digit| self.and(digit, bit)).collect();
            let upper = self.sum(&product[shift..], &row, FALSE).0;
            product[shift..].copy_from_slice(&upper);
        }
        extended(&product, left.len(), sign(&product))
    }

    /// The quotient and the remainder. The partial remainder grows by a bit with each digit that is brought down.
    fn division(&mut self, dividend: &[Wire], divisor: &[Wire]) -> (Word, Word) {
        let (digits, divisor_width) = (significant(dividend, FALSE), significant(divisor, FALSE));
        let is_by_zero = !self.any(divisor);
        let (mut quotient, mut remainder) = (vec![is_by_zero; dividend.len()], Word::new());
        for digit in (0..digits).rev() {
            remainder.insert(0, dividend[digit]);
            let (reduced, has_no_borrow) = self.sum(&remainder, &inverse(&divisor[..remainder.len()]), TRUE);
            let is_too_wide = self.any(&divisor[remainder.len()..]);
            quotient[digit] = self.and(has_no_borrow, !is_too_wide);
            remainder = self.choose(quotient[digit], &reduced, &remainder);
            // What is left is below the divisor, unless that is zero.
            remainder.truncate(divisor_width);
        }
        let remainder = self.choose(is_by_zero, dividend, &extended(&remainder, dividend.len(), FALSE));
        (quotient, remainder)
    }

    fn shifted_down(&mut self, mut word: Word, amount: &[Wire], fill: Wire) -> Word {
        let stages = word.len().next_power_of_two().ilog2() as usize;
        for (stage, &bit) in amount[..stages].iter().enumerate() {
            word = self.choose(bit, &extended(&word[1 << stage..], word.len(), fill), &word);
        }
        let is_too_far = self.any(&amount[stages..]);
        self.choose(is_too_far, &vec![fill; word.len()], &word)
    }
}
