//! Ways to go through an expression, each distinct part once.

use cverify_model::Expr;
use rustc_hash::FxHashMap;

/// The expression and all below it, parents first.
pub fn parts(expr: Expr) -> Vec<Expr> {
    let mut parts = Vec::new();
    expr.visit(|part| {
        parts.push(part);
        true
    });
    parts
}

/// Whether any of the [`parts`] is wanted. Stops at the first.
pub fn has_part(expr: Expr, is_wanted: impl Fn(Expr) -> bool) -> bool {
    let mut found = false;
    expr.visit(|part| {
        found |= is_wanted(part);
        !found
    });
    found
}

/// Rebuilds each part that is not `done` from its rewritten operands, and then lets `finish` change it.
pub fn rewrite(expr: Expr, done: &mut FxHashMap<Expr, Expr>, finish: &mut dyn FnMut(Expr) -> Expr) -> Expr {
    if let Some(&known) = done.get(&expr) {
        return known;
    }
    let rebuilt = expr.map_operands(|operand| rewrite(operand, done, finish));
    let result = finish(rebuilt);
    done.insert(expr, result);
    result
}

/// Operands first, without recursion: an unrolled loop is as deep as it is long.
pub struct BottomUp(Vec<Expr>);

impl BottomUp {
    pub fn of(root: Expr) -> BottomUp {
        BottomUp(vec![root])
    }

    /// A part that is not `done`, though all its operands are. The caller adds it before asking again.
    pub fn next<T>(&mut self, done: &FxHashMap<Expr, T>) -> Option<Expr> {
        loop {
            let expr = *self.0.last()?;
            if done.contains_key(&expr) {
                self.0.pop();
                continue;
            }
            let waiting = self.0.len();
            self.0.extend(expr.kind().operands().filter(|operand| !done.contains_key(operand)));
            if self.0.len() == waiting {
                return self.0.pop();
            }
        }
    }
}
