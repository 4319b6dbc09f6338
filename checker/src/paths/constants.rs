//! Values in which a few unknown bits cancel out, as those of an address do when it is stored as bytes and read back.
//!
//! Rewriting misses that where the bits have been widened and cut on the way. Trying all their values does not.

use std::cell::RefCell;

use cverify_model::{Expr, Value};
use rustc_hash::FxHashMap;

use super::data::Scalar;
use super::ranges::is_unknown;
use crate::tuning::paths::{MOST_BITS_TO_TRY, SIZES_TO_TRY};

/// By expression, and by its shape: the same with one symbol for whichever unknown it has.
#[derive(Default)]
pub struct Constants(RefCell<FxHashMap<Expr, Option<u128>>>);

impl Constants {
    /// Its value, if it has only one.
    pub fn settle(&self, expr: Expr) -> Scalar {
        if !SIZES_TO_TRY.contains(&expr.size()) {
            return Scalar::of(expr);
        }
        let mut known = self.0.borrow_mut();
        let value = known.get(&expr).copied().unwrap_or_else(|| {
            let mut unknown = None;
            let value = shape(expr, &mut unknown)
                .zip(unknown)
                .and_then(|(shape, unknown)| *known.entry(shape).or_insert_with(|| only_value(shape, unknown.width())));
            *known.entry(expr).or_insert(value)
        });
        value.map_or(Scalar::of(expr), Scalar::Known)
    }
}

/// `None` unless it has at most one unknown, and that is narrow.
fn shape(expr: Expr, unknown: &mut Option<Expr>) -> Option<Expr> {
    if expr.sort().is_array() {
        return None;
    }
    if is_unknown(expr) {
        let suits = expr.width() <= MOST_BITS_TO_TRY && *unknown.get_or_insert(expr) == expr;
        return suits.then(|| Expr::input(0, expr.sort()));
    }
    let operands: Option<Vec<_>> = expr.kind().operands().map(|it| Some((it, shape(it, unknown)?))).collect();
    let operands = operands?;
    Some(expr.map_operands(|operand| operands.iter().find(|it| it.0 == operand).map_or(operand, |it| it.1)))
}

fn only_value(shape: Expr, width: u32) -> Option<u128> {
    // From both ends, where most differences lie.
    let tried = (0..1u128 << width).map(|at| if at % 2 == 0 { at / 2 } else { (1 << width) - 1 - at / 2 });
    let mut values = tried.map(|bits| shape.evaluate(&mut |_| Value::Scalar(bits)).scalar());
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}
