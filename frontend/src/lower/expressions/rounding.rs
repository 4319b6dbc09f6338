//! The bits of floating-point constants in any format, rounded to nearest (IEEE 754, and x87's extended format).

use cverify_model::float::Format;
use num_bigint::BigUint;

use crate::lower::fold;

/// No format comes near it, and powers beyond it are slow to compute.
const MAX_EXPONENT: u32 = 40_000;

/// The number nearest to `digits * base ^ exponent`.
fn nearest(format: Format, digits: BigUint, base: u32, exponent: i32) -> Option<u128> {
    if digits.bits() == 0 {
        return Some(0);
    }
    let power = BigUint::from(base).pow(Some(exponent.unsigned_abs()).filter(|&it| it <= MAX_EXPONENT)?);
    let (above, below) = if exponent < 0 { (digits, power) } else { (digits * power, BigUint::from(1u8)) };
    let doubled = |times: i64| (&above << times.max(0), &below << (-times).max(0));
    let (precision, exponent_bits) = (format.precision(), format.exponent_bits());
    let (bias, estimate) = ((1 << (exponent_bits - 1)) - 1, above.bits() as i64 - below.bits() as i64);
    let (top, bottom) = doubled(-estimate);
    let mut exponent = (estimate - i64::from(top < bottom)).max(1 - bias);
    let (top, bottom) = doubled(i64::from(precision) - 1 - exponent);
    let (mut significand, twice_rest) = (u128::try_from(&top / &bottom).ok()?, (&top % &bottom) << 1);
    significand += u128::from(twice_rest > bottom || (twice_rest == bottom && significand & 1 == 1));
    if significand >> precision == 1 {
        (significand, exponent) = (significand >> 1, exponent + 1);
    }
    if exponent > bias {
        (significand, exponent) = (1 << (precision - 1), bias + 1);
    }
    let biased = if significand >> (precision - 1) == 0 { 0 } else { (exponent + bias) as u128 };
    Some(biased << format.stored_bits() | significand & fold::mask(format.stored_bits()))
}

/// `text` has no `0x` and no suffix.
pub fn literal(format: Format, text: &str, is_hexadecimal: bool) -> Option<u128> {
    let (letters, radix, base, step) = if is_hexadecimal { (['p', 'P'], 16, 2, 4) } else { (['e', 'E'], 10, 10, 1) };
    let (digits, exponent) = text.split_once(letters).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = Some(format!("{whole}{fraction}")).filter(|digits| digits.len() <= MAX_EXPONENT as usize)?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(step * fraction.len() as i32)?;
    nearest(format, BigUint::parse_bytes(digits.as_bytes(), radix)?, base, exponent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_round_as_rusts_own_do() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let text = format!("{}.{}e{}", random.u8(..), random.u64(..), random.i32(-330..310));
            let double = text.parse::<f64>().unwrap();
            assert_eq!(literal(Format::Double, &text, false), Some(double.to_bits().into()), "{text}");
            assert_eq!(
                literal(Format::Single, &text, false),
                Some(text.parse::<f32>().unwrap().to_bits().into()),
                "{text}"
            );
        }
    }
}
