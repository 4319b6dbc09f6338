//! A function or variable with linkage (C11 6.2.2).

use std::rc::Rc;

use lang_c::ast::{FunctionDefinition, Initializer};
use lang_c::span::Node;

use super::declared::Attributes;
use crate::ir::{FunctionId, ObjectId};
use crate::lower::types::{Signature, Type};

/// Starts the names of the library's hooks: a call of one links no file, and does nothing unless a linked file defines it.
pub const HOOK: &str = "__cverify_on_";

cverify_model::ids!(SymbolId);

/// The index of a linked unit, and an offset in its text.
pub type Place = (usize, usize);

#[derive(Default)]
pub struct Symbol<'a> {
    pub name: &'a str,
    /// The type of the definition, or else the fullest declared.
    pub ty: Type,
    /// Of the definition, or else of the first declaration.
    pub place: Place,
    pub definition: Option<(Definition<'a>, Strength)>,
    pub noreturn: bool,
    /// The compiler refuses a program in which a call of it is left.
    pub never_called: bool,
    /// Of a function, as its first prototype names them.
    pub parameters: Vec<Option<&'a str>>,
    pub is_address_taken: bool,
    pub external: bool,
    /// It is a function whose body is lowered with the one around it.
    pub is_nested: bool,
    pub thread_local: bool,
    /// The last unit that declares it weak.
    pub weak_in: Option<usize>,
    /// A header of the C library declares it, so that defines it.
    pub is_systems: bool,
    pub alias: Option<Alias>,
    /// Of all its declarations.
    pub attributes: Attributes<'a>,
    pub function: Option<FunctionId>,
    pub object: Option<ObjectId>,
}

impl<'a> Symbol<'a> {
    pub fn strength(&self) -> Option<Strength> {
        self.definition.as_ref().map(|definition| definition.1)
    }

    pub fn function_definition(&self) -> Option<(&'a Node<FunctionDefinition>, Rc<Signature>)> {
        let Some((Definition::Function(syntax, signature), _)) = &self.definition else { return None };
        Some((syntax, signature.clone()))
    }

    pub fn initializer(&self) -> Option<&'a Node<Initializer>> {
        if let Some((Definition::Variable(initializer), _)) = self.definition { initializer } else { None }
    }

    /// The name by which the linker knows it.
    pub fn link_name(&self) -> &str {
        self.alias.as_ref().filter(|alias| alias.kind == AliasKind::Label).map_or(self.name, |alias| &alias.target)
    }
}

#[derive(Clone)]
pub enum Definition<'a> {
    /// The signature has the parameters' types even if the function has no prototype.
    Function(&'a Node<FunctionDefinition>, Rc<Signature>),
    Variable(Option<&'a Node<Initializer>>),
}

/// Which of two definitions is used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// GNU `extern inline`, with which glibc's headers reach into its internals.
    Fallback,
    Library,
    /// Weak or inline.
    Weak,
    Tentative,
    Strong,
}

#[derive(Clone)]
pub struct Alias {
    pub target: String,
    /// The unit that says so, whose `static` names it may mean.
    pub unit: usize,
    pub kind: AliasKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum AliasKind {
    Definition(Strength),
    /// The linker knows the symbol by the target's name.
    Label,
    WeakReference,
}
