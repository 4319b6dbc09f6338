//! The symbol table: the linked units, and what they declare.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::scope::Scope;
use super::symbol::{Symbol, SymbolId};
use crate::ir::{self, ObjectId};
use crate::native::Undefined;
use crate::syntax::Unit;

#[derive(Default)]
pub struct SymbolTable<'a> {
    pub units: Vec<Linked<'a>>,
    pub entries: Vec<Symbol<'a>>,
    /// The symbols with external linkage, by name and by whether they are functions.
    pub externals: FxHashMap<(&'a str, bool), SymbolId>,
    /// Symbols that are in the IR but still lack their body or initial value.
    pub pending: VecDeque<SymbolId>,
    /// The hooks that are called and that no linked file defines so far.
    pub waiting_hooks: Vec<SymbolId>,
    /// The symbols that have an assembler label.
    pub labelled: Vec<SymbolId>,
    pub undefined: BTreeMap<String, Undefined>,
    pub sections: Sections,
}

impl<'a> Index<SymbolId> for SymbolTable<'a> {
    type Output = Symbol<'a>;

    fn index(&self, symbol: SymbolId) -> &Symbol<'a> {
        &self.entries[symbol.0]
    }
}

impl IndexMut<SymbolId> for SymbolTable<'_> {
    fn index_mut(&mut self, symbol: SymbolId) -> &mut Self::Output {
        &mut self.entries[symbol.0]
    }
}

/// A translation unit and its file scope.
pub struct Linked<'a> {
    pub unit: &'a Unit,
    pub scope: Scope<'a>,
    pub provenance: Provenance,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Provenance {
    User,
    /// With its number there.
    Library(usize),
    Generated,
}

#[derive(Default)]
pub struct Sections {
    /// Those that are named inside a function, which is typed only if it is needed.
    pub local: Vec<(String, ir::Span)>,
    /// `None` for one whose bounds the program does not name.
    pub gathered: FxHashMap<String, Option<Rc<Gathered>>>,
}

/// A section as one object.
pub struct Gathered {
    pub object: ObjectId,
    pub members: Vec<(SymbolId, u64)>,
    pub bytes: u64,
}
