//! Which of two objects lies at the lower address is open.
//!
//! Block numbers give one order. Some runs use its reverse throughout, so any two objects are seen both ways round.

use cverify_model::{Expr, Model, Sort};

use super::layout::declare_arbitrary;
use super::operators;
use super::pointers::are_apart;
use super::translator::Translator;
use super::{Facts, walk};
use crate::ir::{self, BinaryOp, Scalar};

/// Whether an integer is written as a pointer that is cast and perhaps moved.
fn is_address(integer: &ir::Expr) -> bool {
    match integer {
        ir::Expr::ToInteger(_) => true,
        ir::Expr::Binary(BinaryOp::Add | BinaryOp::Subtract, base, by) => is_address(base) && !is_address(by),
        _ => false,
    }
}

/// Whether two pointers, or two addresses, may be in different blocks of the program.
pub fn may_differ(facts: &Facts, scalar: Scalar, left: &ir::Expr, right: &ir::Expr) -> bool {
    let sites = |expr| facts.points_to.own_sites_of(expr);
    (scalar == Scalar::Pointer || (is_address(left) && is_address(right)))
        && sites(left).any(|one| sites(right).any(|other| one != other || facts.escapes[one].repeats))
}

/// The variable that says whether a run uses the reverse order. `None` if the program cannot tell.
pub fn declare_reversal(facts: &Facts, model: &mut Model) -> Option<Expr> {
    let can_tell = facts.program.functions.iter().any(|function| {
        walk::nodes(walk::expressions(function)).any(|expr| {
            let ir::Expr::Binary(BinaryOp::Less { .. } | BinaryOp::LessOrEqual { .. }, left, right) = expr else {
                return false;
            };
            may_differ(facts, walk::scalar_of(right, &function.temporaries, facts.program.pointer_bits), left, right)
        })
    });
    can_tell.then(|| declare_arbitrary(model, "addresses.reversed", Sort::Bool))
}

impl Translator<'_> {
    /// `<` or `<=` on any scalars.
    pub fn compare(&self, op: BinaryOp, [left, right]: [&ir::Expr; 2], values: [Expr; 2]) -> Expr {
        let scalar = self.scalar_of(right);
        let [first, second] =
            if scalar == Scalar::Pointer { values.map(|it| self.layout.encoding.ordered(it)) } else { values };
        let result = operators::binary(op, first, second);
        let Some(reversed) = self.layout.reversed.filter(|_| may_differ(self.facts, scalar, left, right)) else {
            return result;
        };
        let [first, second] =
            if scalar == Scalar::Pointer { values } else { values.map(|it| self.layout.encoding.unpack(it)) };
        reversed.and(are_apart(first, second)).ite(!result, result)
    }
}
