//! C's types, with their sizes and alignments (C11 6.2.5 to 6.2.7, and each target's ABI).

mod record;

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

use cverify_model::Notation;
use cverify_model::float::Format;

pub use self::record::{Field, Layout, Record};
use crate::ir::{Scalar, TempId, Text};
use crate::target::{Processor, Target};

#[derive(Clone, Default)]
pub struct Type {
    pub kind: Kind,
    pub qualifiers: Qualifiers,
    /// Set by an `aligned` attribute on a typedef, which may also lower the alignment.
    pub alignment: Option<u64>,
    /// Of a value only: the width that gcc computes in, if it stems from a bit-field wider than `int`.
    pub precision: Option<u32>,
    /// It is declared as `sig_atomic_t`.
    pub is_signal_safe: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub constant: bool,
    pub volatile: bool,
    pub atomic: bool,
}

#[derive(Clone, Default)]
pub enum Kind {
    #[default]
    Void,
    Integer(Integer),
    Enum(Rc<Enumeration>),
    Float(Float),
    Pointer(Rc<Type>),
    Array(Rc<Type>, Length),
    Function(Rc<Signature>),
    Record(Rc<Record>),
    /// With the type of its parts.
    Complex(Rc<Type>),
    /// GNU C's, with the type and the number of its lanes.
    Vector(Rc<Type>, u64),
    /// A decimal floating type, with its size. It can be copied, and nothing else.
    Decimal(u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Integer {
    pub rank: Rank,
    pub signed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Bool,
    /// Plain `char`, which is a type of its own.
    PlainChar,
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
    /// `_BitInt`, with its width.
    Precise(u8),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Float {
    Half,
    Single,
    Double,
    /// `_Float64`, which on AVR is wider than `double`.
    Binary64,
    Long,
    Quad,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Unknown,
    Fixed(u64),
    /// The temporary holds the number of elements.
    Variable(TempId),
}

pub struct Signature {
    pub result: Type,
    /// `None` for a function without a prototype.
    pub parameters: Option<Vec<Type>>,
    pub variadic: bool,
}

pub struct Enumeration {
    pub name: Text,
    pub body: OnceCell<(Integer, Vec<(Text, i128)>)>,
}

impl Integer {
    pub const INT: Integer = Integer { rank: Rank::Int, signed: true };
    pub const UNSIGNED: Integer = Integer { rank: Rank::Int, signed: false };

    pub fn bits(self, abi: Target) -> u32 {
        match self.rank {
            Rank::Bool | Rank::PlainChar | Rank::Char => 8,
            Rank::Short => 16,
            Rank::Int => abi.int_bits(),
            Rank::Long => abi.long_bits(),
            Rank::LongLong => 64,
            Rank::Int128 => 128,
            Rank::Precise(bits) => bits.into(),
        }
    }

    /// The lowest-ranking type of at least this width.
    pub fn with_bits(bits: u32, signed: bool, abi: Target) -> Integer {
        let ranks =
            [Rank::Char, Rank::Short, Rank::Int, Rank::Long, Rank::LongLong].map(|rank| Integer { rank, signed });
        ranks.into_iter().find(|integer| integer.bits(abi) >= bits).unwrap_or(Integer { rank: Rank::Int128, signed })
    }

    pub fn holds(self, value: i128, abi: Target) -> bool {
        let magnitude_bits = self.bits(abi) - u32::from(self.signed);
        let excess = value.checked_shr(magnitude_bits).unwrap_or(0);
        if value < 0 { self.signed && excess == -1 } else { excess == 0 }
    }

    /// C11 6.3.1.1.
    pub fn promoted(self, abi: Target) -> Integer {
        let signed = self.signed || self.bits(abi) < abi.int_bits();
        if self.rank < Rank::Int { Integer { rank: Rank::Int, signed } } else { self }
    }

    /// The usual arithmetic conversions, C11 6.3.1.8.
    pub fn common(self, other: Integer, abi: Target) -> Integer {
        let (left, right) = (self.promoted(abi), other.promoted(abi));
        let order = |it: Integer| (it.bits(abi), !matches!(it.rank, Rank::Precise(_)), it.rank);
        let (low, high) = if order(left) <= order(right) { (left, right) } else { (right, left) };
        Integer { rank: high.rank, signed: high.signed && (low.signed || high.bits(abi) > low.bits(abi)) }
    }
}

impl Float {
    pub fn name(self) -> &'static str {
        ["_Float16", "float", "double", "_Float64", "long double", "_Float128"][self as usize]
    }

    pub fn format(self, abi: Target) -> Format {
        match self {
            Float::Half => Format::Half,
            Float::Single => Format::Single,
            Float::Double => abi.double(),
            Float::Binary64 => Format::Double,
            Float::Long => abi.long_double(),
            Float::Quad => Format::Quad,
        }
    }

    /// With the padding.
    pub fn bits(self, abi: Target) -> u32 {
        match self.format(abi) {
            Format::Extended if abi.processor == Processor::I386 => 96,
            format => format.width().next_power_of_two(),
        }
    }
}

impl From<Float> for Type {
    fn from(float: Float) -> Type {
        Kind::Float(float).into()
    }
}

impl Signature {
    pub fn fixed(result: Type, parameters: Vec<Type>) -> Signature {
        Signature { result, parameters: Some(parameters), variadic: false }
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Type {
        Type { kind, ..Type::default() }
    }
}

impl From<Integer> for Type {
    fn from(integer: Integer) -> Type {
        Kind::Integer(integer).into()
    }
}

impl Type {
    pub fn void() -> Type {
        Kind::Void.into()
    }

    pub fn int() -> Type {
        Integer::INT.into()
    }

    pub fn char() -> Type {
        Integer { rank: Rank::PlainChar, signed: true }.into()
    }

    pub fn bool() -> Type {
        Integer { rank: Rank::Bool, signed: false }.into()
    }

    /// `ptrdiff_t` if `signed`, and else `size_t`.
    pub fn word(signed: bool, abi: Target) -> Type {
        Integer { rank: if abi.pointer_bits() == 64 { Rank::Long } else { Rank::Int }, signed }.into()
    }

    pub fn pointer(self) -> Type {
        Kind::Pointer(Rc::new(self)).into()
    }

    pub fn array(self, length: Length) -> Type {
        Kind::Array(Rc::new(self), length).into()
    }

    pub fn unqualified(&self) -> Type {
        self.kind.clone().into()
    }

    /// As `typeof_unqual` has it, which also strips an array's elements.
    pub fn without_qualifiers(&self) -> Type {
        match &self.kind {
            Kind::Array(element, length) => element.without_qualifiers().array(*length),
            _ => self.unqualified(),
        }
    }

    /// Qualifying an array qualifies its elements.
    pub fn qualified(mut self, more: Qualifiers) -> Type {
        if more == Qualifiers::default() {
            return self;
        }
        if let Kind::Array(element, _) = &mut self.kind {
            *element = Rc::new(Type::clone(element).qualified(more));
        } else {
            self.qualifiers.constant |= more.constant;
            self.qualifiers.volatile |= more.volatile;
            self.qualifiers.atomic |= more.atomic;
        }
        self
    }

    /// The type of a parameter or a value that is declared with this one.
    pub fn decayed(self) -> Type {
        match self.kind {
            Kind::Array(element, _) => Kind::Pointer(element).into(),
            Kind::Function(_) => self.pointer(),
            _ => self,
        }
    }

    pub fn integer(&self) -> Option<Integer> {
        match &self.kind {
            Kind::Integer(integer) => Some(*integer),
            Kind::Enum(enumeration) => Some(enumeration.body.get().map_or(Integer::UNSIGNED, |body| body.0)),
            _ => None,
        }
    }

    pub fn pointee(&self) -> Option<&Type> {
        if let Kind::Pointer(pointee) = &self.kind { Some(pointee) } else { None }
    }

    /// The type itself, or for an array of any number of dimensions that of its elements.
    pub fn element(&self) -> &Type {
        if let Kind::Array(inner, _) = &self.kind { inner.element() } else { self }
    }

    pub fn signature(&self) -> Option<&Rc<Signature>> {
        if let Kind::Function(signature) = &self.kind { Some(signature) } else { None }
    }

    /// Of a pointer to a function.
    pub fn callee(&self) -> Option<&Rc<Signature>> {
        self.pointee()?.signature()
    }

    pub fn record(&self) -> Option<&Rc<Record>> {
        if let Kind::Record(record) = &self.kind { Some(record) } else { None }
    }

    pub fn complete_record(&self) -> Option<&Rc<Record>> {
        self.record().filter(|record| record.layout().get().is_some())
    }

    /// Of a struct or union that has one.
    pub fn tag(&self) -> Option<&Text> {
        Some(&self.record()?.name).filter(|name| !name.is_empty())
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tag().is_some_and(|own| **own == *tag)
    }

    pub fn is_void(&self) -> bool {
        matches!(self.kind, Kind::Void)
    }

    pub fn is_bool(&self) -> bool {
        self.integer().is_some_and(|integer| integer.rank == Rank::Bool)
    }

    pub fn is_signed(&self) -> bool {
        self.integer().is_some_and(|integer| integer.signed)
    }

    /// Of a number.
    pub fn notation(&self, abi: Target) -> Notation {
        match self.float() {
            Some(float) => Notation::Float(float.format(abi)),
            None if self.is_signed() => Notation::Signed,
            None => Notation::Unsigned,
        }
    }

    /// Whether a value of this type travels as its address.
    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Record(_) | Kind::Array(..) | Kind::Decimal(_)) || self.lanes().is_some()
    }

    pub fn float(&self) -> Option<Float> {
        if let Kind::Float(float) = self.kind { Some(float) } else { None }
    }

    /// The type and the number of the parts of a complex number or a vector.
    pub fn lanes(&self) -> Option<(&Type, u64)> {
        match &self.kind {
            Kind::Complex(part) => Some((part, 2)),
            Kind::Vector(lane, count) => Some((lane, *count)),
            _ => None,
        }
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.kind, Kind::Vector(..))
    }

    pub fn complex(self) -> Type {
        Kind::Complex(Rc::new(self)).into()
    }

    pub fn vector(self, count: u64) -> Type {
        Kind::Vector(Rc::new(self), count).into()
    }

    /// Whether it is an array, or a member is at any depth.
    pub fn has_array(&self) -> bool {
        match &self.kind {
            Kind::Record(record) => record.fields().iter().any(|field| field.ty.has_array()),
            kind => matches!(kind, Kind::Array(..)),
        }
    }

    pub fn scalar(&self, abi: Target) -> Option<Scalar> {
        match &self.kind {
            Kind::Pointer(_) => Some(Scalar::Pointer),
            Kind::Float(float) => Some(Scalar::Int(float.bits(abi))),
            _ => self.integer().map(|integer| Scalar::Int(integer.bits(abi))),
        }
    }

    pub fn is_variable_length(&self) -> bool {
        match &self.kind {
            Kind::Array(element, length) => matches!(length, Length::Variable(_)) || element.is_variable_length(),
            Kind::Record(record) => record.variable_bytes().is_some(),
            _ => false,
        }
    }

    /// Whether a variable length is anywhere in the type (C11 6.7.6).
    pub fn is_variably_modified(&self) -> bool {
        match &self.kind {
            Kind::Array(_, Length::Variable(_)) => true,
            Kind::Array(inner, _) | Kind::Pointer(inner) => inner.is_variably_modified(),
            Kind::Function(signature) => signature.result.is_variably_modified(),
            _ => self.is_variable_length(),
        }
    }

    /// `None` if the type is incomplete or of variable length. As in GNU C, `void` and functions take one byte.
    pub fn bytes(&self, abi: Target) -> Option<u64> {
        match &self.kind {
            Kind::Void | Kind::Function(_) => Some(1),
            Kind::Array(element, Length::Fixed(length)) => Some(element.bytes(abi)?.saturating_mul(*length)),
            Kind::Array(..) => None,
            Kind::Record(record) => record.layout().get().filter(|it| it.variable_bytes.is_none()).map(|it| it.bytes),
            Kind::Decimal(bytes) => Some(*bytes),
            Kind::Complex(part) => Some(2 * part.bytes(abi)?),
            Kind::Vector(lane, count) => Some(lane.bytes(abi)? * count.next_power_of_two()),
            Kind::Integer(Integer { rank: Rank::Precise(bits), .. }) => {
                let bytes = u64::from(*bits).div_ceil(8);
                Some(bytes.next_multiple_of(Type::scalar_alignment(bytes.next_power_of_two().min(8), abi)))
            }
            _ => match self.scalar(abi)? {
                Scalar::Int(bits) => Some(u64::from(bits / 8)),
                _ => Some(u64::from(abi.pointer_bits() / 8)),
            },
        }
    }

    pub fn align(&self, abi: Target) -> u64 {
        let bytes = || self.bytes(abi).unwrap_or(1);
        self.alignment.unwrap_or_else(|| match &self.kind {
            Kind::Array(element, _) => element.align(abi),
            _ if self.qualifiers.atomic && bytes().is_power_of_two() && bytes() <= 16 => {
                bytes().min(abi.biggest_alignment())
            }
            Kind::Record(record) => record.layout().get().map_or(1, |layout| layout.alignment),
            Kind::Complex(part) => part.align(abi),
            Kind::Vector(..) if abi.is_riscv() => bytes(),
            Kind::Vector(..) | Kind::Decimal(_) => bytes().min(abi.biggest_alignment()),
            Kind::Integer(Integer { rank: Rank::Precise(_), .. }) => {
                Type::scalar_alignment(bytes().next_power_of_two().min(8), abi)
            }
            _ => Type::scalar_alignment(bytes(), abi),
        })
    }

    fn scalar_alignment(bytes: u64, abi: Target) -> u64 {
        bytes.min(if abi.processor == Processor::I386 && bytes < 16 { 4 } else { abi.biggest_alignment() })
    }

    /// What `__alignof__` says: i386 prefers 8 for the 8-byte scalars that it lays out at 4.
    pub fn preferred_align(&self, abi: Target) -> u64 {
        match &self.kind {
            Kind::Array(element, _) if self.alignment.is_none() => element.preferred_align(abi),
            Kind::Complex(part) if self.alignment.is_none() => part.preferred_align(abi),
            _ if self.alignment.is_none() && abi.is_x86() && self.scalar(abi) == Some(Scalar::Int(64)) => 8,
            _ => self.align(abi),
        }
    }

    /// C11 6.2.7, apart from the outermost qualifiers.
    pub fn is_compatible(&self, other: &Type) -> bool {
        let exactly = |left: &Type, right: &Type| left.qualifiers == right.qualifiers && left.is_compatible(right);
        match (&self.kind, &other.kind) {
            (Kind::Void, Kind::Void) => true,
            (Kind::Enum(left), Kind::Enum(right)) => Rc::ptr_eq(left, right),
            (Kind::Record(left), Kind::Record(right)) => Rc::ptr_eq(left, right),
            (Kind::Float(left), Kind::Float(right)) => left == right,
            (Kind::Decimal(left), Kind::Decimal(right)) => left == right,
            (Kind::Complex(left), Kind::Complex(right)) => left.is_compatible(right),
            (Kind::Vector(left, one), Kind::Vector(right, two)) => one == two && left.is_compatible(right),
            (Kind::Pointer(left), Kind::Pointer(right)) => exactly(left, right),
            (Kind::Array(left, Length::Fixed(one)), Kind::Array(right, Length::Fixed(two))) => {
                one == two && exactly(left, right)
            }
            (Kind::Array(left, _), Kind::Array(right, _)) => exactly(left, right),
            (Kind::Function(left), Kind::Function(right)) => {
                left.result.is_compatible(&right.result)
                    && left.parameters.as_ref().zip(right.parameters.as_ref()).is_none_or(|(ours, theirs)| {
                        (ours.len(), left.variadic) == (theirs.len(), right.variadic)
                            && ours.iter().zip(theirs).all(|(one, two)| one.is_compatible(two))
                    })
            }
            _ => self.integer().is_some() && self.integer() == other.integer(),
        }
    }

    /// The more informative of two declarations of one thing.
    pub fn composite(self, earlier: &Type) -> Type {
        match (&self.kind, &earlier.kind) {
            (Kind::Array(_, Length::Unknown), Kind::Array(..)) => earlier.clone(),
            (Kind::Function(signature), Kind::Function(_)) if signature.parameters.is_none() => earlier.clone(),
            _ => self,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.kind {
            Kind::Void => write!(out, "void"),
            Kind::Integer(Integer { rank, signed }) => {
                let name = match rank {
                    Rank::Bool => "_Bool",
                    Rank::PlainChar | Rank::Char => "char",
                    Rank::Short => "short",
                    Rank::Int => "int",
                    Rank::Long => "long",
                    Rank::LongLong => "long long",
                    Rank::Int128 => "__int128",
                    Rank::Precise(bits) => &format!("_BitInt({bits})"),
                };
                write!(out, "{}{name}", if *signed || *rank == Rank::Bool { "" } else { "unsigned " })
            }
            Kind::Enum(enumeration) => write!(out, "enum {}", enumeration.name),
            Kind::Float(float) => out.write_str(float.name()),
            Kind::Pointer(pointee) => write!(out, "{pointee} *"),
            Kind::Array(element, _) => write!(out, "{element}[]"),
            Kind::Function(signature) => write!(out, "{}()", signature.result),
            Kind::Record(record) => {
                let name = if record.name.is_empty() { "{...}" } else { &record.name };
                write!(out, "{} {name}", if record.is_union { "union" } else { "struct" })
            }
            Kind::Complex(part) => write!(out, "{part} _Complex"),
            Kind::Vector(lane, count) => write!(out, "a vector of {count} times {lane}"),
            Kind::Decimal(bytes) => write!(out, "_Decimal{}", bytes * 8),
        }
    }
}

pub fn function_type(result: Type, parameters: Option<Vec<Type>>, variadic: bool) -> Type {
    Kind::Function(Rc::new(Signature { result: result.unqualified(), parameters, variadic })).into()
}
