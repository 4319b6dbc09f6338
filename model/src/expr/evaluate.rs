//! Concrete values and the one evaluator.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{BinaryOp, Expr, Kind, Sort};
use crate::tuning::WORTH_REMEMBERING;

/// The low `width` bits.
#[inline]
pub fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

/// The two's complement reading of `width` bits.
#[inline]
pub fn signed(value: u128, width: u32) -> i128 {
    ((value << (128 - width)) as i128) >> (128 - width)
}

impl BinaryOp {
    /// The result's bits; `width` is that of the right operand.
    pub fn apply(self, left: u128, right: u128, width: u32) -> u128 {
        let (signed_left, signed_right) = (signed(left, width), signed(right, width));
        let shifts_out = right >= u128::from(width);
        let result = match self {
            BinaryOp::Concat => return left << width | right,
            BinaryOp::Float(operation) => operation.apply(left, right, width),
            BinaryOp::And => left & right,
            BinaryOp::Or => left | right,
            BinaryOp::Xor => left ^ right,
            BinaryOp::Add => left.wrapping_add(right),
            BinaryOp::Sub => left.wrapping_sub(right),
            BinaryOp::Mul => left.wrapping_mul(right),
            BinaryOp::UDiv => left.checked_div(right).unwrap_or(u128::MAX),
            BinaryOp::URem => left.checked_rem(right).unwrap_or(left),
            BinaryOp::SDiv if right == 0 && signed_left < 0 => 1,
            BinaryOp::SDiv if right == 0 => u128::MAX,
            BinaryOp::SDiv => signed_left.wrapping_div(signed_right) as u128,
            BinaryOp::SRem if right == 0 => left,
            BinaryOp::SRem => signed_left.wrapping_rem(signed_right) as u128,
            BinaryOp::Shl | BinaryOp::LShr if shifts_out => 0,
            BinaryOp::Shl => left << right,
            BinaryOp::LShr => left >> right,
            BinaryOp::AShr => (signed_left >> right.min(127)) as u128,
            BinaryOp::Eq => u128::from(left == right),
            BinaryOp::Ult => u128::from(left < right),
            BinaryOp::Slt => u128::from(signed_left < signed_right),
        };
        result & mask(width)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// A boolean (0 or 1) or a bit-vector.
    Scalar(u128),
    Array(Arc<ArrayValue>),
}

/// An array as its exceptions to one default element. No cell holds the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArrayValue {
    default: u128,
    cells: BTreeMap<u128, u128>,
}

impl ArrayValue {
    pub fn filled(default: u128) -> ArrayValue {
        ArrayValue { default, cells: BTreeMap::new() }
    }

    pub fn default_element(&self) -> u128 {
        self.default
    }

    /// The indices and elements that differ from the default, in ascending order.
    pub fn cells(&self) -> impl Iterator<Item = (u128, u128)> + '_ {
        self.cells.iter().map(|(&index, &element)| (index, element))
    }

    pub fn get(&self, index: u128) -> u128 {
        self.cells.get(&index).copied().unwrap_or(self.default)
    }

    pub fn set(&mut self, index: u128, element: u128) {
        if element == self.default {
            self.cells.remove(&index);
        } else {
            self.cells.insert(index, element);
        }
    }

    /// Equality as maps: with a narrow index, different defaults can be hidden by the cells.
    fn same_elements(&self, other: &ArrayValue, index_width: u32) -> bool {
        if self.default == other.default || mask(index_width) >= (self.cells.len() + other.cells.len()) as u128 {
            return self == other;
        }
        (0..=mask(index_width)).all(|index| self.get(index) == other.get(index))
    }
}

impl From<ArrayValue> for Value {
    fn from(array: ArrayValue) -> Value {
        Value::Array(Arc::new(array))
    }
}

impl Value {
    pub fn zero(sort: Sort) -> Value {
        if sort.is_array() { ArrayValue::filled(0).into() } else { Value::Scalar(0) }
    }

    /// The bits of a scalar. Panics on an array: sorts are validated before anything runs.
    pub fn scalar(&self) -> u128 {
        match self {
            Value::Scalar(bits) => *bits,
            Value::Array(_) => panic!("an array where the sort says scalar"),
        }
    }

    /// Panics on a scalar.
    pub fn array(&self) -> &ArrayValue {
        match self {
            Value::Array(array) => array,
            Value::Scalar(_) => panic!("a scalar where the sort says array"),
        }
    }

    /// Panics on a scalar.
    pub fn array_mut(&mut self) -> &mut ArrayValue {
        match self {
            Value::Array(array) => Arc::make_mut(array),
            Value::Scalar(_) => panic!("a scalar where the sort says array"),
        }
    }

    pub fn has_sort(&self, sort: Sort) -> bool {
        match (self, sort) {
            (Value::Array(array), Sort::Array { index, element }) => {
                array.default <= mask(element)
                    && array.cells().all(|(at, cell)| at <= mask(index) && cell <= mask(element))
            }
            (Value::Scalar(bits), Sort::Bool | Sort::Bits(_)) => *bits <= mask(sort.width()),
            _ => false,
        }
    }

    pub fn to_expr(&self, sort: Sort) -> Expr {
        match (self, sort) {
            (Value::Array(array), Sort::Array { index, element }) => {
                array.cells().fold(Expr::constant(array.default, sort), |so_far, (at, cell)| {
                    so_far.store(Expr::bits(at, index), Expr::bits(cell, element))
                })
            }
            _ => Expr::constant(self.scalar(), sort),
        }
    }
}

impl Expr {
    /// The value, given that of each leaf other than a constant.
    pub fn evaluate(self, leaf: &mut dyn FnMut(Expr) -> Value) -> Value {
        Evaluator { leaf, known: FxHashMap::default() }.value(self)
    }

    /// Whether a boolean expression is true.
    pub fn holds(self, leaf: &mut dyn FnMut(Expr) -> Value) -> bool {
        self.evaluate(leaf).scalar() == 1
    }

    /// The value of an expression that is made of constants alone.
    pub fn closed_value(self) -> Option<Value> {
        self.is_closed().then(|| self.evaluate(&mut |leaf| unreachable!("{leaf:?} in a closed expression")))
    }
}

struct Evaluator<'a> {
    leaf: &'a mut dyn FnMut(Expr) -> Value,
    known: FxHashMap<Expr, Value>,
}

impl Evaluator<'_> {
    fn value(&mut self, expr: Expr) -> Value {
        if expr.size() < WORTH_REMEMBERING || matches!(expr.kind(), Kind::Store(..)) {
            return self.compute(expr);
        }
        if let Some(value) = self.known.get(&expr) {
            return value.clone();
        }
        let value = self.compute(expr);
        self.known.insert(expr, value.clone());
        value
    }

    fn scalar(&mut self, expr: Expr) -> u128 {
        self.value(expr).scalar()
    }

    /// Looks through stores, each of which would copy the array.
    fn cell(&mut self, mut array: Expr, at: u128) -> u128 {
        loop {
            array = match array.kind() {
                Kind::Store(_, index, element) if self.scalar(index) == at => return self.scalar(element),
                Kind::Store(below, ..) => below,
                Kind::Ite(condition, then, _) if self.scalar(condition) == 1 => then,
                Kind::Ite(_, _, otherwise) => otherwise,
                _ => return self.value(array).array().get(at),
            };
        }
    }

    fn compute(&mut self, expr: Expr) -> Value {
        let bits = match expr.kind() {
            Kind::Const(bits) => bits,
            Kind::Var(_) | Kind::Input(_) | Kind::Symbol(_) | Kind::Thread | Kind::At(_) | Kind::Terminated => {
                return (self.leaf)(expr);
            }
            Kind::Not(of) => !self.scalar(of),
            Kind::Binary(op, left, right) => match (self.value(left), left.sort()) {
                (Value::Array(left), Sort::Array { index, .. }) => {
                    u128::from(left.same_elements(self.value(right).array(), index))
                }
                (Value::Scalar(0), Sort::Bool) if op == BinaryOp::And => 0,
                (Value::Scalar(1), Sort::Bool) if op == BinaryOp::Or => 1,
                (left, _) => op.apply(left.scalar(), self.scalar(right), right.width()),
            },
            Kind::Ite(condition, then, otherwise) => {
                let chosen = if self.scalar(condition) == 1 { then } else { otherwise };
                return self.value(chosen);
            }
            Kind::Extract(of, low) => self.scalar(of) >> low,
            Kind::ZeroExtend(of) => self.scalar(of),
            Kind::SignExtend(of) => signed(self.scalar(of), of.width()) as u128,
            Kind::Select(array, index) => {
                let at = self.scalar(index);
                self.cell(array, at)
            }
            Kind::Store(array, index, element) => {
                let mut array = self.value(array);
                array.array_mut().set(self.scalar(index), self.scalar(element));
                return array;
            }
            Kind::Filled(element) => return ArrayValue::filled(self.scalar(element)).into(),
        };
        Value::Scalar(bits & mask(expr.width()))
    }
}
