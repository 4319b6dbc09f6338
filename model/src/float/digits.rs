//! Numbers as C would spell them, so that they read back exactly.

use super::Format;
use crate::expr::mask;

impl Format {
    /// The shortest decimal for a `float` or a `double`, and else a hexadecimal constant.
    pub fn spell(self, bits: u128) -> String {
        let (magnitude, fraction_bits) = (bits & (self.sign_bit() - 1), self.precision() - 1);
        let (fraction, field) = (bits & mask(fraction_bits), (magnitude >> self.stored_bits()) as i32);
        let digits = match self {
            _ if magnitude == self.infinity() => "inf".into(),
            _ if magnitude == self.nan() => "nan".into(),
            _ if field > 2 * self.bias() => format!("nan({fraction:#x})"),
            Format::Single => format!("{:?}", f32::from_bits(magnitude as u32)),
            Format::Double => format!("{:?}", f64::from_bits(magnitude as u64)),
            _ if magnitude == 0 => "0.0".into(),
            _ => {
                let lead = if self == Format::Extended { bits >> fraction_bits & 1 } else { (field > 0).into() };
                let places = fraction_bits.div_ceil(4);
                let text = format!("{:01$x}", fraction << (4 * places - fraction_bits), places as usize);
                let exact = format!("0x{lead}.{}", text.trim_end_matches('0'));
                format!("{}p{:+}", exact.trim_end_matches('.'), field.max(1) - self.bias())
            }
        };
        if bits & self.sign_bit() == 0 { digits } else { format!("-{digits}") }
    }

    /// A number for tests and random runs: often one at an edge of the format, or with few bits set.
    pub fn random(self, rng: &mut fastrand::Rng) -> u128 {
        let (fraction_bits, top) = (self.precision() - 1, 2 * self.bias() + 1);
        let fraction = match rng.u8(..6) {
            0 => 0,
            1 => mask(fraction_bits) - rng.u128(..2),
            2 => 1 << rng.u32(..fraction_bits) | rng.u128(..2),
            3 => rng.u128(..) << rng.u32(..fraction_bits),
            _ => rng.u128(..),
        };
        let field = match rng.u8(..8) {
            0 => rng.i32(0..2),
            1 => top - rng.i32(0..2),
            2 => rng.i32(0..=top),
            3 => (self.bias() + rng.i32(-130..130)).clamp(0, top),
            _ => self.bias() + rng.i32(-8..12),
        };
        let lead = u128::from(self == Format::Extended && field > 0) << fraction_bits;
        let sign = if rng.bool() { self.sign_bit() } else { 0 };
        sign | (field as u128) << self.stored_bits() | lead | fraction & mask(fraction_bits)
    }
}
