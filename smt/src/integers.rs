//! Bit-vector arithmetic as integer arithmetic, where inequalities are far easier than in bits
//! (Zohar and others, "Bit-precise reasoning via int-blasting").
//!
//! Invariant: a term's integer is congruent to its bits and lies between its bounds. It is reduced to the signed or
//! the unsigned range only where an operation can tell the difference, and only as far as the bounds make necessary.

use cverify_model::expr::{mask, signed};
use cverify_model::{BinaryOp, Expr, Kind, Sort};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use z3::ast::{Bool, Int};

use crate::tuning::MOST_RUNS;
use crate::walk::parts;

#[derive(Clone)]
struct Term {
    value: Int,
    low: BigInt,
    high: BigInt,
}

pub struct Integers {
    /// False pretends that `int` and wider types never wrap, which is good for guesses alone.
    wraps: bool,
    /// For each width, how many more operations read it as signed than as unsigned.
    votes: FxHashMap<u32, i64>,
    terms: FxHashMap<(Expr, Option<bool>), Term>,
    conditions: FxHashMap<Expr, Bool>,
}

/// Whether [`Integers`] can express the outermost operation.
pub fn is_arithmetic(expr: Expr) -> bool {
    use BinaryOp::*;
    match expr.kind() {
        Kind::Binary(And | Or | Xor, _, right) if expr.sort() != Sort::Bool => {
            right.as_const().is_some_and(|bits| (bits & !(bits << 1)).count_ones() <= MOST_RUNS)
        }
        Kind::Binary(Float(_), ..) => false,
        Kind::Binary(Shl | LShr | AShr, _, count) => count.is_closed(),
        kind => !expr.sort().is_array() && kind.operands().all(|operand| !operand.sort().is_array()),
    }
}

/// Whether the outermost operation multiplies or divides by something other than a constant.
pub fn is_nonlinear(expr: Expr) -> bool {
    use BinaryOp::*;
    matches!(expr.kind(), Kind::Binary(Mul | UDiv | SDiv | URem | SRem, _, right) if !right.is_closed())
}

impl Integers {
    /// The examples decide which widths have their leaves in the signed range. That affects speed alone.
    pub fn new(examples: impl IntoIterator<Item = Expr>, wraps: bool) -> Integers {
        use BinaryOp::*;
        let mut votes = FxHashMap::default();
        for part in examples.into_iter().flat_map(parts) {
            let (read, vote) = match part.kind() {
                Kind::Binary(Slt | SDiv | SRem | AShr, of, _) | Kind::SignExtend(of) => (of, 1),
                Kind::Binary(Ult | UDiv | URem | LShr, of, _) | Kind::ZeroExtend(of) => (of, -1),
                _ => continue,
            };
            *votes.entry(read.width()).or_default() += vote;
        }
        Integers { wraps, votes, terms: FxHashMap::default(), conditions: FxHashMap::default() }
    }

    pub fn is_signed(&self, width: u32) -> bool {
        self.votes.get(&width).is_none_or(|&votes| votes >= 0)
    }

    /// The value as a leaf of its width would have it.
    pub fn number(&mut self, expr: Expr) -> Int {
        self.view(expr, self.is_signed(expr.width())).value
    }

    /// That a leaf's integer is in its range.
    pub fn range(&mut self, leaf: Expr) -> Bool {
        if leaf.sort() == Sort::Bool {
            return Bool::from_bool(true);
        }
        let Term { value, low, high } = self.term(leaf);
        match self.wraps_at(leaf.width()) {
            true => Bool::and(&[value.ge(numeral(&low)), value.le(numeral(&high))]),
            false if low == BigInt::ZERO => value.ge(numeral(&low)),
            false => Bool::from_bool(true),
        }
    }

    /// All of its operations must be [`is_arithmetic`].
    pub fn condition(&mut self, expr: Expr) -> Bool {
        if let Some(known) = self.conditions.get(&expr) {
            return known.clone();
        }
        let condition = match expr.kind() {
            Kind::Const(value) => Bool::from_bool(value == 1),
            Kind::Not(of) => self.condition(of).not(),
            Kind::Ite(test, then, otherwise) => {
                self.condition(test).ite(&self.condition(then), &self.condition(otherwise))
            }
            Kind::Binary(op, left, right) if left.sort() == Sort::Bool => {
                let both = [self.condition(left), self.condition(right)];
                match op {
                    BinaryOp::And => Bool::and(&both),
                    BinaryOp::Or => Bool::or(&both),
                    BinaryOp::Xor => both[0].xor(&both[1]),
                    _ => both[0].iff(&both[1]),
                }
            }
            Kind::Binary(BinaryOp::Eq, left, right) => self.equality(left, right),
            Kind::Binary(op, left, right) => {
                self.view(left, op == BinaryOp::Slt).value.lt(self.view(right, op == BinaryOp::Slt).value)
            }
            _ => Bool::new_const(format!("{expr:?}")),
        };
        self.conditions.insert(expr, condition.clone());
        condition
    }

    fn equality(&mut self, left: Expr, right: Expr) -> Bool {
        let width = left.width();
        let difference = self.term(left).plus(&self.term(right).times(&Term::of(-1)));
        let (first, last) = (-(-difference.low >> width), difference.high >> width);
        if !self.wraps_at(width) {
            return difference.value.eq(Int::from_i64(0));
        }
        if &last - &first > BigInt::from(4) {
            return difference.value.modulo(numeral(&power(width))).eq(Int::from_i64(0));
        }
        let multiples = (0..=4).map(|step| &first + step).filter(|multiple| *multiple <= last);
        Bool::or(&multiples.map(|it: BigInt| difference.value.eq(numeral(&(it << width)))).collect::<Vec<_>>())
    }

    fn wraps_at(&self, width: u32) -> bool {
        self.wraps || width < 32
    }

    /// The signed or the unsigned value.
    fn view(&mut self, expr: Expr, is_signed: bool) -> Term {
        if let Some(known) = self.terms.get(&(expr, Some(is_signed))) {
            return known.clone();
        }
        let width = expr.width();
        let term = match expr.kind() {
            Kind::Const(bits) if is_signed => Term::of(signed(bits, width)),
            Kind::Const(bits) => Term::of(bits),
            Kind::Ite(test, then, otherwise) => {
                Term::choice(&self.condition(test), self.view(then, is_signed), self.view(otherwise, is_signed))
            }
            _ if self.wraps_at(width) => self.term(expr).reduced(width, is_signed),
            _ => self.term(expr),
        };
        self.terms.insert((expr, Some(is_signed)), term.clone());
        term
    }

    fn term(&mut self, expr: Expr) -> Term {
        if let Some(known) = self.terms.get(&(expr, None)) {
            return known.clone();
        }
        let width = expr.width();
        let term = match expr.kind() {
            Kind::Const(_) => self.view(expr, self.is_signed(width)),
            Kind::Not(of) => self.term(of).plus(&Term::of(1)).times(&Term::of(-1)),
            Kind::Ite(test, then, otherwise) => {
                Term::choice(&self.condition(test), self.term(then), self.term(otherwise))
            }
            Kind::Extract(of, low) => self.term(of).floor(&power(low)),
            Kind::ZeroExtend(of) => self.view(of, false),
            Kind::SignExtend(of) => self.view(of, true),
            Kind::Binary(op, left, right) => self.binary(op, left, right),
            _ => Term::within(Int::new_const(format!("{expr:?}:{width}")), width, self.is_signed(width)),
        };
        self.terms.insert((expr, None), term.clone());
        term
    }

    fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Term {
        use BinaryOp::*;
        let width = left.width();
        let shift = || power(right.as_const().map_or(0, |count| count.min(width.into())) as u32);
        match op {
            Add | Sub | Mul => {
                let other = if right.is_closed() { self.view(right, true) } else { self.term(right) };
                match op {
                    Add => self.term(left).plus(&other),
                    Sub => self.term(left).plus(&other.times(&Term::of(-1))),
                    _ => self.term(left).times(&other),
                }
            }
            Shl => self.term(left).times(&Term::of(shift())),
            LShr | AShr => self.view(left, op == AShr).floor(&shift()),
            Concat => self.term(left).times(&Term::of(power(right.width()))).plus(&self.view(right, false)),
            And | Or | Xor => {
                let bits = right.as_const().expect("a bitwise operation has a constant operand");
                let (whole, common) = (self.term(left), self.term(left).masked(bits));
                let lost = Term::of(if op == Or { -1 } else { -2 });
                if op == And { common } else { whole.plus(&Term::of(bits)).plus(&common.times(&lost)) }
            }
            _ => self.division(op, left, right),
        }
    }

    /// Divides the magnitudes. A zero divisor gives all ones, and the dividend as remainder.
    fn division(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Term {
        let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let (dividend, divisor) = (self.view(left, is_signed), self.view(right, is_signed));
        let (top, bottom) = (dividend.clone().signed_like(&dividend), divisor.clone().signed_like(&divisor));
        let largest = |term: &Term| term.high.clone().max(-term.low.clone());
        let is_quotient = matches!(op, BinaryOp::SDiv | BinaryOp::UDiv);
        let (mut result, by_zero) = if is_quotient {
            let value = top.value.div(&bottom.value);
            (Term { value, low: BigInt::ZERO, high: largest(&top) }, Term::of(mask(left.width())))
        } else {
            let value = top.value.modulo(&bottom.value);
            (Term { value, low: BigInt::ZERO, high: largest(&bottom) }, top)
        };
        if right.as_const().is_none_or(|bits| bits == 0) {
            result = Term::choice(&divisor.value.eq(Int::from_i64(0)), by_zero, result);
        }
        result = result.signed_like(&dividend);
        if is_quotient { result.signed_like(&divisor) } else { result }
    }
}

impl Term {
    fn of(number: impl Into<BigInt>) -> Term {
        let number = number.into();
        Term { value: numeral(&number), low: number.clone(), high: number }
    }

    fn within(value: Int, width: u32, is_signed: bool) -> Term {
        let low = if is_signed { -power(width - 1) } else { BigInt::ZERO };
        Term { value, high: &low + power(width) - 1, low }
    }

    fn choice(test: &Bool, then: Term, otherwise: Term) -> Term {
        let value = test.ite(&then.value, &otherwise.value);
        Term { value, low: then.low.min(otherwise.low), high: then.high.max(otherwise.high) }
    }

    fn plus(&self, other: &Term) -> Term {
        let value = Int::add(&[&self.value, &other.value]);
        Term { value, low: &self.low + &other.low, high: &self.high + &other.high }
    }

    fn times(&self, other: &Term) -> Term {
        let mut corners =
            [&self.low * &other.low, &self.low * &other.high, &self.high * &other.low, &self.high * &other.high];
        corners.sort();
        let [low, _, _, high] = corners;
        if low == high { Term::of(low) } else { Term { value: Int::mul(&[&other.value, &self.value]), low, high } }
    }

    /// Divides by a power of two, rounding down.
    fn floor(self, divisor: &BigInt) -> Term {
        match divisor.bits() - 1 {
            0 => self,
            shift => Term { value: self.value.div(numeral(divisor)), low: self.low >> shift, high: self.high >> shift },
        }
    }

    /// Negated where `sign` is negative.
    fn signed_like(self, sign: &Term) -> Term {
        let negated = self.times(&Term::of(-1));
        match (sign.low >= BigInt::ZERO, sign.high < BigInt::ZERO) {
            (true, _) => self,
            (_, true) => negated,
            _ => Term::choice(&sign.value.lt(Int::from_i64(0)), negated, self),
        }
    }

    fn masked(self, mut bits: u128) -> Term {
        let mut sum = Term::of(0);
        while bits != 0 {
            let low = bits.trailing_zeros();
            let length = (bits >> low).trailing_ones();
            sum = sum.plus(&self.clone().floor(&power(low)).reduced(length, false).times(&Term::of(power(low))));
            bits &= !(mask(length) << low);
        }
        sum
    }

    /// The congruent value in the signed or the unsigned range of the width.
    fn reduced(self, width: u32, is_signed: bool) -> Term {
        let range = Term::within(self.value.clone(), width, is_signed);
        let (modulus, least) = (power(width), numeral(&range.low));
        if self.low >= range.low && self.high <= range.high {
            return self;
        }
        if self.low < &range.low - &modulus || self.high > &range.high + &modulus {
            let above_least = Int::sub(&[&self.value, &least]).modulo(numeral(&modulus));
            return Term { value: Int::add(&[&above_least, &least]), ..range };
        }
        let mut value = self.value.clone();
        if self.low < range.low {
            value = self.value.lt(&least).ite(&self.plus(&Term::of(modulus.clone())).value, &value);
        }
        if self.high > range.high {
            value = self.value.gt(numeral(&range.high)).ite(&self.plus(&Term::of(-modulus)).value, &value);
        }
        Term { value, ..range }
    }
}

fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

pub fn numeral(number: &BigInt) -> Int {
    i64::try_from(number).map_or_else(|_| number.to_string().parse().expect("digits are a numeral"), Int::from_i64)
}
