//! C does not reserve names such as `send` or `open`, so a program may mean a function of its own by one.

use lang_c::ast::StorageClassSpecifier;

use super::Lowering;
use super::declarator::Specified;
use super::types::Signature;

impl<'a> Lowering<'a> {
    /// Makes a model `static` if the program's prototype of that name cannot be one of the library's function.
    pub(super) fn apart_from_namesake(&self, name: &'a str, model: &Signature, given: Specified<'a>) -> Specified<'a> {
        let declared = self.externals.get(&(name, true)).and_then(|symbol| self.symbols[symbol.0].ty.signature());
        // The kernel's models leave out the parameters that they do not read.
        let unit = self.body.unit;
        let is_model = self.units[unit].provenance != super::Provenance::User && !self.sees_driver(unit);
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
