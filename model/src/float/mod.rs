//! IEEE 754 arithmetic on bit-vectors, rounded to nearest with ties to even.
//!
//! A number is its bits, so memory, engines and stored files need no sort of their own for it. An [`Operation`] is a
//! binary operator like any other: it reads the low bits of its operands, and its result is padded with zeros.

mod circuit;
mod digits;
#[cfg(test)]
mod tests;
mod word;

use crate::expr::mask;
use crate::{BinaryOp, Expr, Sort};
use word::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    Half,
    Single,
    Double,
    /// That of x87, which stores the significand's leading bit.
    Extended,
    Quad,
}

/// Those that take one operand ignore the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Root,
    /// The comparisons give 1 or 0.
    Less,
    LessOrEqual,
    Equal,
    /// These two read all the bits of their operand.
    FromSigned,
    FromUnsigned,
    From(Format),
    /// The integer part, modulo the width. It is 0 if that part has more bits than the result, or there is none.
    ToInteger,
}

/// Which NaN an operation gives. IEEE 754 leaves that to the processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Nans {
    /// The first operand that is one, made quiet, and else a negative one.
    X86,
    /// Likewise, but a signalling operand goes first, and a new NaN is positive.
    Arm,
    /// Always the same positive one.
    Canonical,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Operation {
    pub function: Function,
    pub format: Format,
    pub nans: Nans,
}

impl Format {
    pub const ALL: [Format; 5] = [Format::Half, Format::Single, Format::Double, Format::Extended, Format::Quad];

    /// The bits of the significand, with its leading one.
    pub fn precision(self) -> u32 {
        [11, 24, 53, 64, 113][self as usize]
    }

    pub fn exponent_bits(self) -> u32 {
        [5, 8, 11, 15, 15][self as usize]
    }

    /// The bits below the exponent.
    pub fn stored_bits(self) -> u32 {
        self.precision() - u32::from(self != Format::Extended)
    }

    pub fn width(self) -> u32 {
        1 + self.exponent_bits() + self.stored_bits()
    }

    /// Also the largest exponent.
    pub fn bias(self) -> i32 {
        (1 << (self.exponent_bits() - 1)) - 1
    }

    pub fn sign_bit(self) -> u128 {
        1 << (self.width() - 1)
    }

    /// The least normal number.
    pub fn least_normal(self) -> u128 {
        1 << self.stored_bits() | 1 << (self.precision() - 1)
    }

    pub fn infinity(self) -> u128 {
        mask(self.exponent_bits()) << self.stored_bits() | self.least_normal()
    }

    /// The positive, quiet NaN without a payload.
    pub fn nan(self) -> u128 {
        self.infinity() | 1 << (self.precision() - 2)
    }

    /// The number nearest to a `double`.
    pub fn nearest(self, number: f64) -> u128 {
        let operation = Operation { function: Function::From(Format::Double), format: self, nans: Nans::X86 };
        operation.apply(number.to_bits().into(), 0, 128)
    }
}

impl Function {
    pub fn is_comparison(self) -> bool {
        matches!(self, Function::Less | Function::LessOrEqual | Function::Equal)
    }

    pub fn is_unary(self) -> bool {
        use Function::*;
        matches!(self, Root | FromSigned | FromUnsigned | From(_) | ToInteger)
    }
}

/// The host's result, unless that is a NaN or the host has no such operation.
macro_rules! on_host {
    ($real:ty, $function:expr, $left:expr, $right:expr) => {{
        let (left, right) = (<$real>::from_bits($left as _), <$real>::from_bits($right as _));
        let number = |result: $real| (!result.is_nan()).then(|| u128::from(result.to_bits()));
        match $function {
            Function::Add => number(left + right),
            Function::Subtract => number(left - right),
            Function::Multiply => number(left * right),
            Function::Divide => number(left / right),
            Function::Root => number(left.sqrt()),
            Function::Less => Some((left < right).into()),
            Function::LessOrEqual => Some((left <= right).into()),
            Function::Equal => Some((left == right).into()),
            _ => None,
        }
    }};
}

impl Operation {
    /// The operands and the result have at least so many bits.
    pub fn least_width(self) -> u32 {
        match self.function {
            Function::From(source) => source.width().max(self.format.width()),
            _ => self.format.width(),
        }
    }

    pub fn apply(self, left: u128, right: u128, width: u32) -> u128 {
        let quick = match self.format {
            Format::Single => on_host!(f32, self.function, left, right),
            Format::Double => on_host!(f64, self.function, left, right),
            _ => None,
        };
        quick.unwrap_or_else(|| self.by_circuit(left, right, width))
    }

    fn by_circuit(self, left: u128, right: u128, width: u32) -> u128 {
        let [left, right] = [left, right].map(|bits| Word::Known(bits, Sort::Bits(width)));
        circuit::compute(self, left, right).known().expect("the operands are known")
    }

    /// The same value, from integer operations alone.
    pub fn expanded(self, left: Expr, right: Expr) -> Expr {
        circuit::compute(self, left.into(), right.into()).into()
    }

    pub fn of(self, left: Expr, right: Expr) -> Expr {
        Expr::binary(BinaryOp::Float(self), left, right)
    }

    /// Every operation, for tests and for reading names.
    pub fn all() -> impl Iterator<Item = Operation> {
        use Function::*;
        let plain =
            [Add, Subtract, Multiply, Divide, Root, Less, LessOrEqual, Equal, FromSigned, FromUnsigned, ToInteger];
        let functions = plain.into_iter().chain(Format::ALL.map(From));
        let with_format = functions.flat_map(|function| Format::ALL.map(|format| (function, format)));
        with_format.flat_map(|(function, format)| {
            [Nans::X86, Nans::Arm, Nans::Canonical].map(|nans| Operation { function, format, nans })
        })
    }

    /// Such as `f32_add`, `f64_from_f32` or `f32_div_arm`.
    pub fn name(self) -> String {
        let function = match self.function {
            Function::Add => "add",
            Function::Subtract => "sub",
            Function::Multiply => "mul",
            Function::Divide => "div",
            Function::Root => "sqrt",
            Function::Less => "lt",
            Function::LessOrEqual => "le",
            Function::Equal => "eq",
            Function::FromSigned => "from_signed",
            Function::FromUnsigned => "from_unsigned",
            Function::From(source) => &format!("from_f{}", source.width()),
            Function::ToInteger => "to_integer",
        };
        format!("f{}_{function}{}", self.format.width(), ["", "_arm", "_canonical"][self.nans as usize])
    }

    pub fn named(name: &str) -> Option<Operation> {
        Operation::all().find(|operation| operation.name() == name)
    }
}
