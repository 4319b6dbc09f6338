//! Expressions (C11 6.5): names, members, subscripts, and the choice among the other kinds.

use cverify_model::FaultKind;
use lang_c::ast::{
    BinaryOperator, CompoundLiteral, Expression, GenericAssociation, GenericSelection, MemberExpression,
    MemberOperator, OffsetMember, OffsetOfExpression, SpecifierQualifier, UnaryOperator,
};
use lang_c::span::Node;

use crate::ir::{BinaryOp, Expr, Initial, Instruction, RESERVED, Storage};
use crate::lower::declarations::records::shared_location;
use crate::lower::state::{Binding, Lvalue, Mode, Operand, Provenance, Source, Value};
use crate::lower::tree::{called_name, identifier, typeof_marker};
use crate::lower::types::{Kind, Length, Type};
use crate::lower::{Lowering, Result, fold, text};
use crate::syntax::literal::terminated;
use crate::syntax::marker;

/// As in `READ_ONCE`, which accesses the member all the same.
fn is_recast_address(expression: &Expression) -> bool {
    let Expression::Cast(cast) = expression else { return false };
    matches!(&cast.node.expression.node, Expression::UnaryOperator(it) if it.node.operator.node == UnaryOperator::Address)
}

/// Such an address must stay a constant, as in a handwritten `offsetof`.
fn is_from_number(address: &Expr) -> bool {
    match address {
        Expr::Offset(base, _) | Expr::Index { base, .. } => is_from_number(base),
        _ => matches!(address, Expr::Null | Expr::ToPointer(_)),
    }
}

/// The marker and the operand, if this cast stands for `__real__` or `__imag__`.
fn complex_part(expression: &Node<Expression>) -> Option<(&str, &Node<Expression>)> {
    let Expression::Cast(cast) = &expression.node else { return None };
    let SpecifierQualifier::TypeSpecifier(specifier) = &cast.node.type_name.node.specifiers.first()?.node else {
        return None;
    };
    let part = typeof_marker(&specifier.node).filter(|name| [marker::REAL, marker::IMAGINARY].contains(name))?;
    Some((part, &cast.node.expression))
}

impl<'a> Lowering<'a> {
    pub fn operand(&mut self, expression: &'a Node<Expression>) -> Result<Operand> {
        let operand = self.at(expression.span.start, |this| match &expression.node {
            Expression::Identifier(name) => this.name(&name.node.name),
            Expression::StringLiteral(parts) => Ok(Operand::Lvalue(this.string_literal(&parts.node))),
            Expression::GenericSelection(selection) => this.generic_selection(&selection.node),
            Expression::Member(member) => this.member_expression(&member.node).map(Operand::Lvalue),
            Expression::Call(call) => this.call_expression(&call.node),
            Expression::CompoundLiteral(literal) => this.compound_literal(&literal.node).map(Operand::Lvalue),
            Expression::UnaryOperator(unary) if unary.node.operator.node == UnaryOperator::Indirection => {
                if let Some((part, whole)) = complex_part(&unary.node.operand) {
                    return this.part_of(whole, part == marker::REAL);
                }
                let pointer = this.operand(&unary.node.operand)?;
                let mut place = this.pointee(pointer)?;
                if this.kernel.is_some() && is_recast_address(&unary.node.operand.node) {
                    (place.record, place.member) = std::mem::take(&mut this.body.addressed_member);
                }
                Ok(Operand::Lvalue(place))
            }
            Expression::BinaryOperator(binary) if binary.node.operator.node == BinaryOperator::Index => {
                this.subscript(&binary.node.lhs, &binary.node.rhs).map(Operand::Lvalue)
            }
            _ => this.rvalue(expression).map(Operand::Value),
        })?;
        match operand {
            Operand::Lvalue(place) if self.abi.is_bare => self.processor_register(place).map(Operand::Lvalue),
            other => Ok(other),
        }
    }

    /// The expressions that never designate an object.
    fn rvalue(&mut self, expression: &'a Node<Expression>) -> Result<Value> {
        match &expression.node {
            Expression::Constant(constant) => self.literal(&constant.node),
            Expression::UnaryOperator(unary) => self.unary(&unary.node),
            Expression::BinaryOperator(binary) => self.binary_expression(&binary.node),
            Expression::Conditional(conditional) => self.conditional(&conditional.node),
            Expression::Cast(cast) => {
                let ty = self.type_name(&cast.node.type_name)?;
                if ty.is_void() {
                    return self.effect(&cast.node.expression).map(|()| Value::void());
                }
                let value = self.value(&cast.node.expression)?;
                self.convert(value, &ty)
            }
            Expression::Comma(parts) => {
                let (last, others) = parts.split_last().expect("a comma has operands");
                others.iter().try_for_each(|part| self.sequenced(|this| this.effect(part)))?;
                self.value(last)
            }
            Expression::OffsetOf(offset) => self.offset_of(&offset.node),
            Expression::VaArg(next) => self.variadic_argument(&next.node),
            Expression::Statement(statement) => self.statement_expression(statement),
            _ => {
                let ty = self.sizeof_operand(expression)?;
                Ok(Value { expr: self.size_of(&ty)?, ty: Type::word(false, self.abi) })
            }
        }
    }

    /// The type that `sizeof` is applied to.
    pub fn sizeof_operand(&mut self, sizeof: &'a Node<Expression>) -> Result<Type> {
        match &sizeof.node {
            Expression::SizeOfTy(operand) => self.type_name(&operand.node.0),
            Expression::SizeOfVal(operand) => self.type_of(&operand.node.0),
            _ => Err(self.problem("expected a type or an expression")),
        }
    }

    /// `typeof` evaluates its operand for any variable length in the type, also one behind a pointer.
    pub fn typeof_expression(&mut self, expression: &'a Node<Expression>) -> Result<Type> {
        match called_name(expression) {
            Some((marker::OPERAND, [Node { node: Expression::SizeOfVal(operand), .. }])) => {
                self.typeof_expression(&operand.node.0)
            }
            Some((marker::UNQUALIFIED, [operand])) => Ok(self.sizeof_operand(operand)?.without_qualifiers()),
            Some((marker::OPERAND, [operand])) => self.sizeof_operand(operand),
            _ => self.type_evaluated_if(expression, Type::is_variably_modified),
        }
    }

    /// The type of an expression, which is evaluated only if that type has a variable length (C11 6.5.3.4).
    pub fn type_of(&mut self, expression: &'a Node<Expression>) -> Result<Type> {
        self.type_evaluated_if(expression, Type::is_variable_length)
    }

    fn type_evaluated_if(&mut self, expression: &'a Node<Expression>, varies: fn(&Type) -> bool) -> Result<Type> {
        let outer = self.body.untyped_builtin.take();
        let operand = self.unevaluated(|this| this.operand(expression))?;
        if let Some(name) = std::mem::replace(&mut self.body.untyped_builtin, outer) {
            if self.body.mode != Mode::Run {
                return Err(self.problem(format!("the type of `{name}` is not known")));
            }
            self.unsupported(&format!("`{name}`"), Type::void());
        }
        let is_variable = varies(operand.ty()) && self.body.mode == Mode::Run;
        Ok(if is_variable { self.operand(expression)? } else { operand }.ty().clone())
    }

    pub fn value(&mut self, expression: &'a Node<Expression>) -> Result<Value> {
        let operand = self.operand(expression)?;
        self.read(operand)
    }

    pub fn read(&mut self, operand: Operand) -> Result<Value> {
        if let Operand::Lvalue(Lvalue { ty: ty @ Type { kind: Kind::Array(..), .. }, is_followed: true, .. }) = &operand
            && ty.is_variable_length()
            && self.options.checks_memory
            && self.body.mode == Mode::Run
        {
            self.unsupported("a pointer into a member of variable length", Type::void());
        }
        Ok(match operand {
            Operand::Lvalue(Lvalue { constant: Some(expr), ty, .. }) => Value { ty: ty.unqualified(), expr },
            Operand::Lvalue(place) if self.is_jiffies(&place) => self.read_jiffies(&place.ty)?,
            Operand::Lvalue(place) if place.ty.qualifiers.atomic && place.ty.is_aggregate() => {
                self.load_atomically(place)?
            }
            Operand::Lvalue(place) => self.named_constant(&place)?.unwrap_or_else(|| {
                let place = self.accessed_whole(place);
                self.load(self.confined(place))
            }),
            Operand::Value(value) => value,
        })
    }

    /// An array that decays is `&array[0]`, which keeps the pointer from straying into the next member (C11 6.5.6).
    /// A last member may run on. In a driver it still keeps the pointer from the earlier ones, which may be locks.
    pub fn confined(&self, place: Lvalue) -> Lvalue {
        let (element, length) = match &place.ty.kind {
            Kind::Array(element, Length::Fixed(length @ 2..)) if place.is_followed => (element, *length),
            Kind::Array(element, _) if place.member.is_some() && self.kernel.is_some() => (element, u64::MAX),
            _ => return place,
        };
        let is_wanted = self.options.checks_memory && self.body.mode == Mode::Run;
        match element.bytes(self.abi).filter(|_| is_wanted && !is_from_number(&place.address)) {
            Some(stride @ 1..) => {
                let (base, index, length) = (Box::new(place.address), Box::new(self.word(0)), Some(length));
                Lvalue { address: Expr::Index { base, index, stride, length }, ..place }
            }
            _ => place,
        }
    }

    pub fn value_as(&mut self, expression: &'a Node<Expression>, ty: &Type) -> Result<Expr> {
        let value = self.value(expression)?;
        self.at(expression.span.start, |this| Ok(this.convert(value, ty)?.expr))
    }

    pub fn integer_value(&mut self, expression: &'a Node<Expression>) -> Result<Value> {
        let value = self.value(expression)?;
        self.at(expression.span.start, |this| this.require_integer(&value.ty))?;
        Ok(value)
    }

    pub fn condition(&mut self, expression: &'a Node<Expression>) -> Result<Expr> {
        let value = self.value(expression)?;
        let truth = self.at(expression.span.start, |this| this.truth(value))?;
        Ok(self.label_outcomes(expression, truth))
    }

    pub fn place(&mut self, expression: &'a Node<Expression>) -> Result<Lvalue> {
        match self.operand(expression)? {
            Operand::Lvalue(place) => Ok(place),
            Operand::Value(_) => {
                Err(self.problem_at(expression.span.start, "this must be a variable or another object"))
            }
        }
    }

    /// Evaluates an expression whose value is not needed.
    pub fn effect(&mut self, expression: &'a Node<Expression>) -> Result<()> {
        self.at(expression.span.start, |this| match &expression.node {
            Expression::Comma(parts) => parts.iter().try_for_each(|part| this.sequenced(|this| this.effect(part))),
            Expression::BinaryOperator(binary) if binary.node.operator.node == BinaryOperator::Assign => {
                this.assign(&binary.node.lhs, &binary.node.rhs, false).map(drop)
            }
            _ if this.print_for_effect(expression)? => Ok(()),
            _ => this.value(expression).map(|value| this.discard(value)),
        })
    }

    /// Lowers an operand that a sequence point follows.
    pub fn sequenced<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let start = self.body.point();
        let result = lower(self)?;
        if self.body.since(start).any(|it| matches!(it, Instruction::Store(..) | Instruction::Copy { .. })) {
            self.emit(Instruction::SequencePoint);
        }
        Ok(result)
    }

    pub fn constant(&mut self, expression: &'a Node<Expression>) -> Result<i128> {
        let value = self.unevaluated(|this| this.value(expression))?;
        value.number().ok_or_else(|| self.problem_at(expression.span.start, "this must be an integer constant"))
    }

    pub fn constant_count(&mut self, expression: &'a Node<Expression>) -> Result<u64> {
        let number = self.constant(expression)?;
        u64::try_from(number)
            .map_err(|_| self.problem_at(expression.span.start, format!("{number} is out of range here")))
    }

    fn name(&mut self, name: &'a str) -> Result<Operand> {
        self.bound(name, self.lookup(name).cloned())
    }

    fn bound(&mut self, name: &'a str, binding: Option<Binding>) -> Result<Operand> {
        match binding {
            Some(Binding::Known(object, value)) => Ok(match self.bound(name, Some(*object))? {
                Operand::Lvalue(place) => Operand::Lvalue(Lvalue { constant: Some(value.expr), ..place }),
                other => other,
            }),
            Some(Binding::Local(place)) => Ok(Operand::Lvalue(place)),
            Some(Binding::Symbol(symbol, ty)) => {
                let place = Lvalue::new(ty, self.symbol_address(symbol)?);
                Ok(Operand::Lvalue(self.aligned(place, self.symbols[symbol].attributes.aligned)))
            }
            Some(Binding::Constant(ty, number)) => self.typed_number(number as u128, ty).map(Operand::Value),
            Some(Binding::Typedef(_)) => Err(self.problem(format!("`{}` is a type, not a value", text(name)))),
            None if matches!(name, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                let units = terminated(self.body.name.as_bytes());
                Ok(Operand::Lvalue(self.string_object(self.plain_char(), units)))
            }
            None if name == marker::OMITTED => Err(self.problem("syntax error: an operand is missing")),
            None => Err(self.unknown_name(name)),
        }
    }

    /// A number that is not complex is its own real part, and has zero for the other.
    fn part_of(&mut self, whole: &'a Node<Expression>, is_real: bool) -> Result<Operand> {
        let whole = self.operand(whole)?;
        let ty = whole.ty().clone();
        if let Kind::Complex(_) = ty.kind {
            return Ok(Operand::Lvalue(self.lane(&whole.into_place(), (!is_real).into())));
        }
        if is_real { Ok(whole) } else { self.convert(self.int(0), &ty).map(Operand::Value) }
    }

    fn generic_selection(&mut self, selection: &'a GenericSelection) -> Result<Operand> {
        let ty = self.unevaluated(|this| this.operand(&selection.expression))?.ty().clone().decayed();
        let mut chosen = None;
        for association in &selection.associations {
            match &association.node {
                GenericAssociation::Default(expression) => chosen = chosen.or(Some(expression)),
                GenericAssociation::Type(typed) => {
                    let candidate = self.type_name(&typed.node.type_name)?;
                    if candidate.qualifiers == Default::default() && candidate.is_compatible(&ty) {
                        chosen = Some(&typed.node.expression);
                    }
                }
            }
        }
        self.operand(chosen.ok_or_else(|| self.problem(format!("this `_Generic` has no case for `{ty}`")))?)
    }

    fn compound_literal(&mut self, literal: &'a CompoundLiteral) -> Result<Lvalue> {
        let (ty, source) = (self.type_name(&literal.type_name)?, Source::List(&literal.initializer_list));
        if !matches!(ty.kind, Kind::Array(_, Length::Unknown)) {
            self.fixed_size(&ty)?;
        }
        if self.body.mode != Mode::Static {
            return self.scoped_object(None, ty, Some(source));
        }
        let object = self.new_object("".into(), &ty, Storage::Static(Initial::Arbitrary));
        Ok(Lvalue::new(self.initialize_static(object, &ty, Some(source))?, Expr::Address(object)))
    }

    pub fn dereference(&self, pointer: Value) -> Result<Lvalue> {
        match pointer.ty.pointee() {
            Some(pointee) => {
                Ok(Lvalue { aligned_to: pointee.align(self.abi), ..Lvalue::new(pointee.clone(), pointer.expr) })
            }
            None => Err(self.problem(format!("`{}` is not a pointer", pointer.ty))),
        }
    }

    fn pointee(&mut self, pointer: Operand) -> Result<Lvalue> {
        let (packing, pointer) = (pointer.packing(), self.read(pointer)?);
        let place = self.dereference(pointer)?;
        Ok(Lvalue { aligned_to: place.aligned_to.min(packing), ..place })
    }

    fn subscript(&mut self, left: &'a Node<Expression>, right: &'a Node<Expression>) -> Result<Lvalue> {
        let (is_part, may_be_past) =
            (identifier(left).is_none(), self.body.addressed_array == Some((left.span.start, left.span.end)));
        let (mut left, point, right) = (self.operand(left)?, self.body.point(), self.operand(right)?);
        if let Kind::Vector(lane, count) = &left.ty().kind {
            let ty = Type::clone(lane).qualified(left.ty().qualifiers).array(Length::Fixed(*count));
            left = Operand::Lvalue(Lvalue { ty, ..left.into_place() });
        }
        if let Operand::Lvalue(array) = &mut left {
            // The index itself is checked.
            array.is_followed = false;
        }
        let is_reversed = left.ty().integer().is_some();
        let (length, member) = match if is_reversed { &right } else { &left } {
            // A member of one element may be the old spelling of a flexible array.
            Operand::Lvalue(Lvalue {
                ty: Type { kind: Kind::Array(_, Length::Fixed(length)), .. }, member, ..
            }) => (Some(*length).filter(|&length| length > 1 || (length == 1 && member.is_none())), member.clone()),
            _ => (None, None),
        };
        let array = if is_reversed { &right } else { &left }.ty().clone();
        let packing = if is_reversed { &right } else { &left }.packing();
        let (left, right) = (self.read(left)?, self.read(right)?);
        let left = self.read_left_operand(point, left, &right);
        let (base, index) = if is_reversed { (right, left) } else { (left, right) };
        let index = if is_part || is_reversed { self.variably_bounded(&array, index, may_be_past)? } else { index };
        let element = self.advance(base, index, false, length)?;
        let element = self.dereference(element)?;
        Ok(Lvalue { member, aligned_to: element.aligned_to.min(packing), ..element })
    }

    /// Checks an index into a part of an object whose bounds the IR cannot state, since they are not constant.
    fn variably_bounded(&mut self, array: &Type, index: Value, may_be_past: bool) -> Result<Value> {
        let is_checked = array.is_variable_length() && self.options.checks_memory && self.body.mode == Mode::Run;
        let (element, length) = match &array.kind {
            Kind::Array(element, Length::Variable(length)) if is_checked => (element, Expr::Temp(*length)),
            Kind::Array(element, Length::Fixed(length)) if is_checked => (element, self.word(*length)),
            _ => return Ok(index),
        };
        let (index, less) = (self.convert(index, &Type::word(true, self.abi))?, BinaryOp::Less { signed: false });
        let index = self.freeze(index);
        let is_outside = match may_be_past || matches!(element.kind, Kind::Array(..)) {
            true => fold::binary(less, length, index.expr.clone()),
            false => fold::not(fold::binary(less, index.expr.clone(), length)),
        };
        self.fault(FaultKind::Memory, is_outside, "an index is out of bounds of an array of variable length", true);
        Ok(index)
    }

    fn member_expression(&mut self, member: &'a MemberExpression) -> Result<Lvalue> {
        let operand = self.operand(&member.expression)?;
        self.at(member.identifier.span.start, |this| {
            let record = match (&member.operator.node, operand) {
                (MemberOperator::Indirect, pointer) => this.pointee(pointer)?,
                (MemberOperator::Direct, Operand::Lvalue(place)) => place,
                (MemberOperator::Direct, Operand::Value(value)) => this.temporary_object(value)?,
            };
            this.member(record, &member.identifier.node.name)
        })
    }

    fn member(&mut self, mut place: Lvalue, name: &str) -> Result<Lvalue> {
        let in_model = self.provenance() != Provenance::User;
        for index in self.member_path(&place.ty, name)? {
            let Kind::Record(record) = place.ty.kind.clone() else { unreachable!("a path leads through records") };
            let field = &record.fields()[index];
            self.note_member(record.key(field));
            if let Some(base) = field.base {
                let (index, base) = (Box::new(Expr::Temp(base)), Box::new(place.address));
                place.address = Expr::Index { base, index, stride: 1, length: None };
            }
            place = Lvalue {
                ty: field.ty.clone().qualified(place.ty.qualifiers),
                address: fold::offset(place.address, field.bit_offset / 8),
                bit_field: field.width.map(|width| ((field.bit_offset % 8) as u32, width)),
                location: shared_location(record.fields(), index),
                is_followed: !record.is_union && index + 1 < record.fields().len(),
                alignment: Some(field.alignment),
                aligned_to: place.aligned_to.min(field.alignment),
                order: None,
                constant: None,
                on_write: None,
                record: Some(record.name.clone()),
                member: Some(if in_model { format!("{RESERVED}{}", field.name).into() } else { field.name.clone() }),
            };
            if !is_from_number(&place.address) {
                place = self.note_changing_member(place, &record, field);
            }
        }
        Ok(place)
    }

    pub fn member_path(&self, ty: &Type, name: &str) -> Result<Vec<usize>> {
        let name = crate::syntax::spelling(name);
        match &ty.kind {
            Kind::Record(record) if record.layout().get().is_none() => {
                Err(self.problem(format!("`{ty}` is not defined here")))
            }
            Kind::Record(record) => record.path_to(&name).ok_or_else(|| {
                let names = record.members().into_iter().map(|(_, field)| &*field.name);
                self.problem(format!("`{ty}` has no member `{name}`")).suggesting(&name, names)
            }),
            _ => Err(self.problem(format!("`{ty}` is not a struct or union, so it has no member `{name}`"))),
        }
    }

    fn offset_of(&mut self, offset: &'a OffsetOfExpression) -> Result<Value> {
        let outer = self.type_name(&offset.type_name)?;
        let record = Lvalue::new(outer.clone(), Expr::Null);
        let mut place = self.member(record, &offset.designator.node.base.node.name)?;
        for step in &offset.designator.node.members {
            place = match &step.node {
                OffsetMember::Member(name) => self.member(place, &name.node.name)?,
                OffsetMember::IndirectMember(name) => {
                    self.member(self.dereference(self.load(place))?, &name.node.name)?
                }
                OffsetMember::Index(index) => {
                    let index = self.value(index)?;
                    let element = self.advance(self.load(place), index, false, None)?;
                    self.dereference(element)?
                }
            };
        }
        self.note_offset(&outer, &place.ty);
        Ok(Value { ty: Type::word(false, self.abi), expr: fold::to_integer(place.address, self.pointer_bits()) })
    }
}
