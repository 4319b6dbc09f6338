//! CBMC's primitives that must be expressions, or that take any type. The others are models in `libc/cbmc.c`.

use lang_c::ast::{BinaryOperator, Expression};
use lang_c::span::Node;

use crate::ir::{BinaryOp, BlockProperty, Expr, Lifetime};
use crate::lower::state::{Lvalue, Mode, Value};
use crate::lower::types::Type;
use crate::lower::{Lowering, Result, fold};

fn block(property: BlockProperty, pointer: &Value) -> Expr {
    Expr::Block(property, Box::new(pointer.expr.clone()))
}

impl<'a> Lowering<'a> {
    fn is(&self, property: BlockProperty, pointer: &Value) -> Expr {
        fold::equal(block(property, pointer), self.word(1))
    }

    /// Whether so many bytes can be read there, and with `writes` written.
    fn is_accessible(&self, pointer: &Value, bytes: Expr, writes: bool) -> Expr {
        let at_most = |left, right| fold::binary(BinaryOp::LessOrEqual { signed: false }, left, right);
        let (offset, size) = (block(BlockProperty::Offset, pointer), block(BlockProperty::Size, pointer));
        let fits = fold::and(
            at_most(offset.clone(), size.clone()),
            at_most(bytes, fold::binary(BinaryOp::Subtract, size, offset)),
        );
        let is_allowed = if writes { self.is(BlockProperty::IsWritable, pointer) } else { Expr::Bool(true) };
        fold::and(fold::and(self.is(BlockProperty::IsLive, pointer), is_allowed), fits)
    }

    /// `name` follows `__CPROVER_`.
    pub fn cbmc_primitive(&mut self, name: &str, written: &'a [Node<Expression>]) -> Result<Option<Value>> {
        const NAMES: &str = "r_ok w_ok rw_ok is_fresh make_fresh OBJECT_SIZE POINTER_OFFSET POINTER_OBJECT same_object \
            DYNAMIC_OBJECT LIVE_OBJECT WRITEABLE_OBJECT is_invalid_pointer pointer_in_range pointer_in_range_dfcc \
            pointer_equals overflow_plus overflow_minus overflow_mult array_set";
        if !NAMES.split_whitespace().any(|it| it == name) {
            return Ok(None);
        }
        let size = Type::word(false, self.abi);
        if let ("make_fresh", [pointer, bytes]) = (name, written) {
            let (place, bytes) = (self.place(pointer)?, self.value_as(bytes, &size)?);
            let fresh = self.allocate(bytes, false, Lifetime::Kept);
            return self.store(place, Value::pointer(fresh)).map(|()| Some(Value::bool(Expr::Bool(true))));
        }
        let mut arguments = self.arguments(written)?;
        if self.body.mode != Mode::Pure {
            arguments = arguments.into_iter().map(|argument| self.freeze(argument)).collect();
        }
        if let (Some(operation), [left, right]) = (name.strip_prefix("overflow_"), &arguments[..]) {
            let ty = self.arithmetic_type(&left.ty, &right.ty).ok_or_else(|| self.bad_operands(&left.ty, &right.ty))?;
            let builtin = ["plus", "minus", "mult"]
                .iter()
                .zip(["add_overflow_p", "sub_overflow_p", "mul_overflow_p"])
                .find(|it| *it.0 == operation);
            return self.builtin(
                builtin.map_or("", |it| it.1),
                true,
                &[left.clone(), right.clone(), Value { ty, expr: Expr::Null }],
            );
        }
        let Some(element) = arguments.first().and_then(|it| it.ty.pointee()).cloned() else {
            return Err(self.problem(format!("`__CPROVER_{name}` needs a pointer")));
        };
        let same = |one: &Value, other: &Value| {
            fold::equal(block(BlockProperty::Number, one), block(BlockProperty::Number, other))
        };
        let truth = match (name, &arguments[..]) {
            ("OBJECT_SIZE", [pointer]) => {
                return Ok(Some(Value { ty: size, expr: block(BlockProperty::Size, pointer) }));
            }
            ("POINTER_OFFSET", [pointer]) => {
                return Ok(Some(Value { ty: size, expr: block(BlockProperty::Offset, pointer) }));
            }
            ("POINTER_OBJECT", [pointer]) => {
                return Ok(Some(Value { ty: size, expr: block(BlockProperty::Number, pointer) }));
            }
            ("array_set", [array, value]) => {
                return self.set_array(array, &element, value).map(|()| Some(Value::void()));
            }
            ("r_ok" | "w_ok" | "rw_ok" | "is_fresh", [pointer, bytes @ ..]) if bytes.len() < 2 => {
                let bytes = bytes.first().map_or(Ok(self.size_value(element.bytes(self.abi).unwrap_or(1))), |it| {
                    self.convert(it.clone(), &size)
                })?;
                self.is_accessible(pointer, bytes.expr, matches!(name, "w_ok" | "rw_ok"))
            }
            ("DYNAMIC_OBJECT", [pointer]) => self.is(BlockProperty::IsOnHeap, pointer),
            ("LIVE_OBJECT", [pointer]) => self.is(BlockProperty::IsLive, pointer),
            ("WRITEABLE_OBJECT", [pointer]) => self.is(BlockProperty::IsWritable, pointer),
            ("is_invalid_pointer", [pointer]) => {
                fold::and(fold::not(self.is(BlockProperty::IsLive, pointer)), self.truth(pointer.clone())?)
            }
            (_, others) if others.iter().any(|it| it.ty.pointee().is_none()) => {
                return Err(self.problem(format!("`__CPROVER_{name}` needs pointers")));
            }
            ("same_object", [one, other]) => same(one, other),
            ("pointer_equals", [one, other]) => fold::equal(one.expr.clone(), other.expr.clone()),
            ("pointer_in_range" | "pointer_in_range_dfcc", [low, pointer, high]) => {
                let within = |low: &Value, high: &Value| {
                    let [first, second] = [low, high].map(|it| block(BlockProperty::Offset, it));
                    fold::and(same(low, high), fold::binary(BinaryOp::LessOrEqual { signed: true }, first, second))
                };
                fold::and(within(low, pointer), within(pointer, high))
            }
            _ => return Err(self.problem(format!("`__CPROVER_{name}` does not take {} arguments", arguments.len()))),
        };
        Ok(Some(Value::bool(truth)))
    }

    /// Stores the value in each element from the pointer to the end of its object.
    fn set_array(&mut self, array: &Value, element: &Type, value: &Value) -> Result<()> {
        let cursor = self.scratch_object(&array.ty)?;
        self.store(cursor.clone(), array.clone())?;
        let head = self.landing().block;
        let next = self.freeze(self.load(cursor.clone()));
        self.when(self.is_accessible(&next, self.size_of(element)?, false), |this| {
            this.store(Lvalue::new(element.clone(), next.expr.clone()), value.clone())?;
            let moved = this.binary(&BinaryOperator::Plus, next, this.int(1))?;
            this.store(cursor, moved).map(|()| this.diverge(crate::ir::Terminator::Goto(head)))
        })
    }
}
