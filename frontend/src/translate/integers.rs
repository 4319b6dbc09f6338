//! Arithmetic on a pointer's 64-bit integer.
//!
//! It borrows from the block's number where pointer arithmetic wraps the offset. In a program that could tell, a
//! pointer's integer is therefore its block's start plus its signed offset. In any other it is just the pointer's bits.

use rustc_hash::FxHashSet;

use super::Facts;
use super::walk::{self, identity};
use crate::ir::{BinaryOp, Expr};

/// The pointer and the bytes, if the integer is written as a pointer into the program that is cast and moved a little.
pub fn as_moved_pointer<'a>(facts: &Facts, integer: &'a Expr) -> Option<(&'a Expr, i64)> {
    let Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), base, by) = integer else { return None };
    let Expr::ToInteger(pointer) = &**base else { return None };
    let by = i64::from(i32::try_from(walk::constant(by)?).ok()?);
    (facts.program.pointer_bits == 64 && !facts.points_to.is_number(pointer))
        .then_some((pointer, if *op == BinaryOp::Add { by } else { -by }))
}

/// Whether the program moves or orders addresses as integers, other than in [`as_moved_pointer`] and a cast back.
pub fn may_borrow(facts: &Facts) -> bool {
    let mut borrowing = FxHashSet::default();
    for function in &facts.program.functions {
        let is_wide = |operand| {
            matches!(walk::scalar_of(operand, &function.temporaries, 64), crate::ir::Scalar::Int(64..))
                && !facts.points_to.is_number(operand)
        };
        for expr in walk::nodes(walk::expressions(function)) {
            match expr {
                Expr::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right) if is_wide(left) || is_wide(right) => {
                    borrowing.insert(identity(expr));
                }
                Expr::Binary(BinaryOp::Less { .. } | BinaryOp::LessOrEqual { .. }, left, right)
                    if is_wide(left) && is_wide(right) =>
                {
                    borrowing.insert(identity(expr));
                }
                Expr::ToPointer(integer) if as_moved_pointer(facts, integer).is_some() => {
                    borrowing.remove(&identity(&**integer));
                }
                _ => {}
            }
        }
    }
    facts.program.pointer_bits == 64 && !borrowing.is_empty()
}
