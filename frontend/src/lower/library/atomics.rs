//! The `__atomic_*` and `__sync_*` builtins: atomic accesses, in an atomic section where they read and write.

use cverify_model::{Order, Ordering};

use crate::ir::{Atomicity, BinaryOp, Expr, Instruction};
use crate::lower::state::{Lvalue, Value};
use crate::lower::types::{Integer, Type};
use crate::lower::{Lowering, Result, fold};

const ODD_SIZE: &str = "an atomic struct or union of other than 1, 2, 4, 8 or 16 bytes";

fn order_of(value: &Value) -> Order {
    value.number().map_or(Order::Unknown, Order::numbered)
}

impl Lowering<'_> {
    pub fn atomic_builtin(&mut self, name: &str, arguments: &[Value]) -> Result<Option<Value>> {
        let Some(operation) = name.strip_prefix("__atomic_").or_else(|| name.strip_prefix("__sync_")) else {
            return Ok(None);
        };
        match (operation, arguments) {
            ("signal_fence", _) => return Ok(Some(Value::void())),
            ("synchronize" | "thread_fence", _) => {
                self.fence(arguments.first().map_or(Order::Sequential, order_of));
                return Ok(Some(Value::void()));
            }
            ("always_lock_free" | "is_lock_free", [bytes, _]) => {
                return Ok(Some(self.int(bytes.number().is_some_and(|bytes| matches!(bytes, 1 | 2 | 4 | 8)).into())));
            }
            (_, [pointer, ..]) if pointer.ty.pointee().is_some() => {}
            _ => return Ok(Some(self.unsupported(&format!("`{name}`"), Type::int()))),
        }
        let arguments: Vec<_> = arguments.iter().map(|argument| self.freeze(argument.clone())).collect();
        if let Some(whole) =
            arguments[0].ty.pointee().filter(|it| it.is_aggregate() && !matches!(operation, "test_and_set" | "clear"))
            && let Some(bits) = self.as_atomic_integer(whole)
        {
            return self.atomic_on_aggregate(name, &whole.unqualified(), &bits, &arguments).map(Some);
        }
        let mut place = self.dereference(arguments[0].clone())?;
        if matches!(operation, "test_and_set" | "clear") {
            place.ty = Type::char();
        }
        if place.ty.scalar(self.abi).is_none() {
            return Ok(Some(self.unsupported(ODD_SIZE, Type::int())));
        }
        place.ty.qualifiers.atomic = true;
        let ordering = match (operation, &arguments[..]) {
            ("lock_test_and_set", _) => Order::Acquire.into(),
            ("lock_release", _) => Order::Release.into(),
            _ if name.starts_with("__sync_") => Order::Sequential.into(),
            (_, [.., order, on_failure]) if operation.starts_with("compare") => {
                Ordering { on_failure: order_of(on_failure), ..order_of(order).into() }
            }
            _ => arguments.last().map_or(Order::Unknown, order_of).into(),
        };
        place.order = match (operation, ordering.order) {
            ("lock_test_and_set" | "test_and_set", order @ (Order::Acquire | Order::AcquireRelease))
            | ("lock_release" | "clear", order @ Order::Release) => Some(Atomicity::Locking(order)),
            _ if ordering == Order::Sequential.into() => None,
            _ if self.files.has_kernel_headers() => Some(Atomicity::Ordered(Order::Unknown.into())),
            _ => Some(Atomicity::Ordered(ordering)),
        };
        let result = self.atomic_operation(operation, place, &arguments[1..])?;
        Ok(Some(result.unwrap_or_else(|| self.unsupported(&format!("this use of `{name}`"), Type::int()))))
    }

    /// The integer as which the processor accesses an atomic aggregate.
    fn as_atomic_integer(&self, ty: &Type) -> Option<Type> {
        let bytes = ty.bytes(self.abi).filter(|bytes| bytes.is_power_of_two() && *bytes <= 16)?;
        Some(Integer::with_bits(bytes as u32 * 8, false, self.abi).into())
    }

    fn atomic_on_aggregate(&mut self, name: &str, whole: &Type, bits: &Type, arguments: &[Value]) -> Result<Value> {
        let recast = |argument: &Value| match argument.ty.pointee() {
            Some(given) => Ok(Value {
                ty: Type { alignment: Some(given.align(self.abi)), ..bits.clone() }.pointer(),
                expr: argument.expr.clone(),
            }),
            None if argument.ty.is_aggregate() => self.reinterpret(argument.clone(), bits),
            None => Ok(argument.clone()),
        };
        let arguments = arguments.iter().map(recast).collect::<Result<Vec<_>>>()?;
        let result = self.atomic_builtin(name, &arguments)?.expect("it is an atomic builtin");
        if matches!(name, "__atomic_load_n" | "__atomic_exchange_n") {
            self.reinterpret(result, whole)
        } else {
            Ok(result)
        }
    }

    pub fn load_atomically(&mut self, place: Lvalue) -> Result<Value> {
        let Some(bits) = self.as_atomic_integer(&place.ty) else {
            return Ok(self.unsupported(ODD_SIZE, place.ty.unqualified()));
        };
        self.reinterpret(self.load(Lvalue::new(bits.qualified(place.ty.qualifiers), place.address)), &place.ty)
    }

    pub fn store_atomically(&mut self, place: Lvalue, value: Value) -> Result<()> {
        let Some(bits) = self.as_atomic_integer(&place.ty) else {
            self.unsupported(ODD_SIZE, Type::void());
            return Ok(());
        };
        let value = self.reinterpret(value, &bits)?;
        self.store(Lvalue::new(bits.qualified(place.ty.qualifiers), place.address), value)
    }

    /// The kernel's own headers hide most barriers, so the few that show would mislead.
    pub fn fence(&mut self, order: Order) {
        if order != Order::Relaxed && !self.files.has_kernel_headers() {
            self.emit(Instruction::Fence(order));
        }
    }

    fn atomic_operation(&mut self, operation: &str, place: Lvalue, rest: &[Value]) -> Result<Option<Value>> {
        let done = |()| Value::void();
        Ok(Some(match (operation, rest) {
            ("load_n", [_]) => self.freeze(self.load(place)),
            ("load", [to, _]) => {
                let value = self.freeze(self.load(place));
                self.store(self.dereference(to.clone())?, value).map(done)?
            }
            ("store_n", [value, _]) => self.store(place, value.clone()).map(done)?,
            ("store", [from, _]) => {
                let value = self.fetch(from)?;
                self.store(place, value).map(done)?
            }
            ("clear" | "lock_release", _) => self.store(place, self.int(0)).map(done)?,
            ("exchange_n" | "lock_test_and_set", [value, ..]) => self.exchange(place, |_, _| Ok(value.clone()))?.0,
            ("exchange", [from, to, _]) => {
                let value = self.fetch(from)?;
                let old = self.exchange(place, |_, _| Ok(value))?.0;
                self.store(self.dereference(to.clone())?, old).map(done)?
            }
            ("test_and_set", [_]) => {
                let old = self.exchange(place, |this, _| Ok(this.int(1)))?.0;
                self.convert(old, &Type::bool())?
            }
            ("val_compare_and_swap", [expected, desired, ..]) => {
                self.compare_and_swap(place, expected, desired, Expr::Bool(true))?.0
            }
            ("bool_compare_and_swap", [expected, desired, ..]) => {
                Value::bool(self.compare_and_swap(place, expected, desired, Expr::Bool(true))?.1)
            }
            ("compare_exchange_n", [expected, desired, weak, _, _]) => {
                self.compare_exchange(place, expected, desired, weak)?
            }
            ("compare_exchange", [expected, from, weak, _, _]) => {
                let desired = self.fetch(from)?;
                self.compare_exchange(place, expected, &desired, weak)?
            }
            (_, [operand, ..]) => return self.fetch_and_operate(operation, place, operand),
            _ => return Ok(None),
        }))
    }

    fn fetch(&mut self, pointer: &Value) -> Result<Value> {
        Ok(self.freeze(self.load(self.dereference(pointer.clone())?)))
    }

    /// Replaces the value in one step; returns the old and the new.
    fn exchange(
        &mut self,
        place: Lvalue,
        update: impl FnOnce(&mut Self, Value) -> Result<Value>,
    ) -> Result<(Value, Value)> {
        self.emit(Instruction::AtomicBegin);
        let old = self.freeze(self.load(place.clone()));
        let new = update(self, old.clone())?;
        let new = self.convert(new, &place.ty)?;
        self.store(place, new.clone())?;
        self.emit(Instruction::AtomicEnd);
        Ok((old, new))
    }

    /// `fetch_add`, `add_fetch`, `fetch_and_add`, `add_and_fetch` and their kin. They wrap, and count a pointer's bytes.
    fn fetch_and_operate(&mut self, name: &str, place: Lvalue, operand: &Value) -> Result<Option<Value>> {
        let gives_old = name.strip_prefix("fetch_and_").or_else(|| name.strip_prefix("fetch_"));
        let operation = gives_old.or_else(|| name.strip_suffix("_and_fetch")).or_else(|| name.strip_suffix("_fetch"));
        let op = match operation {
            Some("add") => BinaryOp::Add,
            Some("sub") => BinaryOp::Subtract,
            Some("and" | "nand") => BinaryOp::And,
            Some("or") => BinaryOp::Or,
            Some("xor") => BinaryOp::Xor,
            _ => return Ok(None),
        };
        let bits = self.fixed_bits(&place.ty)?;
        let integer: Type = Integer::with_bits(bits, true, self.abi).into();
        let operand = self.convert(operand.clone(), &integer)?;
        let (old, new) = self.exchange(place, |this, old| {
            if old.ty.pointee().is_some() && matches!(op, BinaryOp::Add | BinaryOp::Subtract) {
                return this.advance(
                    Value { ty: Type::char().pointer(), ..old },
                    operand,
                    op == BinaryOp::Subtract,
                    None,
                );
            }
            let result = fold::binary(op, this.convert(old, &integer)?.expr, operand.expr);
            Ok(Value { ty: integer, expr: if operation == Some("nand") { fold::not(result) } else { result } })
        })?;
        Ok(Some(if gives_old.is_some() { old } else { new }))
    }

    /// Returns the old value, and whether it was replaced, which `may_succeed` can forbid.
    pub fn compare_and_swap(
        &mut self,
        place: Lvalue,
        expected: &Value,
        desired: &Value,
        may_succeed: Expr,
    ) -> Result<(Value, Expr)> {
        let (expected, desired) =
            (self.convert(expected.clone(), &place.ty)?, self.convert(desired.clone(), &place.ty)?);
        self.emit(Instruction::AtomicBegin);
        let old = self.freeze(self.load(place.clone()));
        let succeeds = fold::and(may_succeed, fold::equal(old.expr.clone(), expected.expr));
        self.when(succeeds.clone(), |this| this.store(place, desired))?;
        self.emit(Instruction::AtomicEnd);
        Ok((old, succeeds))
    }

    /// A weak exchange may fail although the values are equal (C11 7.17.7.4).
    fn compare_exchange(&mut self, place: Lvalue, expected_at: &Value, desired: &Value, weak: &Value) -> Result<Value> {
        let may_succeed = match self.truth(weak.clone())? {
            Expr::Bool(false) => Expr::Bool(true),
            weak => fold::not(fold::and(weak, self.any_truth("a spurious failure of compare_exchange_weak")?)),
        };
        let expected = self.fetch(expected_at)?;
        let (old, succeeded) = self.compare_and_swap(place, &expected, desired, may_succeed)?;
        self.when(fold::not(succeeded.clone()), |this| this.store(this.dereference(expected_at.clone())?, old))?;
        Ok(Value::bool(succeeded))
    }
}
