//! GNU C's nested functions.
//!
//! One reaches the locals around it through static pointers, which are set where it is defined. That is right while one
//! call of the outer function is under way, so a second one is not modelled.

use crate::syntax::marker;
use lang_c::ast::{Declaration, Extension, Statement};
use lang_c::span::{Node, Span};

use crate::ir::{Expr, Initial, Storage};
use crate::lower::state::{Binding, Lvalue, Mode, Obligation, Scope, Symbol, SymbolId, Value};
use crate::lower::tree::{own_parameters, parameters_of};
use crate::lower::types::Type;
use crate::lower::{Lowering, Result, text};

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
            let mut names: Vec<_> = scope.names.iter_mut().filter(|(name, _)| tokens.contains(name)).collect();
            names.sort_by_key(|(name, _)| **name);
            for (name, binding) in names {
                let Binding::Local(place) = binding else { continue };
                if place.ty.is_variably_modified() {
                    return Err(
                        self.problem(format!("a nested function cannot use `{}`, whose size varies", text(name)))
                    );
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
        self.build_function(id, text(name), self.body.place(), signature.result.clone(), |this| {
            (this.body.library, this.body.scopes) = (false, scopes);
            this.function_body(own_parameters(&syntax.node), &[], parameters_of(&syntax.node), body, &signature)
        })
    }
}
