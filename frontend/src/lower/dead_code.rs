//! The statements, labels and functions of the user's that were never lowered. A property may still name them.

use lang_c::ast::{Declaration, Label, Statement};
use lang_c::span::Span;
use lang_c::visit::{self, Visit};

use super::symbols::Definition;
use super::{Lowering, locals, text};
use crate::ir::DeadCode;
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
        if locals::is_statement(declaration) {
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
    pub(super) fn dead_code(&self) -> DeadCode {
        let mut found = DeadCode::default();
        for symbol in self.symbols.iter().filter(|symbol| symbol.function.is_none() && symbol.ty.signature().is_some())
        {
            let unit = self.units[symbol.place.0].unit;
            if self.files.is_shipped(unit.span(symbol.place.1).file) {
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
