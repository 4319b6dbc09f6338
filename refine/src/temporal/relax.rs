//! Replaces products and quotients of variables by arbitrary values.
//!
//! They dominate the solver's time, and mostly feed assertions that have no bearing on whether a loop ends. The result
//! has every run of the system and more, so it can prove universal formulas only.

use cverify_model::{BinaryOp, Expr, Kind, NodeKind, Sort, System};
use cverify_smt::rewrite;
use rustc_hash::FxHashMap;

/// `None` if there is nothing to replace.
pub fn without_products(system: &System) -> Option<System> {
    let (mut relaxed, mut has_changed) = (system.clone(), false);
    for process in &mut relaxed.processes {
        // Elsewhere a guard also says whether the process is blocked.
        for edge in process.edges.iter_mut().filter(|edge| process.nodes[edge.from].kind == NodeKind::Plain) {
            let (count, mut done) = (edge.inputs.len(), FxHashMap::default());
            for expr in edge.assignments.iter_mut().map(|(_, value)| value).chain([&mut edge.guard]) {
                *expr = rewrite(*expr, &mut done, &mut |part| relax(part, &mut edge.inputs));
            }
            has_changed |= edge.inputs.len() > count;
        }
    }
    has_changed.then_some(relaxed)
}

/// Looks at the outermost operation alone.
fn relax(expr: Expr, inputs: &mut Vec<Sort>) -> Expr {
    use BinaryOp::*;
    let Kind::Binary(op @ (Mul | UDiv | SDiv | URem | SRem), left, right) = expr.kind() else { return expr };
    if right.is_closed() || (op == Mul && left.is_closed()) {
        return expr;
    }
    let (any, zero) = (Expr::input(inputs.len() as u32, expr.sort()), Expr::zero(expr.sort()));
    inputs.push(expr.sort());
    let magnitude = |value: Expr| value.slt(zero).ite(zero - value, value);
    // Euclid's algorithm ends because a remainder is smaller than its divisor.
    let is_possible = match op {
        URem => any.ult(right),
        SRem => magnitude(any).ult(magnitude(right)).and(any.slt(zero).equals(left.slt(zero))),
        _ => Expr::bool(true),
    };
    is_possible.or(right.equals(zero)).ite(any, zero)
}
