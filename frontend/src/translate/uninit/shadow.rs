//! Which bits of an expression depend on bits that were never written.

use cverify_model::{BLOCK_BITS, BinaryOp, Expr, Kind, POINTER_BITS, Sort};
use rustc_hash::FxHashMap;

pub fn all_unwritten(sort: Sort) -> Expr {
    Expr::constant(u128::MAX, sort)
}

/// It has the expression's sort. `of_leaf` gives that of a variable or an input, unless it is zero.
pub fn shadow(expr: Expr, of_leaf: &dyn Fn(Expr) -> Option<Expr>) -> Expr {
    Shader { of_leaf, known: FxHashMap::default() }.of(expr)
}

struct Shader<'a> {
    of_leaf: &'a dyn Fn(Expr) -> Option<Expr>,
    known: FxHashMap<Expr, Expr>,
}

fn is_zero(shadow: Expr) -> bool {
    shadow == Expr::zero(shadow.sort())
}

impl Shader<'_> {
    fn of(&mut self, expr: Expr) -> Expr {
        if let Some(&known) = self.known.get(&expr) {
            return known;
        }
        let (sort, none) = (expr.sort(), Expr::zero(expr.sort()));
        let result = match expr.kind() {
            Kind::Var(_) | Kind::Input(_) => (self.of_leaf)(expr).unwrap_or(none),
            _ if expr.kind().operands().all(|operand| is_zero(self.of(operand))) => none,
            Kind::Not(of) => self.of(of),
            Kind::Binary(op, left, right) => binary(op, [left, right], [self.of(left), self.of(right)], sort),
            Kind::Ite(condition, then, otherwise) => {
                let chosen = condition.ite(self.of(then), self.of(otherwise));
                if sort.is_array() { chosen } else { self.of(condition).ite(all_unwritten(sort), chosen) }
            }
            // An index has a probe of its own.
            Kind::Select(array, index) => self.of(array).select(index),
            Kind::Store(array, index, element) => self.of(array).store(index, self.of(element)),
            _ => expr.map_operands(|operand| self.of(operand)),
        };
        self.known.insert(expr, result);
        result
    }
}

fn binary(op: BinaryOp, [left, right]: [Expr; 2], [of_left, of_right]: [Expr; 2], sort: Sort) -> Expr {
    let either = || of_left.or(of_right);
    let all_if = |shadow: Expr, otherwise: Expr| shadow.is_nonzero().ite(all_unwritten(sort), otherwise);
    match op {
        // A written zero decides `and`, and a written one decides `or`.
        BinaryOp::And => of_left.and(of_right.or(right)).or(of_right.and(left)),
        BinaryOp::Or => of_left.and(of_right.or(!right)).or(of_right.and(!left)),
        BinaryOp::Xor => either(),
        // Carries go upward only.
        BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => either().or(-either()),
        BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => all_if(of_right, Expr::binary(op, of_left, right)),
        BinaryOp::Concat => of_left.concat(of_right),
        // Written bits that differ decide it. A pointer counts as a whole, since shapes need its bits left alone.
        BinaryOp::Eq if ![1, BLOCK_BITS, POINTER_BITS].contains(&left.sort().width()) => {
            either().is_nonzero().and(!left.xor(right).and(!either()).is_nonzero())
        }
        _ => all_if(either(), Expr::zero(sort)),
    }
}
