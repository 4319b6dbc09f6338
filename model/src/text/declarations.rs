//! What a model file has declared so far.

use indexmap::IndexSet;

use super::TextError;
use super::expression::Symbols;
use super::scanner::{Name, Read, Scanner};
use crate::{Model, ProcedureId, Scope, VarId, Variable};

#[derive(Default)]
pub(super) struct ModelReader<'a> {
    pub model: Model,
    pub symbols: Symbols,
    pub procedures: IndexSet<String>,
    pub bodies: Vec<(Vec<(Name, VarId)>, Scanner<'a>)>,
    /// Items that are read once every declaration is known, each at its first word.
    pub deferred: Vec<Scanner<'a>>,
    pub heap_blocks: Option<VarId>,
    pub heap_roots: Vec<VarId>,
    pub heap_regions: Vec<VarId>,
}

impl ModelReader<'_> {
    pub fn variable(&mut self, scanner: &mut Scanner, scope: Scope) -> Read<(Name, VarId)> {
        let name = scanner.name()?;
        scanner.expect(":")?;
        let (sort, notation) = scanner.type_name()?;
        let initial = scanner.eat("=").then(|| self.symbols.expression(scanner, sort, notation)).transpose()?;
        if initial.is_some_and(|initial| !initial.is_closed()) {
            return Err(TextError::new(name.offset, "an initial value must be constant"));
        }
        let mut variable = Variable { notation, initial, ..Variable::new(&name.text, sort, scope) };
        variable.length = scanner.eat("length").then(|| scanner.number()).transpose()?;
        variable.block = scanner.eat("block").then(|| scanner.number()).transpose()?;
        variable.local_of = scanner.eat("local_of").then(|| scanner.string()).transpose()?;
        variable.hidden = scanner.eat("hidden");
        let id = VarId::push(&mut self.model.variables, variable);
        let (is_blocks, is_root) = (scanner.eat("heap_blocks"), scanner.eat("heap_root"));
        let is_region = scanner.eat("heap_region");
        if (is_blocks || is_region) && !(sort.is_array() && scope == Scope::Global) {
            return Err(TextError::new(name.offset, "the heap's blocks and regions must be global arrays"));
        }
        self.heap_blocks = is_blocks.then_some(id).or(self.heap_blocks);
        self.heap_roots.extend(is_root.then_some(id));
        self.heap_regions.extend(is_region.then_some(id));
        Ok((name, id))
    }

    pub fn bring_into_scope(&mut self, name: &Name, id: VarId) -> Read<()> {
        let value = (self.model.var(id), self.model.variables[id].notation);
        self.symbols.values.insert(name.spelling.clone(), value).map_or(Ok(()), |_| Err(declared_twice(name)))
    }

    pub fn procedure(&self, scanner: &mut Scanner) -> Read<ProcedureId> {
        let name = scanner.name()?;
        let known = self.procedures.iter().map(String::as_str);
        let id = self.procedures.get_index_of(&name.spelling).map(ProcedureId::new);
        id.ok_or_else(|| TextError::unknown(name.offset, "procedure", &name.spelling, known))
    }
}

pub(super) fn declared_twice(name: &Name) -> TextError {
    TextError::new(name.offset, format!("`{}` is declared twice", name.spelling))
}
