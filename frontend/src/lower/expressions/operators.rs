//! Arithmetic, comparison, logical and conditional operators (C11 6.5.3 to 6.5.15), and their faults.

use lang_c::ast::{
    BinaryOperator, BinaryOperatorExpression, ConditionalExpression, Expression, UnaryOperator, UnaryOperatorExpression,
};
use lang_c::span::Node;

use super::floats::DECIMAL;
use crate::environment::Test;
use crate::ir::{BinaryOp, BlockId, Expr, FaultKind, Instruction, Scalar, Terminator};
use crate::lower::state::{Lvalue, Mode, Value};
use crate::lower::tree::{compound_operator, identifier, is_comparison};
use crate::lower::types::{Integer, Kind, Type};
use crate::lower::{Lowering, Result, fold};
use crate::syntax::marker;

/// One side of a choice, lowered into blocks of its own.
struct Arm {
    first: BlockId,
    last: BlockId,
    value: Value,
}

/// The comparison, if the operator is one.
fn compare(
    operator: &BinaryOperator,
    left: Expr,
    right: Expr,
    signed: bool,
) -> std::result::Result<Expr, (Expr, Expr)> {
    Ok(match operator {
        BinaryOperator::Equals => fold::equal(left, right),
        BinaryOperator::NotEquals => fold::not(fold::equal(left, right)),
        BinaryOperator::Less => fold::binary(BinaryOp::Less { signed }, left, right),
        BinaryOperator::LessOrEqual => fold::binary(BinaryOp::LessOrEqual { signed }, left, right),
        // Negating, not swapping, keeps the reads in their order.
        BinaryOperator::Greater => fold::not(fold::binary(BinaryOp::LessOrEqual { signed }, left, right)),
        BinaryOperator::GreaterOrEqual => fold::not(fold::binary(BinaryOp::Less { signed }, left, right)),
        _ => return Err((left, right)),
    })
}

/// Whether the unsigned operation loses bits.
fn wraps(op: BinaryOp, left: Expr, right: Expr, bits: u32) -> Expr {
    let less = |left, right| fold::binary(BinaryOp::Less { signed: false }, left, right);
    match op {
        BinaryOp::Add => less(fold::not(right), left),
        BinaryOp::Subtract => less(left, right),
        _ if bits <= 64 && fold::constant(&right).is_none() => {
            let [left, right] = [left, right].map(|it| fold::resize(it, bits, 2 * bits, false));
            less(fold::int(fold::mask(bits), 2 * bits), fold::binary(op, left, right))
        }
        _ => {
            let most = fold::binary(BinaryOp::Divide { signed: false }, fold::int(u128::MAX, bits), right.clone());
            fold::and(less(fold::int(0, bits), right), less(most, left))
        }
    }
}

impl<'a> Lowering<'a> {
    pub fn checks_arithmetic(&self) -> bool {
        !self.body.library && matches!(self.body.mode, Mode::Run | Mode::Static)
    }

    pub fn checks_overflow(&self) -> bool {
        self.options.overflow_faults && self.checks_arithmetic()
    }

    /// Division and shift counts stay faults where signed arithmetic wraps.
    fn checks_signed_overflow(&self) -> bool {
        self.checks_overflow() && !self.wraps()
    }

    pub fn unary(&mut self, unary: &'a UnaryOperatorExpression) -> Result<Value> {
        let (operator, operand) = (&unary.operator.node, &*unary.operand);
        match operator {
            UnaryOperator::PreIncrement => self.step(operand, &BinaryOperator::Plus, false),
            UnaryOperator::PreDecrement => self.step(operand, &BinaryOperator::Minus, false),
            UnaryOperator::PostIncrement => self.step(operand, &BinaryOperator::Plus, true),
            UnaryOperator::PostDecrement => self.step(operand, &BinaryOperator::Minus, true),
            UnaryOperator::Negate => self.condition(operand).map(|truth| self.int_of(fold::not(truth))),
            UnaryOperator::Address => match self.addressed_place(operand)? {
                place if place.bit_field.is_some() => Err(self.problem("a bit-field has no address")),
                place => {
                    self.body.addressed_member = (place.record, place.member);
                    Ok(Value { ty: place.ty.pointer(), expr: place.address })
                }
            },
            _ => {
                let value = self.value(operand)?;
                self.unary_on(operator, value)
            }
        }
    }

    /// `+`, `-` or `~`.
    pub fn unary_on(&mut self, operator: &UnaryOperator, value: Value) -> Result<Value> {
        let (ty, value) = (value.ty.clone(), self.promote(value)?);
        let result = match (operator, &value.ty.kind) {
            (_, Kind::Complex(_) | Kind::Vector(..)) => return self.unary_on_lanes(operator, value),
            (_, Kind::Decimal(_)) => Ok(self.unsupported(DECIMAL, value.ty)),
            (UnaryOperator::Plus, Kind::Integer(_) | Kind::Float(_)) => Ok(value),
            (UnaryOperator::Minus, Kind::Float(_)) => Ok(self.with_sign(BinaryOp::Xor, value)),
            (UnaryOperator::Minus, _) => self.negate(value),
            _ => self.require_integer(&value.ty).map(|_| Value { expr: fold::not(value.expr), ..value }),
        }?;
        self.narrowed(result, Some(&ty))
    }

    fn negate(&mut self, mut value: Value) -> Result<Value> {
        let integer = self.require_integer(&value.ty)?;
        if integer.signed && self.checks_signed_overflow() {
            value = self.freeze(value);
            let bits = integer.bits(self.abi);
            let is_least = fold::equal(value.expr.clone(), fold::int(1 << (bits - 1), bits));
            self.fault(FaultKind::Overflow, is_least, &format!("negation overflows `{}`", value.ty), false);
        }
        Ok(Value { expr: fold::negate(value.expr), ..value })
    }

    pub fn binary_expression(&mut self, binary: &'a BinaryOperatorExpression) -> Result<Value> {
        let BinaryOperatorExpression { operator, lhs, rhs } = binary;
        match (&operator.node, compound_operator(&operator.node)) {
            (BinaryOperator::Assign, _) => self.assign(lhs, rhs, true),
            (_, Some(operation)) => self.compound_assign(lhs, &operation, rhs),
            (BinaryOperator::LogicalAnd, _) => self.short_circuit(lhs, rhs, false),
            (BinaryOperator::LogicalOr, _) => self.short_circuit(lhs, rhs, true),
            _ => {
                let (left, right) = self.operands(&operator.node, lhs, rhs)?;
                if operator.node == BinaryOperator::BitwiseAnd {
                    self.note_mask(&left, &right);
                }
                self.at(operator.span.start, |this| this.binary(&operator.node, left, right))
            }
        }
    }

    pub fn binary(&mut self, operator: &BinaryOperator, left: Value, right: Value) -> Result<Value> {
        if left.ty.pointee().is_some() || right.ty.pointee().is_some() {
            return self.pointer_binary(operator, left, right);
        }
        let Some(ty) = self.arithmetic_type(&left.ty, &right.ty) else {
            return Err(self.bad_operands(&left.ty, &right.ty));
        };
        match ty.kind {
            Kind::Vector(..) => return self.vector_binary(operator, left, right, &ty),
            Kind::Complex(_) => return self.complex_binary(operator, left, right, &ty),
            Kind::Decimal(_) => {
                return Ok(self.unsupported(DECIMAL, if is_comparison(operator) { Type::int() } else { ty }));
            }
            _ => {}
        }
        if ty.integer().is_some() && matches!(operator, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight) {
            let shifted = left.ty.clone();
            let result = self.shift(*operator == BinaryOperator::ShiftLeft, left, right)?;
            return self.narrowed(result, Some(&shifted));
        }
        let narrow = self.narrow_type(&left.ty, &right.ty);
        let (left, right) = (self.narrowed(left, narrow.as_ref())?, self.narrowed(right, narrow.as_ref())?);
        let ty = narrow.as_ref().map_or(ty, Type::unqualified);
        let (left, right) = (self.convert_implicitly(left, &ty, None)?, self.convert_implicitly(right, &ty, None)?);
        let Some(integer) = ty.integer() else { return self.float_binary(operator, left, right) };
        let (left, right) = match compare(operator, left.expr, right.expr, integer.signed) {
            Ok(comparison) => return Ok(self.int_of(comparison)),
            Err(operands) => operands,
        };
        let signed = integer.signed;
        let expr = match operator {
            BinaryOperator::Plus => self.checked(BinaryOp::Add, left, right, integer),
            BinaryOperator::Minus => self.checked(BinaryOp::Subtract, left, right, integer),
            BinaryOperator::Multiply => self.checked(BinaryOp::Multiply, left, right, integer),
            BinaryOperator::Divide => self.divide(BinaryOp::Divide { signed }, left, right, integer),
            BinaryOperator::Modulo => self.divide(BinaryOp::Remainder { signed }, left, right, integer),
            BinaryOperator::BitwiseAnd => fold::binary(BinaryOp::And, left, right),
            BinaryOperator::BitwiseOr => fold::binary(BinaryOp::Or, left, right),
            _ => fold::binary(BinaryOp::Xor, left, right),
        };
        self.narrowed(Value { ty, expr }, narrow.as_ref())
    }

    pub fn bad_operands(&self, left: &Type, right: &Type) -> crate::error::Problem {
        self.problem(format!("this operator cannot take `{left}` and `{right}`"))
    }

    fn checked(&mut self, op: BinaryOp, left: Expr, right: Expr, integer: Integer) -> Expr {
        let checks_wrap = self.options.checks_wrap && self.checks_arithmetic();
        if !(if integer.signed { self.checks_signed_overflow() } else { checks_wrap }) {
            return fold::binary(op, left, right);
        }
        let (overflows, name) = match op {
            BinaryOp::Add => (BinaryOp::AddOverflows, "addition"),
            BinaryOp::Subtract => (BinaryOp::SubtractOverflows, "subtraction"),
            _ => (BinaryOp::MultiplyOverflows, "multiplication"),
        };
        let (bits, ty) = (integer.bits(self.abi), Type::from(integer));
        let (left, right) = (self.freeze_expr(left, Scalar::Int(bits)), self.freeze_expr(right, Scalar::Int(bits)));
        if integer.signed {
            let condition = fold::binary(overflows, left.clone(), right.clone());
            self.fault(FaultKind::Overflow, condition, &format!("{name} overflows `{ty}`"), false);
        } else {
            self.fault(
                FaultKind::Wrap,
                wraps(op, left.clone(), right.clone(), bits),
                &format!("{name} wraps `{ty}` round"),
                false,
            );
        }
        fold::binary(op, left, right)
    }

    fn divide(&mut self, op: BinaryOp, left: Expr, right: Expr, integer: Integer) -> Expr {
        let bits = integer.bits(self.abi);
        let checks_least = integer.signed && self.checks_overflow();
        let is_harmless = fold::constant(&right)
            .is_some_and(|divisor| divisor != 0 && (divisor != fold::mask(bits) || !checks_least));
        if is_harmless || self.body.mode == Mode::Pure {
            return fold::binary(op, left, right);
        }
        let (left, right) = (self.freeze_expr(left, Scalar::Int(bits)), self.freeze_expr(right, Scalar::Int(bits)));
        self.fault(FaultKind::Division, fold::equal(right.clone(), fold::int(0, bits)), "division by zero", true);
        if checks_least {
            let is_least = fold::equal(left.clone(), fold::int(1 << (bits - 1), bits));
            let overflows = fold::and(is_least, fold::equal(right.clone(), fold::int(u128::MAX, bits)));
            self.fault(FaultKind::Overflow, overflows, &format!("division overflows `{}`", Type::from(integer)), false);
        }
        fold::binary(op, left, right)
    }

    fn shift(&mut self, leftwards: bool, value: Value, count: Value) -> Result<Value> {
        let (mut value, mut count) = (self.promote(value)?, self.promote(count)?);
        let (integer, count_bits) = (self.require_integer(&value.ty)?, self.require_integer(&count.ty)?.bits(self.abi));
        let (bits, signed) = (integer.bits(self.abi), integer.signed);
        let may_overflow = leftwards && signed && self.checks_signed_overflow();
        if may_overflow || (self.checks_overflow() && fold::constant(&count.expr).is_none()) {
            value = self.freeze(value);
        }
        let mut in_range = Expr::Bool(true);
        if self.checks_overflow() {
            count = self.freeze(count);
            in_range =
                fold::binary(BinaryOp::Less { signed: false }, count.expr.clone(), fold::int(bits.into(), count_bits));
            let message = format!("the shift count is negative, or not below the {bits} bits of `{}`", value.ty);
            self.fault(FaultKind::Overflow, fold::not(in_range.clone()), &message, false);
        }
        let count = fold::resize(count.expr, count_bits, bits, false);
        if may_overflow {
            let shifted = fold::binary(BinaryOp::ShiftLeft, value.expr.clone(), count.clone());
            let comes_back =
                fold::equal(fold::binary(BinaryOp::ShiftRight { signed }, shifted, count.clone()), value.expr.clone());
            let message = format!("left shift overflows `{}`", value.ty);
            self.fault(FaultKind::Overflow, fold::and(in_range, fold::not(comes_back)), &message, false);
        }
        let op = if leftwards { BinaryOp::ShiftLeft } else { BinaryOp::ShiftRight { signed } };
        Ok(Value { expr: fold::binary(op, value.expr, count), ..value })
    }

    fn pointer_binary(&mut self, operator: &BinaryOperator, left: Value, right: Value) -> Result<Value> {
        match (operator, left.ty.pointee(), right.ty.pointee()) {
            (BinaryOperator::Plus, Some(_), None) => self.advance(left, right, false, None),
            (BinaryOperator::Plus, None, Some(_)) => self.advance(right, left, false, None),
            (BinaryOperator::Minus, Some(_), None) => self.advance(left, right, true, None),
            (BinaryOperator::Minus, Some(element), Some(_)) => {
                let (size, bytes) =
                    (self.size_of(element)?, fold::distance(left.expr, right.expr, self.pointer_bits()));
                let expr = if fold::constant(&size) == Some(1) {
                    bytes
                } else {
                    fold::binary(BinaryOp::Divide { signed: true }, bytes, size)
                };
                Ok(Value { ty: Type::word(true, self.abi), expr })
            }
            _ => {
                let (pointer, types) = (Type::void().pointer(), (left.ty.clone(), right.ty.clone()));
                let (left, right) = (self.convert(left, &pointer)?.expr, self.convert(right, &pointer)?.expr);
                if let (pointer, Expr::Null) | (Expr::Null, pointer) = (&left, &right) {
                    self.note_test(pointer, Test::Null);
                }
                compare(operator, left, right, false)
                    .map(|truth| self.int_of(truth))
                    .map_err(|_| self.bad_operands(&types.0, &types.1))
            }
        }
    }

    fn addressed_place(&mut self, operand: &'a Node<Expression>) -> Result<Lvalue> {
        if let Expression::BinaryOperator(subscript) = &operand.node {
            self.body.addressed_array = Some((subscript.node.lhs.span.start, subscript.node.lhs.span.end));
        }
        self.place(operand)
    }

    /// `pointer + count` or `pointer - count`; `length` is that of the array whose start `pointer` is.
    pub fn advance(&mut self, pointer: Value, count: Value, backwards: bool, length: Option<u64>) -> Result<Value> {
        let (Some(element), Some(_)) = (pointer.ty.pointee(), count.ty.integer()) else {
            return Err(self.bad_operands(&pointer.ty, &count.ty));
        };
        self.note_subscript(&pointer);
        let index = self.convert(count, &Type::word(true, self.abi))?.expr;
        let index = if backwards { fold::negate(index) } else { index };
        let (index, stride, length) = match self.size_of(element)? {
            Expr::Int { value: stride, .. } => (index, stride as u64, length),
            variable => (fold::binary(BinaryOp::Multiply, index, variable), 1, None),
        };
        Ok(Value {
            expr: Expr::Index { base: Box::new(pointer.expr), index: Box::new(index), stride, length },
            ..pointer
        })
    }

    /// Lowers `work` into fresh blocks that nothing leads to yet.
    fn arm(&mut self, work: impl FnOnce(&mut Self) -> Result<Value>) -> Result<Arm> {
        let first = self.body.new_block();
        self.in_block(first, |this| Ok(Arm { first, value: work(this)?, last: this.body.current }))
    }

    /// Continues an arm.
    fn in_arm(&mut self, arm: Arm, work: impl FnOnce(&mut Self, Value) -> Result<Value>) -> Result<Arm> {
        self.in_block(arm.last, |this| {
            Ok(Arm { first: arm.first, value: work(this, arm.value)?, last: this.body.current })
        })
    }

    /// One expression if neither arm has any code, and else a branch. Without `scalar` there is no value.
    fn choose(&mut self, condition: Expr, then: Arm, otherwise: Arm, scalar: Option<Scalar>) -> Expr {
        if self.body.retract(&[(then.first, then.last), (otherwise.first, otherwise.last)]) {
            return fold::select(condition, then.value.expr, otherwise.value.expr);
        }
        let (after, result) = (self.body.new_block(), scalar.map(|scalar| self.body.temporary(scalar)));
        self.terminate(Terminator::Branch(condition, then.first, otherwise.first));
        for arm in [then, otherwise] {
            self.body.current = arm.last;
            if let Some(result) = result {
                self.emit(Instruction::Set(result, arm.value.expr));
            }
            self.fall_into(after);
        }
        result.map_or(Expr::Null, Expr::Temp)
    }

    /// `left || right` if `decisive` is true, and else `left && right`.
    fn short_circuit(
        &mut self,
        left: &'a Node<Expression>,
        right: &'a Node<Expression>,
        decisive: bool,
    ) -> Result<Value> {
        let truth = |expr| Value { ty: Type::bool(), expr };
        let result = match self.sequenced(|this| this.condition(left))? {
            Expr::Bool(known) if known == decisive => {
                self.unevaluated(|this| this.condition(right)).map(|_| Expr::Bool(known))?
            }
            Expr::Bool(_) => self.condition(right)?,
            left => {
                let rest = self.arm(|this| this.condition(right).map(truth))?;
                let decided = self.arm(|_| Ok(truth(Expr::Bool(decisive))))?;
                let (then, otherwise) = if decisive { (decided, rest) } else { (rest, decided) };
                self.choose(left, then, otherwise, Some(Scalar::Bool))
            }
        };
        Ok(self.int_of(result))
    }

    pub fn conditional(&mut self, conditional: &'a ConditionalExpression) -> Result<Value> {
        let ConditionalExpression { condition, then_expression, else_expression } = conditional;
        let mut tested = self.sequenced(|this| this.value(condition))?;
        let is_omitted = identifier(then_expression) == Some(marker::OMITTED);
        if is_omitted && self.body.mode != Mode::Pure {
            tested = self.freeze(tested);
        }
        let kept = is_omitted.then(|| tested.clone());
        let then = |this: &mut Self| kept.map_or_else(|| this.value(then_expression), Ok);
        let otherwise = |this: &mut Self| this.value(else_expression);
        let truth = self.truth(tested)?;
        match self.label_outcomes(condition, truth) {
            Expr::Bool(true) => {
                let (chosen, other) = (then(self)?, self.unevaluated(otherwise)?);
                self.convert(chosen.clone(), &self.common_type(&chosen, &other)?)
            }
            Expr::Bool(false) => {
                let (other, chosen) = (self.unevaluated(then)?, otherwise(self)?);
                self.convert(chosen.clone(), &self.common_type(&other, &chosen)?)
            }
            condition => {
                let (then, otherwise) = (self.arm(then)?, self.arm(otherwise)?);
                let ty = self.common_type(&then.value, &otherwise.value)?;
                let then = self.in_arm(then, |this, value| this.convert(value, &ty))?;
                let otherwise = self.in_arm(otherwise, |this, value| this.convert(value, &ty))?;
                let scalar = (!ty.is_void()).then(|| self.carrier(&ty));
                Ok(Value { expr: self.choose(condition, then, otherwise, scalar), ty })
            }
        }
    }

    /// C11 6.5.15.
    fn common_type(&self, then: &Value, otherwise: &Value) -> Result<Type> {
        let is_null = |value: &Value, pointee: &Type| pointee.is_void() && matches!(value.expr, Expr::Null);
        Ok(match (then.ty.pointee(), otherwise.ty.pointee()) {
            _ if then.ty.is_void() || otherwise.ty.is_void() => Type::void(),
            (Some(_), Some(pointee)) if is_null(otherwise, pointee) => then.ty.clone(),
            (Some(pointee), Some(_)) if is_null(then, pointee) => otherwise.ty.clone(),
            (Some(one), Some(two)) => {
                let pointee = if one.is_compatible(two) { one.clone().composite(two) } else { Type::void() };
                pointee.qualified(one.qualifiers).qualified(two.qualifiers).pointer()
            }
            (Some(_), None) => then.ty.clone(),
            (None, Some(_)) => otherwise.ty.clone(),
            _ if then.ty.is_aggregate() && then.ty.is_compatible(&otherwise.ty) => then.ty.clone(),
            _ => self
                .arithmetic_type(&then.ty, &otherwise.ty)
                .ok_or_else(|| self.bad_operands(&then.ty, &otherwise.ty))?,
        })
    }
}
