//! The symbol table: the linked units, what they declare, and which definition an alias leads to.

use std::collections::{BTreeMap, VecDeque};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::scope::{Binding, Scope};
use super::symbol::{Alias, AliasKind, Strength, Symbol, SymbolId};
use crate::ir::{self, ObjectId};
use crate::native::Undefined;
use crate::syntax::Unit;

/// The longest chain of aliases that is followed. gcc refuses a cycle.
const MAX_CHAIN: usize = 64;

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

impl<'a> SymbolTable<'a> {
    pub fn iter(&self) -> impl Iterator<Item = (SymbolId, &Symbol<'a>)> {
        SymbolId::enumerate(&self.entries)
    }

    /// The unit of the symbol's place.
    pub fn unit(&self, symbol: SymbolId) -> &'a Unit {
        self.units[self[symbol].place.0].unit
    }

    pub fn span(&self, symbol: SymbolId) -> ir::Span {
        self.unit(symbol).span(self[symbol].place.1)
    }

    /// The other symbol that this one names, unless a definition of its own comes first.
    pub fn target(&self, symbol: SymbolId) -> Option<SymbolId> {
        let (entry, own) = (&self[symbol], self[symbol].strength());
        let is_function = entry.ty.signature().is_some();
        let is_overridden = match entry.alias {
            Some(Alias { kind: AliasKind::Definition(strength), unit, .. }) => {
                own > Some(strength) || (own == Some(strength) && entry.place.0 <= unit)
            }
            _ => own > Some(Strength::Library),
        };
        if is_overridden {
            return None;
        }
        let name = entry.alias.as_ref().map_or(entry.name, |alias| &alias.target);
        let is_labelled_so = |other: &SymbolId| {
            let is_alike = self[*other].ty.signature().is_some() == is_function;
            self[*other].strength() > Some(Strength::Library) && is_alike && self[*other].link_name() == name
        };
        self.labelled.iter().copied().find(is_labelled_so).or_else(|| {
            let target = match self.units[entry.alias.as_ref()?.unit].scope.names.get(name) {
                Some(Binding::Symbol(target, ty)) if ty.signature().is_some() == is_function => *target,
                _ => *self.externals.get(&(name, is_function))?,
            };
            (target != symbol && (own != Some(Strength::Library) || self[target].strength() > own)).then_some(target)
        })
    }

    /// The definition that `symbol` is another name for.
    pub fn aliased(&self, symbol: SymbolId) -> Option<SymbolId> {
        let chain = std::iter::successors(self.target(symbol), |&last| self.target(last));
        chain.take(MAX_CHAIN).filter(|&target| self[target].strength().is_some()).last()
    }

    /// Whether it is a variable that gcc emits after the functions, and before those that were defined earlier.
    pub fn is_emitted_backwards(&self, symbol: SymbolId) -> bool {
        let entry = &self[symbol];
        self.unit(symbol).is_reordered && !entry.attributes.keeps_order && entry.ty.signature().is_none()
    }

    pub fn defined_hook(&mut self) -> Option<SymbolId> {
        let index = self.waiting_hooks.iter().position(|hook| self[*hook].definition.is_some())?;
        Some(self.waiting_hooks.remove(index))
    }
}

impl<'a> Index<SymbolId> for SymbolTable<'a> {
    type Output = Symbol<'a>;

    fn index(&self, symbol: SymbolId) -> &Symbol<'a> {
        &self.entries[symbol.index()]
    }
}

impl IndexMut<SymbolId> for SymbolTable<'_> {
    fn index_mut(&mut self, symbol: SymbolId) -> &mut Self::Output {
        &mut self.entries[symbol.index()]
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
