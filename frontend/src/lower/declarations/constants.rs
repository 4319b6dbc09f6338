//! Reading a `const` object in a static initialiser, where gcc takes it for the value that it starts with (C11 6.6p10).

use crate::ir::{Expr, ObjectId};
use crate::lower::state::{InitialValues, Lvalue, Mode, Value};
use crate::lower::{Lowering, Result, fold};

/// The object and the byte in it that a constant address means.
fn position(address: &Expr) -> Option<(ObjectId, u64)> {
    let (base, bytes) = match address {
        Expr::Address(object) => return Some((*object, 0)),
        Expr::Offset(base, bytes) => (base, u64::try_from(*bytes).ok()?),
        Expr::Index { base, index, stride, .. } => (base, (fold::constant(index)? as u64).checked_mul(*stride)?),
        _ => return None,
    };
    let (object, start) = position(base)?;
    Some((object, start.checked_add(bytes)?))
}

impl Lowering<'_> {
    pub fn note_if_constant(&mut self, object: ObjectId, values: &InitialValues) {
        let qualifiers = values.ty.element().qualifiers;
        if qualifiers.constant && !qualifiers.volatile && self.body.mode != Mode::Unevaluated {
            self.program.constants.insert(object, values.clone());
        }
    }

    /// What the `bits` that start `skipped` bits past `address` are initialised with, if that counts as a constant.
    pub fn constant_part(&mut self, address: &Expr, skipped: u32, bits: u64) -> Result<Option<InitialValues>> {
        let Some((object, byte)) = (self.body.mode == Mode::Static).then(|| position(address)).flatten() else {
            return Ok(None);
        };
        self.initialize_early(object)?;
        let is_inside = |_: &_| byte.saturating_add(bits.div_ceil(8)) <= self.program.objects[object.index()].bytes;
        let values = self.program.constants.get(&object).filter(is_inside);
        Ok(values.and_then(|values| values.part(byte * 8 + u64::from(skipped), bits)))
    }

    /// The value of a scalar that is, or lies in, a `const` object.
    pub fn named_constant(&mut self, place: &Lvalue) -> Result<Option<Value>> {
        if self.body.mode != Mode::Static || place.ty.scalar(self.abi).is_none() {
            return Ok(None);
        }
        let (skipped, bits) = place.bit_field.unwrap_or((0, self.fixed_bits(&place.ty)?));
        let Some(part) = self.constant_part(&place.address, skipped, bits.into())? else { return Ok(None) };
        let Some(value) = part.scalar(&place.ty, bits.into()) else { return Ok(None) };
        let value = self.convert(value, &place.ty)?;
        Ok(Some(self.as_stored(place, value)))
    }
}
