//! Walking and rewriting expressions. Shared subexpressions are visited once.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{BinaryOp, Expr, Kind, Sort};
use crate::VarId;

impl Kind {
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Expr> {
        let operands = match self {
            Kind::Not(of) | Kind::Extract(of, _) | Kind::ZeroExtend(of) | Kind::SignExtend(of) | Kind::Filled(of) => {
                [Some(of), None, None]
            }
            Kind::Binary(_, first, second) | Kind::Select(first, second) => [Some(first), Some(second), None],
            Kind::Ite(first, second, third) | Kind::Store(first, second, third) => [first, second, third].map(Some),
            _ => [None; 3],
        };
        operands.into_iter().flatten()
    }
}

impl Expr {
    /// Whether it is a leaf other than a constant.
    pub fn is_free_leaf(self) -> bool {
        self.size() == 1 && !self.is_closed()
    }

    /// The same operation on other operands, simplified.
    pub fn map_operands(self, mut map: impl FnMut(Expr) -> Expr) -> Expr {
        let mut operands = [self; 3];
        let mut changed = false;
        for (new, old) in operands.iter_mut().zip(self.kind().operands()) {
            *new = map(old);
            changed |= *new != old;
        }
        let [first, second, third] = operands;
        match (self.kind(), self.sort()) {
            _ if !changed => self,
            (Kind::Not(_), _) => !first,
            (Kind::Binary(op, ..), _) => Expr::binary(op, first, second),
            (Kind::Ite(..), _) => first.ite(second, third),
            (Kind::Extract(_, low), _) => first.extract(low, self.width()),
            (Kind::ZeroExtend(_), _) => first.zero_extend(self.width()),
            (Kind::SignExtend(_), _) => first.sign_extend(self.width()),
            (Kind::Select(..), _) => first.select(second),
            (Kind::Store(..), _) => first.store(second, third),
            (Kind::Filled(_), Sort::Array { index, .. }) => Expr::filled(index, first),
            _ => unreachable!("a leaf has no operand to change"),
        }
    }

    /// Replaces the leaves for which `replacement` gives an expression, all at once.
    pub fn substitute(self, replacement: impl FnMut(Expr) -> Option<Expr>) -> Expr {
        Substitution::new(replacement).apply(self)
    }

    /// [`Expr::substitute`] for variables alone.
    pub fn substitute_variables(self, mut replacement: impl FnMut(VarId) -> Option<Expr>) -> Expr {
        self.substitute(|leaf| replacement(leaf.as_var()?))
    }

    /// Calls `visit` on each distinct subexpression, parents first; it returns whether to go on into the operands.
    pub fn visit(self, mut visit: impl FnMut(Expr) -> bool) {
        let mut seen = FxHashSet::default();
        let mut pending = vec![self];
        while let Some(expr) = pending.pop() {
            if seen.insert(expr) && visit(expr) {
                pending.extend(expr.kind().operands().rev());
            }
        }
    }

    /// Calls `visit` at least once on each leaf other than a constant.
    pub fn for_each_leaf(self, visit: &mut impl FnMut(Expr)) {
        if self.is_free_leaf() {
            visit(self);
        } else if self.size() < 64 {
            self.kind().operands().for_each(|operand| operand.for_each_leaf(visit));
        } else {
            self.visit(|expr| {
                if expr.is_free_leaf() {
                    visit(expr);
                }
                !expr.is_closed()
            });
        }
    }

    /// The distinct leaves other than constants, in ascending order.
    pub fn leaves(self) -> Vec<Expr> {
        let mut leaves = Vec::new();
        self.for_each_leaf(&mut |leaf| leaves.push(leaf));
        leaves.sort_unstable();
        leaves.dedup();
        leaves
    }

    /// The distinct variables, in ascending order.
    pub fn variables(self) -> Vec<VarId> {
        self.leaves().into_iter().filter_map(Expr::as_var).collect()
    }

    /// The conditions whose conjunction this is.
    pub fn conjuncts(self) -> Vec<Expr> {
        let mut seen = FxHashSet::default();
        let mut conjuncts = Vec::new();
        let mut pending = vec![self];
        while let Some(expr) = pending.pop() {
            match (expr.kind(), (!expr).kind()) {
                _ if expr.is_true() || !seen.insert(expr) => {}
                (Kind::Binary(BinaryOp::And, left, right), _) => pending.extend([right, left]),
                (_, Kind::Binary(BinaryOp::Or, left, right)) => pending.extend([!right, !left]),
                _ => conjuncts.push(expr),
            }
        }
        conjuncts
    }

    /// The comparisons and boolean leaves that the connectives of a boolean expression combine.
    pub fn atoms(self) -> Vec<Expr> {
        let mut atoms = Vec::new();
        self.visit(|expr| {
            let is_connective = expr.size() > 1 && expr.kind().operands().all(|operand| operand.sort() == Sort::Bool);
            if !is_connective && !expr.is_closed() {
                atoms.push(expr);
            }
            is_connective
        });
        atoms
    }
}

/// A replacement of leaves that remembers its work, for applying to several expressions.
pub struct Substitution<F> {
    replacement: F,
    done: FxHashMap<Expr, Expr>,
}

impl<F: FnMut(Expr) -> Option<Expr>> Substitution<F> {
    pub fn new(replacement: F) -> Self {
        Substitution { replacement, done: FxHashMap::default() }
    }

    pub fn apply(&mut self, expr: Expr) -> Expr {
        if expr.is_closed() {
            return expr;
        }
        if expr.is_free_leaf() {
            return (self.replacement)(expr).unwrap_or(expr);
        }
        if expr.size() < 12 {
            return self.rebuild(expr);
        }
        if let Some(&result) = self.done.get(&expr) {
            return result;
        }
        let result = self.rebuild(expr);
        self.done.insert(expr, result);
        result
    }

    /// Skips the operands that a decided condition makes irrelevant.
    fn rebuild(&mut self, expr: Expr) -> Expr {
        match expr.kind() {
            Kind::Ite(condition, then, otherwise) => match self.apply(condition) {
                decided if decided.is_true() => self.apply(then),
                decided if decided.is_false() => self.apply(otherwise),
                open => open.ite(self.apply(then), self.apply(otherwise)),
            },
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => match self.apply(left) {
                decided if decided == Expr::bool(op == BinaryOp::Or) => decided,
                open => Expr::binary(op, open, self.apply(right)),
            },
            _ => expr.map_operands(|operand| self.apply(operand)),
        }
    }
}
