//! Bounds in terms of a length that is not known, which keep an index below the size of its block (Logozzo and Fähndrich's
//! pentagons, SAC 2008, with the relation carried by the value, so that it goes through memory and calls).
//!
//! A [`Name`] stands for one natural number. [`crate::lengths`] says where it gets that.
//!
//! Invariant: a bound is true in the integers, without wrapping. It is about the offsets of a value's symbols if there are
//! any, and otherwise about its number. Offsets and sizes are read as signed, all else as unsigned.

use std::rc::Rc;

use cverify_analysis::intervals::Interval;
use cverify_model::{BLOCK_BITS, BinaryOp, OFFSET_BITS};

use crate::number::{MAX_WIDTH, Number, mask};
use crate::value::Value;

/// No block is so large, and products of two such numbers do not overflow.
const LARGEST: i128 = 1 << 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name {
    pub index: u32,
    /// A run gives it its number at most once, so it means the same to every thread.
    pub is_lasting: bool,
}

/// The value is at most, or exactly, `scale * name + high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bound {
    pub name: Name,
    pub scale: i128,
    pub high: i128,
    pub is_exact: bool,
}

impl Bound {
    pub fn exactly(name: Name) -> Bound {
        Bound { name, scale: 1, high: 0, is_exact: true }
    }

    /// For a value that is less by at least so much.
    pub fn less(self, gap: i128) -> Bound {
        Bound { high: self.high - gap, is_exact: false, ..self }
    }

    fn is_like(self, other: Bound) -> bool {
        (self.name, self.scale) == (other.name, other.scale)
    }
}

fn is_signed(width: u32) -> bool {
    width == OFFSET_BITS
}

fn fits(range: Interval, width: u32, is_signed: bool) -> bool {
    let least = if is_signed { -(1 << (width - 1)) } else { 0 };
    least <= range.low && range.high <= least + i128::from(mask(width))
}

impl Value {
    pub fn bound(&self) -> Option<Bound> {
        self.bound.as_deref().copied()
    }

    pub fn exact_bound(&self) -> Option<Bound> {
        self.bound().filter(|it| it.is_exact)
    }

    pub fn with_bound(mut self, bound: Option<Bound>) -> Value {
        let is_of_use = |bound: &Bound| {
            (8..=MAX_WIDTH).contains(&self.width)
                && bound.scale.max(bound.high.abs()) < LARGEST
                && self.symbols().iter().all(|symbol| symbol.base.is_block())
                && self.extent().is_some_and(|extent| bound.is_exact || bound.high < extent.high)
        };
        self.bound = bound.filter(is_of_use).map(Rc::new);
        self
    }

    /// For a number without a bound: the same with one like this, if the name's number is at least `least`.
    pub fn below(&self, like: Bound, least: i128) -> Option<Value> {
        let high = self.extent().filter(|_| self.bound.is_none() && !self.has_symbols() && least > 0)?.high;
        Some(self.clone().with_bound(Some(Bound { high: high - like.scale * least, is_exact: false, ..like })))
    }

    /// Without a bound that has such a name.
    pub fn forgetting(&self, is_stale: impl Fn(Name) -> bool) -> Value {
        let mut value = self.clone();
        value.bound.take_if(|bound| is_stale(bound.name));
        value
    }

    pub fn has_symbols(&self) -> bool {
        !self.symbols().is_empty()
    }

    /// The range of what a bound would be about.
    fn extent(&self) -> Option<Interval> {
        let offsets = self.symbols().iter().map(|symbol| symbol.offset).reduce(Number::join);
        offsets.map(|it| it.read(true)).or_else(|| Some(self.number?.read(is_signed(self.width))))
    }

    /// The least `high` that is known for a bound like this on the symbols, or on the number. `None` if any will do.
    fn high_for(&self, like: Bound, of_symbols: bool) -> Option<i128> {
        let by_numbers = self.extent().filter(|_| self.has_symbols() == of_symbols)?.high;
        Some(self.bound().filter(|own| own.is_like(like)).map_or(by_numbers, |own| own.high.min(by_numbers)))
    }

    fn obeys(&self, bound: Bound, of_symbols: bool) -> bool {
        self.high_for(bound, of_symbols)
            .is_none_or(|high| if bound.is_exact { self.bound() == Some(bound) } else { high <= bound.high })
    }

    /// For a value whose numbers and symbols are among the other's.
    pub fn keeps_bound_of(&self, other: &Value) -> bool {
        other.bound().is_none_or(|bound| self.obeys(bound, other.has_symbols()))
    }

    /// For the join, or the widening, of the two.
    pub fn common_bound(&self, other: &Value, merge: &dyn Fn(Number, Number) -> Number) -> Option<Bound> {
        let of_symbols = self.has_symbols() || other.has_symbols();
        let own = |it: &Value| it.bound().filter(|_| it.has_symbols() == of_symbols);
        let like = own(self).or(own(other))?;
        if self.obeys(like, of_symbols) && other.obeys(like, of_symbols) {
            return Some(like);
        }
        let [old, new] = [self, other].map(|it| it.high_for(like, of_symbols).unwrap_or(-LARGEST).min(LARGEST));
        let [first, both] = [old, old.max(new)].map(|high| Number::between(-2 * LARGEST, high, MAX_WIDTH));
        // A widening keeps only that the value is below the length, or not above it.
        let is_widened = new > old && own(self).is_some() && merge(first, both) != both;
        let high = if is_widened { [-1, 0].into_iter().find(|&it| it >= new)? } else { old.max(new) };
        Some(Bound { high, is_exact: false, ..like })
    }

    /// For a value that both describe. That of the second is the newer, and wins over another name's.
    pub fn met_bound(&self, other: &Value, of_symbols: bool, has_new_symbols: bool) -> Option<Bound> {
        let own = self.bound().filter(|_| self.has_symbols() == of_symbols && !has_new_symbols);
        let theirs =
            other.bound().filter(|_| other.has_symbols() == of_symbols && !(of_symbols && other.number.is_some()));
        match own.zip(theirs) {
            Some((own, theirs))
                if own.is_exact || (!theirs.is_exact && own.is_like(theirs) && own.high < theirs.high) =>
            {
                Some(own)
            }
            _ => theirs.or(own),
        }
    }

    /// Whether a bound would read the same integers in its lowest so many bits.
    pub fn is_kept_in(&self, width: u32) -> bool {
        width <= MAX_WIDTH && self.extent().is_some_and(|extent| fits(extent, width, is_signed(width)))
    }

    /// For the same integer in another width, if it can be that. A sign extension reads it as signed.
    pub fn bound_in(&self, width: u32, reads_as_signed: Option<bool>) -> Option<Bound> {
        let (bound, extent) = (self.bound()?, self.extent()?);
        let is_read_alike = reads_as_signed.is_none_or(|is_signed| fits(extent, self.width, is_signed));
        (is_read_alike && self.is_kept_in(width)).then_some(bound)
    }

    /// For its lowest so many bits, which are no larger a number if they are read as unsigned.
    pub fn bound_of_low_bits(&self, width: u32) -> Option<Bound> {
        let is_natural = !self.has_symbols() && !is_signed(width) && self.extent().is_some_and(|it| it.low >= 0);
        self.bound_in(width, None).or(self.bound().filter(|_| is_natural).map(|it| it.less(0)))
    }

    /// For the result of an operation, which has symbols if the left operand has.
    pub fn bound_after(op: BinaryOp, left: &Value, right: &Value) -> Option<Bound> {
        use BinaryOp::*;
        if right.has_symbols() || (left.has_symbols() && !matches!(op, Add | Sub | Concat)) {
            return None;
        }
        let (own, by, width) =
            (left.extent()?, right.number?, if left.has_symbols() { OFFSET_BITS } else { left.width });
        let stays = |range: Interval| fits(range, width, is_signed(width));
        let factor = by.only().map(i128::from).and_then(|it| match op {
            Shl | LShr => (it < 40).then(|| 1 << it),
            _ => (1..LARGEST).contains(&it).then_some(it),
        });
        match op {
            Concat => right.bound().filter(|_| left.width == BLOCK_BITS && left.has_symbols()),
            Add | Sub => {
                let step = if op == Add { i128::checked_add } else { i128::checked_sub };
                let moved = |by: &Interval| {
                    stays(own.corners(*by, step)) || (op == Sub && by.low >= 0 && right.is_at_most(left, 0))
                };
                let by = [by.read(is_signed(right.width)), by.read(true)].into_iter().find(moved)?;
                let (bound, is_exact) = (left.bound(), by.low == by.high);
                let of_left = bound.map(|it| Bound {
                    high: if op == Add { it.high + by.high } else { it.high - by.low },
                    is_exact: it.is_exact && is_exact,
                    ..it
                });
                let of_right = right.bound().filter(|_| op == Add && Some(by) == right.extent());
                let of_right = of_right.map(|it| Bound {
                    high: it.high + own.high,
                    is_exact: it.is_exact && own.low == own.high,
                    ..it
                });
                of_left.into_iter().chain(of_right).min_by_key(|it| (!it.is_exact, it.high))
            }
            Mul | Shl => {
                let (bound, factor) = (left.bound()?, factor?);
                stays(own.corners(Interval::point(factor), i128::checked_mul)).then_some(Bound {
                    scale: bound.scale * factor,
                    high: bound.high * factor,
                    ..bound
                })
            }
            URem if fits(by.read(false), width, is_signed(width)) && !by.contains(0) && right.bound.is_some() => {
                Some(right.bound()?.less(1))
            }
            UDiv | LShr | URem | And if own.low >= 0 && (op != UDiv || !by.contains(0)) => {
                let bound = left.bound()?;
                Some(match factor.filter(|factor| matches!(op, UDiv | LShr) && bound.scale % factor == 0) {
                    Some(factor) => Bound {
                        scale: bound.scale / factor,
                        high: bound.high.div_euclid(factor),
                        is_exact: bound.is_exact && bound.high % factor == 0,
                        ..bound
                    },
                    None => bound.less(0),
                })
            }
            _ => None,
        }
    }

    /// Whether bounds show that two numbers are at least so far apart.
    pub fn is_at_most(&self, limit: &Value, gap: i128) -> bool {
        let bounds = self.bound().zip(limit.exact_bound()).filter(|_| !self.has_symbols() && !limit.has_symbols());
        bounds.is_some_and(|(own, theirs)| own.is_like(theirs) && own.high + gap <= theirs.high)
    }

    /// Whether a comparison reads it as a bound does.
    pub fn is_read_alike(&self, comparison: BinaryOp) -> bool {
        !self.has_symbols() && self.extent().is_some_and(|it| fits(it, self.width, comparison == BinaryOp::Slt))
    }

    /// The truth of a comparison, if bounds show it.
    pub fn compared_by_bounds(op: BinaryOp, left: &Value, right: &Value) -> Option<bool> {
        match op {
            BinaryOp::Eq if left.is_at_most(right, 0) && right.is_at_most(left, 0) => Some(true),
            BinaryOp::Eq => (left.is_at_most(right, 1) || right.is_at_most(left, 1)).then_some(false),
            BinaryOp::Ult | BinaryOp::Slt if left.is_read_alike(op) && right.is_read_alike(op) => {
                left.is_at_most(right, 1).then_some(true).or(right.is_at_most(left, 0).then_some(false))
            }
            _ => None,
        }
    }

    /// With the numbers that are left if the name's is in this range.
    pub fn capped(&self, bound: Bound, range: Number) -> Value {
        let (Some(own), false, name) = (self.extent(), self.has_symbols(), range.read(false)) else {
            return self.clone();
        };
        let [least, most] = [name.low, name.high].map(|it| bound.scale * it + bound.high);
        let (low, high) = (if bound.is_exact { own.low.max(least) } else { own.low }, own.high.min(most));
        match low <= high && (low, high) != (own.low, own.high) {
            true => self.meet(&Number::between(low, high, self.width).into()),
            false => self.clone(),
        }
    }

    /// What the number of its bound's name can be, unless that is anything.
    pub fn range_of_name(&self) -> Option<(Name, Number)> {
        let (bound, own) = self.bound().zip(self.extent()).filter(|_| !self.has_symbols())?;
        let (least, all) = ((-(bound.high - own.low).div_euclid(bound.scale)).max(0), i128::from(u64::MAX));
        let most = if bound.is_exact { (own.high - bound.high).div_euclid(bound.scale).min(all) } else { all };
        (least <= most && (least, most) != (0, all)).then(|| (bound.name, Number::between(least, most, MAX_WIDTH)))
    }
}
