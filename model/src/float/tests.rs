use fastrand::Rng;

use super::*;
use crate::{Value, VarId};

fn operation(function: Function, format: Format) -> Operation {
    Operation { function, format, nans: Nans::X86 }
}

/// The circuit's result and the processor's, with one pattern for all NaNs.
macro_rules! agrees_with_host {
    ($real:ty, $other:ty, $format:expr, $other_format:expr) => {{
        let (mut rng, format) = (Rng::with_seed(1), $format);
        let bits = |it: $real| if it.is_nan() { format.nan() } else { it.to_bits().into() };
        for _ in 0..20_000 {
            let (left, right, foreign) =
                (format.random(&mut rng), format.random(&mut rng), $other_format.random(&mut rng));
            let (x, y, whole) =
                (<$real>::from_bits(left as _), <$real>::from_bits(right as _), rng.u128(..) >> rng.u32(..128));
            let integer = if x.abs() < 1e38 {
                x as i128 as u128
            } else {
                operation(Function::ToInteger, format).apply(left, 0, 128)
            };
            for (function, operand, expected) in [
                (Function::Add, left, bits(x + y)),
                (Function::Subtract, left, bits(x - y)),
                (Function::Multiply, left, bits(x * y)),
                (Function::Divide, left, bits(x / y)),
                (Function::Root, left, bits(x.sqrt())),
                (Function::Less, left, (x < y).into()),
                (Function::LessOrEqual, left, (x <= y).into()),
                (Function::Equal, left, (x == y).into()),
                (Function::FromUnsigned, whole, bits(whole as $real)),
                (Function::FromSigned, whole.wrapping_neg(), bits(whole.wrapping_neg() as i128 as $real)),
                (Function::From($other_format), foreign, bits(<$other>::from_bits(foreign as _) as $real)),
                (Function::ToInteger, left, integer),
            ] {
                let computed = Operation { function, format, nans: Nans::Canonical }.by_circuit(operand, right, 128);
                assert_eq!(computed, expected, "{function:?} of {operand:#x} and {right:#x}");
            }
        }
    }};
}

#[test]
fn the_circuits_agree_with_the_processor() {
    agrees_with_host!(f32, f64, Format::Single, Format::Double);
    agrees_with_host!(f64, f32, Format::Double, Format::Single);
}

/// Rounding twice is rounding once if the wider format has at least two more bits than twice the other's (Figueroa).
#[test]
fn the_other_formats_agree_with_those_of_the_processor() {
    let mut rng = Rng::with_seed(2);
    for (narrow, wide) in
        [(Format::Half, Format::Single), (Format::Single, Format::Extended), (Format::Double, Format::Quad)]
    {
        for _ in 0..3_000 {
            let (left, right) = (narrow.random(&mut rng), narrow.random(&mut rng));
            let widened = |bits| operation(Function::From(narrow), wide).apply(bits, 0, 128);
            for function in [Function::Add, Function::Subtract, Function::Multiply, Function::Divide, Function::Root] {
                let roundabout = operation(function, wide).apply(widened(left), widened(right), 128);
                let roundabout = operation(Function::From(wide), narrow).apply(roundabout, 0, 128);
                assert_eq!(
                    roundabout,
                    operation(function, narrow).apply(left, right, 128),
                    "{function:?} {left:#x} {right:#x}"
                );
            }
            let [narrowly, widely] = [(narrow, left, right), (wide, widened(left), widened(right))]
                .map(|(format, left, right)| operation(Function::Less, format).apply(left, right, 128));
            assert_eq!(narrowly, widely, "{left:#x} < {right:#x}");
        }
    }
}

#[test]
fn an_expansion_has_the_value_of_its_operation() {
    let mut rng = Rng::with_seed(3);
    for operation in Operation::all() {
        let sort = Sort::Bits(operation.least_width());
        let expanded = operation.expanded(Expr::var(VarId(0), sort), Expr::var(VarId(1), sort));
        let source = if let Function::From(source) = operation.function { source } else { operation.format };
        for _ in 0..10 {
            let operands = [source.random(&mut rng), source.random(&mut rng)];
            let value = expanded.evaluate(&mut |leaf| Value::Scalar(operands[leaf.as_var().unwrap().index()]));
            assert_eq!(
                value.scalar(),
                operation.apply(operands[0], operands[1], sort.width()),
                "{operation:?} {operands:x?}"
            );
        }
        assert_eq!(Operation::named(&operation.name()), Some(operation));
    }
}

#[test]
fn each_processor_has_its_nans() {
    let (quiet, signalling, infinity) = (0x7fc0_0001, 0xff80_0002, 0x7f80_0000);
    let results = |nans| {
        let subtract = Operation { function: Function::Subtract, format: Format::Single, nans };
        [subtract.apply(quiet, signalling, 32), subtract.apply(infinity, infinity, 32)]
    };
    assert_eq!(results(Nans::X86), [0x7fc0_0001, 0xffc0_0000]);
    assert_eq!(results(Nans::Arm), [0xffc0_0002, 0x7fc0_0000]);
    assert_eq!(results(Nans::Canonical), [0x7fc0_0000; 2]);
}

#[test]
fn numbers_are_spelled_so_that_they_read_back() {
    assert_eq!(Format::Single.spell(0.1f32.to_bits().into()), "0.1");
    assert_eq!(Format::Double.spell((-1e300f64).to_bits().into()), "-1e300");
    assert_eq!(Format::Extended.spell(Format::Extended.nearest(-3.0)), "-0x1.8p+1");
    assert_eq!(Format::Half.spell(1), "0x0.004p-14");
    assert_eq!(Format::Quad.spell(Format::Quad.nearest(1.0)), "0x1p+0");
    assert_eq!([0xff80_0000, 0x7fc0_0000, 0x7f80_0001].map(|it| Format::Single.spell(it)), ["-inf", "nan", "nan(0x1)"]);
}
