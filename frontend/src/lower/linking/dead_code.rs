//! The statements, labels and functions of the user's that were never lowered. A property may still name them.

use lang_c::ast::{Declaration, DeclarationSpecifier, Label, Statement};
use lang_c::span::Span;
use lang_c::visit::{self, Visit};

use crate::ir::{DeadCode, Defined};
use crate::lower::library::intrinsics::is_intrinsic;
use crate::lower::state::{Definition, SymbolId};
use crate::lower::tree::is_statement;
use crate::lower::{Lowering, text};
use crate::syntax::Unit;

struct Collector<'a> {
    unit: &'a Unit,
    found: &'a mut DeadCode,
}

impl<'ast> Visit<'ast> for Collector<'_> {
    fn visit_statement(&mut self, statement: &'ast Statement, span: &'ast Span) {
        if !matches!(statement, Statement::Compound(_) | Statement::Labeled(_)) && !self.unit.is_inserted(span.start) {
            self.found.statements.push(self.unit.span(span.start));
        }
        visit::visit_statement(self, statement, span);
    }

    fn visit_declaration(&mut self, declaration: &'ast Declaration, span: &'ast Span) {
        if is_statement(declaration) {
            self.found.statements.push(self.unit.span(span.start));
        }
        visit::visit_declaration(self, declaration, span);
    }

    fn visit_label(&mut self, label: &'ast Label, _: &'ast Span) {
        if let Label::Identifier(name) = label {
            self.found.labels.push(text(&name.node.name));
        }
    }
}

impl Lowering<'_> {
    /// An inline function that nothing uses is left out: headers and macros define many.
    pub fn defined_by_user(&self) -> Vec<Defined> {
        let defined = self.symbols.entries.iter().enumerate().filter_map(|(index, symbol)| {
            let Some((Definition::Function(definition, _), _)) = &symbol.definition else { return None };
            let is_inline =
                definition.node.specifiers.iter().any(|it| matches!(it.node, DeclarationSpecifier::Function(_)));
            let is_listed =
                self.is_users(SymbolId(index)) && !symbol.name.starts_with("__cverify") && !is_intrinsic(symbol.name);
            let is_exposed = symbol.external || symbol.is_address_taken;
            (is_listed && (symbol.function.is_some() || !is_inline))
                .then(|| Defined { name: text(symbol.name), is_exposed })
        });
        defined.collect()
    }

    pub fn dead_code(&self) -> DeadCode {
        let mut found = DeadCode::default();
        for symbol in
            self.symbols.entries.iter().filter(|symbol| symbol.function.is_none() && symbol.ty.signature().is_some())
        {
            let unit = self.symbols.units[symbol.place.0].unit;
            let file = unit.span(symbol.place.1).file;
            if self.files.is_shipped(file) || (self.files.is_library(file) && symbol.definition.is_some()) {
                continue;
            }
            found.functions.push(text(symbol.name));
            if let Some((Definition::Function(definition, _), _)) = &symbol.definition {
                let body = &definition.node.statement;
                Collector { unit, found: &mut found }.visit_statement(&body.node, &body.span);
            }
        }
        found
    }
}
