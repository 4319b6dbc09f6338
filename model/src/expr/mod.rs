//! The one typed expression language: booleans, bit-vectors and arrays, with SMT-LIB's meaning.
//!
//! Expressions are hash-consed, so an [`Expr`] is a copyable pointer, and two are equal exactly when
//! they have the same structure. Constructors simplify. Hashing and ordering depend on the structure alone, never on
//! addresses, so that runs repeat.

mod arithmetic;
mod build;
mod compare;
mod evaluate;
mod intern;
mod traverse;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

pub use evaluate::{ArrayValue, Value, mask, signed};
pub use intern::{in_same_scope, scratch};
pub use traverse::Substitution;

use crate::float::Operation;
use crate::{MarkId, VarId};

/// The widest bit-vector.
pub const MAX_WIDTH: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sort {
    Bool,
    Bits(u32),
    /// A total map between bit-vectors of these widths.
    Array {
        index: u32,
        element: u32,
    },
}

impl Sort {
    /// The bits of a scalar, or of an array's element.
    pub fn width(self) -> u32 {
        match self {
            Sort::Bool => 1,
            Sort::Bits(width) | Sort::Array { element: width, .. } => width,
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self, Sort::Array { .. })
    }
}

/// `And`, `Or`, `Xor` and `Eq` also take booleans. Division by zero and long shifts are as in SMT-LIB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BinaryOp {
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    /// The left operand gives the upper bits.
    Concat,
    Eq,
    Ult,
    Slt,
    Float(Operation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A boolean (0 or 1) or a bit-vector.
    Const(u128),
    Var(VarId),
    /// One of the arbitrary choices of the transition that holds the expression.
    Input(u32),
    /// A free constant of an engine's own, such as a variable's value at some step. Never in a model or a system.
    Symbol(u64),
    /// The running thread's number, 32 bits wide. Never in a system.
    Thread,
    /// Some thread is at a location with this mark. Never in a system.
    At(MarkId),
    /// The program has ended. Never in a system.
    Terminated,
    /// Logical or bitwise.
    Not(Expr),
    Binary(BinaryOp, Expr, Expr),
    Ite(Expr, Expr, Expr),
    /// As many bits as the sort says, from this bit upward.
    Extract(Expr, u32),
    ZeroExtend(Expr),
    SignExtend(Expr),
    /// Array, index.
    Select(Expr, Expr),
    /// Array, index, element.
    Store(Expr, Expr, Expr),
    /// The array with this element everywhere.
    Filled(Expr),
}

#[derive(Clone, Copy)]
pub struct Expr(&'static intern::Node);

impl Expr {
    pub fn kind(self) -> Kind {
        self.0.kind
    }

    pub fn sort(self) -> Sort {
        self.0.sort
    }

    pub fn width(self) -> u32 {
        self.0.sort.width()
    }

    /// The number of nodes when written out as a tree; saturates.
    pub fn size(self) -> u32 {
        self.0.size
    }

    pub fn as_const(self) -> Option<u128> {
        match self.0.kind {
            Kind::Const(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_var(self) -> Option<VarId> {
        match self.0.kind {
            Kind::Var(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn is_true(self) -> bool {
        self.sort() == Sort::Bool && self.as_const() == Some(1)
    }

    pub fn is_false(self) -> bool {
        self.sort() == Sort::Bool && self.as_const() == Some(0)
    }

    /// Whether it is made of constants alone.
    pub fn is_closed(self) -> bool {
        self.0.leaves == 0
    }

    pub fn has_variables(self) -> bool {
        self.0.leaves & intern::VARIABLES != 0
    }

    pub fn has_inputs(self) -> bool {
        self.0.leaves & intern::INPUTS != 0
    }

    pub fn has_symbols(self) -> bool {
        self.0.leaves & intern::SYMBOLS != 0
    }

    /// Whether it mentions [`Kind::Thread`], [`Kind::At`] or [`Kind::Terminated`].
    pub fn has_control(self) -> bool {
        self.0.leaves & intern::CONTROL != 0
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Ord for Expr {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other {
            return Ordering::Equal;
        }
        (self.size(), self.kind(), self.sort()).cmp(&(other.size(), other.kind(), other.sort()))
    }
}

impl PartialOrd for Expr {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.kind() {
            Kind::Const(value) if self.sort() == Sort::Bool => write!(out, "{}", value == 1),
            Kind::Const(value) => write!(out, "{}:{}", signed(value, self.width()), self.width()),
            Kind::Var(variable) => write!(out, "v{}", variable.0),
            Kind::Binary(op, left, right) => write!(out, "{op:?}({left:?}, {right:?})"),
            Kind::Extract(of, low) => write!(out, "{of:?}[{}:{low}]", low + self.width() - 1),
            kind => kind.fmt(out),
        }
    }
}
