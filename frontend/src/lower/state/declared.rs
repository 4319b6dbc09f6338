//! What the specifiers, declarators and attributes of a declaration say.

use lang_c::ast::{Expression, StorageClassSpecifier};
use lang_c::span::Node;

use crate::lower::types::Type;

/// The priority of a constructor or destructor that names none.
pub const DEFAULT_PRIORITY: u64 = 65_535;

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
    /// The name in an `alias` or `weakref` attribute.
    pub alias: Option<String>,
    pub weak_reference: bool,
    /// The name in an assembler label.
    pub label: Option<String>,
    pub section: Option<String>,
    pub used: bool,
    pub keeps_order: bool,
    pub returns_twice: bool,
    pub ms_layout: bool,
    pub transparent: bool,
    /// Whether signed arithmetic wraps in the function, whatever the flags say.
    pub wraps: Option<bool>,
    pub mode: Option<&'a str>,
    pub vector_bytes: Option<u64>,
    pub vector_lanes: Option<u64>,
    /// Where a vendor's syntax places the variable.
    pub address: Option<u64>,
    /// The start-up code of firmware leaves the variable as it finds it.
    pub uninitialised: bool,
    pub is_handler: bool,
    /// On AVR, the handler starts with interrupts enabled.
    pub unmasks: bool,
    pub is_constexpr: bool,
    /// The type that an enumeration says it is stored in.
    pub underlying: Option<Type>,
}

impl Attributes<'_> {
    /// Takes over those that `copy` hands on.
    pub fn inherit(&mut self, other: &Attributes) {
        self.aligned = self.aligned.max(other.aligned);
        self.packed |= other.packed;
        self.noreturn |= other.noreturn;
        self.keeps_order |= other.keeps_order;
        self.used |= other.used;
        self.address = self.address.or(other.address);
        self.uninitialised |= other.uninitialised;
        self.is_handler |= other.is_handler;
        self.unmasks |= other.unmasks;
        self.returns_twice |= other.returns_twice;
        self.ms_layout |= other.ms_layout;
        self.constructor = self.constructor.or(other.constructor);
        self.destructor = self.destructor.or(other.destructor);
        self.wraps = other.wraps.or(self.wraps);
        self.section = self.section.take().or_else(|| other.section.clone());
    }

    pub fn align_to(&mut self, alignment: u64) {
        self.aligned = self.aligned.max(Some(alignment).filter(|&alignment| alignment > 0));
    }
}

/// What the specifiers of a declaration say.
#[derive(Clone, Default)]
pub struct Specified<'a> {
    pub ty: Type,
    pub storage: Option<&'a StorageClassSpecifier>,
    pub thread_local: bool,
    pub inline: bool,
    /// `__auto_type`: the initialiser gives the type.
    pub inferred: bool,
    pub attributes: Attributes<'a>,
    /// Of a typedef.
    pub says_signed: bool,
}

pub struct Declared<'a> {
    pub name: Option<&'a str>,
    pub ty: Type,
    pub attributes: Attributes<'a>,
    /// Their names, if it is a function.
    pub parameters: Vec<Option<&'a str>>,
}
