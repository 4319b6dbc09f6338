//! The GNU attributes that change what a declaration means.

use std::rc::Rc;

use lang_c::ast::{Expression, Extension, UnaryOperator};
use lang_c::span::Node;

use crate::lower::state::{Attributes, Binding, DEFAULT_PRIORITY};
use crate::lower::tree::identifier;
use crate::lower::types::{Float, Integer, Kind, Type, function_type};
use crate::lower::{Lowering, Result};
use crate::syntax::{marker, pragmas};
use crate::target::Processor;

const MAX_LANES: u64 = 1 << 12;

impl<'a> Lowering<'a> {
    pub fn read_attributes(&mut self, extensions: &'a [Node<Extension>], into: &mut Attributes<'a>) -> Result<()> {
        for extension in extensions {
            match &extension.node {
                Extension::Attribute(attribute) => self.at(extension.span.start, |this| {
                    this.read_attribute(&attribute.name.node, &attribute.arguments, into)
                })?,
                Extension::AsmLabel(label) => into.label = Some(self.string_text(&label.node)),
                Extension::AvailabilityAttribute(_) => {}
            }
        }
        Ok(())
    }

    fn read_attribute(
        &mut self,
        name: &str,
        arguments: &'a [Node<Expression>],
        into: &mut Attributes<'a>,
    ) -> Result<()> {
        let argument = arguments.first();
        let biggest = self.abi.biggest_alignment();
        let mut number = |default| argument.map_or(Ok(default), |argument| self.constant_count(argument));
        match (name, argument.map(|argument| &argument.node)) {
            ("aligned", _) => {
                let alignment = number(biggest)?;
                into.align_to(self.valid_alignment(alignment)?);
            }
            ("constructor", _) => into.constructor = Some(number(DEFAULT_PRIORITY)?),
            ("destructor", _) => into.destructor = Some(number(DEFAULT_PRIORITY)?),
            ("vector_size", Some(_)) => {
                let bytes = number(0)?;
                into.vector_bytes = Some(self.valid_alignment(bytes)?.max(1));
            }
            ("ext_vector_type", Some(_)) => into.vector_lanes = Some(number(0)?),
            ("at" | "address", Some(_)) => into.address = Some(number(0)?),
            ("noinit", _) => into.uninitialised = true,
            ("interrupt" | "signal", _) => {
                (into.is_handler, into.unmasks) = (true, into.unmasks || name == "interrupt")
            }
            (marker::CONSTEXPR, _) => into.is_constexpr = true,
            (marker::UNDERLYING, Some(_)) => into.underlying = Some(self.sizeof_operand(&arguments[0])?),
            ("packed", _) => into.packed = true,
            ("noreturn", _) => into.noreturn = true,
            ("error", _) => into.never_called = true,
            ("weak", _) => into.weak = true,
            ("gnu_inline", _) => into.gnu_inline = true,
            ("cleanup", Some(_)) => into.cleanup = argument,
            ("mode", Some(Expression::Identifier(mode))) => into.mode = Some(mode.node.name.trim_matches('_')),
            ("alias", Some(Expression::StringLiteral(target))) => into.alias = Some(self.string_text(&target.node)),
            ("weakref", Some(Expression::StringLiteral(target))) => {
                (into.weak_reference, into.alias) = (true, Some(self.string_text(&target.node)));
            }
            ("weakref", None) => into.weak_reference = true,
            ("no_reorder", _) => into.keeps_order = true,
            ("used", _) => into.used = true,
            ("returns_twice", _) => into.returns_twice = true,
            ("transparent_union", _) => into.transparent = true,
            ("ms_struct", _) => into.ms_layout = true,
            // The kernel's loader, not the linker, gives a module's sections their meaning, and the environment stands for it.
            ("section" | "copy", _) if self.kernel.is_some() => {}
            ("section", Some(Expression::StringLiteral(name))) => {
                let name = self.string_text(&name.node);
                into.uninitialised |= name.starts_with(".noinit");
                into.section = Some(name);
            }
            ("copy", Some(_)) => self.copy_attributes(&arguments[0], into)?,
            ("optimize", _) => {
                for argument in arguments {
                    if let Expression::StringLiteral(options) = &argument.node {
                        pragmas::optimize(&self.string_text(&options.node), &mut into.wraps)
                            .map_err(|it| self.problem(it))?;
                    }
                }
            }
            ("scalar_storage_order", Some(Expression::StringLiteral(order)))
                if self.string_text(&order.node) == "little-endian" => {}
            (marker::NESTED, _) => {}
            _ => return Err(self.problem(format!("this use of the attribute `{name}` is not supported"))),
        }
        Ok(())
    }

    /// Those of what `source` names, and those of its type or of the type that it points to.
    fn copy_attributes(&mut self, mut source: &'a Node<Expression>, into: &mut Attributes<'a>) -> Result<()> {
        while let Expression::UnaryOperator(unary) = &source.node
            && matches!(unary.node.operator.node, UnaryOperator::Address | UnaryOperator::Indirection)
        {
            source = &unary.node.operand;
        }
        match identifier(source).and_then(|name| self.lookup(name)) {
            Some(Binding::Symbol(symbol, _)) => into.inherit(&self.symbols[*symbol].attributes),
            None if matches!(source.node, Expression::Cast(_)) => {}
            _ => return Err(self.problem("`copy` is supported of a function, a global variable or a cast")),
        }
        let ty = self.type_of(source)?;
        let ty = ty.pointee().unwrap_or(&ty);
        into.aligned = into.aligned.max(ty.alignment);
        for (record, attributes) in &self.types.records {
            if ty.record().is_some_and(|own| Rc::ptr_eq(own, record)) {
                into.inherit(attributes);
            }
        }
        Ok(())
    }

    /// Whether signed arithmetic wraps in the function that is being lowered.
    pub fn wraps(&self) -> bool {
        self.program.wrapping.get(&self.body.id).copied().unwrap_or(self.options.dialect.wraps)
    }

    pub fn valid_alignment(&self, alignment: u64) -> Result<u64> {
        if alignment.count_ones() > 1 || alignment > 1 << 28 {
            return Err(self.problem("this must be a power of two, up to 2 to the 28th"));
        }
        Ok(alignment)
    }

    /// The attribute applies to the innermost type of a declarator.
    fn vectorised(&self, ty: Type, attributes: &Attributes) -> Result<Type> {
        let inner = |inner: &Type| self.vectorised(inner.clone(), attributes).map(Rc::new);
        let kind = match &ty.kind {
            Kind::Pointer(pointee) => Kind::Pointer(inner(pointee)?),
            Kind::Array(element, length) => Kind::Array(inner(element)?, *length),
            Kind::Function(it) => {
                function_type(self.vectorised(it.result.clone(), attributes)?, it.parameters.clone(), it.variadic).kind
            }
            _ if ty.scalar(self.abi).is_none() => {
                return Err(self.problem(format!("a vector cannot be made of `{ty}`")));
            }
            _ => {
                match attributes.vector_lanes.unwrap_or(attributes.vector_bytes.unwrap_or(0) / self.fixed_size(&ty)?) {
                    count @ 1..=MAX_LANES => ty.unqualified().vector(count).kind,
                    _ => return Err(self.problem(format!("a vector has from 1 to {MAX_LANES} lanes"))),
                }
            }
        };
        Ok(Type { kind, ..ty })
    }

    /// The type that `mode` and `vector_size` make of `ty`.
    pub fn resized_by(&self, ty: Type, attributes: &Attributes) -> Result<Type> {
        let integer = |bits| Kind::Integer(Integer::with_bits(bits, ty.is_signed(), self.abi));
        if attributes.vector_bytes.or(attributes.vector_lanes).is_some() {
            return self.vectorised(ty, attributes);
        }
        let Some(mode) = attributes.mode else { return Ok(ty) };
        let float = |name: &str| match name {
            "S" => Some(Float::Single),
            "D" => Some(if self.abi.processor == Processor::Avr { Float::Binary64 } else { Float::Double }),
            "X" => Some(Float::Long),
            "T" => Some(Float::Quad),
            _ => None,
        };
        let kind = match (mode, &ty.kind) {
            (_, Kind::Float(_)) => mode.strip_suffix('F').and_then(float).map(Kind::Float),
            (_, Kind::Complex(_)) => mode.strip_suffix('C').and_then(float).map(|it| Type::from(it).complex().kind),
            _ if ty.integer().is_none() => None,
            ("QI" | "byte", _) => Some(integer(8)),
            ("HI", _) => Some(integer(16)),
            ("SI", _) => Some(integer(32)),
            ("DI", _) => Some(integer(64)),
            ("TI", _) => Some(integer(128)),
            ("word" | "unwind_word", _) => Some(integer(self.abi.word_bits())),
            ("pointer", _) => Some(integer(self.pointer_bits())),
            _ => None,
        };
        let kind = kind.ok_or_else(|| self.problem(format!("the mode `{mode}` is not supported for `{ty}`")))?;
        Ok(Type { kind, ..ty })
    }
}
