//! Values that are plain numbers wherever they can be, and their evaluation. Only open values build expressions.

use std::rc::Rc;

use cverify_model::expr::{mask, signed};
use cverify_model::{BinaryOp, Expr, Kind, Sort};
use rpds::RedBlackTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Known(u128),
    /// Over symbols, and no constant.
    Open(Expr),
}

impl Scalar {
    pub fn of(expr: Expr) -> Scalar {
        expr.as_const().map_or(Scalar::Open(expr), Scalar::Known)
    }

    pub fn to_expr(self, sort: Sort) -> Expr {
        match self {
            Scalar::Known(bits) => Expr::constant(bits, sort),
            Scalar::Open(expr) => expr,
        }
    }
}

/// An array as cells at known indices, on top of an expression for the rest.
#[derive(Clone, Debug)]
pub struct Memory {
    pub base: Expr,
    pub cells: RedBlackTreeMap<u128, Scalar>,
}

impl Memory {
    pub fn of(base: Expr) -> Memory {
        Memory { base, cells: RedBlackTreeMap::new() }
    }

    pub fn index_sort(&self) -> Sort {
        let Sort::Array { index, .. } = self.base.sort() else { unreachable!("the base is an array") };
        Sort::Bits(index)
    }

    pub fn element_sort(&self) -> Sort {
        Sort::Bits(self.base.width())
    }

    /// The array, right at least at the indices that `matters` accepts.
    fn to_expr(&self, matters: impl Fn(Expr) -> bool) -> Expr {
        let cells = self.cells.iter().map(|(&index, cell)| (Expr::constant(index, self.index_sort()), cell));
        let cells = cells.filter(|&(index, _)| matters(index));
        cells.fold(self.base, |array, (index, cell)| array.store(index, cell.to_expr(self.element_sort())))
    }

    fn whole(&self) -> Expr {
        self.to_expr(|_| true)
    }

    fn select(&self, index: Scalar) -> Scalar {
        match index {
            Scalar::Known(at) => self.cells.get(&at).copied().unwrap_or_else(|| match self.base.kind() {
                Kind::Filled(element) => Scalar::of(element),
                _ => Scalar::of(self.base.select(Expr::constant(at, self.index_sort()))),
            }),
            Scalar::Open(index) => Scalar::of(self.to_expr(|at| !at.surely_differs(index)).select(index)),
        }
    }

    pub fn store(&mut self, index: Scalar, element: Scalar) {
        match (index, self.base.kind()) {
            (Scalar::Known(at), Kind::Filled(default)) if Scalar::of(default) == element => {
                self.cells.remove_mut(&at);
            }
            (Scalar::Known(at), _) => self.cells.insert_mut(at, element),
            (Scalar::Open(index), _) => {
                let aliased = |at: Expr| !at.surely_differs(index);
                self.base = self.to_expr(aliased).store(index, element.to_expr(self.element_sort()));
                let apart = self.cells.iter().filter(|&(&at, _)| !aliased(Expr::constant(at, index.sort())));
                self.cells = apart.map(|(&at, &cell)| (at, cell)).collect();
            }
        }
    }
}

#[derive(Clone, Debug)]
pub enum Datum {
    Scalar(Scalar),
    Array(Rc<Memory>),
}

impl Datum {
    pub fn of(expr: Expr) -> Datum {
        if expr.sort().is_array() { Datum::Array(Rc::new(Memory::of(expr))) } else { Datum::Scalar(Scalar::of(expr)) }
    }

    /// The scalar itself, or the cells of the array.
    pub fn scalars(&self) -> impl Iterator<Item = Scalar> + '_ {
        let (scalar, memory) = match self {
            Datum::Scalar(scalar) => (Some(*scalar), None),
            Datum::Array(memory) => (None, Some(memory)),
        };
        scalar.into_iter().chain(memory.into_iter().flat_map(|memory| memory.cells.values().copied()))
    }
}

/// Gives the leaves of the model's expressions their values.
pub trait Scope {
    fn leaf_scalar(&self, leaf: Expr) -> Scalar;
    fn leaf_array(&self, leaf: Expr) -> Rc<Memory>;

    /// The truth of an open condition, where the path has fixed it.
    fn decide(&self, _: Expr) -> Option<bool> {
        None
    }

    fn condition(&self, expr: Expr) -> Scalar {
        match self.scalar(expr) {
            Scalar::Open(open) => self.decide(open).map_or(Scalar::Open(open), |truth| Scalar::Known(truth.into())),
            known => known,
        }
    }

    fn datum(&self, expr: Expr) -> Datum {
        if expr.sort().is_array() { Datum::Array(self.array(expr)) } else { Datum::Scalar(self.scalar(expr)) }
    }

    fn scalar(&self, expr: Expr) -> Scalar {
        use Scalar::{Known, Open};
        let unary = |of: Expr, known: &dyn Fn(u128) -> u128| match self.scalar(of) {
            Known(bits) => Known(known(bits) & mask(expr.width())),
            Open(open) => Scalar::of(expr.map_operands(|_| open)),
        };
        match expr.kind() {
            Kind::Const(bits) => Known(bits),
            Kind::Not(of) => unary(of, &|bits| !bits),
            Kind::Extract(of, low) => unary(of, &|bits| bits >> low),
            Kind::ZeroExtend(of) => unary(of, &|bits| bits),
            Kind::SignExtend(of) => unary(of, &|bits| signed(bits, of.width()) as u128),
            Kind::Binary(_, left, right) if left.sort().is_array() => {
                Scalar::of(self.array(left).whole().equals(self.array(right).whole()))
            }
            Kind::Binary(op, left, right) => match (op, self.scalar(left)) {
                (BinaryOp::And, Known(0)) => Known(0),
                (BinaryOp::Or, Known(1)) if left.sort() == Sort::Bool => Known(1),
                (_, first) => match (first, self.scalar(right)) {
                    (Known(first), Known(second)) => Known(op.apply(first, second, right.width())),
                    (_, second) => {
                        Scalar::of(Expr::binary(op, first.to_expr(left.sort()), second.to_expr(right.sort())))
                    }
                },
            },
            Kind::Ite(condition, then, otherwise) => match self.condition(condition) {
                Known(truth) => self.scalar(if truth == 1 { then } else { otherwise }),
                Open(condition) => {
                    let [then, otherwise] = [then, otherwise].map(|arm| self.scalar(arm).to_expr(expr.sort()));
                    Scalar::of(condition.ite(then, otherwise))
                }
            },
            Kind::Select(array, index) => self.array(array).select(self.scalar(index)),
            _ => self.leaf_scalar(expr),
        }
    }

    fn array(&self, expr: Expr) -> Rc<Memory> {
        match expr.kind() {
            Kind::Store(array, index, element) => {
                let mut memory = self.array(array);
                Rc::make_mut(&mut memory).store(self.scalar(index), self.scalar(element));
                memory
            }
            Kind::Ite(condition, then, otherwise) => match self.condition(condition) {
                Scalar::Known(truth) => self.array(if truth == 1 { then } else { otherwise }),
                Scalar::Open(condition) => {
                    Rc::new(Memory::of(condition.ite(self.array(then).whole(), self.array(otherwise).whole())))
                }
            },
            Kind::Filled(element) => {
                Rc::new(Memory::of(expr.map_operands(|_| self.scalar(element).to_expr(element.sort()))))
            }
            _ => self.leaf_array(expr),
        }
    }
}

/// The scope of expressions that are made of constants alone.
pub struct Closed;

impl Scope for Closed {
    fn leaf_scalar(&self, leaf: Expr) -> Scalar {
        unreachable!("{leaf:?} in a closed expression")
    }

    fn leaf_array(&self, leaf: Expr) -> Rc<Memory> {
        unreachable!("{leaf:?} in a closed expression")
    }
}
