//! Floating point. A `float` or `double` is its bits, so it can be stored and copied. Arithmetic is done on constants
//! only, and otherwise gives any value. No run may depend on that: a test or a conversion to an integer is unsupported.

use lang_c::ast::{self, BinaryOperator, FloatBase, FloatFormat};

use super::rounding;
use crate::ir::{Expr, Instruction, Scalar};
use crate::lower::declarations::declarator::interchange_float;
use crate::lower::state::{Mode, Value};
use crate::lower::types::{Float, Kind, Type};
use crate::lower::{Lowering, Result, fold};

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

fn known(value: &Value) -> Option<f64> {
    match (&value.ty.kind, fold::constant(&value.expr)?) {
        (Kind::Float(Float::Single), bits) => Some(f32::from_bits(bits as u32).into()),
        (Kind::Float(Float::Double), bits) => Some(f64::from_bits(bits as u64)),
        // A wider one counts if a `double` holds it exactly.
        _ => {
            let (Kind::Float(format), narrowed) = (&value.ty.kind, in_format(value, Float::Double)?) else {
                return None;
            };
            let is_exact = rounding::converted(narrowed, Float::Double, *format) == fold::constant(&value.expr);
            is_exact.then(|| f64::from_bits(narrowed as u64))
        }
    }
}

/// The bits of a finite constant in another format.
fn in_format(value: &Value, format: Float) -> Option<u128> {
    let Kind::Float(own) = value.ty.kind else { return None };
    rounding::converted(fold::constant(&value.expr)?, own, format)
}

impl Lowering<'_> {
    fn float_bits(&self, format: Float, bits: u128) -> Value {
        Value { ty: Kind::Float(format).into(), expr: fold::int(bits, format.bits(self.model)) }
    }

    pub fn float_literal(&mut self, literal: &ast::Float) -> Value {
        let format = match &literal.suffix.format {
            FloatFormat::Float => Float::Single,
            FloatFormat::Double => Float::Double,
            FloatFormat::LongDouble => Float::Extended,
            FloatFormat::TS18661Format(format) => match interchange_float(format) {
                Kind::Float(format) => format,
                decimal => return self.unsupported("decimal floating point", decimal.into()),
            },
        };
        let bits = rounding::literal(format, &literal.number, literal.base == FloatBase::Hexadecimal);
        let value = bits.map(|bits| self.float_bits(format, bits));
        value.unwrap_or_else(|| self.uncomputed("this floating-point constant", Vec::new(), Kind::Float(format).into()))
    }

    /// A conversion in which one side, at least, is floating, and the other is not `_Bool`.
    pub fn convert_float(&mut self, value: Value, to: &Type) -> Value {
        let converted = match (&to.kind, to.integer(), value.number()) {
            _ if value.ty.is_compatible(to) => return value,
            (Kind::Float(format), _, Some(number)) => {
                let is_negative = number < 0 && value.ty.is_signed();
                let magnitude = if is_negative { number.unsigned_abs() } else { number as u128 };
                rounding::from_integer(*format, magnitude, is_negative).map(|bits| self.float_bits(*format, bits))
            }
            (Kind::Float(format), ..) => {
                let bits = in_format(&value, *format).map(|bits| self.float_bits(*format, bits));
                bits.or_else(|| float_constant(*format, known(&value)?))
            }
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
        for operand in operands {
            self.discard(operand);
        }
        self.emit(Instruction::Assumption("floating-point arithmetic gives any value".into()));
        let source = format!("{}the result of floating-point arithmetic", cverify_model::Input::GUESS);
        self.emit(Instruction::Choose { result, source: source.into(), signed: false });
        Value { ty, expr: Expr::Temp(result) }
    }

    pub fn negate_float(&mut self, value: Value, format: Float) -> Value {
        match fold::constant(&value.expr) {
            Some(bits) => self.float_bits(format, bits ^ rounding::sign_bit(format)),
            None => self.uncomputed(ARITHMETIC, vec![value.clone()], value.ty),
        }
    }

    pub fn float_truth(&mut self, value: Value) -> Result<Expr> {
        let truth = known(&value).map(|number| Value::int((number != 0.0).into()));
        let truth = truth.unwrap_or_else(|| self.unsupported(TEST, Type::int()));
        self.truth(truth)
    }

    /// Both operands have the same floating or opaque type.
    pub fn float_binary(&mut self, operator: &BinaryOperator, left: Value, right: Value) -> Value {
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
