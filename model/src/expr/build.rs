//! Constructors for leaves, logic, choice, bit ranges and arrays. Each keeps the meaning and simplifies locally.

use std::ops::Not;
use std::sync::LazyLock;

use super::{BinaryOp, Expr, Kind, MAX_WIDTH, Sort, mask, signed};
use crate::{MarkId, VarId};

impl Expr {
    pub fn bool(value: bool) -> Expr {
        static BOTH: LazyLock<[Expr; 2]> =
            LazyLock::new(|| [0, 1].map(|bit| Expr::intern(Kind::Const(bit), Sort::Bool).kept()));
        BOTH[usize::from(value)]
    }

    /// The low `width` bits of `value`.
    pub fn bits(value: u128, width: u32) -> Expr {
        debug_assert!((1..=MAX_WIDTH).contains(&width));
        Expr::intern(Kind::Const(value & mask(width)), Sort::Bits(width))
    }

    /// A scalar, or an array filled with it.
    pub fn constant(value: u128, sort: Sort) -> Expr {
        match sort {
            Sort::Bool => Expr::bool(value & 1 == 1),
            Sort::Bits(width) => Expr::bits(value, width),
            Sort::Array { index, element } => Expr::filled(index, Expr::bits(value, element)),
        }
    }

    pub fn zero(sort: Sort) -> Expr {
        Expr::constant(0, sort)
    }

    pub fn var(variable: VarId, sort: Sort) -> Expr {
        Expr::intern(Kind::Var(variable), sort)
    }

    pub fn input(number: u32, sort: Sort) -> Expr {
        Expr::intern(Kind::Input(number), sort)
    }

    pub fn symbol(number: u64, sort: Sort) -> Expr {
        Expr::intern(Kind::Symbol(number), sort)
    }

    pub fn thread() -> Expr {
        Expr::intern(Kind::Thread, Sort::Bits(32))
    }

    pub fn at(mark: MarkId) -> Expr {
        Expr::intern(Kind::At(mark), Sort::Bool)
    }

    pub fn terminated() -> Expr {
        Expr::intern(Kind::Terminated, Sort::Bool)
    }

    pub fn and(self, other: Expr) -> Expr {
        Expr::binary(BinaryOp::And, self, other)
    }

    pub fn or(self, other: Expr) -> Expr {
        Expr::binary(BinaryOp::Or, self, other)
    }

    pub fn xor(self, other: Expr) -> Expr {
        Expr::binary(BinaryOp::Xor, self, other)
    }

    pub fn implies(self, other: Expr) -> Expr {
        (!self).or(other)
    }

    /// The conjunction, as a balanced tree.
    pub fn all(conditions: impl IntoIterator<Item = Expr>) -> Expr {
        balanced(BinaryOp::And, &conditions.into_iter().filter(|condition| !condition.is_true()).collect::<Vec<_>>())
    }

    /// The disjunction, as a balanced tree.
    pub fn any(conditions: impl IntoIterator<Item = Expr>) -> Expr {
        balanced(BinaryOp::Or, &conditions.into_iter().filter(|condition| !condition.is_false()).collect::<Vec<_>>())
    }

    /// C's truth of a value: a boolean itself, or that a bit-vector is not zero.
    pub fn is_nonzero(self) -> Expr {
        if self.sort() == Sort::Bool { self } else { !self.equals(Expr::zero(self.sort())) }
    }

    /// 1 or 0 for a boolean.
    pub fn to_bits(self, width: u32) -> Expr {
        self.ite(Expr::bits(1, width), Expr::bits(0, width))
    }

    /// `self ? then : otherwise`
    pub fn ite(self, then: Expr, otherwise: Expr) -> Expr {
        debug_assert!(
            self.sort() == Sort::Bool && then.sort() == otherwise.sort(),
            "{self:?} ? {then:?} : {otherwise:?}"
        );
        match (self.kind(), then.kind(), otherwise.kind()) {
            (Kind::Const(1), ..) => then,
            (Kind::Const(_), ..) => otherwise,
            _ if then == otherwise => then,
            (Kind::Not(condition), ..) => condition.ite(otherwise, then),
            (_, Kind::Ite(condition, inner, _), _) if condition == self => self.ite(inner, otherwise),
            (_, _, Kind::Ite(condition, _, inner)) if condition == self => self.ite(then, inner),
            _ if then.is_true() || then == self => self.or(otherwise),
            _ if then.is_false() => (!self).and(otherwise),
            _ if otherwise.is_true() => self.implies(then),
            _ if otherwise.is_false() || otherwise == self => self.and(then),
            _ => Expr::intern(Kind::Ite(self, then, otherwise), then.sort()),
        }
    }

    /// `width` bits from bit `low` upward.
    pub fn extract(self, low: u32, width: u32) -> Expr {
        debug_assert!(matches!(self.sort(), Sort::Bits(whole) if width > 0 && low + width <= whole), "{self:?}");
        if width == self.width() {
            return self;
        }
        match self.kind() {
            Kind::Const(value) => Expr::bits(value >> low, width),
            Kind::Extract(of, base) => of.extract(base + low, width),
            Kind::ZeroExtend(of) | Kind::SignExtend(of) if low + width <= of.width() => of.extract(low, width),
            Kind::ZeroExtend(of) if low >= of.width() => Expr::bits(0, width),
            Kind::ZeroExtend(of) => of.extract(low, of.width() - low).zero_extend(width),
            Kind::SignExtend(of) if low == 0 => of.sign_extend(width),
            Kind::Binary(BinaryOp::Concat, _, lower) if low + width <= lower.width() => lower.extract(low, width),
            Kind::Binary(BinaryOp::Concat, upper, lower) if low >= lower.width() => {
                upper.extract(low - lower.width(), width)
            }
            Kind::Ite(condition, then, otherwise) if self.is_small_choice() => {
                condition.ite(then.extract(low, width), otherwise.extract(low, width))
            }
            // Undoes C's promotion of narrow operands: low bits depend on low bits alone.
            Kind::Binary(op, left, right)
                if low == 0 && op.keeps_low_bits() && left.fits(width) && right.fits(width) =>
            {
                Expr::binary(op, left.extract(0, width), right.extract(0, width))
            }
            _ => Expr::intern(Kind::Extract(self, low), Sort::Bits(width)),
        }
    }

    /// Widens to `width` bits.
    pub fn zero_extend(self, width: u32) -> Expr {
        debug_assert!(matches!(self.sort(), Sort::Bits(old) if old <= width && width <= MAX_WIDTH), "{self:?}");
        match self.kind() {
            _ if width == self.width() => self,
            Kind::Const(value) => Expr::bits(value, width),
            Kind::ZeroExtend(of) => of.zero_extend(width),
            Kind::Ite(condition, then, otherwise) if then.is_closed() && otherwise.is_closed() => {
                condition.ite(then.zero_extend(width), otherwise.zero_extend(width))
            }
            _ => Expr::intern(Kind::ZeroExtend(self), Sort::Bits(width)),
        }
    }

    /// Widens to `width` bits.
    pub fn sign_extend(self, width: u32) -> Expr {
        debug_assert!(matches!(self.sort(), Sort::Bits(old) if old <= width && width <= MAX_WIDTH), "{self:?}");
        match self.kind() {
            _ if width == self.width() => self,
            Kind::Const(value) => Expr::bits(signed(value, self.width()) as u128, width),
            Kind::ZeroExtend(of) => of.zero_extend(width),
            Kind::SignExtend(of) => of.sign_extend(width),
            Kind::Ite(condition, then, otherwise) if then.is_closed() && otherwise.is_closed() => {
                condition.ite(then.sign_extend(width), otherwise.sign_extend(width))
            }
            _ => Expr::intern(Kind::SignExtend(self), Sort::Bits(width)),
        }
    }

    /// Truncates or extends to `width` bits.
    pub fn resize(self, width: u32, is_signed: bool) -> Expr {
        match (width <= self.width(), is_signed) {
            (true, _) => self.extract(0, width),
            (false, true) => self.sign_extend(width),
            (false, false) => self.zero_extend(width),
        }
    }

    pub fn concat(self, lower: Expr) -> Expr {
        Expr::binary(BinaryOp::Concat, self, lower)
    }

    /// The array with `element` at every index of `index` bits.
    pub fn filled(index: u32, element: Expr) -> Expr {
        Expr::intern(Kind::Filled(element), Sort::Array { index, element: element.width() })
    }

    pub fn select(self, index: Expr) -> Expr {
        debug_assert!(matches!(self.sort(), Sort::Array { index: width, .. } if index.sort() == Sort::Bits(width)));
        let mut array = self;
        loop {
            match array.kind() {
                Kind::Filled(element) => return element,
                Kind::Store(_, at, element) if at == index => return element,
                Kind::Store(before, at, _) if at.surely_differs(index) => array = before,
                _ => return Expr::intern(Kind::Select(array, index), Sort::Bits(self.width())),
            }
        }
    }

    pub fn store(self, index: Expr, element: Expr) -> Expr {
        debug_assert_eq!(self.sort(), Sort::Array { index: index.width(), element: element.width() });
        match self.kind() {
            Kind::Store(before, at, _) if at == index => before.store(index, element),
            Kind::Filled(everywhere) if everywhere == element => self,
            _ if element.kind() == Kind::Select(self, index) => self,
            _ => Expr::intern(Kind::Store(self, index, element), self.sort()),
        }
    }

    /// A choice between constants, small enough to distribute an operation over.
    pub(super) fn is_small_choice(self) -> bool {
        self.is_choice_of_constants(16)
    }

    /// Whether it is a constant, or chooses between constants with at most so many tests.
    pub fn is_choice_of_constants(self, mut most_tests: u32) -> bool {
        self.chooses_within(&mut most_tests)
    }

    fn chooses_within(self, budget: &mut u32) -> bool {
        match self.kind() {
            Kind::Const(_) => true,
            Kind::Ite(_, then, otherwise) if *budget > 0 => {
                *budget -= 1;
                then.chooses_within(budget) && otherwise.chooses_within(budget)
            }
            _ => false,
        }
    }

    /// Whether truncating to `width` bits adds no node.
    fn fits(self, width: u32) -> bool {
        match self.kind() {
            Kind::Const(_) => true,
            Kind::ZeroExtend(of) | Kind::SignExtend(of) => of.width() <= width,
            _ => false,
        }
    }
}

impl Not for Expr {
    type Output = Expr;

    fn not(self) -> Expr {
        debug_assert!(!self.sort().is_array());
        match self.kind() {
            Kind::Const(value) => Expr::constant(!value, self.sort()),
            Kind::Not(of) => of,
            _ => Expr::intern(Kind::Not(self), self.sort()),
        }
    }
}

fn balanced(op: BinaryOp, operands: &[Expr]) -> Expr {
    match operands {
        [] => Expr::bool(op == BinaryOp::And),
        [only] => *only,
        _ => {
            let (left, right) = operands.split_at(operands.len().div_ceil(2));
            Expr::binary(op, balanced(op, left), balanced(op, right))
        }
    }
}
