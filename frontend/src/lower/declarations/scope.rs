//! Looks names up, and binds them (C11 6.2.1).

use crate::error::Problem;
use crate::lower::Lowering;
use crate::lower::state::{Binding, Scope};
use crate::syntax::spelling;

impl<'a> Lowering<'a> {
    /// From the innermost outwards.
    pub fn visible_scopes(&self) -> impl Iterator<Item = &Scope<'a>> {
        let driver = self.sees_driver(self.body.unit).then(|| self.user_scopes());
        self.body
            .scopes
            .iter()
            .rev()
            .chain([&self.symbols.units[self.body.unit].scope])
            .chain(driver.into_iter().flatten())
    }

    pub fn innermost_scope(&mut self) -> &mut Scope<'a> {
        self.body.scopes.last_mut().unwrap_or(&mut self.symbols.units[self.body.unit].scope)
    }

    pub fn lookup(&self, name: &str) -> Option<&Binding> {
        self.visible_scopes().find_map(|scope| scope.names.get(name))
    }

    pub fn bind(&mut self, name: &'a str, binding: Binding) {
        self.innermost_scope().names.insert(name, binding);
    }

    pub fn with_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.body.scopes.push(Scope::default());
        let result = work(self);
        self.body.scopes.pop();
        result
    }

    pub fn unknown_name(&self, name: &str) -> Problem {
        let names = self.visible_scopes().flat_map(|scope| scope.names.keys().copied());
        self.problem(format!("unknown name `{}`", spelling(name))).suggesting(name, names)
    }
}
