//! Complex numbers (C11 annex G) and GNU C's vectors: arithmetic on values that have several parts.
//!
//! Such a value travels as its address. An operation reads all parts, and puts the result into an object of its own.

use cverify_model::Input;
use lang_c::ast::{BinaryOperator, UnaryOperator};

use crate::ir::{Expr, Initial, Storage};
use crate::lower::state::{Entry, InitialValues, Lvalue, Mode, Operand, Value};
use crate::lower::tree::is_comparison;
use crate::lower::types::{Integer, Kind, Type};
use crate::lower::{Lowering, Result, fold};

impl Lowering<'_> {
    pub fn lane(&self, whole: &Lvalue, index: u64) -> Lvalue {
        let ty = whole.ty.lanes().expect("it has lanes").0.clone().qualified(whole.ty.qualifiers);
        let address = fold::offset(whole.address.clone(), index * ty.bytes(self.abi).unwrap_or(0));
        Lvalue::new(ty, address)
    }

    /// The frozen parts, or the number itself if it has none.
    pub fn lanes(&mut self, value: Value) -> Result<Vec<Value>> {
        let value = self.freeze(value);
        let Some((_, count)) = value.ty.lanes() else { return Ok(vec![value]) };
        let whole = Lvalue::new(value.ty, value.expr);
        let read = |index| self.read(Operand::Lvalue(self.lane(&whole, index))).map(|part| self.freeze(part));
        (0..count).map(read).collect()
    }

    /// The value with these parts, and zeros after them.
    pub fn join_lanes(&mut self, ty: &Type, mut parts: Vec<Value>) -> Result<Value> {
        let (lane, count) = ty.lanes().expect("it has lanes");
        parts.resize(count as usize, self.int(0));
        let parts = parts.into_iter().map(|part| self.convert(part, lane)).collect::<Result<Vec<_>>>()?;
        if self.body.mode == Mode::Static {
            let bits = self.fixed_size(lane)? * 8;
            let entry = |(value, index)| (index * bits, Entry { value, bits, width: None, written: None });
            let entries = parts.into_iter().zip(0..).map(entry).collect();
            let object = self.new_object("".into(), ty, Storage::Static(Initial::Arbitrary));
            self.program
                .constants
                .insert(object, InitialValues { ty: ty.clone(), entries, ..InitialValues::default() });
            return Ok(Value { ty: ty.unqualified(), expr: Expr::Address(object) });
        }
        let whole = self.scratch_object(ty)?;
        parts.into_iter().zip(0..).try_for_each(|(part, index)| self.store(self.lane(&whole, index), part))?;
        Ok(self.load(whole))
    }

    pub fn imaginary_if(&mut self, is_imaginary: bool, value: Value) -> Result<Value> {
        if is_imaginary { self.join_lanes(&value.ty.clone().complex(), vec![self.int(0), value]) } else { Ok(value) }
    }

    /// The value of type `to` that has the same bytes.
    pub fn reinterpret(&mut self, value: Value, to: &Type) -> Result<Value> {
        if self.fixed_size(&value.ty)? != self.fixed_size(to)? {
            return Err(self.problem(format!("`{}` cannot be converted to `{to}`, which has another size", value.ty)));
        }
        if value.ty.is_aggregate() {
            return self.read(Operand::Lvalue(Lvalue::new(to.unqualified(), value.expr)));
        }
        let object = self.scratch_object(to)?;
        self.store(Lvalue::new(value.ty.clone(), object.address.clone()), value)?;
        Ok(self.load(object))
    }

    pub fn convert_lanes(&mut self, value: Value, to: &Type) -> Result<Value> {
        if value.ty.is_vector() || to.is_vector() {
            return self.reinterpret(value, to);
        }
        let mut parts = self.lanes(value)?;
        if to.lanes().is_some() { self.join_lanes(to, parts) } else { self.convert(parts.remove(0), to) }
    }

    /// Of a complex number, `~` is the conjugate.
    pub fn unary_on_lanes(&mut self, operator: &UnaryOperator, value: Value) -> Result<Value> {
        let ty = value.ty.clone();
        let is_conjugate = !ty.is_vector() && *operator == UnaryOperator::Complement;
        let operators = [&UnaryOperator::Plus, &UnaryOperator::Minus].into_iter().filter(|_| is_conjugate);
        let parts = self.lanes(value)?.into_iter().zip(operators.chain(std::iter::repeat(operator)));
        let parts = parts.map(|(part, operator)| self.unary_on(operator, part)).collect::<Result<_>>()?;
        self.join_lanes(&ty, parts)
    }

    /// A number stands for itself in every lane, and a comparison gives -1 where it is true.
    pub fn vector_binary(&mut self, operator: &BinaryOperator, left: Value, right: Value, ty: &Type) -> Result<Value> {
        let (lane, count) = ty.lanes().expect("it is a vector");
        let mut spread = |value: Value| {
            let value = self.convert(value.clone(), if value.ty.is_vector() { ty } else { lane })?;
            Ok(self.lanes(value)?.into_iter().cycle().take(count as usize))
        };
        let mut parts = Vec::new();
        for (left, right) in Iterator::zip(spread(left)?, spread(right)?) {
            let part = self.binary(operator, left, right)?;
            parts.push(if is_comparison(operator) { Value { expr: fold::negate(part.expr), ..part } } else { part });
        }
        let masks = Type::from(Integer::with_bits(self.fixed_bits(lane)?, true, self.abi)).vector(count);
        self.join_lanes(if is_comparison(operator) { &masks } else { ty }, parts)
    }

    /// `__builtin_shuffle`: each lane of the mask picks one of those of the sources, counted round.
    pub fn shuffle(&mut self, sources: &[Value], mask: &Value) -> Result<Value> {
        let mut all = Vec::new();
        for source in sources {
            all.extend(self.lanes(source.clone())?);
        }
        let mut parts = Vec::new();
        for index in self.lanes(mask.clone())? {
            let bits = self.fixed_bits(&index.ty)?;
            let index = fold::binary(crate::ir::BinaryOp::And, index.expr, fold::int(all.len() as u128 - 1, bits));
            let pick = |rest, (lane, position): (&Value, u128)| {
                fold::select(fold::equal(index.clone(), fold::int(position, bits)), lane.expr.clone(), rest)
            };
            parts.push(Value { expr: all.iter().zip(0..).skip(1).fold(all[0].expr.clone(), pick), ..all[0].clone() });
        }
        self.join_lanes(&sources[0].ty, parts)
    }

    fn frozen_binary(&mut self, operator: &BinaryOperator, left: &Value, right: &Value) -> Result<Value> {
        self.binary(operator, left.clone(), right.clone()).map(|result| self.freeze(result))
    }

    /// `a * b + c * d`, or the difference.
    fn products(&mut self, operator: BinaryOperator, [a, b, c, d]: [&Value; 4]) -> Result<Value> {
        let first = self.frozen_binary(&BinaryOperator::Multiply, a, b)?;
        let second = self.frozen_binary(&BinaryOperator::Multiply, c, d)?;
        self.frozen_binary(&operator, &first, &second)
    }

    /// A real operand is not made complex first, which keeps infinities and the signs of zeros.
    pub fn complex_binary(&mut self, operator: &BinaryOperator, left: Value, right: Value, ty: &Type) -> Result<Value> {
        use BinaryOperator::*;
        let Kind::Complex(part) = &ty.kind else { unreachable!("it is complex") };
        let refusal = self.bad_operands(&left.ty, &right.ty);
        let mut parts = |value: Value| {
            let value = self.convert(value.clone(), if value.ty.lanes().is_some() { ty } else { part })?;
            self.lanes(value)
        };
        let (mut left, mut right) = (parts(left)?, parts(right)?);
        if matches!(operator, Equals | NotEquals) || (*operator == Divide && right.len() == 2) {
            left.resize(2, self.int(0));
            right.resize(2, self.int(0));
        }
        let parts = match (operator, &left[..], &right[..]) {
            (Equals | NotEquals, [a, b], [c, d]) => {
                let (real, imaginary) = (self.frozen_binary(operator, a, c)?, self.frozen_binary(operator, b, d)?);
                return self.binary(if *operator == Equals { &BitwiseAnd } else { &BitwiseOr }, real, imaginary);
            }
            (Plus | Minus, [a, b], [c, d]) => {
                [self.frozen_binary(operator, a, c)?, self.frozen_binary(operator, b, d)?]
            }
            (Plus | Minus, [a, b], [c]) | (Plus, [a], [c, b]) => [self.frozen_binary(operator, a, c)?, b.clone()],
            (Minus, [a], [c, d]) => {
                [self.frozen_binary(operator, a, c)?, self.unary_on(&UnaryOperator::Minus, d.clone())?]
            }
            (Multiply | Divide, [a, b], [c]) | (Multiply, [c], [a, b]) => {
                [self.frozen_binary(operator, a, c)?, self.frozen_binary(operator, b, c)?]
            }
            (Multiply, [a, b], [c, d]) => {
                let parts = [self.products(Minus, [a, c, b, d])?, self.products(Plus, [a, d, b, c])?];
                return self.recovered(ty, parts, "a product of complex numbers with infinite parts");
            }
            // Each compiler scales the operands in its own way.
            (Divide, ..) if self.body.mode == Mode::Static => {
                return Ok(self.unsupported("a constant complex quotient", ty.clone()));
            }
            (Divide, ..) => return self.guessed_parts(ty, "a quotient of complex numbers"),
            _ => return Err(refusal),
        };
        self.join_lanes(ty, parts.into())
    }

    fn guessed_parts(&mut self, ty: &Type, what: &str) -> Result<Value> {
        let part = ty.lanes().expect("it is complex").0;
        let parts =
            (0..2).map(|_| self.arbitrary(part.clone(), &format!("{}{what}", Input::GUESS))).collect::<Result<_>>()?;
        self.join_lanes(ty, parts)
    }

    /// Where the formula gives two NaNs, the compiler's library may find an infinity instead.
    fn recovered(&mut self, ty: &Type, parts: [Value; 2], what: &str) -> Result<Value> {
        let result = self.join_lanes(ty, parts.to_vec())?;
        if parts[0].ty.float().is_none() || self.body.mode != Mode::Run {
            return Ok(result);
        }
        let [real, imaginary] = parts.map(|part| self.is_nan(&part));
        self.when(fold::and(real, imaginary), |this| {
            let guess = this.guessed_parts(ty, what)?;
            this.store(Lvalue::new(ty.clone(), result.expr.clone()), guess)
        })?;
        Ok(result)
    }
}
