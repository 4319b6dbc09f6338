//! What an expression stands for: a value, or a place.

use std::ops::Range;

use crate::ir::{Atomicity, Expr, Text};
use crate::lower::fold;
use crate::lower::types::{Kind, Type};

/// An rvalue. An aggregate's `expr` is its address, and that of `void` means nothing.
///
/// The loads in `expr` happen where it is used, so it may be used only once, and no sequence point that orders its
/// reads may come before that use. Freezing it lifts both limits.
#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    pub expr: Expr,
}

impl Value {
    pub fn void() -> Value {
        Value { ty: Type::void(), expr: Expr::Null }
    }

    pub fn bool(condition: Expr) -> Value {
        Value { ty: Type::bool(), expr: fold::from_truth(condition, 8) }
    }

    /// A `void *`.
    pub fn pointer(expr: Expr) -> Value {
        Value { ty: Type::void().pointer(), expr }
    }

    /// The mathematical value of an integer constant.
    pub fn number(&self) -> Option<i128> {
        let Expr::Int { value, bits } = self.expr else { return None };
        Some(if self.ty.integer()?.signed { fold::sign_extend(value, bits) } else { value as i128 })
    }
}

/// An object or function that an expression designates.
#[derive(Clone)]
pub struct Lvalue {
    pub ty: Type,
    pub address: Expr,
    /// The first bit past `address`, and the width.
    pub bit_field: Option<(u32, u32)>,
    /// As [`MemoryRef::location`](crate::ir::MemoryRef::location).
    pub location: Option<Range<i64>>,
    pub member: Option<Text>,
    /// The tag of the struct that has the member.
    pub record: Option<Text>,
    /// It is a member of a struct, and another comes after it.
    pub is_followed: bool,
    /// That of a member, or of a variable that asks for one.
    pub alignment: Option<u64>,
    /// What the address must be a multiple of. It is 1 where the compiler has chosen the address.
    pub aligned_to: u64,
    /// Of an atomic access to it, unless that is sequentially consistent.
    pub order: Option<Atomicity>,
    /// What reading it gives, if it is `constexpr`.
    pub constant: Option<Expr>,
    /// It is a register of the processor's, where a write does more than store.
    pub on_write: Option<OnWrite>,
}

#[derive(Clone, Copy)]
pub enum OnWrite {
    /// The bits that are 1 in the value are set, or cleared, and the others stay.
    Set,
    Clear,
    /// This model is called with the value too.
    Call(&'static str),
}

impl Lvalue {
    pub fn new(ty: Type, address: Expr) -> Lvalue {
        Lvalue {
            ty,
            address,
            bit_field: None,
            location: None,
            member: None,
            record: None,
            is_followed: false,
            alignment: None,
            aligned_to: 1,
            order: None,
            constant: None,
            on_write: None,
        }
    }
}

pub enum Operand {
    Lvalue(Lvalue),
    Value(Value),
}

impl Operand {
    pub fn ty(&self) -> &Type {
        match self {
            Operand::Lvalue(Lvalue { ty, .. }) | Operand::Value(Value { ty, .. }) => ty,
        }
    }

    /// Of an aggregate, whose value is its address.
    pub fn into_place(self) -> Lvalue {
        match self {
            Operand::Lvalue(place) => place,
            Operand::Value(value) => Lvalue::new(value.ty, value.expr),
        }
    }

    /// The most alignment that an element needs. That of an array in a packed struct is less than its type's.
    pub fn packing(&self) -> u64 {
        match self {
            Operand::Lvalue(array) if matches!(array.ty.kind, Kind::Array(..)) => array.aligned_to,
            _ => u64::MAX,
        }
    }
}

/// What a call's text says of an argument, and its parameter's type may not.
#[derive(Clone)]
pub struct Written {
    pub ty: Type,
    /// How many objects of the pointer's type it leads to, if that is known.
    pub count: Option<u64>,
}
