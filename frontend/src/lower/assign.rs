//! Assignment, compound assignment, increment and decrement (C11 6.5.16, 6.5.2.4).

use lang_c::ast::{BinaryOperator, Expression};
use lang_c::span::Node;

use super::body::{Lvalue, Value};
use super::{Lowering, Result};
use crate::ir::{Instruction, Scalar};

/// The operation of a compound assignment.
pub fn compound_operator(operator: &BinaryOperator) -> Option<BinaryOperator> {
    Some(match operator {
        BinaryOperator::AssignMultiply => BinaryOperator::Multiply,
        BinaryOperator::AssignDivide => BinaryOperator::Divide,
        BinaryOperator::AssignModulo => BinaryOperator::Modulo,
        BinaryOperator::AssignPlus => BinaryOperator::Plus,
        BinaryOperator::AssignMinus => BinaryOperator::Minus,
        BinaryOperator::AssignShiftLeft => BinaryOperator::ShiftLeft,
        BinaryOperator::AssignShiftRight => BinaryOperator::ShiftRight,
        BinaryOperator::AssignBitwiseAnd => BinaryOperator::BitwiseAnd,
        BinaryOperator::AssignBitwiseXor => BinaryOperator::BitwiseXor,
        BinaryOperator::AssignBitwiseOr => BinaryOperator::BitwiseOr,
        _ => return None,
    })
}

impl<'a> Lowering<'a> {
    pub(super) fn assign(
        &mut self,
        target: &'a Node<Expression>,
        source: &'a Node<Expression>,
        used: bool,
    ) -> Result<Value> {
        let (mut place, value) = self.sides(target, source, false)?;
        if !used {
            return self.store(place, value).map(|()| Value::void());
        }
        place.address = self.freeze_expr(place.address, Scalar::Pointer);
        self.store_and_keep(place, value)
    }

    /// Stores into a frozen place and gives the value that it then has.
    fn store_and_keep(&mut self, place: Lvalue, value: Value) -> Result<Value> {
        let value = self.convert(value, &place.ty)?;
        let value = self.freeze(value);
        let kept =
            if place.ty.is_aggregate() { self.load(place.clone()) } else { self.as_stored(&place, value.clone()) };
        self.store(place, value)?;
        Ok(kept)
    }

    pub(super) fn compound_assign(
        &mut self,
        target: &'a Node<Expression>,
        operator: &BinaryOperator,
        source: &'a Node<Expression>,
    ) -> Result<Value> {
        let (place, operand) = self.sides(target, source, true)?;
        Ok(self.update(place, operator, operand)?.1)
    }

    /// `++` or `--`.
    pub(super) fn step(
        &mut self,
        target: &'a Node<Expression>,
        operator: &BinaryOperator,
        postfix: bool,
    ) -> Result<Value> {
        let place = self.place(target)?;
        let (old, new) = self.update(place, operator, Value::int(1))?;
        Ok(if postfix { old } else { new })
    }

    /// Returns the values before and after. An atomic object is updated in one step.
    fn update(&mut self, mut place: Lvalue, operator: &BinaryOperator, mut operand: Value) -> Result<(Value, Value)> {
        let atomic = place.ty.qualifiers.atomic;
        place.address = self.freeze_expr(place.address, Scalar::Pointer);
        if atomic {
            operand = self.freeze(operand);
            self.emit(Instruction::AtomicBegin);
        }
        let old = self.freeze(self.load(place.clone()));
        let new = self.binary(operator, old.clone(), operand)?;
        let new = self.store_and_keep(place, new)?;
        if atomic {
            self.emit(Instruction::AtomicEnd);
        }
        Ok((old, new))
    }
}
