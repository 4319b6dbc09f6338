//! Abstract values: some numbers, and some *symbols*, which are pointers into named blocks or the numbers of threads.
//!
//! Each block and each thread of a run has one [`Base`]. A symbol of 64 bits with a block is a pointer, and one of 24 bits
//! is the block's number. What no rule here covers is computed on the numbers that a symbol may be.

use std::rc::Rc;

pub use cverify_analysis::allocations::Site;
use cverify_model::{BLOCK_BITS, BinaryOp, OFFSET_BITS, POINTER_BITS};
use smallvec::SmallVec;

use crate::bound::Bound;
use crate::number::{Number, mask};

/// No run starts more threads than the library has room for.
const MOST_THREADS: i128 = (1 << 20) - 2 * THREAD_OFFSETS;
/// A thread's number stays a symbol while so little is added to it.
const THREAD_OFFSETS: i128 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThreadId {
    pub index: u16,
    /// A run has at most one such thread.
    pub is_unique: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Base {
    /// The block with this number.
    Fixed(u32),
    /// One of the first few blocks that a unique thread makes at a site.
    Made(Site, ThreadId, u8),
    /// Any other block of the site.
    Summary(Site),
    /// If it is the running thread's id and not unique, another thread with that id.
    Thread(ThreadId),
    /// The running thread, where that is not unique.
    Me,
}

impl Base {
    pub fn is_block(self) -> bool {
        !matches!(self, Base::Thread(_) | Base::Me)
    }

    pub fn is_single(self) -> bool {
        !matches!(self, Base::Summary(_) | Base::Thread(ThreadId { is_unique: false, .. }))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    pub base: Base,
    pub offset: Number,
    /// Wherever the value is this symbol, the store counts its block as born. See [`crate::store`].
    pub is_born: bool,
}

impl Symbol {
    pub fn new(base: Base, offset: u64) -> Symbol {
        Symbol { base, offset: Number::exactly(offset, OFFSET_BITS), is_born: false }
    }

    fn numbers(self, width: u32) -> Number {
        let block = match self.base {
            Base::Fixed(number) => Number::exactly(number.into(), BLOCK_BITS),
            Base::Made(site, ..) | Base::Summary(site) => Number::between(1, (1 << (BLOCK_BITS - 1)) - 1, BLOCK_BITS)
                .knowing(mask(site.bits.into()), site.tag.into()),
            Base::Thread(_) | Base::Me => {
                let offset = self.offset.read(true);
                return Number::between(1 + offset.low, MOST_THREADS + offset.high, width);
            }
        };
        if width == BLOCK_BITS { block } else { Number::binary(BinaryOp::Concat, block, self.offset) }
    }

    fn may_be(self, number: Number) -> bool {
        // Most numbers are null or an error code, and no block is near those.
        let is_small = number.only().is_some_and(|it| {
            it == 0 || (number.width == POINTER_BITS && (it as i64).unsigned_abs() >> OFFSET_BITS == 0)
        });
        let is_positive = self.base.is_block()
            || (self.offset.only().is_some_and(|it| it < THREAD_OFFSETS as u64) && number.only() == Some(0));
        !(is_small && is_positive) && self.numbers(number.width).meet(number).is_some()
    }

    /// Whether they may stand for different blocks or threads, and yet be equal.
    fn may_equal(self, other: Symbol, width: u32) -> bool {
        match (self.base.is_block(), other.base.is_block()) {
            _ if self.base == other.base && !matches!(self.base, Base::Thread(thread) if !thread.is_unique) => false,
            (true, true) => false,
            (false, false) => self.offset.only().is_none() || self.offset != other.offset,
            _ => self.numbers(width).meet(other.numbers(width)).is_some(),
        }
    }

    /// The symbol after an operation with a number, if it is still one.
    fn moved(self, op: BinaryOp, by: Number) -> Option<Symbol> {
        use BinaryOp::*;
        if let (Add, true, Some(offset), Some(by)) = (op, self.base.is_block(), self.offset.only(), by.only())
            && let Some(moved) = offset.checked_add(by).filter(|moved| moved >> OFFSET_BITS == 0)
        {
            return Some(Symbol { offset: Number::exactly(moved, OFFSET_BITS), ..self });
        }
        let (offset, (known, bits)) = (self.offset.read(!self.base.is_block()), by.known_bits());
        let allowed = if self.base.is_block() { 0..1 << OFFSET_BITS } else { -1..THREAD_OFFSETS };
        let keeps_block = |identity: u64| self.base.is_block() && (!known | (bits ^ identity)) >> OFFSET_BITS == 0;
        let stays = match op {
            Add | Sub => {
                let moved =
                    offset.corners(by.read(true), if op == Add { i128::checked_add } else { i128::checked_sub });
                allowed.contains(&moved.low) && allowed.contains(&moved.high)
            }
            And => keeps_block(u64::MAX),
            Or | Xor => keeps_block(0),
            _ => false,
        };
        let by = if by.width > OFFSET_BITS { by.extract(0, OFFSET_BITS) } else { by.extend(OFFSET_BITS, true) };
        stays.then(|| Symbol { offset: Number::binary(op, self.offset, by), ..self })
    }
}

pub type Symbols = SmallVec<[Symbol; 4]>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value {
    pub number: Option<Number>,
    /// In the order of their bases, one for each.
    symbols: Option<Rc<[Symbol]>>,
    pub bound: Option<Rc<Bound>>,
    pub width: u32,
}

impl From<Number> for Value {
    fn from(number: Number) -> Value {
        Value { number: Some(number), symbols: None, bound: None, width: number.width }
    }
}

impl Value {
    pub fn any(width: u32) -> Value {
        Number::any(width).into()
    }

    pub fn exactly(value: u64, width: u32) -> Value {
        Number::exactly(value, width).into()
    }

    pub fn none(width: u32) -> Value {
        Value { number: None, symbols: None, bound: None, width }
    }

    pub fn symbol(symbol: Symbol, width: u32) -> Value {
        Value { number: None, symbols: Some(Rc::new([symbol])), bound: None, width }
    }

    /// The symbols may come in any order.
    pub fn of(number: Option<Number>, mut symbols: Symbols, width: u32) -> Value {
        if !symbols.is_sorted_by(|first, second| first.base < second.base) {
            symbols.sort_unstable();
            symbols.dedup_by(|next, kept| {
                let is_same = next.base == kept.base;
                if is_same {
                    (kept.offset, kept.is_born) = (kept.offset.join(next.offset), kept.is_born && next.is_born);
                }
                is_same
            });
        }
        Value { number, symbols: (!symbols.is_empty()).then(|| symbols[..].into()), bound: None, width }
    }

    pub fn symbols(&self) -> &[Symbol] {
        self.symbols.as_deref().unwrap_or(&[])
    }

    fn with_base(&self, base: Base) -> Option<&Symbol> {
        self.symbols().binary_search_by_key(&base, |symbol| symbol.base).ok().map(|at| &self.symbols()[at])
    }

    pub fn is_none(&self) -> bool {
        self.number.is_none() && self.symbols.is_none()
    }

    /// The number, if that is all that it can be.
    pub fn only(&self) -> Option<u64> {
        self.number.filter(|_| self.symbols.is_none())?.only()
    }

    /// The symbol, if it can be nothing else.
    pub fn only_symbol(&self) -> Option<Symbol> {
        if let (None, [only]) = (self.number, self.symbols()) { Some(*only) } else { None }
    }

    pub fn is_single(&self) -> bool {
        self.only().is_some() || self.only_symbol().is_some_and(|it| it.base.is_single() && it.offset.only().is_some())
    }

    fn is_same(&self, other: &Value) -> bool {
        let place = |symbol: &Symbol| (symbol.base, symbol.offset);
        self.number == other.number && self.symbols().iter().map(place).eq(other.symbols().iter().map(place))
    }

    pub fn part_count(&self) -> usize {
        usize::from(self.number.is_some()) + self.symbols().len()
    }

    /// Each number and each address, unless there are more than `most`.
    pub fn members(&self, most: usize) -> Option<Vec<Value>> {
        let mut all = Vec::from_iter(
            self.number
                .map_or(Some(Vec::new()), |it| it.members(most))?
                .into_iter()
                .map(|it| Value::exactly(it, self.width)),
        );
        for &symbol in self.symbols() {
            let at =
                |offset| Value::symbol(Symbol { offset: Number::exactly(offset, OFFSET_BITS), ..symbol }, self.width);
            all.extend(symbol.offset.members(most.checked_sub(all.len())?)?.into_iter().map(at));
        }
        Some(all)
    }

    /// Its numbers, and each of its symbols.
    pub fn parts(&self) -> impl Iterator<Item = Value> {
        let number = self.number.map(|it| Value::from(it).with_bound(self.bound().filter(|_| !self.has_symbols())));
        number
            .into_iter()
            .chain(self.symbols().iter().map(|&it| Value::symbol(it, self.width).with_bound(self.bound())))
    }

    fn numeric_parts(&self) -> impl Iterator<Item = Number> + Clone {
        self.number.into_iter().chain(self.symbols().iter().map(|symbol| symbol.numbers(self.width)))
    }

    /// All that it may be, as numbers.
    pub fn numbers(&self) -> Number {
        self.numeric_parts().reduce(Number::join).unwrap_or(Number::any(self.width))
    }

    /// Their offsets must stay.
    pub fn map_symbols<I: IntoIterator<Item = Symbol>>(&self, change: impl FnMut(Symbol) -> I) -> Value {
        Value::of(self.number, self.symbols().iter().copied().flat_map(change).collect(), self.width)
            .with_bound(self.bound())
    }

    pub fn born(&self, is_born: bool) -> Value {
        match self.symbols().iter().all(|symbol| symbol.is_born == is_born) {
            true => self.clone(),
            false => self.map_symbols(|symbol| [Symbol { is_born, ..symbol }]),
        }
    }

    /// Each symbol that `keep` gives no other for becomes the numbers that `compute` gives.
    fn map(&self, width: u32, keep: impl Fn(Symbol) -> Option<Symbol>, compute: impl Fn(Number) -> Number) -> Value {
        let (mut number, mut symbols) = (self.number.map(&compute), Symbols::new());
        for &symbol in self.symbols() {
            match keep(symbol) {
                Some(kept) => symbols.push(kept),
                None => number = joined(number, Some(compute(symbol.numbers(self.width))), Number::join),
            }
        }
        Value::of(number, symbols, width)
    }

    pub fn is_within(&self, other: &Value) -> bool {
        let covers =
            |own: &Symbol, theirs: &Symbol| own.offset.is_within(theirs.offset) && own.is_born >= theirs.is_born;
        self.number.is_none_or(|own| other.number.is_some_and(|theirs| own.is_within(theirs)))
            && self.symbols().iter().all(|own| other.with_base(own.base).is_some_and(|theirs| covers(own, theirs)))
            && self.keeps_bound_of(other)
    }

    pub fn join(&self, other: &Value) -> Value {
        self.combine(other, &Number::join)
    }

    /// `merge` joins or widens numbers.
    pub fn combine(&self, other: &Value, merge: &dyn Fn(Number, Number) -> Number) -> Value {
        if other.is_within(self) {
            return self.clone();
        }
        let merged = |own: &Symbol| match other.with_base(own.base) {
            Some(theirs) => {
                Symbol { offset: merge(own.offset, theirs.offset), is_born: own.is_born && theirs.is_born, ..*own }
            }
            None => *own,
        };
        let added = other.symbols().iter().filter(|theirs| self.with_base(theirs.base).is_none()).copied();
        let symbols = self.symbols().iter().map(merged).chain(added).collect();
        Value::of(joined(self.number, other.number, merge), symbols, self.width)
            .with_bound(self.common_bound(other, merge))
    }

    /// What of this value the other can be too.
    pub fn meet(&self, other: &Value) -> Value {
        let width = self.width;
        if self.is_within(other) {
            return self.clone();
        }
        let narrowed = |own: Symbol, by: &Value| {
            let is_like = |theirs: &Symbol| own.may_equal(*theirs, width);
            let by_number = by.number.filter(|&it| own.may_be(it)).and_then(|number| own.numbers(width).meet(number));
            let offsets = by_number.map(|it| {
                if width == POINTER_BITS && own.base.is_block() { it.extract(0, OFFSET_BITS) } else { own.offset }
            });
            let is_alike = by.with_base(own.base).is_none_or(|it| !own.offset.is_within(it.offset))
                && by.symbols().iter().any(is_like);
            let offsets = joined(offsets, by.with_base(own.base).map(|it| it.offset), Number::join);
            if is_alike { Some(own) } else { own.offset.meet(offsets?).map(|offset| Symbol { offset, ..own }) }
        };
        let mut symbols: Symbols = self.symbols().iter().filter_map(|&own| narrowed(own, other)).collect();
        let kept = symbols.len();
        if let Some(number) = self.number {
            symbols.extend(
                other
                    .symbols()
                    .iter()
                    .filter_map(|&theirs| narrowed(Symbol { is_born: false, ..theirs }, &number.into())),
            );
        }
        let bound = self.met_bound(other, !symbols.is_empty(), symbols.len() > kept);
        Value::of(self.number.zip(other.number).and_then(|(own, theirs)| own.meet(theirs)), symbols, width)
            .with_bound(bound)
    }

    pub fn meets(&self, other: &Value) -> bool {
        let (few, many) = if self.symbols().len() <= other.symbols().len() { (self, other) } else { (other, self) };
        let is_shared =
            |own: &Symbol| many.with_base(own.base).is_some_and(|theirs| own.offset.meet(theirs.offset).is_some());
        let is_alike = |own: &Symbol| many.symbols().iter().any(|theirs| own.may_equal(*theirs, self.width));
        let by_number = |symbols: &Value, number: Option<Number>| {
            number.is_some_and(|number| symbols.symbols().iter().any(|it| it.may_be(number)))
        };
        few.number.zip(many.number).is_some_and(|(own, theirs)| own.meet(theirs).is_some())
            || few.symbols().iter().any(|own| is_shared(own) || is_alike(own))
            || by_number(few, many.number)
            || by_number(many, few.number)
    }

    /// Without what `single`, which [is single](Value::is_single), is.
    pub fn without(&self, single: &Value) -> Value {
        let exact = single.numbers().only();
        let number = self.number.and_then(|number| exact.map_or(Some(number), |value| number.without(value)));
        let rest = |own: &Symbol| match single.only_symbol().filter(|it| it.base == own.base) {
            Some(same) => Some(Symbol { offset: own.offset.without(same.offset.only()?)?, ..*own }),
            None => Some(*own).filter(|own| exact.is_none() || own.numbers(self.width).only() != exact),
        };
        let left = Value::of(number, self.symbols().iter().filter_map(rest).collect(), self.width);
        let bound = self.bound().filter(|_| left.has_symbols() == self.has_symbols());
        left.with_bound(bound)
    }

    pub fn not(&self) -> Value {
        self.map(self.width, |_| None, Number::not)
    }

    pub fn extract(&self, low: u32, width: u32) -> Value {
        let keep = |symbol: Symbol| match symbol.base.is_block() {
            true => (self.width == POINTER_BITS && (low, width) == (OFFSET_BITS, BLOCK_BITS))
                .then_some(Symbol { offset: Number::exactly(0, OFFSET_BITS), ..symbol }),
            false => (low == 0 && width >= 32).then_some(symbol),
        };
        let part = match self
            .only_symbol()
            .filter(|it| it.base.is_block() && self.width == POINTER_BITS && low + width <= OFFSET_BITS)
        {
            Some(pointer) => pointer.offset.extract(low, width).into(),
            None => self.map(width, keep, |number| number.extract(low, width)),
        };
        let is_same_number = low == 0 && (!self.has_symbols() || (self.number.is_none() && width <= OFFSET_BITS));
        part.with_bound(self.bound_of_low_bits(width).filter(|_| is_same_number))
    }

    pub fn extend(&self, width: u32, is_signed: bool) -> Value {
        let keep = |symbol: Symbol| Some(symbol).filter(|it| !it.base.is_block() && width <= POINTER_BITS);
        let bound = self.bound_in(width, Some(is_signed)).filter(|_| !self.has_symbols());
        self.map(width, keep, |number| number.extend(width, is_signed)).with_bound(bound)
    }

    pub fn binary(op: BinaryOp, left: &Value, right: &Value) -> Value {
        let result = Value::of_parts(op, left, right);
        if left.bound.is_none() && right.bound.is_none() {
            return result;
        }
        if let Some(truth) = Value::compared_by_bounds(op, left, right) {
            return Value::exactly(truth.into(), 1);
        }
        let swaps = op.is_commutative() && !left.has_symbols() && (right.has_symbols() || left.only().is_some());
        let (left, right) = if swaps { (right, left) } else { (left, right) };
        let bound = Value::bound_after(op, left, right).filter(|_| result.has_symbols() == left.has_symbols());
        let apart = left.bound().zip(right.bound()).filter(|_| op == BinaryOp::Sub && right.is_at_most(left, 0));
        // Such a difference does not wrap.
        let range = apart.map(|(more, less)| (more.high - less.high, left.numbers().read(false).high));
        let is_natural = |&(least, most): &(i128, i128)| least <= most && right.is_read_alike(BinaryOp::Ult);
        match range.filter(is_natural) {
            Some((least, most)) => result.meet(&Number::between(least, most, left.width).into()).with_bound(bound),
            None => result.with_bound(bound),
        }
    }

    fn of_parts(op: BinaryOp, left: &Value, right: &Value) -> Value {
        use BinaryOp::*;
        let width = match op {
            Concat => left.width + right.width,
            Eq | Ult | Slt => 1,
            _ => left.width,
        };
        match (left.number, right.number) {
            (Some(left_number), Some(right_number)) if left.symbols.is_none() && right.symbols.is_none() => {
                return Number::binary(op, left_number, right_number).into();
            }
            _ if left.is_none() || right.is_none() => return Value::none(width),
            _ if left.symbols.is_none() && op.is_commutative() => return Value::of_parts(op, right, left),
            _ => {}
        }
        let in_one_block = left.only_symbol().zip(right.only_symbol()).filter(|(first, second)| {
            first.base == second.base && first.base.is_single() && first.base.is_block() && left.width == POINTER_BITS
        });
        match (op, in_one_block) {
            (Eq, _) if !left.meets(right) => Value::exactly(0, 1),
            (Eq, _)
                if left.is_single()
                    && right.is_single()
                    && (left.is_same(right)
                        || left.numbers().only().is_some_and(|it| right.numbers().only() == Some(it))) =>
            {
                Value::exactly(1, 1)
            }
            (Eq, _) => Value::any(1),
            (Sub | Ult | Slt, Some((first, second))) => {
                Number::binary(op, first.offset.extend(POINTER_BITS, false), second.offset.extend(POINTER_BITS, false))
                    .into()
            }
            (Ult | Slt, _) => {
                let pairs = left
                    .numeric_parts()
                    .flat_map(|own| right.numeric_parts().map(move |it| Number::binary(op, own, it)));
                pairs.reduce(Number::join).map_or(Value::none(1), Value::from)
            }
            _ => {
                let by = right.numbers();
                let keep = |symbol: Symbol| match (op, left.width) {
                    (Concat, BLOCK_BITS) => (by.width == OFFSET_BITS).then_some(Symbol { offset: by, ..symbol }),
                    (_, BLOCK_BITS) => None,
                    _ => symbol.moved(op, by),
                };
                left.map(width, keep, |number| Number::binary(op, number, by))
            }
        }
    }
}

fn joined(first: Option<Number>, second: Option<Number>, merge: impl Fn(Number, Number) -> Number) -> Option<Number> {
    first.zip(second).map(|(first, second)| merge(first, second)).or(first).or(second)
}

impl std::fmt::Debug for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let name = |base| match base {
            Base::Made(site, thread, ordinal) => format!("Made({}, {}, {ordinal})", site.tag, thread.index),
            Base::Thread(thread) => format!("Thread({})", thread.index),
            _ => format!("{base:?}"),
        };
        let symbols = self.symbols().iter().map(|it| format!("{}+{:?}", name(it.base), it.offset));
        write!(
            out,
            "{{{}}}",
            self.number
                .iter()
                .map(|it| format!("{it:?}"))
                .chain(symbols)
                .chain(self.bound().map(|it| format!("{it:?}")))
                .collect::<Vec<_>>()
                .join(", ")
        )
    }
}
