//! gcc's builtins, and the markers that the token rewrite leaves.

use lang_c::ast::Expression;
use lang_c::span::Node;

use crate::ir::{BinaryOp, Expr, FaultKind, Instruction, Lifetime, Scalar, Terminator};
use crate::lower::state::{Lvalue, Mode, Operand, Value};
use crate::lower::tree::identifier;
use crate::lower::types::{Integer, Kind, Rank, Type};
use crate::lower::{Lowering, Result, fold};
use crate::syntax::marker;
use crate::target::Target;

/// As gcc's `typeclass.h` numbers them, for a value that has been promoted.
fn type_class(ty: &Type) -> i32 {
    match &ty.kind {
        Kind::Void => 0,
        Kind::Integer(_) | Kind::Enum(_) => 1,
        Kind::Pointer(_) | Kind::Array(..) | Kind::Function(_) => 5,
        Kind::Float(_) | Kind::Decimal(_) => 8,
        Kind::Complex(_) => 9,
        Kind::Record(record) => 12 + i32::from(record.is_union),
        Kind::Vector(..) => -1,
    }
}

/// Splits the `l` or `ll` off a builtin's name.
fn sized(name: &str) -> (&str, Rank) {
    match (name.strip_suffix("ll"), name.strip_suffix('l')) {
        (Some(stem), _) if !stem.ends_with("mu") => (stem, Rank::LongLong),
        (_, Some(stem)) if !stem.ends_with("mu") => (stem, Rank::Long),
        _ => (name, Rank::Int),
    }
}

/// The result of a library function that gcc knows without a declaration, if it is not `int`.
pub fn library_result(name: &str, abi: Target) -> Option<Type> {
    Some(match name {
        "strlen" | "strnlen" | "strspn" | "strcspn" | "fwrite" => Type::word(false, abi),
        "malloc" | "calloc" | "realloc" | "aligned_alloc" | "memcpy" | "mempcpy" | "memmove" | "memset" | "memchr" => {
            Type::void().pointer()
        }
        "strcpy" | "strncpy" | "stpcpy" | "stpncpy" | "strcat" | "strncat" | "strchr" | "strrchr" | "strstr"
        | "strpbrk" | "strdup" | "strndup" | "index" | "rindex" => Type::char().pointer(),
        "labs" => Integer { rank: Rank::Long, signed: true }.into(),
        "llabs" => Integer { rank: Rank::LongLong, signed: true }.into(),
        "imaxabs" => Integer::with_bits(64, true, abi).into(),
        "abort" | "exit" | "_exit" | "_Exit" | "free" | "bzero" | "bcopy" => Type::void(),
        _ => return super::math::result_of(name),
    })
}

fn bit(value: &Expr, index: u32, bits: u32) -> Expr {
    fold::not(fold::equal(fold::binary(BinaryOp::And, value.clone(), fold::int(1 << index, bits)), fold::int(0, bits)))
}

/// The first `result` whose bit is set.
fn first_set(value: &Expr, bits: u32, order: impl DoubleEndedIterator<Item = (u32, u32)>, none: u32) -> Expr {
    let number = |number: u32| fold::int(number.into(), 32);
    order.rev().fold(number(none), |rest, (index, result)| fold::select(bit(value, index, bits), number(result), rest))
}

fn population(value: &Expr, bits: u32) -> Expr {
    let ones = (0..bits).map(|index| fold::from_truth(bit(value, index, bits), 32));
    ones.fold(fold::int(0, 32), |sum, one| fold::binary(BinaryOp::Add, sum, one))
}

fn swap_bytes(value: &Expr, bits: u32) -> Expr {
    let moved = (0..bits).step_by(8).map(|from| {
        let low = fold::binary(BinaryOp::ShiftRight { signed: false }, value.clone(), fold::int(from.into(), bits));
        let byte = fold::binary(BinaryOp::And, low, fold::int(0xff, bits));
        fold::binary(BinaryOp::ShiftLeft, byte, fold::int((bits - 8 - from).into(), bits))
    });
    moved.fold(fold::int(0, bits), |all, byte| fold::binary(BinaryOp::Or, all, byte))
}

impl<'a> Lowering<'a> {
    pub fn trap(&mut self, message: &str) {
        self.fault(FaultKind::Assert, Expr::Bool(true), message, false);
        self.diverge(Terminator::ExitProgram);
    }

    /// The calls whose arguments are not just values.
    pub fn special_form(&mut self, name: &'a str, arguments: &'a [Node<Expression>]) -> Result<Option<Operand>> {
        let label = arguments.first().and_then(identifier);
        let value = match (name, arguments, label) {
            ("__builtin_choose_expr", [condition, then, otherwise], _) => {
                let chosen = if self.constant(condition)? != 0 { then } else { otherwise };
                return self.operand(chosen).map(Some);
            }
            (marker::LOCAL, [_, local], Some(function)) => {
                return self
                    .named_local(function, identifier(local).unwrap_or_default())
                    .map(|place| Some(Operand::Lvalue(place)));
            }
            (marker::ALIGNOF | marker::PREFERRED_ALIGNOF, [operand], _) => {
                let alignment =
                    self.unevaluated(|this| this.alignment_of(operand, name == marker::PREFERRED_ALIGNOF))?;
                self.size_value(alignment)
            }
            (marker::LABEL_ADDRESS, _, Some(label)) => self.label_address(label),
            (marker::COMPUTED_GOTO, [address], _) => self.computed_goto(address).map(|()| Value::void())?,
            (marker::ASM, ..) => self.assembly(arguments).map(|()| Value::void())?,
            ("__builtin_types_compatible_p", [left, right], _) => {
                let (left, right) =
                    self.unevaluated(|this| Ok((this.sizeof_operand(left)?, this.sizeof_operand(right)?)))?;
                self.int(left.is_compatible(&right).into())
            }
            ("__builtin_classify_type", [operand], _) => {
                let ty = self.unevaluated(|this| this.value(operand))?.ty;
                self.int(type_class(&ty))
            }
            ("__builtin_constant_p", [operand], _) => {
                let is_string = matches!(operand.node, Expression::StringLiteral(_));
                let (value, code) = self.aside(Mode::Unevaluated, |this| this.value(operand))?;
                let mut instructions = code.iter().flat_map(|block| &block.instructions);
                let is_idle = instructions.all(|(instruction, _)| matches!(instruction, Instruction::Statement));
                self.int((is_string || (is_idle && fold::constant(&value.expr).is_some())).into())
            }
            ("__builtin_strlen", [Node { node: Expression::StringLiteral(parts), .. }], _)
                if self.string_element(&parts.node).bytes(self.abi) == Some(1) =>
            {
                let length = self.string_units(&parts.node).iter().take_while(|unit| **unit != 0).count();
                self.size_value(length as u64)
            }
            // "Not known" is always a right answer.
            ("__builtin_object_size" | "__builtin_dynamic_object_size", [_, kind], _) => {
                let at_most = self.constant(kind)? & 2 == 0;
                self.size_value(if at_most { u64::MAX } else { 0 })
            }
            ("__builtin_va_start", [list, ..], _) => {
                let pointer =
                    self.body.variadic_pointer.clone().ok_or_else(|| self.problem("this function is not variadic"))?;
                let list = self.place(list)?;
                self.store(list, Value::pointer(pointer)).map(|()| Value::void())?
            }
            ("__builtin_convertvector", [vector, ty], _) => {
                let (vector, ty) = (self.value(vector)?, self.sizeof_operand(ty)?);
                if !vector.ty.is_vector() || !ty.is_vector() {
                    return Err(self.problem("`__builtin_convertvector` takes a vector and a vector type"));
                }
                self.lanes(vector).and_then(|parts| self.join_lanes(&ty, parts))?
            }
            ("__builtin_va_copy", [to, from], _) => self.assign(to, from, false)?,
            _ if name.starts_with("__CPROVER_") => {
                return Ok(self.cbmc_primitive(&name["__CPROVER_".len()..], arguments)?.map(Operand::Value));
            }
            _ => {
                let primitive =
                    name.strip_prefix("__cverify_").map(|name| self.primitive(name, arguments)).transpose()?;
                return Ok(primitive.flatten().map(Operand::Value));
            }
        };
        Ok(Some(Operand::Value(value)))
    }

    /// Of the operand of `sizeof`. For an expression, gcc's two spellings agree and ask the declaration.
    fn alignment_of(&mut self, sizeof: &'a Node<Expression>, is_preferred: bool) -> Result<u64> {
        let Expression::SizeOfVal(operand) = &sizeof.node else {
            let ty = self.sizeof_operand(sizeof)?;
            return Ok(if is_preferred { ty.preferred_align(self.abi) } else { ty.align(self.abi) });
        };
        Ok(match self.operand(&operand.node.0)? {
            Operand::Lvalue(Lvalue { alignment: Some(alignment), .. }) => alignment,
            other => other.ty().preferred_align(self.abi),
        })
    }

    /// A builtin of evaluated arguments that the program does not define. `prefixed` says that `__builtin_` came before `name`.
    pub fn builtin(&mut self, name: &str, prefixed: bool, arguments: &[Value]) -> Result<Option<Value>> {
        if let ("alloca", [bytes]) = (name, arguments) {
            let bytes = self.convert(bytes.clone(), &Type::word(false, self.abi))?.expr;
            return Ok(Some(Value::pointer(self.allocate(bytes, false, Lifetime::Stack))));
        }
        if !prefixed {
            return self.atomic_builtin(name, arguments);
        }
        if let Some(result) = self.math_builtin(name, arguments)? {
            return Ok(Some(result));
        }
        Ok(Some(match (name, arguments) {
            ("expect" | "expect_with_probability", [value, ..]) => {
                self.convert(value.clone(), &Integer { rank: Rank::Long, signed: true }.into())?
            }
            ("assume_aligned", [pointer, ..]) => self.convert(pointer.clone(), &Type::void().pointer())?,
            ("va_end" | "prefetch" | "ia32_pause" | "assume" | "__clear_cache" | "avr_delay_cycles", _) => {
                Value::void()
            }
            ("trap", []) => {
                self.trap("__builtin_trap is called");
                Value::void()
            }
            // `BUG` is a trap, which only this tells from that of `WARN`.
            ("unreachable", []) if self.kernel.is_some() => self.call_library("__cverify_bug", Vec::new())?,
            ("return_address" | "frame_address", [_]) if self.kernel.is_some() => {
                self.arbitrary(Type::word(false, self.abi), name)?
            }
            ("unreachable", []) => self.unsupported("what happens at `__builtin_unreachable`", Type::void()),
            ("frame_address", [_]) => self.unsupported("where the stack lies", Type::void().pointer()),
            ("return_address", [_]) => {
                self.arbitrary(Type::void().pointer(), &format!("{}__builtin_{name}", cverify_model::Input::GUESS))?
            }
            (_, [operand]) => return self.bit_builtin(name, operand),
            (_, [left, right, result]) => return self.overflow_builtin(name, left, right, result),
            _ => return Ok(None),
        }))
    }

    fn bit_builtin(&mut self, name: &str, operand: &Value) -> Result<Option<Value>> {
        let (stem, integer) = match (name.strip_prefix("bswap"), sized(name)) {
            (Some(bits @ ("16" | "32" | "64" | "128")), _) => {
                ("bswap", Integer::with_bits(bits.parse().unwrap_or(0), false, self.abi))
            }
            (_, (stem @ ("clz" | "ctz" | "ffs" | "clrsb" | "popcount" | "parity"), rank)) => {
                (stem, Integer { rank, signed: false })
            }
            _ => return Ok(None),
        };
        let (operand, bits) = (self.convert(operand.clone(), &integer.into())?, integer.bits(self.abi));
        let value = self.freeze(operand).expr;
        if matches!(stem, "clz" | "ctz") && fold::constant(&value).is_none_or(|known| known == 0) {
            let what = format!("`__builtin_{name}` of zero, which is undefined,");
            self.when(fold::equal(value.clone(), fold::int(0, bits)), |this| this.unsupported(&what, Type::void()));
        }
        let expr = match stem {
            "bswap" => return Ok(Some(Value { ty: integer.into(), expr: swap_bytes(&value, bits) })),
            "clz" => first_set(&value, bits, (0..bits).map(|count| (bits - 1 - count, count)), bits),
            "clrsb" => {
                let signs = fold::binary(
                    BinaryOp::ShiftRight { signed: true },
                    value.clone(),
                    fold::int(u128::from(bits) - 1, bits),
                );
                first_set(
                    &fold::binary(BinaryOp::Xor, value, signs),
                    bits,
                    (0..bits - 1).map(|count| (bits - 2 - count, count)),
                    bits - 1,
                )
            }
            "ctz" => first_set(&value, bits, (0..bits).map(|index| (index, index)), bits),
            "ffs" => first_set(&value, bits, (0..bits).map(|index| (index, index + 1)), 0),
            "popcount" => population(&value, bits),
            _ => fold::binary(BinaryOp::And, population(&value, bits), fold::int(1, 32)),
        };
        Ok(Some(Value { ty: Type::int(), expr: fold::resize(expr, 32, self.abi.int_bits(), false) }))
    }

    /// `add_overflow`, `umull_overflow`, `sub_overflow_p` and their kin: the exact result, and whether it fits.
    fn overflow_builtin(&mut self, name: &str, left: &Value, right: &Value, result: &Value) -> Result<Option<Value>> {
        let Some((stem, suffix @ ("" | "_p"))) = name.split_once("_overflow") else { return Ok(None) };
        let (stem, rank) = sized(stem);
        let (sign, operation) = stem.split_at(stem.len().saturating_sub(3));
        let op = match operation {
            "add" => BinaryOp::Add,
            "sub" => BinaryOp::Subtract,
            "mul" => BinaryOp::Multiply,
            _ => return Ok(None),
        };
        let target = if suffix.is_empty() { Some(self.dereference(result.clone())?) } else { None };
        let narrow = self.require_integer(target.as_ref().map_or(&result.ty, |target| &target.ty))?;
        let mut operand = |given: &Value| -> Result<_> {
            let integer =
                if sign.is_empty() { self.require_integer(&given.ty)? } else { Integer { rank, signed: sign == "s" } };
            Ok((self.convert(given.clone(), &integer.into())?.expr, integer.bits(self.abi), integer.signed))
        };
        let (operands, bits) = ([operand(left)?, operand(right)?], narrow.bits(self.abi));
        let widest = operands.iter().map(|operand| operand.1).fold(bits, u32::max);
        if widest > 64 {
            return Ok(Some(self.unsupported("an overflow builtin on 128 bits", Type::int())));
        }
        let wide = if op == BinaryOp::Multiply { 2 * widest } else { widest + 2 };
        let [left, right] = operands.map(|(expr, bits, signed)| fold::resize(expr, bits, wide, signed));
        let exact = self.freeze_expr(fold::binary(op, left, right), Scalar::Int(wide));
        let wrapped = fold::resize(exact.clone(), wide, bits, false);
        let fits = fold::equal(fold::resize(wrapped.clone(), bits, wide, narrow.signed), exact);
        if let Some(target) = target {
            self.store(target, Value { ty: Kind::Integer(narrow).into(), expr: wrapped })?;
        }
        Ok(Some(Value::bool(fold::not(fits))))
    }
}
