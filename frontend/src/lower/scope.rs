//! Names and what they stand for (C11 6.2.1, 6.2.3).

use rustc_hash::FxHashMap;

use super::Lowering;
use super::body::Lvalue;
use super::symbols::SymbolId;
use super::types::Type;
use crate::error::Problem;
use crate::syntax::spelling;

#[derive(Clone)]
pub enum Binding {
    Typedef(Type),
    Constant(Type, i128),
    /// With the type that this scope gives it.
    Symbol(SymbolId, Type),
    /// A parameter or a local variable, static or not.
    Local(Lvalue),
}

#[derive(Default)]
pub struct Scope<'a> {
    pub names: FxHashMap<&'a str, Binding>,
    pub tags: FxHashMap<&'a str, Type>,
    /// The types that are defined here, by their offset, since some expressions are lowered twice.
    pub bodies: FxHashMap<usize, Type>,
}

impl<'a> Lowering<'a> {
    /// From the innermost outwards.
    pub(super) fn visible_scopes(&self) -> impl Iterator<Item = &Scope<'a>> {
        let driver = self.sees_driver(self.body.unit).then(|| self.user_scopes());
        self.body.scopes.iter().rev().chain([&self.units[self.body.unit].scope]).chain(driver.into_iter().flatten())
    }

    pub(super) fn innermost_scope(&mut self) -> &mut Scope<'a> {
        self.body.scopes.last_mut().unwrap_or(&mut self.units[self.body.unit].scope)
    }

    pub(super) fn lookup(&self, name: &str) -> Option<&Binding> {
        self.visible_scopes().find_map(|scope| scope.names.get(name))
    }

    pub(super) fn bind(&mut self, name: &'a str, binding: Binding) {
        self.innermost_scope().names.insert(name, binding);
    }

    pub(super) fn with_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.body.scopes.push(Scope::default());
        let result = work(self);
        self.body.scopes.pop();
        result
    }

    pub(super) fn unknown_name(&self, name: &str) -> Problem {
        let names = self.visible_scopes().flat_map(|scope| scope.names.keys().copied());
        self.problem(format!("unknown name `{}`", spelling(name))).suggesting(name, names)
    }
}
