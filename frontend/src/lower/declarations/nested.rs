//! GNU C's nested functions.
//!
//! One reaches the locals around it through static pointers, which are set where it is defined. That is right while one
//! call of the outer function is under way, so a second one is not modelled. A jump to an outer label is a `longjmp`.

use std::collections::BTreeSet;

use lang_c::ast::{Declaration, Extension, Statement};
use lang_c::span::{Node, Span};

use crate::ir::{Expr, Initial, Storage};
use crate::lower::state::{Binding, Destination, Lvalue, Mode, Obligation, OuterLabel, Scope, Symbol, SymbolId, Value};
use crate::lower::tree::{own_parameters, parameters_of};
use crate::lower::types::{Kind, Length, Type};
use crate::lower::{Lowering, Result, text};
use crate::syntax::marker;

/// What a nested function has to know of a variable's type: not an array's own length.
fn without_length(ty: &Type) -> &Type {
    if let Kind::Array(element, _) = &ty.kind { element } else { ty }
}

impl<'a> Lowering<'a> {
    pub fn is_nested_head(&self, declaration: &Node<Declaration>) -> bool {
        let is_mark =
            |it: &Node<Extension>| matches!(&it.node, Extension::Attribute(it) if it.name.node == marker::NESTED);
        declaration.node.declarators.iter().any(|it| it.node.declarator.node.extensions.iter().any(is_mark))
    }

    fn hidden_static(&mut self, ty: Type) -> Lvalue {
        let object = self.new_object("".into(), &ty, Storage::Static(Initial::Values(Vec::new())));
        Lvalue::new(ty, Expr::Address(object))
    }

    /// The symbol of a nested function, which `auto` may have declared before.
    pub fn nested_symbol(&mut self, name: &'a str, ty: &Type) -> SymbolId {
        if let Some(Binding::Symbol(symbol, _)) = self.innermost_scope().names.get(name).cloned() {
            return symbol;
        }
        let function = (self.body.mode != Mode::Unevaluated).then(|| self.program.reserve_function());
        let symbol =
            Symbol { name, ty: ty.clone(), place: self.body.place(), function, is_nested: true, ..Symbol::default() };
        let symbol = SymbolId::push(&mut self.symbols.entries, symbol);
        self.bind(name, Binding::Symbol(symbol, ty.clone()));
        symbol
    }

    /// The scopes as the function whose parameters and body are at `span` sees them.
    fn captured_scopes(&mut self, span: Span) -> Result<Vec<Scope<'a>>> {
        let (mut scopes, tokens) = (self.body.scopes.clone(), self.unit().tokens(span));
        for scope in &mut scopes {
            let types = scope.names.iter().filter_map(|(name, it)| match it {
                Binding::Typedef(ty) => Some((name, ty)),
                Binding::Local(place) => Some((name, place.ty.pointee().unwrap_or(without_length(&place.ty)))),
                _ => None,
            });
            let varying =
                types.chain(&scope.tags).filter(|(name, ty)| tokens.contains(name) && ty.is_variably_modified());
            if let Some(name) = varying.map(|it| it.0).min() {
                return Err(self.problem(format!("a nested function cannot use `{}`, whose size varies", text(name))));
            }
            let mut names: Vec<_> = scope.names.iter_mut().filter(|(name, _)| tokens.contains(name)).collect();
            names.sort_by_key(|(name, _)| **name);
            for (_, binding) in names {
                let Binding::Local(place) = binding else { continue };
                if let Kind::Array(_, length @ Length::Variable(_)) = &mut place.ty.kind {
                    *length = Length::Unknown;
                }
                if let Expr::Address(object) = place.address {
                    self.body.private.remove(&object);
                }
                let pointer = self.hidden_static(Type::void().pointer());
                self.store(pointer.clone(), Value::pointer(place.address.clone()))?;
                place.address = self.load(pointer).expr;
            }
        }
        Ok(scopes)
    }

    /// Makes a landing for each `__label__` that the function at `span` names.
    fn captured_labels(&mut self, span: Span) -> Result<Vec<(&'a str, OuterLabel)>> {
        let (tokens, open) = (self.unit().tokens(span), &self.body.jumps.open);
        let names = open.iter().flat_map(|block| block.labels.keys().copied()).filter(|name| tokens.contains(name));
        let mut labels = Vec::new();
        for name in BTreeSet::from_iter(names) {
            let (buffer, label) = (self.hidden_static(Type::void().pointer()), self.body.jumps.label(name));
            let (anchor, result) = self.anchor();
            self.store(buffer.clone(), Value::pointer(Expr::Address(anchor)))?;
            let has_landed = self.land(anchor, result, false);
            let has_landed = self.truth(has_landed)?;
            self.when(has_landed, |this| this.body.leave_for(Destination::FromNested(label)));
            labels
                .push((name, OuterLabel { address: self.label_address(name), buffer: Value::pointer(buffer.address) }));
        }
        Ok(labels)
    }

    pub fn nested_function(&mut self, head: &'a Declaration, body: &'a Node<Statement>) -> Result<()> {
        let (specified, syntax) = (self.specifiers(&head.specifiers)?, &head.declarators[0].node.declarator);
        let declared = self.declarator(&specified, Some(syntax))?;
        let (Some(name), Some(signature)) = (declared.name, declared.ty.signature().cloned()) else {
            return Err(self.problem("syntax error: only a function can have a body"));
        };
        let symbol = self.nested_symbol(name, &declared.ty);
        let Some(id) = self.symbols[symbol].function.filter(|_| self.body.mode == Mode::Run) else { return Ok(()) };
        let flag = self.hidden_static(Type::bool());
        let flag = Value::pointer(flag.address);
        self.call_library("__cverify_enter_outer", vec![flag.clone()])?;
        let leave = self.implicit_function("__cverify_leave_outer");
        let leave = self.resolve(leave)?;
        let leave = Value { ty: self.symbols[leave].ty.clone().pointer(), expr: self.symbol_address(leave)? };
        self.body.owe(Obligation::Call(leave, flag));
        let scopes = self.captured_scopes(Span::span(syntax.span.start, body.span.end))?;
        let labels = self.captured_labels(body.span)?;
        self.build_function(id, text(name), self.body.place(), signature.result.clone(), |this| {
            (this.body.library, this.body.scopes) = (false, scopes);
            for (name, outer) in labels {
                let label = this.body.jumps.label(name);
                this.body.jumps.labels[label].outer = Some(outer);
            }
            this.function_body(own_parameters(&syntax.node), &[], parameters_of(&syntax.node), body, &signature)
        })
    }
}
