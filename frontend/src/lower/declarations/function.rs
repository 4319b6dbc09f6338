//! Function definitions (C11 6.9.1), and the callee's side of the calling convention.
//!
//! In the IR, a function takes a pointer for its aggregate result, if it has one; then its parameters, aggregates by
//! address; then, if it is variadic, a pointer to the further arguments. A union that could be transparent is passed as
//! its first member, so that a caller and a definition need not agree on which of the two the parameter is.

use lang_c::ast::{Declaration, DerivedDeclarator, FunctionDefinition, Statement};
use lang_c::span::Node;

use crate::ir::{Expr, Instruction, ObjectId, Scalar, Terminator};
use crate::lower::library::intrinsics;
use crate::lower::state::{Binding, Lvalue, Source, SymbolId, Value};
use crate::lower::tree::{own_parameters, parameter_names};
use crate::lower::types::{Field, Signature, Type};
use crate::lower::{Lowering, Result, text};

pub struct Parameter {
    pub ty: Type,
    object: ObjectId,
}

impl<'a> Lowering<'a> {
    pub fn function(
        &mut self,
        symbol: SymbolId,
        definition: &'a Node<FunctionDefinition>,
        signature: &Signature,
    ) -> Result<()> {
        let entry = &self.symbols[symbol];
        let (id, name, place) = (entry.function.expect("it was referred to"), entry.name, entry.place);
        self.build_function(id, text(name), place, signature.result.clone(), |this| {
            // An error function counts as the library's, so that its fault stands at the call.
            this.body.library = intrinsics::is_error_function(name) || this.files.is_library(this.span().file);
            let FunctionDefinition { declarator, declarations, statement, .. } = &definition.node;
            this.function_body(
                own_parameters(&declarator.node),
                declarations,
                parameter_names(&definition.node),
                statement,
                signature,
            )
        })
    }

    /// The `declarations` are those of the old style, after the `list` of parameters.
    pub fn function_body(
        &mut self,
        list: Option<&'a DerivedDeclarator>,
        declarations: &'a [Node<Declaration>],
        names: Vec<Option<&'a str>>,
        statement: &'a Node<Statement>,
        signature: &Signature,
    ) -> Result<()> {
        let name = self.body.name.clone();
        self.note_addressed_names(statement.span);
        self.body.open_scope();
        self.result_parameter();
        if intrinsics::is_error_function(&name) {
            self.error_call(&name);
        }
        for (parameter, name) in self.declare_parameters(list, declarations)?.into_iter().zip(names) {
            self.receive(&parameter.ty, parameter.object)?;
            self.protect(name, parameter)?;
        }
        if signature.variadic {
            self.body.variadic_pointer = Some(self.hidden_parameter());
        }
        if self.is_atomic_function() {
            self.emit(Instruction::AtomicBegin);
        }
        let start = self.body.point();
        if let Statement::Compound(items) = &statement.node {
            self.block_items(items)?;
        }
        self.body.offset = statement.span.end - 1;
        self.flush_labels();
        self.return_value((*name == *"main" && signature.result.integer().is_some()).then(|| self.int(0)))?;
        self.resolve_gotos(start)
    }

    fn is_atomic_function(&self) -> bool {
        self.body.name.starts_with("__VERIFIER_atomic_") && !intrinsics::is_intrinsic(&self.body.name)
    }

    /// Makes an object for each parameter and binds its name.
    pub fn declare_parameters(
        &mut self,
        list: Option<&'a DerivedDeclarator>,
        declarations: &'a [Node<Declaration>],
    ) -> Result<Vec<Parameter>> {
        let mut parameters = Vec::new();
        match list {
            Some(DerivedDeclarator::Function(function)) => {
                for parameter in &function.node.parameters {
                    let declared = self.at(parameter.span.start, |this| this.parameter(parameter))?;
                    if !declared.ty.is_void() {
                        parameters.push(self.parameter_object(declared.name, declared.ty));
                    }
                }
            }
            Some(DerivedDeclarator::KRFunction(names)) => {
                let mut typed = Vec::new();
                for declaration in declarations {
                    let specified = self.specifiers(&declaration.node.specifiers)?;
                    for declarator in &declaration.node.declarators {
                        let declared = self.declarator(&specified, Some(&declarator.node.declarator))?;
                        typed.push((declared.name, self.parameter_object(declared.name, declared.ty.decayed())));
                    }
                }
                for name in names.iter().map(|name| Some(name.node.name.as_str())) {
                    parameters.push(match typed.iter().position(|parameter| parameter.0 == name) {
                        Some(index) => typed.swap_remove(index).1,
                        None => self.parameter_object(name, Type::int()),
                    });
                }
            }
            _ => return Err(self.problem("a function definition needs a parameter list")),
        }
        Ok(parameters)
    }

    fn parameter_object(&mut self, name: Option<&'a str>, ty: Type) -> Parameter {
        let object = self.automatic(text(name.unwrap_or_default()), &ty);
        if let Some(name) = name {
            self.bind_local(name, Lvalue::new(ty.clone(), Expr::Address(object)), false);
        }
        Parameter { ty, object }
    }

    /// The first member of a union, if it is a scalar that fills it.
    fn filling_member<'t>(&self, ty: &'t Type) -> Option<(&'t Field, &'t [Field])> {
        let record = ty.record()?;
        let fills =
            |first: &Field| first.ty.scalar(self.abi).is_some() && first.ty.bytes(self.abi) == ty.bytes(self.abi);
        record.fields().split_first().filter(|(first, _)| record.is_union && fills(first))
    }

    /// The type that a union is passed as, if its members are all pointers or all integers.
    pub fn passed_member<'t>(&self, ty: &'t Type) -> Option<&'t Type> {
        let (first, others) = self.filling_member(ty)?;
        let all = |is: fn(&Type) -> bool| others.iter().chain([first]).all(|it| it.width.is_none() && is(&it.ty));
        (all(|it| it.pointee().is_some()) || all(|it| it.integer().is_some())).then_some(&first.ty)
    }

    /// Refuses `transparent_union` where gcc would pass a scalar and [`Self::passed_member`] does not.
    pub fn check_transparent(&self, ty: &Type) -> Result<()> {
        if self.filling_member(ty).is_some() && self.passed_member(ty).is_none() {
            return Err(
                self.problem("a transparent union is supported if its members are all pointers or all integers")
            );
        }
        Ok(())
    }

    /// Moves a `const` parameter that a pointer can reach into a local, which is protected from writes.
    fn protect(&mut self, name: Option<&'a str>, Parameter { ty, object }: Parameter) -> Result<()> {
        let is_checked = self.options.checks_memory && !self.body.library && self.kernel.is_none();
        if is_checked && ty.qualifiers.constant && name.is_some_and(|name| !self.body.stays_private(name, &ty)) {
            let value = self.load(Lvalue::new(ty.clone(), Expr::Address(object)));
            self.scoped_object(name, ty, Some(Source::Value(value)))?;
        }
        Ok(())
    }

    /// Makes `object` the function's next parameter.
    pub fn receive(&mut self, ty: &Type, object: ObjectId) -> Result<()> {
        if let Some(scalar) = self.passed_member(ty).unwrap_or(ty).scalar(self.abi) {
            self.body.parameters.push((object, scalar));
            return Ok(());
        }
        let source = Value { ty: ty.clone(), expr: self.hidden_parameter() };
        self.store(Lvalue::new(ty.unqualified(), Expr::Address(object)), source)
    }

    pub fn result_parameter(&mut self) {
        if self.body.result.is_aggregate() {
            self.body.result_pointer = Some(self.hidden_parameter());
        }
    }

    /// Makes a pointer the function's next parameter, and gives a read of it.
    pub fn hidden_parameter(&mut self) -> Expr {
        let ty = Type::void().pointer();
        let object = self.automatic("".into(), &ty);
        self.body.parameters.push((object, Scalar::Pointer));
        self.load(Lvalue::new(ty, Expr::Address(object))).expr
    }

    pub fn return_value(&mut self, value: Option<Value>) -> Result<()> {
        let (result, atomic) = (self.body.result.clone(), self.is_atomic_function());
        let mut value = value
            .filter(|value| !value.ty.is_void())
            .map(|value| self.convert_implicitly(value, &result, None))
            .transpose()?;
        if let Some(value) = &value {
            self.note_return(value);
        }
        if let Some(pointer) = self.body.result_pointer.clone()
            && let Some(value) = value.take()
        {
            self.store(Lvalue::new(result.clone(), pointer), value)?;
        }
        let mut value = value.filter(|_| !result.is_void());
        if atomic || self.body.jumps.has_cleanups() {
            value = value.map(|value| self.freeze(value));
            self.run_cleanups()?;
        }
        if atomic {
            self.emit(Instruction::AtomicEnd);
        }
        self.diverge(Terminator::Return(value.map(|value| value.expr)));
        Ok(())
    }

    /// Binds a local's name, and offers it to properties if they may speak of it.
    pub fn bind_local(&mut self, name: &'a str, place: Lvalue, is_static: bool) {
        self.offer_to_properties(name, &place, is_static);
        self.bind(name, Binding::Local(place));
    }
}
