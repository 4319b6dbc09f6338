//! Floating point (C11 6.3.1.4, 6.3.1.5 and annex F). A number is its bits, and operations round to nearest.

use cverify_model::Input;
use cverify_model::float::{Format, Function, Operation};
use lang_c::ast::{self, BinaryOperator, FloatBase, FloatFormat};

use super::rounding;
use crate::ir::{BinaryOp, Expr, FaultKind, Instruction, Scalar};
use crate::lower::declarations::declarator::interchange_float;
use crate::lower::state::{Mode, Value};
use crate::lower::types::{Float, Integer, Kind, Type};
use crate::lower::{Lowering, Result, fold};

pub const DECIMAL: &str = "decimal floating point";

impl Lowering<'_> {
    pub fn float_bits(&self, float: Float, bits: u128) -> Value {
        Value { ty: float.into(), expr: fold::int(bits, float.bits(self.abi)) }
    }

    pub fn float_constant(&self, float: Float, number: f64) -> Value {
        self.float_bits(float, float.format(self.abi).nearest(number))
    }

    pub fn float_literal(&mut self, literal: &ast::Float) -> Result<Value> {
        let float = match &literal.suffix.format {
            FloatFormat::Double if !self.options.dialect.single_constants || self.body.library => Float::Double,
            FloatFormat::Float | FloatFormat::Double => Float::Single,
            FloatFormat::LongDouble => Float::Long,
            FloatFormat::TS18661Format(format) => match interchange_float(format) {
                Kind::Float(float) => float,
                decimal => return Ok(self.unsupported(DECIMAL, decimal.into())),
            },
        };
        let read = |format| rounding::literal(format, &literal.number, literal.base == FloatBase::Hexadecimal);
        let bits = read(float.format(self.abi)).ok_or_else(|| self.problem("this constant has too many digits"))?;
        self.note_literal(float.format(self.abi), bits, || read(Format::Extended));
        Ok(self.float_bits(float, bits))
    }

    pub(super) fn strict(&self, function: Function, format: Format, [left, right]: [Expr; 2]) -> Expr {
        fold::binary(BinaryOp::Float(Operation { function, format, nans: self.abi.nans() }), left, right)
    }

    /// The operands and the result have `bits`.
    fn operate(&mut self, function: Function, float: Float, operands: [Expr; 2], bits: u32) -> Expr {
        let result = self.as_compiled(function, float.format(self.abi), operands, bits);
        let is_computed = fold::constant(&result).is_none() && !self.body.library && self.body.mode == Mode::Run;
        if is_computed && self.excess.is_fast {
            self.unsupported("floating point under -ffast-math", Type::void());
        }
        result
    }

    /// A function of one operand, which has `bits`, as the result does.
    pub fn operate_on(&mut self, function: Function, float: Float, operand: Expr, bits: u32) -> Expr {
        self.operate(function, float, [operand, fold::int(0, bits)], bits)
    }

    /// The operands have the same floating type.
    pub fn compare_floats(&mut self, function: Function, left: &Value, right: &Value) -> Expr {
        let float = left.ty.float().expect("the operands are floating");
        let result = self.operate(function, float, [left.expr.clone(), right.expr.clone()], float.bits(self.abi));
        fold::not(fold::equal(result, fold::int(0, float.bits(self.abi))))
    }

    /// Between two real types, of which one at least is floating and neither is `_Bool`.
    pub fn convert_float(&mut self, value: Value, to: &Type) -> Result<Value> {
        let (from_bits, to_bits) = (self.fixed_bits(&value.ty)?, self.fixed_bits(to)?);
        let (wide, signed) = (from_bits.max(to_bits), value.ty.is_signed());
        let (function, float) = match (value.ty.float(), to.float()) {
            (Some(from), Some(float)) if from.format(self.abi) == float.format(self.abi) => {
                return Ok(Value { ty: to.unqualified(), ..value });
            }
            (Some(from), Some(float)) => (Function::From(from.format(self.abi)), float),
            (None, Some(float)) => (if signed { Function::FromSigned } else { Function::FromUnsigned }, float),
            (from, None) => return self.truncate(value, from.expect("one side is floating"), to),
        };
        let result = self.operate_on(function, float, fold::resize(value.expr, from_bits, wide, signed), wide);
        Ok(Value { ty: to.unqualified(), expr: fold::resize(result, wide, to_bits, false) })
    }

    /// Whether the integer part of a frozen number is above the type's least value, and whether it is below its greatest.
    fn range_tests(&mut self, value: &Value, float: Float, integer: Integer) -> [Expr; 2] {
        let (format, magnitude) = (float.format(self.abi), integer.bits(self.abi) - u32::from(integer.signed));
        let limit = self.float_constant(float, 2_f64.powi(magnitude as i32));
        let least = self.with_sign(BinaryOp::Xor, limit.clone());
        let is_infinite = fold::constant(&limit.expr) == Some(format.infinity());
        let is_above = match integer.signed {
            false => self.compare_floats(Function::Less, &self.float_constant(float, -1.0), value),
            true if is_infinite => self.compare_floats(Function::Less, &least, value),
            // No number lies between the least integer and the one below it.
            true if magnitude >= format.precision() => self.compare_floats(Function::LessOrEqual, &least, value),
            true => {
                let expr = self.strict(Function::Subtract, format, [least.expr, self.float_constant(float, 1.0).expr]);
                self.compare_floats(Function::Less, &Value { expr, ty: float.into() }, value)
            }
        };
        [is_above, self.compare_floats(Function::Less, value, &limit)]
    }

    /// Out of range the result is undefined, and processors differ. The library's models stay in range.
    fn truncate(&mut self, mut value: Value, float: Float, to: &Type) -> Result<Value> {
        let (integer, own) = (self.require_integer(to)?, float.bits(self.abi));
        let (bits, is_checked) = (integer.bits(self.abi), !self.body.library && self.body.mode != Mode::Pure);
        if is_checked {
            value = self.freeze(value);
        }
        let operand = fold::resize(value.expr.clone(), own, own.max(bits), false);
        let exact = fold::resize(
            self.operate_on(Function::ToInteger, float, operand, own.max(bits)),
            own.max(bits),
            bits,
            false,
        );
        if !is_checked {
            return Ok(Value { ty: to.unqualified(), expr: exact });
        }
        let [is_above, is_below] = self.range_tests(&value, float, integer);
        let misfits = fold::not(fold::and(is_above.clone(), is_below.clone()));
        if self.checks_overflow() {
            let message = format!("the conversion from `{}` overflows `{to}`", value.ty);
            self.fault(FaultKind::Overflow, misfits.clone(), &message, false);
        }
        let greatest = fold::mask(bits - u32::from(integer.signed));
        let expr = match (is_above, is_below) {
            (Expr::Bool(true), Expr::Bool(true)) => exact,
            // gcc folds a constant to the nearest limit, and a NaN to 0.
            (Expr::Bool(above), Expr::Bool(below)) if self.body.mode != Mode::Run => fold::int(
                if above {
                    greatest
                } else if below && integer.signed {
                    !greatest
                } else {
                    0
                },
                bits,
            ),
            _ => {
                let result = self.body.temporary(Scalar::Int(bits));
                self.emit(Instruction::Set(result, exact));
                let source = format!("{}a conversion to an integer that is out of range", Input::GUESS).into();
                self.when(misfits, |this| this.emit(Instruction::Choose { result, source, notation: None }));
                Expr::Temp(result)
            }
        };
        Ok(Value { ty: to.unqualified(), expr })
    }

    /// Flips the sign with `Xor`, and clears it with `And`.
    pub fn with_sign(&self, op: BinaryOp, value: Value) -> Value {
        let float = value.ty.float().expect("the operand is floating");
        let sign = float.format(self.abi).sign_bit();
        let mask = fold::int(if op == BinaryOp::And { sign - 1 } else { sign }, float.bits(self.abi));
        Value { expr: fold::binary(op, value.expr, mask), ..value }
    }

    /// Both operands have the same floating type.
    pub fn float_binary(&mut self, operator: &BinaryOperator, mut left: Value, right: Value) -> Result<Value> {
        use BinaryOperator::*;
        let function = match operator {
            Plus => Function::Add,
            Minus => Function::Subtract,
            Multiply => Function::Multiply,
            Divide => Function::Divide,
            Less | Greater => Function::Less,
            LessOrEqual | GreaterOrEqual => Function::LessOrEqual,
            Equals | NotEquals => Function::Equal,
            _ => return Err(self.bad_operands(&left.ty, &right.ty)),
        };
        if !function.is_comparison() {
            let float = left.ty.float().expect("the operands are floating");
            let expr = self.operate(function, float, [left.expr, right.expr], float.bits(self.abi));
            return Ok(Value { expr, ty: left.ty });
        }
        let is_swapped = matches!(operator, Greater | GreaterOrEqual);
        // The left side is still read first.
        if is_swapped && self.body.mode == Mode::Run && !fold::is_static(&right.expr) {
            left = self.freeze(left);
        }
        let (first, second) = if is_swapped { (&right, &left) } else { (&left, &right) };
        let truth = self.compare_floats(function, first, second);
        Ok(self.int_of(if *operator == NotEquals { fold::not(truth) } else { truth }))
    }
}
