//! Values that are plain numbers wherever they can be.

use std::rc::Rc;

use cverify_model::{Expr, Kind, Sort, Value};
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

    pub fn whole(&self) -> Expr {
        self.to_expr(|_| true)
    }

    pub fn select(&self, index: Scalar) -> Scalar {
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

    /// That of an expression that is made of constants alone.
    pub fn closed(expr: Expr) -> Datum {
        match expr.closed_value().expect("an initial value is closed") {
            Value::Scalar(bits) => Datum::Scalar(Scalar::Known(bits)),
            Value::Array(array) => {
                let cells = array.cells().map(|(index, bits)| (index, Scalar::Known(bits))).collect();
                Datum::Array(Rc::new(Memory { base: Expr::constant(array.default_element(), expr.sort()), cells }))
            }
        }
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
