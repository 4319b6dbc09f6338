//! gcc gives a bit-field that is wider than `int` a type of just its width, and computes in that (C11 6.7.2.1).
//!
//! Such a value is kept in its declared type, and cut to that width before and after each operation.

use crate::lower::state::Value;
use crate::lower::types::{Integer, Type};
use crate::lower::{Lowering, Result, fold};

impl Lowering<'_> {
    /// The type of the usual arithmetic conversions, if it is that of such a bit-field.
    pub fn narrow_type(&self, left: &Type, right: &Type) -> Option<Type> {
        let order = |ty: &Type| Some((ty.precision.unwrap_or(ty.integer()?.bits(self.abi)), !ty.is_signed()));
        let wider = if order(left)? >= order(right)? { left } else { right };
        wider.precision.map(|_| wider.clone())
    }

    /// Converts an integer to the narrow type, if there is one.
    pub fn narrowed(&mut self, value: Value, narrow: Option<&Type>) -> Result<Value> {
        let Some((ty, (width, integer))) = narrow.and_then(|ty| Some((ty, ty.precision.zip(ty.integer())?))) else {
            return Ok(value);
        };
        let (bits, Integer { signed, .. }) = (integer.bits(self.abi), integer);
        let cut = fold::resize(self.convert(value, ty)?.expr, bits, width, false);
        Ok(Value { ty: ty.clone(), expr: fold::resize(cut, width, bits, signed) })
    }
}
