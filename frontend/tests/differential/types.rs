//! The types of generated programs. None has a value that depends on the data model.

use std::rc::Rc;

use crate::program::Generator;

pub const INTEGERS: [&str; 9] = [
    "int",
    "unsigned",
    "char",
    "unsigned char",
    "signed char",
    "short",
    "unsigned short",
    "long long",
    "unsigned long long",
];

/// Every array has at least this many elements, and so has what a pointer to many points at.
pub const SPAN: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Integer(&'static str),
    BitField(&'static str, u32),
    Array(Rc<Type>, usize),
    Record(Rc<Record>),
    Pointer(Rc<Type>),
    PointerToMany(Rc<Type>),
}

#[derive(Debug, PartialEq)]
pub struct Record {
    /// With `struct` or `union`.
    pub name: String,
    /// Called `m0`, `m1` and so on. The first member of a union covers it.
    pub members: Vec<Type>,
}

impl Record {
    pub fn is_union(&self) -> bool {
        self.name.starts_with("union")
    }
}

impl Type {
    pub fn declare(&self, name: &str) -> String {
        match self {
            Type::Integer(integer) => format!("{integer} {name}"),
            Type::BitField(integer, bits) => format!("{integer} {name} : {bits}"),
            Type::Array(element, length) => element.declare(&format!("{name}[{length}]")),
            Type::Record(record) => format!("{} {name}", record.name),
            Type::Pointer(target) | Type::PointerToMany(target) => target.declare(&format!("(*{name})")),
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Type::Integer(_) | Type::BitField(..))
    }

    /// Its size, if every byte is part of an integer and any bytes make a value.
    pub fn plain_bytes(&self) -> Option<usize> {
        match self {
            Type::Integer("_Bool") => None,
            Type::Integer(name) => {
                let sizes = [("char", 1), ("short", 2), ("long", 8)];
                Some(sizes.iter().find(|(word, _)| name.contains(word)).map_or(4, |(_, size)| *size))
            }
            Type::Array(element, length) => Some(element.plain_bytes()? * length),
            Type::Record(record) if record.is_union() => record.members[0].plain_bytes(),
            _ => None,
        }
    }
}

impl Generator {
    pub fn integer_type(&mut self) -> Type {
        Type::Integer(self.pick(&INTEGERS))
    }

    fn target_type(&mut self) -> Type {
        if !self.records.is_empty() && self.rng.bool() { self.pick(&self.records.clone()) } else { self.integer_type() }
    }

    pub fn any_type(&mut self) -> Type {
        match self.rng.usize(..14) {
            0..4 => self.integer_type(),
            4 => Type::Integer("_Bool"),
            5 | 6 => Type::Array(self.integer_type().into(), self.rng.usize(SPAN..7)),
            7 => Type::Array(Type::Array(self.integer_type().into(), SPAN).into(), SPAN),
            8 | 9 => self.target_type(),
            10 => Type::Pointer(self.target_type().into()),
            11 => Type::PointerToMany(self.target_type().into()),
            12 => Type::Pointer(Type::Pointer(self.integer_type().into()).into()),
            _ => Type::Array(Type::Pointer(self.integer_type().into()).into(), SPAN),
        }
    }

    pub fn passable_type(&mut self) -> Type {
        std::iter::repeat_with(|| self.any_type()).find(|ty| !matches!(ty, Type::Array(..))).unwrap()
    }

    pub fn define_record(&mut self) {
        let is_union = self.rng.usize(..3) == 0;
        let mut members = Vec::new();
        if is_union {
            let (integer, length) = self.pick(&[("unsigned char", 16), ("short", 8), ("unsigned", 4)]);
            members.push(Type::Array(Type::Integer(integer).into(), length));
        }
        while members.len() < 2 || (members.len() < 5 && self.rng.usize(..3) > 0) {
            let member = match self.rng.usize(..4) {
                0 => Type::BitField(self.pick(&["signed", "unsigned"]), self.rng.u32(1..32)),
                _ => self.any_type(),
            };
            if !is_union
                || matches!(member, Type::BitField(..))
                || member.plain_bytes().is_some_and(|bytes| bytes <= 16)
            {
                members.push(member);
            }
        }
        let name = format!("{} {}", if is_union { "union" } else { "struct" }, self.name("record"));
        let declared = members.iter().enumerate().map(|(index, member)| member.declare(&format!("m{index}")) + "; ");
        self.declarations += &format!("{name} {{ {}}};\n", declared.collect::<String>());
        self.records.push(Type::Record(Record { name, members }.into()));
    }
}
