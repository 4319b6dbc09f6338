//! Names and what they stand for (C11 6.2.1, 6.2.3).

use rustc_hash::FxHashMap;

use super::symbol::SymbolId;
use super::value::{Lvalue, Value};
use crate::lower::types::Type;

#[derive(Clone)]
pub enum Binding {
    Typedef(Type),
    Constant(Type, i128),
    /// With the type that this scope gives it.
    Symbol(SymbolId, Type),
    /// A parameter or a local variable, static or not.
    Local(Lvalue),
    /// A `constexpr` scalar: its object, and its value.
    Known(Box<Binding>, Value),
}

#[derive(Clone, Default)]
pub struct Scope<'a> {
    pub names: FxHashMap<&'a str, Binding>,
    pub tags: FxHashMap<&'a str, Type>,
    /// The types that are defined here, by their offset, since some expressions are lowered twice.
    pub bodies: FxHashMap<usize, Type>,
}
