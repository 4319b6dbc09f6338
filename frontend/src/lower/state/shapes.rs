//! The IR's description of types, from which the parts of an object get their names.

use std::rc::Rc;

use cverify_model::float::Format;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::ir::{Member, Shape, ShapeId};
use crate::lower::types::{Field, Kind, Length, Type};
use crate::target::Target;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Integer(u32, bool),
    Float(Format),
    Pointer,
    Array(ShapeId, u64, u64),
    /// The address of a record or enumeration.
    Tagged(usize),
}

#[derive(Default)]
pub struct Shapes {
    table: IndexMap<Key, Shape, FxBuildHasher>,
    /// Keeps the addresses in keys from being used again.
    tagged: Vec<Type>,
}

impl Shapes {
    pub fn into_table(self) -> Vec<Shape> {
        self.table.into_values().collect()
    }

    pub fn of(&mut self, ty: &Type, abi: Target) -> ShapeId {
        let bytes = ty.bytes(abi).unwrap_or(0);
        match &ty.kind {
            Kind::Pointer(_) => self.intern(Key::Pointer, |_| Shape::Pointer),
            Kind::Array(element, length) => {
                let length = if let Length::Fixed(length) = length { *length } else { 0 };
                self.array(element, length, abi)
            }
            Kind::Decimal(_) => self.array(&Type::char(), bytes, abi),
            Kind::Complex(part) => self.array(part, 2, abi),
            Kind::Vector(lane, count) => self.array(lane, *count, abi),
            Kind::Float(float) => {
                let (bits, format) = (float.bits(abi), float.format(abi));
                self.intern(Key::Float(format), |_| Shape::Float { bits, format })
            }
            Kind::Enum(enumeration) => self.intern(Key::Tagged(Rc::as_ptr(enumeration).addr()), |this| {
                this.tagged.push(ty.clone());
                let constants = enumeration.body.get().map(|body| body.1.clone()).unwrap_or_default();
                Shape::Enum {
                    bits: bytes as u32 * 8,
                    signed: ty.is_signed(),
                    name: enumeration.name.clone(),
                    constants,
                }
            }),
            Kind::Record(record) => self.intern(Key::Tagged(Rc::as_ptr(record).addr()), |this| {
                this.tagged.push(ty.clone());
                let members = record.fields().iter().filter(|it| it.base.is_none());
                let members = members.map(|field| this.member(field, abi)).collect();
                Shape::Record { name: record.name.clone(), members }
            }),
            _ => self.integer(bytes as u32 * 8, ty.is_signed()),
        }
    }

    fn member(&mut self, field: &Field, abi: Target) -> Member {
        let (bits, shape) = match field.width {
            Some(width) => (width.into(), self.integer(width, field.ty.is_signed())),
            None => (field.ty.bytes(abi).unwrap_or(0) * 8, self.of(&field.ty, abi)),
        };
        Member { name: field.name.clone(), bit_offset: field.bit_offset, bits, shape }
    }

    fn integer(&mut self, bits: u32, signed: bool) -> ShapeId {
        self.intern(Key::Integer(bits, signed), |_| Shape::Integer { bits, signed })
    }

    fn array(&mut self, element: &Type, length: u64, abi: Target) -> ShapeId {
        let (element_bytes, element) = (element.bytes(abi).unwrap_or(0), self.of(element, abi));
        self.intern(Key::Array(element, element_bytes, length), |_| Shape::Array { element, element_bytes, length })
    }

    fn intern(&mut self, key: Key, make: impl FnOnce(&mut Self) -> Shape) -> ShapeId {
        ShapeId::new(self.table.get_index_of(&key).unwrap_or_else(|| {
            let shape = make(self);
            self.table.insert_full(key, shape).0
        }))
    }
}
