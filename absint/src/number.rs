//! Sets of machine integers: an interval that may wrap round, with a stride, reduced with known bits.
//!
//! Invariant: an operation's result holds what it gives for any members of its operands.

use cverify_analysis::intervals::Interval;
use cverify_model::BinaryOp;
use cverify_model::expr::signed;

/// Of a wider value nothing is known.
pub const MAX_WIDTH: u32 = 64;

/// The numbers from `low` to `low + span` in steps of `stride`, modulo the width, whose `known` bits are those of `bits`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Number {
    low: u64,
    span: u64,
    /// It divides the span. A power of two is left to the bits, and is 1 here.
    stride: u32,
    known: u64,
    bits: u64,
    pub width: u32,
}

pub fn mask(width: u32) -> u64 {
    if width >= MAX_WIDTH { u64::MAX } else { (1 << width) - 1 }
}

fn gcd(first: u64, second: u64) -> u64 {
    if first == 1 || second == 0 { first } else { gcd(second, first % second) }
}

impl Number {
    pub fn any(width: u32) -> Number {
        Number { low: 0, span: mask(width), stride: 1, known: 0, bits: 0, width }
    }

    pub fn exactly(value: u64, width: u32) -> Number {
        let (low, known) = (value & mask(width), mask(width));
        if width > MAX_WIDTH { Number::any(width) } else { Number { low, span: 0, stride: 1, known, bits: low, width } }
    }

    pub fn between(low: i128, high: i128, width: u32) -> Number {
        Number::within(Interval { low, high }, width)
    }

    /// The members of an interval that is not empty, modulo the width.
    pub fn within(interval: Interval, width: u32) -> Number {
        match interval.high.checked_sub(interval.low).filter(|&span| span < mask(width).into() && width <= MAX_WIDTH) {
            Some(span) => Number::any(width).over(interval.low as u64, span as u64).reduced(),
            None => Number::any(width),
        }
    }

    pub fn with_bits(known: u64, bits: u64, width: u32) -> Number {
        Number::any(width).knowing(known, bits)
    }

    fn over(self, low: u64, span: u64) -> Number {
        let all = mask(self.width);
        if span >= all {
            Number { low: 0, span: all, stride: 1, ..self }
        } else {
            Number { low: low & all, span, stride: 1, ..self }
        }
    }

    /// The distance between members; 0 if there is only one.
    fn step(self) -> u64 {
        if self.span == 0 { 0 } else { self.stride.into() }
    }

    /// Every real member lies a multiple of `stride` past `first`, and at most `span`. The interval must be within that.
    fn striding(self, first: u64, span: u64, stride: u64) -> Number {
        let start = self.low.wrapping_sub(first) & mask(self.width);
        let is_inside = span < mask(self.width) && start.checked_add(self.span).is_some_and(|end| end <= span);
        let stride =
            u32::try_from(stride).ok().filter(|&it| it > 2 && !it.is_power_of_two() && is_inside && self.span > 0);
        let Some(stride) = stride else { return self };
        let step = u64::from(stride);
        let (rise, fall) = ((step - start % step) % step, (start + self.span) % step);
        match self.span.checked_sub(rise + fall) {
            Some(0) => Number::exactly(self.low.wrapping_add(rise), self.width),
            Some(span) => Number { stride, ..self.over(self.low.wrapping_add(rise), span) },
            None => self,
        }
    }

    /// With the stride of a set that it is part of.
    fn inheriting(self, whole: Number) -> Number {
        self.striding(whole.low, whole.span, whole.step())
    }

    /// With further bits that every real member has.
    pub fn knowing(self, known: u64, bits: u64) -> Number {
        let known = known & mask(self.width) & !self.known;
        Number { known: self.known | known, bits: self.bits | (bits & known), ..self }.reduced().inheriting(self)
    }

    fn reduced(self) -> Number {
        if self.width > MAX_WIDTH { Number::any(self.width) } else { self.reduce().unwrap_or(self) }
    }

    /// Lets the interval and the bits narrow each other. `None` if they contradict.
    fn reduce(mut self) -> Option<Number> {
        let all = mask(self.width);
        if self.known != 0 {
            let (low, span) = self.overlap(self.bits, !self.known & all)?;
            let step = mask(self.known.trailing_ones());
            let (rise, fall) =
                (self.bits.wrapping_sub(low) & step, low.wrapping_add(span).wrapping_sub(self.bits) & step);
            self = self.over(low.wrapping_add(rise), span.checked_sub(rise)?.checked_sub(fall)?);
        }
        if let Some(high) = self.low.checked_add(self.span).filter(|&high| high <= all) {
            let common = all & !mask(u64::BITS - (self.low ^ high).leading_zeros());
            ((self.low ^ self.bits) & common & self.known == 0).then_some(())?;
            (self.known, self.bits) = (self.known | common, self.bits | (self.low & common));
        }
        Some(self)
    }

    /// The intersection with another interval or, if that is in two pieces, the shorter of the two.
    fn overlap(self, low: u64, span: u64) -> Option<(u64, u64)> {
        let (all, own) = (u128::from(mask(self.width)), u128::from(self.span));
        let start = u128::from(low.wrapping_sub(self.low)) & all;
        let end = start + u128::from(span);
        match (start <= own, end > all) {
            (true, true) if span < self.span => Some((low, span)),
            (true, true) => Some((self.low, self.span)),
            (true, false) => Some((low, (end.min(own) - start) as u64)),
            (false, true) => Some((self.low, (end - all - 1).min(own) as u64)),
            (false, false) => None,
        }
    }

    pub fn only(self) -> Option<u64> {
        (self.span == 0).then_some(self.low)
    }

    pub fn read(self, is_signed: bool) -> Interval {
        Interval { low: self.low.into(), high: i128::from(self.low) + i128::from(self.span) }
            .read(self.width, is_signed)
    }

    pub fn contains(self, value: u64) -> bool {
        let distance = value.wrapping_sub(self.low) & mask(self.width);
        distance <= self.span
            && value & self.known == self.bits
            && (self.stride == 1 || distance.is_multiple_of(self.stride.into()))
    }

    /// Unless there are more than `most`, or they are far apart.
    pub fn members(self, most: usize) -> Option<Vec<u64>> {
        let steps =
            (self.span / u64::from(self.stride) < 1 << 12 && self.width <= MAX_WIDTH).then_some(0..=self.span)?;
        let steps = steps.step_by(self.stride as usize);
        let members = steps.map(|step| self.low.wrapping_add(step) & mask(self.width)).filter(|&it| self.contains(it));
        Some(members.take(most + 1).collect()).filter(|members: &Vec<u64>| members.len() <= most)
    }

    /// The known bits, and their values.
    pub fn known_bits(self) -> (u64, u64) {
        (self.known, self.bits)
    }

    pub fn is_within(self, other: Number) -> bool {
        let start = self.low.wrapping_sub(other.low) & mask(self.width);
        (other.span == mask(self.width) || start.checked_add(self.span).is_some_and(|end| end <= other.span))
            && (other.stride == 1 || gcd(start, self.step()).is_multiple_of(other.stride.into()))
            && other.known & !self.known == 0
            && self.bits & other.known == other.bits
    }

    pub fn meet(self, other: Number) -> Option<Number> {
        if let Some(value) = self.only() {
            return other.contains(value).then_some(self);
        }
        ((self.bits ^ other.bits) & self.known & other.known == 0).then_some(())?;
        let (low, span) = self.overlap(other.low, other.span)?;
        Number { known: self.known | other.known, bits: self.bits | other.bits, ..self.over(low, span) }
            .reduce()
            .map(|it| it.inheriting(other).inheriting(self))
    }

    /// The members whose bits from `low` up are a member of `part`.
    pub fn with_part(self, low: u32, part: Number) -> Option<Number> {
        let scaled =
            |Interval { low: least, high: most }| Number::between(least << low, ((most + 1) << low) - 1, self.width);
        // The part orders the members only if the bits above it are those of an extension.
        let fits = |&is_signed: &bool| self.is_within(scaled(Number::any(part.width).read(is_signed)));
        let range = match [false, true].into_iter().find(fits) {
            None => self,
            Some(_) if part.width == self.width => part,
            Some(is_signed) if low == 0 => part.extend(self.width, is_signed),
            Some(is_signed) => scaled(part.read(is_signed)),
        };
        self.meet(range)?.meet(Number::with_bits(part.known << low, part.bits << low, self.width))
    }

    pub fn without(self, value: u64) -> Option<Number> {
        let all = mask(self.width);
        if self.width > MAX_WIDTH {
            Some(self)
        } else {
            self.meet(Number::any(self.width).over(value.wrapping_add(1), all - 1))
        }
    }

    pub fn join(self, other: Number) -> Number {
        let reach = |from: Number, to: Number| {
            ((to.low.wrapping_sub(from.low) & mask(self.width)).saturating_add(to.span).max(from.span), from.low)
        };
        let (span, low) = reach(self, other).min(reach(other, self));
        let known = self.known & other.known & !(self.bits ^ other.bits);
        let distances = [self.low, other.low].map(|first| first.wrapping_sub(low) & mask(self.width));
        let stride = gcd(gcd(self.step(), other.step()), gcd(distances[0], distances[1]));
        Number { known, bits: self.bits & known, ..self.over(low, span) }.striding(low, span, stride)
    }

    /// A join in which an end that has moved goes on to the next threshold, or to where a type ends.
    pub fn widen(self, other: Number, thresholds: &[u64]) -> Number {
        let (joined, all) = (self.join(other), mask(self.width));
        let high = |it: Number| it.low.wrapping_add(it.span) & all;
        // A block's status has so few values that it need not be widened, and would be to "freed".
        if (joined.low, joined.span) == (self.low, self.span) || self.width <= 2 {
            return joined;
        }
        let nearest = |has_moved: bool, ends: [u64; 2], distance: &dyn Fn(u64) -> u64| {
            let distances = thresholds.iter().chain(&ends).map(|&threshold| distance(threshold) & all);
            distances.min().filter(|_| has_moved).unwrap_or(0)
        };
        let up = nearest(high(joined) != high(self), [all, all >> 1], &|to| to.wrapping_sub(high(joined)));
        let down = nearest(joined.low != self.low, [0, !(all >> 1)], &|to| joined.low.wrapping_sub(to));
        let known = mask(joined.known.trailing_ones());
        let widened = joined.over(joined.low.wrapping_sub(down), joined.span.saturating_add(up).saturating_add(down));
        Number { known, bits: joined.bits & known, ..widened }
    }

    pub fn not(self) -> Number {
        Number { bits: !self.bits & self.known, ..self.over(!self.low.wrapping_add(self.span), self.span) }
    }

    pub fn extract(self, low: u32, width: u32) -> Number {
        if self.width > MAX_WIDTH {
            return Number::any(width);
        }
        if let Some(value) = self.only() {
            return Number::exactly(value >> low, width);
        }
        let end = i128::from(self.low) + i128::from(self.span);
        let part = Number::between(i128::from(self.low) >> low, end >> low, width)
            .knowing(self.known >> low, self.bits >> low);
        if low == 0 { part.inheriting(self) } else { part }
    }

    pub fn extend(self, width: u32, is_signed: bool) -> Number {
        if let Some(value) = self.only() {
            return Number::exactly(if is_signed { signed(value.into(), self.width) as u64 } else { value }, width);
        }
        let range = self.read(is_signed);
        let stride = if range.high - range.low == self.span.into() { self.step() } else { 1 };
        Number::within(range, width).knowing(self.known, self.bits).striding(range.low as u64, self.span, stride)
    }

    /// The low bits that are known.
    fn trailing(self) -> u32 {
        self.known.trailing_ones()
    }

    pub fn binary(op: BinaryOp, left: Number, right: Number) -> Number {
        use BinaryOp::*;
        let width = match op {
            Concat => left.width + right.width,
            Eq | Ult | Slt => 1,
            _ => left.width,
        };
        if left.width.max(width) > MAX_WIDTH {
            return Number::any(width);
        }
        if let (Some(first), Some(second)) = (left.only(), right.only()) {
            return Number::exactly(op.apply(first.into(), second.into(), right.width) as u64, width);
        }
        let (any, low_bits) = (Number::any(width), mask(left.trailing().min(right.trailing())));
        let is_signed = matches!(op, SDiv | SRem | Slt | AShr);
        let (a, b) = (left.read(is_signed), right.read(is_signed && op != AShr));
        let zeros = |it: Number| it.known & !it.bits;
        let powers = (b.high < width.into() && b.low >= 0).then(|| Interval { low: 1 << b.low, high: 1 << b.high });
        let shift = right.only().filter(|&by| by < width.into());
        let span = left.span.saturating_add(right.span);
        let sum = |low: u64| any.over(low, span).striding(low, span, gcd(left.step(), right.step()));
        match op {
            Add => sum(left.low.wrapping_add(right.low)).knowing(low_bits, left.bits.wrapping_add(right.bits)),
            Sub => sum(left.low.wrapping_sub(right.low).wrapping_sub(right.span))
                .knowing(low_bits, left.bits.wrapping_sub(right.bits)),
            Mul => {
                let product = |is_signed| {
                    Number::within(left.read(is_signed).corners(right.read(is_signed), i128::checked_mul), width)
                };
                let zeros = mask(zeros(left).trailing_ones() + zeros(right).trailing_ones());
                let product = product(true).meet(product(false)).unwrap_or(any).knowing(zeros, 0);
                let scaled =
                    |factor: u64| Some((left.span.checked_mul(factor)?, left.step().checked_mul(factor)?, factor));
                right.only().and_then(scaled).map_or(product, |(span, stride, factor)| {
                    product.striding(left.low.wrapping_mul(factor), span, stride)
                })
            }
            And => Number::between(0, a.high.min(b.high), width)
                .knowing(zeros(left) | zeros(right) | (left.bits & right.bits), left.bits & right.bits),
            Or => Number::between(a.low.max(b.low), (a.high + b.high).min(mask(width).into()), width)
                .knowing((zeros(left) & zeros(right)) | left.bits | right.bits, left.bits | right.bits),
            Xor => any.knowing(left.known & right.known, left.bits ^ right.bits),
            Shl => {
                let product = powers.map_or(any, |powers| Number::binary(Mul, left, Number::within(powers, width)));
                shift.map_or(product, |by| product.knowing(left.known << by | mask(by as u32), left.bits << by))
            }
            LShr | AShr => {
                let quotient =
                    a.corners(powers.unwrap_or(Interval { low: 1, high: 1 << width }), i128::checked_div_euclid);
                let quotient = Number::within(quotient, width);
                shift.map_or(quotient, |by| quotient.knowing(left.known >> by, left.bits >> by))
            }
            UDiv | SDiv if b.low > 0 || b.high < 0 => Number::within(a.corners(b, i128::checked_div), width),
            URem | SRem if b.low > 0 && a.low >= 0 && a.high < b.low => left,
            URem | SRem if b.low > 0 => Number::between(a.low.clamp(1 - b.high, 0), a.high.clamp(0, b.high - 1), width),
            URem => Number::between(0, a.high, width),
            Float(operation) if operation.function.is_comparison() => Number::between(0, 1, width),
            UDiv | SDiv | SRem | Float(_) => any,
            Concat => {
                let upper = a.corners(Interval::point(1 << right.width), i128::checked_mul);
                Number::within(upper.corners(b, i128::checked_add), width)
                    .knowing(left.known << right.width | right.known, left.bits << right.width | right.bits)
            }
            Ult | Slt if a.high < b.low || a.low >= b.high => Number::exactly((a.high < b.low).into(), 1),
            Eq if left.meet(right).is_none() => Number::exactly(0, 1),
            Ult | Slt | Eq => any,
        }
    }
}

impl std::fmt::Debug for Number {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let low = signed(self.low.into(), self.width);
        match self.span {
            0 => write!(out, "{low}"),
            span if span == mask(self.width) && self.known == 0 => write!(out, "any"),
            span => write!(out, "{low}..={}", low + i128::from(span)),
        }
    }
}
