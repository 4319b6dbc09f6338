//! The GNU attributes that change what a declaration means.

use lang_c::ast::{Expression, Extension};
use lang_c::span::Node;

use super::types::{Float, Integer, Kind, Type};
use super::{Lowering, Result};

/// The priority of a constructor or destructor that names none.
const DEFAULT_PRIORITY: u64 = 65_535;

#[derive(Clone, Default)]
pub struct Attributes<'a> {
    pub aligned: Option<u64>,
    pub packed: bool,
    pub noreturn: bool,
    pub never_called: bool,
    pub weak: bool,
    pub gnu_inline: bool,
    pub cleanup: Option<&'a Node<Expression>>,
    pub constructor: Option<u64>,
    pub destructor: Option<u64>,
    /// The name in an `alias` attribute or an assembler label.
    pub alias: Option<String>,
    mode: Option<&'a str>,
    vector_bytes: Option<u64>,
}

impl Attributes<'_> {
    pub fn align_to(&mut self, alignment: u64) {
        self.aligned = self.aligned.max(Some(alignment).filter(|&alignment| alignment > 0));
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn read_attributes(
        &mut self,
        extensions: &'a [Node<Extension>],
        into: &mut Attributes<'a>,
    ) -> Result<()> {
        for extension in extensions {
            match &extension.node {
                Extension::Attribute(attribute) => self.at(extension.span.start, |this| {
                    this.read_attribute(&attribute.name.node, attribute.arguments.first(), into)
                })?,
                Extension::AsmLabel(label) => into.alias = Some(self.string_text(&label.node)),
                Extension::AvailabilityAttribute(_) => {}
            }
        }
        Ok(())
    }

    fn read_attribute(
        &mut self,
        name: &str,
        argument: Option<&'a Node<Expression>>,
        into: &mut Attributes<'a>,
    ) -> Result<()> {
        let mut number = |default| argument.map_or(Ok(default), |argument| self.constant_count(argument));
        match (name, argument.map(|argument| &argument.node)) {
            ("aligned", _) => {
                let alignment = number(16)?;
                into.align_to(self.valid_alignment(alignment)?);
            }
            ("constructor", _) => into.constructor = Some(number(DEFAULT_PRIORITY)?),
            ("destructor", _) => into.destructor = Some(number(DEFAULT_PRIORITY)?),
            ("vector_size", Some(_)) => {
                let bytes = number(0)?;
                into.vector_bytes = Some(self.valid_alignment(bytes)?.max(1));
            }
            ("packed", _) => into.packed = true,
            ("noreturn", _) => into.noreturn = true,
            ("error", _) => into.never_called = true,
            ("weak", _) => into.weak = true,
            ("gnu_inline", _) => into.gnu_inline = true,
            ("cleanup", Some(_)) => into.cleanup = argument,
            ("mode", Some(Expression::Identifier(mode))) => into.mode = Some(mode.node.name.trim_matches('_')),
            ("alias", Some(Expression::StringLiteral(target))) => into.alias = Some(self.string_text(&target.node)),
            _ => return Err(self.problem(format!("this use of the attribute `{name}` is not supported"))),
        }
        Ok(())
    }

    pub(super) fn valid_alignment(&self, alignment: u64) -> Result<u64> {
        if alignment.count_ones() > 1 || alignment > 1 << 28 {
            return Err(self.problem("this must be a power of two, up to 2 to the 28th"));
        }
        Ok(alignment)
    }

    /// The type that `mode` and `vector_size` make of `ty`.
    pub(super) fn resized_by(&self, ty: Type, attributes: &Attributes) -> Result<Type> {
        let integer = |bits| Kind::Integer(Integer::with_bits(bits, ty.is_signed(), self.model));
        let kind = match (attributes.vector_bytes, attributes.mode) {
            (Some(bytes), _) if ty.pointee().is_none() && ty.scalar(self.model).is_some() => {
                Kind::Opaque { bytes, alignment: bytes.min(16) }
            }
            (Some(_), _) => return Err(self.problem("`vector_size` is supported on arithmetic types only")),
            (_, None) => return Ok(ty),
            (_, Some(mode)) => match (mode, &ty.kind) {
                ("SF", Kind::Float(_)) => Kind::Float(Float::Single),
                ("DF", Kind::Float(_)) => Kind::Float(Float::Double),
                ("XF", Kind::Float(_)) => Kind::Float(Float::Extended),
                ("TF", Kind::Float(_)) => Kind::Float(Float::Quad),
                ("TC", Kind::Opaque { .. }) => Kind::Opaque { bytes: 32, alignment: 16 },
                ("QI" | "byte", Kind::Integer(_) | Kind::Enum(_)) => integer(8),
                ("HI", Kind::Integer(_) | Kind::Enum(_)) => integer(16),
                ("SI", Kind::Integer(_) | Kind::Enum(_)) => integer(32),
                ("DI", Kind::Integer(_) | Kind::Enum(_)) => integer(64),
                ("TI", Kind::Integer(_) | Kind::Enum(_)) => integer(128),
                ("word" | "pointer" | "unwind_word", Kind::Integer(_)) => integer(self.pointer_bits()),
                _ => return Err(self.problem(format!("the mode `{mode}` is not supported for `{ty}`"))),
            },
        };
        Ok(Type { kind, ..ty })
    }
}
