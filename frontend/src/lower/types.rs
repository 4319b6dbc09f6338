//! C's types, with their sizes and alignments (C11 6.2.5 to 6.2.7, and the System V ABI for x86).

use std::cell::{OnceCell, UnsafeCell};
use std::fmt;
use std::rc::Rc;

use crate::ir::{Scalar, TempId, Text};
use crate::target::DataModel;

#[derive(Clone, Default)]
pub struct Type {
    pub kind: Kind,
    pub qualifiers: Qualifiers,
    /// Set by an `aligned` attribute on a typedef, which may also lower the alignment.
    pub alignment: Option<u64>,
    /// Of a value only: the width that gcc computes in, if it stems from a bit-field wider than `int`.
    pub precision: Option<u32>,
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
    /// A complex or vector type: it can be copied, and nothing else.
    Opaque {
        bytes: u64,
        alignment: u64,
    },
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
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Float {
    Half,
    Single,
    Double,
    Extended,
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

pub struct Record {
    pub name: Text,
    pub is_union: bool,
    /// A cell, so that [`Record::forget_layout`] can end the cycles that pointers to records make.
    layout: UnsafeCell<OnceCell<Layout>>,
}

pub struct Layout {
    /// Without the unnamed bit-fields.
    pub fields: Vec<Field>,
    pub bytes: u64,
    pub alignment: u64,
}

#[derive(Clone, Default)]
pub struct Field {
    /// Empty for an anonymous struct or union.
    pub name: Text,
    pub ty: Type,
    pub bit_offset: u64,
    pub width: Option<u32>,
    /// It is a bit-field in the same memory location as the field before it (C11 3.14).
    pub adjoins: bool,
    pub alignment: u64,
}

impl Integer {
    pub const INT: Integer = Integer { rank: Rank::Int, signed: true };
    pub const UNSIGNED: Integer = Integer { rank: Rank::Int, signed: false };

    pub fn bits(self, model: DataModel) -> u32 {
        match self.rank {
            Rank::Bool | Rank::PlainChar | Rank::Char => 8,
            Rank::Short => 16,
            Rank::Int => 32,
            Rank::Long => model.pointer_bits(),
            Rank::LongLong => 64,
            Rank::Int128 => 128,
        }
    }

    /// The lowest-ranking type of at least this width.
    pub fn with_bits(bits: u32, signed: bool, model: DataModel) -> Integer {
        let ranks =
            [Rank::Char, Rank::Short, Rank::Int, Rank::Long, Rank::LongLong].map(|rank| Integer { rank, signed });
        ranks.into_iter().find(|integer| integer.bits(model) >= bits).unwrap_or(Integer { rank: Rank::Int128, signed })
    }

    pub fn holds(self, value: i128, model: DataModel) -> bool {
        let magnitude_bits = self.bits(model) - u32::from(self.signed);
        let excess = value.checked_shr(magnitude_bits).unwrap_or(0);
        if value < 0 { self.signed && excess == -1 } else { excess == 0 }
    }

    /// C11 6.3.1.1.
    pub fn promoted(self) -> Integer {
        if self.rank < Rank::Int { Integer::INT } else { self }
    }

    /// The usual arithmetic conversions, C11 6.3.1.8.
    pub fn common(self, other: Integer, model: DataModel) -> Integer {
        let (left, right) = (self.promoted(), other.promoted());
        let (low, high) = if left.rank <= right.rank { (left, right) } else { (right, left) };
        Integer { rank: high.rank, signed: high.signed && (low.signed || high.bits(model) > low.bits(model)) }
    }
}

impl Float {
    pub fn bits(self, model: DataModel) -> u32 {
        match (self, model) {
            (Float::Half, _) => 16,
            (Float::Single, _) => 32,
            (Float::Double, _) => 64,
            (Float::Extended, DataModel::Ilp32) => 96,
            (Float::Extended | Float::Quad, _) => 128,
        }
    }
}

impl Signature {
    pub fn fixed(result: Type, parameters: Vec<Type>) -> Signature {
        Signature { result, parameters: Some(parameters), variadic: false }
    }
}

impl Layout {
    /// Adds a field at the next multiple of its alignment. It takes up `bytes`.
    pub fn append(&mut self, name: Text, ty: Type, bytes: u64, alignment: u64) {
        let start = self.bytes.next_multiple_of(alignment);
        self.fields.push(Field { name, ty, bit_offset: start * 8, alignment, ..Field::default() });
        self.bytes = start + bytes;
    }

    /// A struct without a tag.
    pub fn into_type(self) -> Type {
        Kind::Record(Rc::new(Record { name: "".into(), is_union: false, layout: OnceCell::from(self).into() })).into()
    }
}

impl Field {
    /// The struct or union, if the field is an anonymous one.
    pub fn anonymous(&self) -> Option<&Rc<Record>> {
        self.ty.record().filter(|_| self.name.is_empty())
    }
}

impl Record {
    pub fn incomplete(name: Text, is_union: bool) -> Record {
        Record { name, is_union, layout: UnsafeCell::default() }
    }

    pub fn layout(&self) -> &OnceCell<Layout> {
        // SAFETY: only `forget_layout` makes a unique reference.
        unsafe { &*self.layout.get() }
    }

    /// # Safety
    /// No reference into the layout may exist.
    pub unsafe fn forget_layout(&self) {
        // SAFETY: the caller has promised so, and a record stays on its thread.
        drop(unsafe { (*self.layout.get()).take() });
    }

    pub fn fields(&self) -> &[Field] {
        self.layout().get().map_or(&[], |layout| &layout.fields)
    }

    /// The indices of the fields that lead to a member, through anonymous structs and unions.
    pub fn path_to(&self, name: &str) -> Option<Vec<usize>> {
        self.fields().iter().enumerate().find_map(|(index, field)| match field.anonymous() {
            Some(inner) => Some([vec![index], inner.path_to(name)?].concat()),
            None => (*field.name == *name).then(|| vec![index]),
        })
    }

    /// The named fields, also those inside anonymous ones, each with the record that it lies in.
    pub fn members(&self) -> Vec<(&Record, &Field)> {
        let expand = |field| Field::anonymous(field).map_or_else(|| vec![(self, field)], |inner| inner.members());
        self.fields().iter().flat_map(expand).collect()
    }

    /// The names by which the uses of a field are noted.
    pub fn key(&self, field: &Field) -> (Text, Text) {
        (self.name.clone(), field.name.clone())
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
    pub fn word(signed: bool, model: DataModel) -> Type {
        Integer::with_bits(model.pointer_bits(), signed, model).into()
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

    /// Whether a value of this type travels as its address.
    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Record(_) | Kind::Array(..) | Kind::Opaque { .. })
    }

    /// Whether it is an array, or a member is at any depth.
    pub fn has_array(&self) -> bool {
        match &self.kind {
            Kind::Record(record) => record.fields().iter().any(|field| field.ty.has_array()),
            kind => matches!(kind, Kind::Array(..)),
        }
    }

    pub fn scalar(&self, model: DataModel) -> Option<Scalar> {
        match &self.kind {
            Kind::Pointer(_) => Some(Scalar::Pointer),
            Kind::Float(float) => Some(Scalar::Int(float.bits(model))),
            _ => self.integer().map(|integer| Scalar::Int(integer.bits(model))),
        }
    }

    pub fn is_variable_length(&self) -> bool {
        matches!(&self.kind, Kind::Array(element, length) if matches!(length, Length::Variable(_)) || element.is_variable_length())
    }

    /// Whether a variable length is anywhere in the type (C11 6.7.6).
    pub fn is_variably_modified(&self) -> bool {
        match &self.kind {
            Kind::Array(_, Length::Variable(_)) => true,
            Kind::Array(inner, _) | Kind::Pointer(inner) => inner.is_variably_modified(),
            Kind::Function(signature) => signature.result.is_variably_modified(),
            _ => false,
        }
    }

    /// `None` if the type is incomplete or of variable length. As in GNU C, `void` and functions take one byte.
    pub fn bytes(&self, model: DataModel) -> Option<u64> {
        match &self.kind {
            Kind::Void | Kind::Function(_) => Some(1),
            Kind::Array(element, Length::Fixed(length)) => Some(element.bytes(model)?.saturating_mul(*length)),
            Kind::Array(..) => None,
            Kind::Record(record) => record.layout().get().map(|layout| layout.bytes),
            Kind::Opaque { bytes, .. } => Some(*bytes),
            _ => match self.scalar(model)? {
                Scalar::Int(bits) => Some(u64::from(bits / 8)),
                _ => Some(u64::from(model.pointer_bits() / 8)),
            },
        }
    }

    pub fn align(&self, model: DataModel) -> u64 {
        let bytes = || self.bytes(model).unwrap_or(1);
        self.alignment.unwrap_or_else(|| match &self.kind {
            Kind::Array(element, _) => element.align(model),
            _ if self.qualifiers.atomic && bytes().is_power_of_two() && bytes() <= 16 => bytes(),
            Kind::Record(record) => record.layout().get().map_or(1, |layout| layout.alignment),
            Kind::Opaque { alignment, .. } => *alignment,
            _ if model == DataModel::Ilp32 && bytes() < 16 => bytes().min(4),
            _ => bytes(),
        })
    }

    /// What `__alignof__` says: i386 prefers 8 for the 8-byte scalars that it lays out at 4.
    pub fn preferred_align(&self, model: DataModel) -> u64 {
        match &self.kind {
            Kind::Array(element, _) if self.alignment.is_none() => element.preferred_align(model),
            _ if self.alignment.is_none() && self.scalar(model) == Some(Scalar::Int(64)) => 8,
            _ => self.align(model),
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
            (Kind::Opaque { bytes: left, .. }, Kind::Opaque { bytes: right, .. }) => left == right,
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
                let name = ["_Bool", "char", "char", "short", "int", "long", "long long", "__int128"][*rank as usize];
                write!(out, "{}{name}", if *signed || *rank == Rank::Bool { "" } else { "unsigned " })
            }
            Kind::Enum(enumeration) => write!(out, "enum {}", enumeration.name),
            Kind::Float(float) => {
                out.write_str(["_Float16", "float", "double", "long double", "_Float128"][*float as usize])
            }
            Kind::Pointer(pointee) => write!(out, "{pointee} *"),
            Kind::Array(element, _) => write!(out, "{element}[]"),
            Kind::Function(signature) => write!(out, "{}()", signature.result),
            Kind::Record(record) => {
                let name = if record.name.is_empty() { "{...}" } else { &record.name };
                write!(out, "{} {name}", if record.is_union { "union" } else { "struct" })
            }
            Kind::Opaque { .. } => write!(out, "a complex or vector type"),
        }
    }
}

pub fn function_type(result: Type, parameters: Option<Vec<Type>>, variadic: bool) -> Type {
    Kind::Function(Rc::new(Signature { result: result.unqualified(), parameters, variadic })).into()
}
