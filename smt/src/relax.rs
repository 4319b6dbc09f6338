//! Replaces the operations that integer arithmetic cannot express by symbols. Every solution of a formula extends to
//! a solution of its relaxation.

use cverify_model::{BinaryOp, Expr, Kind, Sort};
use rustc_hash::FxHashMap;

use crate::Symbols;
use crate::integers::{is_arithmetic, is_nonlinear};

/// Above the symbols of any engine.
const FIRST_SYMBOL: u64 = 0x4e1a << 48;

pub struct Relaxation {
    keeps_products: bool,
    symbols: Symbols,
    done: FxHashMap<Expr, Expr>,
    /// What is known of the symbols.
    pub lemmas: Vec<Expr>,
}

impl Relaxation {
    pub fn new(keeps_products: bool) -> Relaxation {
        let symbols = Symbols::starting_at(FIRST_SYMBOL);
        Relaxation { keeps_products, symbols, done: FxHashMap::default(), lemmas: Vec::new() }
    }

    pub fn apply(&mut self, expr: Expr) -> Expr {
        if expr.size() == 1 {
            return expr;
        }
        if let Some(&done) = self.done.get(&expr) {
            return done;
        }
        let reads_array = expr.kind().operands().any(|operand| operand.sort().is_array());
        let rebuilt = if reads_array { expr } else { expr.map_operands(|operand| self.apply(operand)) };
        let result = if is_arithmetic(rebuilt) && (self.keeps_products || !is_nonlinear(rebuilt)) {
            rebuilt
        } else if let Some(cases) = by_cases(rebuilt) {
            self.apply(cases)
        } else {
            let symbol = self.symbols.fresh(expr.sort());
            self.lemmas.extend(lemma(rebuilt, symbol));
            symbol
        };
        self.done.insert(expr, result);
        result
    }
}

/// An operation with a choice between two constants, as a choice between operations with constants.
fn by_cases(expr: Expr) -> Option<Expr> {
    let Kind::Binary(op, left, right) = expr.kind() else { return None };
    let split = |choice: Expr, other: Expr| match choice.kind() {
        Kind::Ite(test, then, otherwise) if then.is_closed() && otherwise.is_closed() && !other.sort().is_array() => {
            Some(test.ite(Expr::binary(op, other, then), Expr::binary(op, other, otherwise)))
        }
        _ => None,
    };
    split(right, left).or_else(|| split(left, right).filter(|_| op.is_commutative()))
}

/// Bounds on the result of an operation.
fn lemma(operation: Expr, result: Expr) -> Option<Expr> {
    let (Kind::Binary(op, left, right), Sort::Bits(_)) = (operation.kind(), operation.sort()) else { return None };
    let zero = Expr::zero(result.sort());
    let is_natural = zero.sle(left).and(zero.slt(right));
    Some(match op {
        BinaryOp::And => result.ule(left).and(result.ule(right)),
        BinaryOp::Or => left.ule(result).and(right.ule(result)),
        BinaryOp::LShr => result.ule(left),
        BinaryOp::UDiv => right.is_nonzero().implies(result.ule(left)),
        BinaryOp::URem => result.ule(left).and(right.is_nonzero().implies(result.ult(right))),
        BinaryOp::SDiv => is_natural.implies(zero.sle(result).and(result.sle(left))),
        BinaryOp::SRem => is_natural.implies(zero.sle(result).and(result.sle(left)).and(result.slt(right))),
        _ => return None,
    })
}
