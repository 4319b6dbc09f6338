//! What the circuits compute on: a term, or a value that need not become one.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shr, Sub};

use crate::expr::mask;
use crate::{BinaryOp, Expr, Sort};

#[derive(Clone, Copy)]
pub enum Word {
    Known(u128, Sort),
    Term(Expr),
}

impl From<Expr> for Word {
    fn from(expr: Expr) -> Word {
        expr.as_const().map_or(Word::Term(expr), |bits| Word::Known(bits, expr.sort()))
    }
}

impl From<Word> for Expr {
    fn from(word: Word) -> Expr {
        match word {
            Word::Known(bits, sort) => Expr::constant(bits, sort),
            Word::Term(expr) => expr,
        }
    }
}

impl Word {
    pub const FALSE: Word = Word::Known(0, Sort::Bool);

    pub fn bits(value: u128, width: u32) -> Word {
        Word::Known(value & mask(width), Sort::Bits(width))
    }

    /// A number of the same width.
    pub fn like(self, value: i32) -> Word {
        Word::bits(value as u128, self.width())
    }

    pub fn known(self) -> Option<u128> {
        if let Word::Known(bits, _) = self { Some(bits) } else { None }
    }

    fn sort(self) -> Sort {
        match self {
            Word::Known(_, sort) => sort,
            Word::Term(expr) => expr.sort(),
        }
    }

    pub fn width(self) -> u32 {
        self.sort().width()
    }

    fn binary(self, op: BinaryOp, other: Word) -> Word {
        let (Some(left), Some(right)) = (self.known(), other.known()) else {
            return Expr::binary(op, self.into(), other.into()).into();
        };
        let sort = match op {
            BinaryOp::Concat => Sort::Bits(self.width() + other.width()),
            _ if op.is_comparison() => Sort::Bool,
            _ => self.sort(),
        };
        Word::Known(op.apply(left, right, other.width()), sort)
    }

    pub fn equals(self, other: Word) -> Word {
        self.binary(BinaryOp::Eq, other)
    }

    pub fn is_zero(self) -> Word {
        self.equals(self.like(0))
    }

    pub fn ult(self, other: Word) -> Word {
        self.binary(BinaryOp::Ult, other)
    }

    pub fn slt(self, other: Word) -> Word {
        self.binary(BinaryOp::Slt, other)
    }

    pub fn concat(self, lower: Word) -> Word {
        self.binary(BinaryOp::Concat, lower)
    }

    /// With a truth as its new lowest bit.
    pub fn push(self, truth: Word) -> Word {
        self.concat(truth.to_bits(1))
    }

    /// With so many zeros below it.
    pub fn padded(self, zeros: u32) -> Word {
        if zeros == 0 { self } else { self.concat(Word::bits(0, zeros)) }
    }

    pub fn extract(self, low: u32, width: u32) -> Word {
        match self {
            Word::Known(bits, _) => Word::bits(bits >> low, width),
            Word::Term(expr) => expr.extract(low, width).into(),
        }
    }

    /// Its highest bits.
    pub fn top(self, width: u32) -> Word {
        self.extract(self.width() - width, width)
    }

    pub fn bit(self, position: u32) -> Word {
        !self.extract(position, 1).is_zero()
    }

    /// Truncates, or extends with zeros.
    pub fn resize(self, width: u32) -> Word {
        match self {
            Word::Known(bits, _) => Word::bits(bits, width),
            Word::Term(expr) => expr.resize(width, false).into(),
        }
    }

    pub fn to_bits(self, width: u32) -> Word {
        self.ite(Word::bits(1, width), Word::bits(0, width))
    }

    pub fn ite(self, then: Word, otherwise: Word) -> Word {
        match self {
            Word::Known(truth, _) => [otherwise, then][truth as usize],
            Word::Term(condition) => condition.ite(then.into(), otherwise.into()).into(),
        }
    }
}

impl Not for Word {
    type Output = Word;

    fn not(self) -> Word {
        match self {
            Word::Known(bits, sort) => Word::Known(!bits & mask(sort.width()), sort),
            Word::Term(expr) => (!expr).into(),
        }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $op:ident),*) => {$(
        impl $operator for Word {
            type Output = Word;

            fn $method(self, other: Word) -> Word {
                self.binary(BinaryOp::$op, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shr shr LShr);
