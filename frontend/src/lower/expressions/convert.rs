//! Conversions (C11 6.3), and moving values to and from memory.

use cverify_model::Order;
use lang_c::ast::BinaryOperator;

use super::floats::DECIMAL;
use crate::environment::Test;
use crate::ir::{Atomicity, BinaryOp, Expr, FaultKind, Instruction, MemoryRef, Scalar};
use crate::lower::kernel::usage;
use crate::lower::state::{Lvalue, Mode, Provenance, Value};
use crate::lower::types::{Field, Float, Integer, Kind, Rank, Type};
use crate::lower::{Lowering, Result, fold};

impl Lowering<'_> {
    fn needed_alignment(&self, place: &Lvalue) -> u64 {
        // On x86 the kernel relies on misaligned accesses.
        let is_users = self.provenance() == Provenance::User && self.kernel.is_none();
        if is_users && place.bit_field.is_none() {
            place.aligned_to.min(place.ty.unqualified().align(self.abi))
        } else {
            1
        }
    }

    /// Checks the alignment of a struct that is read or written whole, since a copy is only of bytes.
    pub fn accessed_whole(&mut self, mut place: Lvalue) -> Lvalue {
        if matches!(place.ty.kind, Kind::Record(_))
            && self.options.checks_memory
            && self.body.mode == Mode::Run
            && let alignment @ 2.. = self.needed_alignment(&place)
        {
            place = self.freeze_place(place);
            self.emit(Instruction::Aligned { address: place.address.clone(), alignment });
        }
        place
    }

    /// Whether it is a volatile access that neither an interrupt nor a signal can cut in two.
    fn is_indivisible(&self, place: &Lvalue, scalar: Scalar) -> bool {
        let bits = if let Scalar::Int(bits) = scalar { bits } else { self.pointer_bits() };
        let is_aligned = place.alignment.is_none_or(|alignment| alignment * 8 >= bits.into());
        let is_word = self.options.has_one_core() && bits <= self.abi.word_bits() && is_aligned;
        let is_flag = place.ty.is_signal_safe && self.handles_signals;
        place.ty.qualifiers.volatile && place.bit_field.is_none() && (is_word || is_flag)
    }

    fn scalar_place(&self, place: Lvalue, scalar: Scalar) -> MemoryRef {
        // To the kernel a volatile access is a marked one, and its own objects have locks that the environment leaves out.
        let (provenance, qualifiers) = (self.provenance(), place.ty.qualifiers);
        let is_marked = match provenance {
            Provenance::User => self.files.has_kernel_headers() && qualifiers.volatile,
            Provenance::Library(file) => self.library.is_kernel_model(file) && qualifiers.volatile,
            Provenance::Generated => false,
        };
        let is_kernels =
            self.files.has_kernel_headers() && provenance == Provenance::Generated && place.member.is_some();
        let atomicity = match () {
            () if self.body.intended_races > 0 && !qualifiers.atomic => Atomicity::Intended,
            () if is_marked && !qualifiers.atomic => Atomicity::Ordered(Order::Unknown.into()),
            () if is_kernels || (qualifiers.atomic && self.files.has_kernel_headers()) => Atomicity::Guarded,
            () if qualifiers.atomic || self.is_indivisible(&place, scalar) => {
                Atomicity::Ordered(Order::Sequential.into())
            }
            () => Atomicity::Plain,
        };
        let alignment = self.needed_alignment(&place);
        MemoryRef {
            address: place.address,
            scalar: place.bit_field.map_or(scalar, |(_, width)| Scalar::Int(width)),
            bit_offset: place.bit_field.map_or(0, |(offset, _)| offset),
            location: place.location,
            volatile: place.ty.qualifiers.volatile,
            alignment,
            atomicity: place.order.unwrap_or(atomicity),
            notation: place.ty.notation(self.abi),
            member: place.member,
            record: place.record,
        }
    }

    /// The value of an lvalue (C11 6.3.2.1).
    pub fn load(&self, place: Lvalue) -> Value {
        let Some(scalar) = place.ty.scalar(self.abi) else {
            return Value { ty: place.ty.clone().decayed().unqualified(), expr: place.address };
        };
        let (ty, bit_field) = (place.ty.unqualified(), place.bit_field);
        let expr = Expr::Load(Box::new(self.scalar_place(place, scalar)));
        match bit_field {
            Some((_, width)) => self.widen_bit_field(expr, width, ty),
            None => Value { ty, expr },
        }
    }

    /// A bit-field whose values all fit in an `int` acts as one (C11 6.3.1.1).
    fn widen_bit_field(&self, field: Expr, width: u32, declared: Type) -> Value {
        let signed = declared.is_signed();
        let own = declared.integer().unwrap_or(Integer::INT);
        let integer = match width.cmp(&self.abi.int_bits()) {
            _ if matches!(own.rank, Rank::Precise(_)) => own,
            std::cmp::Ordering::Less => Integer::INT,
            std::cmp::Ordering::Equal => Integer { signed, ..Integer::INT },
            std::cmp::Ordering::Greater => own,
        };
        let bits = integer.bits(self.abi);
        let precision = (self.abi.int_bits() + 1..bits).contains(&width).then_some(width);
        Value { ty: Type { precision, ..integer.into() }, expr: fold::resize(field, width, bits, signed) }
    }

    /// What reading `place` gives after `stored`, which has its type, is written there.
    pub fn as_stored(&self, place: &Lvalue, stored: Value) -> Value {
        match (place.bit_field, place.ty.scalar(self.abi)) {
            (Some((_, width)), Some(Scalar::Int(bits))) => {
                self.widen_bit_field(fold::resize(stored.expr, bits, width, false), width, stored.ty)
            }
            _ => stored,
        }
    }

    pub fn store(&mut self, place: Lvalue, value: Value) -> Result<()> {
        let value = self.convert(value, &place.ty)?;
        if let Some(effect) = place.on_write {
            return self.write_register(Lvalue { on_write: None, ..place }, effect, value);
        }
        self.note_store(&place.address, usage::member(&place.record, &place.member), &value);
        let value = value.expr;
        let instruction = match (place.ty.scalar(self.abi), place.bit_field) {
            (Some(scalar @ Scalar::Int(bits)), Some((_, width))) => {
                Instruction::Store(self.scalar_place(place, scalar), fold::resize(value, bits, width, false))
            }
            (Some(scalar), _) => Instruction::Store(self.scalar_place(place, scalar), value),
            (None, _) if place.ty.qualifiers.atomic && place.ty.is_aggregate() => {
                return self.store_atomically(place.clone(), Value { ty: place.ty, expr: value });
            }
            (None, _) if place.ty.is_aggregate() && !matches!(place.ty.kind, Kind::Array(..)) => Instruction::Copy {
                disjoint: false,
                bytes: self.size_of(&place.ty)?,
                to: self.accessed_whole(place).address,
                from: value,
            },
            (None, _) => return Err(self.problem(format!("`{}` cannot be assigned to", place.ty))),
        };
        self.emit(instruction);
        Ok(())
    }

    pub fn require_integer(&self, ty: &Type) -> Result<Integer> {
        ty.integer().ok_or_else(|| self.problem(format!("this must be an integer, not `{ty}`")))
    }

    /// Whether a scalar is not zero, as a `Bool`.
    pub fn truth(&mut self, value: Value) -> Result<Expr> {
        let zero = match (&value.ty.kind, value.ty.integer()) {
            (_, Some(integer)) => fold::int(0, integer.bits(self.abi)),
            (Kind::Pointer(_), _) if matches!(value.expr, Expr::Address(_) | Expr::Function(_)) => {
                return Ok(Expr::Bool(true));
            }
            (Kind::Pointer(_), _) => {
                self.note_test(&value.expr, Test::Null);
                Expr::Null
            }
            (Kind::Float(_) | Kind::Complex(_) | Kind::Decimal(_), _) => {
                let differs = self.binary(&BinaryOperator::NotEquals, value, self.int(0))?;
                return self.truth(differs);
            }
            _ => return Err(self.problem(format!("`{}` cannot be used as a condition", value.ty))),
        };
        Ok(fold::not(fold::equal(value.expr, zero)))
    }

    pub fn promote(&mut self, value: Value) -> Result<Value> {
        match value.ty.integer() {
            Some(integer) => self.convert(value, &integer.promoted(self.abi).into()),
            None => Ok(value),
        }
    }

    /// The default argument promotions (C11 6.5.2.2).
    pub fn promote_argument(&mut self, value: Value) -> Result<Value> {
        match value.ty.kind {
            Kind::Float(Float::Single) => self.convert(value, &Kind::Float(Float::Double).into()),
            _ => self.promote(value),
        }
    }

    /// The type of the usual arithmetic conversions, if both are arithmetic.
    pub fn arithmetic_type(&self, left: &Type, right: &Type) -> Option<Type> {
        let is_arithmetic = |ty: &Type| ty.integer().is_some() || ty.float().is_some() || ty.lanes().is_some();
        Some(match (&left.kind, &right.kind) {
            (decimal @ Kind::Decimal(_), _) | (_, decimal @ Kind::Decimal(_)) => decimal.clone().into(),
            _ if !is_arithmetic(left) || !is_arithmetic(right) => return None,
            (vector @ Kind::Vector(..), _) | (_, vector @ Kind::Vector(..)) => vector.clone().into(),
            (Kind::Complex(one), Kind::Complex(two)) if one.is_compatible(two) => left.unqualified(),
            (Kind::Complex(one), Kind::Complex(two)) => self.arithmetic_type(one, two)?.complex(),
            (Kind::Complex(part), _) => self.arithmetic_type(part, right)?.complex(),
            (_, Kind::Complex(part)) => self.arithmetic_type(left, part)?.complex(),
            (Kind::Float(one), Kind::Float(two)) => Kind::Float(*one.max(two)).into(),
            (Kind::Float(float), _) | (_, Kind::Float(float)) => Kind::Float(*float).into(),
            _ => left.integer()?.common(right.integer()?, self.abi).into(),
        })
    }

    /// A conversion that the program does not spell out, perhaps for a bit-field of that `width`.
    pub fn convert_implicitly(&mut self, mut value: Value, to: &Type, width: Option<u32>) -> Result<Value> {
        let is_checked = self.options.checks_conversions && self.checks_arithmetic() && !to.is_bool();
        if let Some((from, target)) = value.ty.integer().zip(to.integer()).filter(|_| is_checked) {
            let (own, bits) = (from.bits(self.abi), width.unwrap_or(target.bits(self.abi)));
            if (from.signed && !target.signed) || bits - u32::from(target.signed) < own - u32::from(from.signed) {
                value = self.freeze(value);
                let wide = own.max(bits);
                let converted = fold::resize(value.expr.clone(), own, bits, from.signed);
                let (before, after) = (
                    fold::resize(value.expr.clone(), own, wide, from.signed),
                    fold::resize(converted, bits, wide, target.signed),
                );
                let is_high = fold::binary(BinaryOp::Less { signed: true }, before.clone(), fold::int(0, wide));
                let flips = fold::and(Expr::Bool(from.signed != target.signed), is_high);
                let changes = fold::not(fold::and(fold::equal(before, after), fold::not(flips)));
                let message = format!("the implicit conversion from `{}` to `{to}` changes the value", value.ty);
                self.fault(FaultKind::Conversion, changes, &message, false);
            }
        }
        self.convert(value, to)
    }

    /// As a cast does. Like older compilers, it lets pointers and integers mix without one.
    pub fn convert(&mut self, value: Value, to: &Type) -> Result<Value> {
        let (abi, word) = (self.abi, self.pointer_bits());
        let expr = match (&value.ty.kind, value.ty.integer(), &to.kind, to.integer()) {
            (.., Kind::Void, _) => {
                self.discard(value);
                return Ok(Value::void());
            }
            _ if to.is_bool() && !value.ty.is_bool() => fold::from_truth(self.truth(value)?, 8),
            (_, Some(from), _, Some(to)) => fold::resize(value.expr, from.bits(abi), to.bits(abi), from.signed),
            (_, Some(from), Kind::Pointer(_), _) => {
                fold::to_pointer(fold::resize(value.expr, from.bits(abi), word, from.signed))
            }
            // gcc extends a pointer with its sign.
            (Kind::Pointer(_), _, _, Some(to)) => {
                fold::resize(fold::to_integer(value.expr, word), word, to.bits(abi), true)
            }
            (Kind::Pointer(_), _, Kind::Pointer(_), _) => {
                self.note_conversion(&value, to);
                value.expr
            }
            // Each unit has its own copy of a struct that they share.
            (Kind::Record(from), _, Kind::Record(target), _)
                if from.name == target.name && value.ty.bytes(abi) == to.bytes(abi) =>
            {
                value.expr
            }
            (.., Kind::Record(target), _) if target.is_union => return self.wrap_in_union(value, to, target.fields()),
            _ if value.ty.is_compatible(to) && self.arithmetic_type(to, to).is_some() => value.expr,
            (Kind::Decimal(_), ..) | (.., Kind::Decimal(_), _) => {
                return Ok(self.unsupported(DECIMAL, to.unqualified()));
            }
            _ if value.ty.lanes().or(to.lanes()).is_some() => return self.convert_lanes(value, to),
            _ if self.arithmetic_type(&value.ty, to).is_some() => return self.convert_float(value, to),
            _ => return Err(self.problem(format!("`{}` cannot be converted to `{to}`", value.ty))),
        };
        Ok(Value { ty: to.unqualified(), expr })
    }

    /// GNU C's cast to a union, which is also how a transparent union is passed.
    fn wrap_in_union(&mut self, value: Value, union: &Type, fields: &[Field]) -> Result<Value> {
        let fits = |ty: &Type| ty.is_compatible(&value.ty);
        let is_null = fold::constant(&value.expr) == Some(0);
        let may_point = |ty: &Type| ty.pointee().is_some() && (value.ty.pointee().is_some() || is_null);
        let types = fields.iter().map(|field| &field.ty);
        let Some(member) = types.clone().find(|ty| fits(ty)).or_else(|| types.clone().find(|ty| may_point(ty))) else {
            return Err(self.problem(format!("`{}` cannot be converted to `{union}`", value.ty)));
        };
        let object = self.scratch_object(union)?;
        self.store(Lvalue::new(member.unqualified(), object.address.clone()), value)?;
        Ok(self.load(object))
    }
}
