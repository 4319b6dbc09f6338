//! Functions whose own bodies do not count: stubs, those that a model stands for, and CBMC's names for `static` ones.

use lang_c::ast::{DeclarationSpecifier, ExternalDeclaration};

use crate::error::Problem;
use crate::ir::Span;
use crate::lower::state::{Binding, SymbolId};
use crate::lower::tree::declared_name;
use crate::lower::{Lowering, Result};
use crate::syntax::Unit;
use crate::syntax::contracts::AT_CALL;

const FILE_LOCAL: &str = "__CPROVER_file_local_";

impl<'a> Lowering<'a> {
    /// The functions that a model defines without a storage class, apart from those of the headers that it includes.
    pub fn exported_by(&self, model: &'a Unit) -> Vec<&'a str> {
        let exported = model.tree.0.iter().filter_map(|item| {
            let ExternalDeclaration::FunctionDefinition(definition) = &item.node else { return None };
            let is_static =
                definition.node.specifiers.iter().any(|it| matches!(it.node, DeclarationSpecifier::StorageClass(_)));
            declared_name(&definition.node.declarator.node)
                .filter(|_| !is_static && self.files.is_shipped(model.span(item.span.end - 1).file))
        });
        exported.collect()
    }

    pub fn is_stub(&self, name: &str) -> bool {
        self.options.stubs.iter().any(|stub| stub == name)
    }

    /// Whether the definition that is being read is dropped.
    pub fn is_replaced(&self, name: &str) -> bool {
        let is_users = !self.files.is_shipped(self.span().file);
        (self.is_stub(name) && self.body.unit < self.options.files.len()) || (is_users && self.replaced.contains(name))
    }

    /// A misspelt name would otherwise change nothing, in silence.
    pub fn check_named_functions(&self) -> Result<()> {
        let is_known = |name: &str| self.user_binding(name).is_some() || self.library.definer(name).is_some();
        let is_mentioned = |name: &str| self.symbols.units.iter().any(|it| it.unit.may_name(&format!(" {name} ")));
        let stub = self
            .options
            .stubs
            .iter()
            .find(|it| !is_known(it) && !is_mentioned(it))
            .map(|it| format!("--stub: the program has no function `{it}`"));
        let contract = self.options.enforced.iter().find(|it| !is_known(&format!("{AT_CALL}{it}")));
        let message = stub.or(contract.map(|it| format!("--enforce-contract: no function `{it}` has a contract")));
        message.map_or(Ok(()), |message| Err(Problem::new(Span::default(), message)))
    }

    /// As `__CPROVER_file_local_queue_c_copy` is for `copy` in `queue.c`.
    fn file_local_name(&self, symbol: SymbolId) -> String {
        let file = self.files.name(self.symbols.span(symbol).file).rsplit('/').next().unwrap_or_default();
        format!("{FILE_LOCAL}{}_{}", file.replace(|it: char| !it.is_alphanumeric(), "_"), self.symbols[symbol].name)
    }

    /// The `static` function that such a name means. A definition of the name takes that function's place instead.
    pub fn file_local(&self, symbol: SymbolId) -> Option<SymbolId> {
        let entry = &self.symbols[symbol];
        if !self.names_file_locals || entry.ty.signature().is_none() {
            return None;
        }
        if !entry.external {
            return self
                .symbols
                .externals
                .get(&(&*self.file_local_name(symbol), true))
                .copied()
                .filter(|&it| self.symbols[it].definition.is_some());
        }
        let rest = entry.name.strip_prefix(FILE_LOCAL).filter(|_| entry.definition.is_none())?;
        let bindings = self
            .user_scopes()
            .flat_map(|scope| rest.match_indices('_').filter_map(|(at, _)| scope.names.get(&rest[at + 1..])));
        { bindings }.find_map(|binding| match binding {
            Binding::Symbol(found, _) if self.file_local_name(*found) == entry.name => Some(*found),
            _ => None,
        })
    }

    pub fn names_file_locals(units: &[Unit]) -> bool {
        units.iter().any(|unit| unit.may_name(FILE_LOCAL))
    }
}
