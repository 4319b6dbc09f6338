//! Structs and unions, with their members.

use std::cell::{OnceCell, UnsafeCell};
use std::rc::Rc;

use super::{Kind, Type};
use crate::ir::{TempId, Text};

pub struct Record {
    pub name: Text,
    pub is_union: bool,
    /// A cell, so that [`Record::forget_layout`] can end the cycles that pointers to records make.
    layout: UnsafeCell<OnceCell<Layout>>,
}

#[derive(Default)]
pub struct Layout {
    /// Without the unnamed bit-fields.
    pub fields: Vec<Field>,
    pub bytes: u64,
    /// Holds the size in place of `bytes`, if a member's length is variable.
    pub variable_bytes: Option<TempId>,
    pub alignment: u64,
}

#[derive(Clone, Default)]
pub struct Field {
    /// Empty for an anonymous struct or union.
    pub name: Text,
    pub ty: Type,
    /// After a member of variable length: holds the byte from which `bit_offset` counts.
    pub base: Option<TempId>,
    pub bit_offset: u64,
    pub width: Option<u32>,
    /// It is a bit-field in the same memory location as the field before it (C11 3.14).
    pub adjoins: bool,
    pub alignment: u64,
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

    pub fn variable_bytes(&self) -> Option<TempId> {
        self.layout().get()?.variable_bytes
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
