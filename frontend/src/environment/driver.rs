//! The driver's file scope, and its types as C declarations.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::table::Table;
use super::usage::Usage;
use crate::lower::types::{Kind, Length, Rank, Record, Signature, Type};
use crate::target::Target;

/// The file scope of the driver, and what it does.
pub struct Driver<'d> {
    pub table: &'d Table,
    pub usage: &'d Usage,
    pub abi: Target,
    /// The complete structs.
    pub tags: &'d FxHashMap<&'d str, Type>,
    /// The typedefs of anonymous structs, in the order of their names.
    pub typedefs: &'d [(&'d str, Type)],
    /// How often a device is probed at most, and whether the user has chosen that number.
    pub probes: u32,
    pub are_probes_chosen: bool,
}

impl Driver<'_> {
    fn typedef_of(&self, ty: &Type) -> Option<&str> {
        self.typedefs.iter().find(|(_, named)| named.is_compatible(ty)).map(|(name, _)| *name)
    }

    /// The type as a complete struct or union. Another file of the module may have the definition.
    pub(super) fn record(&self, ty: &Type) -> Option<Rc<Record>> {
        ty.tag().and_then(|tag| self.tags.get(&**tag)).unwrap_or(ty).complete_record().cloned()
    }

    /// A declaration of `name`, or a type's name if that is empty. Only what a pointer leads to keeps `const`.
    pub fn declare(&self, ty: &Type, name: &str) -> String {
        let based = |base: &str| format!("{base} {name}").trim_end().to_string();
        match &ty.kind {
            Kind::Pointer(pointee) => match &pointee.kind {
                Kind::Function(_) | Kind::Array(..) => self.declare(pointee, &format!("(*{name})")),
                Kind::Record(_) if pointee.tag().is_none() && self.typedef_of(pointee).is_none() => {
                    format!("void *{name}")
                }
                Kind::Pointer(_) => self.declare(pointee, &format!("*{name}")),
                _ => {
                    let constant = if pointee.qualifiers.constant { "const " } else { "" };
                    format!("{constant}{}", self.declare(pointee, &format!("*{name}")))
                }
            },
            Kind::Array(element, Length::Fixed(length)) => self.declare(element, &format!("{name}[{length}]")),
            Kind::Array(element, _) => self.declare(element, &format!("{name}[]")),
            Kind::Function(signature) => self.head(name, signature, |_| String::new()),
            Kind::Record(record) if record.name.is_empty() => based(self.typedef_of(ty).unwrap_or("int")),
            _ => match ty.integer() {
                Some(integer) if integer.rank == Rank::PlainChar => based("char"),
                Some(integer) if integer.rank == Rank::Char && integer.signed => based("signed char"),
                Some(integer) => based(&Type::from(integer).to_string()),
                None => based(&ty.to_string()),
            },
        }
    }

    /// A function's declarator and result, with the parameters that `parameter` names by their index.
    pub fn head(&self, name: &str, signature: &Signature, parameter: impl Fn(usize) -> String) -> String {
        let types = signature.parameters.iter().flatten().enumerate();
        let mut list: Vec<_> = types.map(|(index, ty)| self.declare(ty, &parameter(index))).collect();
        list.extend(signature.variadic.then(|| "...".into()));
        let list = if list.is_empty() { "void".into() } else { list.join(", ") };
        self.declare(&signature.result, &format!("{name}({list})"))
    }
}
