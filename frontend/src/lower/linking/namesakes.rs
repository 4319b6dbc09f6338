//! C does not reserve names such as `send` or `open`, so a program may mean a function of its own by one.

use lang_c::ast::StorageClassSpecifier;

use crate::lower::Lowering;
use crate::lower::state::{Provenance, Specified};
use crate::lower::types::Signature;

impl<'a> Lowering<'a> {
    /// Makes a model `static` if the program's prototype of that name cannot be one of the library's function.
    pub fn apart_from_namesake(&self, name: &'a str, model: &Signature, given: Specified<'a>) -> Specified<'a> {
        let declared =
            self.symbols.externals.get(&(name, true)).and_then(|symbol| self.symbols[*symbol].ty.signature());
        // The kernel's models leave out the parameters that they do not read.
        let unit = self.body.unit;
        let is_model = self.symbols.units[unit].provenance != Provenance::User && !self.sees_driver(unit);
        // The models without a result include those that end or check a run. No careless prototype switches them off.
        if is_model && !model.result.is_void() && declared.is_some_and(|declared| differ_in_count(declared, model)) {
            return Specified { storage: Some(&StorageClassSpecifier::Static), ..given };
        }
        given
    }
}

fn differ_in_count(declared: &Signature, model: &Signature) -> bool {
    let (Some(given), Some(wanted)) = (&declared.parameters, &model.parameters) else { return false };
    (given.len() < wanted.len() && !declared.variadic) || (given.len() > wanted.len() && !model.variadic)
}
