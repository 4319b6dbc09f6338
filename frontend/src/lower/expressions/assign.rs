//! Assignment, compound assignment, increment and decrement (C11 6.5.16, 6.5.2.4).

use lang_c::ast::{BinaryOperator, Expression};
use lang_c::span::Node;

use crate::ir::Instruction;
use crate::lower::state::{Lvalue, Value};
use crate::lower::{Lowering, Result};

impl<'a> Lowering<'a> {
    pub fn assign(&mut self, target: &'a Node<Expression>, source: &'a Node<Expression>, used: bool) -> Result<Value> {
        let (place, value) = self.sides(target, source, false)?;
        if !used {
            let value = self.convert_implicitly(value, &place.ty, place.bit_field.map(|it| it.1))?;
            return self.store(place, value).map(|()| Value::void());
        }
        let place = self.freeze_place(place);
        self.store_and_keep(place, value)
    }

    /// Stores into a frozen place and gives the value that it then has.
    fn store_and_keep(&mut self, place: Lvalue, value: Value) -> Result<Value> {
        let value = self.convert_implicitly(value, &place.ty, place.bit_field.map(|it| it.1))?;
        let value = self.freeze(value);
        let kept =
            if place.ty.is_aggregate() { self.load(place.clone()) } else { self.as_stored(&place, value.clone()) };
        self.store(place, value)?;
        Ok(kept)
    }

    pub fn compound_assign(
        &mut self,
        target: &'a Node<Expression>,
        operator: &BinaryOperator,
        source: &'a Node<Expression>,
    ) -> Result<Value> {
        let (place, operand) = self.sides(target, source, true)?;
        Ok(self.update(place, operator, operand)?.1)
    }

    /// `++` or `--`.
    pub fn step(&mut self, target: &'a Node<Expression>, operator: &BinaryOperator, postfix: bool) -> Result<Value> {
        let place = self.place(target)?;
        let (old, new) = self.update(place, operator, self.int(1))?;
        Ok(if postfix { old } else { new })
    }

    /// Returns the values before and after. An atomic object is updated in one step.
    fn update(&mut self, place: Lvalue, operator: &BinaryOperator, mut operand: Value) -> Result<(Value, Value)> {
        let atomic = place.ty.qualifiers.atomic;
        let place = self.freeze_place(place);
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
