//! The statements, labels and functions of the user's that were never lowered. A property may still name them.

use lang_c::ast::{Declaration, DeclarationSpecifier, Label, Statement};
use lang_c::span::Span;
use lang_c::visit::{self, Visit};

use crate::ir::{DeadCode, Defined};
use crate::lower::library::intrinsics::is_intrinsic;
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
        let defined = self.symbols.iter().filter_map(|(id, symbol)| {
            let (definition, _) = symbol.function_definition()?;
            let is_inline =
                definition.node.specifiers.iter().any(|it| matches!(it.node, DeclarationSpecifier::Function(_)));
            let is_listed = self.is_users(id) && !symbol.name.starts_with("__cverify") && !is_intrinsic(symbol.name);
            let is_exposed = symbol.external || symbol.is_address_taken;
            (is_listed && (symbol.function.is_some() || !is_inline))
                .then(|| Defined { name: text(symbol.name), is_exposed })
        });
        defined.collect()
    }

    pub fn dead_code(&self) -> DeadCode {
        let mut found = DeadCode::default();
        for (id, symbol) in self.symbols.iter().filter(|(_, it)| it.function.is_none() && it.ty.signature().is_some()) {
            let (unit, file) = (self.symbols.unit(id), self.symbols.span(id).file);
            if self.files.is_shipped(file) || (self.files.is_library(file) && symbol.definition.is_some()) {
                continue;
            }
            found.functions.push(text(symbol.name));
            if let Some((definition, _)) = symbol.function_definition() {
                let body = &definition.node.statement;
                Collector { unit, found: &mut found }.visit_statement(&body.node, &body.span);
            }
        }
        found
    }
}
