//! Floating point. A `float` or `double` is its bits, so it can be stored and copied. Arithmetic is done on constants
//! only, and otherwise gives any value. No run may depend on that: a test or a conversion to an integer is unsupported.

use lang_c::ast::{self, BinaryOperator, FloatBase, FloatFormat};

use super::body::{Mode, Value};
use super::types::{Float, Kind, Type};
use super::{Lowering, Result, fold};
use crate::ir::{Expr, Instruction, Scalar};
use crate::target::DataModel;

const ARITHMETIC: &str = "floating-point arithmetic";
const TEST: &str = "testing a floating-point value";

pub fn float_constant(format: Float, number: f64) -> Option<Value> {
    let expr = match format {
        Float::Single => fold::int((number as f32).to_bits().into(), 32),
        Float::Double => fold::int(number.to_bits().into(), 64),
        _ => return None,
    };
    Some(Value { ty: Kind::Float(format).into(), expr })
}

/// A `long double` or `_Float128` of just this value. Both have a 15-bit exponent; the first spells out the leading one.
fn wide_constant(format: Float, number: f64, model: DataModel) -> Option<Value> {
    let bits = u128::from(number.to_bits());
    let (sign, exponent, fraction) = (bits >> 63, (bits >> 52 & 0x7ff) + 16_383 - 1_023, bits & fold::mask(52));
    let (significand, width) = match format {
        Float::Extended => (1 << 63 | fraction << 11, 64),
        Float::Quad => (fraction << 60, 112),
        _ => return None,
    };
    let magnitude = if number == 0.0 { 0 } else { number.is_normal().then_some(exponent << width | significand)? };
    Some(Value {
        ty: Kind::Float(format).into(),
        expr: fold::int(sign << (width + 15) | magnitude, format.bits(model)),
    })
}

/// Whether a decimal constant is `number` without rounding. With an exponent it is taken not to be.
fn is_exactly(text: &str, number: f64) -> bool {
    text.trim_matches('0') == format!("{number:.1074}").trim_matches('0')
}

fn known(value: &Value) -> Option<f64> {
    match (&value.ty.kind, fold::constant(&value.expr)?) {
        (Kind::Float(Float::Single), bits) => Some(f32::from_bits(bits as u32).into()),
        (Kind::Float(Float::Double), bits) => Some(f64::from_bits(bits as u64)),
        _ => None,
    }
}

/// A hexadecimal constant without its `0x`, if a `double` holds it exactly.
fn hexadecimal(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mantissa =
        u64::from_str_radix(&format!("{whole}{fraction}"), 16).ok().filter(|mantissa| *mantissa < 1 << 53)?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(4 * fraction.len() as i32)?;
    let power = |exponent: i32| f64::from_bits(((exponent + 1023) as u64) << 52);
    (-1074..=1023).contains(&exponent).then(|| mantissa as f64 * power(exponent / 2) * power(exponent - exponent / 2))
}

impl Lowering<'_> {
    pub(super) fn float_literal(&mut self, literal: &ast::Float) -> Value {
        let format = match literal.suffix.format {
            FloatFormat::Float => Float::Single,
            FloatFormat::Double => Float::Double,
            FloatFormat::LongDouble => Float::Extended,
            FloatFormat::TS18661Format(_) => Float::Quad,
        };
        let number = match (&literal.base, format) {
            (FloatBase::Hexadecimal, _) => hexadecimal(&literal.number),
            (FloatBase::Decimal, Float::Single) => literal.number.parse::<f32>().ok().map(f64::from),
            (FloatBase::Decimal, _) => literal.number.parse().ok(),
        };
        let value = number.and_then(|number| match literal.suffix.format {
            FloatFormat::LongDouble if literal.base == FloatBase::Decimal && !is_exactly(&literal.number, number) => {
                None
            }
            FloatFormat::LongDouble => wide_constant(format, number, self.model),
            _ => float_constant(format, number),
        });
        value.unwrap_or_else(|| self.uncomputed("this floating-point constant", Vec::new(), Kind::Float(format).into()))
    }

    /// A conversion in which one side, at least, is floating, and the other is not `_Bool`.
    pub(super) fn convert_float(&mut self, value: Value, to: &Type) -> Value {
        let converted = match (&to.kind, to.integer(), self.number(&value)) {
            _ if value.ty.is_compatible(to) => return value,
            (Kind::Float(_), _, Some(number)) if number < 0 && !value.ty.is_signed() => None,
            (Kind::Float(Float::Single), _, Some(number)) => float_constant(Float::Single, (number as f32).into()),
            (Kind::Float(format), _, Some(0)) => {
                Some(Value { ty: to.unqualified(), expr: fold::int(0, format.bits(self.model)) })
            }
            (Kind::Float(format @ (Float::Extended | Float::Quad)), _, number) => {
                let exact = number.filter(|number| number.unsigned_abs() <= 1 << 53).map(|number| number as f64);
                exact.or(known(&value)).and_then(|number| wide_constant(*format, number, self.model))
            }
            (Kind::Float(format), _, Some(number)) => float_constant(*format, number as f64),
            (Kind::Float(format), ..) => known(&value).and_then(|number| float_constant(*format, number)),
            (_, Some(integer), _) => known(&value)
                .filter(|number| number.abs() < 1e38 && integer.holds(*number as i128, self.model))
                .map(|number| Value {
                    ty: to.unqualified(),
                    expr: fold::int(number as i128 as u128, integer.bits(self.model)),
                }),
            _ => None,
        };
        converted
            .unwrap_or_else(|| self.uncomputed("conversion to or from floating point", vec![value], to.unqualified()))
    }

    /// The result, of type `ty`, of an operation that is not computed.
    fn uncomputed(&mut self, what: &str, operands: Vec<Value>, ty: Type) -> Value {
        let (Kind::Float(format), Mode::Run) = (&ty.kind, self.body.mode) else { return self.unsupported(what, ty) };
        let result = self.body.temporary(Scalar::Int(format.bits(self.model)));
        operands.into_iter().for_each(|operand| self.discard(operand));
        self.emit(Instruction::Assumption("floating-point arithmetic gives any value".into()));
        self.emit(Instruction::Choose { result, source: "".into(), signed: false });
        Value { ty, expr: Expr::Temp(result) }
    }

    pub(super) fn negate_float(&mut self, value: Value) -> Value {
        let Kind::Float(format) = value.ty.kind else { unreachable!("the caller looked") };
        if let (Float::Extended, Expr::Int { value: number, bits }) = (format, &value.expr) {
            return Value { expr: fold::int(number ^ 1 << 79, *bits), ..value };
        }
        let negated = known(&value).and_then(|number| float_constant(format, -number));
        negated.unwrap_or_else(|| self.uncomputed(ARITHMETIC, vec![value.clone()], value.ty))
    }

    pub(super) fn float_truth(&mut self, value: Value) -> Result<Expr> {
        let truth = known(&value).map(|number| Value::int((number != 0.0).into()));
        let truth = truth.unwrap_or_else(|| self.unsupported(TEST, Type::int()));
        self.truth(truth)
    }

    /// Both operands have the same floating or opaque type.
    pub(super) fn float_binary(&mut self, operator: &BinaryOperator, left: Value, right: Value) -> Value {
        let compared =
            |ordering: &dyn Fn(f64, f64) -> bool| Some(Value::int(ordering(known(&left)?, known(&right)?).into()));
        // A `double` has more than twice a `float`'s precision, so rounding twice is the same as rounding once.
        let computed = |operation: &dyn Fn(f64, f64) -> f64| match left.ty.kind {
            Kind::Float(format) => float_constant(
                format,
                Some(operation(known(&left)?, known(&right)?)).filter(|number| !number.is_nan())?,
            ),
            _ => None,
        };
        let (result, ty) = match operator {
            BinaryOperator::Plus => (computed(&|left, right| left + right), &left.ty),
            BinaryOperator::Minus => (computed(&|left, right| left - right), &left.ty),
            BinaryOperator::Multiply => (computed(&|left, right| left * right), &left.ty),
            BinaryOperator::Divide => (computed(&|left, right| left / right), &left.ty),
            BinaryOperator::Less => (compared(&|left, right| left < right), &Type::int()),
            BinaryOperator::Greater => (compared(&|left, right| left > right), &Type::int()),
            BinaryOperator::LessOrEqual => (compared(&|left, right| left <= right), &Type::int()),
            BinaryOperator::GreaterOrEqual => (compared(&|left, right| left >= right), &Type::int()),
            BinaryOperator::Equals => (compared(&|left, right| left == right), &Type::int()),
            BinaryOperator::NotEquals => (compared(&|left, right| left != right), &Type::int()),
            _ => (None, &left.ty),
        };
        let (what, ty) = (if ty.integer().is_some() { TEST } else { ARITHMETIC }, ty.clone());
        result.unwrap_or_else(|| self.uncomputed(what, vec![left, right], ty))
    }
}
