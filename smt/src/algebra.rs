//! Decides equations by algebra, which takes microseconds where a product of words takes a SAT solver hours.
//!
//! The equations that a formula asserts are solved for leaves where they can be, and otherwise reduce its other
//! equations. Products are expanded, so that equal ones are the same expression.

use cverify_model::{BinaryOp, Expr, Kind, Sort};
use rustc_hash::FxHashMap;

use crate::polynomial::Polynomial;
use crate::tuning::MOST_DEFINITIONS;

pub struct Simplified {
    /// It has a solution exactly when the original has.
    pub formula: Expr,
    /// The leaves that were solved for, in terms of those that are left.
    pub definitions: Vec<(Expr, Expr)>,
}

pub fn simplify(mut formula: Expr) -> Simplified {
    let mut algebra = Algebra::default();
    let mut definitions: Vec<(Expr, Expr)> = Vec::new();
    while definitions.len() < MOST_DEFINITIONS {
        let solve = |condition| algebra.difference(condition)?.solved();
        let Some((leaf, value)) = formula.conjuncts().into_iter().find_map(solve) else { break };
        let put_in = |expr: Expr| expr.substitute(|other| (other == leaf).then_some(value));
        for (_, earlier) in definitions.iter_mut() {
            *earlier = put_in(*earlier);
        }
        definitions.push((leaf, value));
        formula = Expr::all(put_in(formula).conjuncts().into_iter().filter(|&it| algebra.decide(it) != Some(true)));
    }
    let (mut kept, mut others, mut zeros) = (Vec::new(), Vec::new(), Vec::new());
    for condition in formula.conjuncts() {
        match algebra.difference(condition) {
            Some(zero) => {
                zeros.push(zero.reduced(&zeros));
                kept.push(algebra.normal(condition));
            }
            None => others.push(condition),
        }
    }
    if zeros.iter().any(|zero| zero.degree() == 0 && zero.to_expr().is_nonzero().is_true()) {
        return Simplified { formula: Expr::bool(false), definitions };
    }
    let mut informed = Algebra { zeros, ..Algebra::default() };
    kept.extend(others.into_iter().map(|condition| informed.normal(condition)));
    Simplified { formula: Expr::all(kept), definitions }
}

#[derive(Default)]
struct Algebra {
    /// What may be taken to be zero.
    zeros: Vec<Polynomial>,
    polynomials: FxHashMap<Expr, Polynomial>,
    normal: FxHashMap<Expr, Expr>,
}

impl Algebra {
    /// For an equation between bit-vectors, one side less the other.
    fn difference(&mut self, condition: Expr) -> Option<Polynomial> {
        let Kind::Binary(BinaryOp::Eq, left, right) = condition.kind() else { return None };
        let Sort::Bits(_) = left.sort() else { return None };
        self.polynomial(left).plus(-1, &self.polynomial(right))
    }

    fn decide(&mut self, condition: Expr) -> Option<bool> {
        let rest = self.difference(condition)?.reduced(&self.zeros);
        (rest.degree() == 0).then(|| rest.to_expr().as_const() == Some(0))
    }

    fn normal(&mut self, expr: Expr) -> Expr {
        if expr.size() == 1 {
            return expr;
        }
        if let Some(&known) = self.normal.get(&expr) {
            return known;
        }
        let normal = match self.decide(expr) {
            Some(truth) => Expr::bool(truth),
            None if is_ring_operation(expr) => self.polynomial(expr).to_expr(),
            None => expr.map_operands(|operand| self.normal(operand)),
        };
        self.normal.insert(expr, normal);
        normal
    }

    fn polynomial(&mut self, expr: Expr) -> Polynomial {
        if let Some(known) = self.polynomials.get(&expr) {
            return known.clone();
        }
        let expanded = match expr.kind() {
            _ if !is_ring_operation(expr) => Some(Polynomial::of(self.normal(expr))),
            Kind::Binary(BinaryOp::Add, left, right) => self.polynomial(left).plus(1, &self.polynomial(right)),
            Kind::Binary(BinaryOp::Sub, left, right) => self.polynomial(left).plus(-1, &self.polynomial(right)),
            Kind::Binary(BinaryOp::Mul, left, right) => self.polynomial(left).times(&self.polynomial(right)),
            Kind::Binary(_, left, count) => {
                let factor = Expr::binary(BinaryOp::Shl, Expr::bits(1, expr.width()), count);
                self.polynomial(left).times(&Polynomial::of(factor))
            }
            _ => None,
        };
        let polynomial = expanded.unwrap_or_else(|| Polynomial::of(expr));
        self.polynomials.insert(expr, polynomial.clone());
        polynomial
    }
}

fn is_ring_operation(expr: Expr) -> bool {
    match expr.kind() {
        Kind::Binary(BinaryOp::Shl, _, count) => count.is_closed(),
        kind => matches!(kind, Kind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..)),
    }
}
