//! Floating-point operations from integer ones, for solvers and for the formats that the host lacks.
//!
//! Each operation finds the leading bits of the exact result, and [`round`] does the rest. Invariant: the lowest bit of
//! a significand that has lost bits is set if any of those was, and lies at least two places below the format's last.

use super::word::Word;
use super::{Format, Function, Nans, Operation};
use crate::expr::{MAX_WIDTH, mask};

/// Its value is `significand * 2 ^ exponent`, with the point after the significand's top bit.
#[derive(Clone, Copy)]
struct Number {
    is_negative: Word,
    /// Signed, and wide enough for any product or quotient.
    exponent: Word,
    significand: Word,
    /// Of an operand: the exponent with its bias.
    field: Word,
    is_infinite: Word,
    is_nan: Word,
    is_zero: Word,
}

pub fn compute(operation: Operation, left: Word, right: Word) -> Word {
    let (Operation { function, format, .. }, width) = (operation, left.width());
    let source = if let Function::From(source) = function { source } else { format };
    let exponent_width = format.exponent_bits().max(source.exponent_bits()).max(8) + 3;
    let [first, second] = [left, right].map(|bits| unpack(source, bits, exponent_width));
    let result = match function {
        Function::Less | Function::LessOrEqual | Function::Equal => {
            return compare(function, first, second).to_bits(width);
        }
        Function::ToInteger => return to_integer(first, width),
        Function::FromSigned | Function::FromUnsigned => {
            return round(format, from_integer(left, function == Function::FromSigned, exponent_width)).resize(width);
        }
        Function::From(_) => normalised(first),
        Function::Add => sum(first, second),
        Function::Subtract => sum(first, Number { is_negative: !second.is_negative, ..second }),
        Function::Multiply => product(normalised(first), normalised(second)),
        Function::Divide => quotient(normalised(first), normalised(second)),
        Function::Root => root(normalised(first)),
    };
    let nan = nan(operation, first, if function.is_unary() { first } else { second });
    result.is_nan.ite(nan, round(format, result)).resize(width)
}

/// A subnormal number keeps its leading zeros.
fn unpack(format: Format, bits: Word, exponent_width: u32) -> Number {
    let (fraction_bits, exponent_bits) = (format.precision() - 1, format.exponent_bits());
    let (fraction, field) = (bits.extract(0, fraction_bits), bits.extract(format.stored_bits(), exponent_bits));
    let (is_least, is_greatest) = (field.is_zero(), field.equals(field.like(-1)));
    let leads = if format == Format::Extended { bits.bit(fraction_bits) } else { !is_least };
    let field = is_least.ite(field.like(1), field);
    let biased = field.resize(exponent_width);
    Number {
        is_negative: bits.bit(format.width() - 1),
        exponent: biased - biased.like(format.bias()),
        significand: leads.to_bits(1).concat(fraction),
        field,
        is_infinite: is_greatest & leads & fraction.is_zero(),
        // x87 takes a missing leading bit for an invalid operand.
        is_nan: (is_greatest & !fraction.is_zero()) | (!is_least & !leads),
        is_zero: is_least & !leads & fraction.is_zero(),
    }
}

fn pack(format: Format, is_negative: Word, magnitude: Word) -> Word {
    let (field, fraction) = (magnitude.top(format.exponent_bits()), magnitude.resize(format.precision() - 1));
    let magnitude = if format == Format::Extended { field.push(!field.is_zero()).concat(fraction) } else { magnitude };
    is_negative.to_bits(1).concat(magnitude)
}

/// The significand must be normalised.
fn round(format: Format, number: Number) -> Word {
    let (precision, exponent_bits, exponent) = (format.precision(), format.exponent_bits(), number.exponent);
    let kept = match number.significand.width().checked_sub(precision + 2) {
        Some(excess) => number.significand.top(precision + 1).push(!number.significand.resize(excess + 1).is_zero()),
        None => number.significand.padded(precision + 2 - number.significand.width()),
    };
    let least = exponent.like(1 - format.bias());
    let is_tiny = exponent.slt(least);
    let kept = shifted_down(kept, is_tiny.ite(least - exponent, exponent.like(0)));
    let field = is_tiny.ite(exponent.like(0), exponent + exponent.like(format.bias())).resize(exponent_bits);
    let truncated = field.concat(kept.extract(2, precision - 1));
    // A carry out of the fraction raises the exponent, in the end to that of infinity.
    let rounded = truncated + (kept.bit(1) & (kept.bit(0) | kept.bit(2))).to_bits(truncated.width());
    let is_huge = number.is_infinite | (!number.is_zero & exponent.like(format.bias()).slt(exponent));
    let infinity = Word::bits(mask(exponent_bits), exponent_bits).padded(precision - 1);
    pack(format, number.is_negative, is_huge.ite(infinity, number.is_zero.ite(rounded.like(0), rounded)))
}

fn nan(Operation { format, nans, .. }: Operation, first: Number, second: Number) -> Word {
    let (fraction_bits, own_bits) = (format.precision() - 1, first.significand.width() - 1);
    let made_quiet = |is_negative: Word, fraction: Word| {
        let payload = fraction.top(own_bits.min(fraction_bits)).padded(fraction_bits.saturating_sub(own_bits));
        let ones = Word::bits(u128::MAX, format.exponent_bits() + 1);
        pack(format, is_negative, ones.concat(payload.resize(fraction_bits - 1)))
    };
    let new = made_quiet(if nans == Nans::X86 { !Word::FALSE } else { Word::FALSE }, Word::bits(0, own_bits));
    let signals = |it: Number| it.is_nan & !it.significand.bit(own_bits - 1);
    let takes_first = match nans {
        Nans::X86 => first.is_nan,
        Nans::Arm => signals(first) | (first.is_nan & !signals(second)),
        Nans::Canonical => return new,
    };
    let [of_first, of_second] = [first, second].map(|it| made_quiet(it.is_negative, it.significand.resize(own_bits)));
    takes_first.ite(of_first, second.is_nan.ite(of_second, new))
}

/// Keeps in the lowest bit whether any was lost. The distance is unsigned.
fn shifted_down(mut word: Word, distance: Word) -> Word {
    let (width, stages) = (word.width(), word.width().next_power_of_two().ilog2());
    let mut has_lost = Word::FALSE;
    for stage in 0..stages {
        let (step, is_taken) = (1 << stage, distance.bit(stage));
        has_lost = has_lost | (is_taken & !word.resize(step).is_zero());
        word = is_taken.ite(word.top(width - step).resize(width), word);
    }
    let is_near = distance.top(distance.width() - stages).is_zero();
    is_near.ite(word | has_lost.to_bits(width), (has_lost | !word.is_zero()).to_bits(width))
}

fn normalised(number: Number) -> Number {
    shifted_up(number, number.significand.width().next_power_of_two().ilog2())
}

/// Removes up to `2 ^ stages - 1` leading zeros.
fn shifted_up(number: Number, stages: u32) -> Number {
    let (mut significand, mut distance) = (number.significand, Word::bits(0, 1));
    for step in (0..stages).rev().map(|stage| 1 << stage) {
        let is_taken = significand.top(step).is_zero();
        significand = is_taken.ite(significand.resize(significand.width() - step).padded(step), significand);
        distance = distance.push(is_taken);
    }
    Number { significand, exponent: number.exponent - distance.resize(number.exponent.width()), ..number }
}

/// Unsigned, and in the order of the absolute values.
fn magnitude(number: Number) -> Word {
    number.field.concat(number.significand)
}

fn compare(function: Function, first: Number, second: Number) -> Word {
    let (left, right, are_zero) = (magnitude(first), magnitude(second), first.is_zero & second.is_zero);
    let have_one_sign = !(first.is_negative ^ second.is_negative);
    let is_equal = are_zero | (have_one_sign & left.equals(right));
    let by_magnitude = first.is_negative.ite(right.ult(left), left.ult(right));
    let is_less = have_one_sign.ite(by_magnitude, first.is_negative & !are_zero);
    let holds = match function {
        Function::Less => is_less,
        Function::Equal => is_equal,
        _ => is_less | is_equal,
    };
    holds & !first.is_nan & !second.is_nan
}

fn sum(first: Number, second: Number) -> Number {
    let (swaps, subtracts) = (magnitude(first).ult(magnitude(second)), first.is_negative ^ second.is_negative);
    let ordered =
        |part: fn(Number) -> Word| (swaps.ite(part(second), part(first)), swaps.ite(part(first), part(second)));
    let ((high, low), (large, small)) = (ordered(|it| it.exponent), ordered(|it| it.significand));
    // Room for a carry, and three bits for rounding.
    let [large, small] = [large, small].map(|it| it.resize(it.width() + 1).padded(3));
    let small = shifted_down(small, high - low);
    let significand = large + subtracts.ite(!small, small) + subtracts.to_bits(small.width());
    let is_infinite = first.is_infinite | second.is_infinite;
    let is_zero = significand.is_zero();
    normalised(Number {
        is_negative: is_zero.ite(first.is_negative & second.is_negative, ordered(|it| it.is_negative).0),
        exponent: high + high.like(1),
        significand,
        is_infinite,
        is_nan: first.is_nan | second.is_nan | (first.is_infinite & second.is_infinite & subtracts),
        is_zero,
        ..first
    })
}

/// The leading bits of a product that no word could hold.
fn long_product(left: Word, right: Word) -> Word {
    let half = left.width() / 2;
    let halves = |it: Word| [it.resize(half), it.top(it.width() - half)].map(|part| part.resize(MAX_WIDTH));
    let ([left_low, left_high], [right_low, right_high]) = (halves(left), halves(right));
    let carried = |it: Word| it.top(MAX_WIDTH - half).resize(MAX_WIDTH);
    let low = left_low * right_low;
    let middle = left_high * right_low + left_low * right_high + carried(low);
    let high = (left_high * right_high + carried(middle)).resize(2 * (left.width() - half));
    high.concat(middle.extract(half - 4, 4)).push(!(middle.resize(half - 4).is_zero() & low.resize(half).is_zero()))
}

fn product(first: Number, second: Number) -> Number {
    let (left, right, width) = (first.significand, second.significand, 2 * first.significand.width());
    let is_invalid = (first.is_infinite & second.is_zero) | (first.is_zero & second.is_infinite);
    let exact = Number {
        is_negative: first.is_negative ^ second.is_negative,
        exponent: first.exponent + second.exponent + first.exponent.like(1),
        significand: if width > MAX_WIDTH {
            long_product(left, right)
        } else {
            left.resize(width) * right.resize(width)
        },
        is_infinite: first.is_infinite | second.is_infinite,
        is_nan: first.is_nan | second.is_nan | is_invalid,
        is_zero: first.is_zero | second.is_zero,
        ..first
    };
    shifted_up(exact, 1)
}

fn quotient(first: Number, second: Number) -> Number {
    let precision = first.significand.width();
    let (mut rest, divisor) = (first.significand.resize(precision + 1), second.significand.resize(precision + 1));
    let mut digits = Word::bits(0, 1);
    for _ in 0..precision + 3 {
        let fits = !rest.ult(divisor);
        (digits, rest) = (digits.push(fits), fits.ite(rest - divisor, rest).resize(precision).padded(1));
    }
    let is_invalid = (first.is_infinite & second.is_infinite) | (first.is_zero & second.is_zero);
    let exact = Number {
        is_negative: first.is_negative ^ second.is_negative,
        exponent: first.exponent - second.exponent,
        significand: digits.resize(precision + 3).push(!rest.is_zero()),
        is_infinite: first.is_infinite | second.is_zero,
        is_nan: first.is_nan | second.is_nan | is_invalid,
        is_zero: first.is_zero | second.is_infinite,
        ..first
    };
    shifted_up(exact, 1)
}

/// Digit by digit, as by hand: the rest is the radicand so far, less the square of the digits so far.
fn root(number: Number) -> Number {
    let (Number { exponent, significand, .. }, precision) = (number, number.significand.width());
    let mut radicand = exponent.bit(0).ite(significand.padded(1), significand.resize(precision + 1));
    let (mut digits, mut rest) = (Word::bits(0, 1), Word::bits(0, 2));
    for _ in 0..precision + 1 {
        let (longer, trial) = (rest.concat(radicand.top(2)), digits.concat(Word::bits(1, 2)).resize(rest.width() + 2));
        let fits = !longer.ult(trial);
        (digits, rest) = (digits.push(fits), fits.ite(longer - trial, longer).resize(rest.width() + 1));
        radicand = radicand.resize(precision - 1).padded(2);
    }
    Number {
        exponent: exponent.top(1).concat(exponent.top(exponent.width() - 1)),
        significand: digits.resize(precision + 1).push(!rest.is_zero()),
        is_nan: number.is_nan | (number.is_negative & !number.is_zero),
        ..number
    }
}

fn from_integer(integer: Word, is_signed: bool, exponent_width: u32) -> Number {
    let is_negative = if is_signed { integer.bit(integer.width() - 1) } else { Word::FALSE };
    normalised(Number {
        is_negative,
        exponent: Word::bits((integer.width() - 1).into(), exponent_width),
        significand: is_negative.ite(integer.like(0) - integer, integer),
        field: integer.like(0),
        is_infinite: Word::FALSE,
        is_nan: Word::FALSE,
        is_zero: integer.is_zero(),
    })
}

fn to_integer(number: Number, width: u32) -> Word {
    let (Number { exponent, significand, .. }, top) = (number, number.exponent.like(width as i32 - 1));
    let has_value = !(number.is_nan | number.is_infinite | top.ult(exponent));
    let whole = significand.padded(width - significand.width()) >> (top - exponent).resize(8).resize(width);
    has_value.ite(number.is_negative.ite(whole.like(0) - whole, whole), whole.like(0))
}
