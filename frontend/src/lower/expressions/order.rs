//! The order in which operands are read, where C leaves it open (C11 6.5p3).
//!
//! A [`Value`]'s loads happen where it is used. If the code of a later operand could tell, by writing what they read or
//! by making a shared access of its own, they are moved back to the [`Point`] where their operand ended. So the order
//! does not depend on which checks emit code, and an operand that nothing can disturb needs no temporary.

use lang_c::ast::{BinaryOperator, Expression};
use lang_c::span::{Node, Span};

use crate::ir::{Expr, Instruction, ObjectId, Scalar};
use crate::lower::state::{Body, Lvalue, Mode, Operand, Point, Value};
use crate::lower::tree::identifier;
use crate::lower::types::Type;
use crate::lower::{Lowering, Result, fold, text};

/// The variable that the address is of, or of whose member.
fn variable(address: &Expr) -> Option<ObjectId> {
    match address {
        Expr::Address(object) => Some(*object),
        Expr::Offset(base, _) => variable(base),
        _ => None,
    }
}

fn has_effect(instruction: &Instruction) -> bool {
    use Instruction::{Aligned, Assumption, Changes, Choose, Enter, Fault, Label, Leave, Set, Statement};
    !matches!(
        instruction,
        Set(..)
            | Choose { .. }
            | Fault { .. }
            | Aligned { .. }
            | Changes { .. }
            | Assumption(_)
            | Statement
            | Label(_)
            | Enter(_)
            | Leave(_)
    )
}

fn written_variable(instruction: &Instruction) -> Option<ObjectId> {
    match instruction {
        Instruction::Store(place, _) => variable(&place.address),
        Instruction::Copy { to, .. } => variable(to),
        _ => None,
    }
}

impl Body<'_> {
    /// Whether no pointer can reach a local of this name and type.
    pub fn stays_private(&self, name: &str, ty: &Type) -> bool {
        // The last two can hand any name on to an `&`.
        let is_addressed = [name, "_Generic", "__builtin_choose_expr"].iter().any(|it| self.addressed.contains(*it));
        !name.is_empty() && !is_addressed && !ty.has_array()
    }

    fn is_shared(&self, address: &Expr) -> bool {
        !variable(address).is_some_and(|object| self.private.contains(&object))
    }

    /// Whether it reads what a call or another thread may write.
    pub fn reads_shared(&self, expr: &Expr) -> bool {
        fold::contains(expr, &|part| matches!(part, Expr::Load(place) if self.is_shared(&place.address)))
    }

    fn touches_shared(&self, instruction: &Instruction) -> bool {
        match instruction {
            Instruction::Set(_, value) => self.reads_shared(value),
            Instruction::Store(place, value) => self.is_shared(&place.address) || self.reads_shared(value),
            other => has_effect(other),
        }
    }
}

impl<'a> Lowering<'a> {
    /// Notes the names that follow an `&` in the function. A loop may take an address after the read that it matters to.
    pub fn note_addressed_names(&mut self, function: Span) {
        let mut tokens = self.unit().tokens(function);
        tokens.retain(|token| *token != "(");
        self.body.addressed = tokens.windows(2).filter(|pair| pair[0] == "&").map(|pair| text(pair[1])).collect();
    }

    /// Makes the reads of `expr` at `point`, if they could tell. `is_overtaken` says that a shared read which is not
    /// emitted yet would come before them. Of several points, the latest must be dealt with first.
    fn read_expr_at(&mut self, point: Point, expr: Expr, scalar: Scalar, is_overtaken: bool) -> Expr {
        if self.body.mode != Mode::Run {
            return expr;
        }
        let reads = |object| {
            fold::contains(&expr, &|part| matches!(part, Expr::Load(place) if variable(&place.address) == Some(object)))
        };
        let has_branched = self.body.current != point.block;
        let is_disturbed =
            is_overtaken || has_branched || self.body.since(point).any(|it| self.body.touches_shared(it));
        if (is_disturbed && self.body.reads_shared(&expr))
            || self.body.since(point).filter_map(written_variable).any(reads)
        {
            return self.back_at(point, |this| this.freeze_expr(expr, scalar));
        }
        expr
    }

    pub fn read_at(&mut self, point: Point, value: Value, is_overtaken: bool) -> Value {
        Value { expr: self.read_expr_at(point, value.expr, self.carrier(&value.ty), is_overtaken), ..value }
    }

    /// The operands of an arithmetic operator or a comparison.
    pub fn operands(
        &mut self,
        operator: &BinaryOperator,
        left: &'a Node<Expression>,
        right: &'a Node<Expression>,
    ) -> Result<(Value, Value)> {
        let (first, point, second) = (self.value(left)?, self.body.point(), self.value(right)?);
        if identifier(left).is_some()
            && self.commutes(operator, &first.ty, &second.ty)
            && self.body.since(point).any(has_effect)
        {
            // gcc puts a plain variable last.
            return Ok((first, self.read_at(self.body.point(), second, true)));
        }
        Ok((self.read_left_operand(point, first, &second), second))
    }

    /// An address reads its pointer before its index, whichever was written first.
    pub fn read_left_operand(&mut self, point: Point, left: Value, right: &Value) -> Value {
        let is_index = left.ty.pointee().is_none() && right.ty.pointee().is_some();
        self.read_at(point, left, is_index && self.body.reads_shared(&right.expr))
    }

    /// Whether the operands can change places, with the left one as wide as it is.
    fn commutes(&self, operator: &BinaryOperator, left: &Type, right: &Type) -> bool {
        use BinaryOperator::{Divide, Minus, Modulo, Plus, ShiftLeft, ShiftRight};
        !matches!(operator, Minus | Divide | Modulo | ShiftLeft | ShiftRight)
            && match self.arithmetic_type(left, right) {
                Some(common) => common.bytes(self.abi) == left.bytes(self.abi),
                None => *operator != Plus,
            }
    }

    /// From right to left, as gcc does on x86.
    pub fn arguments(&mut self, arguments: &'a [Node<Expression>]) -> Result<Vec<Value>> {
        let lowered = arguments.iter().rev().map(|argument| Ok((self.value(argument)?, self.body.point())));
        let mut is_overtaken = false;
        let values = lowered.collect::<Result<Vec<_>>>()?.into_iter().rev().map(|(value, point)| {
            let value = self.read_at(point, value, is_overtaken);
            is_overtaken |= self.body.reads_shared(&value.expr);
            value
        });
        Ok(values.collect())
    }

    /// The two sides of an assignment, which also reads its target if it `is_compound`.
    pub fn sides(
        &mut self,
        target: &'a Node<Expression>,
        source: &'a Node<Expression>,
        is_compound: bool,
    ) -> Result<(Lvalue, Value)> {
        if !is_compound && matches!(source.node, Expression::Call(_)) {
            let (mut place, point, value) = (self.place(target)?, self.body.point(), self.value(source)?);
            place.address = self.read_expr_at(point, place.address, Scalar::Pointer, false);
            return Ok((place, value));
        }
        let (source, point, place) = (self.operand(source)?, self.body.point(), self.place(target)?);
        let is_overtaken =
            self.body.reads_shared(&place.address) || (is_compound && self.body.is_shared(&place.address));
        let value = match source {
            Operand::Value(value) => self.read_at(point, value, is_overtaken),
            Operand::Lvalue(from) if self.is_jiffies(&from) => self.read_jiffies(&from.ty)?,
            Operand::Lvalue(mut from) => {
                from.address = self.read_expr_at(point, from.address, Scalar::Pointer, is_overtaken);
                let from = self.accessed_whole(from);
                self.load(self.confined(from))
            }
        };
        Ok((place, value))
    }
}
