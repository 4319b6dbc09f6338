//! Declaration specifiers and declarators to types (C11 6.7).

use lang_c::ast::{
    AlignmentSpecifier, ArraySize, DeclarationSpecifier, Declarator, DeclaratorKind, DerivedDeclarator, Ellipsis,
    Expression, Extension, FunctionDeclarator, FunctionSpecifier, ParameterDeclaration, PointerQualifier,
    SpecifierQualifier, StorageClassSpecifier, TS18661FloatFormat, TS18661FloatType, TypeName, TypeOf, TypeQualifier,
    TypeSpecifier,
};
use lang_c::span::Node;

use super::specifiers::{is_bit_int, of_member};
use crate::ir::{BinaryOp, Expr, FaultKind, Instruction, Scalar};
use crate::lower::state::{Attributes, Binding, Declared, Lvalue, Specified};
use crate::lower::tree::{parameters_of, typeof_call, typeof_marker};
use crate::lower::types::{Float, Integer, Kind, Length, Qualifiers, Rank, Type, function_type};
use crate::lower::{Lowering, Result, fold};
use crate::syntax::marker;
use crate::target::Dialect;

/// The parts that declaration specifiers and specifier-qualifier lists have in common.
#[derive(Clone, Copy)]
enum Part<'a> {
    Type(&'a Node<TypeSpecifier>),
    Qualifier(&'a TypeQualifier),
    Attributes(&'a [Node<Extension>]),
    Other,
}

/// The keywords that add up to an arithmetic type.
#[derive(Default)]
struct Keywords {
    rank: Option<Rank>,
    float: Option<Float>,
    signed: Option<bool>,
    complex: bool,
}

impl Keywords {
    fn ty(&self, dialect: Dialect) -> Type {
        let rank = match self.rank.unwrap_or(Rank::Int) {
            Rank::PlainChar if self.signed.is_some() => Rank::Char,
            rank => rank,
        };
        let real: Type = match self.float {
            Some(Float::Double) if rank == Rank::Long => Float::Long.into(),
            Some(float) => Kind::Float(float).into(),
            None if self.complex && self.rank.is_none() => Kind::Float(Float::Double).into(),
            None => Integer { rank, signed: self.signed.unwrap_or(rank != Rank::PlainChar || !dialect.unsigned_char) }
                .into(),
        };
        if self.complex { real.complex() } else { real }
    }
}

fn qualifier(keyword: &TypeQualifier) -> Qualifiers {
    Qualifiers {
        constant: *keyword == TypeQualifier::Const,
        volatile: *keyword == TypeQualifier::Volatile,
        atomic: *keyword == TypeQualifier::Atomic,
    }
}

pub fn interchange_float(format: &TS18661FloatType) -> Kind {
    let bytes = format.width as u64 / 8;
    Kind::Float(match (format.width, format.format == TS18661FloatFormat::BinaryExtended) {
        _ if format.format == TS18661FloatFormat::DecimalInterchange => {
            return Kind::Decimal(bytes);
        }
        (16, false) => Float::Half,
        (32, false) | (16, true) => Float::Single,
        (64, false) | (32, true) => Float::Binary64,
        (64, true) => Float::Long,
        _ => Float::Quad,
    })
}

impl<'a> Lowering<'a> {
    pub fn specifiers(&mut self, specifiers: &'a [Node<DeclarationSpecifier>]) -> Result<Specified<'a>> {
        let parts = specifiers.iter().map(|specifier| match &specifier.node {
            DeclarationSpecifier::TypeSpecifier(ty) => Part::Type(ty),
            DeclarationSpecifier::TypeQualifier(keyword) => Part::Qualifier(&keyword.node),
            DeclarationSpecifier::Extension(attributes) => Part::Attributes(attributes),
            _ => Part::Other,
        });
        let parts: Vec<_> = parts.collect();
        let mut specified = self.base_type(&parts)?;
        for specifier in specifiers {
            match &specifier.node {
                DeclarationSpecifier::StorageClass(class) => match &class.node {
                    StorageClassSpecifier::ThreadLocal => specified.thread_local = true,
                    _ if specified.storage.is_some() => return Err(self.problem("this has two storage classes")),
                    class => specified.storage = Some(class),
                },
                DeclarationSpecifier::Function(keyword) => match keyword.node {
                    FunctionSpecifier::Inline => specified.inline = true,
                    FunctionSpecifier::Noreturn => specified.attributes.noreturn = true,
                },
                DeclarationSpecifier::Alignment(alignment) => {
                    let alignment = match &alignment.node {
                        AlignmentSpecifier::Type(name) => self.type_name(name)?.align(self.abi),
                        AlignmentSpecifier::Constant(bytes) => self.constant_count(bytes)?,
                    };
                    specified.attributes.align_to(self.valid_alignment(alignment)?);
                }
                _ => {}
            }
        }
        let types: Vec<_> =
            parts.iter().filter_map(|part| if let Part::Type(ty) = part { Some(*ty) } else { None }).collect();
        let is_typedef = specified.storage == Some(&StorageClassSpecifier::Typedef);
        self.check_combination(&types, is_typedef)?;
        specified.says_signed = is_typedef && self.says_signed(&types) == Some(true);
        Ok(specified)
    }

    pub fn member_specifiers(&mut self, specifiers: &'a [Node<SpecifierQualifier>]) -> Result<Specified<'a>> {
        let parts = specifiers.iter().map(|specifier| match &specifier.node {
            SpecifierQualifier::TypeSpecifier(ty) => Part::Type(ty),
            SpecifierQualifier::TypeQualifier(keyword) => Part::Qualifier(&keyword.node),
            SpecifierQualifier::Extension(attributes) => Part::Attributes(attributes),
        });
        self.check_combination(&of_member(specifiers), false)?;
        self.base_type(&parts.collect::<Vec<_>>())
    }

    fn base_type(&mut self, mut parts: &[Part<'a>]) -> Result<Specified<'a>> {
        let (mut keywords, mut named, mut attributes) = (Keywords::default(), None, Attributes::default());
        let (mut qualifiers, mut inferred) = (Vec::new(), false);
        while let Some(&part) = parts.split_off_first() {
            match part {
                Part::Qualifier(keyword) => qualifiers.push(qualifier(keyword)),
                Part::Attributes(extensions) => self.read_attributes(extensions, &mut attributes)?,
                Part::Other => {}
                Part::Type(specifier) if typeof_marker(&specifier.node) == Some(marker::AUTO_TYPE) => inferred = true,
                Part::Type(specifier) => {
                    // Attributes straight after a body belong to the type, not to the declaration.
                    let mut of_body = Attributes::default();
                    while let (true, [Part::Attributes(extensions), rest @ ..]) = (has_body(&specifier.node), parts) {
                        self.read_attributes(extensions, &mut of_body)?;
                        parts = rest;
                    }
                    let offset = specifier.span.start;
                    let found = match self.innermost_scope().bodies.get(&offset) {
                        Some(ty) => Some(ty.clone()),
                        None => self.at(offset, |this| this.type_specifier(specifier, &of_body, &mut keywords))?,
                    };
                    if let Some(ty) = found.as_ref().filter(|_| has_body(&specifier.node)) {
                        self.innermost_scope().bodies.insert(offset, ty.clone());
                    }
                    named = found.or(named);
                }
            }
        }
        let ty =
            qualifiers.into_iter().fold(named.unwrap_or_else(|| keywords.ty(self.options.dialect)), Type::qualified);
        Ok(Specified { ty, inferred, attributes, ..Specified::default() })
    }

    /// The type that the specifier names by itself, if it is not one of several `keywords`.
    fn type_specifier(
        &mut self,
        specifier: &'a Node<TypeSpecifier>,
        of_body: &Attributes,
        keywords: &mut Keywords,
    ) -> Result<Option<Type>> {
        match &specifier.node {
            TypeSpecifier::Char => keywords.rank = Some(Rank::PlainChar),
            TypeSpecifier::Short => keywords.rank = Some(Rank::Short),
            TypeSpecifier::Int => keywords.rank = keywords.rank.or(Some(Rank::Int)),
            TypeSpecifier::Long if keywords.rank == Some(Rank::Long) => keywords.rank = Some(Rank::LongLong),
            TypeSpecifier::Long => keywords.rank = Some(Rank::Long),
            int128 if typeof_marker(int128) == Some(marker::INT128) => keywords.rank = Some(Rank::Int128),
            precise if is_bit_int(precise) => {
                match self.constant_count(&typeof_call(precise).expect("it is one").1[0])? {
                    bits @ 1..=128 => keywords.rank = Some(Rank::Precise(bits as u8)),
                    _ => return Err(self.problem("a `_BitInt` has from 1 to 128 bits")),
                }
            }
            TypeSpecifier::Float => keywords.float = Some(Float::Single),
            TypeSpecifier::Double => keywords.float = Some(Float::Double),
            TypeSpecifier::TS18661Float(format) => match interchange_float(format) {
                Kind::Float(float) => keywords.float = Some(float),
                decimal => return Ok(Some(decimal.into())),
            },
            TypeSpecifier::Signed => keywords.signed = Some(true),
            TypeSpecifier::Unsigned => keywords.signed = Some(false),
            TypeSpecifier::Complex => keywords.complex = true,
            TypeSpecifier::Void => return Ok(Some(Type::void())),
            TypeSpecifier::Bool => return Ok(Some(Type::bool())),
            TypeSpecifier::Atomic(name) => {
                return Ok(Some(self.type_name(name)?.qualified(qualifier(&TypeQualifier::Atomic))));
            }
            TypeSpecifier::Struct(record) => return self.record_type(record, of_body).map(Some),
            TypeSpecifier::Enum(enumeration) => return self.enum_type(&enumeration.node, of_body).map(Some),
            TypeSpecifier::TypedefName(name) => return self.typedef(&name.node.name).map(Some),
            TypeSpecifier::TypeOf(operand) => {
                return Ok(Some(match &operand.node {
                    TypeOf::Type(name) => self.type_name(name)?,
                    TypeOf::Expression(expression) => self.typeof_expression(expression)?,
                }));
            }
        }
        Ok(None)
    }

    fn typedef(&self, name: &str) -> Result<Type> {
        match self.lookup(name) {
            Some(Binding::Typedef(ty)) => Ok(ty.clone()),
            None if name == "__builtin_va_list" => Ok(Type::char().pointer()),
            _ => Err(self.problem(format!("`{name}` is not a type here"))),
        }
    }

    pub fn type_name(&mut self, name: &'a Node<TypeName>) -> Result<Type> {
        let specified = self.member_specifiers(&name.node.specifiers)?;
        let Declared { ty, attributes, .. } = self.declarator(&specified, name.node.declarator.as_ref())?;
        Ok(Type { alignment: attributes.aligned.or(ty.alignment), ..ty })
    }

    pub fn declarator(
        &mut self,
        specified: &Specified<'a>,
        mut declarator: Option<&'a Node<Declarator>>,
    ) -> Result<Declared<'a>> {
        let (mut ty, mut attributes, mut name) = (specified.ty.clone(), specified.attributes.clone(), None);
        let parameters = declarator.map(|whole| parameters_of(&whole.node)).unwrap_or_default();
        while let Some(Node { node, span }) = declarator.take() {
            self.read_attributes(&node.extensions, &mut attributes)?;
            // The stars apply from the left, and then the suffixes from the right.
            let stars =
                node.derived.iter().take_while(|step| matches!(step.node, DerivedDeclarator::Pointer(_))).count();
            for step in node.derived[..stars].iter().chain(node.derived[stars..].iter().rev()) {
                ty = self.at(span.start, |this| this.derive(ty, &step.node, &mut attributes))?;
            }
            match &node.kind.node {
                DeclaratorKind::Abstract => {}
                DeclaratorKind::Identifier(identifier) => name = Some(identifier.node.name.as_str()),
                DeclaratorKind::Declarator(inner) => declarator = Some(inner),
            }
        }
        if let (Some(name), Some(StorageClassSpecifier::Typedef)) = (name, specified.storage) {
            self.note_typedef(name, specified.says_signed);
        }
        Ok(Declared { name, ty: self.resized_by(ty, &attributes)?, attributes, parameters })
    }

    fn derive(&mut self, ty: Type, step: &'a DerivedDeclarator, attributes: &mut Attributes<'a>) -> Result<Type> {
        match step {
            DerivedDeclarator::Pointer(qualifiers) | DerivedDeclarator::Block(qualifiers) => {
                let mut pointer = ty.pointer();
                for word in qualifiers {
                    match &word.node {
                        PointerQualifier::TypeQualifier(keyword) => {
                            pointer = pointer.qualified(qualifier(&keyword.node))
                        }
                        PointerQualifier::Extension(extensions) => self.read_attributes(extensions, attributes)?,
                    }
                }
                Ok(pointer)
            }
            DerivedDeclarator::Array(array) => {
                let length = match &array.node.size {
                    ArraySize::Unknown => Length::Unknown,
                    ArraySize::VariableUnknown => {
                        Length::Variable(self.body.temporary(Scalar::Int(self.pointer_bits())))
                    }
                    ArraySize::VariableExpression(bound) | ArraySize::StaticExpression(bound) => self.length(bound)?,
                };
                self.array_type(ty, length)
            }
            DerivedDeclarator::KRFunction(_) => Ok(function_type(ty, None, false)),
            DerivedDeclarator::Function(function) => {
                let parameters = self.unevaluated(|this| this.with_scope(|this| this.prototype(&function.node)))?;
                Ok(function_type(ty, parameters, function.node.ellipsis == Ellipsis::Some))
            }
        }
    }

    fn length(&mut self, bound: &'a Node<Expression>) -> Result<Length> {
        let value = self.integer_value(bound)?;
        match value.number() {
            Some(negative) if negative < 0 => Err(self.problem("the size of this array is negative")),
            Some(length) => Ok(Length::Fixed(u64::try_from(length).unwrap_or(u64::MAX))),
            None if self.body.scopes.is_empty() => {
                Err(self.problem("the size of an array at file scope must be constant"))
            }
            None => {
                let is_signed = value.ty.is_signed();
                let length = self.convert(value, &Type::word(false, self.abi))?.expr;
                let temporary = self.body.temporary(Scalar::Int(self.pointer_bits()));
                self.emit(Instruction::Set(temporary, length));
                if is_signed {
                    let is_negative =
                        fold::binary(BinaryOp::Less { signed: true }, Expr::Temp(temporary), self.word(0));
                    self.fault(FaultKind::Memory, is_negative, "the length of an array is negative", false);
                }
                Ok(Length::Variable(temporary))
            }
        }
    }

    pub fn array_type(&self, element: Type, length: Length) -> Result<Type> {
        let array = element.array(length);
        self.within_size_limit(array.bytes(self.abi).unwrap_or(0))?;
        Ok(array)
    }

    pub fn within_size_limit(&self, bytes: u64) -> Result<()> {
        let limit = if self.pointer_bits() == 64 { 40 } else { 31 };
        if bytes >> limit > 0 {
            return Err(self.problem(format!("this type takes 2 to the {limit} bytes or more, which is the limit")));
        }
        Ok(())
    }

    /// `None` for the empty list of an abstract declarator, which is no prototype.
    fn prototype(&mut self, function: &'a FunctionDeclarator) -> Result<Option<Vec<Type>>> {
        let mut types = Vec::new();
        for parameter in &function.parameters {
            let Declared { name, ty, .. } = self.parameter(parameter)?;
            if let Some(name) = name {
                self.bind(name, Binding::Local(Lvalue::new(ty.clone(), Expr::Null)));
            }
            types.extend(Some(ty).filter(|ty| !ty.is_void()));
        }
        Ok(Some(types).filter(|_| !function.parameters.is_empty()))
    }

    pub fn parameter(&mut self, parameter: &'a Node<ParameterDeclaration>) -> Result<Declared<'a>> {
        let mut specified = self.specifiers(&parameter.node.specifiers)?;
        self.read_attributes(&parameter.node.extensions, &mut specified.attributes)?;
        let declared = self.declarator(&specified, parameter.node.declarator.as_ref())?;
        Ok(Declared { ty: declared.ty.decayed(), ..declared })
    }

    pub fn fixed_size(&self, ty: &Type) -> Result<u64> {
        ty.bytes(self.abi).ok_or_else(|| self.problem(format!("the size of `{ty}` is not known here")))
    }

    /// Of a scalar.
    pub fn fixed_bits(&self, ty: &Type) -> Result<u32> {
        match ty.scalar(self.abi) {
            Some(Scalar::Int(bits)) => Ok(bits),
            _ => Ok(self.fixed_size(ty)? as u32 * 8),
        }
    }

    /// In bytes, as a `size_t`.
    pub fn size_of(&self, ty: &Type) -> Result<Expr> {
        if let Some(bytes) = ty.record().and_then(|record| record.variable_bytes()) {
            return Ok(Expr::Temp(bytes));
        }
        let (element, length) = match &ty.kind {
            Kind::Array(element, Length::Variable(length)) => (element, Expr::Temp(*length)),
            Kind::Array(element, Length::Fixed(length)) if ty.is_variable_length() => (element, self.word(*length)),
            _ => return Ok(self.word(self.fixed_size(ty)?)),
        };
        Ok(fold::binary(BinaryOp::Multiply, length, self.size_of(element)?))
    }
}

fn has_body(specifier: &TypeSpecifier) -> bool {
    match specifier {
        TypeSpecifier::Struct(record) => record.node.declarations.is_some(),
        TypeSpecifier::Enum(enumeration) => !enumeration.node.enumerators.is_empty(),
        _ => false,
    }
}
