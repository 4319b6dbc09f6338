//! How many low bits of each variable can ever be set, whatever the order of the steps. A flag in an `int` needs one.

use cverify_model::{BinaryOp, Expr, Kind, System, VarId, Variable};
use rustc_hash::FxHashMap;

/// For an array, those of its elements.
pub fn significant_bits(system: &System) -> Vec<u32> {
    let start = |it: &Variable| it.initial.map_or(it.sort.width(), |value| bits(value, &[], &mut FxHashMap::default()));
    let mut widths: Vec<u32> = system.variables.iter().map(start).collect();
    let mut open: Vec<(VarId, Expr)> = system.edges().flat_map(|edge| &edge.assignments).copied().collect();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        let known = &mut FxHashMap::default();
        open.retain(|&(variable, value)| {
            let needed = bits(value, &widths, known);
            has_grown |= needed > widths[variable];
            widths[variable] = widths[variable].max(needed);
            value.has_variables() && widths[variable] < value.width()
        });
    }
    widths
}

fn bits(expr: Expr, widths: &[u32], known: &mut FxHashMap<Expr, u32>) -> u32 {
    if let Some(&width) = known.get(&expr) {
        return width;
    }
    let mut of = |operand| bits(operand, widths, known);
    let width = match expr.kind() {
        Kind::Const(value) => u128::BITS - value.leading_zeros(),
        Kind::Var(variable) => widths[variable],
        Kind::ZeroExtend(inner) | Kind::Filled(inner) | Kind::Select(inner, _) => of(inner),
        Kind::Binary(BinaryOp::LShr | BinaryOp::URem, inner, _) => of(inner),
        Kind::SignExtend(inner) if of(inner) < inner.width() => of(inner),
        Kind::Extract(inner, low) => of(inner).saturating_sub(low).min(expr.width()),
        Kind::Binary(BinaryOp::And, left, right) => of(left).min(of(right)),
        Kind::Binary(BinaryOp::Or | BinaryOp::Xor, left, right) => of(left).max(of(right)),
        Kind::Ite(_, left, right) | Kind::Store(left, _, right) => of(left).max(of(right)),
        _ => expr.width(),
    };
    known.insert(expr, width);
    width
}
